"""The result of one run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from ..config.car.controller import FUNCTION
from ..config.config import Config
from ..config.stored import stored_config
from ..declarations.block import Array
from ..errors import suggestion
from . import frames, hdf5
from .files import Destination, check_destination

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GEAR_CHANGES = "gear_changes"


class GearChange(NamedTuple):
    """When and where a shift began, and the gear that it chose."""

    time: float
    position: float
    speed: float
    gear: int


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """`run["speed"]` is a signal over `run.time`, and `run.metrics` holds the single numbers."""

    config: Config
    status: str
    """How it ended: at a stop, such as "time" or "distance", with a lift, or "failed"."""
    time: Array
    signals: dict[str, Array]
    metrics: dict[str, float]
    rtol: float
    atol: float
    gear_changes: tuple[GearChange, ...] = ()

    @property
    def method(self) -> str:
        """The solver that ran."""
        return str(self.config["solver.method"])

    @property
    def can_be_rerun(self) -> bool:
        """From its config alone: not if a Python function was its controller."""
        return FUNCTION not in self.config.values

    def __getitem__(self, name: str) -> Any:
        for values in (self.signals, self.metrics, {"time": self.time}):
            if name in values:
                return values[name]
        raise KeyError(f"A run has no {name}. {suggestion(name, [*self.signals, *self.metrics])}")

    def __contains__(self, name: str) -> bool:
        return name == "time" or name in self.signals or name in self.metrics

    def __repr__(self) -> str:
        return f"<Run on {self.method}: status {self.status} at {self.time[-1]:g} s>"

    def _repr_html_(self) -> str:
        from .notebook import run_table

        return run_table(self)

    def gear_change_columns(self) -> dict[str, Any]:
        """`gear_changes` as an array for each field; empty if the car never shifted."""
        columns = map(np.array, zip(*self.gear_changes, strict=True))
        return dict(zip(GearChange._fields, columns, strict=False))

    def plot(self, **options: Any) -> "Figure":
        """Its figure. The options are those of `vehsim.plots.plot_runs`."""
        from ..plots import plot_runs

        return plot_runs(self, **options)

    def _variables(self) -> dict[str, hdf5.Variable]:
        series = {
            name: (("time",), signal)
            for name, signal in ({"time": self.time} | self.signals).items()
        }
        return series | {name: ((), value) for name, value in self.metrics.items()}

    def _attributes(self) -> dict[str, Any]:
        found = {"status": self.status, "method": self.method, "rtol": self.rtol, "atol": self.atol}
        if not self.can_be_rerun:
            found["note"] = "Its controller was a Python function, so it cannot be rerun alone."
        return found

    def to_xarray(self) -> Any:
        """A `Dataset` of the signals and metrics, with units. It needs the extra `data`."""
        return frames.dataset(self._variables(), self._attributes())

    def to_pandas(self) -> Any:
        """The signals, one row a time. It needs the extra `data`."""
        return frames.frame({"time": self.time} | self.signals, "time")

    def save(self, path: Destination, *, force: bool = False) -> None:
        """Write HDF5. Replacing anything but an earlier run needs `force`."""
        with hdf5.new_file(check_destination(path, "run", force)) as file:
            hdf5.stamp(file, "run", self.config, self._attributes())
            hdf5.write_variables(file, self._variables())
            for name, column in self.gear_change_columns().items():
                dataset = file.require_group(GEAR_CHANGES).create_dataset(name, data=column)
                dataset.attrs.update(hdf5.attributes_of(name))

    @classmethod
    def from_file(cls, file: Any) -> Self:
        data = {name: dataset[()] for name, dataset in hdf5.datasets(file).items()}
        time = data.pop("time")
        signals = {name: value for name, value in data.items() if value.ndim}
        metrics = {name: value.item() for name, value in data.items() if not value.ndim}
        tolerances = float(file.attrs["rtol"]), float(file.attrs["atol"])
        group = file.get(GEAR_CHANGES)
        columns = (group[name][()].tolist() for name in GearChange._fields) if group else ()
        changes = tuple(map(GearChange._make, zip(*columns, strict=True)))
        config, status = stored_config(file), file.attrs["status"]
        return cls(config, status, time, signals, metrics, *tolerances, changes)
