"""The cases that time the `lapse` command on large jobs with MPI and CPU data."""

import json
import random
import shutil
import struct
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from case import Case, time_and_memory
from measure import Command, Figures, Machine
from mpi_cases import ALONE
from series_cases import RANK_OFFSET

NEIGHBOURS = (-2500, -50, -1, 1, 50, 2500)
# As in lib/format/spool_format.h and mpi_records.h.
HEADER_SIZE_OFFSET, CHUNK_HEAD_BYTES = 12, 24
MPI_PROCESS, MPI_THREAD, MPI_COMMUNICATOR, MPI_CHANNEL = range(0x100, 0x104)


def records(spool: bytes) -> Iterator[tuple[int, int]]:
    """The type and offset of each record."""
    [chunk] = struct.unpack_from("I", spool, HEADER_SIZE_OFFSET)
    while chunk < len(spool):
        end = chunk + struct.unpack_from("I", spool, chunk + 4)[0]
        at = chunk + CHUNK_HEAD_BYTES
        while at < end and (head := struct.unpack_from("II", spool, at))[0]:
            yield head[0], at
            at += head[1]
        chunk = end


class Jobs:
    """Each rank is a copy of one real process, with its own rank and peers."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.lapse = machine.build / "bin/lapse"

    def command(self) -> Command:
        return [self.lapse, "run", "-o", "real", "--", self.machine.program("bench_mpi_job")]

    def finished(self, ranks: int) -> Path:
        """Every rank has six peers, and one of 100 sets of times."""
        folder = self.machine.scratch / f"finished-{ranks}"
        if folder.exists():
            return folder
        folder.mkdir()
        self.machine.run_in(folder, self.command(), "", **ALONE)
        [path] = folder.glob("real/*.profile.json")
        profile = json.loads(path.read_text())
        shutil.rmtree(path.parent)
        profile["process"] |= {"rank": "RANK", "ranks": ranks}
        profile["threads"][0]["rank"] = profile["mpi_ranks"][0]["rank"] = "RANK"
        profile["traffic"] = "TRAFFIC"
        varied = [(row, row["total_s"]) for row in profile["nodes"] if row["kind"] == "mpi"]
        texts = []
        for _ in range(min(ranks, 100)):
            for row, total in varied:
                row["total_s"] = row["self_s"] = round(total * random.uniform(0.9, 1), 9)
            texts.append(json.dumps(profile, separators=(",", ":")))
        for rank in range(ranks):
            sent = [{"from": rank, "to": (rank + by) % ranks, "bytes": 8000} for by in NEIGHBOURS]
            text = random.choice(texts).replace('"RANK"', str(rank))
            text = text.replace('"TRAFFIC"', json.dumps(sent))
            (folder / f"{rank}.profile.json").write_text(text)
        return folder

    def hung(self, ranks: int) -> Path:
        """Killed while every rank waited for the next, in one cycle."""
        folder = self.machine.scratch / f"hung-{ranks}"
        if folder.exists():
            return folder
        folder.mkdir()
        with subprocess.Popen(
            [*self.command(), "wait"],
            cwd=folder,
            env=self.machine.environment("", {"LAPSE_SPOOL": "map", **ALONE}),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as job:
            assert job.stdout and job.stdout.readline()
            time.sleep(5)
            job.terminate()
        [path] = folder.glob("real/*.spool")
        spool = bytearray(path.read_bytes())
        shutil.rmtree(path.parent)
        found = [(kind, at) for kind, at in records(bytes(spool)) if kind >> 8 == MPI_PROCESS >> 8]
        for rank in range(ranks):
            struct.pack_into("ii", spool, RANK_OFFSET, rank, ranks)
            for kind, at in found:
                if kind == MPI_PROCESS:
                    struct.pack_into("ii", spool, at + 8, rank, ranks)
                elif kind == MPI_COMMUNICATOR:
                    struct.pack_into("i", spool, at + 32, ranks)
                elif kind in (MPI_THREAD, MPI_CHANNEL):
                    peer_offset = 80 if kind == MPI_THREAD else 16
                    struct.pack_into("i", spool, at + peer_offset, (rank + 1) % ranks)
            (folder / f"{rank}.spool").write_bytes(spool)
        return folder

    def case(self, words: str, *sizes: int, hung: bool = False) -> Case:
        def measure() -> Figures:
            paths = map(self.hung if hung else self.finished, sizes)
            return self.machine.run_whole(3, [self.lapse, *words.split(), *paths])

        on = " and ".join(f"{size:,}" for size in sizes)
        return Case(f"lapse {words}, {on} {'hung ' * hung}ranks", measure, time_and_memory)

    def jobs(self) -> Iterator[Case]:
        """each subcommand on jobs with MPI and CPU data; it needs 20 GB"""
        for ranks in (10_000, 100_000):
            for words in ("report", "report -f json", "report --html out.html"):
                yield self.case(words, ranks)
            yield self.case("diff", ranks, ranks)
            yield self.case("compare", ranks // 10, ranks)
            for words in ("status", "report"):
                yield self.case(words, ranks, hung=True)
