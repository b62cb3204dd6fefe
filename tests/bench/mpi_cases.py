"""What the mpi tool adds to a call."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from case import Case, per_pair
from measure import Figures, Machine

ALONE: dict[str, int | str] = {
    "OMPI_MCA_ess_singleton_isolated": 1,
    "OMPI_MCA_btl": "self",
    "OMPI_MCA_pml": "ob1",
}


@dataclass
class Mpi:
    machine: Machine
    preloads: list[Path]

    def run(self, workload: str, library: str) -> Figures:
        settings = [f"{name}={value}" for name, value in ALONE.items()]
        program = self.machine.program("bench_mpi")
        return self.machine.run(["env", *settings, f"LD_PRELOAD={library}", program, workload])

    def added(self, workload: str, library: Path) -> Figures:
        figures = self.run(workload, str(library))
        return figures | {"ns": figures["ns"] - self.run(workload, "")["ns"]}

    def mpi(self) -> Iterator[Case]:
        """what is added to one MPI call, under Open MPI on one rank"""
        own = self.machine.build / "lib/lapse/mpi_tool.so"
        for workload in ("null", "blocking", "nonblocking", "fortran", "allreduce"):
            for library in (own, *self.preloads):
                judge = per_pair(1.5 if library == own else None)
                yield Case(
                    f"MPI, {library.stem}, {workload}",
                    partial(self.added, workload, library),
                    judge,
                )
