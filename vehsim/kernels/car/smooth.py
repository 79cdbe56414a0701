"""Smooth stand-ins for switches, so that the car's equations stay regular near rest."""

from ...declarations.powertrain import SlipControl
from ..jit import inlined_kernel, kernel
from ..lanes.maths import TINY, clip, moderate_exp
from ..lanes.primitives import any_of, copysign, fma, maximum, minimum

# m/s: friction turns round over this speed, and the tire's shifts fade in over the next.
CREEP_SPEED = 0.001
ROLLING_SPEED = 0.1


@kernel
def smooth_max(a: float, b: float, width: float) -> float:
    """max(a, b), rounded by a parabola where they are within width/2."""
    overlap = maximum(0.0, 0.5 * width - abs(a - b))
    if not any_of(overlap > 0.0):
        return maximum(b, a)
    return maximum(b, a) + overlap * overlap / fma(2.0, width, TINY)


@kernel
def smooth_max_slope(a: float, b: float, width: float) -> float:
    """How `smooth_max` changes with a."""
    return clip(0.5 + (a - b) / (width + TINY), 0.0, 1.0)


@kernel
def fade(u: float) -> float:
    """From 1 at u ≤ 0 to 0 at u ≥ 1, with no kink."""
    u = clip(u, 0.0, 1.0)
    return 1.0 - u * u * (3.0 - 2.0 * u)


@inlined_kernel
def within_slip(control: SlipControl, slip: float) -> float:
    return fade((slip - control.slip) / control.band)


@kernel
def saturation(u: float) -> float:
    """tanh(u)."""
    if not any_of(abs(u) < 20.0):
        return copysign(1.0, u)
    decay = moderate_exp(-2.0 * minimum(20.0, abs(u)))
    return copysign((1.0 - decay) / (1.0 + decay), u)


@inlined_kernel
def smooth_sign(speed: float) -> float:
    """The direction of motion."""
    return saturation(speed * (1 / CREEP_SPEED))


@kernel
def reverse_share(speed: float) -> float:
    """0 going forwards, 1 going backwards."""
    return 1.0 - fade(speed * (-1 / CREEP_SPEED))


@kernel
def moving(speed: float) -> float:
    """0 at rest, 1 from ROLLING_SPEED on."""
    return fade(1.0 - abs(speed) * (1 / ROLLING_SPEED))
