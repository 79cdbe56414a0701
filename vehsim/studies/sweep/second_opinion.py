"""A few of a Rodas5P sweep's cases, run again on SciPy's Radau."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...declarations.methods import COMPILED
from ...declarations.outputs import FAILED
from ...declarations.states import STATES
from ...simulation.job import Job
from ...simulation.plan import Columns
from ...simulation.trace import trace
from .shards import Shards

MOST_CASES = 5
# After this many steps in all, no further case is begun.
ENOUGH_STEPS = 5_000
RADAU_AT_ITS_DEFAULTS = {"solver": None, "measured": None}


def checked_cases(shards: Shards) -> list[int]:
    if shards.plan.method != COMPILED:
        return []
    return sorted(set(np.linspace(0, shards.cases - 1, MOST_CASES).astype(int).tolist()))


def second_opinion(shards: Shards, read: Callable[[int], Columns]) -> dict[str, Any]:
    """The largest difference in an end state or end time, over that quantity's size in the run."""
    if not (cases := checked_cases(shards)):
        return {}
    differences, steps = {}, 0.0
    for case in cases:
        index, row = divmod(case, shards.size)
        swept = {name: column[row] for name, column in read(index).items()}
        if swept["status"] == FAILED or steps > ENOUGH_STEPS:
            continue
        job = Job(shards.plan.case(case).with_overrides(RADAU_AT_ITS_DEFAULTS), "Radau")
        traced = trace(job, np.empty(0), each_step=True)
        if traced.results["status"] == FAILED:
            continue
        steps += traced.results["steps"]
        differences[case] = max(
            abs(row[-1] - swept[f"end_{name}"]) / max(abs(row).max(), 1e-6)
            for name, row in zip(("time", *STATES), traced.steps, strict=False)
        )
    if not differences:
        return {"checked_cases": 0}
    worst = max(differences, key=differences.__getitem__)
    return {
        "checked_cases": len(differences),
        "largest_difference": differences[worst],
        "most_different_case": worst,
    }
