"""Tables in the one form that the kernels read: linear, with a repeated knot for a jump in time."""

import numpy as np

from ..config.car.defaults import REV_LIMITER
from ..config.car.inputs import Table
from ..declarations.block import Array

# m: a step over distance is a ramp, or a car that settled on it would chatter for ever.
RAMP_LENGTH = 1e-3


def _jumps(table: Table) -> tuple[Array, Array, Array]:
    """Each distinct knot, with the value just before it and the value from it on."""
    knots, first = np.unique(table.knots, return_index=True)
    after = table.values[np.append(first[1:], len(table.knots)) - 1]
    before = np.append(table.values[0], after[:-1]) if table.steps else table.values[first]
    return knots, before, after


def linear_form(table: Table) -> tuple[Array, Array]:
    if table.axis == "speed":
        return np.append(table.knots, REV_LIMITER * table.knots[-1]), np.append(table.values, 0.0)
    knots, before, after = _jumps(table)
    jumping, half = before != after, np.zeros(len(knots))
    if table.axis == "distance":
        gaps = np.diff(knots, prepend=-np.inf, append=np.inf)
        half = jumping * np.minimum(RAMP_LENGTH, np.minimum(gaps[:-1], gaps[1:])) / 2
    kept = np.column_stack([jumping, jumping | (not table.steps)])
    kept[0, 1] = True
    places = np.column_stack([knots - half, knots + half])[kept]
    return np.maximum.accumulate(places), np.column_stack([before, after])[kept]
