"""Numbers with units. The number is read here and pint sees only unit names, one at a time."""

import re
from collections.abc import Callable
from contextlib import suppress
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

_TYPED = re.compile(rf"\s*({NUMBER})(?:\s*/\s*({NUMBER}))?\s*(.*?)\s*")
_FACTOR = re.compile(
    r"\s*(?P<joint>[/*·.-]?)\s*(?:(?P<name>[A-Za-z_µμ]+|[%°])|\((?P<group>[^()]+)\))"
    r"(?:(?:\^|\*\*)?(?P<power>-[1-9]|[2-9]))?"
)
_SYMBOLS = str.maketrans({"²": "^2", "³": "^3", "⁻": "-", "¹": "1", "−": "-", "⋅": "·", "º": "°"})
_ANY_CASE = "s ms sec min h hr m mm cm km ft kg N kW kWh Wh hp rpm mph kPa psi bar deg rad lb lbf"
# What engineers mean by names that pint lacks or reads otherwise, in any letter case.
_SPELLINGS = {
    **{name.lower(): name for name in _ANY_CASE.split()},
    **dict.fromkeys(("kph", "kmh", "kmph", "km_h"), "km/h"),
    **dict.fromkeys(("mps", "m_s"), "m/s"),
    **dict.fromkeys(("mps2", "ms2", "m_s2", "mpss"), "m/s^2"),
    **dict.fromkeys(("radps", "rad_s"), "rad/s"),
    **dict.fromkeys(("degps", "deg_s"), "deg/s"),
    **dict.fromkeys(("u/min", "r/min", "tr/min", "rev/min"), "rpm"),
    **dict.fromkeys(("rpm x1000", "rpm x 1000", "rpmx1000", "rpm/1000"), "krpm"),
    **dict.fromkeys(("lbft", "ftlb", "ftlbs", "lb_ft", "ft_lb"), "lbf ft"),
    **dict.fromkeys(("kgm2", "kgm^2"), "kg m^2"),
    **dict.fromkeys(("secs", "unix time"), "s"),
    "nm": "N m",
    "knm": "kN m",
    "nms": "N m s",
    "ns": "N s",
    "ps": "metric_horsepower",
    "bhp": "hp",
    "lbs": "lb",
    "kts": "knot",
    **dict.fromkeys(("msec", "msecs", "millis"), "ms"),
    "pct": "%",
    "°": "deg",
}
# Where a mass would be the wrong kind of quantity.
_WEIGHTS = {"lb": "lbf", "g": "standard_gravity", "G": "standard_gravity"}


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _named(name: str, weights: bool) -> Any:
    # Only symbols, which are short, tell by their case what they mean.
    spelt = _SPELLINGS.get(name.lower(), name.lower() if len(name) > 4 else name)
    if spelt != name:
        return _product(spelt, weights)
    return _registry().Quantity(1.0, _WEIGHTS.get(name, name) if weights else name)


def _product(unit: str, weights: bool) -> Any:
    """Every character must belong to some factor."""
    text = _SPELLINGS.get(unit.lower(), unit) if not unit.isalpha() else unit
    text = re.sub(r"^1\s*(?=/|$)", "", text)
    position, total = 0, _registry().Quantity(1.0)
    while position < len(text):
        factor = _FACTOR.match(text, position)
        if factor is None or (position == 0 and factor["joint"] not in ("", "/")):
            raise ValueError(unit)
        name, group = factor["name"], factor["group"]
        one = _named(name, weights) if name else _product(group.strip(), weights)
        power = int(factor["power"] or 1) * (-1 if factor["joint"] == "/" else 1)
        position, total = factor.end(), (total * one**power).to_root_units()
    return total


@lru_cache(maxsize=1024)
def _in_root_units(unit: str, weights: bool = False) -> Any:
    """One of a unit in SI base units, with radians kept as a unit of their own."""
    import pint

    if len(unit) < LONGEST_TEXT:
        with suppress(pint.PintError, ValueError, ArithmeticError, AssertionError):
            return _product(unit.translate(_SYMBOLS).strip(), weights)
    raise InputError(f"'{unit[:LONGEST_TEXT]}' is not a known unit")


def converter(unit: str, si_unit: str) -> Callable[[Any], Any]:
    """A function that takes numbers in one unit to SI."""
    if unit == si_unit:
        return lambda value: value
    given, wanted = _in_root_units(unit), _in_root_units("1" if si_unit == GRADE else si_unit)
    if given.units != wanted.units:
        given = _in_root_units(unit, weights=True)
    factor = given.magnitude / wanted.magnitude
    if si_unit == GRADE and given.units == "radian":
        return lambda value: np.where(abs(value * factor) >= 1.5, np.inf, np.tan(value * factor))
    if given.units == wanted.units:
        return lambda value: value * factor
    if si_unit == "rad/s" and given.dimensionality == wanted.dimensionality:
        raise InputError(
            f"'{unit}' does not say whether it counts turns or radians. Use rpm or rad/s."
        )
    kind = "a plain ratio or %" if si_unit in ("1", GRADE) else si_unit
    raise InputError(f"'{unit}' cannot be converted to {kind}")


def split_unit(text: str) -> tuple[float, str]:
    """A number or a fraction, and the unit after it if there is one."""
    match = _TYPED.fullmatch(text.replace("−", "-")) if len(text) < LONGEST_TEXT else None
    if match is None:
        raise InputError(NOT_A_NUMBER)
    number, divisor, unit = float(match[1]), float(match[2] or 1), match[3]
    # As in `3000 1/min`.
    per_something = re.match(r"1\s*/\s*[^\W\d]", unit) and text[match.start(3) - 1].isspace()
    if re.match(r"[,.'\d]", unit) and not per_something:
        raise InputError("is ambiguous. Write a decimal point, and nothing between thousands.")
    if re.match(r"[-+*/×x^:]+\s*[\d.(]", unit):
        raise InputError("is arithmetic. Write its value, or one fraction such as 44/11.")
    if divisor == 0:
        raise InputError("divides by zero")
    return number / divisor, unit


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
