"""A tire as the kernels hold it."""

from ...declarations.block import Block
from ...declarations.parameters import Tire

MAGIC_FORMULA, CONSTANT, PEAK, BRUSH = range(4)


class Line(Block):
    """A factor that is linear in the load, with its scaling applied."""

    nominal: float
    per_load_change: float


class TireBlock(Tire):
    """A tire's parameters, its structure, and values derived from them."""

    kind: int
    is_version_6: bool
    has_shifts: bool
    has_exponent: bool
    has_weighting: bool
    """Whether there are coefficients for combined slip."""
    has_contact_patch: bool

    camber: float
    road_friction: float
    shift_scale: float
    """Fades the shifts out at rest."""
    heading: float
    """1 going forwards, −1 backwards."""

    per_nominal_load: float
    pressure_change: float
    friction_x: Line
    stiffness_x: Line
    shift_x: Line
    offset_x: Line
    shape_x: float
    driving_curvature: float
    braking_curvature: float
