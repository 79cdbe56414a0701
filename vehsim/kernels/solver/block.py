"""A run in progress, as the kernels hold it."""

from typing import Annotated

from ...declarations.block import Block
from ...declarations.outputs import EXTREMES, Durations, Effort, Ledger
from ..car.block import Car, RootSearch
from ..car.states import Packed
from ..lanes.memory import viewer
from ..lanes.primitives import LANES
from .jacobian import Jacobian
from .linear import Matrix
from .step import Step
from .tableau import STAGES

RUNNING, IDLE = -1, -2
NO_CASE = NOT_A_STOP = -1
# Each peak is the most or the least of one cell, or both.
MOST_EXTREMES = 2 * len(EXTREMES)

# A step is sampled at its ends and at its three Gauss points.
SAMPLE_NODES = (0.0, 0.5 - 0.15**0.5, 0.5, 0.5 + 0.15**0.5, 1.0)
SAMPLE_WEIGHTS = (0.0, 5 / 18, 8 / 18, 5 / 18, 0.0)
Samples = Annotated[list[float], len(SAMPLE_NODES)]


class LevelEvent(Block):
    """A level of position or speed, and when it was first crossed."""

    state: int
    status: int
    """The outcome if the run stops here, or NOT_A_STOP."""
    level: float
    band: float
    """How near to the level counts as reaching it."""
    side: float
    """+1 above the level, −1 below, 0 until the state has left it."""
    pending: float
    """The crossing in the present step, as θ."""
    time: float
    position: float
    speed: float


class Extreme(Block):
    """The largest value so far of `sign` times the car's cell in `row`."""

    row: int
    sign: float
    best: float
    samples: Samples


class Forecast(Block):
    """Where the load's last root was, and how the next will follow from it."""

    slip: float
    static_load: float
    first_static_load: float
    by_slip: float
    by_static_load: float
    search: RootSearch


class Rodas(Block):
    forecast: Forecast
    next_step: float
    """0 until the first Jacobian suggests one."""
    growth_limit: float
    last_step: float
    last_log_error: float
    tolerances: Packed
    stages: Annotated[list[Packed], STAGES]
    right_side: Packed
    inverse: Matrix


class RunState(Block):
    car: Car
    step: Step
    jacobian: Jacobian
    rodas: Rodas

    case: int
    next_case: int
    status: float
    load_guess: float
    peak_tire_acceleration: float
    """The largest acceleration that the tire has given so far."""
    accepted_share: float
    """The θ up to which the present step counts."""
    reached: float
    """The time at that θ."""
    at_break: float
    """1 at the start, a knot or an event, where the equations may change."""
    step_budget: float
    next_row: int
    next_row_time: float
    margins: Samples

    steps: float
    rhs_calls: float
    shifts: float
    effort: Effort
    keeps_drive_ledger: bool
    keeps_road_ledger: bool
    ledger: Ledger
    keeps_durations: bool
    durations: Durations
    condition_margins: Durations
    earlier_margins: Durations
    extreme_count: int
    light_count: int
    """How many of the extremes, which come first, need no load root."""
    light_depth: int
    extremes: Annotated[list[Extreme], MOST_EXTREMES]
    level_count: int
    levels: Annotated[list[LevelEvent], 0]
    """As many as the memory was made for."""


one_run, many_runs = viewer(RunState, 1), viewer(RunState, LANES)
