"""A sampled controller: its inputs go into a law's registers, and its results are then held."""

import math

from ..jit import kernel
from ..lanes.memory import cells, cells_from
from ..lanes.primitives import negated, select
from .block import Car, Copies
from .law import run_law


@kernel
def copy_cells(car: Car, copies: Copies) -> None:
    for i in range(0, copies.size, 2):
        cells(car)[int(copies.rows[i + 1])] = cells(car)[int(copies.rows[i])]


@kernel
def sample(car: Car, lanes: bool) -> bool:
    """Run the law in some lanes, and give those in which a result is not finite."""
    law, results, spoilt = car.law, car.law.results, lanes & negated(lanes)
    copy_cells(car, law.inputs)
    run_law(law.operations, law.size, cells_from(car, law.first_register))
    for i in range(0, results.size, 2):
        value, row = cells(car)[int(results.rows[i])], int(results.rows[i + 1])
        cells(car)[row] = select(lanes, value, cells(car)[row])
        spoilt = spoilt | (lanes & negated(abs(value) < math.inf))
    car.held.samples += select(lanes, 1.0, 0.0)
    return spoilt
