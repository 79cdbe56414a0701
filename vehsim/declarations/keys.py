"""The physical keys by their dotted names."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .block import Choice, Option, declared, fields, is_block, quantities
from .inputs import Input
from .parameters import Parameters
from .powertrain import ByGear

Values = Mapping[str, Any]
"""Validated values in SI, by key. In a batch a number may be an array, with one for each case."""

COEFFICIENT = "tire.coefficients."
TORQUE_CURVE = "drive.torque_curve"
EFFICIENCY = "battery.motor_efficiency"
RATIOS, SHIFT_SPEED = "drive.gearbox.ratios", "drive.gearbox.shift_speed"
PARAMETER, MEMORY = "controller.parameters.", "controller.memory."

QUANTITIES = quantities(Parameters)
CHOICES = {key: item for key, _, item in declared(Parameters) if isinstance(item, Choice)}
INPUT_KEYS = [key for key, kind, _ in declared(Parameters) if kind is Input and key != TORQUE_CURVE]
BLOCK_KEYS = frozenset(key for key, kind, _ in declared(Parameters) if is_block(kind))
"""Those that may be more than a number. As a number, each is its block's `now`."""
LIST_KEYS = [key for key, kind, _ in declared(Parameters) if kind == ByGear]


def _optional_sections(block: type, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, kind in fields(block).items():
        if is_block(kind) and issubclass(kind, Option):
            members = quantities(kind, f"{prefix}{name}.").items()
            sure = (key for key, q in members if q.required or q.default is not None)
            yield prefix + name, next(key for key in sure if key not in LIST_KEYS)
        elif is_block(kind):
            yield from _optional_sections(kind, f"{prefix}{name}.")


SECTIONS = dict(_optional_sections(Parameters))
"""Each optional section, and a key that has a value wherever a car has that section."""


def is_set(values: Values, key: str) -> bool:
    """Whether a key is anything but its default, for some case or at some time."""
    value = values.get(key)
    if isinstance(value, np.ndarray):
        return bool((value != QUANTITIES[key].default).any())
    return value is not None and (not isinstance(value, float) or value != QUANTITIES[key].default)
