"""Keys that may be more than a number, as the kernels hold them."""

from .block import Block, Column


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
