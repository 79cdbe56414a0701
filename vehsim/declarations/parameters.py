"""The physical keys of a config."""

import math

from .block import Block, Option, choice, quantity
from .coefficients import Coefficients
from .inputs import Input
from .methods import METHODS
from .powertrain import MOST_GEARS, Battery, Controller, Drive, Driver, SlipControl
from .ranges import MOTOR_SPEED, NOT_NEGATIVE, POSITIVE, SHARE, SIGNED, SIZE, SMALL_RATIO

SURFACES = {
    "dry": {"B": 10.0, "C": 1.9, "D": 1.0, "E": 0.97},
    "wet": {"B": 12.0, "C": 2.3, "D": 0.82, "E": 1.0},
    "snow": {"B": 5.0, "C": 2.0, "D": 0.3, "E": 1.0},
    "ice": {"B": 4.0, "C": 2.0, "D": 0.1, "E": 1.0},
}


class RoadLoad(Option):
    """A coast-down fit, A + B·v + C·v², in place of `drag_area` and `rolling_resistance`."""

    A: float = quantity("N", "Constant term", 0, **NOT_NEGATIVE)
    B: float = quantity("N s/m", "Term in speed", 0, **SIGNED)
    C: float = quantity("N s^2/m^2", "Term in the square of speed", 0, **NOT_NEGATIVE)


class Vehicle(Block):
    """The body and the wheels."""

    mass: float = quantity("kg", "Mass, with driver and wheels", required=True, **POSITIVE)
    wheelbase: float = quantity("m", "Distance between the axles", above=0, at_most=30, **SIZE)
    com_height: float = quantity(
        "m", "Height of the centre of mass above the road", at_least=0, at_most=10, **SIZE
    )
    wheel_radius: float = quantity("m", "Rolling radius", above=0, at_most=5, **SIZE)
    wheel_inertia: float = quantity(
        "kg m^2", "Inertia of the whole rear axle", required=True, **POSITIVE
    )
    front_inertia: float = quantity("kg m^2", "Inertia of the whole front axle", 0, **NOT_NEGATIVE)
    rear_weight_fraction: float = quantity(
        "1", "Share of the weight on the rear axle at rest", 0.5, **SMALL_RATIO
    )
    drag_area: float = quantity("m^2", "Drag coefficient times area", 0, **NOT_NEGATIVE)
    downforce_area: float = quantity("m^2", "Downforce coefficient times area", 0, **NOT_NEGATIVE)
    rear_downforce_fraction: float = quantity(
        "1", "Share of the downforce on the rear axle", 0.5, **SHARE
    )
    rolling_resistance: float = quantity(
        "1", "Rolling resistance over load", 0, at_least=0, below=1, often_in="%"
    )
    road_load: RoadLoad


class Tire(Block):
    """The tire, the same on both axles. Each `model` takes its own keys."""

    model: str = choice("Tire model; mf52 if there is a file", "mf52", "constant", "peak", "brush")
    count: float = quantity("1", "Tires on each axle", 2, at_least=1, at_most=100, whole=True)
    slip_angle: Input = quantity(
        "rad", "Slip angle of the tires", 0, above=-math.pi / 2, below=math.pi / 2, often_in="deg"
    )
    relaxation_length: float = quantity(
        "m", "Travel over which the force builds up", 0, at_least=0, at_most=10, often_in="mm"
    )
    damping_time: float = quantity(
        "s", "The carcass's damping over its stiffness", 0.003, above=0, at_most=1, often_in="ms"
    )
    file: str = choice("mf52: a .tir file")
    version: str = choice("mf52: which equations the coefficients are for", "5.2", "6.1", "6.2")
    coefficients: Coefficients
    vector: str = choice("mf52: the 14-number form, in place of coefficients")
    pressure: float = quantity(
        "Pa", "mf52: inflation pressure, for 6.1 and 6.2", at_least=5e3, at_most=1e7, often_in="bar"
    )
    surface: str = choice("constant: a surface, or a table of surfaces", *SURFACES)
    B: Input = quantity("1", "constant: stiffness factor", above=0, at_most=1e4)
    C: Input = quantity("1", "constant: shape factor", above=0, at_most=4)
    D: Input = quantity("1", "constant: peak force over load", at_least=0, at_most=10)
    E: Input = quantity("1", "constant: curvature factor", at_least=-1e3, at_most=1)
    rated_load: float = quantity("N", "peak: load at which the peak was measured", 3000, **POSITIVE)
    peak_force: float = quantity("N", "peak: largest force at the rated load", 3500, **POSITIVE)
    peak_slip: float = quantity("1", "peak: slip at the largest force", 0.1, **SMALL_RATIO)
    friction: float = quantity("1", "brush: friction coefficient", at_least=0, at_most=10)
    slip_stiffness: float = quantity("N", "brush: force per unit of slip", **POSITIVE)
    cornering_stiffness: float = quantity("N/rad", "brush: force per slip angle", **POSITIVE)
    contact_length: float = quantity(
        "m", "brush: length of the contact patch", above=0, at_most=2, often_in="mm"
    )
    tread_stiffness: float = quantity(
        "N/m^2", "brush: with contact_length, in place of slip_stiffness", **POSITIVE
    )
    lateral_tread_stiffness: float = quantity(
        "N/m^2", "brush: with contact_length, in place of cornering_stiffness", **POSITIVE
    )


