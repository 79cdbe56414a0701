"""The states of the car's differential equation."""

from typing import Any

from .block import Block, Quantity, quantities


def state(unit: str, meaning: str, size: float = 1.0, option: str = "") -> Any:
    """`size` scales `solver.atol`. Only a car with the `option` has the state."""
    return Quantity(unit, meaning, size, option=option)


class State(Block):
    """A solver sees the first four, and after them those of the car's options, in this order."""

    position: float = state("m", "Position")
    speed: float = state("m/s", "Speed")
    wheel_angle: float = state("rad", "Rear wheel angle")
    wheel_speed: float = state("rad/s", "Rear wheel speed")
    carcass_slip: float = state("1", "Slip taken up by the tire's carcass", 0.1, "relaxation")
    lagged_torque: float = state("N m", "Motor torque after its lag", 100, "lag")
    motor_speed: float = state("rad/s", "Motor speed", 10, "clutch")
    gearing_speed: float = state("rad/s", "Speed of the gearing's output", 1, "shaft")
    twist: float = state("rad", "Twist of the half-shafts", 0.01, "shaft")


ALL_STATES = quantities(State)
STATES = tuple(name for name, item in ALL_STATES.items() if not item.option)
"""The core's."""
POSITION, SPEED, WHEEL_ANGLE, WHEEL_SPEED = range(len(STATES))
CORE_STATES, MOST_STATES = len(STATES), len(ALL_STATES)
