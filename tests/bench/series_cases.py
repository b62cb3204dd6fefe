"""The cases that time reading series, and `lapse status --watch`."""

import json
import os
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from case import Case, Line, time_and_memory, within
from measure import Figures, Machine

RANK_OFFSET = 364  # of the rank and the number of ranks in a spool's header


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def share_of_a_core(case: Case) -> Line:
    cpu_s, seconds = case.figures["cpu_s"], case.figures["seconds"]
    shown = f"{cpu_s:9.3f} s of CPU every {seconds:.1f} s: {100 * cpu_s / seconds:.1f}%"
    return Line(shown, "5%", cpu_s <= 0.05 * seconds)


class Series:
    """Each rank is a copy of one real process, which has 200 rows and 16 full series."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.lapse = machine.build / "bin/lapse"

    def new_folder(self, name: str) -> Path:
        folder = self.machine.scratch / name
        folder.mkdir()
        return folder

    def report(self, ranks: int) -> Figures:
        folder = self.new_folder(f"series-{ranks}")
        program = self.machine.program("bench_steps")
        self.machine.run_in(folder, [program], "timer", LAPSE_SPOOL="write")
        [path] = folder.glob("lapse-out/*.profile.json")
        profile = json.loads(path.read_text())
        profile["process"] |= {"rank": "RANK", "ranks": ranks}
        text = json.dumps(profile, separators=(",", ":"))
        for rank in range(ranks):
            (folder / f"{rank}.profile.json").write_text(text.replace('"RANK"', str(rank), 1))
        return self.machine.run_whole(3, [self.lapse, "report", folder])

    @contextmanager
    def live_job(self, name: str, ranks: int) -> Iterator[Path]:
        folder = self.new_folder(f"{name}-{ranks}")
        with subprocess.Popen(
            [self.machine.program("bench_steps"), "wait"],
            cwd=folder,
            env=self.machine.environment("timer", {"LAPSE_SPOOL": "map"}),
            stdout=subprocess.PIPE,
        ) as program:
            try:
                assert program.stdout and program.stdout.readline()
                [path] = folder.glob("lapse-out/*.spool")
                spool = bytearray(path.read_bytes())
                for rank in range(ranks):
                    struct.pack_into("ii", spool, RANK_OFFSET, rank, ranks)
                    (folder / f"{rank}.spool").write_bytes(spool)
                yield folder
            finally:
                program.kill()

    def status(self, ranks: int) -> Figures:
        with self.live_job("status", ranks) as folder:
            return self.machine.run_whole(3, [self.lapse, "status", folder])

    def watch(self, ranks: int) -> Figures:
        """From the second view to the third, as the first also finds the files."""
        marks: list[tuple[float, float]] = []
        with (
            self.live_job("watch", ranks) as folder,
            subprocess.Popen(
                [self.lapse, "status", "--watch", folder], stdout=subprocess.PIPE
            ) as watch,
        ):
            for line in watch.stdout or ():
                if line.startswith(b"Status of"):
                    marks.append((cpu_seconds(watch.pid), time.monotonic()))
                if len(marks) == 3:
                    break
            watch.kill()
        return {"cpu_s": marks[2][0] - marks[1][0], "seconds": marks[2][1] - marks[1][1]}

    def series(self) -> Iterator[Case]:
        """reports and live views of ranks whose series are full"""
        for ranks, judge in ((10_000, time_and_memory), (100_000, within(10, 200))):
            name = f"lapse report, {ranks:,} ranks with series"
            yield Case(name, partial(self.report, ranks), judge)
        for ranks in (4, 10_000):
            on = f"{ranks:,} live ranks"
            yield Case(f"lapse status, {on}", partial(self.status, ranks), time_and_memory)
            yield Case(f"lapse status --watch, {on}", partial(self.watch, ranks), share_of_a_core)
