"""Makes a context manager a decorator too."""

import functools
import inspect
import types
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Scope = AbstractContextManager[Any]


@types.coroutine
def _resume_within(scope: Scope, suspended: Any) -> Generator[Any, Any, Any]:
    """Runs a generator or coroutine, leaving the scope whenever it is suspended.

    Other code runs on this thread meanwhile. It must neither be charged to the scope nor close it.
    """
    resume, argument = suspended.send, None
    while True:
        try:
            with scope:
                value = resume(argument)
        except StopIteration as end:
            return end.value
        try:
            resume, argument = suspended.send, (yield value)
        except BaseException as error:
            resume, argument = suspended.throw, error


def decorate(scope: Scope, function: Function) -> Function:
    """Returns a function of the same kind, name and signature that runs within the scope."""
    if isinstance(function, (staticmethod, classmethod)):
        return cast(Function, type(function)(decorate(scope, function.__func__)))

    def plain(*args: Any, **kwargs: Any) -> Any:
        with scope:
            return function(*args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from cast(Any, _resume_within(scope, function(*args, **kwargs))))

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await _resume_within(scope, function(*args, **kwargs))

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        suspended = function(*args, **kwargs)
        resume, argument = suspended.asend, None
        while True:
            try:
                value = await _resume_within(scope, resume(argument))
            except StopAsyncIteration:
                return
            try:
                resume, argument = suspended.asend, (yield value)
            except BaseException as error:
                resume, argument = suspended.athrow, error

    wrapper: Callable[..., Any] = plain
    if inspect.isgeneratorfunction(function):
        wrapper = generator
    elif inspect.iscoroutinefunction(function):
        wrapper = coroutine
    elif inspect.isasyncgenfunction(function):
        wrapper = async_generator
    return cast(Function, functools.wraps(function)(wrapper))
