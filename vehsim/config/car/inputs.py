"""Values that vary: tables, inline or from a file, and cosines."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...declarations.block import Array, Quantity
from ...declarations.parameters import SURFACES
from ...declarations.ranges import SIGNED
from ..frozen import ReadOnlyArrays
from ..tables.entries import Columns
from ..text.entry import Entry

AXES = {
    "time": Quantity("s", "Times of the knots", **SIGNED),
    "distance": Quantity("m", "Positions of the knots", **SIGNED),
    "speed": Quantity("rad/s", "Motor speeds of the knots", at_least=0, at_most=1e6),
}
ROAD_AXES = ("time", "distance")
# rad/s. No motor turns this fast, and nearly every one does in rpm.
FASTEST_BARE_SPEED = 3000


@dataclass(frozen=True, eq=False)
class Table(ReadOnlyArrays):
    """Linear between knots or stepping at them, and flat outside. A repeated knot is a jump."""

    axis: str
    knots: Array
    values: Array
    steps: bool = False


@dataclass(frozen=True)
class Cosine:
    """offset + amplitude·cos(angular_frequency·t + phase). In a batch, each may be an array."""

    amplitude: Any
    angular_frequency: Any
    phase: Any = 0.0
    offset: Any = 0.0


def varies(value: Any) -> bool:
    """Whether a value changes during a run."""
    return isinstance(value, Table | Cosine)


def cosine_parts(quantity: Quantity) -> dict[str, Quantity]:
    return {
        "amplitude": Quantity(quantity.unit, "Amplitude", **SIGNED),
        "angular_frequency": Quantity("rad/s", "Angular frequency", **SIGNED),
        "phase": Quantity("rad", "Phase at time 0", at_least=-1e6, at_most=1e6),
        "offset": Quantity(quantity.unit, "Mean value", **SIGNED),
    }


def table_keys(axes: tuple[str, ...]) -> list[str]:
    units = [f"{axis}_unit" for axis in axes]
    return [*axes, "value", "file", "interpolation", "unit", *units, "start", "end"]


def bounds(signal: Any) -> tuple[Any, Any]:
    """The least and most that a signal takes."""
    if isinstance(signal, Table):
        return signal.values.min(), signal.values.max()
    if isinstance(signal, Cosine):
        return signal.offset - abs(signal.amplitude), signal.offset + abs(signal.amplitude)
    return signal, signal


class _TableReader:
    """The knots and values of a table, up to its `end`."""

    def __init__(self, entry: Entry, axes: tuple[str, ...], *, worded: bool = False) -> None:
        self.entry, self.given = entry, entry.children(table_keys(axes))
        named = [axis for axis in axes if axis in self.given]
        if len(named) != 1:
            raise entry.error(f"a table needs `value` and exactly one of: {', '.join(axes)}")
        self.axis = named[0]
        for axis in set(axes) - {self.axis}:
            if f"{axis}_unit" in self.given:
                raise self.given[f"{axis}_unit"].error(f"this table is over {self.axis}")
        self.columns = Columns(entry, (self.axis, "value"), words="value" if worded else None)
        self.knots = self._shifted(self._ordered())

    def _bound(self, name: str) -> float:
        """`start` or `end`, which are written as the knots are."""
        return self.columns.in_unit_of(self.axis, self.given[name], AXES[self.axis])

    def _ordered(self) -> Array:
        knots = self.columns.numbers(self.axis, AXES[self.axis])
        order = np.arange(len(knots))
        # A dyno may sweep downwards.
        if self.axis == "speed" and knots[0] > knots[-1]:
            order = order[::-1]
        if "end" in self.given:
            end = self._bound("end")
            late = knots[order] > end + 4 * np.spacing(abs(end))
            if late[0] or ("start" in self.given and end <= self._bound("start")):
                raise self.given["end"].error(
                    "must be after the start, and is in the log's own units"
                )
            order = order[: late.argmax()] if late.any() else order
        self.columns.keep(order)
        if (falls := np.diff(knots[order]) < 0).any():
            problem = "is less than the one before it" if order[0] == 0 else "is out of order"
            raise self.columns.error(self.axis, int(falls.argmax()) + 1, problem)
        return knots[order]

    def _shifted(self, knots: Array) -> Array:
        if "start" in self.given:
            if not (start := self._bound("start")):
                return knots
            # Rounded, so that 816.3 less 812.3 is 4 and not just outside a run of 4 s.
            noise = 4 * np.spacing(max(abs(start), abs(knots).max(), 1))
            return (knots - start).round(int(-np.log10(noise)))
        if "file" in self.given and self.axis in ROAD_AXES and _starts_late(knots):
            raise self.entry.error(
                f"the log begins late. Add `start: {knots[0]:.15g} {AXES[self.axis].unit}` to "
                "begin the run there, or `start: 0` to hold its first value till then."
            )
        return knots

    @property
    def steps(self) -> bool:
        interpolation = self.given.get("interpolation")
        return interpolation is not None and interpolation.word(("linear", "step")) == "step"

    def table(self, quantity: Quantity) -> Table:
        return Table(self.axis, self.knots, self.columns.numbers("value", quantity), self.steps)


def _starts_late(knots: Array) -> bool:
    return len(knots) > 1 and bool(knots[0] > 10 * np.median(np.diff(knots)))


def read_table(entry: Entry, quantity: Quantity, axes: tuple[str, ...] = ROAD_AXES) -> Table:
    return _TableReader(entry, axes).table(quantity)


def read_signal(entry: Entry, quantity: Quantity) -> float | Table | Cosine:
    if not entry.is_section:
        return entry.number(quantity)
    parts = cosine_parts(quantity)
    if not entry.children([*table_keys(ROAD_AXES), *parts]).keys() & parts.keys():
        return read_table(entry, quantity)
    entry.required("amplitude"), entry.required("angular_frequency")
    return Cosine(
        **{name: part.number(parts[name]) for name, part in entry.children(parts).items()}
    )


def check_speed_unit(speeds: Entry, fastest: float, has_unit: bool) -> None:
    if fastest > FASTEST_BARE_SPEED and not has_unit:
        raise speeds.error("is too fast for rad/s. Add `speed_unit: rpm`, or `speed_unit: rad/s`.")


def read_torque_curve(entry: Entry, quantity: Quantity) -> Table:
    reader, speeds = _TableReader(entry, ("speed",)), entry.find("speed")
    curve = reader.table(quantity)
    check_speed_unit(speeds, curve.knots[-1], reader.columns.has_unit("speed"))
    if curve.steps or curve.knots[-1] <= 0 or (np.diff(curve.knots) <= 0).any():
        raise speeds.error("a torque curve is linear between speeds that rise strictly, to above 0")
    return curve


def read_surface(entry: Entry) -> dict[str, float | Table]:
    """B, C, D and E of a named surface, or of a table of surfaces."""
    if not entry.is_section:
        return dict(SURFACES[entry.word(SURFACES)])
    reader = _TableReader(entry, ROAD_AXES, worded=True)
    if "interpolation" in reader.given and not reader.steps:
        raise reader.given["interpolation"].error("a table of surfaces always steps")
    words = reader.columns.words("value")
    surfaces = [SURFACES[replace(reader.given["value"], value=w).word(SURFACES)] for w in words]
    return {
        key: Table(reader.axis, reader.knots, np.array([s[key] for s in surfaces]), steps=True)
        for key in "BCDE"
    }
