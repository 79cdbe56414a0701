"""One tire, at any load and slip. ISO axes and SI units."""

import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..config.car.checker import Checker
from ..config.car.inputs import varies
from ..config.load import Source, source_tree
from ..config.text.layers import overlay
from ..config.text.tree import entry_from
from ..config.tire.checks import check_tire
from ..config.tire.section import read_tire
from ..config.tire.tir import TirFile, parse_tir
from ..config.tire.tir_export import completed, format_tir
from ..container import is_hdf5
from ..declarations.block import Array
from ..declarations.coefficients import NEEDED_FOR
from ..declarations.keys import COEFFICIENT
from ..errors import InputError
from ..kernels.lanes.memory import allocate, row_of, rows_in
from ..kernels.tire import entries
from ..kernels.tire.block import TireBlock
from ..kernels.tire.cells import interpreted_tire, number_cells, tire_cells
from ..results.files import Destination, write_text
from .curve import peak_slip_of

TYPICAL_LOAD = 4000.0
_NUDGE = 1e-7


def _flattened(*values: Any) -> tuple[tuple[int, ...], list[Array]]:
    """The broadcast shape, and each value as the kernels take it: flat, or a single number."""
    arrays = [np.asarray(value, float) for value in values]
    shape = np.broadcast(*arrays).shape
    flat = [
        (a if a.size == 1 or a.shape == shape else np.broadcast_to(a, shape)).ravel()
        for a in arrays
    ]
    return shape, [array if array.flags.carray else array.copy() for array in flat]


