"""The sweeps that are timed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

import vehsim

CASES = Path(__file__).parents[1] / "tests" / "cases"
STATES = ["position", "speed", "wheel_angle", "wheel_speed"]
TIMES = 201


def grid(axes: dict[str, tuple[float, float, int]]) -> dict[str, Any]:
    """A column for each key. Each axis is (from, to, count)."""
    meshes = np.meshgrid(*(np.linspace(*axis) for axis in axes.values()), indexing="ij")
    return {key: mesh.ravel() for key, mesh in zip(axes, meshes, strict=True)}


def _by_dotted_key(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, entry in section.items():
        if isinstance(entry, dict):
            yield from _by_dotted_key(entry, f"{prefix}{name}.")
        else:
            yield prefix + name, entry


@dataclass(frozen=True)
class Workload:
    """1,024 cases of one car.

    `cyrk_methods` are those worth racing, of all that `headline.py --every-method` tries.
    """

    case: str
    duration: float
    axes: dict[str, tuple[float, float, int]]
    cyrk_methods: tuple[str, ...] = ("LSODA",)

    @property
    def path(self) -> Path:
        return CASES / f"{self.case}.yaml"

    @property
    def columns(self) -> dict[str, Any]:
        return grid(self.axes)

    @property
    def values(self) -> dict[str, Any]:
        """The case as the rivals read it, without vehsim."""
        return dict(_by_dotted_key(YAML(typ="safe").load(self.path)))

    @property
    def times(self) -> Any:
        return np.linspace(0, self.duration, TIMES)

    def config(self, **solver: Any) -> vehsim.Config:
        """The car for a fixed time, since CyRK cannot stop at a distance."""
        timing = {"stop.time": self.duration, "output.interval": self.duration / (TIMES - 1)}
        return vehsim.load(self.path, timing | {"stop.distance": None, "solver": solver})


TORQUE, HEIGHT, MASS = "drive.torque", "vehicle.com_height", "vehicle.mass"
GEAR, SLIP_TARGET = "drive.gear_ratio", "drive.traction_control.slip"
SHIFT_SPEED = "drive.gearbox.shift_speed"
KP, KI = "controller.parameters.kp", "controller.parameters.ki"
REFERENCE = Workload(
    "reference", 2, {TORQUE: (200, 900, 16), HEIGHT: (0.1, 0.5, 8), MASS: (220, 380, 8)}
)
STANDING_START = Workload(
    "standing_start", 5, {TORQUE: (800, 4000, 16), HEIGHT: (0.4, 0.7, 8), MASS: (1200, 1900, 8)}
)
SPRINT = Workload(
    "sprint_75m", 4, {GEAR: (2, 8, 16), SLIP_TARGET: (0.02, 0.3, 8), MASS: (220, 340, 8)}
)
GEARED_SPRINT = Workload("geared_sprint", 5, {GEAR: (4.5, 8, 32), SHIFT_SPEED: (1050, 1300, 32)})
PI_TRACTION = Workload("pi_traction", 4, {KP: (1, 8, 32), KI: (5, 80, 32)}, ("RK45", "Tsit5"))
WORKLOADS = {
    work.case: work for work in (REFERENCE, STANDING_START, SPRINT, GEARED_SPRINT, PI_TRACTION)
}