class Brakes(Block):
    """Brake torques, each for a whole axle."""

    front_torque: Input = quantity("N m", "Front brake torque", 0, **NOT_NEGATIVE)
    rear_torque: Input = quantity("N m", "Rear brake torque", 0, **NOT_NEGATIVE)
    anti_lock: SlipControl


class Road(Block):
    """The road under the car."""

    grade: Input = quantity(
        "rise/run", "Slope, positive uphill", 0, above=-1, below=1, often_in="%"
    )
    friction: Input = quantity(
        "1", "Multiplies the tire's friction", 1, at_least=0, below=10, often_in="%"
    )


class Environment(Block):
    """Gravity and air."""

    gravity: float = quantity("m/s^2", "Acceleration of gravity", 9.80665, above=0, at_most=1e3)
    air_density: float = quantity("kg/m^3", "Density of the air", 1.225, at_least=0, at_most=2e3)


class Slip(Block):
    """How slip is defined near rest, and limited. The word `tir` takes the tire file's value."""

    vxlow: float = quantity(
        "m/s", "Least denominator of slip", 0.005, at_least=1e-6, at_most=100, words=("tir",)
    )
    smoothing: float = quantity("1", "Width of the blends into limits", 0.01, at_least=0, at_most=2)
    min: float = quantity(
        "1", "Least slip that the tire sees; −1.5 for constant and peak", at_most=0, words=("tir",)
    )
    max: float = quantity(
        "1", "Most slip that the tire sees; 1.5 for constant and peak", at_least=0, words=("tir",)
    )


class Initial(Block):
    """The state at time 0."""

    speed: float = quantity("m/s", "Speed", 0, at_least=-1e3, at_most=1e3)
    wheel_speed: float = quantity(
        "rad/s", "Rear wheel speed; rolling freely if unset", at_least=-1e6, at_most=1e6
    )
    motor_speed: float = quantity(
        "rad/s",
        "With a clutch: motor speed; the wheel's, or the launch speed if that is more, if unset",
        at_least=-1e6,
        **MOTOR_SPEED,
    )
    gear: float = quantity(
        "1",
        "With a gearbox: gear; the lowest under its shift speed if unset",
        at_least=1,
        at_most=MOST_GEARS,
        whole=True,
    )
    rollout: float = quantity("m", "Distance behind the timing line", 0, **NOT_NEGATIVE)


class Stop(Block):
    """The run ends at the first of these, or when an axle lifts."""

    time: float = quantity(
        "s",
        "Longest time to run; a driver's whole table if unset",
        required=True,
        at_least=1e-9,
        at_most=1e8,
    )
    distance: float = quantity("m", "Stop on crossing this position", **SIGNED)
    speed: float = quantity("m/s", "Stop on crossing this speed; 0 is coming to rest", **SIGNED)


class Solver(Block):
    """The integrator. Unset tolerances depend on the method."""

    method: str = choice(
        "If unset, Radau for one run, and Rodas5P for many or for over 1,000 knots", *METHODS
    )
    rtol: float = quantity("1", "Relative tolerance", at_least=1e-13, at_most=0.1)
    atol: float = quantity("1", "Absolute tolerance on each state", at_least=1e-20, at_most=1)
    max_steps: float = quantity(
        "1",
        "Most steps in a run; 100,000 and 100 a knot or sample if unset, more below rtol 1e-8",
        at_least=1,
        whole=True,
    )


class Parameters(Block):
    vehicle: Vehicle
    tire: Tire
    drive: Drive
    brakes: Brakes
    controller: Controller
    driver: Driver
    battery: Battery
    road: Road
    environment: Environment
    slip: Slip
    initial: Initial
    stop: Stop
    solver: Solver
