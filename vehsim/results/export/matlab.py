"""A result as a MAT file, for MATLAB and Octave."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from rich.filesize import decimal
from scipy.io import savemat

from ...config.resolved import as_mapping, to_yaml
from ...errors import InputError
from ..batch import Batch
from ..run import Run
from .tables import Result, notes_on, trial_unit, unit

# MATLAB's limit for one variable in a file that Octave also reads is 2 GiB.
MOST_BYTES = 2_000_000_000


def _field(name: str) -> str:
    """`drive.torque` is `drive_torque`, and `time_to_-2.5m` is `time_to_minus2_5m`."""
    return re.sub(r"\W", "_", name.replace("-", "minus"))


def _text(text: str) -> str:
    """Octave keeps as many bytes as there are characters, so it is given blanks to drop."""
    return text + " " * (len(text.encode()) - len(text))


def _value(value: Any) -> Any:
    """Numbers are all doubles, since arithmetic on MATLAB's integers rounds."""
    if isinstance(value, Mapping):
        return {_field(name): _value(item) for name, item in value.items()}
    if isinstance(value, str):
        return _text(value)
    if (array := np.asarray(value)).dtype.kind == "U":
        return np.array([_text(item) for item in array.tolist()], object)
    return array.astype(float, copy=False)


def _batch_groups(batch: Batch) -> dict[str, Any]:
    size = 8 * sum(column.size for column in batch.columns.values())
    if size > MOST_BYTES:
        raise InputError(
            f"the sweep holds {decimal(size)}, and a .mat file {decimal(MOST_BYTES)}. "
            "Read the HDF5 file itself, with MATLAB's h5read or Octave's load, or export to .csv."
        )
    groups = {"parameters": batch.design.keys, "metrics": batch.metrics, "signals": batch.signals}
    return {
        group: {name: batch[name] for name in names} for group, names in groups.items() if names
    }


def _config_variables(result: Result) -> dict[str, Any]:
    tables = {}

    def put_aside(key: str, column: Any) -> dict[str, str]:
        tables[key] = column
        return {"dataset": f"tables.{_field(key)}"}

    config = to_yaml(as_mapping(result.config), put_aside)
    return {"config": config, "tables": tables} if tables else {"config": config}


def write_mat(path: Path, result: Result) -> None:
    unit_of = unit
    if isinstance(result, Batch):
        groups = _batch_groups(result)
    elif isinstance(result, Run):
        groups = {"signals": result.signals, "metrics": result.metrics}
        if shifts := result.gear_change_columns():
            groups["gear_changes"] = shifts
    else:
        groups, unit_of = {"trials": result.trial_columns()}, trial_unit
    units: dict[str, Any] = {
        group: {name: unit_of(name) for name in members} for group, members in groups.items()
    }
    if isinstance(result, Run | Batch) and "signals" in groups:
        groups["time"], units["time"] = result.time, unit("time")
    variables = _value(groups | {"units": units} | notes_on(result) | _config_variables(result))
    if isinstance(result, Batch):
        # A char matrix, since a cell for each of a million cases is slow to write and to load.
        variables["status"] = result.status
    with path.open("wb") as file:
        savemat(file, variables, long_field_names=True, oned_as="column")
