"""The Magic Formula in steady state: versions 5.2 and PAC2002, 6.1 and 6.2.

ISO axes, SI units; symbols as in Pacejka, Tire and Vehicle Dynamics, ch. 4. The equations are 6.1's
with 5.2's camber terms kept: each version leaves the other's coefficients at their neutral values.
"""

import math

from ..jit import inlined_kernel, kernel
from ..lanes.maths import TINY, atan, cos, exp, sign, sin
from ..lanes.primitives import fma, minimum, select, sqrt
from .block import Line, TireBlock
from .curve import curve_angle, peak_place

# Keeps slip stiffness finite for any coefficient and load.
LARGEST_EXPONENT = 100.0

Curve = tuple[float, float, float, float, float, float]
"""B, C, D, E, the shifted slip, and S_V."""


@kernel
def _set_line(line: Line, nominal: float, per_load_change: float, scale: float) -> None:
    line.nominal, line.per_load_change = nominal * scale, per_load_change * scale


@kernel
def on_line(line: Line, dfz: float) -> float:
    return fma(line.per_load_change, dfz, line.nominal)


@kernel
def prepare_magic_formula(tire: TireBlock) -> None:
    """Gather the factors that depend on neither load nor slip."""
    p, dpi = tire.coefficients, tire.pressure_change
    gx = tire.camber * p.LGAX
    tire.per_nominal_load = 1.0 / (p.FNOMIN * p.LFZO)
    pressure_factor = 1.0 + dpi * (p.PPX3 + p.PPX4 * dpi)
    friction = pressure_factor * (1.0 - p.PDX3 * gx * gx) * p.LMUX * tire.road_friction
    stiffness = (1.0 + dpi * (p.PPX1 + p.PPX2 * dpi)) * p.LKX
    _set_line(tire.friction_x, p.PDX1, p.PDX2, friction)
    _set_line(tire.stiffness_x, p.PKX1, p.PKX2, stiffness)
    _set_line(tire.shift_x, p.PHX1, p.PHX2, p.LHX)
    _set_line(tire.offset_x, p.PVX1, p.PVX2, p.LVX * p.LMUX * tire.road_friction)
    tire.shape_x = p.PCX1 * p.LCX
    tire.driving_curvature, tire.braking_curvature = (1.0 - p.PEX4) * p.LEX, (1.0 + p.PEX4) * p.LEX


@kernel
def load_change(tire: TireBlock, fz: float) -> float:
    return fma(fz, tire.per_nominal_load, -1.0)


@kernel
def longitudinal_curve(tire: TireBlock, fz: float, kappa: float) -> Curve:
    p, dfz = tire.coefficients, load_change(tire, fz)
    # The branches come first, so that few values have to be saved across them.
    c, mu = tire.shape_x, on_line(tire.friction_x, dfz)
    b = on_line(tire.stiffness_x, dfz) / fma(c, mu, TINY)
    if tire.has_exponent:
        b = b * exp(minimum(LARGEST_EXPONENT, p.PKX3 * dfz))
    kx, sv = kappa, 0.0
    if tire.has_shifts:
        kx = fma(on_line(tire.shift_x, dfz), tire.shift_scale, kappa)
        sv = fz * on_line(tire.offset_x, dfz) * tire.shift_scale
    side = select(kx < 0.0, tire.braking_curvature, tire.driving_curvature)
    e = minimum(1.0, fma(fma(p.PEX3, dfz, p.PEX2), dfz, p.PEX1) * side)
    return b, c, mu * fz, e, kx, sv


@kernel
def curve_force(curve: Curve) -> float:
    b, c, d, e, x, sv = curve
    return fma(d, sin(curve_angle(b * x, c, e)), sv)


@kernel
def curve_peak_place(curve: Curve) -> float:
    return peak_place(curve[0], curve[1], curve[3])


@inlined_kernel
def pure_fx(tire: TireBlock, fz: float, kappa: float) -> float:
    return curve_force(longitudinal_curve(tire, fz, kappa))


@kernel
def cornering_stiffness(tire: TireBlock, fz: float, gamma: float) -> float:
    p, dpi = tire.coefficients, tire.pressure_change
    gy, nominal = gamma * p.LGAY, p.FNOMIN * p.LFZO
    load_at_peak = nominal * (p.PKY2 + p.PKY5 * gy * gy) * (1.0 + p.PPY2 * dpi)
    shape = sin(p.PKY4 * atan(fz / (load_at_peak + TINY)))
    return p.PKY1 * nominal * (1.0 + p.PPY1 * dpi) * (1.0 - p.PKY3 * abs(gy)) * shape * p.LKY


@kernel
def lateral_curve(tire: TireBlock, fz: float, alpha: float, gamma: float) -> Curve:
    p, dfz, dpi = tire.coefficients, load_change(tire, fz), tire.pressure_change
    gy, lmuy = gamma * p.LGAY, p.LMUY * tire.road_friction
    ky = cornering_stiffness(tire, fz, gamma)
    camber_sv = fz * (p.PVY3 + p.PVY4 * dfz) * gy * p.LKYC * lmuy
    sv = fz * (p.PVY1 + p.PVY2 * dfz) * p.LVY * lmuy + camber_sv
    sh = (p.PHY1 + p.PHY2 * dfz) * p.LHY + p.PHY3 * gy
    if tire.is_version_6:
        camber_force = fz * (p.PKY6 + p.PKY7 * dfz) * (1.0 + p.PPY5 * dpi) * p.LKYC * gy
        sh = sh + (camber_force - camber_sv) / (ky + TINY)
    ay = alpha + sh * tire.shift_scale
    c = p.PCY1 * p.LCY
    pressure_factor = 1.0 + dpi * (p.PPY3 + p.PPY4 * dpi)
    d = fz * (p.PDY1 + p.PDY2 * dfz) * pressure_factor * (1.0 - p.PDY3 * gy * gy) * lmuy
    side = 1.0 + p.PEY5 * gy * gy - (p.PEY3 + p.PEY4 * gy) * select(ay < 0.0, -1.0, 1.0)
    e = minimum(1.0, (p.PEY1 + p.PEY2 * dfz) * side * p.LEY)
    return ky / fma(c, d, TINY), c, d, e, ay, sv * tire.shift_scale


