"""The Jacobian's eigenvalues along a run, and how stiff they make it."""

from dataclasses import replace

import numpy as np

from ...config.config import Config
from ...declarations.block import Array
from ...declarations.methods import COMPILED
from ...declarations.outputs import FAILED
from ...errors import InputError, SolverError
from ...results.stiffness_modes import ROUNDING, forced_rates
from ...results.stiffness_parts import Diagnosis
from ...simulation.job import Job
from ...simulation.model import Model
from ...simulation.trace import trace
from .causes import main_cause

MOST_MOMENTS = 20_000
# From these ratios of explicit to implicit steps on.
LEVELS = {"very stiff": 30, "stiff": 10, "mildly stiff": 0.5, "not stiff": 0}
# An unstable stretch counts if a disturbance grows by this many e-folds over it.
NOTABLE_GROWTH = 0.05


def tuned(config: Config, rtol: float, atol: float) -> Config:
    values = {key: value for key, value in config.values.items() if not key.startswith("solver.")}
    return replace(config, values=values | {"solver.rtol": rtol, "solver.atol": atol})


def _moments(job: Job) -> tuple[Array, Array]:
    """Times and kept values at a tight solver's own steps, which crowd where things change."""
    traced = trace(job, np.empty(0), each_step=True)
    if traced.results["status"] == FAILED:
        raise SolverError(f"the reference run failed at t = {traced.results['end_time']:.6g} s")
    if traced.results["end_time"] == 0:
        raise InputError("an axle lifts at the very start, so there is no run to study")
    rows = traced.steps
    rows = rows[:, np.unique(np.linspace(0, rows.shape[1] - 1, MOST_MOMENTS).astype(int))]
    return rows[0].copy(), rows[1:].copy()


def _unstable_stretches(time: Array, eigenvalues: Array) -> list[tuple[float, float]]:
    growth = eigenvalues.real.max(axis=1)
    growing = growth > ROUNDING * abs(eigenvalues).max(axis=1) + 1e-9
    edges = np.flatnonzero(np.diff(growing, prepend=False, append=False)).reshape(-1, 2)
    return [
        (float(time[first]), float(time[stop - 1]))
        for first, stop in edges
        if np.trapezoid(growth[first:stop], time[first:stop]) > NOTABLE_GROWTH
    ]


def diagnose(config: Config) -> Diagnosis:
    model, job = Model(config), Job(tuned(config, 1e-10, 1e-12), COMPILED)
    time, kept = _moments(job)
    states, held = np.split(kept, [len(job.states)])
    jacobians = np.array([model.jacobian(*at) for at in zip(time, states.T, held.T, strict=True)])
    eigenvalues = np.sort_complex(np.linalg.eigvals(jacobians))
    decay = np.where(eigenvalues.real < 0, abs(eigenvalues), 0).max(axis=1)
    explicit = np.trapezoid(forced_rates(eigenvalues, "RK45").max(axis=1), time)
    implicit = trace(Job(tuned(config, 1e-6, 1e-8), COMPILED), np.empty(0)).results["steps"]
    return Diagnosis(
        time,
        eigenvalues,
        float(np.trapezoid(decay, time)),
        int(implicit),
        next(name for name, least in LEVELS.items() if explicit >= least * max(implicit, 1)),
        main_cause(job, time, kept, jacobians),
        _unstable_stretches(time, eigenvalues),
    )
