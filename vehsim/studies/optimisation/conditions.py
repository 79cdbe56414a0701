"""The conditions over which a candidate is judged."""

import math
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

import numpy as np

from ...config.text.entry import canonical
from ...errors import InputError

# The winner is confirmed on Radau in each.
MOST_CONDITIONS = 100


def read_conditions(over: Mapping[str, Any], varied: Collection[str]) -> list[dict[str, Any]]:
    """Overrides for each combination of the keys' values. With no keys, there is one: none."""
    settings = {}
    for written, values in over.items():
        key = canonical(written)
        if key in varied or key in settings:
            raise InputError(f"{key} is given twice, as a key to vary or a condition. Keep one.")
        if key.split(".")[0] in ("measured", "solver", "sweep"):
            raise InputError(f"{key} is not a condition: it does not change how the car moves")
        listed = np.iterable(values) and not isinstance(values, str | Mapping)
        settings[key] = list(values) if listed else [values]
        if not settings[key]:
            raise InputError(f"{key} has no values to judge over")
    if (count := math.prod(map(len, settings.values()))) > MOST_CONDITIONS:
        raise InputError(f"{count:,} conditions are past the limit of {MOST_CONDITIONS}")
    return [dict(zip(settings, values, strict=True)) for values in product(*settings.values())]


def described(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in settings.items())
