"""Columns from a MAT file: its vectors, and the columns of its matrices."""

import io
import math
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from struct import Struct
from typing import Any

import numpy as np

from ...container import is_kept_elsewhere
from ...declarations.block import Array
from ...errors import InputError
from .. import limits
from .columns import Column, column_from, fold
from .sheet import Sheet

_HDF5_VERSION, _HEADER_BYTES, _COMPRESSED = 2, 128, 15
MOST_COLUMNS = 10_000


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} is past the limit of {limits.TABLE_VALUES:,} values")


class _Hdf5Variables:
    """Version 7.3, in the form in which SciPy gives the earlier ones."""

    def __init__(self, path: Path) -> None:
        self.path, self.allowance = path, limits.TABLE_VALUES

    def read(self, node: Any, depth: int = 0) -> Any:
        import h5py

        self.allowance -= 1000 + getattr(node, "size", 0)
        if depth > limits.NESTING or self.allowance < 0:
            raise _too_large(self.path)
        if isinstance(node, h5py.Group):
            own = [n for n in node if isinstance(node.get(n, getlink=True), h5py.HardLink)]
            return {name: self.read(node[name], depth + 1) for name in own if name[0] != "#"}
        # An object's dataset holds only its place in MATLAB's own store.
        if is_kept_elsewhere(node) or "MATLAB_object_decode" in node.attrs:
            return None
        if "MATLAB_empty" in node.attrs:
            return ""
        values = np.squeeze(node[()].T)
        if h5py.check_ref_dtype(node.dtype):
            return [self.read(node.file[item], depth + 1) for item in values.ravel()]
        if node.attrs.get("MATLAB_class") in (b"char", "char"):
            rows = ["".join(map(chr, row)) for row in np.atleast_2d(values)]
            return rows if len(rows) > 1 else rows[0]
        return values


def _unpacked_sizes(content: bytes) -> Iterator[int]:
    """The bytes in each compressed variable, with all that its structs and cells hold."""
    tag, start = Struct("<II" if content[126:128] == b"IM" else ">II"), _HEADER_BYTES
    while start + tag.size < len(content):
        kind, length = tag.unpack_from(content, start)
        start += tag.size
        if kind == _COMPRESSED:
            element = memoryview(content)[start : start + length]
            yield tag.unpack(zlib.decompressobj().decompress(element, tag.size))[1]
        start += length


def _variables(path: Path, content: bytes) -> dict[str, Any]:
    from scipy.io import matlab

    if (version := matlab.matfile_version(io.BytesIO(content))[0]) != _HDF5_VERSION:
        # Compressed, a small file can hold any number of values.
        shapes = (shape for _, shape, _ in matlab.whosmat(io.BytesIO(content)))
        unpacked = sum(_unpacked_sizes(content)) if version else 0
        if max(sum(map(math.prod, shapes)), unpacked // 8) > limits.TABLE_VALUES:
            raise _too_large(path)
        return dict(matlab.loadmat(io.BytesIO(content), simplify_cells=True))
    import h5py

    with h5py.File(io.BytesIO(content)) as file:
        return dict(_Hdf5Variables(path).read(file))


def _texts(value: Any) -> list[str]:
    items = value if isinstance(value, list | np.ndarray) else [value]
    return [item.strip() if isinstance(item, str) else "" for item in items]


def _listed_units(struct: dict[str, Any]) -> dict[str, str]:
    """From a struct with a list of names and one of units, as the TTC's `channel` is."""
    fields = {fold(name).removesuffix("s"): value for name, value in struct.items()}
    names, units = _texts(fields.get("name", [])), _texts(fields.get("unit", []))
    if len(names) == len(units) > 1:
        return dict(zip(map(fold, names), units, strict=True))
    # One channel, as MoTeC's are: Time, Value and Units.
    return dict.fromkeys(("value", "values", "data"), units[0]) if len(units) == 1 else {}


def _vectors(struct: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str, Array]]:
    """Each with its dotted name and its unit."""
    units = _listed_units(struct)
    for inner in struct.values():
        units = (_listed_units(inner) if isinstance(inner, dict) else {}) | units
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _vectors(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray) and value.dtype.kind in "fiub" and name[:2] != "__":
            if value.ndim == 1 and value.size > 1:
                yield prefix + name, units.get(fold(name), ""), value
            elif value.ndim == 2 and value.shape[1] <= MOST_COLUMNS:
                for i, column in enumerate(value.T, 1):
                    yield f"{prefix}{name}.{i}", units.get(fold(name), ""), column


class MatSheet(Sheet):
    def __init__(self, path: Path, content: bytes) -> None:
        vectors = list(_vectors(_variables(path, content)))
        if not vectors:
            raise InputError(
                f"{path} has no vectors of numbers. Only MATLAB reads a table or a timeseries: "
                "save its columns as variables."
            )
        self._values = [values for _, _, values in vectors]
        # The field of a struct may go by its own name alone.
        namings = [
            tuple(column_from(i, part(name), unit) for i, (name, unit, _) in enumerate(vectors, 1))
            for part in (str, lambda name: re.sub(r".*\.(?=\D)", "", name))
        ]
        super().__init__(path, namings)

    def numbers(self, columns: Sequence[Column]) -> list[Array]:
        found = [self._values[column.number - 1].astype(float) for column in columns]
        if len(set(map(len, found))) > 1:
            lengths = (f"{c.label} has {len(v):,}" for c, v in zip(columns, found, strict=True))
            raise InputError(f"{self.path}: the columns differ in length: {', '.join(lengths)}")
        return found
