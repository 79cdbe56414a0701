"""Keys that have a number for each gear. Each entry is a key of its own, counted from 1."""

from typing import Any

import numpy as np

from ...declarations.keys import QUANTITIES, SHIFT_SPEED, Values
from ...declarations.powertrain import MOST_GEARS
from ..text.entry import Entry

EACH = "each"
"""In a mapping by gear, the number for the gears that it leaves out."""


def _listed(entry: Entry) -> dict[str, float]:
    numbers = entry.numbers(QUANTITIES[entry.key]).tolist()
    return {f"{entry.key}.{gear}": number for gear, number in enumerate(numbers, 1)}


def _read_shift_speed(entry: Entry, shifts: int) -> dict[str, float]:
    quantity = QUANTITIES[SHIFT_SPEED]
    if entry.is_section:
        given = entry.children([EACH, *map(str, range(1, shifts + 1))]).items()
        return {SHIFT_SPEED if name == EACH else e.key: e.number(quantity) for name, e in given}
    if not isinstance(entry.value, list | np.ndarray):
        return {} if entry.value is None else {SHIFT_SPEED: entry.number(quantity)}
    if len(entry.value) != shifts:
        raise entry.error(f"needs one speed, or one for each of the {shifts} shifts")
    return _listed(entry)


def read_gears(gearbox: Entry) -> dict[str, float]:
    ratios = _listed(gearbox.required("ratios").as_list())
    if not 1 <= len(ratios) <= MOST_GEARS:
        raise gearbox.find("ratios").error(f"must have from 1 to {MOST_GEARS} gears")
    return ratios | _read_shift_speed(gearbox.find("shift_speed"), len(ratios) - 1)


def by_gear(values: Values, key: str) -> dict[int, Any]:
    entries = ((gear, f"{key}.{gear}") for gear in range(1, MOST_GEARS + 1))
    return {gear: values[name] for gear, name in entries if name in values}
