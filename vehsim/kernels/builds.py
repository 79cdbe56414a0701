"""The kernels are compiled in two builds, so that a car pays only for the one that it needs."""

from ..declarations.options import OPTIONS
from ..declarations.states import CORE_STATES
from .linking import Build

FULL = Build("full")
_ONLY_IN_FULL = (*OPTIONS, "extra_states", "battery_limit", "held_torque", "held_brake")
CORE = Build(
    "core",
    (
        ("state_count", CORE_STATES),
        ("held_count", 0),
        *((f"uses.{option}", False) for option in _ONLY_IN_FULL),
    ),
)
