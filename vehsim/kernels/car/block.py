"""A car as the kernels hold it."""

from collections.abc import Callable
from typing import Annotated

from ...declarations.block import Block, Column, declared
from ...declarations.inputs import Input
from ...declarations.outputs import Outputs
from ...declarations.parameters import Parameters
from ...declarations.states import MOST_STATES, State
from ..lanes.memory import member
from ..tire.block import TireBlock

MOST_VARYING = sum(annotation is Input for _, annotation, _ in declared(Parameters))


class Uses(Block):
    """Which options a batch has. Each is an exact no-op at its neutral value."""

    time: bool
    distance: bool
    varying_tire: bool
    varying_grade: bool
    slip_limits: bool
    slip_angle: bool
    aero: bool
    motor_limit: bool
    torque_curve: bool
    held_limit: bool
    """The torque follows its limit, so each corner of that ends a piece."""
    throttle: bool
    traction_control: bool
    efficiency: bool
    front_resistance: bool
    rear_resistance: bool
    anti_lock: bool
    road_load: bool
    relaxation: bool
    lag: bool
    clutch: bool
    shaft: bool
    extra_states: bool
    gearbox: bool
    controller: bool
    held_torque: bool
    held_brake: bool
    driver: bool
    battery: bool
    battery_limit: bool


class Held(Block):
    """Values that change only between steps. A controller's memory is in its law's registers."""

    gear: float
    shifting: float
    """1 while a shift holds the clutch open."""
    shift_end: float
    samples: float
    torque: float
    rear_brake: float


class Copies(Block):
    """Pairs of the car's rows, each from and to."""

    size: int
    rows: Column


class LawBlock(Block):
    """A controller's law, as data."""

    size: int
    operations: Column
    first_register: int
    starts: Copies
    inputs: Copies
    results: Copies
    reads_forces: bool
    is_in_python: bool


class Span(Block):
    """The stretch between two knots of a map."""

    low: float
    high: float
    origin: float
    per_length: float
    sought: float


class Patch(Block):
    """The part of an efficiency map between two speeds and two torques."""

    speed: Span
    torque: Span
    corner: float
    by_speed: float
    by_torque: float
    by_both: float


class RootSearch(Block):
    """What is known of the load's residual before its root is sought, and how near to come."""

    tolerance: float
    """As a share of the static load."""
    slope_share: float
    """The residual falls by this, less the share of the load that the force transfers."""
    overshoot: float
    curvature: float
    """A bound on how the slope changes with the load's logarithm."""


class Pieces(Block):
    """The stretch of time and road over which every input is smooth."""

    next_time: float
    shortest_time: float
    behind: float
    ahead: float


class LimitPiece(Block):
    """A range of speed over which the motor's limit is one line, or the power limit."""

    state: int
    """The packed state that turns the motor, in whose units the range is."""
    low: float
    high: float
    at_rest: float
    slope: float
    by_power: float


class Car(Parameters):
    """A car's parameters, values derived from them, and all that holds at one moment."""

    tire: TireBlock
    uses: Uses
    varying_count: int
    varying_rows: Annotated[list[int], MOST_VARYING]
    """Where the inputs that vary with time or distance are."""
    state_count: int
    state_slots: Annotated[list[int], MOST_STATES]
    pieces: Pieces
    limit_piece: LimitPiece
    horizon: float
    """A time at which a step must end, besides the knots."""

    held_count: int
    held_rows: Column
    """Where the held values are, which each row of output records."""
    held: Held
    law: LawBlock
    target: Input
    """The driver's table, read at the present time."""
    working_patch: Patch
    limiting_patch: Patch

    # From the parameters.
    transfer: float
    """h/l."""
    per_tire: float
    moving_mass: float
    """With the front wheels' inertia."""
    inverse_mass: float
    inverse_radius: float
    inverse_efficiency: float
    inverse_motor_inertia: float
    root_search: RootSearch
    gear_count: int
    last_curve_speed: float
    rev_limit: float

    # From the gear. The speeds are the road's.
    ratio: float
    """G: motor turns per wheel turn."""
    next_ratio: float
    inverse_inertia: float
    inverse_gearing_inertia: float
    effective_mass: float
    upshift_speed: float
    overrev_speed: float
    downshift_speed: float

    # At one moment.
    time: float
    state: State
    rate: State
    now: Outputs
    normal_weight: float
    slope_force: float
    coasting_friction: float
    total_load: float
    static_load: float
    """The rear load with no load transfer."""
    tire_slip: float
    felt_slip: float
    """After relaxation. The tire sees this within its limits."""
    controlled_slip: float
    overrun: float
    """Slip along the motion, faded out at rest."""
    demand: float
    held_at_limit: float
    lag_at_limit: float
    differencing: int
    """While it is set, the held and the lagged torque keep to their side of the limit."""
    wanted_torque: float
    """What the driver wants at the wheels."""
    speed_error: float
    front_brake_force: float
    front_sign: float
    rear_sign: float
    residual: float
    root_calls: float
    least_load: float
    """The least load on either axle since it was last cleared."""


input_at: Callable[[Car, int], Input] = member(Input)
