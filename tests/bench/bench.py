"""Measures Lapse and prints each figure beside its target. A missed target is not an error.

A WORD is a group, `all`, or a part of the names of cases. Parts narrow the groups that are
given, or else all groups. With no word: design, footprint, targets, peers, sources and state.

Method
  F is the cost of two back-to-back reads of the cycle counter. Each case is a fresh process. It
  warms up, then takes 21 samples of at least 10 ms of wall time, each after a sample of F. A
  sample is long enough to hold its share of the costs that come in lumps, such as a trace's new
  chunks. The figure is the median sample over the median F; "noisy" means that the quartiles lie
  more than 10% apart. Nothing is subtracted: the loop, and choosing or copying a name, are
  included, and the "no tool" case beside it shows how much that is. The timer's profile must hold
  exactly the calls that were made, or the case fails. Files go to TMPDIR, and `all` needs 7 GB
  there. A growth target of 13 x stands for "about ten times".

  with exit  the whole process from spawn to exit, over its 2 million pairs; the median of 3. Files
             are written and closed, not synced. `scale` and `commands` are timed in the same way.
             A trace of over 5 million spans keeps its spool, and writes no JSON.
  start-up   from spawn to the end of the first pair, less the same for the program built with
             LAPSE_DISABLE and run just before; the median of 41.
  shared     a second thread makes the same calls all the while, on the same section.
  threads    all are alive at once, and each makes 100 pairs.
  cold       six names in turn under one parent. Each push and each pop is timed by itself, after
             writing to every line of 128 MiB. C is the same for a plugin that only reads the
             counter, in the same process. The median of 120 pairs, in the median of 3 runs.
  writes     one rank with 200 busy names, told that it is one of so many; times their number.
  to a run   a thread reads the clock in a loop for a second, after one to settle. Its gaps of
             0.2 to 100 us, and the other threads' CPU time, less the same with no tool.
  mpi        the cost of a call with the library preloaded, less its cost in a process without.
  clock      a section around a loop that reads clock_gettime for so long. The difference includes
             about one clock_gettime.

Peers
  --peer runs a command that prints `ns=COST floor=F` for a pair. If it prints `calls=PAIRS`
  without `ns=`, its whole run is timed. Linking libbench_sampler.so and calling bench_measure
  (sampler.h) gives it this same method. With a --plugin named *kernel_timer*, the timer's
  parallel_for gets its target: a third of what that plugin adds.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from call_cases import Calls
from case import Case
from command_cases import Commands
from gate_cases import Gate
from job_cases import Jobs
from measure import FailedError, Machine, UnavailableError
from mpi_cases import Mpi
from series_cases import Series
from source_cases import Sources
from state_cases import State

Groups = dict[str, Callable[[], Iterator[Case]]]
DEFAULT = ("design", "footprint", "targets", "peers")
BY_DEFAULT = (*DEFAULT, "mpi", "sources", "state")
OTHERS = ("events", "names", "conditions", "interfaces", "scale", "accuracy")


def named(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def parse_arguments() -> argparse.Namespace:
    groups = [*(getattr(Calls, name) for name in DEFAULT + OTHERS), Commands.commands, Gate.gate]
    groups += [Mpi.mpi]
    groups += [Sources.sources, State.state, State.large_job, Series.series, Jobs.jobs]
    parser = argparse.ArgumentParser(
        prog="lapse_bench",
        description=__doc__,
        epilog="groups:\n" + "".join(f"  {each.__name__:11}{each.__doc__}\n" for each in groups),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("words", nargs="*", metavar="WORD")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    add("--plugin", type=Path, action="append", default=[], help="a Kokkos tool to measure too")
    add("--preload", type=Path, action="append", default=[], help="a PMPI tool to measure too")
    for flag, value, meaning in [
        ("--peer", "NAME=COMMAND", "another profiler's program"),
        ("--host", "NAME=PROGRAM", "kokkos_calls.cpp, built with another Kokkos"),
    ]:
        add(flag, type=named, action="append", default=[], metavar=value, help=meaning)
    add("--cpu-time", action="store_true", help="take CPU time for wall time, on a busy machine")
    add("--smoke", action="store_true", help="tiny samples; also counts the spans in traces")
    return parser.parse_intermixed_args()


def select(groups: Groups, words: list[str]) -> dict[str, list[Case]]:
    parts = [word.lower() for word in words if word not in (*groups, "all")]
    chosen = [word for word in words if word in groups] or (list(groups) if words else BY_DEFAULT)
    cases = {
        group: [case for case in groups[group]() if all(p in case.name.lower() for p in parts)]
        for group in chosen
    }
    return {group: found for group, found in cases.items() if found}


def show(case: Case) -> str:
    """Prints the case's line, and returns its verdict."""
    try:
        line = case.judge(case)
        verdict = "" if not line.target else "met" if line.is_met else "MISSED"
        text = f"{line.figures:46}" + (f"{line.target:>12}  {verdict}" if verdict else "")
    except UnavailableError as reason:
        verdict, text = "skipped", f"skipped: {reason}"
    except (FailedError, OSError, KeyError) as reason:
        verdict, text = "FAILED", f"FAILED: {reason!r}"
    print(f"  {case.name:53} {text}".rstrip(), flush=True)
    return verdict


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="lapse-bench-") as scratch:
        machine = Machine(arguments.build, Path(scratch), arguments.cpu_time, arguments.smoke)
        plugins = [path.resolve() for path in arguments.plugin]
        hosts = {name: str(Path(program).resolve()) for name, program in arguments.host}
        calls = Calls(machine, plugins, hosts, dict(arguments.peer))
        groups: Groups = {name: getattr(calls, name) for name in DEFAULT + OTHERS}
        groups["commands"] = Commands(machine).commands
        groups["gate"] = Gate(machine).gate
        groups["sources"] = Sources(calls).sources
        groups["series"] = Series(machine).series
        groups["jobs"] = Jobs(machine).jobs
        state = State(machine, plugins)
        groups["mpi"] = Mpi(machine, [path.resolve() for path in arguments.preload]).mpi
        groups |= {"state": state.state, "large_job": state.large_job}
        verdicts: list[str] = []
        for group, cases in select(groups, arguments.words).items():
            print(f"\n{group}: {groups[group].__doc__}")
            verdicts += map(show, cases)
    if not verdicts:
        print("lapse_bench: no case matches; see --help", file=sys.stderr)
        return 2
    counts = (f"{verdicts.count(v)} {v.lower()}" for v in ("met", "MISSED", "skipped", "FAILED"))
    print(f"\n{len(verdicts)} cases: {', '.join(counts)}")
    return int("FAILED" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
