"""The physical keys by their dotted names."""

from collections.abc import Mapping
from typing import Any

from .block import Choice, declared, quantities
from .parameters import Input, Parameters

Values = Mapping[str, Any]
"""Validated values in SI, by key. In a batch a number may be an array, with one for each case."""

COEFFICIENT = "tire.coefficients."
TORQUE_CURVE = "drive.torque_curve"

QUANTITIES = quantities(Parameters)
CHOICES = {key: item for key, _, item in declared(Parameters) if isinstance(item, Choice)}
INPUT_KEYS = [key for key, kind, _ in declared(Parameters) if kind is Input and key != TORQUE_CURVE]


def is_set(values: Values, key: str) -> bool:
    """Whether a key is anything but its default, for some case or at some time."""
    value = values.get(key)
    return value is not None and (not isinstance(value, float) or value != QUANTITIES[key].default)
