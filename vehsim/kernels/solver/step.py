"""A solver's step as a polynomial, whichever solver made it.

y(θ) = (1 − θ)·first + θ·(last + (1 − θ)·Σ coefficients[r]·θ^r),   θ from 0 to 1
"""

import math
from typing import Annotated

from ...declarations.block import Block
from ...declarations.states import WHEEL_ANGLE
from ..car.block import Car
from ..car.states import Packed, slot
from ..jit import kernel
from ..lanes.memory import cells
from ..lanes.primitives import fma, sqrt
from .tableau import DENSE

# Rodas5P's polynomial has the fewest terms, and every other solver's the most.
FEWEST_TERMS, MOST_TERMS = len(DENSE), 6
MOST_ADVANCES = 200
NEVER = math.inf


class Step(Block):
    """Between steps, `start` and `first` are the present time and state."""

    start: float
    end: float
    first: Packed
    last: Packed
    terms: int
    """A constant of each solver's entries."""
    coefficients: Annotated[list[Packed], MOST_TERMS]


@kernel
def value_at(step: Step, state: int, theta: float) -> float:
    bow, rest = step.coefficients[step.terms - 1][state], 1.0 - theta
    for r in range(step.terms - 2, -1, -1):
        bow = fma(bow, theta, step.coefficients[r][state])
    return fma(theta, fma(rest, bow, step.last[state]), rest * step.first[state])


@kernel
def slope_at(step: Step, state: int, theta: float) -> float:
    """dy/dθ."""
    bow, bow_slope = 0.0, 0.0
    for r in range(step.terms - 1, -1, -1):
        bow, bow_slope = fma(bow, theta, step.coefficients[r][state]), fma(bow_slope, theta, bow)
    chord = step.last[state] - step.first[state]
    return chord + (1.0 - 2.0 * theta) * bow + theta * (1.0 - theta) * bow_slope


@kernel
def time_at(step: Step, theta: float) -> float:
    return fma(theta, step.end - step.start, step.start)


@kernel
def move_to(car: Car, step: Step, theta: float) -> None:
    """Set the car's time and state from the step."""
    car.time = time_at(step, theta)
    for n in range(car.state_count):
        # Nothing depends on the wheel's angle.
        if n != WHEEL_ANGLE:
            cells(car.state)[slot(car, n)] = value_at(step, n, theta)


@kernel
def may_reach(step: Step, state: int, level: float, side: float) -> bool:
    """False where a state surely stays on one side (+1 or −1) of a level."""
    sag = 0.0
    for r in range(step.terms):
        sag += 0.25 * abs(step.coefficients[r][state])
    return (side * (step.first[state] - level) <= sag) | (side * (step.last[state] - level) <= sag)


@kernel
def first_crossing(step: Step, state: int, level: float, side: float, theta: float) -> float:
    """The first θ from `theta` on at which a state on one side of a level reaches it, or NEVER.

    Each advance goes as far as a bound on the curvature proves safe, so no crossing is skipped
    however brief. Near a simple root it converges as Newton's method does.
    """
    if abs(level) == math.inf:
        return NEVER
    curvature = 0.0
    for r in range(step.terms):
        curvature += 2.0 * (r + 1) * abs(step.coefficients[r][state])
    for _ in range(MOST_ADVANCES):
        gap = side * (value_at(step, state, theta) - level)
        if gap <= 0.0:
            return theta
        rise = side * slope_at(step, state, theta)
        root = sqrt(fma(rise, rise, 2.0 * curvature * gap))
        advance = (rise + root) / curvature if rise > 0.0 else 2.0 * gap / abs(root - rise)
        if theta + advance > 1.0:
            return 1.0 if side * (step.last[state] - level) <= 0.0 else NEVER
        if advance < 1e-15:
            return theta
        theta += advance
    return theta if side * (step.last[state] - level) <= 0.0 else NEVER
