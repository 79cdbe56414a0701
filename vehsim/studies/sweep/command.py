"""Starting, resuming and merging a sweep."""

import shlex
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

from ...config.load import Source, load
from ...errors import InputError
from ...results.batch import Batch
from ...results.batch_file import write_batch
from ...results.files import Destination, NameTakenError, check_destination, kind_of
from ...results.read import read
from ...simulation.plan import Columns, Plan
from .engines import solving
from .folder import Folder
from .second_opinion import checked_cases, second_opinion
from .shards import Shards


def _shards_of(source: Source, output: Path) -> Shards:
    config = load(source)
    if config.design is None:
        raise InputError(
            "the config has no `sweep` section. `vehsim example gear_sweep` shows one."
        )
    shards = Shards(Plan(config, config.design), output)
    if (
        isinstance(source, str | Path)
        and kind_of(Path(source)) == "plan"
        and Path(source).name != shards.plan_file.name
    ):
        raise InputError(
            f"{source} was made by another version of vehsim or its libraries. Use that one."
        )
    return shards


def _check(shards: Shards, force: bool, copies: int) -> None:
    check_destination(shards.output, None, force)
    if not shards.plan_file.exists():
        shards.check_room(shards.cases * copies)
        shards.plan.check()
    if not force:
        shards.folder.refuse_all_but(shards.fingerprint)


def prepare(source: Source, output: Destination, force: bool) -> Shards:
    """Refuse whatever can be refused before any work. It changes nothing."""
    shards = _shards_of(source, check_destination(output, force=True))
    if not shards.is_merged():
        _check(shards, force, copies=2)
    return shards


def _kept_apart(shards: Shards, cause: str) -> InputError:
    command = shlex.join(["vehsim", "merge", str(shards.output)])
    return InputError(
        f"{cause} The sweep is whole in {shards.folder.path}. Move that file away, or add --force "
        f"to replace it, and run:\n  {command}"
    )


def _join(shards: Shards, read_shard: Callable[[int], Columns], force: bool) -> None:
    plan, parts = shards.plan, map(read_shard, range(shards.count))
    notes = {"fingerprint": shards.fingerprint} | second_opinion(shards, read_shard)
    try:
        write_batch(shards.output, plan.config, plan.time, notes, parts, shards.folder.path, force)
    except NameTakenError as error:
        raise _kept_apart(shards, str(error)) from None


def _solve_and_join(shards: Shards, workers: int | None, dask: Any, force: bool) -> None:
    """The second opinion and the merge go on while the workers solve the shards after them."""
    checked = {case // shards.size for case in checked_cases(shards)}
    missing = sorted(shards.missing(), key=lambda index: index not in checked)
    shards.check_room(shards.cases_in(missing) + shards.cases)
    awaited = set(missing)
    with solving(shards, missing, workers, dask) as solved:

        def read_once_solved(index: int) -> Columns:
            while index in awaited:
                awaited.remove(next(solved))
            return shards.read(index)

        _join(shards, read_once_solved, force)


def sweep(
    config: Source,
    output: Destination,
    *,
    workers: int | None = None,
    dask: Any = None,
    force: bool = False,
) -> Batch:
    """Run a config's `sweep` into an HDF5 file. Called again, it runs only what is missing.

    It uses every granted core, or `workers` of them, or the Dask scheduler or client `dask`.
    """
    shards = _shards_of(config, check_destination(output, force=True))
    with shards.folder.locked():
        if not shards.is_merged():
            _check(shards, force, copies=2)
            shards.folder.keep_only(shards.fingerprint, force)
            # Separate jobs may be writing theirs.
            if not shards.claim_file.exists():
                shards.discard_partial_files()
            shards.keep_plan()
            _solve_and_join(shards, workers, dask, force)
        shards.clear()
        batch: Batch = read(shards.output)
    return batch


def sweep_share(
    config: Source, output: Destination, share: int, shares: int, workers: int | None, force: bool
) -> int:
    """Run one of several shares of a sweep, and give how many shards are still missing."""
    shards = _shards_of(config, check_destination(output, force=True))
    if shards.is_merged():
        return 0
    # Once a sweep has begun, a file at its output is for the merge to refuse.
    if not shards.claim_file.exists():
        _check(shards, force, copies=1)
        shards.claim(force)
    own = [index for index in shards.missing() if index % shares == share]
    shards.check_room(shards.cases_in(own))
    with solving(shards, own, workers) as solved:
        list(solved)
    return len(shards.missing())


def _as_ranges(indices: list[int]) -> str:
    runs = [
        [index for _, index in run]
        for _, run in groupby(enumerate(indices), lambda pair: pair[1] - pair[0])
    ]
    shown = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:40]]
    return ", ".join(shown + ["..."] * (len(runs) > 40))


def _refuse_gaps(shards: Shards) -> None:
    if missing := shards.missing():
        command = shlex.join(["vehsim", "sweep", str(shards.plan_file), "-o", str(shards.output)])
        raise InputError(
            f"{len(missing):,} of {shards.count:,} shards are missing: {_as_ranges(missing)}. "
            f"Repeat the sweep's own command to solve them, or run:\n  {command}"
        )


def merge(output: Destination, *, force: bool = False) -> Batch:
    """Join the shards that separate jobs solved into `output`. Replacing a file needs `force`."""
    folder = Folder(output := Path(output))
    plans = [folder.path / file[0] for file in folder.files() if file["part"] == "plan"]
    if plans:
        shards = _shards_of(max(plans, key=lambda path: path.stat().st_mtime), output)
        with folder.locked():
            if not shards.is_merged():
                _refuse_gaps(shards)
                if check_destination(output, force=True).exists() and not force:
                    raise _kept_apart(shards, f"{output} exists, and is left as it is.")
                shards.discard_partial_files()
                shards.check_room(shards.cases)
                _join(shards, shards.read, force)
            shards.clear()
    elif kind_of(output) != "sweep":
        raise InputError(f"there is nothing to merge: no sweep has begun in {folder.path}")
    batch: Batch = read(output)
    return batch
