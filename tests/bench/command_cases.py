"""The cases that time the `lapse` command."""

import json
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from case import Case, Judge, linear_from, spans_per_second, time_and_memory, within
from measure import Command, Figures, Machine

Input = Callable[[], Path]


class Commands:
    """Inputs are made when a case first needs them, by the real tools."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def recording(self, tool: str, way: str, names: int, pairs: int) -> Path:
        folder = self.machine.scratch / f"{tool}-{way}-{names}-{pairs}"
        if not folder.exists():
            folder.mkdir()
            command: Command = [self.machine.program("bench_c"), "names", way]
            self.machine.run_in(
                folder, command, tool, names=names, pairs=pairs, depth=4, LAPSE_SPOOL="map"
            )
        return folder / "lapse-out"

    def ranks(self, count: int) -> Path:
        """One real profile of 200 rows, copied for each rank with one of 100 sets of times."""
        folder = self.machine.scratch / f"ranks-{count}"
        if not folder.exists():
            folder.mkdir()
            [path] = self.recording("timer", "sampled", 197, 100_000).glob("*.profile.json")
            profile = json.loads(path.read_text())
            varied = [(row, row["total_s"]) for row in profile["nodes"] if row["name"] != "outer"]
            profile["process"] |= {"rank": "RANK", "ranks": count}
            texts = []
            for _ in range(min(count, 100)):
                for row, total in varied:
                    row["total_s"] = row["self_s"] = round(total * random.uniform(0.9, 1), 9)
                texts.append(json.dumps(profile, separators=(",", ":")))
            for rank in range(count):
                text = random.choice(texts).replace('"RANK"', str(rank), 1)
                (folder / f"{rank}.profile.json").write_text(text)
        return folder

    def case(
        self, words: str, on: str, *inputs: Input, judge: Judge = time_and_memory, then: str = ""
    ) -> Case:
        def measure() -> Figures:
            if words.startswith("metrics"):
                self.machine.tool("cupti")  # skips the case in a build without CUDA
            paths = [make() for make in inputs]
            command: Command = [
                self.machine.build / "bin/lapse",
                *words.split(),
                *paths,
                *then.split(),
            ]
            return self.machine.run_whole(3, command)

        return Case(f"lapse {words}, {on}", measure, judge)

    def commands(self) -> Iterator[Case]:
        """each subcommand on a small and a large input, in the page cache"""
        one, thousand, many, most = (partial(self.ranks, n) for n in (1, 1000, 10_000, 100_000))
        wide = partial(self.recording, "timer", "sampled", 100_000, 100_000)
        tenth = self.case("report", "10,000 ranks of 200 rows", many)
        whole = self.case("report", "100,000 ranks of 200 rows", most, judge=within(10, 200))
        yield from (tenth, whole)
        yield replace(whole, name="lapse report, growth", judge=linear_from(tenth))
        for words in ("report", "report -f json", "report -f csv", "report --html out.html"):
            yield self.case(words, "200 rows", one)
            yield self.case(words, "100,000 rows", wide)
        yield self.case("report --html out.html", "10,000 ranks of 200 rows", many)
        yield self.case("report -f json", "10,000 ranks of 200 rows", many)
        yield self.case("compare", "1, 1,000 and 10,000 ranks of 200 rows", one, thousand, many)
        yield self.case("diff", "200 rows", one, one)
        yield self.case("diff", "100,000 rows", wide, wide)
        yield self.case("diff", "1,000 ranks of 200 rows", thousand, thousand)
        for rows in (200, 100_000):
            spool = partial(self.recording, "timer", "killed", rows, rows)
            for words in ("status", "report"):
                yield self.case(words, f"a spool of {rows:,} rows", spool)
        for ending in ("json", "pftrace", "folded"):
            for spans, judge in ((1000, time_and_memory), (10**7, spans_per_second(10**7))):
                spool = partial(self.recording, "trace", "killed", 200, spans)
                yield self.case(f"export -o out.{ending}", f"{spans:,} spans", spool, judge=judge)
        yield self.case("tools", "all installed")
        yield self.case("metrics --chip GH100", "all listed")
        yield self.case("metrics --chip GH100", "one checked", then="sm__inst_executed.sum")
        program = partial(self.machine.program, "bench_c")
        for tools in ("timer", "timer,trace"):
            yield self.case(f"run -t {tools} --", "one pair", program, then="region first")
