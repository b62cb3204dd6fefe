"""The Python program under test: calls.py SAMPLER_LIBRARY WORKLOAD"""

import ctypes
import gc
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from itertools import repeat

import lapse


def call_both(push: Callable[[str], object], pop: Callable[[], object], pairs: int) -> None:
    for _ in repeat(None, pairs):
        push("time step")
        pop()


def enter(scope: AbstractContextManager[object], pairs: int) -> None:
    for _ in repeat(None, pairs):
        with scope:
            pass


@lapse.range()
def decorated() -> None:
    pass


def call_decorated(pairs: int) -> None:
    for _ in repeat(None, pairs):
        decorated()


WORKLOADS: dict[str, Callable[[int], None]] = {
    # Built-ins that do next to nothing, and take their arguments as push and pop do.
    "built-ins": partial(call_both, callable, gc.isenabled),
    "region": partial(call_both, lapse.range_push, lapse.range_pop),
    "with-region": partial(enter, lapse.range("time step")),
    "with-section": partial(enter, lapse.Section("solve")),
    "decorator": call_decorated,
}

run = ctypes.CFUNCTYPE(None, ctypes.c_long)(WORKLOADS[sys.argv[2]])
ctypes.CDLL(sys.argv[1]).bench_measure(run)
