"""A motor's efficiency over speed and torque: inline, or from a grid or three columns in a file."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...declarations.block import Array, Quantity
from ...errors import InputError
from ..frozen import ReadOnlyArrays
from ..tables.entries import (
    Columns,
    carries_unit,
    listed_numbers,
    to_si_of,
    unit_key,
)
from ..text.entry import Entry
from ..text.units import converter, out_of_range
from .inputs import AXES, check_speed_unit

PARTS = {
    "speed": AXES["speed"],
    "torque": Quantity("N m", at_least=0, at_most=1e9, remedy="One map serves drive and regen."),
    "value": Quantity("1", at_least=0, at_most=1, remedy='For percent, add `unit: "%"`.'),
}
MAP_KEYS = (*PARTS, "file", *map(unit_key, PARTS))
MOST_CELLS = 1_000_000

Points = tuple[Array, Array, Array]


@dataclass(frozen=True, eq=False)
class EfficiencyMap(ReadOnlyArrays):
    """Both axes rise strictly, and `values[torque, speed]` lies in (0, 1]."""

    speeds: Array
    torques: Array
    values: Array


def _numbers(entry: Entry, name: str, items: Any) -> Array:
    given, quantity = replace(entry.find(name), value=items), PARTS[name]
    values = listed_numbers(given, to_si_of(entry, name, quantity), quantity)
    if not (allowed := quantity.allows(values)).all():
        row = int(allowed.argmin())
        raise replace(given, value=given.items()[row]).error(out_of_range(values[row], quantity))
    return values


def _unmeasured_as_zero(row: Any) -> Any:
    if isinstance(row, np.ndarray) and row.dtype.kind == "f":
        return np.where(np.isnan(row), 0, row)
    return [0 if cell is None or cell != cell else cell for cell in row]


def _from_lists(entry: Entry) -> Points:
    speed, torque, value = (entry.required(name) for name in PARTS)
    speeds, torques = _numbers(entry, "speed", speed.value), _numbers(entry, "torque", torque.value)
    rows = list(value.value) if getattr(value.value, "ndim", 0) == 2 else value.items()
    lengths = [len(replace(value, value=row).items()) for row in rows]
    if lengths != [len(speeds)] * len(torques) or not (len(speeds) and len(torques)):
        raise value.error(
            f"needs a row for each of {len(torques)} torques, with a value for each of "
            f"{len(speeds)} speeds"
        )
    has_unit = entry.find("speed_unit").value is not None or carries_unit(speed.items()[-1])
    check_speed_unit(speed, speeds.max(), has_unit)
    values = np.array([_numbers(entry, "value", _unmeasured_as_zero(row)) for row in rows])
    at_speed, at_torque = np.meshgrid(speeds, torques)
    return at_speed.ravel(), at_torque.ravel(), values.ravel()


def _stated_unit(units: list[str], quantity: Quantity) -> str | None:
    for unit in units:
        with suppress(InputError):
            converter(unit, quantity.unit)
            return unit
    return None


def _from_grid(entry: Entry, file: Entry) -> Points:
    from ..tables.columns import units_in
    from ..tables.grid import read_grid

    path = file.path()
    with file.blamed():
        grid = read_grid(path)
    parts: dict[str, Any] = {"speed": grid.across, "torque": grid.down, "value": grid.cells}
    if re.match(r"(?i)(?:speed|rpm|n\b)[^\\/]*[\\/].*(?:torque|n.?m|lb)", grid.corner):
        turned = [list(row) for row in zip(*grid.cells, strict=True)]
        parts = {"speed": grid.down, "torque": grid.across, "value": turned}
    units = units_in(re.sub(r"\\|(?<=m)/", " ", grid.captions))
    for name, quantity in PARTS.items():
        parts[unit_key(name)] = entry.find(unit_key(name)).value or _stated_unit(units, quantity)
    children = {name: replace(entry.find(name), value=part) for name, part in parts.items()}
    speeds, torques, values = _from_lists(replace(entry, value=children))
    # No motor has more newton metres than rpm.
    if torques.max() > speeds.max() * 30 / np.pi:
        raise file.error(
            r"seems to have speeds down its side. If so, put `rpm \ Nm` in its corner."
        )
    return speeds, torques, values


def _from_columns(entry: Entry) -> Points:
    columns = Columns(entry, list(PARTS))
    speeds, torques, values = (columns.numbers(*part) for part in PARTS.items())
    check_speed_unit(entry.find("speed"), speeds.max(), columns.has_unit("speed"))
    return speeds, torques, values


def _gridded(entry: Entry, points: Points) -> EfficiencyMap:
    (speeds, across), (torques, down) = (
        np.unique(axis, return_inverse=True) for axis in points[:2]
    )
    if len(speeds) * len(torques) > MOST_CELLS:
        raise entry.error(f"its speeds and torques make a grid of over {MOST_CELLS:,} cells")
    values, measured = np.zeros((len(torques), len(speeds))), points[2] > 0
    values[down[measured], across[measured]] = points[2][measured]
    if not measured.any():
        raise entry.error("has no efficiency above 0")
    if (clashes := measured & (values[down, across] != points[2])).any():
        speed, torque = (axis[clashes.argmax()] for axis in points[:2])
        raise entry.error(f"has two efficiencies at {speed:g} rad/s and {torque:g} N m")
    if not values.all():
        from scipy.ndimage import distance_transform_edt

        nearest = distance_transform_edt(values == 0, return_distances=False, return_indices=True)
        values = values[tuple(nearest)]
    return EfficiencyMap(speeds, torques, values)


def read_efficiency_map(entry: Entry) -> EfficiencyMap:
    """A cell that is blank or 0 takes the value of the nearest measured one, counted in cells."""
    given = entry.children(MAP_KEYS)
    if "file" not in given:
        return _gridded(entry, _from_lists(entry))
    if given.keys() & PARTS.keys():
        return _gridded(entry, _from_columns(entry))
    return _gridded(entry, _from_grid(entry, given["file"]))
