"""The largest values of signals, found on the solution within each step.

A signal that needs no load root is searched for in every step. One that needs it is searched for
only where the solver's own evaluations, at the step's start, middle and end, show a new summit.
"""

import math
from collections.abc import Callable

from ...declarations.states import SPEED
from ..car.inputs import seek
from ..car.motion import describe_drive, describe_forces, describe_motion, evaluate, set_conditions
from ..car.slip import set_slip
from ..jit import inlined_kernel, kernel
from ..lanes.memory import cells, lane
from ..lanes.primitives import any_of, maximum, next_lane, select, spread
from ..lanes.search import brent, maximise
from .block import SAMPLE_NODES, Extreme, RunState
from .step import FEWEST_TERMS, move_to, value_at

# How much of the car must be worked out to see a signal.
MOTION, DRIVE, FORCES = range(3)
START, MIDDLE, END = 0, len(SAMPLE_NODES) // 2, len(SAMPLE_NODES) - 1
# The solver's own evaluations show no bulge that is under this many times rtol.
NOISE = 1.0

Visit = Callable[[RunState, float], None]


@inlined_kernel
def _height(run: RunState, extreme: Extreme) -> float:
    return extreme.sign * cells(run)[extreme.row]


@kernel
def _visit_lightly(run: RunState, share: float) -> None:
    """Put the car at a share of the way through the part of the step that counts."""
    move_to(run.car, run.step, share * run.accepted_share)
    if run.light_depth == MOTION:
        set_slip(run.car)
    else:
        set_conditions(run.car)
        describe_drive(run.car)
    describe_motion(run.car)


@kernel
def _visit_fully(run: RunState, share: float) -> None:
    move_to(run.car, run.step, share * run.accepted_share)
    evaluate(run.car, run.load_guess)
    describe_forces(run.car)


@kernel
def _height_at(context: tuple[RunState, Visit, Extreme], share: float) -> float:
    run, visit, extreme = context
    visit(run, share)
    return _height(run, extreme)


@kernel
def _search(run: RunState, visit: Visit, first: int, stop: int, lanes: bool) -> None:
    """Raise some of the extremes to their summits within the step."""
    for node in range(len(SAMPLE_NODES)):
        visit(run, spread(SAMPLE_NODES[node], run.accepted_share))
        for i in range(first, stop):
            run.extremes[i].samples[node] = _height(run, run.extremes[i])
    for i in range(first, stop):
        extreme = run.extremes[i]
        context, floor = (run, visit, extreme), select(lanes, extreme.best, math.inf)
        _, height = maximise(_height_at, context, SAMPLE_NODES, extreme.samples, floor)
        extreme.best = select(height > floor, height, extreme.best)


@kernel
def _try(run: RunState, visit: Visit, first: int, stop: int, share: float, lanes: bool) -> None:
    visit(run, share)
    for i in range(first, stop):
        extreme = run.extremes[i]
        extreme.best = select(lanes, maximum(_height(run, extreme), extreme.best), extreme.best)


@kernel
def _speed_at(run: RunState, share: float) -> float:
    return value_at(run.step, SPEED, share * run.accepted_share)


@kernel
def _try_standstill(run: RunState) -> None:
    """A spinning wheel's slip has a spike where the car turns round, too narrow for samples."""
    before, after = run.step.first[SPEED], _speed_at(run, 1.0)
    share = brent(_speed_at, run, 0.0, before, 1.0, after, 1e-14, 0.0)[0]
    _try(run, _visit_lightly, 0, run.light_count, share, True)
    if run.extreme_count > run.light_count:
        _try(run, _visit_fully, run.light_count, run.extreme_count, share, True)


@kernel
def _try_target_corners(run: RunState, accepted: bool) -> None:
    """The driver looks ahead, so the target's own corners lie within steps."""
    target, start, corner = run.car.target, run.step.start, run.step.start
    while target.size:
        seek(target, corner)
        corner = select(accepted, target.high, math.inf)
        within = corner < run.reached
        if not any_of(within):
            break
        share = select(within, (corner - start) / (run.reached - start), 0.0)
        _try(run, _visit_lightly, 0, run.light_count, share, within)
        corner = select(within, corner, run.reached)


@kernel
def note_forces(run: RunState, node: int) -> None:
    """Keep what the solver has just evaluated at the START, MIDDLE or END of its step."""
    if run.extreme_count > run.light_count:
        describe_forces(run.car)
        for i in range(run.light_count, run.extreme_count):
            run.extremes[i].samples[node] = _height(run, run.extremes[i])


@kernel
def _may_hold_a_summit(run: RunState, extreme: Extreme) -> bool:
    """After a step that ends no piece, the next one's start shows the value at its end."""
    first, middle, last = extreme.samples[START], extreme.samples[MIDDLE], extreme.samples[END]
    bulge, highest = middle - 0.5 * (first + last), maximum(middle, maximum(first, last))
    noise = NOISE * run.car.solver.rtol * abs(highest)
    within = (bulge > noise) & (abs(last - first) < 8.0 * bulge) & (highest + bulge > extreme.best)
    return within | ((run.at_break > 0.0) & (highest + noise > extreme.best))


@kernel
def find_extremes(run: RunState, accepted: bool) -> None:
    light, count = run.light_count, run.extreme_count
    if light:
        _search(run, _visit_lightly, 0, light, accepted)
        if run.car.uses.driver:
            _try_target_corners(run, accepted)
    # SciPy's solvers, whose steps have more terms, do not show their evaluations.
    doubtful = accepted & (run.step.terms > FEWEST_TERMS)
    for i in range(light, count if run.step.terms == FEWEST_TERMS else light):
        extreme = run.extremes[i]
        extreme.best = select(accepted, maximum(extreme.samples[START], extreme.best), extreme.best)
        doubtful = doubtful | (accepted & _may_hold_a_summit(run, extreme))
    turning = accepted & (run.step.first[SPEED] * _speed_at(run, spread(1.0, run.reached)) < 0.0)
    i = next_lane(doubtful | turning, 0)
    while i >= 0:
        one = lane(run, i)
        if next_lane(doubtful, i) == i and count > light:
            _search(one, _visit_fully, light, count, True)
        if next_lane(turning, i) == i:
            _try_standstill(one)
        i = next_lane(doubtful | turning, i + 1)
