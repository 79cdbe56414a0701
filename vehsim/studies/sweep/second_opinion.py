"""A few of a Rodas5P sweep's cases, run again on SciPy's Radau."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...declarations.methods import COMPILED
from ...declarations.outputs import FAILED
from ...declarations.states import STATES
from ...errors import SolverError
from ...simulation.plan import Columns
from ...simulation.single import simulate
from .shards import Shards

MOST_CASES = 5
# After this many steps in all, no further case is begun.
ENOUGH_STEPS = 5_000
RADAU_AT_ITS_DEFAULTS = {
    "solver": {"method": "Radau", "rtol": None, "atol": None, "max_steps": None},
    "measured": None,
    "output": {"steps": True},
}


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
        try:
            run = simulate(shards.plan.case(case).with_overrides(RADAU_AT_ITS_DEFAULTS))
        except SolverError:
            continue
        steps += run["steps"]
        differences[case] = max(
            abs(run[f"end_{name}"] - swept[f"end_{name}"]) / max(abs(run[name]).max(), 1e-6)
            for name in ("time", *STATES)
        )
    if not differences:
        return {"checked_cases": 0}
    worst = max(differences, key=differences.__getitem__)
    return {
        "checked_cases": len(differences),
        "largest_difference": differences[worst],
        "most_different_case": worst,
    }
