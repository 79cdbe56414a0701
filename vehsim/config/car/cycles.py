"""The standard drive cycles."""

from functools import cache
from pathlib import Path

import numpy as np

from .inputs import Table

_FOLDER = Path(__file__).parents[2] / "cycles"
# Given here, so that running a cycle need not import the library of units.
_MPH, _KMH = 0.44704, 1 / 3.6


@cache
def cycle(name: str) -> Table:
    time, speed = np.loadtxt(_FOLDER / f"{name}.csv", delimiter=",", skiprows=1, unpack=True)
    return Table("time", time, speed * (_KMH if name == "wltc" else _MPH))
