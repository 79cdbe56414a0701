"""How long each step of Rodas5P is."""

import math

from ...declarations.outputs import FAILED
from ..car.block import Car
from ..car.driveline import CLUTCH_CREEP, clutch_slip
from ..jit import kernel
from ..lanes.maths import TINY, clip
from ..lanes.primitives import (
    fma,
    maximum,
    minimum,
    negated,
    power_of_two,
    rint,
    rough_log2,
    select,
)
from .block import RUNNING, RunState
from .events import longest_step
from .jacobian import coupled, coupled_count

SAFETY, MOST_GROWTH, MOST_SHRINKAGE = 0.8, 20.0, 0.2
# Bounds on following the trend of the last two steps: Gustafsson, ACM TOMS 20:496 (1994).
LEAST_TREND, MOST_TREND = 0.85, 1.3
# A smaller error says nothing of a trend.
TELLING_ERROR = 0.001
# A step may stretch this much to land on a knot.
STRETCH = 1.05
# s: about the time in which a tire answers a clutch that opens or closes.
STEP_AFTER_SHIFT = 1e-3


@kernel
def start_step_size(run: RunState) -> None:
    run.rodas.next_step, run.rodas.last_step, run.rodas.growth_limit = 0.0, 0.0, MOST_GROWTH


@kernel
def _first_step(run: RunState) -> float:
    """A third of the fastest time constant, and no more than a hundredth of the run."""
    fastest_rate = 0.0
    for i in range(coupled_count(run.car)):
        fastest_rate += abs(run.jacobian.by_state[coupled(i)][coupled(i)])
    return 1.0 / fma(3.0, fastest_rate, 100.0 / run.car.stop.time)


@kernel
def _time_to_grip(car: Car) -> float:
    """A slipping clutch grips without warning, so a step goes only to where it begins to."""
    slip = clutch_slip(car)
    turning = car.rate.gearing_speed if car.uses.shaft else car.rate.wheel_speed
    closing = fma(car.ratio, turning, -car.rate.motor_speed)
    time = maximum(abs(slip) - 6 * CLUTCH_CREEP, 1.4 * CLUTCH_CREEP) / abs(closing)
    will_grip = (slip * closing > 0.0) & (abs(slip) > 3 * CLUTCH_CREEP)
    return select(will_grip & (abs(car.now.clutch_torque) > 0.0), time, math.inf)


@kernel
def choose_end(run: RunState) -> None:
    """Straight after `linearise`."""
    car, step, rodas = run.car, run.step, run.rodas
    h = rodas.next_step = select(rodas.next_step == 0.0, _first_step(run), rodas.next_step)
    if car.uses.distance:
        h = minimum(longest_step(run), h)
    if car.uses.clutch:
        # Time itself must still advance, however brief the slip.
        h = minimum(fma(1e-14, step.start, _time_to_grip(car)), h)
    to_knot = fma(STRETCH, h, step.start) >= car.pieces.next_time
    step.end = select(to_knot, car.pieces.next_time, step.start + h)


@kernel
def _fifth_root(log2: float) -> float:
    """Of 2^log2, to within 1%."""
    whole = rint(0.2 * log2)
    rest = fma(0.2, log2, -whole)
    return fma(fma(0.24, rest, 0.7), rest, 1.0) * power_of_two(whole)


@kernel
def choose_next_step(run: RunState, h: float, error: float, accepted: bool) -> None:
    rodas, log_error = run.rodas, rough_log2(error + TINY)
    trend = h / rodas.last_step * _fifth_root(rodas.last_log_error - log_error)
    trend = select(accepted & (rodas.last_step > 0.0), clip(trend, LEAST_TREND, MOST_TREND), 1.0)
    ideal = SAFETY * _fifth_root(-log_error) * trend
    factor = select(error < math.inf, maximum(MOST_SHRINKAGE, ideal), MOST_SHRINKAGE)
    rodas.last_step = select(accepted & (error > TELLING_ERROR), h, 0.0)
    rodas.last_log_error = log_error
    # A step that a knot cut short says little about the next.
    most = maximum(rodas.growth_limit * h, select(accepted, rodas.next_step, 0.0))
    rodas.next_step = minimum(factor * h, most)
    rodas.growth_limit = select(accepted, MOST_GROWTH, 1.0)
    stalled = negated(accepted | (rodas.next_step > fma(4e-16, run.step.start, 1e-100)))
    run.status = select(stalled & (run.status == RUNNING), FAILED, run.status)


@kernel
def expect_a_shock(run: RunState, lanes: bool) -> None:
    shorter = minimum(run.rodas.next_step, STEP_AFTER_SHIFT)
    run.rodas.next_step = select(lanes, shorter, run.rodas.next_step)
