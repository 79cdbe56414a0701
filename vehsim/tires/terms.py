"""The Magic Formula's coefficients as unknowns: their starts, sizes, bounds and needs.

Each list is in order of priority: of two that the data cannot tell apart, the first is fitted.
"""

from dataclasses import dataclass

import numpy as np

from ..declarations.block import Array
from ..errors import InputError
from .curve import Curve
from .fit_curve import CURVATURES, scout
from .problem import Unknown

# Each start's C, and the E to choose from. Pooled loads smear a curve so that it looks like E = 1,
# where the cap on E can trap a search. So only one start may begin there.
_SHAPES = ((1.25, (-3, -1, 0)), (1.55, (0.1,)), (1.85, CURVATURES))


@dataclass(frozen=True)
class Terms:
    unknowns: dict[str, Unknown]
    needs: frozenset[str]
    """The quantities that must vary in the data; with a ², over three values or more."""


def _over(needs: str = "", /, **unknowns: Unknown | float) -> Terms:
    """A bare number is the size of an optional term that starts at 0."""
    return Terms(
        {n: u if isinstance(u, Unknown) else _optional(0, u) for n, u in unknowns.items()},
        frozenset(needs.split()),
    )


def _optional(start: float, size: float, low: float = -np.inf, high: float = np.inf) -> Unknown:
    return Unknown(start, size, low, high, optional=True)


def _curve(start: Curve, axis: str) -> dict[str, Unknown]:
    return {
        # C up to 2 keeps the force's sign at any slip, so that the tire runs in a car.
        f"PC{axis}1": Unknown(start.C, 0.4, 1, 2),
        f"PD{axis}1": Unknown(start.D, 0.5, 0),
        f"PE{axis}1": Unknown(start.E, 1, -20, 1),
        f"PH{axis}1": _optional(0, 0.02),
        f"PV{axis}1": _optional(0, 0.1),
    }


def _longitudinal(start: Curve) -> list[Terms]:
    stiffness = start.B * start.C * start.D
    if stiffness < 0:
        raise InputError("Fx falls as slip rises, but both are positive when driving. Check signs.")
    return [
        _over(PKX1=Unknown(stiffness, stiffness / 2, 0), **_curve(start, "X")),
        _over("fz", PDX2=0.3, PKX3=0.5),
        _over("pressure", PPX3=0.5, PPX1=1),
        _over("pressure²", PPX4=1, PPX2=2),
        _over("gamma", PDX3=15),
        _over("side", PEX4=_optional(0, 0.5, -1, 1)),
        _over("fz", PHX2=0.01, PVX2=0.1, PEX2=1),
        _over("fz²", PKX2=stiffness / 2, PEX3=1),
    ]


def _lateral(start: Curve) -> list[Terms]:
    # With PKY2 = 2, the stiffness at the nominal load is 0.8·PKY1 times that load.
    stiffness = start.B * start.C * start.D / 0.8
    return [
        _over(PKY1=Unknown(stiffness, abs(stiffness) / 2), **_curve(start, "Y")),
        _over("fz", PDY2=0.3, PKY2=_optional(2, 1.5, 0.1, 50)),
        _over("pressure", PPY3=0.5, PPY1=1),
        _over("pressure²", PPY4=1),
        _over("gamma", PDY3=15, PHY3=0.1, PKY6=3, PVY3=1, PKY3=2),
        _over("side", PEY3=_optional(0, 0.5, -1, 1)),
        _over("fz", PHY2=0.01, PVY2=0.1, PEY2=1),
        _over("fz pressure", PPY2=1),
        _over("fz gamma", PKY7=2, PVY4=1, PKY5=100),
        _over("gamma side", PEY4=10),
        _over("gamma", PEY5=100),
        _over("gamma pressure", PPY5=1),
        _over("fz²", PKY4=_optional(2, 0.5, 1, 3)),
    ]


def _aligning(slope: float) -> list[Terms]:
    return [
        _over(
            QDZ1=Unknown(0.1, 0.1),
            QBZ1=Unknown(slope, 6, 0),
            QCZ1=Unknown(1.2, 0.4, 0.5, 3),
            QEZ1=_optional(0, 3, -20, 1),
            QHZ1=0.01,
            QDZ6=0.02,
        ),
        _over("fz", QDZ2=0.1, QBZ2=4, QDZ7=0.02),
        _over("pressure", PPZ1=1),
        _over("gamma", QDZ8=1, QHZ3=0.3, QDZ4=30, QBZ5=3),
        _over(QBZ9=_optional(10, 20, 0)),
        _over("side", QEZ4=0.5),
        _over("fz", QEZ2=2, QHZ2=0.01),
        _over("fz²", QBZ3=3, QEZ3=2),
        _over("fz gamma", QDZ9=0.5, QHZ4=0.3),
        _over("gamma", QDZ3=2, QBZ4=2, QDZ10=5),
        _over("gamma side", QEZ5=10),
        _over("gamma pressure", PPZ2=1),
        _over("fz gamma", QDZ11=5),
    ]


def _weighting(axis: str) -> dict[str, Unknown]:
    return {
        f"RB{axis}1": Unknown(12, 10, 0),
        # It enters as its square, so that it has no slope at 0 and no use for a sign.
        f"RB{axis}2": Unknown(8, 10),
        f"RC{axis}1": _optional(1, 0.2, 0.5, 1.5),
        f"RH{axis}1": _optional(0, 0.02),
        f"RE{axis}1": _optional(0, 1, -20, 1),
    }


COMBINED = {
    "fx": [_over(**_weighting("X")), _over("fz", REX2=1), _over("gamma", RBX3=1000)],
    "fy": [
        _over(**_weighting("Y"), RBY3=0.05, RVY1=0.1),
        _over("fz", REY2=1, RHY2=0.02, RVY2=0.1),
        _over("gamma", RVY3=1, RBY4=1000),
        _over(RVY4=_optional(10, 30), RVY6=_optional(10, 15), RVY5=_optional(1.9, 1)),
    ],
    "mz": [_over(SSZ1=0.05, SSZ2=0.1), _over("gamma", SSZ3=1), _over("fz gamma", SSZ4=0.5)],
}


def pure_starts(force: str, slip: Array, per_load: Array) -> list[list[Terms]]:
    """Several starts for a force's pure curve."""
    if force == "mz":
        return [_aligning(slope) for slope in (6, 14)]
    terms_from = _longitudinal if force == "fx" else _lateral
    return [terms_from(scout(slip, per_load, *shape)) for shape in _SHAPES]
