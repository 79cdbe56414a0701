"""Numbers with units. The number is read here and pint sees only unit names, one at a time."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from numbers import Real
from typing import Any

import numpy as np

from ...declarations.block import Quantity
from ...errors import InputError

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
GRADE = "rise/run"
LONGEST_TEXT = 100
NOT_A_NUMBER = "must be a number, bare in SI or followed by its unit"

_FACTOR = re.compile(r"\s*([/*·.-]?)\s*([A-Za-z_µ]+|[%°1])(?:\^|\*\*)?(-?\d)?")
_SUPERSCRIPTS = str.maketrans({"²": "^2", "³": "^3", "−": "-"})
# What engineers mean by names that pint lacks or reads otherwise, in any letter case.
_SPELLINGS = {
    "nm": "N m",
    "knm": "kN m",
    "kgm2": "kg m^2",
    "kgm^2": "kg m^2",
    "n": "N",
    "kw": "kW",
    "ps": "metric_horsepower",
    "bhp": "hp",
    "hp": "hp",
    "rpm": "rpm",
    "kg": "kg",
    "°": "deg",
    "kph": "km/h",
    "kmh": "km/h",
    "km/h": "km/h",
    "mph": "mph",
    "kpa": "kPa",
    "psi": "psi",
    **dict.fromkeys(("lb ft", "lb-ft", "lbft", "ft lb", "ft-lb", "ft-lbs"), "lbf ft"),
}


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=1024)
def _in_root_units(unit: str) -> Any:
    """One of a unit in SI base units, with radians kept as a unit of their own."""
    import pint

    text = unit.translate(_SUPERSCRIPTS).strip()
    text, position, total = _SPELLINGS.get(text.lower(), text), 0, _registry().Quantity(1.0)
    while position < len(text):
        factor = _FACTOR.match(text, position) if len(text) < LONGEST_TEXT else None
        try:
            if factor is None:
                raise ValueError
            joint, name, power = factor.groups()
            one = _registry().Quantity(1.0, {"1": "", "Nm": "N*m", "°": "deg"}.get(name, name))
            total = total * one ** (int(power or 1) * (-1 if joint == "/" else 1))
            total = total.to_root_units()
        except (pint.PintError, ValueError, ArithmeticError, AssertionError):
            raise InputError(f"'{unit[:LONGEST_TEXT]}' is not a known unit") from None
        position = factor.end()
    return total


def converter(unit: str, si_unit: str) -> Callable[[Any], Any]:
    """A function that takes numbers in one unit to SI."""
    if unit == si_unit:
        return lambda value: value
    given, wanted = _in_root_units(unit), _in_root_units("1" if si_unit == GRADE else si_unit)
    factor = given.magnitude / wanted.magnitude
    if si_unit == GRADE and given.units == "radian":
        return lambda value: np.where(abs(value * factor) < 1.5, np.tan(value * factor), np.inf)
    if given.units == wanted.units:
        return lambda value: value * factor
    if si_unit == "rad/s" and given.dimensionality == wanted.dimensionality:
        raise InputError(
            f"'{unit}' does not say whether it counts turns or radians. Use rpm or rad/s."
        )
    kind = "a plain ratio or %" if si_unit in ("1", GRADE) else si_unit
    raise InputError(f"'{unit}' cannot be converted to {kind}")


def split_unit(text: str) -> tuple[float, str]:
    """A number, and the unit after it if there is one."""
    match = re.fullmatch(rf"\s*({NUMBER})\s*(.*?)\s*", text[:LONGEST_TEXT].replace("−", "-"))
    if match is None or len(text) >= LONGEST_TEXT:
        raise InputError(NOT_A_NUMBER)
    if re.match(r"[,.'\d]", match[2]) and not match[2].startswith("1/"):
        raise InputError("is ambiguous. Write a decimal point, and nothing between thousands.")
    return float(match[1]), match[2]


def to_si(given: object, si_unit: str) -> float:
    """A bare number is SI already; a string may carry a unit."""
    if isinstance(given, str):
        number, unit = split_unit(given)
        # Rounded, so that 36 km/h is exactly 10 m/s.
        return float(f"{converter(unit, si_unit)(number):.15g}") if unit else number
    if not isinstance(given, Real) or isinstance(given, bool):
        raise InputError(NOT_A_NUMBER)
    try:
        return float(given)
    except OverflowError:
        return np.inf


def out_of_range(value: float, quantity: Quantity) -> str:
    """Why a value is refused, and what may have been meant."""
    if not np.isfinite(value):
        return "must be a finite number"
    unit = "" if quantity.unit in ("1", GRADE) else f" {quantity.unit}"
    problem = f"must be {quantity.range}{unit}."
    if quantity.often_in and quantity.allows(converter(quantity.often_in, quantity.unit)(value)):
        problem += f" If you meant {quantity.often_in}, write `{value:g} {quantity.often_in}`."
    return f"{problem} {quantity.remedy}".rstrip()


def checked(given: object, quantity: Quantity) -> float:
    value = to_si(given, quantity.unit)
    if not quantity.allows(value):
        raise InputError(out_of_range(value, quantity))
    return value
