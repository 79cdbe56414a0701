"""Keys that vary between bounds, and the metrics at points within those bounds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..config.car.keys import numeric_quantity
from ..config.config import Config
from ..config.sweep.design import Design
from ..config.text.entry import Entry, canonical
from ..declarations.block import Array
from ..errors import InputError
from ..results.batch import Batch
from ..results.names import milestone_level
from ..simulation.many import solve_in_memory
from ..simulation.plan import Plan

Ranges = dict[str, tuple[float, float]]


def read_ranges(vary: Mapping[str, Any]) -> Ranges:
    """Bounds in SI from pairs that may carry units."""
    ranges = {}
    for written, ends in vary.items():
        key = canonical(written)
        quantity = numeric_quantity(key)
        entry = Entry(key, list(ends) if np.iterable(ends) else ends)
        entry.check_units_agree(quantity.unit)
        ranges[key] = low, high = entry.pair(quantity)
        if low >= high:
            raise entry.error("must be a low and then a high")
        if quantity.whole:
            raise entry.error("takes only whole numbers. Use a sweep.")
    if not ranges:
        raise InputError("nothing varies. Give a key with its bounds: --vary KEY=LOW:HIGH.")
    return ranges


def reporting(config: Config, names: Iterable[str]) -> Config:
    """The config without its sweep, and reporting any of these names that is a milestone."""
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
