"""The brush (Dugoff) tire."""

from ..jit import kernel
from ..lanes.maths import TINY, cos, sin
from ..lanes.primitives import any_of, maximum, select, sqrt
from .block import TireBlock


@kernel
def prepare_brush(tire: TireBlock) -> None:
    if tire.has_contact_patch:
        half_square = 0.5 * tire.contact_length * tire.contact_length
        tire.slip_stiffness = tire.tread_stiffness * half_square
        tire.cornering_stiffness = tire.lateral_tread_stiffness * half_square


@kernel
def brush_forces(
    tire: TireBlock, fz: float, kappa: float, alpha: float
) -> tuple[float, float, float]:
    """Fx, Fy, and λ: the share of the contact length that adheres, if below 1."""
    along, across = tire.slip_stiffness * kappa, 0.0
    if any_of(abs(alpha) > 0.0):
        across = -tire.cornering_stiffness * sin(alpha) / cos(alpha)
    grip, rolling = tire.friction * tire.road_friction * fz, 1.0 + kappa * tire.heading
    demand = sqrt(along * along + across * across) + TINY
    adhering = maximum(0.0, 0.5 * grip * rolling / demand)
    scale = select(adhering >= 1.0, 1.0 / rolling, grip / demand * (1.0 - 0.5 * adhering))
    return along * scale, across * scale, adhering
