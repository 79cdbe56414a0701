"""run, sweep and merge."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ..errors import InputError, SolverError
from .arguments import (
    LIFTED,
    SOLVER_FAILED,
    ConfigFile,
    Force,
    Json,
    NeededOutput,
    Output,
    Overrides,
    Plot,
    ResultFile,
    Workers,
    check_outputs,
    config_from,
    overrides_from,
)

if TYPE_CHECKING:
    from ..config.config import Config
    from ..results.batch import Batch


def _one_car(path: Path, overrides: list[str] | None, case: int | None) -> "Config":
    from ..results.files import kind_of
    from ..simulation.plan import Plan

    if case is None:
        if kind_of(path) == "sweep":
            raise InputError(f"{path} is a sweep. Choose one of its cases with --case.")
        if (car := config_from(path, overrides)).design:
            print("This runs the car as it stands. `vehsim sweep` runs its sweep.", file=sys.stderr)
        return car
    config = config_from(path, None)
    if config.design is None:
        raise InputError(f"--case needs a sweep, and {path} has none")
    return Plan(config, config.design).case(case).with_overrides(overrides_from(overrides))


def run(
    config: ConfigFile,
    overrides: Overrides = None,
    output: Output = None,
    plot: Plot = None,
    case: Annotated[int | None, Option(help="Run this one case of a sweep.")] = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Run one car and print a summary. -o writes the run as HDF5."""
    from ..declarations.outputs import LIFTS
    from ..simulation.single import simulate
    from .run_summary import print_run

    car, failure = _one_car(config, overrides, case), None
    check_outputs(output, "run", plot, force)
    try:
        result = simulate(car)
    except SolverError as error:
        result, failure = error.run, error
    if output:
        result.save(output, force=force)
    if plot:
        from ..plots import plot_runs, save_figure

        save_figure(plot_runs(result), plot, force=force)
    print_run(result, json)
    if failure:
        raise failure
    if result.status in LIFTS:
        raise Exit(LIFTED)


def _conclude(batch: "Batch", as_json: bool) -> None:
    from .sweep_summary import print_sweep

    print_sweep(batch, as_json)
    if "failed" in batch.counts():
        print(
            "error: the solver failed on some cases. `vehsim run FILE.h5 --case I` says why.",
            file=sys.stderr,
        )
        raise Exit(SOLVER_FAILED)


def _share(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or int(match[1]) >= int(match[2]):
        raise InputError(f"--shard {text}: must be I/N, with I from 0 to N − 1")
    return int(match[1]), int(match[2])


def sweep(
    config: ConfigFile,
    output: NeededOutput,
    overrides: Overrides = None,
    workers: Workers = None,
    dask: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Run share I of N, from 0; then `merge`.")
    ] = None,
    slurm: Annotated[
        int | None, Option(metavar="TASKS", min=1, help="Submit a job array and its merge.")
    ] = None,
    sbatch: Annotated[
        list[str] | None, Option(metavar="OPTION", help="Passed on: --sbatch=--time=30.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print a Slurm script, and change nothing.")
    ] = False,
    json: Json = False,
    force: Force = False,
) -> None:
    """Run the config's sweep into one file. The same command resumes it."""
    from ..studies.sweep import command
    from ..studies.sweep.slurm import Jobs

    if sum(engine is not None for engine in (dask, slurm, shard or workers)) > 1:
        raise InputError("choose one of --workers, --dask, --shard and --slurm")
    if (sbatch or dry_run) and not slurm:
        raise InputError("--sbatch and --dry-run go with --slurm TASKS")
    source = config_from(config, overrides) if overrides else config
    if shard:
        missing = command.sweep_share(source, output, *_share(shard), workers, force)
        print(f"Share {shard} is done. Shards left before `vehsim merge`: {missing:,}.")
    elif slurm and not (shards := command.prepare(source, output, force)).is_merged():
        jobs = Jobs(shards, slurm, sbatch or [], force)
        if dry_run:
            print(jobs.script_for(config, overrides or []), end="")
            print(
                "Nothing was submitted. After this script's tasks end, run `vehsim merge`.",
                file=sys.stderr,
            )
        else:
            array, joining = jobs.submit()
            print(f"Submitted job array {array}, and its merge as job {joining}.")
    else:
        _conclude(command.sweep(source, output, workers=workers, dask=dask, force=force), json)


def merge(file: ResultFile, json: Json = False, force: Force = False) -> None:
    """Join a sweep's shards into its one file."""
    from ..studies.sweep import command

    _conclude(command.merge(file, force=force), json)


COMMANDS = (run, sweep, merge)
