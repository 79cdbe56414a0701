"""The layout of result files: datasets at the root, with dimension scales and units."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..config.config import Config
from ..config.stored import store_config
from ..config.text.units import GRADE
from ..container import FORMAT_VERSION
from ..declarations.block import Quantity
from ..declarations.outputs import STATUSES
from .files import whole_file
from .names import describe

Variable = tuple[tuple[str, ...], Any]
"""Dimensions and data, as xarray takes them."""


@cache
def versions() -> dict[str, str]:
    packages = {f"{name}_version": version(name) for name in ("numpy", "scipy", "numba", "h5py")}
    return {"vehsim_version": __version__} | packages


def attributes_of(name: str, quantity: Quantity | None = None) -> dict[str, Any]:
    quantity = quantity or describe(name)
    attributes: dict[str, Any] = {
        "units": quantity.unit.replace(GRADE, "1"),
        "long_name": quantity.meaning,
    }
    if name == "status":
        attributes |= {
            "flag_values": np.arange(len(STATUSES), dtype=np.int8),
            "flag_meanings": " ".join(STATUSES),
        }
    return attributes


@contextmanager
def new_file(path: Path, *, replace: bool | None = None) -> Iterator[Any]:
    """An HDF5 file that is built in memory, since HDF5 cannot recover from a full disk."""
    import h5py

    image = io.BytesIO()
    with h5py.File(image, "w", track_order=True) as file:
        yield file
    with whole_file(path, replace=replace) as temporary:
        temporary.write_bytes(image.getbuffer())


def stamp(file: Any, kind: str, config: Config, attributes: Mapping[str, Any]) -> None:
    file.attrs.update(
        {"format_version": FORMAT_VERSION, "kind": kind} | versions() | dict(attributes)
    )
    store_config(file, config)


def label(
    file: Any, name: str, dimensions: tuple[str, ...], quantity: Quantity | None = None
) -> None:
    """Give a dataset its units and dimensions. One named for its dimension must come first."""
    dataset = file[name]
    dataset.attrs.update(attributes_of(name, quantity))
    if dimensions == (name,):
        dataset.make_scale(name)
        return
    for axis, dimension in zip(dataset.dims, dimensions, strict=True):
        axis.attach_scale(file[dimension])


def write_variables(
    file: Any, variables: Mapping[str, Variable], quantities: Mapping[str, Quantity] | None = None
) -> None:
    for name, (dimensions, data) in variables.items():
        file.create_dataset(name, data=data)
        label(file, name, dimensions, (quantities or {}).get(name))


def datasets(file: Any) -> dict[str, Any]:
    return {name: item for name, item in file.items() if hasattr(item, "shape")}


def attributes(file: Any) -> dict[str, Any]:
    return {name: np.asarray(value).item() for name, value in file.attrs.items()}
