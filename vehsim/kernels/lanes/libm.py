"""The C library's functions, called lane by lane: slower than `maths`, but with Python's bits."""

from typing import cast

import numpy as np
from llvmlite import ir

from .vectors import intrinsic, on_reals, primitive


@primitive(on_reals, ir.IRBuilder.frem)
def fmod(a: float, b: float) -> float:
    return cast(float, np.fmod(a, b))


@primitive(on_reals, intrinsic("pow"))
def power(base: float, exponent: float) -> float:
    return cast(float, np.power(base, exponent))


@primitive(on_reals, intrinsic("exp"))
def exp(x: float) -> float:
    return cast(float, np.exp(x))


@primitive(on_reals, intrinsic("sin"))
def sin(x: float) -> float:
    return cast(float, np.sin(x))
