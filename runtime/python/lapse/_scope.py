"""Makes a context manager a decorator too."""

import contextlib
import functools
import inspect
import types
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any, cast

Scope = contextlib.AbstractContextManager[Any]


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


def _generator(scope: Scope, function: Callable[..., Any]) -> Callable[..., Any]:
    def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from cast(Any, _resume_within(scope, function(*args, **kwargs))))

    code = getattr(function, "__code__", None)
    is_awaitable = code and code.co_flags & inspect.CO_ITERABLE_COROUTINE
    return types.coroutine(generator) if is_awaitable else generator


def _coroutine(scope: Scope, function: Callable[..., Any]) -> Callable[..., Any]:
    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await _resume_within(scope, function(*args, **kwargs))

    return coroutine


def _async_generator(scope: Scope, function: Callable[..., Any]) -> Callable[..., Any]:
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

    return async_generator


# The kinds of function whose work is done after they return, with what they return.
_DEFERRED: tuple[tuple[Callable[[Any], bool], type, Callable[..., Any]], ...] = (
    (inspect.isgeneratorfunction, types.GeneratorType, _generator),
    (inspect.iscoroutinefunction, types.CoroutineType, _coroutine),
    (inspect.isasyncgenfunction, types.AsyncGeneratorType, _async_generator),
)


def _timed(scope: Scope, function: Callable[..., Any]) -> Callable[..., Any]:
    def plain(*args: Any, **kwargs: Any) -> Any:
        with scope:
            return function(*args, **kwargs)

    def manager(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        with scope, function(*args, **kwargs) as value:
            yield value

    async def async_manager(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        with scope:
            async with function(*args, **kwargs) as value:
                yield value

    def relay(*args: Any, **kwargs: Any) -> Any:
        result = plain(*args, **kwargs)
        for _, kind, wrap in _DEFERRED:
            if isinstance(result, kind):
                return wrap(scope, lambda: result)()
        return result

    code = getattr(function, "__code__", None)
    if code is contextlib.contextmanager(manager).__code__:
        return contextlib.contextmanager(manager)
    if code is contextlib.asynccontextmanager(async_manager).__code__:
        return contextlib.asynccontextmanager(async_manager)
    for is_kind, _, wrap in _DEFERRED:
        if is_kind(function):
            return cast(Callable[..., Any], wrap(scope, function))
        if is_kind(inspect.unwrap(function)) or is_kind(type(function).__call__):
            return relay
    return plain


class _TimedObject:
    """Stands in for a callable that is no function, and keeps its attributes and its binding."""

    def __init__(self, scope: Scope, target: Any) -> None:
        call = _timed(scope, target)
        vars(self).update(_scope=scope, _call=call, __wrapped__=target)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        bind = getattr(type(self.__wrapped__), "__get__", None)
        bound = bind(self.__wrapped__, instance, owner) if bind else self.__wrapped__
        return self if bound is self.__wrapped__ else _TimedObject(self._scope, bound)

    def __getattribute__(self, name: str) -> Any:
        if name in ("_scope", "_call", "__wrapped__", "__dict__", "__call__", "__get__"):
            return object.__getattribute__(self, name)
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.__wrapped__, name, value)


def name_of(target: object) -> str:
    inner = getattr(target, "fget", None) or getattr(target, "func", target)
    return str(getattr(inner, "__qualname__", type(inner).__qualname__))


def decorate(scope: Scope, target: Any) -> Any:
    """Returns something that behaves as the target does, and runs within the scope."""
    if isinstance(target, types.FunctionType):
        return functools.wraps(target)(_timed(scope, target))
    if isinstance(target, (staticmethod, classmethod)):
        return type(target)(decorate(scope, target.__func__))
    if isinstance(target, functools.cached_property):
        return type(target)(decorate(scope, target.func))
    if isinstance(target, property):
        parts = (target.fget, target.fset, target.fdel)
        return type(target)(*(part and decorate(scope, part) for part in parts))
    is_container = any(hasattr(type(target), name) for name in ("__getitem__", "__enter__"))
    if isinstance(target, type) or is_container or not callable(target):
        raise TypeError(f"lapse cannot decorate {target!r}. Decorate its methods, or use `with`")
    return _TimedObject(scope, target)
