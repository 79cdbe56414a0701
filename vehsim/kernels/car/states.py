"""Between a solver's packed states, and the car's named ones."""

from typing import Annotated

import numpy as np

from ...declarations.states import ALL_STATES, CORE_STATES, MOST_STATES
from ..jit import inlined_kernel
from ..lanes.memory import cells
from .block import Car

Packed = Annotated[list[float], MOST_STATES]
"""A value for each of the states that this car has."""

SIZES = np.array([state.default for state in ALL_STATES.values()])


@inlined_kernel
def slot(car: Car, n: int) -> int:
    """Where in `State` a car's nth state is."""
    return n if n < CORE_STATES else car.state_slots[n]


@inlined_kernel
def set_state(car: Car, t: float, y: list[float]) -> None:
    car.time = t
    for n in range(car.state_count):
        cells(car.state)[slot(car, n)] = y[n]


@inlined_kernel
def rate_of(car: Car, n: int) -> float:
    return cells(car.rate)[slot(car, n)]
