"""The cases that time calls inside a program."""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import case as judges
from case import Case, Judge, per_pair
from measure import Command, Figures, Machine, existing

RECORDERS = ("timer", "trace")
PAIRS = ("section", "region")
NO_TARGET = per_pair()


class Calls:
    """Each public method that yields cases is a group."""

    def __init__(
        self, machine: Machine, plugins: list[Path], hosts: dict[str, str], peers: dict[str, str]
    ) -> None:
        self.machine, self.plugins, self.peer_commands = machine, plugins, peers
        self.hosts = {"Kokkos": "bench_kokkos"} | hosts
        self.known: dict[str, Figures] = {}

    def command(self, language: str, workload: str) -> Command:
        if language == "Python":
            existing(self.machine.build / "lib/python/lapse/_native.abi3.so")
            sampler = self.machine.build / "tests/bench/libbench_sampler.so"
            return [sys.executable, "-B", Path(__file__).with_name("calls.py"), sampler, workload]
        programs = {"C": "c", "C++": "cpp", "Fortran": "fortran", "LAPSE_DISABLE": "disabled"}
        name = self.hosts.get(language) or f"bench_{programs[language]}"
        return [self.machine.program(name), *workload.split()]

    def case(
        self,
        tools: str,
        workload: str,
        judge: Judge = NO_TARGET,
        language: str = "C",
        runs: int = 0,
        **settings: int | str,
    ) -> Case:
        """With `runs`, the whole process is timed so many times."""
        tool_names = "+".join(Path(tool).stem for tool in tools.split(";")) or "no tool"
        details = [f"{key.removeprefix('LAPSE_').lower()}={v}" for key, v in settings.items()]
        name = " ".join([f"{language}, {tool_names}, {workload}", *details])
        if "pairs" in settings:
            settings["pairs"] = self.machine.scaled(int(settings["pairs"]))

        def measure() -> Figures:
            command = self.command(language, workload)
            if name not in self.known and runs:
                self.known[name] = self.machine.run_whole(runs, command, tools, **settings)
            elif name not in self.known:
                self.known[name] = self.machine.run(command, tools, **settings)
            return self.known[name]

        return Case(name, measure, judge)

    def to_disk(self, tools: str, judge: Judge = NO_TARGET, language: str = "C") -> Case:
        case = self.case(tools, "region", judge, language, runs=3, pairs=2_000_000)
        return replace(case, name=case.name.replace("pairs=2000000", "with exit"))

    def start_up(self, tools: str) -> Figures:
        added = {"ready_ms": 0.0, "whole_ms": 0.0}
        for sign, language in ((-1, "LAPSE_DISABLE"), (1, "C")):
            command = self.command(language, "region first")
            run = self.machine.run_whole(1, command, tools if sign > 0 else "")
            added["ready_ms"] += sign * (run["ready_ns"] - run["began_ns"]) / 1e6
            added["whole_ms"] += sign * run["seconds"] * 1e3
        return added

    def design(self) -> Iterator[Case]:
        """the cost of a pair, beside Kokkos as a host"""
        for tools, workload, target in [
            ("", "section", 0.05),
            ("", "region", 0.05),
            ("nvtx", "section", 0.18),
            ("empty", "section", 0.3),
            ("empty", "region", 0.3),
            ("timer", "section", 1.15),
            ("timer", "region", 1.25),
            ("trace", "section", 1.2),
            ("trace", "region", 1.3),
        ]:
            yield self.case(tools, workload, per_pair(target))
            for host in self.hosts:
                yield self.case(tools, workload, language=host)
        yield self.to_disk("trace", per_pair(4))
        for host in self.hosts:
            yield self.to_disk("trace", language=host)

    def footprint(self) -> Iterator[Case]:
        """time added up to the first pair; resident memory in the first tenth and in the rest"""
        for tools in ("", "nvtx", *RECORDERS, "timer;trace"):
            measure = partial(self.machine.medians, 41, partial(self.start_up, tools))
            yield replace(self.case(tools, "start-up", judges.added_to_start), measure=measure)
        for tool in RECORDERS:
            yield self.case(tool, "region memory", judges.flat_memory, pairs=10_000_000)

    def targets(self) -> Iterator[Case]:
        """harder cases and other languages"""
        for tools, target in (("", 0.05), ("empty", 0.3), ("timer", 1.25)):
            yield self.case(tools, "scope", per_pair(target))
        for workload in PAIRS:
            yield self.case("foreign", workload, per_pair(0.6))
        yield self.case("timer", "section shared", per_pair(1.25))
        yield self.case("timer", "region", per_pair(1.25), depth=30)
        yield self.case("", "buffer", names=64, bytes=64)
        for tool in RECORDERS:
            yield self.case(tool, "buffer", per_pair(1.6), names=64, bytes=64)
        yield self.case("timer", "create", per_pair(2.5))
        yield self.case("timer", "sections", per_pair(4), names=10_000, random=1)
        for workload in PAIRS:
            yield self.case("timer;trace", workload, per_pair(1.25))
        for language, tools, workload in product(("C++", "Fortran"), ("", "timer"), PAIRS):
            yield self.case(tools, workload, above(self.case(tools, workload), 0.15), language)
        built_ins = self.case("", "built-ins", language="Python")
        yield built_ins
        yield self.case("", "region", per_pair(lambda: 1.5 * built_ins.floors), "Python")
        most = per_pair(lambda: (1.5 * built_ins.ns + 100) / built_ins.figures["floor"])
        yield self.case("timer", "region", most, "Python")
        for host in self.hosts:
            bare = self.case("", "parallel_for", language=host)
            judge = NO_TARGET
            yield bare
            for plugin in (path for path in self.plugins if "kernel_timer" in path.name):
                theirs = self.case(str(plugin), "parallel_for", language=host)
                judge = third_of_the_way(bare, theirs)
                yield theirs
            yield self.case("timer", "parallel_for", judge, host)

    def peers(self) -> Iterator[Case]:
        """what --plugin and --peer name"""
        for plugin in map(str, self.plugins):
            for language in ("C", *self.hosts):
                for workload in PAIRS:
                    yield self.case(plugin, workload, language=language)
                yield self.to_disk(plugin, language=language)
            yield self.case(plugin, "buffer", names=64, bytes=64)
        for name, command in self.peer_commands.items():
            yield self.peer(name, shlex.split(command))

    def peer(self, name: str, command: Command) -> Case:
        def measure() -> Figures:
            figures = self.machine.run(command)
            return figures if "ns" in figures else self.machine.run_whole(3, command)

        return Case(name, measure, NO_TARGET)

    def events(self) -> Iterator[Case]:
        """every other kind of call"""
        kinds = ("attributes", "kernel", "range", "mark", "counter", "time_add", "allocation")
        for tools in ("", *RECORDERS):
            yield self.case(tools, "lap", depth=2)
            for workload in (*kinds, "copy", "create", "section recursive"):
                yield self.case(tools, workload)

    def names(self) -> Iterator[Case]:
        """many names, each at its own address or copied to one buffer, in turn or at random"""
        for workload, count, size in product(("names", "buffer"), (1, 100, 10_000), (8, 64, 300)):
            for random, tools in product((0, 1) if count > 1 else (0,), ("", *RECORDERS)):
                yield self.case(tools, workload, names=count, bytes=size, random=random)
        for count, random, tool in product((100, 10_000), (0, 1), RECORDERS):
            yield self.case(tool, "sections", names=count, random=random)

    def conditions(self) -> Iterator[Case]:
        """depth, a second thread, spool modes and the slower clock"""
        for tool, depth in product(RECORDERS, (1, 10, 30, 100)):
            yield self.case(tool, "region", depth=depth)
        for tool, workload in product(RECORDERS, (*PAIRS, "create")):
            yield self.case(tool, f"{workload} shared")
        for tool, workload in product(RECORDERS, PAIRS):
            yield self.case(tool, workload, LAPSE_SPOOL="map")
            yield self.case(tool, workload, LAPSE_SPOOL="write")
            yield self.case(tool, workload, LAPSE_CLOCK="monotonic")

    def interfaces(self) -> Iterator[Case]:
        """each language, and multi_tool under Kokkos"""
        for language, tools, workload in product(("C++", "Fortran"), ("", *RECORDERS), PAIRS):
            yield self.case(tools, workload, language=language)
        forms = ("region", "with-region", "with-section", "decorator")
        for tools, workload in product(("", *RECORDERS), forms):
            yield self.case(tools, workload, language="Python")
        lists = (*RECORDERS, "multi;timer", "multi;timer;trace")
        for host, tools, workload in product(self.hosts, lists, (*PAIRS, "parallel_for")):
            yield self.case(tools, workload, language=host)

    def scale(self) -> Iterator[Case]:
        """whole processes, exit included, at one size and at ten times that"""
        sizes = [
            ("names", {"names": 10_000, "pairs": 10_000}),
            ("sections", {"names": 10_000, "pairs": 10_000}),
            ("region threads", {"threads": 1000}),
            ("region", {"pairs": 1_000_000}),
        ]
        # What the threads themselves cost, to set the tools' figures against.
        for threads in (1000, 10_000):
            yield self.case("", "region threads", judges.time_and_memory, "C", 3, threads=threads)
        for tool, (workload, size) in product(RECORDERS, sizes):
            tenfold = {key: 10 * value for key, value in size.items()}
            small = self.case(tool, workload, judges.time_and_memory, "C", 3, **size)
            large = self.case(tool, workload, judges.time_and_memory, "C", 3, **tenfold)
            yield from (small, large)
            yield replace(
                large, name=f"C, {tool}, {workload} growth", judge=judges.linear_from(small)
            )

    def accuracy(self) -> Iterator[Case]:
        """the timer's figure less clock_gettime's, and its estimate of its own cost"""
        for power in range(3, 11):
            yield self.case("timer", "section clock", judges.clock_error, length_ns=10**power)
        others = ("kernel", "create", "counter", "copy", "section recursive")
        for workload in (*PAIRS, *others):
            yield self.case("timer", workload, judges.reported_overhead)
        yield self.case("timer", "lap", judges.reported_overhead, depth=2)
        yield self.case("timer", "buffer", judges.reported_overhead, names=100, bytes=64, random=1)
        yield self.case("timer", "buffer", judges.reported_overhead, names=64, bytes=64)


def above(other: Case, floors: float) -> Judge:
    return per_pair(lambda: other.floors + floors)


def third_of_the_way(bare: Case, theirs: Case) -> Judge:
    return per_pair(lambda: bare.floors + (theirs.floors - bare.floors) / 3)
