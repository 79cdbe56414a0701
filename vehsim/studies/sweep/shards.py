"""Shards: the unit of work and of recovery. Each is written whole or not at all."""

import math
import shutil
from collections.abc import Iterable
from pathlib import Path

from rich.filesize import decimal

from ...config.resolved import digest_of
from ...container import check_self_contained, open_file
from ...declarations.methods import COMPILED
from ...errors import InputError
from ...kernels.cache import source_digest
from ...results import hdf5
from ...results.files import kind_of
from ...simulation.plan import Columns, Plan
from .folder import Folder

FEWEST_SHARDS, MOST_SHARDS = 32, 100_000
# A shard is kept to about a second's work, and to little memory.
MOST_BYTES, MOST_CASES = 16_000_000, 32_768
COMPILED_STEPS_A_SECOND, SCIPY_STEPS_A_SECOND = 5_000_000, 5_000
# Fewer would leave lanes idle.
FEWEST_COMPILED_CASES = 32
# Jobs that start together take turns to claim the output.
SECONDS_FOR_OTHER_JOBS = 20


def build() -> str:
    """What decides a case's bits on one kind of CPU, besides its config."""
    return f"{hdf5.versions()} {source_digest()}"


def fingerprint(plan: Plan) -> str:
    """The same for two sweeps only if their configs, input files and versions are."""
    return digest_of([build(), plan.design.keys, plan.config, *plan.config.stored_variants])[:12]


def _shard_size(plan: Plan, case_bytes: int) -> int:
    """It follows from the config alone, so that every engine cuts a sweep alike."""
    cases, compiled = plan.design.size, plan.method == COMPILED
    in_a_second = (
        COMPILED_STEPS_A_SECOND if compiled else SCIPY_STEPS_A_SECOND
    ) // plan.rough_steps
    wanted = min(in_a_second, math.ceil(cases / FEWEST_SHARDS))
    wanted = max(wanted, FEWEST_COMPILED_CASES if compiled else 1)
    return max(min(wanted, MOST_CASES, MOST_BYTES // case_bytes), math.ceil(cases / MOST_SHARDS))


class Shards:
    """A sweep's unfinished work, in a folder beside its output."""

    def __init__(self, plan: Plan, output: Path) -> None:
        self.plan, self.output, self.folder = plan, output, Folder(output)
        self.fingerprint, self.cases = fingerprint(plan), plan.design.size
        self.plan_file = self.folder.path / f"{self.fingerprint}-plan.h5"
        self.claim_file = self.folder.path / f"{self.fingerprint}-claim"
        self.case_bytes = 8 + sum(column.nbytes for column in plan.empty(1).values())
        self.size = _shard_size(plan, self.case_bytes)
        self.count = math.ceil(self.cases / self.size)

    def span(self, index: int) -> tuple[int, int]:
        return index * self.size, min((index + 1) * self.size, self.cases)

    def cases_in(self, indices: Iterable[int]) -> int:
        return sum(stop - start for start, stop in map(self.span, indices))

    def path(self, index: int) -> Path:
        return self.folder.path / f"{self.fingerprint}-{index}.h5"

    def missing(self) -> list[int]:
        present = {file[0] for file in self.folder.files()}
        return [index for index in range(self.count) if self.path(index).name not in present]

    def is_merged(self) -> bool:
        if kind_of(self.output) != "sweep":
            return False
        with open_file(self.output) as file:
            return bool(file.attrs.get("fingerprint") == self.fingerprint)

    def check_room(self, cases: int) -> None:
        """Refuse to start what the disk cannot hold."""
        place = self.folder.path.parent
        needed, free = cases * self.case_bytes, shutil.disk_usage(place).free
        if needed > free:
            raise InputError(
                f"the sweep needs {decimal(needed)}, and {place} has {decimal(free)} "
                "free. Free some space, or keep fewer signals, times or cases."
            )

    def keep_plan(self) -> None:
        """Keep the resolved config beside the shards, so that later edits cannot reach its jobs."""
        if not self.plan_file.exists():
            with hdf5.new_file(self.plan_file, replace=True) as file:
                hdf5.stamp(file, "plan", self.plan.config, {})

    def claim(self, force: bool) -> None:
        """Keep the output for separate jobs, which can hold no lock while they queue."""
        if not self.claim_file.exists():
            with self.folder.locked(SECONDS_FOR_OTHER_JOBS):
                self.folder.keep_only(self.fingerprint, force)
                self.keep_plan()
                self.claim_file.touch()

    def write(self, index: int, columns: Columns) -> None:
        with hdf5.new_file(self.path(index), replace=True) as file:
            for name, column in columns.items():
                file[name] = column

    def solve_shard(self, index: int) -> int:
        """Solve and write one shard, and give its index."""
        self.write(index, self.plan.solve(*self.span(index)))
        return index

    def read(self, index: int) -> Columns:
        import h5py

        try:
            with h5py.File(self.path(index), locking=False) as file:
                check_self_contained(file, self.path(index))
                return {name: file[name][()] for name in self.plan.empty(0)}
        except (OSError, KeyError) as error:
            raise InputError(
                f"cannot read {self.path(index)} ({error}). Delete it, and run the sweep again."
            ) from None

    def discard_partial_files(self) -> None:
        """Free the space of writes that were killed."""
        self.folder.remove(lambda file: file[0].endswith(".partial"))

    def clear(self) -> None:
        """Remove what the merged file makes needless, and nothing of another sweep's."""
        self.folder.remove(lambda file: file["fingerprint"] in (None, self.fingerprint))
