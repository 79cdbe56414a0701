"""Keys that vary between bounds, and the metrics at points within those bounds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..config.car.keys import numeric_quantity
from ..config.config import Config
from ..config.sweep.design import Design
from ..config.text.entry import Entry, canonical
from ..config.text.units import NUMBER, to_si
from ..declarations.block import Array
from ..errors import InputError
from ..results.batch import Batch
from ..results.names import milestone_level
from ..simulation.many import solve_in_memory
from ..simulation.plan import Plan

Ranges = dict[str, tuple[float, float]]


def check_something_varies(vary: Mapping[str, Any]) -> None:
    if not vary:
        raise InputError("nothing varies. Give a key with its bounds: --vary KEY=LOW:HIGH.")


def bounds_entry(name: str, ends: Any, si_unit: str) -> Entry:
    """A low and a high as they were given. Text is one value, and never a list of its digits."""
    entry = Entry(name, list(ends) if np.iterable(ends) and not isinstance(ends, str) else ends)
    if len(entry.items()) != 2:
        raise entry.error("must be two numbers")
    entry.check_units_agree(si_unit)
    return entry


def check_rising(entry: Entry, low: float, high: float) -> None:
    if low >= high:
        raise entry.error("must be a low and then a high")


def read_ranges(vary: Mapping[str, Any]) -> Ranges:
    """Bounds in SI from pairs that may carry units."""
    check_something_varies(vary)
    ranges = {}
    for written, ends in vary.items():
        key = canonical(written)
        quantity = numeric_quantity(key)
        if key in ranges:
            raise InputError(f"{key} is given twice. Keep one.")
        entry = bounds_entry(key, ends, quantity.unit)
        ranges[key] = entry.pair(quantity)
        check_rising(entry, *ranges[key])
        if quantity.whole:
            raise entry.error("takes only whole numbers. Use a sweep.")
    return ranges


def _check_milestone_is_in_si(name: str) -> None:
    if match := re.fullmatch(rf"((?:time|distance)_to_)({NUMBER}_?(?:mph|kmh|kph))", name):
        speed = to_si(match[2].replace("_", ""), "m/s")
        raise InputError(f"{name}: a milestone is named in m/s. Write {match[1]}{speed:g}mps.")


def reporting(config: Config, names: Sequence[str]) -> Config:
    """The config without its sweep, and reporting any of these names that is a milestone."""
    for name in names:
        _check_milestone_is_in_si(name)
    report = dict(config.report)
    for section, level in filter(None, map(milestone_level, names)):
        stop = config[f"stop.{section[:-1]}"]
        known = [*report.get(section, ()), *([] if stop is None else [stop])]
        if f"{level:g}" not in (f"{other:g}" for other in known):
            report[section] = (*report.get(section, ()), level)
    return replace(config, report=report, design=None)


def solve_at(
    config: Config, keys: Iterable[str], points: Array, metrics: Iterable[str], workers: int
) -> Batch:
    """One case for each column of `points`."""
    design = Design(
        dict(zip(keys, np.array(points, order="C"), strict=True)), metrics=tuple(metrics)
    )
    return solve_in_memory(Plan(config, design), workers)
