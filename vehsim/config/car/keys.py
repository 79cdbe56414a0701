"""Reading one key, and which keys take numbers."""

from dataclasses import replace
from typing import Any

from ...declarations.block import Quantity
from ...declarations.keys import (
    EFFICIENCY,
    INPUT_KEYS,
    MEMORY,
    PARAMETER,
    QUANTITIES,
    RATIOS,
    SHIFT_SPEED,
    TORQUE_CURVE,
)
from ...declarations.powertrain import MOST_GEARS
from ...declarations.ranges import SIGNED
from ...errors import InputError, suggestion
from ..text.entry import Entry
from .efficiency_map import read_efficiency_map
from .inputs import cosine_parts, read_signal, read_torque_curve

_NAMED_BY_USER = Quantity("1", "A number of the controller's", **SIGNED)


class _Numeric(dict[str, Quantity]):
    """It also has a controller's keys, whose names are the user's own."""

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or str(key).startswith((PARAMETER, MEMORY))

    def __missing__(self, key: str) -> Quantity:
        if key not in self:
            raise KeyError(key)
        return replace(_NAMED_BY_USER, meaning=f"Controller's {key.rpartition('.')[2]}")


NUMERIC = _Numeric(
    {key: quantity for key, quantity in QUANTITIES.items() if key not in (TORQUE_CURVE, RATIOS)}
    | {
        f"{key}.{name}": part
        for key in INPUT_KEYS
        for name, part in cosine_parts(QUANTITIES[key]).items()
    }
    | {
        f"{key}.{gear}": replace(QUANTITIES[key], meaning=meaning.format(gear), required=False)
        for key, meaning in {
            RATIOS: "Ratio of gear {}",
            SHIFT_SPEED: "Shift speed in gear {}",
        }.items()
        for gear in range(1, MOST_GEARS + 1)
    }
)
"""The keys that can differ from case to case within one batch."""

ANY_TIRE_KEYS = ("count", "slip_angle", "relaxation_length", "damping_time")
TIRE_KEYS = {
    "mf52": ("file", "version", "coefficients", "vector", "pressure"),
    "constant": ("surface", "B", "C", "D", "E"),
    "peak": ("rated_load", "peak_force", "peak_slip"),
    "brush": (
        *("friction", "slip_stiffness", "cornering_stiffness"),
        *("contact_length", "tread_stiffness", "lateral_tread_stiffness"),
    ),
}


def read_key(entry: Entry, key: str) -> Any:
    """A key's value in SI, or its default, or None."""
    quantity = QUANTITIES[key]
    if entry.value is None:
        if quantity.required:
            raise entry.error(
                f"is missing. Add it: {quantity.meaning.lower()}, in {quantity.unit}."
            )
        return None if quantity.default is None else float(quantity.default)
    if key == TORQUE_CURVE:
        return read_torque_curve(entry, quantity)
    if key == EFFICIENCY and entry.is_section:
        return read_efficiency_map(entry)
    if isinstance(entry.value, str) and entry.value.strip().lower() in quantity.words:
        return entry.word(quantity.words)
    return read_signal(entry, quantity) if key in INPUT_KEYS else entry.number(quantity)


def numeric_quantity(key: str) -> Quantity:
    if key not in NUMERIC:
        raise InputError(f"{key} is not a key that takes a number. {suggestion(key, NUMERIC)}")
    return NUMERIC[key]
