"""Where within a step a run stops, lifts an axle, passes a milestone or meets a distance knot."""

import math

from ...declarations.outputs import FRONT_LIFT, POSITION, REAR_LIFT, SPEED
from ..car.loads import load_residual
from ..car.motion import just_after, set_conditions
from ..jit import kernel
from ..lanes.memory import lane
from ..lanes.primitives import copysign, fma, is_nan, maximum, next_lane, select
from ..lanes.search import brent, maximise
from .block import NOT_A_STOP, RUNNING, SAMPLE_NODES, LevelEvent, RunState
from .step import NEVER, Step, first_crossing, may_reach, point_at, time_at, value_at

# A lift is looked for once either axle has carried less than this share of the weight.
LIGHT_AXLE = 0.05
# m/s: the least speed that is surely not a braked car's creep.
STANDSTILL = 0.01


@kernel
def _past(level: float, direction: float) -> float:
    """Just beyond a level, so that rounding cannot bring a state back across it."""
    return fma(direction, fma(1e-14, abs(level), 1e-9), level)


@kernel
def standstill_speed(vxlow: float) -> float:
    return maximum(STANDSTILL, 0.1 * vxlow)


@kernel
def start_watch(run: RunState, watch: LevelEvent) -> None:
    at_rest = watch.state == SPEED and watch.level == 0.0
    watch.band = standstill_speed(run.car.slip.vxlow) if at_rest else 0.0
    offset = run.step.first[watch.state] - watch.level
    watch.side = copysign(1.0, offset) if abs(offset) > watch.band else 0.0
    watch.time = watch.position = watch.speed = math.nan


@kernel
def _edge(watch: LevelEvent, side: float) -> float:
    return fma(side, watch.band, watch.level)


@kernel
def _watch_crossing(step: Step, watch: LevelEvent, reach: float) -> float:
    if not math.isnan(watch.time):
        return NEVER
    since = 0.0
    if watch.side == 0.0:
        above = first_crossing(step, watch.state, _past(_edge(watch, 1.0), 1.0), -1.0, 0.0)
        below = first_crossing(step, watch.state, _past(_edge(watch, -1.0), -1.0), 1.0, 0.0)
        since = min(above, below)
        if since > reach:
            return NEVER
        watch.side = copysign(1.0, below - above)
    return first_crossing(step, watch.state, _edge(watch, watch.side), watch.side, since)


@kernel
def _lift(context: tuple[RunState, float], theta: float) -> float:
    """The load residual with the front (+1) or the rear (−1) unloaded: from 0 up, it has lifted."""
    run, axle = context
    t, x, v, omega = point_at(run.step, theta)
    set_conditions(run.car, t, x, v, omega)
    return axle * load_residual(run.car, run.car.total_load if axle > 0.0 else 0.0)


@kernel
def _first_lift(run: RunState, axle: float) -> float:
    context, margins = (run, axle), run.margins
    lifted, f_lifted = NEVER, 0.0
    for i in range(len(SAMPLE_NODES)):
        margins[i] = _lift(context, SAMPLE_NODES[i])
        if margins[i] >= 0.0:
            lifted, f_lifted = SAMPLE_NODES[i], margins[i]
            break
    if lifted == NEVER:
        lifted, f_lifted = maximise(_lift, context, SAMPLE_NODES, margins, 0.0)
    if not f_lifted >= 0.0:
        return NEVER
    if lifted == 0.0:
        return 0.0
    return brent(_lift, context, 0.0, margins[0], lifted, f_lifted, 1e-14, 0.0)[0]


@kernel
def _stop_at(run: RunState, theta: float, status: int) -> None:
    if theta <= run.accepted_share:
        run.accepted_share, run.status = theta, status


@kernel
def _stop_at_lift(run: RunState, theta: float, status: int) -> None:
    """A step past a lift is bent by what lies beyond, so it is first retaken up to there."""
    if theta > run.accepted_share:
        return
    step, time = run.step, time_at(run.step, theta)
    foreseen = abs(time - run.car.horizon) <= 0.01 * (step.end - step.start)
    if foreseen or time <= just_after(step.start):
        _stop_at(run, theta, status)
    else:
        run.accepted_share, run.status, run.car.horizon = 0.0, RUNNING, time


@kernel
def _settle(run: RunState) -> None:
    """Cut one lane's step short at its first event, and note the milestones up to there."""
    step, car = run.step, run.car
    if car.uses.distance:
        ahead = first_crossing(step, POSITION, _past(car.pieces.ahead, 1.0), -1.0, 0.0)
        behind = first_crossing(step, POSITION, _past(car.pieces.behind, -1.0), 1.0, 0.0)
        run.accepted_share = min(1.0, min(ahead, behind))
    if car.least_load < LIGHT_AXLE * car.normal_weight:
        for axle, status in ((1.0, FRONT_LIFT), (-1.0, REAR_LIFT)):
            _stop_at_lift(run, _first_lift(run, axle), status)
    for i in range(run.watch_count):
        watch = run.watches[i]
        watch.pending = _watch_crossing(step, watch, run.accepted_share)
        if watch.status != NOT_A_STOP:
            _stop_at(run, watch.pending, watch.status)
    for i in range(run.watch_count):
        watch = run.watches[i]
        if watch.pending <= run.accepted_share:
            watch.time = time_at(step, watch.pending)
            watch.position = value_at(step, POSITION, watch.pending)
            watch.speed = value_at(step, SPEED, watch.pending)


@kernel
def find_events(run: RunState, accepted: bool) -> None:
    """Set `reach`, and `status` where the run ends. Only lanes near an event are searched."""
    step, car = run.step, run.car
    eventful = car.least_load < LIGHT_AXLE * car.normal_weight
    if car.uses.distance:
        eventful = eventful | may_reach(step, POSITION, car.pieces.ahead, -1.0)
        eventful = eventful | may_reach(step, POSITION, car.pieces.behind, 1.0)
    for i in range(run.watch_count):
        watch = run.watches[i]
        near = may_reach(step, watch.state, _edge(watch, watch.side), watch.side)
        eventful = eventful | (near & is_nan(watch.time))
    run.accepted_share = 1.0
    i = next_lane(eventful & accepted, 0)
    while i >= 0:
        _settle(lane(run, i))
        i = next_lane(eventful & accepted, i + 1)


@kernel
def land_on_stop(run: RunState) -> None:
    """Leave a run that a watch stopped exactly on that level, not an ulp beside it."""
    for i in range(run.watch_count):
        watch = run.watches[i]
        if watch.status == run.status:
            run.step.first[watch.state] = _edge(watch, watch.side)


@kernel
def longest_step(run: RunState) -> float:
    """A step that just passes the next distance knot, beyond which the held pieces are wrong."""
    x, v, pieces = run.step.first[POSITION], run.step.first[SPEED], run.car.pieces
    knot = select(v > 0.0, _past(pieces.ahead, 2.0), _past(pieces.behind, -2.0))
    return fma(1.05, abs((knot - x) / v), 1e-14 * run.step.start)
