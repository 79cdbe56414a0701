"""The plain model's inputs: a case's keys, its signals and its tires. No code is vehsim's."""

import math
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ruamel.yaml import YAML

RAMP = 1e-3
SURFACES = {
    "dry": (10, 1.9, 1, 0.97),
    "wet": (12, 2.3, 0.82, 1),
    "snow": (5, 2, 0.3, 1),
    "ice": (4, 2, 0.1, 1),
}


class Where(NamedTuple):
    """A step in time is read at `since`, the last restart, so a piece never sees the next one."""

    time: float
    since: float
    position: float


def interp(x, knots, values):
    return float(np.interp(x, knots, values))


class Case:
    """A case's keys, in SI. Each is taken once, so that one which the model ignores is noticed."""

    def __init__(self, path):
        self.untaken = YAML(typ="safe").load(Path(path))
        self.time_knots, self.distance_knots = set(), set()
        self.end = self.take("stop.time")

    def _section_of(self, key):
        *path, name = key.split(".")
        section = self.untaken
        for part in path:
            section = section.get(part, {})
        return section, name

    def has(self, key):
        section, name = self._section_of(key)
        return name in section

    def take(self, key, *default):
        section, name = self._section_of(key)
        return section.pop(name, *default)

    def left_over(self):
        def keys(section, prefix):
            for name, entry in section.items():
                if isinstance(entry, dict):
                    yield from keys(entry, f"{prefix}{name}.")
                else:
                    yield prefix + name

        return list(keys(self.untaken, ""))

    def signal(self, key, *default):
        return self.signal_of(self.take(key, *default))

    def signal_of(self, given):
        """A function of `Where`. Its knots are noted, for the solver to stop at."""
        if not isinstance(given, dict):
            return lambda at: given
        if "amplitude" in given:
            return self._cosine(**given)
        values, steps = given["value"], given.get("interpolation") == "step"
        if "time" in given:
            times = given["time"]
            self.time_knots.update(times)
            if steps:
                return lambda at: values[max(bisect_right(times, at.since) - 1, 0)]
            return lambda at: interp(at.time, times, values)
        places = given["distance"]
        if steps:
            places = [place + side * RAMP / 2 for place in places[1:] for side in (-1, 1)]
            values = np.repeat(values, 2)[1:-1]
        self.distance_knots.update(places)
        return lambda at: interp(at.position, places, values)

    def _cosine(self, amplitude, angular_frequency, phase=0, offset=0):
        first_crest, half_period = -phase % math.pi / angular_frequency, math.pi / angular_frequency
        self.time_knots.update(np.arange(first_crest, self.end, half_period).tolist())
        return lambda at: offset + amplitude * math.cos(angular_frequency * at.time + phase)


def magic_formula(b, c, d, e, x):
    return d * math.sin(c * math.atan(b * x - e * (b * x - math.atan(b * x))))


class MagicFormula52:
    """Each tire gives one tire's peak and force. `grip` is the road's friction."""

    slip_limit = math.inf

    def __init__(self, case):
        names = "FNOMIN PCX1 PDX1 PDX2 PEX1 PEX2 PEX3 PEX4 PKX1 PKX2 PKX3 PHX1 PHX2 PVX1 PVX2"
        self.p = {name: case.take(f"tire.coefficients.{name}", 0) for name in names.split()}

    def peak(self, load, grip, at):
        p = self.p
        return (p["PDX1"] + p["PDX2"] * (load / p["FNOMIN"] - 1)) * grip * load

    def force(self, slip, load, grip, at, moving, reversing):
        p = self.p
        dfz = load / p["FNOMIN"] - 1
        x = slip + (p["PHX1"] + p["PHX2"] * dfz) * moving
        lift = load * (p["PVX1"] + p["PVX2"] * dfz) * grip * moving
        c, d = p["PCX1"], self.peak(load, grip, at)
        e = (p["PEX1"] + p["PEX2"] * dfz + p["PEX3"] * dfz**2) * (1 - p["PEX4"] * np.sign(x))
        stiffness = load * (p["PKX1"] + p["PKX2"] * dfz) * math.exp(p["PKX3"] * dfz)
        return magic_formula(stiffness / (c * d), c, d, min(e, 1), x) + lift


class Constant:
    slip_limit = 1.5

    def __init__(self, case):
        self.b, self.c, self.d, self.e = map(case.signal_of, self.coefficients(case))

    def coefficients(self, case):
        surface = case.take("tire.surface", None)
        if surface is None:
            return [case.take(f"tire.{name}") for name in "BCDE"]
        if isinstance(surface, str):
            return SURFACES[surface]
        columns = zip(*(SURFACES[name] for name in surface["value"]), strict=True)
        return [surface | {"value": column, "interpolation": "step"} for column in columns]

    def peak(self, load, grip, at):
        return self.d(at) * grip * load

    def force(self, slip, load, grip, at, moving, reversing):
        peak = self.peak(load, grip, at)
        return magic_formula(self.b(at) / grip, self.c(at), peak, self.e(at), slip)


class Peak(Constant):
    def coefficients(self, case):
        friction = case.take("tire.peak_force", 3500) / case.take("tire.rated_load", 3000)
        return 1.8019439934 / case.take("tire.peak_slip", 0.1), 1.9, friction, 0.97


class Brush:
    slip_limit = math.inf

    def __init__(self, case):
        self.friction, self.stiffness = case.take("tire.friction"), case.take("tire.slip_stiffness")

    def peak(self, load, grip, at):
        return self.friction * grip * load

    def force(self, slip, load, grip, at, moving, reversing):
        if slip == 0:
            return 0.0
        peak, rolling = self.peak(load, grip, at), 1 + slip * (1 - 2 * reversing)
        adhering = max(0, peak * rolling / (2 * self.stiffness * abs(slip)))
        if adhering >= 1:
            return self.stiffness * slip / rolling
        return math.copysign(peak, slip) * (1 - adhering / 2)


TIRES = {"mf52": MagicFormula52, "constant": Constant, "peak": Peak, "brush": Brush}
