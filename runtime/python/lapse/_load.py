"""Reads a run through the `lapse` command, so that Python sees what every report sees."""

import os
from typing import Any

Row = dict[str, Any]

# The tables of which the command gives each rank's and thread's part, with its keys for them.
_TIMES = ("calls", "total_s")
_GPU_CHARGES = ("kernels", "total_s")
_PART_KEYS = {
    "sections": _TIMES,
    "nodes": _TIMES,
    "flat": _TIMES,
    "added_times": _TIMES,
    "memory": (None, "peak_bytes"),
    "counters": ("count", "sum"),
    "marks": ("count", None),
    "gpu_sections": _GPU_CHARGES,
    "gpu_nodes": _GPU_CHARGES,
    "gpu_kernels": _TIMES,
    "functions": ("samples", "cpu_s"),
}
# The JSON leaves these out where they are empty.
_OPTIONAL_TABLES = {
    *_PART_KEYS,
    "gpu_metrics",
    "gpu_losses",
    "findings",
    "series",
    "mpi_ranks",
    "traffic",
}


class Run:
    """A run. Each key of its JSON is an attribute, and each table is a list of dicts.

    `nodes`, `sections` and the like are summed over ranks. `rank_nodes` has a row for each rank and
    node, and `thread_nodes` for each thread of a rank that has several; so for the other tables.
    """

    def __init__(self, json: Row) -> None:
        self.json = json

    def __getattr__(self, key: str) -> Any:
        whose, _, table = key.partition("_")
        if key == "json" or key.startswith("_"):
            raise AttributeError(key)
        if key in self.json:
            return self.json[key]
        if key in _OPTIONAL_TABLES:
            return []
        if whose in ("rank", "thread") and table in _PART_KEYS:
            rows = self.__dict__[key] = self._parts_of(table, whose == "thread")
            return rows
        raise AttributeError(f"a run has no {key!r}; it has {', '.join(self.json)}")

    def __dir__(self) -> list[str]:
        parts = [f"{whose}_{table}" for whose in ("rank", "thread") for table in _PART_KEYS]
        return [*super().__dir__(), *self.json, *parts]

    def __repr__(self) -> str:
        program = self.processes[0]["program"]
        return f"<lapse.Run of {program!r}: {self.json['wall_s']:g} s>"

    @property
    def processes(self) -> list[Row]:
        """A row for each process, also where there is only one."""
        return list(self.json.get("processes") or [self.json["process"]])

    @property
    def ranks(self) -> list[Row]:
        """Each rank's wall time."""
        return [{"rank": part["rank"], "wall_s": part["wall_s"]} for part in self._parts(False)]

    @property
    def earlier_runs(self) -> list["Run"]:
        """The other runs of a set, the latest first."""
        return [Run(json) for json in self.json.get("earlier_runs", [])]

    def _parts(self, of_threads: bool) -> list[Row]:
        if "by_rank" not in self.json:
            raise ValueError("this report has only sums. Load the folder that the run wrote to")
        return [part for part in self.json["by_rank"] if ("thread" in part) == of_threads]

    def _parts_of(self, table: str, of_threads: bool) -> list[Row]:
        rows = []
        for part in self._parts(of_threads):
            if part.get("cut"):
                raise ValueError(
                    "this report has only some rows of each rank. Load the run's folder, or save "
                    "it with `lapse report --format json --all`"
                )
            owner = {key: part[key] for key in ("rank", "pid", "thread") if key in part}
            if of_threads:
                owner["thread_name"] = part["name"]
            for index, calls, total, *rest in part.get(table, []):
                whole = self.json[table][index]
                row = {**owner, "index": index}
                row |= {
                    key: whole[key] for key in ("name", "kind", "parent", "node") if key in whole
                }
                row |= {
                    key: x for key, x in zip(_PART_KEYS[table], (calls, total), strict=True) if key
                }
                for key, value in zip(("self_s", "overlap_s"), [*rest, 0, 0], strict=False):
                    if key in whole and not of_threads:
                        row[key] = value
                rows.append(row)
        return rows


def load(
    path: str | os.PathLike[str] | None = None, *, run: str | None = None, rank: int | None = None
) -> Run:
    """Reads what `lapse report` reads: a folder, a profile, a spool or a saved report.

    `run` and `rank` are that command's --run and --rank. What it says about a file becomes a
    warning, and a run that cannot be read raises OSError.
    """
    # Not at the top: a measured program imports this package too, and has no use for these.
    import json
    import subprocess
    import warnings

    package = os.path.dirname(os.path.realpath(__file__))
    command = [os.path.join(package, "../../../bin/lapse"), "report", "--format=json", "--all"]
    command += [] if run is None else [f"--run={run}"]
    command += [] if rank is None else [f"--rank={rank}"]
    command += [] if path is None else ["--", os.fspath(path)]
    result = subprocess.run(command, capture_output=True, check=False)
    said = result.stderr.decode(errors="replace").strip()
    if result.returncode:
        raise OSError(said or f"`lapse report` ended with status {result.returncode}")
    if said:
        warnings.warn(said, stacklevel=2)
    return Run(json.loads(result.stdout))
