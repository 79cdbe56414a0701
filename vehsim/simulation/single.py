"""One run, with every signal and every metric."""

import logging
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..config.car.controller import FUNCTION, LAW
from ..config.config import Config
from ..config.load import Source, load
from ..config.output_sections import rows_before
from ..config.text.layers import overlay
from ..config.text.tree import entry_from
from ..declarations.block import Array
from ..declarations.methods import BASE_STEP_BUDGET, COMPILED, MANY_KNOTS
from ..declarations.outputs import CONTROLLER_SIGNAL, FAILED, METRICS, STATUSES
from ..errors import InputError, SolverError
from ..results.run import Run
from .job import Job
from .logs import log_errors, with_logged_times
from .readout import type_of
from .signals import all_signals
from .trace import Trace, trace
from .watcher import ControlFunction

MOST_ROWS_ON_TRUST = 1_000_000

log = logging.getLogger("vehsim")
_prepared: WeakKeyDictionary[Config, tuple[Job, Array]] = WeakKeyDictionary()


def _grid(job: Job) -> Array:
    output, end = job.config.output, job.config["stop.time"]
    if output.steps:
        return np.empty(0)
    # A huge stop.time beside another stop means "for as long as it takes", so first find out.
    may_try = job.config.may_stop_early and FUNCTION not in job.config.values
    if may_try and end > MOST_ROWS_ON_TRUST * (output.interval or np.inf):
        end = float(trace(job, np.empty(0)).results["end_time"])
    return output.grid(end)


def _default_method(config: Config) -> str:
    if config["solver.method"] is None and config.knot_count > MANY_KNOTS:
        log.info(
            f"This run has {config.knot_count:,} knots or samples, and Radau would restart at "
            f"each, so it uses {COMPILED}. Set solver.method to choose."
        )
        return COMPILED
    return "Radau"


def _prepare(given: Config) -> tuple[Job, Array]:
    if given not in _prepared:
        config = replace(given.with_default_method(_default_method(given)), design=None)
        job = Job(config, config["solver.method"], METRICS)
        _prepared[given] = job, _grid(job)
    return _prepared[given]


def _with_function(config: Config, function: ControlFunction) -> Config:
    if not callable(function):
        raise InputError(f"controller must be a function, not a {type(function).__name__}")
    if "controller.period" not in config.values:
        raise InputError("a function as the controller needs controller.period in the config")
    name = getattr(function, "__qualname__", type(function).__name__)
    values = {key: value for key, value in config.values.items() if key != LAW} | {FUNCTION: name}
    source = overlay(config.source, entry_from({FUNCTION: name}))
    return replace(config, values=values, source=source)


def _why_it_failed(run: Run, job: Job, traced: Trace) -> str:
    for name, value in zip(job.held, traced.end[1 + len(job.states) :], strict=True):
        if not np.isfinite(value):
            problem = f"the controller's {name.removeprefix(CONTROLLER_SIGNAL)} is {value}."
            origin = "divides by 0, overflows or has no real value"
            line = traced.faulty_line
            return f"{problem} Line {line} of its law {origin}." if line else problem
    if run["steps"] >= (run.config["solver.max_steps"] or BASE_STEP_BUDGET):
        cause = f"used up its {run['steps']:,} steps. Raise solver.max_steps"
    else:
        cause = "could not make its step any smaller. Loosen solver.rtol"
    return f"it {cause}, or try another solver.method."


def _failure(run: Run, job: Job, traced: Trace) -> SolverError:
    time, state = run["end_time"], traced.end[1 : 1 + len(job.states)]
    shown = ", ".join(f"{name} {value:.6g}" for name, value in zip(job.states, state, strict=True))
    where = f"{run.method} stopped at t = {time:.6g} s ({shown})"
    return SolverError(f"{where}: {_why_it_failed(run, job, traced)}", time, state, run)


def simulate(config: Source, *, controller: ControlFunction | None = None) -> Run:
    """Run one car. Raises `SolverError` if the solver fails; a lift is an outcome, in `status`.

    `controller` is a function that stands in for the config's law. At each sample it gets one
    object, whose attributes are a law's inputs, parameters and memory. It gives a dict with
    `torque`, `rear_brake` or both, and with any memory that has changed, unless it assigned that.
    Until it has answered once, both outputs count as held at 0.
    """
    config = load(config)
    if controller is None:
        config.check_can_be_rerun()
    else:
        config = _with_function(config, controller)
    job, grid = _prepare(config)
    config, logs = job.config, job.config.measured
    times = with_logged_times(grid, logs, config["stop.time"])
    traced = trace(job, times, each_step=config.output.steps, controller=controller)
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
    run = Run(
        config,
        STATUSES[status],
        rows[0],
        signals,
        metrics,
        job.rtol,
        job.atol,
        tuple(traced.gear_changes),
    )
    if status == FAILED:
        raise _failure(run, job, traced)
    return run
