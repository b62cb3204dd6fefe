"""What a case is, and the kinds of figure that cases show."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from measure import Figures


@dataclass
class Line:
    figures: str
    target: str = ""
    is_met: bool = True


@dataclass
class Case:
    name: str
    measure: Callable[[], Figures]
    judge: Callable[["Case"], Line]

    @cached_property
    def figures(self) -> Figures:
        """Measured once, also when the targets of other cases rest on it."""
        return self.measure()

    @property
    def ns(self) -> float:
        figures = self.figures
        return figures["ns"] if "ns" in figures else 1e9 * figures["seconds"] / figures["calls"]

    @property
    def floors(self) -> float:
        return self.ns / self.figures["floor"]


Judge = Callable[[Case], Line]


def per_pair(target: float | Callable[[], float] | None = None) -> Judge:
    """The target is in F."""

    def judge(case: Case) -> Line:
        shown = f"{case.ns:9.2f} ns {case.floors:7.2f} F  (F = {case.figures['floor']:.1f} ns)"
        shown += " noisy" if case.figures.get("spread", 0) > 0.1 else ""
        if target is None:
            return Line(shown)
        most = target() if callable(target) else target
        return Line(shown, f"{most:.2f} F", round(case.floors, 2) <= round(most, 2))

    return judge


def time_and_memory(case: Case) -> Line:
    return Line(f"{case.figures['seconds']:9.3f} s  {case.figures['peak_mb']:7.1f} MB")


def within(seconds: float, megabytes: float) -> Judge:
    def judge(case: Case) -> Line:
        is_met = case.figures["seconds"] <= seconds and case.figures["peak_mb"] <= megabytes
        return Line(time_and_memory(case).figures, f"{seconds:g} s, {megabytes:g} MB", is_met)

    return judge


def linear_from(tenth: Case) -> Judge:
    def judge(case: Case) -> Line:
        time, memory = (case.figures[key] / tenth.figures[key] for key in ("seconds", "peak_mb"))
        shown = f"{time:9.1f} x time {memory:5.1f} x memory"
        return Line(shown, "13 x", max(time, memory) <= 13)

    return judge


def added_to_start(case: Case) -> Line:
    ready, whole = case.figures["ready_ms"], case.figures["whole_ms"]
    return Line(f"{ready:9.2f} ms ({whole:.2f} ms with the exit)", "0.8 ms", ready <= 0.8)


def flat_memory(case: Case) -> Line:
    early, late = case.figures["early_mb"], case.figures["late_mb"]
    return Line(f"{early:9.1f} MB, then {late:.1f} MB", "+1 MB", late <= early + 1)


def spans_per_second(spans: int) -> Judge:
    def judge(case: Case) -> Line:
        rate = spans / case.figures["seconds"] / 1e6
        return Line(f"{time_and_memory(case).figures} {rate:6.1f} M spans/s", "10 M/s", rate >= 10)

    return judge


def clock_error(case: Case) -> Line:
    clock_s, calls = case.figures["clock_s"], case.figures["calls"]
    error = case.figures["total_s"] - clock_s
    return Line(f"{1e9 * error / calls:+9.0f} ns a call, {100 * error / clock_s:+.4f}%")


def reported_overhead(case: Case) -> Line:
    reported = 1e9 * case.figures["overhead_s"] / case.figures["recorded"]
    shown = f"{reported:9.2f} ns reported, {case.ns:.2f} ns real"
    return Line(shown, "within 25%", abs(reported / case.ns - 1) <= 0.25)
