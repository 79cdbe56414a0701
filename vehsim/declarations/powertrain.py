"""The keys of the drive, the controller, the driver and the battery."""

from typing import Annotated

from .block import Block, Option, choice, quantity
from .inputs import EfficiencyMap, Input
from .ranges import MOTOR_SPEED, NOT_NEGATIVE, PART, POSITIVE, SHARE, SIGNED, SMALL_RATIO

MOST_GEARS = 20
ByGear = Annotated[list[float], 1 + MOST_GEARS]
"""Counted from 1, as its keys are."""
CYCLES = ("udds", "hwfet", "us06", "wltc")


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
