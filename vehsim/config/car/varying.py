"""A car's values with some replaced by one for each case, just as an override would."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...declarations.block import Array
from ...declarations.coefficients import COMBINED_FX, COMBINED_FY
from ...declarations.keys import (
    COEFFICIENT,
    INPUT_KEYS,
    MEMORY,
    PARAMETER,
    RATIOS,
    SECTIONS,
    SHIFT_SPEED,
    Values,
)
from ...declarations.options import BY_VALUE
from ...errors import InputError, suggestion
from ..text.entry import Entry
from ..tire.section import foreign_coefficients
from .gears import by_gear
from .inputs import Cosine
from .keys import ANY_TIRE_KEYS, TIRE_KEYS
from .reading import FROM_TIRE_FILE

STRUCTURAL = frozenset(
    [*BY_VALUE.values(), "tire.slip_angle", *(COEFFICIENT + c for c in COMBINED_FX + COMBINED_FY)]
)
"""Keys whose default gives other equations, and not merely a term that is 0."""


def _tire_obstacle(key: str, values: Values, source: Entry) -> str | None:
    (name, *rest), model = key.split(".")[1:], values["tire.model"]
    if name not in (*ANY_TIRE_KEYS, *TIRE_KEYS[model]):
        return f"a {model} tire does not have it"
    if name == "coefficients" and rest[0] in foreign_coefficients(values["tire.version"]):
        return f"version {values['tire.version']} lacks it"
    for slip_key, (coefficient, _) in FROM_TIRE_FILE.items():
        if rest == [coefficient] and str(source.find(slip_key).value).strip().lower() == "tir":
            return f"{slip_key} has taken its value. Vary that"
    return None


def _obstacle(key: str, values: Values, source: Entry) -> str | None:
    """Why a key cannot vary in this car, if it cannot."""
    owner, _, last = key.rpartition(".")
    for section, sure_key in SECTIONS.items():
        if key.startswith(f"{section}.") and sure_key not in values:
            return f"the config has no {section}"
    if owner in INPUT_KEYS:
        return None if isinstance(values.get(owner), Cosine) else f"{owner} is not a cosine"
    if key.startswith("tire."):
        return _tire_obstacle(key, values, source)
    if key.startswith((PARAMETER, MEMORY)) and key not in values:
        known = [name for name in values if name.startswith((PARAMETER, MEMORY))]
        return f"the controller has no such name. {suggestion(key, known) if known else ''}"
    if owner in (RATIOS, SHIFT_SPEED):
        gears = len(by_gear(values, RATIOS))
        if int(last) > gears - (owner == SHIFT_SPEED):
            return f"the gearbox has {gears} gears"
    return (
        "the driver follows a cycle" if key == "driver.speed" and "driver.cycle" in values else None
    )


def varied(values: Values, columns: Mapping[str, Array], source: Entry) -> dict[str, Any]:
    found = dict(values)
    if SHIFT_SPEED in columns:
        if by_gear(columns, SHIFT_SPEED):
            raise InputError(f"{SHIFT_SPEED} cannot vary both as a whole and by its entries")
        for gear in by_gear(values, SHIFT_SPEED):
            del found[f"{SHIFT_SPEED}.{gear}"]
    for key, column in columns.items():
        if obstacle := _obstacle(key, values, source):
            raise InputError(f"{key} cannot vary, since {obstacle}")
        owner, _, part = key.rpartition(".")
        if owner in INPUT_KEYS:
            found[owner] = replace(found[owner], **{part: column})
        else:
            found[key] = column
    return found
