"""Elementary functions for lanes, good to a few ulp: range reduction and a polynomial.

`scripts/fit_polynomials.py` prints the coefficients.
"""

import math

import numpy as np

from ..jit import in_place_of, inlined_kernel, kernel
from .primitives import (
    alternating,
    any_of,
    copysign,
    fma,
    maximum,
    minimum,
    polynomial,
    power_of_two,
    rint,
    select,
)

# fmt: off
ATAN_TAIL = (
    -0.3333333333333325, 0.19999999999898407, -0.1428571426609662, 0.11111109636534361,
    -0.09090852557176049, 0.0769105515839315, -0.06649613695291669, 0.05736332165907643,
    -0.04483334622272886, 0.02275052699336167,
)
SIN_TAIL = (
    -0.16666666666666666, 0.008333333333333316, -0.00019841269841254974, 2.7557319219163234e-06,
    -2.5052107616996182e-08, 1.6058977312464087e-10, -7.643970296798572e-13, 2.7314447669863995e-15,
)
EXP_TAIL = (
    0.5000000000000001, 0.16666666666666669, 0.041666666666624164, 0.008333333333330065,
    0.0013888888917196719, 0.00019841269863040545, 2.4801521322368692e-05, 2.7557268480310024e-06,
    2.7620075879983367e-07, 2.5100375832561234e-08,
)
# fmt: on

# Each constant in two parts: its nearest float, and what that leaves out.
PI, PI_REST = math.pi, 1.2246467991473532e-16
LN2, LN2_REST = math.log(2), 2.3190468138462996e-17
TAN_EIGHTH_PI = math.tan(math.pi / 8)

# Added to a denominator that may be exactly 0, where the quotient is then multiplied by 0.
TINY = 1e-30


@in_place_of(np.arctan)
def atan(x: float) -> float:
    """From the nearest multiple of π/4, whose sine and cosine are as `side` to `near`."""
    side = select(abs(x) > TAN_EIGHTH_PI, copysign(1.0, x), 0.0)
    is_far = abs(x) > 1 / TAN_EIGHTH_PI
    near = select(is_far, 0.0, 1.0)
    t = (select(is_far, 0.0, x) - side) / fma(side, x, near)
    square, rough = t * t, fma(side, fma(near, -PI / 4, PI / 2), t)
    return fma(t * square, polynomial(square, ATAN_TAIL), rough)


@kernel
def _sin_past(x: float, multiple: float, half_turns: float) -> float:
    """sin(x − multiple·π) · (−1)^half_turns, where that angle is within ±π/2."""
    r = alternating(fma(multiple, -PI_REST, fma(multiple, -PI, x)), half_turns)
    square = r * r
    return fma(r * square, polynomial(square, SIN_TAIL), r)


@in_place_of(np.sin)
def sin(x: float) -> float:
    """For |x| up to 1e14, past which a float no longer resolves the angle."""
    half_turns = rint(x * (1 / PI))
    return _sin_past(x, half_turns, half_turns)


@in_place_of(np.cos)
def cos(x: float) -> float:
    half_turns = rint(fma(x, 1 / PI, 0.5))
    return _sin_past(x, half_turns - 0.5, half_turns)


@inlined_kernel
def _exp_near_zero(r: float) -> float:
    return 1.0 + fma(r * r, polynomial(r, EXP_TAIL), r)


@inlined_kernel
def _exp_and_doublings(x: float) -> tuple[float, float]:
    doublings = rint(x * (1 / LN2))
    return _exp_near_zero(fma(doublings, -LN2_REST, fma(doublings, -LN2, x))), doublings


@inlined_kernel
def moderate_exp(x: float) -> float:
    """For |x| up to 700."""
    mantissa, doublings = _exp_and_doublings(x)
    return mantissa * power_of_two(doublings)


@in_place_of(np.exp)
def exp(x: float) -> float:
    # The rest would give the same bits, with no doublings.
    if not any_of(abs(x) > 0.49 * LN2):
        return _exp_near_zero(x)
    mantissa, doublings = _exp_and_doublings(minimum(710.0, maximum(-746.0, x)))
    # Two factors, so that overflow and gradual underflow come out right.
    half = rint(0.5 * doublings)
    return mantissa * power_of_two(half) * power_of_two(doublings - half)


@kernel
def sign(x: float) -> float:
    return select(x == 0.0, 0.0, copysign(1.0, x))


@kernel
def clip(x: float, low: float, high: float) -> float:
    return minimum(high, maximum(low, x))
