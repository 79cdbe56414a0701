"""A controller as the kernels' cells. Its law's registers lie in spare rows after the run's."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..config.car.controller import FUNCTION, LAW, law_of
from ..config.law.parse import Law
from ..declarations.keys import MEMORY, PARAMETER, Values
from ..declarations.law import OUTPUTS
from ..declarations.options import names_under
from ..declarations.outputs import CONTROLLER_SIGNAL
from ..errors import InputError
from .layout import Place, Pointed, row

INPUT_CELLS = {
    "time": "car.time",
    "dt": "car.controller.period",
    "position": "car.state.position",
    "speed": "car.state.speed",
    "wheel_speed": "car.state.wheel_speed",
    "wheel_radius": "car.vehicle.wheel_radius",
    "slip": "car.now.slip",
    "acceleration": "car.rate.speed",
    "motor_speed": "car.now.motor_speed",
    "motor_torque": "car.now.motor_torque",
    "gear": "car.held.gear",
    "demand": "car.demand",
}
OUTPUT_CELLS = {name: f"car.held.{name}" for name in OUTPUTS}
OUTPUT_FLAGS = {"torque": "car.uses.held_torque", "rear_brake": "car.uses.held_brake"}


def _copies(name: str, pairs: Iterable[tuple[Place, Place]]) -> dict[str, Any]:
    rows = [row(place) for pair in pairs for place in pair]
    return {f"car.law.{name}.size": len(rows), f"car.law.{name}.rows": Pointed(rows)}


def _law(values: Values) -> Law:
    if LAW in values:
        return law_of(values)
    if FUNCTION not in values:
        raise InputError("controller needs a `law` or a `file`, or from Python a function")
    # Python does the work, and leaves only the memory here.
    names = (*names_under(PARAMETER, values), *names_under(MEMORY, values))
    return Law(
        "", np.empty(0), len(names) + 1, {n: i for i, n in enumerate(names)}, {}, {}, len(names)
    )


class LawCells:
    def __init__(self, values: Values, first_row: int) -> None:
        law, memory = _law(values), names_under(MEMORY, values)
        at = {name: first_row + register for name, register in law.registers.items()}
        starts = {name: first_row + law.register_count + i for i, name in enumerate(memory)}
        self.row_count = law.register_count + len(memory)
        self.fault_row = first_row + law.fault
        self.held: dict[str, Place] = {"samples": "car.held.samples", **OUTPUT_CELLS}
        self.held |= {CONTROLLER_SIGNAL + name: at[name] for name in memory}

        homes = at | OUTPUT_CELLS
        self.cells: dict[Any, Any] = {
            **{first_row + register: number for register, number in law.constants.items()},
            **{at[name]: values[PARAMETER + name] for name in names_under(PARAMETER, values)},
            **{starts[name]: values[MEMORY + name] for name in memory},
            **{
                flag: name in law.results or LAW not in values
                for name, flag in OUTPUT_FLAGS.items()
            },
            **_copies("starts", ((starts[name], at[name]) for name in memory)),
            **_copies("inputs", ((cell, at[n]) for n, cell in INPUT_CELLS.items() if n in at)),
            **_copies("results", ((first_row + r, homes[n]) for n, r in law.results.items())),
            "car.law.size": law.operations.size,
            "car.law.operations": Pointed(law.operations),
            "car.law.first_register": first_row,
            "car.law.reads_forces": "acceleration" in at or LAW not in values,
            "car.law.is_in_python": LAW not in values,
        }
