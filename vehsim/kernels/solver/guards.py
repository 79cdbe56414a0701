"""Conditions on the whole car that a step may bring about: a lift, or a shift.

Each is a margin, which is met from 0 up. A guard has no memory, so it re-arms by itself.
"""

from ...declarations.states import SPEED, WHEEL_SPEED
from ..car.gearbox import MOST_SPIN, ROOT_ERROR, shift_margin
from ..car.loads import load_residual
from ..car.motion import set_conditions
from ..jit import kernel
from ..lanes.search import brent, maximise
from .block import SAMPLE_NODES, RunState
from .step import NEVER, first_crossing, may_reach, move_to

FRONT_LIFTS, REAR_LIFTS, SHIFTS = range(3)
# A lift is looked for once either axle has carried less than this share of the weight.
LIGHT_AXLE = 0.05


@kernel
def may_lift(run: RunState) -> bool:
    return run.car.least_load < LIGHT_AXLE * run.car.normal_weight


@kernel
def may_shift(run: RunState) -> bool:
    step, car = run.step, run.car
    up = may_reach(step, WHEEL_SPEED, car.upshift_speed * car.inverse_radius, -1.0)
    up = up & may_reach(step, SPEED, car.upshift_speed * (1 / MOST_SPIN), -1.0)
    up = up | may_reach(step, SPEED, car.overrev_speed, -1.0)
    return (up | may_reach(step, SPEED, car.downshift_speed, 1.0)) & (car.held.shifting == 0.0)


@kernel
def margin(run: RunState, guard: int) -> float:
    """A lift's is the load residual with that axle unloaded."""
    car = run.car
    set_conditions(car)
    if car.uses.gearbox:  # noqa: SIM102, so that the core's build leaves it out.
        if guard == SHIFTS:
            return shift_margin(car)
    residual = load_residual(car, car.total_load if guard == FRONT_LIFTS else 0.0)
    return residual if guard == FRONT_LIFTS else -residual


@kernel
def _margin_at(context: tuple[RunState, int], theta: float) -> float:
    run, guard = context
    move_to(run.car, run.step, theta)
    return margin(run, guard)


@kernel
def first_met(run: RunState, guard: int) -> float:
    """The first θ in one lane's step at which a guard is met, or NEVER."""
    context, margins = (run, guard), run.margins
    met, f_met = NEVER, 0.0
    for i in range(len(SAMPLE_NODES)):
        margins[i] = _margin_at(context, SAMPLE_NODES[i])
        if margins[i] >= 0.0:
            met, f_met = SAMPLE_NODES[i], margins[i]
            break
    if met == NEVER:
        met, f_met = maximise(_margin_at, context, SAMPLE_NODES, margins, 0.0)
    if not f_met >= 0.0:
        return NEVER
    if met == 0.0:
        return 0.0
    return brent(_margin_at, context, 0.0, margins[0], met, f_met, 1e-14, 0.0)[0]


@kernel
def first_shift(run: RunState) -> float:
    """An upshift needs two speeds high at once, which can be too brief for samples to see."""
    car, step, first = run.car, run.step, first_met(run, SHIFTS)
    for state, share in ((SPEED, 1 / MOST_SPIN), (WHEEL_SPEED, car.inverse_radius)):
        theta = first_crossing(step, state, share * car.upshift_speed, -1.0, 0.0)
        if 0.0 < theta < first and _margin_at((run, SHIFTS), theta) >= -ROOT_ERROR:
            first = theta
    return first
