"""The stretch of time and road over which the car's equations are smooth."""

import math

from ..jit import kernel
from ..lanes.primitives import fma, maximum, minimum, select
from .block import Car, input_at
from .inputs import OVER_DISTANCE, seek
from .motor import seek_limit


@kernel
def just_after(t: float) -> float:
    """Knots closer than this are one knot."""
    return fma(t, 1e-14, 1e-15) + t


@kernel
def next_sample(car: Car) -> float:
    return car.held.samples * car.controller.period


@kernel
def _end_piece_by(car: Car, knot: float) -> None:
    pieces = car.pieces
    sooner = minimum(knot, pieces.next_time)
    pieces.next_time = select(just_after(knot) < car.stop.time, sooner, pieces.next_time)


@kernel
def seek_pieces(car: Car) -> bool:
    """For the car's time and state. Gives the lanes whose state had left its pieces."""
    pieces, end, t, x = car.pieces, car.stop.time, car.time, car.state.position
    has_left = (x < pieces.behind) | (x >= pieces.ahead)
    pieces.next_time = select(just_after(t) < car.horizon, car.horizon, end)
    pieces.shortest_time = end
    pieces.behind, pieces.ahead = -math.inf, math.inf
    for i in range(car.varying_count):
        signal = input_at(car, car.varying_rows[i])
        if signal.kind == OVER_DISTANCE:
            seek(signal, x)
            pieces.behind = maximum(signal.low, pieces.behind)
            pieces.ahead = minimum(signal.high, pieces.ahead)
        else:
            seek(signal, just_after(t))
            _end_piece_by(car, signal.high)
            pieces.shortest_time = minimum(signal.high - signal.low, pieces.shortest_time)
    if car.uses.gearbox:
        _end_piece_by(car, select(car.held.shifting > 0.0, car.held.shift_end, end))
    if car.uses.controller:
        _end_piece_by(car, next_sample(car))
    return has_left | seek_limit(car) if car.uses.held_limit else has_left
