"""Where within a step a run stops, shifts, lifts, passes a milestone or meets a distance knot."""

import math

from ...declarations.outputs import FRONT_LIFT, REAR_LIFT
from ...declarations.states import POSITION, SPEED
from ..car.pieces import just_after
from ..jit import kernel
from ..lanes.memory import lane
from ..lanes.primitives import copysign, fma, is_nan, maximum, next_lane, select
from .block import NOT_A_STOP, RUNNING, LevelEvent, RunState
from .guards import FRONT_LIFTS, REAR_LIFTS, first_met, first_shift, may_lift, may_shift
from .step import NEVER, Step, first_crossing, may_reach, time_at, value_at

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
def start_level(run: RunState, event: LevelEvent) -> None:
    at_rest = event.state == SPEED and event.level == 0.0
    event.band = standstill_speed(run.car.slip.vxlow) if at_rest else 0.0
    offset = run.step.first[event.state] - event.level
    event.side = copysign(1.0, offset) if abs(offset) > event.band else 0.0
    event.time = event.position = event.speed = math.nan


@kernel
def _edge(event: LevelEvent, side: float) -> float:
    return fma(side, event.band, event.level)


@kernel
def _level_crossing(step: Step, event: LevelEvent, until: float) -> float:
    if not math.isnan(event.time):
        return NEVER
    since = 0.0
    if event.side == 0.0:
        above = first_crossing(step, event.state, _past(_edge(event, 1.0), 1.0), -1.0, 0.0)
        below = first_crossing(step, event.state, _past(_edge(event, -1.0), -1.0), 1.0, 0.0)
        since = min(above, below)
        if since > until:
            return NEVER
        event.side = copysign(1.0, below - above)
    return first_crossing(step, event.state, _edge(event, event.side), event.side, since)


@kernel
def _may_leave(step: Step, state: int, low: float, high: float) -> bool:
    return may_reach(step, state, high, -1.0) | may_reach(step, state, low, 1.0)


@kernel
def _leaving(step: Step, state: int, low: float, high: float) -> float:
    above = first_crossing(step, state, _past(high, 1.0), -1.0, 0.0)
    return min(above, first_crossing(step, state, _past(low, -1.0), 1.0, 0.0))


@kernel
def _stop_at(run: RunState, theta: float, status: int) -> None:
    if theta <= run.accepted_share:
        run.accepted_share, run.status, run.at_break = theta, status, 1.0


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
        _stop_at(run, _leaving(step, POSITION, car.pieces.behind, car.pieces.ahead), RUNNING)
    if car.uses.held_limit:
        piece = car.limit_piece
        _stop_at(run, _leaving(step, piece.state, piece.low, piece.high), RUNNING)
    if car.uses.gearbox:  # noqa: SIM102, so that the core's build leaves it out.
        if may_shift(run):
            _stop_at(run, first_shift(run), RUNNING)
    if may_lift(run):
        for guard, status in ((FRONT_LIFTS, FRONT_LIFT), (REAR_LIFTS, REAR_LIFT)):
            _stop_at_lift(run, first_met(run, guard), status)
    for i in range(run.level_count):
        event = run.levels[i]
        event.pending = _level_crossing(step, event, run.accepted_share)
        if event.status != NOT_A_STOP:
            _stop_at(run, event.pending, event.status)
    for i in range(run.level_count):
        event = run.levels[i]
        if event.pending <= run.accepted_share:
            event.time = time_at(step, event.pending)
            event.position = value_at(step, POSITION, event.pending)
            event.speed = value_at(step, SPEED, event.pending)


@kernel
def find_events(run: RunState, accepted: bool) -> None:
    """Set `accepted_share`, and `status` where the run ends. Only lanes near one are searched."""
    step, car = run.step, run.car
    eventful = may_lift(run)
    if car.uses.gearbox:
        eventful = eventful | may_shift(run)
    if car.uses.distance:
        eventful = eventful | _may_leave(step, POSITION, car.pieces.behind, car.pieces.ahead)
    if car.uses.held_limit:
        piece = car.limit_piece
        eventful = eventful | _may_leave(step, piece.state, piece.low, piece.high)
    for i in range(run.level_count):
        event = run.levels[i]
        near = may_reach(step, event.state, _edge(event, event.side), event.side)
        eventful = eventful | (near & is_nan(event.time))
    run.accepted_share, run.at_break = 1.0, 0.0
    i = next_lane(eventful & accepted, 0)
    while i >= 0:
        _settle(lane(run, i))
        i = next_lane(eventful & accepted, i + 1)


@kernel
def land_on_stop(run: RunState) -> None:
    """Leave a run that a level stopped exactly on it, not an ulp beside it."""
    for i in range(run.level_count):
        event = run.levels[i]
        if event.status == run.status:
            run.step.first[event.state] = _edge(event, event.side)


@kernel
def longest_step(run: RunState) -> float:
    """A step that just passes the next distance knot, beyond which the held pieces are wrong."""
    x, v, pieces = run.step.first[POSITION], run.step.first[SPEED], run.car.pieces
    knot = select(v > 0.0, _past(pieces.ahead, 2.0), _past(pieces.behind, -2.0))
    return fma(1.05, abs((knot - x) / v), 1e-14 * run.step.start)
