"""Values that vary over time, distance or motor speed.

A table is held one linear piece at a time. The piece changes only between steps, so a solver never
sees a corner or a jump.
"""

import math

from ...declarations.block import Column
from ...declarations.inputs import Input
from ..jit import kernel
from ..lanes.maths import cos
from ..lanes.memory import lane
from ..lanes.primitives import fma, next_lane, rint

STEADY, COSINE, OVER_TIME, OVER_DISTANCE = range(4)


@kernel
def on_piece(signal: Input, place: float) -> float:
    return fma(signal.slope, place - signal.origin, signal.offset)


@kernel
def value_of(signal: Input, t: float, x: float) -> float:
    if signal.kind == COSINE:
        angle = fma(signal.angular_frequency, t, signal.phase)
        return fma(signal.amplitude, cos(angle), signal.offset)
    return on_piece(signal, t if signal.kind == OVER_TIME else x)


@kernel
def _seek_crest(signal: Input, t: float) -> None:
    """A cosine's pieces run between its crests and troughs, which a limit could otherwise hide."""
    if signal.angular_frequency == 0.0:
        signal.low, signal.high = -math.inf, math.inf
        return
    length = math.pi / abs(signal.angular_frequency)
    origin = -signal.phase / signal.angular_frequency
    nearest = fma(rint((t - origin) / length), length, origin)
    signal.high = nearest if nearest > t else fma(rint((t - origin) / length) + 1.0, length, origin)
    signal.low = signal.high - length


@kernel
def rows_up_to(knots: Column, size: int, place: float, lead: float) -> int:
    """How many sorted knots, each brought forward by `lead`, lie at or before a place."""
    after, last = 0, size
    while after < last:
        middle = (after + last) // 2
        if knots[middle] - lead <= place:
            after = middle + 1
        else:
            last = middle
    return after


@kernel
def _seek_row(signal: Input, place: float) -> None:
    knots, values, lead = signal.knots, signal.values, signal.lead
    after = rows_up_to(knots, signal.size, place, lead)
    before = max(after - 1, 0)
    signal.origin, signal.offset, signal.slope = knots[before] - lead, values[before], 0.0
    signal.low = signal.origin if after > 0 else -math.inf
    signal.high = knots[after] - lead if after < signal.size else math.inf
    if 0 < after < signal.size:
        signal.slope = (values[after] - values[before]) / (knots[after] - knots[before])


@kernel
def seek(signal: Input, place: float) -> None:
    """Hold the piece with low ≤ place < high."""
    outside = (place < signal.low) | (place >= signal.high)
    signal.sought = place
    i = next_lane(outside, 0)
    while i >= 0:
        one = lane(signal, i)
        if signal.kind == COSINE:
            _seek_crest(one, one.sought)
        else:
            _seek_row(one, one.sought)
        i = next_lane(outside, i + 1)


@kernel
def knot_count(signal: Input, duration: float) -> float:
    return signal.size + rint(abs(signal.angular_frequency) * duration / math.pi)
