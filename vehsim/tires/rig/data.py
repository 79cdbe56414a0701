"""Measured tire forces, from any number of files, in ISO axes and SI."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from .files import RigFile, Source, read_rig_file
from .quantities import FORCES, UNITS, Rows, check_quantities, take
from .set_points import steady
from .where import Where

Data = Source | Sequence[Source]

_FLIPPED_IN_SAE = ("fz", "alpha", "fy", "mz")
# Beyond these, a column cannot be in SI.
_MOST_IN_SI = {"kappa": (3, "%"), "alpha": (1.6, "deg"), "gamma": (0.9, "deg")}
_LEAST_PASCALS, _LEAST_KILOPASCALS = 2000, 45
# Below this share of the high loads the tire is off the belt, and of the high speeds it stands.
UNLOADED, STANDING = 0.05, 0.1
FREE_ROLLING = 0.06


@dataclass(frozen=True)
class Rig:
    files: list[str]
    rows: Rows
    """With `file`, an index into `files`, and `row`. A force is NaN where it was not measured."""
    notes: list[str]


def _assume_consortium_units(files: list[RigFile]) -> list[str]:
    """SA, IA and P that state no unit are in deg, deg and kPa, once any is seen not to be in SI."""

    def unitless(**headings: str) -> list[tuple[RigFile, str]]:
        return [
            (file, quantity)
            for file in files
            for quantity, heading in headings.items()
            if quantity in file.unitless and file.headings[quantity].lower() == heading
        ]

    assumed = [
        (file, name, 1e3, "kPa")
        for file, name in unitless(pressure="p")
        if _LEAST_KILOPASCALS < np.median(file.rows[name]) < _LEAST_PASCALS
    ]
    angles = unitless(alpha="sa", gamma="ia")
    too_large = (abs(file.rows[name]).max() > _MOST_IN_SI[name][0] for file, name in angles)
    if assumed or any(too_large) or any(file.in_degrees for file in files):
        assumed[:0] = [(file, name, np.pi / 180, "deg") for file, name in angles]
    for file, name, factor, _ in assumed:
        file.rows[name] = file.rows[name] * factor
    words = dict.fromkeys(f"{file.headings[name]} in {unit}" for file, name, _, unit in assumed)
    note = f"With no unit stated, these are read as the test consortium's: {', '.join(words)}."
    return [f"{note} `--unit` gives others."] if words else []


def _check_units(file: RigFile) -> None:
    for name in sorted(file.unitless):
        most, unit = _MOST_IN_SI.get(name, (np.inf, "kPa"))
        largest = abs(file.rows[name]).max()
        if largest > most or (name == "pressure" and largest < _LEAST_PASCALS):
            raise InputError(
                f"{file.name}: {file.headings[name]} reaches {largest:g}. Give its unit, as in "
                f"`--unit {name}={unit}`, and that of any other column that is not in SI."
            )


def _turn_to_iso(file: RigFile, axes: str) -> None:
    rows = file.rows
    if axes == "sae":
        rows.update({name: -rows[name] for name in _FLIPPED_IN_SAE if name in rows})
    if "fz" in rows and rows["fz"].mean() < 0:
        raise InputError(
            f"{file.name}: Fz is {'positive' if axes == 'sae' else 'negative'} under load. Which "
            "axis convention is the data in? Give `--axes sae` if z is down, `--axes iso` if up."
        )


def _allow_for_loaded_radius(files: list[RigFile]) -> list[str]:
    """SR is a slip on the loaded radius. It is not 0 even in a run that only corners."""
    notes = []
    for file in files:
        if file.headings.get("kappa", "").lower() == "sr":
            slip, angle = file.rows["kappa"], file.rows.get("alpha", np.zeros(1))
            if np.percentile(abs(slip), 95) < FREE_ROLLING < np.ptp(angle):
                file.rows["kappa"] = np.zeros(len(slip))
            else:
                notes = [
                    "Slip is read from SR, which rests on the loaded radius and so is not 0 in "
                    "free rolling. PHX1 and PHX2 take up that offset."
                ]
    return notes


def _rolling_rows(rows: Rows) -> Rows:
    """The rows in which the tire rolls under load."""
    kept = np.ones(len(rows["row"]), bool)
    if "fz" in rows:
        least = max(0, UNLOADED * np.percentile(rows["fz"], 95))
        kept &= np.minimum(rows["fz"], steady(rows["fz"], least)) > least
    if "speed" in rows:
        kept &= abs(rows["speed"]) >= STANDING * np.percentile(abs(rows["speed"]), 95)
    return take(rows, kept)


def _joined(files: list[RigFile], parts: list[Rows]) -> Rows:
    """One table. A slip or camber that a file lacks is 0."""
    rows = {"file": np.repeat(np.arange(float(len(parts))), [len(part["row"]) for part in parts])}
    for name in ("row", *UNITS):
        lacking = [file.name for file, part in zip(files, parts, strict=True) if name not in part]
        if name == "speed" or len(lacking) == len(parts):
            continue
        if lacking and name in ("fz", "pressure"):
            raise InputError(
                f"{lacking[0]} has no column {name}, and another file has. "
                f"Add it, or name it: `--column {name}=NAME`."
            )
        filler = np.nan if name in FORCES else 0.0
        rows[name] = np.concatenate([p.get(name, np.full(len(p["row"]), filler)) for p in parts])
    return rows


def read_rig(
    data: Data,
    forces: Sequence[str],
    axes: str | None = None,
    units: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    where: str | Sequence[str] | None = None,
    *,
    in_si: bool = True,
) -> Rig:
    """Without `in_si`, a column that states no unit keeps its numbers, however large."""
    units, names = units or {}, columns or {}
    check_quantities(units, "units")
    check_quantities(names, "columns")
    if (axes := (axes or "iso").lower()) not in ("iso", "sae"):
        raise InputError(f"axes = {axes}: must be iso or sae")
    tests = [Where.parse(text) for text in ([where] if isinstance(where, str) else where or ())]
    wanted = [name for name in UNITS if name in forces or name not in FORCES]
    sources: Any = data if isinstance(data, list | tuple) else [data]
    files = [
        read_rig_file(source, f"table {i}", wanted, units, names, tests)
        for i, source in enumerate(sources, 1)
    ]
    if not files:
        raise InputError("name a file of rig data")
    for quantity, error in files[0].unmatched.items():
        if all(quantity in file.unmatched for file in files):
            raise error
    if not (files := [file for file in files if len(file.rows["row"])]):
        conditions = " and ".join(test.text for test in tests)
        raise InputError(
            f"no row has {conditions}. Numbers are in the file's own units and signs."
            if tests
            else "the data has no rows with a force, and a number in each of the other columns"
        )
    for file in files:
        _turn_to_iso(file, axes)
    notes = _assume_consortium_units(files) if in_si else []
    for file in files if in_si else ():
        _check_units(file)
    notes += _allow_for_loaded_radius(files)
    parts = [_rolling_rows(file.rows) for file in files]
    return Rig([file.name for file in files], _joined(files, parts), notes)
