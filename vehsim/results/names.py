"""The unit and meaning of any name in a result."""

import re
from collections.abc import Iterable

from ..config.car.keys import NUMERIC
from ..config.text.units import GRADE, NUMBER
from ..declarations.block import Quantity
from ..declarations.keys import CHOICES, QUANTITIES
from ..declarations.outputs import CONTROLLER_SIGNAL, METRICS, SIGNALS, memory_signal

KMH = 3.6
"""km/h in one m/s."""
LEAST_SAMPLES = 2
"""An RMS error on fewer of a log's samples is NaN."""

_OTHERS = {
    "time": Quantity("s", "Time"),
    "case": Quantity("1", "Case index", whole=True),
    "status": Quantity("1", "How the run ended"),
}
_MILESTONES = {
    rf"time_to_({NUMBER})m": ("distances", "s", "Time to {} m"),
    rf"speed_at_({NUMBER})m": ("distances", "m/s", "Speed at {} m"),
    rf"time_to_({NUMBER})mps": ("speeds", "s", "Time to {} m/s"),
    rf"distance_to_({NUMBER})mps": ("speeds", "m", "Distance to {} m/s"),
}


def milestone_level(name: str) -> tuple[str, float] | None:
    """The `report` list and the level in it that give a milestone."""
    for pattern, (section, _, _) in _MILESTONES.items():
        if match := re.fullmatch(pattern, name):
            return section, float(match[1])
    return None


def _signal(name: str) -> Quantity | None:
    memory = name.removeprefix(CONTROLLER_SIGNAL)
    return SIGNALS.get(name) if memory == name else memory_signal(memory)


def describe(name: str) -> Quantity:
    for known in (METRICS, NUMERIC, QUANTITIES, _OTHERS):
        if name in known:
            return known[name]
    for pattern, (_, unit, meaning) in _MILESTONES.items():
        if match := re.fullmatch(pattern, name):
            return Quantity(unit, meaning.format(match[1]))
    if signal := _signal(name):
        return signal
    if signal := _signal(name.removeprefix("rmse_")):
        return Quantity(signal.unit, f"RMS error against the log of {signal.meaning.lower()}")
    if signal := _signal(name.removeprefix("samples_")):
        return Quantity("1", f"Samples compared in the log of {signal.meaning.lower()}", whole=True)
    return Quantity("1", CHOICES[name].meaning if name in CHOICES else name)


def unit_of(name: str) -> str:
    """A name's unit for people to read; nothing for a ratio."""
    unit = describe(name).unit
    return (
        "" if unit in ("1", GRADE) else unit.replace("^2", "²").replace("^3", "³").replace(" ", "·")
    )


def listed(words: Iterable[str]) -> str:
    """As in a sentence: a, b and c."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def labelled(name: str) -> str:
    return f"{name} ({unit_of(name)})" if unit_of(name) else name
