"""A few of a Rodas5P sweep's cases, run again on SciPy's Radau or at a tighter tolerance."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...config.config import Config
from ...declarations.keys import QUANTITIES
from ...declarations.methods import COMPILED, DEFAULT_RTOL, MANY_KNOTS
from ...declarations.outputs import FAILED
from ...declarations.states import STATES
from ...simulation.job import Job
from ...simulation.plan import Columns
from ...simulation.trace import trace_all
from .shards import Shards

MOST_CASES = 5
# After this many steps in all, no further case is begun.
ENOUGH_STEPS = 5_000
TIGHTENING = 0.01
# A state's size in a run is its largest at this many times.
SAMPLES = 101


def checked_cases(shards: Shards) -> list[int]:
    if shards.plan.method != COMPILED:
        return []
    return sorted(set(np.linspace(0, shards.cases - 1, MOST_CASES).astype(int).tolist()))


def _job_for(car: Config, method: str) -> Job:
    plain = car.with_overrides({"solver": None, "measured": None})
    if method == COMPILED:
        rtol = TIGHTENING * min(car["solver.rtol"] or 1.0, DEFAULT_RTOL[COMPILED])
        plain = plain.with_values({"solver.rtol": max(rtol, QUANTITIES["solver.rtol"].at_least)})
    return Job(plain, method)


def _run_again(job: Job, swept: dict[str, Any]) -> tuple[dict[str, Any], float]:
    """Its results, and the most that an end value differs, over that quantity's size in the run."""
    times, states = np.linspace(0, swept["end_time"], SAMPLES), np.empty((len(STATES), 1, SAMPLES))
    again = {n: v[0] for n, v in trace_all(job, 1, times, [*states, np.empty(0)]).items()}
    sizes = dict(zip(STATES, np.nanmax(abs(states), axis=(1, 2), initial=1e-6), strict=True))
    return again, max(
        abs(again[f"end_{name}"] - swept[f"end_{name}"]) / max(size, abs(again[f"end_{name}"]))
        for name, size in (sizes | {"time": 1e-6}).items()
    )


def second_opinion(shards: Shards, read: Callable[[int], Columns]) -> dict[str, Any]:
    """The attributes that say which solver checked how many cases, and what it found."""
    if not (cases := checked_cases(shards)):
        return {}
    cars = {case: shards.plan.case(case) for case in cases}
    # Radau restarts at each knot, and one drive cycle would take it as long as a thousand cases.
    method = COMPILED if any(car.knot_count > MANY_KNOTS for car in cars.values()) else "Radau"
    differences, steps = {}, 0.0
    for case, car in cars.items():
        index, row = divmod(case, shards.size)
        swept = {name: column[row] for name, column in read(index).items()}
        if swept["status"] == FAILED or steps > ENOUGH_STEPS:
            continue
        again, difference = _run_again(_job_for(car, method), swept)
        if again["status"] != FAILED:
            differences[case], steps = difference, steps + again["steps"]
    if not differences:
        return {"checked_cases": 0}
    worst = max(differences, key=differences.__getitem__)
    return {
        "checked_cases": len(differences),
        "checked_on": method,
        "largest_difference": differences[worst],
        "most_different_case": worst,
    }
