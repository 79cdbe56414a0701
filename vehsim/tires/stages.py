"""The order of a tire fit: each force in pure slip, and then what combined slip does to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..config.tire.section import foreign_coefficients
from ..declarations.block import Array
from ..declarations.keys import COEFFICIENT
from ..kernels.tire.cells import interpreted_tire
from ..kernels.tire.forces import all_forces, cornering_fx
from ..kernels.tire.magic_formula import curve_force, lateral_curve, pure_fx
from .problem import Unknown
from .rig.quantities import CONDITIONS, FORCES, OTHER_SLIP, SLIP_OF, Rows, take
from .rig.set_points import is_varied, shows_curvature
from .rig.sweeps import LEAST_ROWS, PURE, Sweep, pure_and_combined
from .terms import COMBINED, Terms, pure_starts

# A slip that spans less than this is held, not swept.
ONE_SLIP = 0.01
# Data cover a side of a curve if they go this share as far there as on the other.
ONE_SIDED = 0.2
# Rows outside any sweep make a stage of their own only if they are this share of a force's data.
_LEAST_SHARE = 0.1
_ROUNDING = 1e-9
# Held slips that trace a curve. Mz turns over at a small angle, and could do anything between few.
_LEAST_HELD_SLIPS = {"fx": 3, "fy": 3, "mz": 6}


def forces_at(
    force: str, coefficients: Mapping[str, Any], version: str, rows: Mapping[str, Any], pure: bool
) -> Any:
    """The kernels, run on NumPy arrays so that each row and each trial has its own tire."""
    values = {COEFFICIENT + name: value for name, value in coefficients.items()}
    values |= {"tire.camber": rows["gamma"], "tire.pressure": rows.get("pressure", 0.0)}
    tire = interpreted_tire(values | {"tire.model": "mf52", "tire.version": version})
    fz, kappa, alpha = rows["fz"], rows["kappa"], rows["alpha"]
    if force == "fx":
        return pure_fx(tire, fz, kappa) if pure else cornering_fx(tire, fz, kappa, alpha)
    if force == "fy" and pure:
        return curve_force(lateral_curve(tire, fz, alpha, tire.camber))
    return all_forces(tire, fz, 0.0 if pure else kappa, alpha)[FORCES.index(force)]


@dataclass(frozen=True)
class Stage:
    """Some of one force's coefficients, and the rows that they are fitted to."""

    force: str
    rows: Rows
    fits_curve: bool
    fits_weighting: bool
    """With both, the data have no pure slip. With no weighting, the other slip has one value."""

    @property
    def name(self) -> str:
        return self.force if self.fits_curve else f"{self.force}_combined"

    @property
    def as_measured(self) -> Rows:
        """With the rig's own slips, where `rows` has those that the tire felt."""
        return self.rows | {slip: self.rows[f"measured_{slip}"] for slip in OTHER_SLIP}

    @property
    def is_off_axis(self) -> bool:
        """Whether a curve is fitted as if pure, at one value of the other slip that is not 0."""
        other = abs(self.rows[OTHER_SLIP[SLIP_OF[self.force]]])
        return not self.fits_weighting and bool(np.median(other) > 2 * PURE)

    @cached_property
    def varied(self) -> set[str]:
        """The conditions that vary; `fz²` if the load takes three values; and the slip's `side`."""
        names = {n for n in CONDITIONS if n in self.rows and is_varied(n, self.rows[n])}
        names |= {f"{name}²" for name in names if shows_curvature(name, self.rows[name])}
        slip = self.rows[SLIP_OF[self.force]]
        return names | (
            {"side"} if min(slip.max(), -slip.min()) > ONE_SIDED * abs(slip).max() else set()
        )

    def predict(self, coefficients: Mapping[str, Any], version: str, chosen: Any) -> Any:
        rows = take(self.rows, chosen)
        return forces_at(self.force, coefficients, version, rows, not self.fits_weighting)

    def _term_lists(self) -> list[list[Terms]]:
        weighting = COMBINED[self.force] if self.fits_weighting else []
        if not self.fits_curve:
            return [weighting]
        rows = self.rows
        if self.fits_weighting:
            other = abs(rows[OTHER_SLIP[SLIP_OF[self.force]]])
            rows = take(rows, other <= np.percentile(other, 30))
        starts = pure_starts(self.force, rows[SLIP_OF[self.force]], rows[self.force] / rows["fz"])
        return [[start[0], *weighting[:1], *start[1:], *weighting[1:]] for start in starts]

    def unknowns(self, version: str) -> tuple[list[dict[str, Unknown]], dict[str, float]]:
        """The starts, and the value of each term for which a quantity does not vary."""
        foreign, starts, unseen = foreign_coefficients(version), [], dict[str, float]()
        for term_list in self._term_lists():
            starts.append(start := dict[str, Unknown]())
            for terms in term_list:
                own = {name: u for name, u in terms.unknowns.items() if name not in foreign}
                if terms.needs <= self.varied:
                    start |= own
                else:
                    unseen |= {name: float(unknown.start) for name, unknown in own.items()}
        if self.force != "mz" and self.is_off_axis:
            # The weighting is then 1, so that the tire gives these data back at their own slips.
            unseen[f"RC{self.force[1].upper()}1"] = 1.0
        return starts, unseen


