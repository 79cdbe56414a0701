"""Which keys get a slider, and over what range."""

import math
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..config.car.keys import numeric_quantity
from ..config.config import Config
from ..declarations.keys import SHIFT_SPEED
from ..errors import InputError
from ..results.display import Unit, display_unit
from ..studies.ranges import Ranges

MOST_USUAL, MOST_SLIDERS = 8, 40
# In order of interest. Each counts only if it holds a number other than its default.
_WHERE_SET = (
    "controller.parameters.*",
    "drive.gear_ratio",
    SHIFT_SPEED,
    f"{SHIFT_SPEED}.[12]",
    "drive.clutch.launch_speed",
    "drive.torque",
    "brakes.*_torque",
    "*.traction_control.slip",
    "*.anti_lock.slip",
    "*.power_limit",
    "driver.regen",
    "battery.auxiliary_power",
    "vehicle.road_load.*",
    "drive.shaft.*",
    "drive.gearbox.shift_time",
    "road.grade",
    "initial.speed",
    "vehicle.drag_area",
    "vehicle.com_height",
    "vehicle.rear_weight_fraction",
    "drive.throttle",
    "vehicle.wheel_inertia",
)
_ALWAYS = ("vehicle.mass", "road.friction")


@dataclass(frozen=True)
class Slider:
    """Its numbers are in `unit`."""

    key: str
    unit: Unit
    low: float
    high: float
    start: float

    @property
    def step(self) -> float:
        """A round number that gives 100 to 1,000 positions."""
        return float(10.0 ** math.floor(math.log10((self.high - self.low) / 100)))

    def to_si(self, shown: float) -> float:
        return float(f"{shown / self.unit.per_si:.12g}")


def _slider(key: str, low: float, high: float, start: float) -> Slider:
    unit = display_unit(key)
    return Slider(key, unit, *(float(f"{x * unit.per_si:.12g}") for x in (low, high, start)))


def _usual_slider(key: str, value: float) -> Slider:
    """From half the value to one and a half times it, in round numbers that the key allows."""
    quantity, scale = numeric_quantity(key), display_unit(key).per_si
    ends = sorted(float(f"{share * value * scale:.2g}") / scale for share in (0.5, 1.5))
    low, high = ends if value else (0.0, 1.0)
    low = max(low, quantity.at_least, (quantity.above + value) / 2)
    high = min(high, quantity.at_most, (quantity.below + value) / 2)
    return _slider(key, low, high, value)


def _usual_keys(config: Config) -> list[str]:
    # A gearbox has a shift speed even where the config gives none.
    numbers = [key for key in {**config.values, SHIFT_SPEED: 0} if isinstance(config[key], float)]
    matches = (key for pattern in _WHERE_SET for key in numbers if fnmatchcase(key, pattern))
    keys = [key for key in matches if config[key] != numeric_quantity(key).default]
    always = [key for key in _ALWAYS if key in numbers]
    return keys[: MOST_USUAL - len(always)] + always


def sliders_for(config: Config, ranges: Ranges) -> list[Slider]:
    """A key that holds no single number starts in the middle of its range."""
    if len(ranges) > MOST_SLIDERS:
        raise InputError(f"{len(ranges)} keys are past the limit of {MOST_SLIDERS} sliders")
    if not ranges:
        return [_usual_slider(key, config[key]) for key in _usual_keys(config)]
    return [
        _slider(key, low, high, config[key] if isinstance(config[key], float) else (low + high) / 2)
        for key, (low, high) in ranges.items()
    ]
