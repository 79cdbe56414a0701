"""What a fit's data could not show, in words."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..results.names import listed
from .fit import Series, title_of
from .rig.quantities import (
    CONDITIONS,
    FORCE_OF,
    OTHER_SLIP,
    SLIP_OF,
    WORD_OF,
    Rows,
    in_words,
    rounded,
)
from .rig.set_points import commonest, set_points
from .rig.sweeps import PURE
from .stages import ONE_SIDED, Stage

# A fit is poor if its RMSE is over this share of the largest value.
POOR_FIT = 0.1


def peak_notes(stage: Stage, pure_force: Callable[[Rows], Any]) -> list[str]:
    """The loads at which the fitted curve still rises where the data end."""
    rows, slip, force = stage.as_measured, SLIP_OF[stage.force], stage.force.capitalize()
    usual: dict[str, Any] = {n: commonest(n, rows[n]) for n in ("gamma", "pressure") if n in rows}
    usual[OTHER_SLIP[slip]], rising = 0.0, []
    loads, nearest = set_points("fz", rows["fz"])
    for i, load in enumerate(loads):
        slips = rows[slip][nearest == i]
        ends = np.array([slips.min(), slips.max()])
        ends = ends[abs(ends) >= ONE_SIDED * abs(ends).max()]
        inner, outer = abs(pure_force(usual | {"fz": load, slip: np.outer([0.999, 1], ends)}))
        if (outer > inner).all():
            rising.append(in_words("fz", load))
    if not rising:
        return []
    where = "" if len(rising) == len(loads) else f" at {listed(rising)}"
    return [
        f"The data never reach a peak of {force}{where}: they end at "
        f"{in_words(slip, abs(rows[slip]).max())}. The peak, and all beyond it, is a guess from "
        "the curve's shape."
    ]


def _held_notes(stages: list[Stage]) -> list[str]:
    held: dict[tuple[str, str], list[str]] = {}
    for stage in stages:
        for name in CONDITIONS:
            if name in stage.rows and name not in stage.varied:
                value = rounded(name, float(np.median(stage.rows[name])))
                forces = held.setdefault((WORD_OF[name], value), [])
                forces.append(stage.force.capitalize())
    return [
        f"The data for {listed(forces)} have one {word}, {value}, so how {word} acts is not fitted."
        for (word, value), forces in held.items()
    ]


def _slip_notes(stage: Stage) -> list[str]:
    slip, force, notes = SLIP_OF[stage.force], stage.force.capitalize(), []
    own, other = stage.rows[slip], abs(stage.rows[OTHER_SLIP[slip]])
    word = WORD_OF[OTHER_SLIP[slip]]
    if stage.fits_weighting and np.percentile(other, 1) > PURE:
        notes.append(
            f"The {word} is never 0 in the data for {force}, so pure {force} is extrapolated."
        )
    elif stage.fits_weighting:
        notes.append(f"Few rows are in pure slip, so pure {force} is inferred from combined slip.")
    elif stage.is_off_axis:
        at = in_words(OTHER_SLIP[slip], float(np.median(other)))
        notes.append(
            f"The {word} is never 0 in the data for {force}, and has one size. So the curve is "
            f"that at {at}, not the pure one, and how the {word} acts is not fitted."
        )
    if "side" not in stage.varied:
        side = "positive" if own.max() > -own.min() else "negative"
        notes.append(
            f"The data for {force} have only {side} {WORD_OF[slip]}, in ISO axes. "
            "The other side is a mirror image."
        )
    return notes


def misfit_notes(series: Mapping[str, Series]) -> list[str]:
    return [
        f"The RMSE of {title_of(name)} is over {POOR_FIT:.0%} of its largest value: see the figure."
        for name, each in series.items()
        if each.rmse > POOR_FIT * abs(each.measured).max()
    ]


def lag_notes(files: list[str], lags: Mapping[tuple[int, str], float]) -> list[str]:
    found = [
        f"{title_of(FORCE_OF[slip])} trails the {WORD_OF[slip]} by {lag:.2g} rows in {files[file]}"
        for (file, slip), lag in lags.items()
    ]
    return [f"{listed(found)}. The fit allows for that, but the RMSE includes it."] if lags else []


def coverage_notes(stages: list[Stage], measured: list[str]) -> list[str]:
    """What the data's ranges leave out. `measured` are the forces that have a column."""
    curves = [stage for stage in stages if stage.fits_curve]
    notes = _held_notes(curves) + [n for s in curves if s.force != "mz" for n in _slip_notes(s)]
    fitted = [stage.force for stage in curves]
    for force in measured:
        if force not in fitted:
            why = f"the data do not sweep the {WORD_OF[SLIP_OF[force]]}"
            why = "it needs Fy, and sweeps of the slip angle" if force == "mz" else why
            notes.append(f"{force.capitalize()} is not fitted: {why}.")
    weighted = [stage.force for stage in stages if stage.fits_weighting]
    plain = [force.capitalize() for force in fitted if force not in (*weighted, "mz")]
    if not weighted and len(plain) == 2 and not any(stage.is_off_axis for stage in curves):
        notes.append("The data have no combined slip, so the forces combine by normalised slip.")
    elif weighted and plain:
        notes.append(
            f"The data have no combined slip for {plain[0]}, so the other slip will not lessen it."
        )
    return notes
