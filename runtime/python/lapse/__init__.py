"""Profiling sections, recorded with those of the C, C++ and Fortran code in this process.

Nothing is recorded unless LAPSE_PROFILING=1 is set or KOKKOS_TOOLS_LIBS names a tool.
"""

from typing import NamedTuple, TypeVar, cast

from . import _native
from ._load import Run, load
from ._native import (
    category,
    counter,
    finalize,
    lap_push,
    mark,
    metadata,
    pause,
    range_begin,
    range_depth,
    range_end,
    range_pop,
    range_push,
    range_push_with,
    report,
    reset,
    resume,
    thread_name,
    time_add,
)
from ._scope import decorate, name_of
from ._workers import finalize_in_workers

# Without `range`, which would hide the built-in after `from lapse import *`.
__all__ = [
    "Figures",
    "Run",
    "Section",
    "category",
    "counter",
    "finalize",
    "lap",
    "lap_push",
    "load",
    "mark",
    "metadata",
    "pause",
    "query",
    "range_begin",
    "range_depth",
    "range_end",
    "range_pop",
    "range_push",
    "range_push_with",
    "report",
    "reset",
    "resume",
    "thread_name",
    "time_add",
]

_Target = TypeVar("_Target")

finalize_in_workers()


class Section(_native.Section):
    """Section(name, category=0): a named stopwatch, a context manager and a decorator.

    Threads may share one. It is destroyed with the object.
    """

    def __call__(self, function: _Target) -> _Target:
        return cast(_Target, decorate(self, function))


class range(_native.Region):
    """range(name="", category=0): a region, as a context manager or a decorator.

    A decorator with no name uses the function's. Threads and tasks may share one, and it may
    recurse.
    """

    __slots__ = ()

    def __call__(self, function: _Target) -> _Target:
        _, (name, category) = self.__reduce__()
        return cast(_Target, decorate(range(name or name_of(function), category), function))


class lap(_native.Lap):
    """lap(iteration): a context manager for a region that is one iteration of its parent."""

    __slots__ = ()


class Figures(NamedTuple):
    """The figures of the sections, regions or kernels with one name, summed over threads."""

    calls: int
    unfinished: int
    total_s: float
    mean_s: float
    min_s: float
    max_s: float
    median_s: float
    p99_s: float


def query(name: str) -> Figures | None:
    """The figures so far, or None if no tool knows a section, region or kernel of this name."""
    figures = _native.query(name)
    return Figures(*figures) if figures else None
