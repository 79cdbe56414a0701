"""Primitives that work alike on a float, on a lane of cases, and in plain Python on arrays.

Annotations in kernels say `float` and `bool`; either may be a whole lane of them when compiled.
"""

from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import default_manager

from ...declarations.block import Array
from ..host import lane_count
from .vectors import (
    DOUBLE,
    INT32,
    INT64,
    call_intrinsic,
    intrinsic,
    mask,
    on_reals,
    primitive,
    real,
    splat,
    suffix,
    widest,
)

LANES = lane_count()
SHORT_LENGTH = LANES // 2

_ARRAY_DATA = default_manager.lookup(types.float64[::1]).get_field_position("data")


def _choosing(*arguments: Any) -> Any:
    width = widest(*arguments)
    return real(width)(mask(width), real(width), real(width))


@primitive(_choosing, ir.IRBuilder.select)
def select(condition: bool, if_true: float, if_false: float) -> float:
    return cast(float, np.where(condition, if_true, if_false))


@primitive(on_reals, intrinsic("fmuladd"))
def fma(a: float, b: float, c: float) -> float:
    """a·b + c, in one instruction where the CPU has it."""
    return a * b + c


@primitive(on_reals, intrinsic("sqrt"))
def sqrt(x: float) -> float:
    return cast(float, np.sqrt(x))


@primitive(on_reals, intrinsic("rint"))
def rint(x: float) -> float:
    return cast(float, np.rint(x))


@primitive(on_reals, intrinsic("floor"))
def floor(x: float) -> float:
    return cast(float, np.floor(x))


@primitive(on_reals, intrinsic("copysign"))
def copysign(magnitude: float, sign: float) -> float:
    return cast(float, np.copysign(magnitude, sign))


def _emit_maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _emit_minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@primitive(on_reals, _emit_maximum)
def maximum(a: float, b: float) -> float:
    """The larger; `b` if either is NaN."""
    return cast(float, np.where(a > b, a, b))


@primitive(on_reals, _emit_minimum)
def minimum(a: float, b: float) -> float:
    """The smaller; `b` if either is NaN."""
    return cast(float, np.where(a < b, a, b))


@primitive(lambda x: mask(widest(x))(x), lambda builder, x: builder.fcmp_unordered("uno", x, x))
def is_nan(x: float) -> bool:
    return cast(bool, np.isnan(x))


def _integers_like(value: Any) -> Any:
    return ir.VectorType(INT64, value.type.count) if hasattr(value.type, "count") else INT64


def _emit_power_of_two(builder: Any, exponent: Any) -> Any:
    # Adding 2^52 leaves the biased exponent in the lowest bits.
    integers = _integers_like(exponent)
    biased = builder.bitcast(builder.fadd(exponent, exponent.type(2.0**52 + 1023)), integers)
    return builder.bitcast(builder.shl(biased, integers(52)), exponent.type)


@primitive(on_reals, _emit_power_of_two)
def power_of_two(exponent: float) -> float:
    """2^exponent, for a whole exponent from −1022 to 1023."""
    return cast(float, np.exp2(exponent))


def _emit_alternating(builder: Any, x: Any, count: Any) -> Any:
    # Adding 1.5·2^52 leaves the count's parity in the lowest bit.
    integers = _integers_like(x)
    parity = builder.bitcast(builder.fadd(count, count.type(1.5 * 2.0**52)), integers)
    sign = builder.shl(parity, integers(63))
    return builder.bitcast(builder.xor(builder.bitcast(x, integers), sign), x.type)


@primitive(on_reals, _emit_alternating)
def alternating(x: float, count: float) -> float:
    """x·(−1)^count, for a whole count within ±2^51."""
    return x * (1.0 - 2.0 * (count % 2.0))


def _emit_rough_log2(builder: Any, x: Any) -> Any:
    # The top 32 bits become the lowest of 2^52, which is quicker than converting an integer.
    integers = _integers_like(x)
    top = builder.lshr(builder.bitcast(x, integers), integers(32))
    shifted = builder.bitcast(builder.or_(top, integers((1023 + 52) << 52)), x.type)
    bits = builder.fsub(shifted, x.type(2.0**52))
    return builder.fsub(builder.fmul(bits, x.type(2.0**-20)), x.type(1023.0 - 0.043))


@primitive(on_reals, _emit_rough_log2)
def rough_log2(x: float) -> float:
    """log2 of a positive number to within 0.05, read off its bits."""
    return cast(float, np.log2(x))


@primitive(lambda condition: condition(condition), ir.IRBuilder.not_)
def negated(condition: bool) -> bool:
    return cast(bool, np.logical_not(condition))


def _bits(builder: Any, condition: Any) -> Any:
    return builder.bitcast(condition, ir.IntType(getattr(condition.type, "count", 1)))


