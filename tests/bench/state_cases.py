"""The cases in a real code's state: cold caches, many names and threads, and a large job."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from case import Case, Line
from measure import Figures, Machine


def cold_pair(target: float | None, case: Case) -> Line:
    shown = f"{case.ns:9.0f} ns {case.floors:7.2f} C  (C = {case.figures['floor']:.0f} ns)"
    return Line(shown, f"{target:g} C", case.floors <= target) if target else Line(shown)


class State:
    def __init__(self, machine: Machine, plugins: list[Path]) -> None:
        self.machine, self.plugins = machine, plugins

    def cold(self, tools: str, is_bare: bool) -> Figures:
        command = [self.machine.program(name) for name in ("bench_cold", "bench_counter_tool.so")]
        if is_bare:
            command.append(self.machine.tool(tools))
        small = {"sweep_mb": 1, "cold_pairs": 6} if self.machine.smoke else {}
        runs = [self.machine.run(command, tools, **small) for _ in range(1 if small else 3)]
        return sorted(runs, key=lambda run: run["ns"] / max(run["floor"], 1))[len(runs) // 2]

    def footprint(self, workload: str, **settings: int | str) -> Figures:
        program = self.machine.program("bench_footprint")
        return self.machine.run([program, workload], "timer", **settings)

    def memory_for_names(self) -> Case:
        names = self.machine.scaled(1_000_000)

        def judge(case: Case) -> Line:
            running = case.figures["running_bytes"]
            each = (running - case.figures["before_bytes"]) / names
            at_exit = case.figures["exit_bytes"] / running
            shown = f"{each:9.0f} B a name, {at_exit:.2f} x at exit"
            return Line(shown, "400 B, 1.5 x", each <= 400 and at_exit <= 1.5)

        measure = partial(self.footprint, "memory", names=names)
        return Case("timer, memory for 1,000,000 names", measure, judge)

    def memory_for_threads(self) -> Case:
        def judge(case: Case) -> Line:
            megabytes = case.figures["exit_bytes"] / 1e6
            return Line(f"{megabytes:9.1f} MB", "50 MB", megabytes <= 50)

        measure = partial(self.footprint, "memory", threads=self.machine.scaled(16_000))
        return Case("timer, memory for 16,000 threads in turn", measure, judge)

    def file_operations(self, ranks: int, seconds: int) -> Case:
        seconds = 1 if self.machine.smoke else seconds

        def judge(case: Case) -> Line:
            rate = case.figures["writes"] / seconds * ranks
            return Line(f"{rate:9.0f} a second for the job", "2,000", rate <= 2000)

        measure = partial(
            self.footprint,
            "writes",
            seconds=seconds,
            PMI_RANK=1,
            PMI_SIZE=ranks,
            LAPSE_SPOOL="write",
        )
        return Case(f"timer, writes of one rank of {ranks:,}", measure, judge)

    def state(self) -> Iterator[Case]:
        """cold caches, memory for many names and threads, and writes in a large job"""
        for tools, is_bare, target in [
            ("timer", True, 3),
            ("timer", False, 3.5),
            ("timer;trace", False, None),
            *((str(plugin), True, None) for plugin in self.plugins),
        ]:
            host = "a bare host" if is_bare else "liblapse"
            name = f"{Path(tools).stem.replace(';', '+')}, cold, under {host}"
            yield Case(name, partial(self.cold, tools, is_bare), partial(cold_pair, target))
        yield self.memory_for_names()
        yield self.memory_for_threads()
        yield self.file_operations(5000, 20)

    def large_job(self) -> Iterator[Case]:
        """writes at 100,000 ranks; it takes six minutes"""
        yield self.file_operations(100_000, 300)
