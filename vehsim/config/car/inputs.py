"""Values that vary: tables, inline or from a file, and cosines."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...declarations.block import Array, Quantity
from ...declarations.parameters import SIGNED, SURFACES
from ..tables.sheet import Sheet, fold, read_sheet
from ..text.entry import Entry
from ..text.units import converter, out_of_range, split_unit, to_si

AXES = {
    "time": Quantity("s", "Times of the knots", **SIGNED),
    "distance": Quantity("m", "Positions of the knots", **SIGNED),
    "speed": Quantity("rad/s", "Motor speeds of the knots", at_least=0, at_most=1e6),
}
ROAD_AXES = ("time", "distance")
# rad/s. No motor turns this fast, and nearly every one does in rpm.
FASTEST_BARE_SPEED = 3000


@dataclass(frozen=True, eq=False)
class Table:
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
    return [*axes, "value", "file", "interpolation", "unit", *units, "start"]


def bounds(signal: Any) -> tuple[Any, Any]:
    """The least and most that a signal takes."""
    if isinstance(signal, Table):
        return signal.values.min(), signal.values.max()
    if isinstance(signal, Cosine):
        return signal.offset - abs(signal.amplitude), signal.offset + abs(signal.amplitude)
    return signal, signal


class _TableReader:
    """The columns of a table, which are lists or the names of a file's columns."""

    def __init__(self, entry: Entry, axes: tuple[str, ...]) -> None:
        self.entry, self.given = entry, entry.children(table_keys(axes))
        named = [axis for axis in axes if axis in self.given]
        if len(named) != 1:
            raise entry.error(f"a table needs `value` and exactly one of: {', '.join(axes)}")
        self.axis = named[0]
        for axis in set(axes) - {self.axis}:
            if f"{axis}_unit" in self.given:
                raise self.given[f"{axis}_unit"].error(f"this table is over {self.axis}")
        columns = [str(entry.required(name).value) for name in (self.axis, "value")]
        self.sheet: Sheet | None = None
        if file := self.given.get("file"):
            path = file.path()
            with file.blamed():
                self.sheet = read_sheet(path, columns)

    def refuse(self, name: str, row: int, problem: str) -> Exception:
        column = self.given[name]
        if self.sheet:
            return self.entry.error(self.sheet.error(row, str(column.value), problem))
        return replace(column, value=column.items()[row]).error(problem)

    def to_si(self, unit_key: str, quantity: Quantity) -> Callable[[Any], Any]:
        unit = self.given.get(unit_key, replace(self.entry, value=quantity.unit))
        with unit.blamed():
            return converter(str(unit.value), quantity.unit)

    def column(self, name: str, unit_key: str, quantity: Quantity) -> Array:
        column, convert = self.given[name], self.to_si(unit_key, quantity)
        if self.sheet:
            with self.entry.blamed():
                values = convert(self.sheet.numbers(str(column.value)))
        elif isinstance(column.value, np.ndarray):
            values = convert(column.numbers(Quantity(quantity.unit)))
        else:
            values = [
                _in_unit(replace(column, value=item), convert, quantity) for item in column.items()
            ]
        values = np.asarray(values, float)
        if not (allowed := quantity.allows(values)).all():
            row = int(allowed.argmin())
            hint = f" Or give `{unit_key}`." if unit_key not in self.given else ""
            raise self.refuse(name, row, out_of_range(values[row], quantity) + hint)
        return np.asarray(values)

    def words(self) -> list[str]:
        column = self.given["value"]
        return self.sheet.columns[fold(column.value)] if self.sheet else column.items()

    def knots(self, count: int) -> Array:
        axis, unit_key = AXES[self.axis], f"{self.axis}_unit"
        knots = self.column(self.axis, unit_key, axis)
        if len(knots) != count or not count:
            raise self.entry.error(f"has {len(knots)} of `{self.axis}` and {count} of `value`")
        if (falls := np.diff(knots) < 0).any():
            raise self.refuse(self.axis, int(falls.argmax()) + 1, "is less than the one before it")
        if start := self.given.get("start"):
            return knots - _in_unit(start, self.to_si(unit_key, axis), axis)
        if self.sheet and self.axis in ROAD_AXES and _starts_late(knots):
            raise self.entry.error(
                f"the log begins late. Add `start: {knots[0]:.15g} {axis.unit}` to begin the run "
                "there, or `start: 0` to hold its first value till then."
            )
        return knots

    @property
    def steps(self) -> bool:
        interpolation = self.given.get("interpolation")
        return interpolation is not None and interpolation.word(("linear", "step")) == "step"


def _in_unit(entry: Entry, convert: Callable[[Any], Any], quantity: Quantity) -> float:
    """A bare number is in the table's unit, and one with its own unit is in that."""
    with entry.blamed():
        value = to_si(entry.value, quantity.unit)
    if not np.isfinite(value):
        raise entry.error("must be a finite number")
    return value if _has_unit(entry.value) else float(convert(value))


def _has_unit(item: object) -> bool:
    return isinstance(item, str) and bool(split_unit(item)[1])


def _starts_late(knots: Array) -> bool:
    return len(knots) > 1 and bool(knots[0] > 10 * np.median(np.diff(knots)))


def read_table(entry: Entry, quantity: Quantity, axes: tuple[str, ...] = ROAD_AXES) -> Table:
    reader = _TableReader(entry, axes)
    values = reader.column("value", "unit", quantity)
    return Table(reader.axis, reader.knots(len(values)), values, reader.steps)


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


def read_torque_curve(entry: Entry, quantity: Quantity) -> Table:
    curve, speeds = read_table(entry, quantity, ("speed",)), entry.find("speed")
    bare = not isinstance(speeds.value, list) or not _has_unit(speeds.value[-1])
    if curve.knots[-1] > FASTEST_BARE_SPEED and bare and entry.find("speed_unit").value is None:
        raise speeds.error("is too fast for rad/s. Add `speed_unit: rpm`, or `speed_unit: rad/s`.")
    if curve.steps or curve.knots[-1] <= 0 or (np.diff(curve.knots) <= 0).any():
        raise speeds.error("a torque curve is linear between speeds that rise strictly, to above 0")
    return curve


def read_surface(entry: Entry) -> dict[str, float | Table]:
    """B, C, D and E of a named surface, or of a table of surfaces."""
    if not entry.is_section:
        return dict(SURFACES[entry.word(SURFACES)])
    reader = _TableReader(entry, ROAD_AXES)
    if "interpolation" in reader.given and not reader.steps:
        raise reader.given["interpolation"].error("a table of surfaces always steps")
    names = [replace(reader.given["value"], value=word).word(SURFACES) for word in reader.words()]
    knots = reader.knots(len(names))
    return {
        key: Table(reader.axis, knots, np.array([SURFACES[name][key] for name in names]), True)
        for key in "BCDE"
    }
