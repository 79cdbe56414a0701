"""The kernels are compiled in two builds, so that a car pays only for the one that it needs."""

from ..declarations.keys import Values, is_set
from ..declarations.options import OPTIONS, options_of
from ..declarations.states import CORE_STATES
from .linking import Build

FULL = Build("full")
_ONLY_IN_FULL = (
    *OPTIONS,
    "slip_angle",
    "extra_states",
    "battery_limit",
    "held_torque",
    "held_brake",
)
CORE = Build(
    "core",
    (
        ("state_count", CORE_STATES),
        ("held_count", 0),
        *((f"uses.{option}", False) for option in _ONLY_IN_FULL),
    ),
)


def build_for(values: Values) -> Build:
    is_core = options_of(values).isdisjoint(OPTIONS) and not is_set(values, "tire.slip_angle")
    return CORE if is_core else FULL
