"""The cases of the tools that see what nobody annotated for Lapse."""

from collections.abc import Iterator
from functools import partial

import case as judges
from call_cases import Calls, above
from case import Case, Line, per_pair
from measure import Figures


def added_to_run(case: Case) -> Line:
    percent = case.figures["percent"]
    return Line(f"{percent:9.2f} %", "0.5 %", percent <= 0.5)


class Sources:
    def __init__(self, calls: Calls) -> None:
        self.calls, self.machine = calls, calls.machine

    def nvtx(self, form: str) -> Figures:
        injection = str(self.machine.tool("nvtx_in"))
        command = [self.machine.program("bench_nvtx")]
        return self.machine.run([*command, form], "timer", NVTX_INJECTION64_PATH=injection)

    def stolen(self) -> Figures:
        command = [self.machine.program("bench_stolen")]
        sampled = self.machine.run(command, LD_PRELOAD=str(self.machine.tool("cpu")))
        return {"percent": sampled["percent"] - self.machine.run(command)["percent"]}

    def sources(self) -> Iterator[Case]:
        """the cpu and nvtx_in tools"""
        for form in ("plain", "registered", "domain"):
            yield Case(f"NVTX, timer, {form}", partial(self.nvtx, form), per_pair(1.5))
        timer = self.calls.case("timer", "region")
        yield timer
        yield self.calls.case("timer;cpu", "region", above(timer, 0.1))
        yield Case(
            "cpu, added to a run", partial(self.machine.medians, 3, self.stolen), added_to_run
        )
        yield self.calls.case("timer;cpu", "region memory", judges.flat_memory, pairs=100_000_000)