class Tire:
    """One tire, from `load_tire`, with its `name`, `model`, `version` and `coefficients`.

    Its methods broadcast like NumPy, in ISO axes. `fz` is the load, and one of 0 or less gives no
    force. The slip `kappa` is (ω·r − v) / |v|: 0 rolling freely, positive driving, and −1 locked.
    `alpha` is the slip angle and `gamma` the camber, in radians.
    """

    def __init__(self, values: Mapping[str, Any], name: str, file: TirFile | None = None) -> None:
        self.name, self._values, self._file = name, values, file
        self.model: str = values["tire.model"]
        self.version: str | None = values.get("tire.version")
        given = {
            k.removeprefix(COEFFICIENT): v for k, v in values.items() if k.startswith(COEFFICIENT)
        }
        self.coefficients = completed(given, self.version) if self.version else given
        template = np.zeros(rows_in(TireBlock))
        for key, value in (tire_cells(values) | number_cells(values)).items():
            template[row_of(TireBlock, key.removeprefix("tire."))] = value
        self._memory = allocate(template)
        self._lacking = {force: self._lacks(force) for force in ("fy", "mz")}

    def __reduce__(self) -> tuple[Any, ...]:
        return Tire, (self._values, self.name, self._file)

    def __repr__(self) -> str:
        return f"<Tire {self.name}: {self.model} {self.version or ''}>".replace(" >", ">")

    def _lacks(self, force: str) -> str:
        if self.model == "brush":
            lateral = {
                "tire.cornering_stiffness",
                "tire.lateral_tread_stiffness",
            } & self._values.keys()
            return "" if lateral else "cornering_stiffness"
        if self.model != "mf52":
            return "anything but Fx"
        needed = NEEDED_FOR["fy"] + (NEEDED_FOR["mz"] if force == "mz" else ())
        return ", ".join(name for name in needed if name not in self.coefficients)

    def has(self, force: str) -> bool:
        """Whether this tire describes "fx", "fy" or "mz"."""
        return force == "fx" or not self._lacking[force]

    def _require(self, force: str) -> None:
        if lacking := self._lacking[force]:
            raise InputError(
                f"{self.name} has no {force.capitalize()}: it does not give {lacking}. Use `fx`."
            )

    @property
    def nominal_load(self) -> float:
        """FNOMIN, or the rated load, or else 4000 N."""
        return float(
            self.coefficients.get("FNOMIN", self._values.get("tire.rated_load", TYPICAL_LOAD))
        )

    @property
    def pressure(self) -> float | None:
        """The inflation pressure in Pa, or None if the tire states none."""
        given = (
            self._values.get("tire.pressure"),
            *map(self.coefficients.get, ("INFLPRES", "NOMPRES")),
        )
        return next(filter(None, given), None)

    def fx(self, fz: Any, kappa: Any) -> Any:
        """The longitudinal force in pure slip."""
        shape, flat = _flattened(fz, kappa)
        force = np.empty(shape)
        entries.fill_fx(self._memory, flat[0], flat[1], force.ravel())
        return force[()]

    def forces(
        self, fz: Any, kappa: Any, alpha: Any = 0.0, gamma: Any = 0.0
    ) -> tuple[Any, Any, Any]:
        """Fx, Fy and Mz in combined slip. Mz is NaN if the tire has no coefficients for it."""
        if self.model != "brush" or np.any(alpha):
            self._require("fy")
        shape, flat = _flattened(fz, kappa, alpha, gamma)
        forces = np.empty((3, math.prod(shape)))
        entries.fill_forces(self._memory, flat[0], flat[1], flat[2], flat[3], forces)
        if self.model == "mf52" and not self.has("mz"):
            forces[2] = np.nan
        fx, fy, mz = forces.reshape(3, *shape)
        return fx, fy, mz

    def fy(self, fz: Any, alpha: Any, gamma: Any = 0.0) -> Any:
        """The lateral force in pure slip."""
        return self.forces(fz, 0.0, alpha, gamma)[1]

    def mz(self, fz: Any, alpha: Any, gamma: Any = 0.0) -> Any:
        """The aligning moment with no longitudinal slip."""
        self._require("mz")
        return self.forces(fz, 0.0, alpha, gamma)[2]

    def slip_stiffness(self, fz: Any) -> Any:
        """dFx/dκ at no slip."""
        return (self.fx(fz, _NUDGE) - self.fx(fz, -_NUDGE)) / (2 * _NUDGE)

    def cornering_stiffness(self, fz: Any, kappa: Any = 0.0, alpha: Any = 0.0) -> Any:
        """The effective stiffness |Fy/α|; at α = 0, the slope."""
        above, below = (self.forces(fz, kappa, nudge)[1] for nudge in (_NUDGE, -_NUDGE))
        with np.errstate(divide="ignore", invalid="ignore"):
            secant = self.forces(fz, kappa, alpha)[1] / alpha
        return abs(np.where(np.equal(alpha, 0), (above - below) / (2 * _NUDGE), secant))

    def peak(self, fz: float, *, braking: bool = False) -> tuple[float, float]:
        """The slip and force at the peak of Fx, or at a slip of ±1 if it is still rising there."""
        slip = peak_slip_of(lambda kappa: self.fx(fz, kappa), -1.0 if braking else 1.0)
        return slip, float(self.fx(fz, slip))

    def adhering_length(self, fz: Any, kappa: Any, alpha: Any = 0.0) -> Any:
        """How much of a brush tire's contact length does not slide."""
        if "tire.contact_length" not in self._values:
            raise InputError(
                f"{self.name} has no adhering length: that needs a brush tire with contact_length"
            )
        if np.any(alpha):
            self._require("fy")
        shape, flat = _flattened(fz, kappa, alpha)
        share = np.empty(shape)
        entries.fill_adhering_share(self._memory, flat[0], flat[1], flat[2], share.ravel())
        return np.minimum(share, 1.0) * self._values["tire.contact_length"]

    def to_tir(self) -> str:
        """The text of a `.tir` file with the same forces, and with all that its own file held."""
        if self.model == "brush":
            raise InputError("a brush tire has no exact .tir form. Fit one to its forces.")
        if self.model != "mf52":
            curve = vars(interpreted_tire(self._values).coefficients)
            given = {name: curve[name] for name in ("PCX1", "PDX1", "PEX1", "PKX1")}
            return format_tir(completed({"FNOMIN": self.nominal_load} | given, "5.2"), "5.2")
        pressure = (
            {"INFLPRES": self._values["tire.pressure"]} if "tire.pressure" in self._values else {}
        )
        return format_tir(self.coefficients | pressure, str(self.version), self._file)

    def save(self, path: Destination, *, force: bool = False) -> None:
        """Write a `.tir` file. Replacing any file needs `force`."""
        write_text(path, self.to_tir(), force)


def load_tire(source: Source, overrides: Mapping[str, Any] | None = None) -> Tire:
    """A tire from a `.tir` file, the mapping that goes under `tire:`, or a config that has one.

    `overrides` takes the keys of that mapping, such as `{"coefficients.LMUX": 0.7}`.
    """
    name = "the tire"
    if isinstance(source, str | PathLike):
        path, name = Path(source), Path(source).name
        is_config = path.suffix.lower() in (".yaml", ".yml") or is_hdf5(path)
        source = path if is_config else {"file": path}
    if isinstance(source, Mapping) and "tire" not in source:
        source = {"tire": source}
    tree = overlay(source_tree(source), entry_from({"tire": overrides} if overrides else {}))
    values = read_tire(tree.find("tire"))
    values["tire.slip_angle"] = 0.0
    if changing := [key for key, value in values.items() if varies(value)]:
        raise tree.find(changing[0]).error(
            "varies during a run. Give one value to look at the tire alone."
        )
    check_tire(Checker(values, tree))
    file = tree.find("tire").children().get("file")
    return Tire(values, name, parse_tir(file.path()) if file else None)
