"""How often `lapse diff --fail-above 10` is right, with seven runs a side and noisy neighbours."""

import itertools
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from case import Case, Line
from measure import FailedError, Figures, Machine

SETS = 10


def false_alarms(case: Case) -> Line:
    failed, unjudged = case.figures["false_alarms"], case.figures["unjudged"]
    return Line(f"{failed:9.1f} % ({unjudged:.1f} % too noisy to tell)", "2 %", failed <= 2)


class Gate:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def lapse(self, *words: str | Path) -> int:
        command = [self.machine.build / "bin/lapse", *words]
        return self.machine.run_in(self.machine.scratch, command).returncode

    def make_set(self, name: str, percent: int) -> str:
        program = self.machine.program("bench_phases")
        if self.lapse("run", "-t", "timer", "--repeat", "7", "-o", name, program, str(percent)):
            raise FailedError("lapse run failed")
        return name

    def rates(self) -> Figures:
        """Over every pair of sets, with more neighbours than there are CPUs."""
        neighbours = [
            subprocess.Popen([self.machine.program("bench_phases")])
            for _ in range(len(os.sched_getaffinity(0)) + 1)
        ]
        try:
            sets = [
                (self.make_set(f"same-{at}", 100), self.make_set(f"slow-{at}", 130))
                for at in range(2 if self.machine.smoke else SETS)
            ]
        finally:
            for neighbour in neighbours:
                neighbour.kill()
                neighbour.wait()
        same, slow = zip(*sets, strict=True)
        gate = ("diff", "--fail-above", "10")
        unchanged = [self.lapse(*gate, *pair) for pair in itertools.permutations(same, 2)]
        slower = [self.lapse(*gate, *pair) for pair in itertools.product(same, slow)]
        return {
            "false_alarms": 100 * unchanged.count(1) / len(unchanged),
            "unjudged": 100 * unchanged.count(2) / len(unchanged),
            "caught": 100 * slower.count(1) / len(slower),
        }

    def gate(self) -> Iterator[Case]:
        """false alarms and regressions caught by `lapse diff`, beside busy neighbours"""
        unchanged = Case("gate, false alarms", self.rates, false_alarms)

        def caught(case: Case) -> Line:
            return Line(f"{case.figures['caught']:9.1f} %", "95 %", case.figures["caught"] >= 95)

        yield unchanged
        yield Case("gate, 30% slower in a tenth of the time", lambda: unchanged.figures, caught)
