"""What happened between a run's rows.

A launch builds its force in a millisecond, and rows 10 ms apart would draw that as a ramp. So the
run is solved again and read at the solver's own steps, and that is used only if it meets every row.
"""

from dataclasses import replace

import numpy as np

from ..config.config import Config
from ..config.output_sections import Output
from ..declarations.block import Array
from ..declarations.methods import COMPILED
from ..errors import InputError, SolverError
from ..results.run import Run

ENOUGH_ROWS = 20_000
"""With this many, there are dozens to a pixel."""
# Past this, SciPy's solvers would keep a figure waiting for seconds.
MOST_SCIPY_STEPS = 2_000
# Of a signal's largest magnitude: about a pixel.
TOLERANCE = 3e-3
# Where to read each step. The ends show a jump from both of its sides.
_WITHIN_A_STEP = np.array([1e-6, 0.5, 1 - 1e-6])


def around_steps(steps: Array) -> Array:
    return np.append(0.0, steps[:-1, None] + np.diff(steps)[:, None] * _WITHIN_A_STEP)


def _solved(config: Config, output: Output) -> Run:
    from ..simulation.single import simulate

    return simulate(replace(config, output=output, measured={}))


def _meets(again: Run, run: Run) -> bool:
    rows = np.searchsorted(again.time, run.time).clip(max=len(again.time) - 1)

    def same(saved: Array, found: Array) -> bool:
        return bool((abs(found[rows] - saved) <= TOLERANCE * abs(saved).max() + 1e-9).all())

    return again.status == run.status and all(
        name in again and same(run[name], again[name]) for name in ("time", *run.signals)
    )


def _at_steps(run: Run) -> Run:
    config = run.config
    if run["steps"] > MOST_SCIPY_STEPS:
        config = config.with_values({"solver.method": COMPILED})
    times = around_steps(_solved(config, Output()).time)
    return _solved(config, Output(times=np.union1d(times, run.time)))


def in_detail(run: Run) -> tuple[Run, str]:
    """The run with rows at its solver's steps too; or as it is, with any reason to say so."""
    if len(run.time) >= ENOUGH_ROWS or run.config.output.steps:
        return run, ""
    rows_only = f"Only the {len(run.time):,} saved rows are drawn, since "
    if run.status == "failed":
        return run, rows_only + "the solver failed."
    if not run.can_be_rerun:
        return run, rows_only + "the controller was a Python function."
    try:
        again = _at_steps(run)
    except (InputError, SolverError):
        again = None
    if again is None or not _meets(again, run):
        return run, rows_only + "the config does not repeat them."
    return replace(run, time=again.time, signals={name: again[name] for name in run.signals}), ""
