"""The physical keys of a config."""

import math
from typing import Annotated, Any

from .block import Block, Column, Option, choice, quantity
from .coefficients import Coefficients
from .methods import METHODS

POSITIVE: dict[str, Any] = {"above": 0, "at_most": 1e12}
NOT_NEGATIVE: dict[str, Any] = {"at_least": 0, "at_most": 1e12}
SIGNED: dict[str, Any] = {"at_least": -1e12, "at_most": 1e12}
SHARE: dict[str, Any] = {"at_least": 0, "at_most": 1, "often_in": "%"}
SMALL_RATIO: dict[str, Any] = {"above": 0, "below": 1, "often_in": "%"}
SIZE: dict[str, Any] = {"required": True, "often_in": "mm"}
PART: dict[str, Any] = {"above": 0, "at_most": 1, "often_in": "%"}
MOTOR_SPEED: dict[str, Any] = {"at_most": 1e6, "often_in": "rpm"}

MOST_GEARS = 20
ByGear = Annotated[list[float], 1 + MOST_GEARS]
"""Counted from 1, as its keys are."""
CYCLES = ("udds", "hwfet", "us06", "wltc")

SURFACES = {
    "dry": {"B": 10.0, "C": 1.9, "D": 1.0, "E": 0.97},
    "wet": {"B": 12.0, "C": 2.3, "D": 0.82, "E": 1.0},
    "snow": {"B": 5.0, "C": 2.0, "D": 0.3, "E": 1.0},
    "ice": {"B": 4.0, "C": 2.0, "D": 0.1, "E": 1.0},
}


class Input(Block):
    """A value that may vary: a constant, a cosine, or a table, held one linear piece at a time."""

    kind: int
    now: float
    offset: float
    amplitude: float
    angular_frequency: float
    phase: float
    lead: float
    """How far ahead along a table the value is read."""
    slope: float
    origin: float
    low: float
    high: float
    sought: float
    size: int
    knots: Column
    values: Column


class EfficiencyMap(Block):
    """One number, `now`, or a value for each torque and speed."""

    now: float
    speed_count: int
    torque_count: int
    speeds: Column
    torques: Column
    values: Column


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


class SlipControl(Block):
    """A controller that fades a torque out as slip passes its target."""

    slip: float = quantity("1", "Slip at which the torque starts to fade", **SMALL_RATIO)
    band: float = quantity("1", "Further slip over which it fades to nothing", 0.05, **SMALL_RATIO)


class Gearbox(Option):
    """Gears that shift by themselves. A gearbox always has a clutch."""

    ratios: ByGear = quantity(
        "1", "Each gear's ratio, falling", required=True, above=0, at_most=1e4
    )
    shift_speed: ByGear = quantity(
        "rad/s",
        "Motor speed of an upshift, or one for each; the curve's last strong point if unset",
        above=0,
        **MOTOR_SPEED,
    )
    downshift_speed: float = quantity(
        "rad/s",
        "Motor speed of a downshift; 0.7 of the lowest at which an upshift lands if unset",
        above=0,
        **MOTOR_SPEED,
    )
    shift_time: float = quantity(
        "s", "How long a shift opens the clutch", 0.2, at_least=1e-6, at_most=10, often_in="ms"
    )


class Clutch(Option):
    """A friction clutch between the motor and the gearing."""

    capacity: float = quantity(
        "N m", "Most torque that it passes; 1.5 times the curve's peak if unset", **POSITIVE
    )
    engagement: Input = quantity("1", "Share of the capacity that acts", 1, **SHARE)
    launch_speed: float = quantity(
        "rad/s", "Motor speed held by slipping it in first gear", 0, at_least=0, **MOTOR_SPEED
    )


class Shaft(Option):
    """Both half-shafts together, as seen at the wheel."""

    stiffness: float = quantity("N m/rad", "Torsional stiffness", required=True, **POSITIVE)
    damping: float = quantity("N m s/rad", "Torsional damping", required=True, **NOT_NEGATIVE)
    inertia: float = quantity(
        "kg m^2", "Inertia of the gearing's output; 2% of wheel_inertia if unset", **POSITIVE
    )


class Drive(Block):
    """The motor, and all between it and the wheels."""

    torque: Input = quantity("N m", "Torque asked of the motor", 0, **SIGNED)
    throttle: Input = quantity(
        "1",
        "Share of the available torque, in place of torque",
        at_least=-1,
        at_most=1,
        often_in="%",
    )
    torque_curve: Input = quantity("N m", "Most torque, as a table over speed", **NOT_NEGATIVE)
    power_limit: float = quantity("W", "Most power at the motor's shaft", **POSITIVE)
    gear_ratio: float = quantity(
        "1", "Motor turns per wheel turn; with a gearbox, the final drive", 1, above=0, at_most=1e4
    )
    efficiency: float = quantity("1", "Efficiency from motor to wheel", 1, **PART)
    motor_inertia: float = quantity("kg m^2", "Inertia at the motor's shaft", 0, **NOT_NEGATIVE)
    time_constant: float = quantity(
        "s", "Lag of the motor's torque", 0, at_least=0, at_most=10, often_in="ms"
    )
    traction_control: SlipControl
    gearbox: Gearbox
    clutch: Clutch
    shaft: Shaft


class Controller(Option):
    """A sampled law that sets the motor's torque, the rear brake's, or both."""

    period: float = quantity(
        "s", "Time between samples", required=True, at_least=1e-6, at_most=1e8, often_in="ms"
    )
    law: str = choice("The law, in a small part of Python")
    file: str = choice("A file that holds the law")
    parameters: str = choice("Names with numbers, which the law reads")
    memory: str = choice("Names with first values, which the law keeps between samples")
    function: str = choice("In a result: the Python function that stood in for a law")


class Driver(Option):
    """Follows a target speed, in place of the drive's and the brakes' own inputs."""

    speed: Input = quantity("m/s", "Target, constant or over time", at_least=0, at_most=1e3)
    cycle: str = choice("A standard cycle, in place of speed", *CYCLES)
    preview: float = quantity(
        "s", "How far ahead the driver looks", 0.25, at_least=1e-3, at_most=60, often_in="ms"
    )
    regen: float = quantity("1", "Share of the braking asked of the motor", 0, **SHARE)
    front_brake_share: float = quantity(
        "1", "Share of the friction braking on the front axle", 0.65, **SHARE
    )


class Battery(Option):
    """What the motor draws. The charge is not a state."""

    motor_efficiency: EfficiencyMap = quantity(
        "1", "Of motor and inverter: a number, or a map over speed and torque", 0.9, **PART
    )
    auxiliary_power: float = quantity("W", "Drawn all the time", 0, **NOT_NEGATIVE)
    power_limit: float = quantity("W", "Most power drawn from the battery", **POSITIVE)
    capacity: float = quantity(
        "J", "Usable energy, which gives a range", at_least=1e3, at_most=1e13, often_in="kWh"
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
        "Most steps in a run; 100,000 and 100 a knot or sample if unset",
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
