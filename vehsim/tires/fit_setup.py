"""What holds throughout a tire fit: its version, its nominal values and the user's constraints."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..config.tire.section import foreign_coefficients
from ..declarations.coefficients import ALIGNING, COMBINED_FX, COMBINED_FY, PURE_FX, PURE_FY
from ..errors import InputError
from .fit import Bounds, Fixed
from .problem import Model, Unknown
from .regression import Estimate, by_known_name, constrained, estimate, rough_values
from .rig.set_points import commonest
from .stages import Stage

# Only its products with the Q and S coefficients count, so any radius gives the same Mz.
STAND_IN_RADIUS = 0.25
_TERMS = [*PURE_FX, *PURE_FY, *COMBINED_FX, *COMBINED_FY, *ALIGNING]
_NOMINALS = ["FNOMIN", "NOMPRES", "UNLOADED_RADIUS"]

Known = dict[str, float]


def _nominals(stages: list[Stage], held: Known) -> Known:
    curves = [stage.rows for stage in stages if stage.fits_curve]
    nominals = {"FNOMIN": float(f"{np.concatenate([rows['fz'] for rows in curves]).mean():.3g}")}
    if "pressure" in curves[0]:
        usual = commonest("pressure", np.concatenate([rows["pressure"] for rows in curves]))
        nominal = held.get("NOMPRES", round(usual, -3))
        if not usual / 10 < nominal < 10 * usual:
            raise InputError(f"NOMPRES is {nominal:g} Pa, and the data are at {usual:.3g} Pa")
        nominals |= dict.fromkeys(("NOMPRES", "INFLPRES"), nominal)
    if any(stage.force == "mz" for stage in stages):
        nominals["UNLOADED_RADIUS"] = STAND_IN_RADIUS
    return nominals


@dataclass(frozen=True)
class Setup:
    version: str
    held: Known
    bounds: dict[str, tuple[float, float]]
    notes: list[str]

    @classmethod
    def of(cls, stages: list[Stage], fixed: Fixed, bounds: Bounds) -> Self:
        held = {name: float(v) for name, v in by_known_name(fixed, _NOMINALS + _TERMS).items()}
        for name in _NOMINALS:
            if not held.get(name, 1) > 0:
                raise InputError(f"{name} must be above 0")
        limits, nominals, notes = by_known_name(bounds, _TERMS), _nominals(stages, held), []
        named = {name for name, value in held.items() if value} | limits.keys()
        is_6 = any("pressure" in stage.varied for stage in stages)
        version = "6.1" if is_6 or named & foreign_coefficients("5.2") else "5.2"
        if foreign := sorted(named & foreign_coefficients(version)):
            raise InputError(f"{foreign[0]} is not in Magic Formula {version}, which this fit is")
        if "UNLOADED_RADIUS" in nominals.keys() - held.keys():
            notes.append(
                "UNLOADED_RADIUS is a stand-in, which Mz does not depend on. For other programs, "
                "give the real one, as in `--fix UNLOADED_RADIUS=0.26`."
            )
        return cls(version, nominals | held, limits, notes)

    def _pose(self, stage: Stage, known: Known) -> tuple[Model, list[dict[str, Unknown]], Known]:
        """A stage's model and starts, and the terms that its data cannot show."""
        starts, unseen = stage.unknowns(self.version)
        unseen = {name: value for name, value in unseen.items() if name not in self.held}
        given = known | unseen
        return (
            lambda free, rows: stage.predict(given | free, self.version, rows),
            [constrained(start, self.held, self.bounds) for start in starts],
            unseen,
        )

    def rough(self, stage: Stage, known: Known) -> Known:
        model, starts, unseen = self._pose(stage, known)
        return unseen | (rough_values(model, stage.rows[stage.force], starts) if starts[0] else {})

    def estimate(self, stage: Stage, known: Known) -> Estimate:
        model, starts, unseen = self._pose(stage, known)
        found = Estimate({}, {}, [], [], {})
        if starts[0]:
            found = estimate(model, stage.rows[stage.force], starts, stage.rows["fz"])
        return Estimate(
            found.values | unseen,
            found.uncertainty | dict.fromkeys(unseen, np.inf),
            [*found.undetermined, *unseen],
            [*found.unfitted, *unseen],
            found.on_bound,
        )
