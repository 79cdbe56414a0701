"""The kernels are compiled in two builds, so that a car pays only for the one that it needs."""

from ..declarations.states import CORE_STATES
from .linking import Build

FULL = Build("full")
CORE = Build(
    "core",
    (("state_count", CORE_STATES), ("held_count", 0)),
)
