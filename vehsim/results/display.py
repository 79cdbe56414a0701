"""Names and units as summaries, figures and pages show them. Files and the API stay in SI."""

import math
import re
from typing import Any, NamedTuple

from ..declarations.keys import INPUT_KEYS
from .names import KMH, describe, milestone_level, unit_of


class Unit(NamedTuple):
    symbol: str
    per_si: float = 1.0

    def after(self, words: str) -> str:
        return f"{words} ({self.symbol})" if self.symbol else words

    def convert(self, value: Any) -> Any:
        """From SI. Words and counts stay as they are."""
        return value if isinstance(value, str) or self.per_si == 1 else value * self.per_si


PERCENT, MPH = Unit("%", 100), Unit("mph", 1 / 0.44704)
_BY_SI_UNIT = {
    "m/s": Unit("km/h", KMH),
    "rad/s": Unit("rpm", 30 / math.pi),
    "W": Unit("kW", 1e-3),
    "J": Unit("kJ", 1e-3),
    "J/m": Unit("kWh/100 km", 1 / 36),
    "Pa": Unit("bar", 1e-5),
}
_BY_LAST_NAME = {
    **dict.fromkeys(("slip", "peak_slip", "min_slip", "max_slip"), PERCENT),
    **dict.fromkeys(("peak_spin", "peak_skid"), PERCENT),
    **dict.fromkeys(("battery_energy", "regenerated_energy"), Unit("kWh", 1 / 3.6e6)),
    "range": Unit("km", 1e-3),
    "slip_angle": Unit("°", 180 / math.pi),
    "angular_frequency": Unit("rad/s"),
}
# Each key's name is its own words, after these changes.
_REWORDINGS = {
    r"^(vehicle|environment)\.|coefficients\.|parameters\.": "",
    r"^drive\.(?!torque$|torque\.|efficiency|time_constant)(gearbox\.)?": "",
    r"^ratios\.(\d+)": r"ratio of gear \1",
    r"^shift_speed\.(\d+)": r"shift speed in gear \1",
    r"^brakes\.(front|rear)_": r"\1 brake ",
    r"^brakes\.anti_lock": "anti-lock",
    r"^com_height": "centre of mass height",
    r"[._]": " ",
}
_TITLES = {
    "slip": "Slip",
    "tread_speed": "Rear tread speed",
    "target_speed": "Target speed",
    "clutch_torque": "Clutch torque",
    "shaft_torque": "Shaft torque",
    "battery_power": "Battery power",
    "energy_per_distance": "Consumption",
    "range": "Range",
    "battery_energy": "Net battery energy",
    "peak_battery_power": "Peak battery power",
    "peak_speed_error": "Peak speed error",
    "peak_spin": "Peak wheelspin",
    "peak_skid": "Peak skid",
    "peak_slip": "Peak slip",
    "peak_acceleration": "Peak acceleration",
    "front_force": "Front axle's resisting force",
    "rear_brake_torque": "Rear brake torque",
    "grip": "Available grip",
}

# An efficiency map's corners leave these good to about 1e-4.
_FOUR_DIGITS = ("energy_per_distance", "range", "battery_energy")


def display_unit(name: str) -> Unit:
    """One unit for each quantity, whether `name` is a key, a signal or a metric."""
    quantity, stem = describe(name), name.removeprefix("rmse_")
    if name.startswith("controller"):
        return Unit(unit_of(name))
    signal, _, part = stem.rpartition(".")
    if signal in INPUT_KEYS and part in ("amplitude", "offset"):
        return display_unit(signal)
    if part in _BY_LAST_NAME:
        return _BY_LAST_NAME[part]
    return (
        PERCENT if quantity.often_in == "%" else _BY_SI_UNIT.get(quantity.unit, Unit(unit_of(name)))
    )


def title_of(name: str) -> str:
    """A few words for a key, a signal or a metric."""
    if "." in name and not milestone_level(name):
        for pattern, words in _REWORDINGS.items():
            name = re.sub(pattern, words, name)
        return name[0].upper() + name[1:]
    if name.startswith("controller_"):
        return f"Controller's {name.removeprefix('controller_')}"
    if name.startswith("rmse_"):
        return f"RMS error in {in_a_sentence(name.removeprefix('rmse_'))}"
    title = _TITLES.get(name, describe(name).meaning)
    section, level = milestone_level(name) or ("", 0)
    return f"{title.split()[0]} to {speed_text(level)}" if section == "speeds" else title


def in_a_sentence(name: str) -> str:
    title = title_of(name)
    return title if title[:2].isupper() else title[0].lower() + title[1:]


def _is_whole(number: float) -> bool:
    # A milestone's name holds six digits of m/s.
    return math.isclose(number, round(number), rel_tol=5e-6)


def speed_text(speed: float) -> str:
    """A milestone's speed. Its name is in m/s, but a whole number of mph was surely typed so."""
    if _is_whole(speed * MPH.per_si) and not _is_whole(speed * KMH):
        return f"{speed * MPH.per_si:.0f} mph"
    return f"{KMH * speed:.5g} km/h" if speed else "rest"


def axis_label(name: str) -> str:
    return display_unit(name).after(title_of(name))


def value_text(name: str, value: float, digits: int | None = None) -> str:
    unit, digits = display_unit(name), digits or (4 if name in _FOUR_DIGITS else 5)
    shown = value * unit.per_si + 0.0
    number = f"{shown:,.0f}" if 10**digits <= abs(shown) < 1e12 else f"{shown:.{digits}g}"
    return f"{number} {unit.symbol}".rstrip()