def _emit_any_of(builder: Any, condition: Any) -> Any:
    return cgutils.is_not_null(builder, _bits(builder, condition))


@primitive(lambda condition: types.boolean(condition), _emit_any_of)
def any_of(condition: bool) -> bool:
    return bool(np.any(condition))


def _emit_next_lane(builder: Any, condition: Any, start: Any) -> Any:
    later = builder.shl(INT64(-1), start)
    bits = builder.and_(builder.zext(_bits(builder, condition), INT64), later)
    found = builder.cttz(bits, cgutils.false_bit)
    return builder.select(cgutils.is_null(builder, bits), INT64(-1), found)


@primitive(lambda condition, _: types.int64(condition, types.int64), _emit_next_lane)
def next_lane(condition: bool, start: int) -> int:
    """The first lane from `start` on in which a condition holds, or −1."""
    return 0 if condition and start == 0 else -1


def _emit_polynomial(builder: Any, x: Any, coefficients: Any) -> Any:
    def horner(indices: range) -> Any:
        terms = [builder.extract_value(coefficients, i) for i in indices]
        total = splat(builder, terms.pop(), x.type)
        for term in reversed(terms):
            total = intrinsic("fmuladd")(builder, total, square, splat(builder, term, x.type))
        return total

    # Even and odd powers apart, which halves the chain of dependent operations.
    square, count = builder.fmul(x, x), coefficients.type.count
    return intrinsic("fmuladd")(builder, horner(range(1, count, 2)), x, horner(range(0, count, 2)))


@primitive(lambda x, coefficients: x(x, coefficients), _emit_polynomial)
def polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    """Σ coefficients[i]·x^i."""
    return cast(float, np.polynomial.polynomial.polyval(x, coefficients))


def array_data(builder: Any, array: Any) -> Any:
    return builder.extract_value(array, _ARRAY_DATA)


def _span(builder: Any, array: Any, start: Any, stop: Any, kind: Any) -> tuple[Any, ...]:
    """The address, alignment and mask of array[start:stop] within one vector."""
    address = builder.bitcast(builder.gep(array_data(builder, array), [start]), kind.as_pointer())
    indices = ir.VectorType(INT64, kind.count)
    length = splat(builder, builder.sub(stop, start), indices)
    inside = builder.icmp_signed("<", indices(list(range(kind.count))), length)
    return address, INT32(8), inside


def _emit_store(builder: Any, array: Any, start: Any, stop: Any, value: Any) -> Any:
    if value.type == DOUBLE:
        builder.store(value, builder.gep(array_data(builder, array), [start]))
        return cgutils.voidptr_t(None)
    address, alignment, inside = _span(builder, array, start, stop, value.type)
    fits = builder.icmp_signed(">=", builder.sub(stop, start), INT64(value.type.count))
    # AMD's CPUs are slow at a store with a mask.
    with builder.if_else(fits, likely=True) as (whole, in_part):
        with whole:
            builder.store(value, address, align=8)
        with in_part:
            name = f"llvm.masked.store.{suffix(value.type)}.p0"
            call_intrinsic(builder, name, ir.VoidType(), value, address, alignment, inside)
    return cgutils.voidptr_t(None)


@primitive(lambda array, _, __, x: types.none(array, types.int64, types.int64, x), _emit_store)
def store(array: Array, start: int, stop: int, value: float) -> None:
    """Write a vector to a contiguous array from `start`, but not past `stop`."""
    array[start:stop] = value


def _emit_load(builder: Any, array: Any, start: Any, stop: Any, like: Any) -> Any:
    if like.type == DOUBLE:
        return builder.load(builder.gep(array_data(builder, array), [start]))
    name, span = f"llvm.masked.load.{suffix(like.type)}.p0", (array, start, stop, like.type)
    return call_intrinsic(builder, name, like.type, *_span(builder, *span), like.type(np.nan))


@primitive(lambda array, _, __, like: like(array, types.int64, types.int64, like), _emit_load)
def load(array: Array, start: int, stop: int, like: float) -> float:
    """Read as many values as `like` has, from `start` on. Those past `stop` are NaN."""
    return cast(float, array[start:stop])


@primitive(on_reals, lambda _, value, __: value)
def spread(value: float, like: float) -> float:
    """A value in as many lanes as `like` has, so that a callee is compiled for one width only."""
    return value


@primitive(lambda x: types.int64(x), lambda _, x: INT64(getattr(x.type, "count", 1)))
def width_of(x: float) -> int:
    return 1


@primitive(lambda: real(SHORT_LENGTH)(), lambda _: ir.VectorType(DOUBLE, SHORT_LENGTH)(None))
def short_vector() -> float:
    """Zeros that fill two registers, which is about the output rows of one step."""
    return 0.0
