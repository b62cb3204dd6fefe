"""Uses of the Python package. The argument names the function to run."""

import asyncio
import contextlib
import ctypes
import functools
import inspect
import sys
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

import lapse


def tour() -> None:
    io = lapse.category("io", 0xFF00FF00)
    solve = lapse.Section("solve", category=io)
    solve.start()
    solve.stop()
    with contextlib.suppress(KeyError), lapse.range("step", io), lapse.lap(7), solve as entered:
        assert entered is solve
        raise KeyError
    del solve, entered
    lapse.pause()
    with lapse.range("hidden"):
        lapse.resume()
    lapse.mark("café \udcff", category=io)
    lapse.range_end(lapse.range_begin("away"))
    lapse.counter("residual", 3)
    lapse.time_add("Step01.stage1", 1.5)
    lapse.metadata("mesh", "512^3")
    lapse.thread_name("main")
    assert lapse.query("solve") == lapse.Figures(1, 2, 3, 4, 5, 6, 7, 8)
    assert lapse.query("unknown") is None
    lapse.report()
    lapse.reset()
    lapse.finalize()
    lapse.mark("too late")


def depths() -> None:
    for name in "abc":
        lapse.range_push(name)
    print(lapse.range_depth())
    for _ in "abc":
        lapse.range_pop()
    print(lapse.range_depth())


def wrong_arguments() -> None:
    calls: list[tuple[Callable[..., object], tuple[object, ...]]] = [
        (lapse.range_push, (b"bytes",)),
        (lapse.range_push, (None,)),
        (lapse.range_pop, ("name",)),
        (lapse.mark, (1,)),
        (lapse.counter, ("name", "1")),
        (lapse.Section, ()),
        (lapse.range, (depths,)),
    ]
    for function, arguments in calls:
        try:
            function(*arguments)
        except TypeError:
            continue
        raise AssertionError(function)
    assert lapse.range_depth() == 0


class Solver:
    @lapse.range()
    def step(self, count: int = 1) -> int:
        """Counts down."""
        return 1 + self.step(count - 1) if count else 0

    @lapse.range("static")
    @staticmethod
    def static(value: int) -> int:
        return value


def decorators() -> None:
    assert Solver().step() == 1
    assert Solver().static(5) == 5
    assert (Solver.step.__name__, Solver.step.__doc__) == ("step", "Counts down.")
    assert str(inspect.signature(Solver.step)) == "(self, count: int = 1) -> int"
    assert lapse.Section("len")(len)("ab") == 2


def other_callables() -> None:
    timed: Any = lapse.range

    class Gas:
        @timed("density")  # type: ignore[misc]
        @property
        def density(self) -> int:
            return 3

        @timed("mass")  # type: ignore[misc]
        @functools.cached_property
        def mass(self) -> int:
            return 4

        cached = timed("cached")(functools.cache(lambda self: 5))
        unbound = timed("partial")(functools.partial(max, 6))

    gas = Gas()
    assert (gas.density, gas.mass, gas.mass, gas.cached(), gas.unbound(0)) == (3, 4, 4, 5, 6)
    assert Gas.cached.cache_info().misses == 1 and isinstance(Gas.unbound, functools.partial)

    @lapse.range("opened")
    @contextlib.contextmanager
    def opened() -> Generator[int, None, None]:
        yield 7

    with opened() as value:
        lapse.mark("body" if value == 7 else "wrong")

    async def run() -> None:
        lapse.mark("ran")

    asyncio.run(timed("relayed")(functools.wraps(run)(lambda: run()))())

    for refused in (Gas, 8, functools.singledispatchmethod(len)):
        with contextlib.suppress(TypeError):
            raise AssertionError(timed()(refused))


def generators() -> None:
    @lapse.range("echo")
    def echo() -> Generator[object, object, str]:
        try:
            yield (yield "first")
        except KeyError:
            return "caught"
        finally:
            lapse.mark("finally")
        return "ended"

    assert inspect.isgeneratorfunction(echo)
    running = echo()
    assert next(running) == "first"
    lapse.mark("between")
    assert running.send("sent") == "sent"
    try:
        running.throw(KeyError())
    except StopIteration as end:
        lapse.mark(end.value)
    abandoned = echo()
    next(abandoned)
    abandoned.close()


def coroutines() -> None:
    async def work(name: str) -> str:
        await asyncio.sleep(0)
        lapse.mark(name)
        return name

    @lapse.range("items")
    async def items() -> AsyncGenerator[str, None]:
        yield await work("item")

    async def main() -> None:
        a, b = lapse.range("a")(work), lapse.range("b")(work)
        assert inspect.iscoroutinefunction(a) and inspect.isasyncgenfunction(items)
        assert list(await asyncio.gather(a("in a"), b("in b"))) == ["in a", "in b"]
        async for item in items():
            lapse.mark(f"got {item}")

    asyncio.run(main())


def tasks() -> None:
    shared = lapse.range("shared")

    async def work(own: str, turns: int) -> None:
        with lapse.range(own), shared:
            for _ in range(turns):
                await asyncio.sleep(0)

    async def main() -> None:
        await asyncio.gather(work("short", 1), work("long", 2))

    asyncio.run(main())
    with contextlib.ExitStack() as stack:
        stack.enter_context(shared)
        stack.enter_context(shared)


def with_c_code() -> None:
    library: Any = ctypes.CDLL(sys.argv[2])
    with lapse.range("python"):
        assert library.depth_in_c() == 2


if __name__ == "__main__":
    globals()[sys.argv[1]]()
