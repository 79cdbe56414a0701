"""What a calibration fits: keys of the car, keys of one run, and the starts of logs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...config.config import Config
from ...config.output_sections import read_log
from ...config.text.entry import Entry, canonical
from ...declarations.block import Array
from ...errors import InputError
from ...results.names import unit_of
from ..ranges import bounds_entry, check_rising, check_something_varies, read_ranges

_START = re.compile(r"measured\.(\w+)\.start")


@dataclass(frozen=True)
class Unknown:
    """One number to fit, in SI. `runs` are those that it holds for, counted from 0."""

    name: str
    key: str
    runs: tuple[int, ...]
    low: float
    high: float
    given: float
    unit: str
    moves: tuple[str, ...] = ()
    """If it is a log's start, the signals that are on that clock."""


def bounds_of(unknowns: Sequence[Unknown]) -> Array:
    """The lows, and the highs."""
    return np.array([(unknown.low, unknown.high) for unknown in unknowns]).T


def started_signal(key: str) -> str | None:
    """The signal whose log's `start` a key is."""
    match = _START.fullmatch(key)
    return match[1] if match else None


def _clock(config: Config, signal: str) -> tuple[Any, ...]:
    """Equal for logs that one logger wrote together."""
    log = config.source.find(f"measured.{signal}")
    origin = signal if log.find("file").value is None else log.find("file").path()
    return origin, *(str(log.find(part).value) for part in ("time", "distance", "start"))


def _start(config: Config, run: int, name: str, signal: str, ends: Any) -> Unknown:
    """Its bounds are read as `start` itself is, in the unit of the log's own clock."""
    log, entry = config.measured[signal], config.source.find(f"measured.{signal}")

    def last_knot(start: Any) -> float:
        moved = entry.value | {"start": Entry(name, start)}
        return float(read_log(replace(entry, value=moved), signal).knots[-1])

    unit = "s" if log.axis == "time" else "m"
    bounds = bounds_entry(name, ends, unit)
    on_own_clock = last_knot(0)
    low, high = (on_own_clock - last_knot(end) for end in bounds.items())
    check_rising(bounds, low, high)
    moves = tuple(n for n in config.measured if _clock(config, n) == _clock(config, signal))
    given = float(on_own_clock - log.knots[-1])
    return Unknown(name, f"measured.{signal}.start", (run,), low, high, given, unit, moves)


def car_unknowns(config: Config, vary: Mapping[str, Any]) -> list[Unknown]:
    """Keys of one run's car. A key for which the config has no single number is given as NaN."""
    if starts := [key for key in vary if started_signal(canonical(key))]:
        raise InputError(f"{starts[0]} is not a key of the car. Fit it with vehsim calibrate.")
    unknowns = []
    for key, (low, high) in read_ranges(vary).items():
        config.impossible({key: np.array([low])})  # Refuses a key that this car does not have.
        given = float(config[key]) if isinstance(config[key], float | int) else np.nan
        unknowns.append(Unknown(key, key, (0,), low, high, given, unit_of(key)))
    return unknowns


def _unknowns_for(configs: Sequence[Config], written: str, ends: Any) -> list[Unknown]:
    key, for_one, number = (part.strip() for part in canonical(written).partition("@"))
    runs = [run for run in range(len(configs)) if not for_one or number == str(run + 1)]
    if not runs:
        raise InputError(f"{written}: after the @ comes a run's number, from 1 to {len(configs)}")
    if signal := started_signal(key):
        if not (runs := [run for run in runs if signal in configs[run].measured]):
            raise InputError(f"{key} cannot vary, since there is no measured.{signal}")
        names = {run: f"{key}@{run + 1}" if len(configs) > 1 else key for run in runs}
        return [_start(configs[run], run, names[run], signal, ends) for run in runs]
    [unknown] = car_unknowns(configs[runs[0]], {key: ends})
    if key.startswith(("stop.", "solver.")):
        raise InputError(f"{key} cannot be fitted, since it does not change how the car moves")
    return [replace(unknown, name=key + for_one + number, runs=tuple(runs))]


def read_unknowns(configs: Sequence[Config], vary: Mapping[str, Any]) -> list[Unknown]:
    """A key holds for every run, and KEY@2 for the second. Each run's logs have their own start."""
    check_something_varies(vary)
    unknowns = [found for key, ends in vary.items() for found in _unknowns_for(configs, key, ends)]
    places = [(unknown.key, run) for unknown in unknowns for run in unknown.runs]
    for key, run in places:
        if places.count((key, run)) > 1:
            raise InputError(f"{key} is given twice. Keep one.")

    def follows(signal: str, start: Unknown) -> bool:
        own = f"measured.{signal}.start"
        return own == start.key or (own, start.runs[0]) not in places

    return [replace(u, moves=tuple(s for s in u.moves if follows(s, u))) for u in unknowns]
