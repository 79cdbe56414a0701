"""Writing a sweep's file from consecutive parts, in little memory."""

import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..config.config import Config
from ..declarations.block import Array
from . import hdf5
from .files import whole_file

# Flushed as it grows, a sweep's file is on the disk almost as soon as its last case is solved.
BYTES_BETWEEN_FLUSHES = 8_000_000


def _reserve(file: Any, name: str, cases: int, like: Any) -> int:
    """Make an unfilled dataset for a column, and give its place in the file."""
    from h5py import h5d, h5p

    layout = h5p.create(h5p.DATASET_CREATE)
    layout.set_alloc_time(h5d.ALLOC_TIME_EARLY)
    shape = (cases, *like.shape[1:])
    dataset = file.create_dataset(name, shape, like.dtype, dcpl=layout, fill_time="never")
    hdf5.label(file, name, ("case", "time")[: like.ndim])
    return int(dataset.id.get_offset())


def write_batch(
    path: Path,
    config: Config,
    time: Array,
    attributes: Mapping[str, Any],
    parts: Iterable[Mapping[str, Any]],
    scratch: Path | None = None,
    replace: bool | None = None,
) -> None:
    import h5py

    assert config.design is not None
    start, unflushed, offsets = 0, 0, {}
    with whole_file(path, scratch, replace=replace) as temporary, temporary.open("w+b") as raw:
        for part in parts:
            stop = start + len(part["status"])
            columns = {"case": np.arange(start, stop), **part}
            if not start:
                with h5py.File(raw, "w", track_order=True) as file:
                    hdf5.stamp(
                        file, "sweep", config, {"method": config["solver.method"], **attributes}
                    )
                    hdf5.write_variables(file, {"time": (("time",), time)} if len(time) else {})
                    for name, column in columns.items():
                        offsets[name] = _reserve(file, name, config.design.size, column)
            # The data go in by plain writes, which fail cleanly when the disk is full.
            for name, column in columns.items():
                raw.seek(offsets[name] + start * column.itemsize * math.prod(column.shape[1:]))
                unflushed += raw.write(np.ascontiguousarray(column).data)
            if unflushed > BYTES_BETWEEN_FLUSHES:
                os.fsync(raw.fileno())
                unflushed = 0
            start = stop
