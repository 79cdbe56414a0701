"""Opening any result file."""

from pathlib import Path
from typing import Any

from ..container import damage_explained, open_file
from ..errors import InputError
from .batch import Batch
from .files import Destination
from .run import Run
from .stiffness import Stiffness

_KINDS: dict[str, Any] = {"run": Run, "sweep": Batch, "stiffness": Stiffness}


def read(path: Destination) -> Any:
    """The `Run`, `Batch` or `Stiffness` in an HDF5 file."""
    # A large batch reads from the file later, so it closes with its last user.
    file = open_file(Path(path))
    if file.attrs["kind"] == "config":
        raise InputError(f"{path} holds a config's tables and no result. Run it with vehsim run.")
    with damage_explained(Path(path)):
        return _KINDS[file.attrs["kind"]].from_file(file)
