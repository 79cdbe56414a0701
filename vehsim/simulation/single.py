"""One run, with every signal and every metric."""

import logging
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..config.config import Config
from ..config.load import Source, load
from ..config.output_sections import rows_before
from ..declarations.block import Array
from ..declarations.methods import BASE_STEP_BUDGET
from ..declarations.outputs import FAILED, METRICS, STATUSES
from ..declarations.states import STATES
from ..errors import SolverError
from ..results.run import Run
from .job import Job
from .logs import log_errors, with_logged_times
from .readout import type_of
from .signals import all_signals
from .trace import trace

MOST_ROWS_ON_TRUST, MANY_KNOTS = 1_000_000, 5_000

log = logging.getLogger("vehsim")
_prepared: WeakKeyDictionary[Config, tuple[Job, Array]] = WeakKeyDictionary()


def _grid(job: Job) -> Array:
    output, end = job.config.output, job.config["stop.time"]
    if output.steps:
        return np.empty(0)
    # A huge stop.time beside another stop means "for as long as it takes", so first find out.
    if job.config.may_stop_early and end > MOST_ROWS_ON_TRUST * (output.interval or np.inf):
        end = float(trace(job, np.empty(0)).results["end_time"])
    return output.grid(end)


def _prepare(given: Config) -> tuple[Job, Array]:
    if given not in _prepared:
        config = replace(given.with_default_method("Radau"), design=None)
        if given["solver.method"] is None and config.knot_count > MANY_KNOTS:
            log.info("Radau restarts at every knot. solver.method=Rodas5P would be far faster.")
        job = Job(config, config["solver.method"], METRICS)
        _prepared[given] = job, _grid(job)
    return _prepared[given]


def _failure(run: Run) -> SolverError:
    time, state = run["end_time"], np.array([run[name][-1] for name in STATES])
    if run["steps"] >= (run.config["solver.max_steps"] or BASE_STEP_BUDGET):
        cause = f"used up its {run['steps']:,} steps. Raise solver.max_steps"
    else:
        cause = "could not make its step any smaller. Loosen solver.rtol"
    shown = ", ".join(f"{name} {value:.6g}" for name, value in zip(STATES, state, strict=True))
    where = f"{run.method} stopped at t = {time:.6g} s ({shown})"
    return SolverError(f"{where}: it {cause}, or try another solver.method.", time, state, run)


def simulate(config: Source) -> Run:
    """Run one car. Raises `SolverError` if the solver fails; a lift is an outcome, in `status`."""
    job, grid = _prepare(load(config))
    config, logs = job.config, job.config.measured
    times = with_logged_times(grid, logs, config["stop.time"])
    traced = trace(job, times, each_step=config.output.steps)
    results, states = dict(traced.results), traced.kept
    status = int(results.pop("status"))
    metrics = {name: type_of(name)(value) for name, value in results.items()}
    if logs:
        errors = log_errors(logs, times, all_signals(job, times, states), status)
        metrics |= {name: value.item() for name, value in errors.items()}
        states = states[:, np.searchsorted(times, grid)]

    rows = traced.steps if config.output.steps else np.vstack([grid, states])
    rows = np.column_stack([rows[:, : rows_before(rows[0], results["end_time"])], traced.end])
    rows = np.ascontiguousarray(rows)
    signals = all_signals(job, rows[0], rows[1:])
    run = Run(config, STATUSES[status], rows[0], signals, metrics, job.rtol, job.atol)
    if status == FAILED:
        raise _failure(run)
    return run