def _is_swept(force: str, values: Array, loose: Any, sweeps: list[Sweep]) -> bool:
    """Whether a slip takes enough values for a curve: in sweeps, from one to the next, or loose."""
    slip = SLIP_OF[force]
    if any(sweep.slip == slip for sweep in sweeps):
        return True
    if len({sweep.held[slip] for sweep in sweeps}) >= _LEAST_HELD_SLIPS[force]:
        return True
    if loose.sum() <= 3 * _LEAST_SHARE * len(values):
        return False
    low, high = np.percentile(values[loose], [2, 98])
    return bool(high - low > ONE_SLIP) and len(np.unique(values[loose])) >= 4


def _stages_of(force: str, rows: Rows, sweeps: list[Sweep], kept: Any) -> list[Stage]:
    slip, measured = SLIP_OF[force], kept & np.isfinite(rows[force])
    other, in_sweep = OTHER_SLIP[slip], np.zeros(len(kept), bool)
    pure, combined = (mask & measured for mask in pure_and_combined(rows, sweeps, slip))
    sweeps = [sweep for sweep in sweeps if measured[sweep.rows].any()]
    for sweep in sweeps:
        in_sweep[sweep.rows] = True
    used = pure | combined
    if not used.any() or not np.ptp(rows[force][used]):
        return []
    if not _is_swept(force, rows[slip][used], ~in_sweep[used], sweeps):
        return []

    # A computed grid has the whole curve at exactly 0, however few of its rows that is.
    exact = measured & (abs(rows[other]) < _ROUNDING)
    is_grid = len(np.unique(rows[slip][exact])) >= len(np.unique(rows[slip][used])) >= LEAST_ROWS
    if is_grid:
        pure, combined = exact, (combined | pure) & (abs(rows[other]) > PURE)

    def is_enough(mask: Any) -> bool:
        return bool((mask & in_sweep).any() or mask.sum() > _LEAST_SHARE * used.sum())

    if force != "fx":
        # Slip alone brings about a side force and a moment too.
        induced = measured & pure_and_combined(rows, sweeps, other)[0] & ~pure
        combined = combined | induced if is_enough(combined) else combined & False
    has_combined = is_enough(combined) and int(combined.sum()) >= LEAST_ROWS
    if is_grid or is_enough(pure & (abs(rows[slip]) > PURE)) or not has_combined:
        stages = [Stage(force, take(rows, pure), True, False)]
        return stages + [Stage(force, take(rows, combined), False, True)] * has_combined
    together = take(rows, pure | combined)
    return [Stage(force, together, True, is_varied(other, abs(together[other])))]


def plan_stages(rows: Rows, sweeps: list[Sweep], kept: Any) -> list[Stage]:
    """The stages that the kept rows allow, in the order in which each builds on the last."""
    stages: list[Stage] = []
    for force in FORCES:
        if force in rows and (force != "mz" or any(stage.force == "fy" for stage in stages)):
            stages += _stages_of(force, rows, sweeps, kept)
    has_fx = any(stage.force == "fx" for stage in stages)
    return [stage for stage in stages if has_fx or stage.name != "mz_combined"]
