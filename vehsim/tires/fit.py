"""The outcome of a fit to tire data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..declarations.block import Array
from ..declarations.coefficients import NEEDED_FOR
from ..errors import InputError
from ..results.files import Destination
from ..results.names import listed
from .curve import Curve
from .problem import rms
from .rig.quantities import Rows
from .tire import Tire, load_tire

Fixed = Mapping[str, float] | None
Bounds = Mapping[str, tuple[float, float]] | None

UNIT_OF = {"fx": "N", "fy": "N", "mz": "N·m"}


def bound_notes(on_bound: Mapping[str, float]) -> list[str]:
    ends = [f"{name} ended on its bound of {bound:g}" for name, bound in on_bound.items()]
    remedy = "The data may want more: see the figure, or give other limits with `--bound`."
    return [f"{listed(ends)}. {remedy}"] if ends else []


def title_of(series: str) -> str:
    """Fx for `fx`, and combined Fx for `fx_combined`."""
    force, _, kind = series.partition("_")
    return f"{kind} {force.capitalize()}".strip()


@dataclass(frozen=True)
class Series:
    """One force's data, and the fit at the same points."""

    slip: Array
    measured: Array
    fitted: Array
    load: Array | None = None
    rows: Rows = field(default_factory=dict, repr=False)
    """Every quantity at these points, for a tire."""

    @property
    def residuals(self) -> Array:
        """Measured less fitted."""
        return self.measured - self.fitted

    @property
    def rmse(self) -> float:
        """The root mean square of `residuals`."""
        return rms(self.residuals)


@dataclass(frozen=True)
class LeftOut:
    """A sweep that disagrees with its repeats."""

    file: str
    first_row: int
    last_row: int
    """Counted among the file's rows of data, from 1."""
    held: dict[str, float]
    """Its set points."""
    grip: float
    """Its force over its repeats'."""


@dataclass(frozen=True)
class Fit:
    """`uncertainty` is one standard deviation; `undetermined` names what the data cannot fix."""

    coefficients: dict[str, float]
    uncertainty: dict[str, float]
    undetermined: list[str]
    series: dict[str, Series]
    """By force, as in "fx" and "fx_combined"."""
    on_bound: list[str]
    """The coefficients that ended on a bound."""
    notes: list[str]
    """What to know before trusting the fit, in words."""

    @property
    def rmse(self) -> float:
        """Of the forces together. A moment counts only if it is all that was fitted."""
        forces = [series for name, series in self.series.items() if not name.startswith("mz")]
        return rms(np.concatenate([each.residuals for each in forces or self.series.values()]))


class CurveFit(Fit):
    """The `Fit` that `fit_curve` gives."""

    @property
    def curve(self) -> Curve:
        """The fitted `Curve`."""
        return Curve(**self.coefficients)


@dataclass(frozen=True)
class TireFit(Fit):
    """The `Fit` that `fit_tire` gives."""

    version: str
    left_out: list[LeftOut]
    unfitted: list[str]
    """The terms that were left neutral: the data cannot fix them, or tell them from that."""

    @property
    def tire(self) -> Tire:
        """The fitted `Tire`. It needs a fit of Fx."""
        if missing := [name for name in NEEDED_FOR["fx"] if name not in self.coefficients]:
            raise InputError(
                "a tire needs Fx too. Give a file of drive and brake sweeps beside this one, "
                f"or fix {', '.join(missing)}."
            )
        return load_tire({"version": self.version, "coefficients": self.coefficients})

    def save(self, path: Destination, *, force: bool = False) -> None:
        """Write a `.tir` file. Replacing any file needs `force`."""
        self.tire.save(path, force=force)
