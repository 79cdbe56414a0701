"""The whole stiffness study."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...config.config import Config
from ...config.load import Source, load, load_resolved
from ...config.text.entry import Entry
from ...declarations.block import Quantity
from ...declarations.methods import ATOL_PER_RTOL, COMPILED, METHODS
from ...errors import InputError
from ...results.stiffness import Stiffness
from ...results.stiffness_parts import Variation
from ..progress import progress_bar
from ..ranges import read_ranges
from .diagnosis import diagnose
from .work_precision import TOLERANCES, Bench, name_of

ACCURACY = Quantity("1", "Largest error in a state, over its size", at_least=1e-10, at_most=0.1)
BUDGET = Quantity("s", "Longest that one trial may take", above=0)
VARIED_VALUES, LOG_SPACED_FROM = 7, 20
STEPS_SHOWN_FOR, STEPS_SHOWN_AT = ("Radau", "RK45", COMPILED), 1e-6


def _read_solver(solver: Any) -> Any:
    from scipy.integrate import OdeSolver

    if isinstance(solver, type) and issubclass(solver, OdeSolver):
        return solver
    return Entry("solvers", solver).word(METHODS)


def _vary(
    config: Config, vary: Mapping[str, Any], methods: list[Any], rtol: float, budget: float
) -> Variation:
    ranges = read_ranges(vary)
    if len(ranges) > 1:
        raise InputError("a stiffness study varies one key")
    [(key, (low, high))] = ranges.items()
    values = (np.geomspace if low > 0 and high >= LOG_SPACED_FROM * low else np.linspace)(
        low, high, VARIED_VALUES
    )
    configs = [load_resolved(config, {key: value}) for value in values.tolist()]
    diagnoses, trials = [], []
    with progress_bar(len(values), "values") as advance:
        for varied in configs:
            diagnoses.append(diagnose(varied))
            bench = Bench(varied, budget)
            for method in methods:
                bench.warm(method)
            trials.append(
                [bench.trial(method, rtol, rtol * ATOL_PER_RTOL, budget / 2) for method in methods]
            )
            advance(1)
    finished = [[trial.finished for trial in row] for row in trials]
    return Variation(
        key,
        values,
        [name_of(method) for method in methods],
        fastest_eigenvalue=np.array([diagnosis.fastest_eigenvalue for diagnosis in diagnoses]),
        decay_integral=np.array([diagnosis.decay_integral for diagnosis in diagnoses]),
        forced_steps=np.array([float(each.explicit_steps["RK45"]) for each in diagnoses]),
        seconds=np.where(finished, [[trial.seconds for trial in row] for row in trials], np.nan),
        steps=np.where(finished, [[trial.steps for trial in row] for row in trials], np.nan),
    )


def stiffness(
    config: Source,
    *,
    accuracy: float = 1e-6,
    solvers: Iterable[Any] = METHODS,
    vary: Mapping[str, Any] | None = None,
    budget: float = 1.0,
) -> Stiffness:
    """Diagnose a run's stiffness, and find the fastest solver that reaches `accuracy`.

    `solvers` holds names or SciPy `OdeSolver` classes. `vary` maps one key to (low, high). A trial
    may take `budget` seconds.
    """
    config = replace(load(config), design=None)
    methods = [_read_solver(solver) for solver in solvers]
    if not methods:
        raise InputError("solvers is empty. Name at least one.")
    accuracy = Entry("accuracy", accuracy).number(ACCURACY)
    budget = Entry("budget", budget).number(BUDGET)
    variation = _vary(config, vary, methods, accuracy, budget) if vary else None
    diagnosis, bench = diagnose(config), Bench(config, budget)
    with progress_bar(len(methods) * len(TOLERANCES), "trials") as advance:
        trials = [trial for method in methods for trial in bench.ladder(method, advance)]
    steps = {
        method: bench.step_times(method, STEPS_SHOWN_AT)
        for method in methods
        if method in STEPS_SHOWN_FOR
    }
    return Stiffness(config, accuracy, diagnosis, bench.confirm(), trials, steps, variation)
