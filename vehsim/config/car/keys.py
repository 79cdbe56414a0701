"""Reading one key, and which keys take numbers."""

from typing import Any

from ...declarations.block import Quantity
from ...declarations.keys import INPUT_KEYS, QUANTITIES, TORQUE_CURVE
from ...errors import InputError, suggestion
from ..text.entry import Entry
from .inputs import cosine_parts, read_signal, read_torque_curve

NUMERIC = {key: quantity for key, quantity in QUANTITIES.items() if key != TORQUE_CURVE} | {
    f"{key}.{name}": part
    for key in INPUT_KEYS
    for name, part in cosine_parts(QUANTITIES[key]).items()
}
"""The keys that can differ from case to case within one batch."""

ANY_TIRE_KEYS = ("count", "slip_angle")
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
    if isinstance(entry.value, str) and entry.value.strip().lower() in quantity.words:
        return entry.word(quantity.words)
    return read_signal(entry, quantity) if key in INPUT_KEYS else entry.number(quantity)


def numeric_quantity(key: str) -> Quantity:
    if key not in NUMERIC:
        raise InputError(f"{key} is not a key that takes a number. {suggestion(key, NUMERIC)}")
    return NUMERIC[key]
