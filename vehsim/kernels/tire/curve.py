"""The Magic Formula's general curve, and combined slip for any two such curves."""

import math

from ..jit import kernel
from ..lanes.maths import TINY, atan, cos, sin
from ..lanes.primitives import copysign, fma, maximum, minimum, select, sqrt

PEAK_ITERATIONS = 12


@kernel
def bent(u: float, e: float) -> float:
    """u − E·(u − atan u), in a form that holds for huge u at E = 1."""
    return fma(e, atan(u), (1.0 - e) * u)


@kernel
def curve_angle(u: float, c: float, e: float) -> float:
    """The angle whose sine is the curve, at u = B·x."""
    return c * atan(bent(u, e))


@kernel
def peak_place(b: float, c: float, e: float) -> float:
    """The x > 0 at which the curve peaks, or 1 if it is still rising there."""
    angle = (math.pi / 2) / maximum(1.0 + 1e-9, abs(c))
    target, last = sin(angle) / cos(angle), abs(b)
    # `bent` is concave for E > 0 and convex otherwise, so Newton's method closes in from one side.
    u = minimum(last, target)
    for _ in range(PEAK_ITERATIONS):
        u = minimum(last, u + (target - bent(u, e)) / (1.0 - e + e / fma(u, u, 1.0)))
    return select(last == 0.0, 1.0, u / (last + TINY))


@kernel
def normalised_slips(
    kappa: float, alpha: float, peak_kappa: float, peak_alpha: float
) -> tuple[float, float, float, float]:
    """Where to read each pure curve, and the share of each reading that acts."""
    along, across = abs(kappa / peak_kappa), abs(alpha / peak_alpha)
    total = sqrt(along * along + across * across)
    kappa_read = copysign(total * peak_kappa, kappa)
    alpha_read = copysign(total * peak_alpha, alpha)
    return kappa_read, alpha_read, along / (total + TINY), across / (total + TINY)


@kernel
def shared_force(unslipped: float, reading: float, share: float) -> float:
    """A combined force from `normalised_slips`. The force at no slip is not shared."""
    return unslipped + share * (reading - unslipped)
