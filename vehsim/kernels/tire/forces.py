"""One tire's forces, whatever its model. The car and the tire library both call these."""

import math

from ...declarations.parameters import SURFACES
from ..jit import inlined_kernel, kernel
from ..lanes.maths import TINY
from ..lanes.primitives import select, spread
from .block import BRUSH, CONSTANT, PEAK, TireBlock
from .brush import brush_forces, prepare_brush
from .curve import curve_angle, normalised_slips, shared_force
from .magic_formula import (
    aligning_moment,
    curve_force,
    curve_peak_place,
    induced_fy,
    lateral_curve,
    load_change,
    longitudinal_curve,
    on_line,
    prepare_magic_formula,
    pure_fx,
    weighting_x,
    weighting_y,
)

DRY_C, DRY_E = SURFACES["dry"]["C"], SURFACES["dry"]["E"]
# B·κ at the peak of the dry curve.
DRY_PEAK_PLACE = 1.8019439934


@kernel
def _hold_curve(tire: TireBlock, b: float, c: float, d: float, e: float) -> None:
    """Constant coefficients are a Magic Formula with no load sensitivity."""
    p = tire.coefficients
    p.FNOMIN, p.PCX1, p.PDX1, p.PEX1, p.PKX1 = 1.0, c, d, e, b * c * d


@kernel
def prepare_tire(tire: TireBlock) -> None:
    """Call again after a change of camber, road friction or a constant tire's coefficients."""
    if tire.kind == BRUSH:
        prepare_brush(tire)
        return
    if tire.kind == CONSTANT:
        _hold_curve(tire, tire.B.now, tire.C.now, tire.D.now, tire.E.now)
    elif tire.kind == PEAK:
        friction = tire.peak_force / tire.rated_load
        _hold_curve(tire, DRY_PEAK_PLACE / tire.peak_slip, DRY_C, friction, DRY_E)
    nominal = tire.coefficients.NOMPRES
    known = (nominal > 0.0) & (tire.pressure > 0.0)
    tire.pressure_change = select(known, tire.pressure / select(known, nominal, 1.0) - 1.0, 0.0)
    prepare_magic_formula(tire)


@kernel
def peak_fx(tire: TireBlock, fz: float) -> float:
    if tire.kind == BRUSH:
        return tire.friction * tire.road_friction * fz
    return abs(on_line(tire.friction_x, load_change(tire, fz)) * fz)


@kernel
def depends_on_speed(tire: TireBlock) -> bool:
    """Other than through its slip."""
    return tire.has_shifts or tire.kind == BRUSH


@kernel
def past_peak(tire: TireBlock, fz: float, kappa: float) -> float:
    """Above 0 beyond the peak of Fx in pure slip. A brush tire has none."""
    if tire.kind == BRUSH:
        return spread(-1.0, fz)
    b, c, _, e, slip, _ = longitudinal_curve(tire, fz, kappa)
    return abs(curve_angle(b * slip, c, e)) - math.pi / 2


@kernel
def load_sensitivity(tire: TireBlock, fz: float) -> float:
    """Roughly how far Fx is from proportional to load: 0 if it is, and 1 if it ignores the load."""
    if tire.kind == BRUSH:
        return 1.0
    p = tire.coefficients
    change = abs(p.PDX2 / (p.PDX1 + TINY)) + abs(p.PKX2 / (p.PKX1 + TINY)) + abs(p.PKX3)
    change += abs(p.PEX2) + abs(p.PEX3) + abs(p.PHX2 * p.PKX1) + abs(p.PVX2)
    return change * fz * tire.per_nominal_load


@inlined_kernel
def straight_fx(tire: TireBlock, fz: float, kappa: float) -> float:
    """Fx with no slip angle."""
    if tire.kind == BRUSH:
        return brush_forces(tire, fz, kappa, spread(0.0, kappa))[0]
    return pure_fx(tire, fz, kappa)


@kernel
def _normalised(
    tire: TireBlock, fz: float, kappa: float, alpha: float
) -> tuple[float, float, float, float]:
    peak_kappa = curve_peak_place(longitudinal_curve(tire, fz, kappa))
    peak_alpha = curve_peak_place(lateral_curve(tire, fz, alpha, tire.camber))
    return normalised_slips(kappa, alpha, peak_kappa, peak_alpha)


@kernel
def _shared_fx(tire: TireBlock, fz: float, kappa: float, share: float) -> float:
    return shared_force(pure_fx(tire, fz, spread(0.0, kappa)), pure_fx(tire, fz, kappa), share)


@kernel
def cornering_fx(tire: TireBlock, fz: float, kappa: float, alpha: float) -> float:
    """Fx in combined slip."""
    if tire.kind == BRUSH:
        return brush_forces(tire, fz, kappa, alpha)[0]
    if tire.has_weighting:
        return weighting_x(tire, fz, kappa, alpha) * pure_fx(tire, fz, kappa)
    kappa_read, _, share, _ = _normalised(tire, fz, kappa, alpha)
    return _shared_fx(tire, fz, kappa_read, share)


@kernel
def all_forces(
    tire: TireBlock, fz: float, kappa: float, alpha: float
) -> tuple[float, float, float]:
    """Fx, Fy and Mz in combined slip. The brush model has no moment."""
    if tire.kind == BRUSH:
        fx, fy, _ = brush_forces(tire, fz, kappa, alpha)
        return fx, fy, spread(0.0, fz)
    fx, level = cornering_fx(tire, fz, kappa, alpha), spread(0.0, tire.camber)
    lateral = lateral_curve(tire, fz, alpha, tire.camber)
    if tire.has_weighting:
        weight = weighting_y(tire, fz, kappa, alpha)
        trailing_fy = weight * curve_force(lateral)
        fy = trailing_fy + induced_fy(tire, fz, kappa, alpha, lateral[2])
        if tire.is_version_6:
            trailing_fy = weight * curve_force(lateral_curve(tire, fz, alpha, level))
    else:
        _, alpha_read, _, share = _normalised(tire, fz, kappa, alpha)
        fy = trailing_fy = _shared_fy(tire, fz, alpha_read, tire.camber, share)
        if tire.is_version_6:
            trailing_fy = _shared_fy(tire, fz, alpha_read, level, share)
    return fx, fy, aligning_moment(tire, fz, kappa, alpha, lateral, (fx, fy, trailing_fy))


@kernel
def _shared_fy(tire: TireBlock, fz: float, alpha: float, gamma: float, share: float) -> float:
    unslipped = curve_force(lateral_curve(tire, fz, spread(0.0, alpha), gamma))
    return shared_force(unslipped, curve_force(lateral_curve(tire, fz, alpha, gamma)), share)