@kernel
def _cos_atan(x: float) -> float:
    return 1.0 / sqrt(fma(x, x, 1.0))


@kernel
def _weighting(b: float, c: float, e: float, slip: float, shift: float) -> float:
    return cos(curve_angle(b * (slip + shift), c, e)) / cos(curve_angle(b * shift, c, e))


@kernel
def weighting_x(tire: TireBlock, fz: float, kappa: float, alpha: float) -> float:
    """G_x: the share of the pure Fx that a slip angle leaves."""
    p, gamma = tire.coefficients, tire.camber
    b = (p.RBX1 + p.RBX3 * gamma * gamma) * _cos_atan(p.RBX2 * kappa) * p.LXAL
    e = minimum(1.0, p.REX1 + p.REX2 * load_change(tire, fz))
    return _weighting(b, p.RCX1, e, alpha, p.RHX1)


@kernel
def weighting_y(tire: TireBlock, fz: float, kappa: float, alpha: float) -> float:
    """G_y: the share of the pure Fy that longitudinal slip leaves."""
    p, gamma, dfz = tire.coefficients, tire.camber, load_change(tire, fz)
    b = (p.RBY1 + p.RBY4 * gamma * gamma) * _cos_atan(p.RBY2 * (alpha - p.RBY3)) * p.LYKA
    e = minimum(1.0, p.REY1 + p.REY2 * dfz)
    return _weighting(b, p.RCY1, e, kappa, p.RHY1 + p.RHY2 * dfz)


@kernel
def induced_fy(tire: TireBlock, fz: float, kappa: float, alpha: float, dy: float) -> float:
    """S_Vyκ: the side force that longitudinal slip brings about."""
    p = tire.coefficients
    share = p.RVY1 + p.RVY2 * load_change(tire, fz) + p.RVY3 * tire.camber
    return dy * share * _cos_atan(p.RVY4 * alpha) * sin(p.RVY5 * atan(p.RVY6 * kappa)) * p.LVYKA


@kernel
def _equivalent_angle(angle: float, kappa_as_angle: float) -> float:
    tangent = sin(angle) / cos(angle)
    return atan(sqrt(tangent * tangent + kappa_as_angle * kappa_as_angle)) * sign(angle)


@kernel
def aligning_moment(
    tire: TireBlock,
    fz: float,
    kappa: float,
    alpha: float,
    lateral: Curve,
    forces: tuple[float, float, float],
) -> float:
    """Mz from `forces`: the combined Fx and Fy, and the part of Fy that acts on the trail."""
    p, dfz, dpi = tire.coefficients, load_change(tire, fz), tire.pressure_change
    fx, fy, trailing_fy = forces
    by, cy, dy, _, ay, svy = lateral
    bx, cx, dx, _, _, _ = longitudinal_curve(tire, fz, kappa)
    gz, radius, lmuy = tire.camber * p.LGAZ, p.UNLOADED_RADIUS, p.LMUY * tire.road_friction
    per_ky = 1.0 / (by * cy * dy + TINY)
    kappa_as_angle = kappa * bx * cx * dx * per_ky
    sharpening = p.LKY / (lmuy + TINY)

    at = alpha + p.QHZ1 + p.QHZ2 * dfz + (p.QHZ3 + p.QHZ4 * dfz) * gz
    bt = (p.QBZ1 + dfz * (p.QBZ2 + p.QBZ3 * dfz)) * (1.0 + p.QBZ4 * gz + p.QBZ5 * abs(gz))
    bt = bt * sharpening
    dt = fz * (p.QDZ1 + p.QDZ2 * dfz) * (1.0 - p.PPZ1 * dpi) * (1.0 + gz * (p.QDZ3 + p.QDZ4 * gz))
    side = 1.0 + (p.QEZ4 + p.QEZ5 * gz) * (2 / math.pi) * atan(bt * p.QCZ1 * at)
    et = minimum(1.0, (p.QEZ1 + dfz * (p.QEZ2 + p.QEZ3 * dfz)) * side)
    shape = cos(curve_angle(bt * _equivalent_angle(at, kappa_as_angle), p.QCZ1, et))
    trail = dt * (radius / p.FNOMIN) * p.LTR * shape

    br = p.QBZ9 * sharpening + p.QBZ10 * by * cy
    by_camber = (p.QDZ8 + p.QDZ9 * dfz) * (1.0 + p.PPZ2 * dpi) + (p.QDZ10 + p.QDZ11 * dfz) * abs(gz)
    dr = fz * radius * ((p.QDZ6 + p.QDZ7 * dfz) * p.LRES + by_camber * gz * p.LKZC) * lmuy
    residual = dr * _cos_atan(br * _equivalent_angle(ay + svy * per_ky, kappa_as_angle))

    arm = p.SSZ1 + p.SSZ2 * fy / p.FNOMIN + (p.SSZ3 + p.SSZ4 * dfz) * tire.camber
    return (residual - trail * trailing_fy) * cos(alpha) + radius * arm * p.LS * fx
