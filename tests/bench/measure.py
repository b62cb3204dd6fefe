"""Runs one program in a fresh process and folder, and gives its figures."""

import json
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Figures = dict[str, float]
Command = Sequence[str | Path]
OPTIONAL = (
    "bench_mpi",
    "bench_nvtx",
    "bench_fortran",
    "bench_kokkos",
    "nvtx_tool.so",
    "cupti_tool.so",
    "_native.abi3.so",
)
FOREIGN = re.compile(r"(LAPSE|KOKKOS|BENCH|NVTX|OMPI|PMIX?|SLURM|PALS|FLUX)_")


class UnavailableError(Exception):
    """This build lacks what the case needs."""


class FailedError(Exception):
    """The program failed, or a tool did not record what it was told."""


def existing(path: Path) -> Path:
    if not path.exists():
        raise (UnavailableError if path.name in OPTIONAL else FailedError)(f"no {path.name}")
    return path


def recorded_by_timer(path: Path) -> Figures:
    profile = json.loads(path.read_text())
    tables = ("sections", "nodes", "added_times", "counters", "marks")
    rows = [row for table in tables for row in profile[table]]
    rows = [row for row in rows if row["name"] != "outer" and row.get("kind") != "fence"]
    return {
        "recorded": sum(row.get("calls", row.get("count")) for row in rows),
        "total_s": sum(row.get("total_s", 0) for row in rows),
        "overhead_s": profile["overhead_s"],
    }


def recorded_by_trace(path: Path) -> int:
    return sum(
        event["ph"] in "XBbiC" and event["name"] != "outer" and event.get("cat") != "fence"
        for event in json.loads(path.read_text())
    )


@dataclass
class Machine:
    build: Path
    scratch: Path
    cpu_time: bool
    smoke: bool

    def program(self, name: str) -> Path:
        return existing(self.build / "tests/programs" / name)

    def scaled(self, count: int) -> int:
        return min(count, 1000) if self.smoke else count

    def environment(self, tools: str, settings: dict[str, int | str]) -> dict[str, str]:
        """`tools` are joined by ";". Lower-case settings become BENCH_* variables."""
        result = {name: text for name, text in os.environ.items() if not FOREIGN.match(name)}
        result["PYTHONPATH"] = str(self.build / "lib/python")
        settings = {"cpu_time": int(self.cpu_time), **settings}
        if self.smoke:
            settings["sample_us"] = 10
        for name, value in settings.items():
            result[name if name.isupper() else f"BENCH_{name.upper()}"] = str(value)
        if tools:
            paths = ";".join(str(self.tool(name)) for name in tools.split(";"))
            # Kokkos 3 reads only the second; Kokkos 4 accepts both if they agree.
            result["KOKKOS_TOOLS_LIBS"] = result["KOKKOS_PROFILE_LIBRARY"] = paths
        return result

    def tool(self, name: str) -> Path:
        if name in ("empty", "foreign"):
            return self.program(f"bench_{name}_tool.so")
        return existing(Path(name) if "/" in name else self.build / f"lib/lapse/{name}_tool.so")

    def run_in(
        self, folder: Path, command: Command, tools: str = "", **settings: int | str
    ) -> subprocess.CompletedProcess[str]:
        environment = self.environment(tools, settings)
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
        )

    def run(self, command: Command, tools: str = "", **settings: int | str) -> Figures:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            done = self.run_in(Path(folder), command, tools, **settings)
            if done.returncode:
                raise FailedError(f"exit status {done.returncode}: {done.stderr.strip()[-300:]}")
            words = re.findall(r"\b([a-z_]+)=(-?[0-9][0-9.e+-]*)(?=\s)", done.stdout)
            figures = {key: float(value) for key, value in words}
            if "calls" in figures and "allocation" not in command:
                self.check_recording(Path(folder, "lapse-out"), tools.split(";"), figures)
            return figures

    def check_recording(self, output: Path, tools: list[str], figures: Figures) -> None:
        made = figures["calls"] + figures.get("other_calls", 0)
        counts = {}
        if "timer" in tools:
            for path in output.glob("*.profile.json"):
                figures |= recorded_by_timer(path)
            counts["timer"] = figures.get("recorded", 0)
        # Parsing a long trace would take far longer than its case.
        if "trace" in tools and self.smoke:
            counts["trace"] = sum(map(recorded_by_trace, output.glob("*.trace.json")))
        for tool, count in counts.items():
            if count != made:
                raise FailedError(f"the {tool} recorded {count:.0f} of {made:.0f} calls")

    def run_whole(
        self, times: int, command: Command, tools: str = "", **settings: int | str
    ) -> Figures:
        """The median of each figure over several runs, timed from outside."""
        command = [self.program("bench_timed"), *command]
        return self.medians(times, lambda: self.run(command, tools, **settings))

    def medians(self, times: int, measure: Callable[[], Figures]) -> Figures:
        runs = [measure() for _ in range(1 if self.smoke else times)]
        return {key: statistics.median(run[key] for run in runs) for key in runs[0]}
