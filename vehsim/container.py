"""Opening vehsim's HDF5 files, which hold a config beside their results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InputError

FORMAT_VERSION = 1
# The most that gzip achieves, should another program have repacked a file.
_MOST_COMPRESSION = 1032
_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# Some network disks have no locks. With a driver of its own, that choice cannot clash with another
# reader of the same file in this process. On Windows only the default driver takes any path.
_READING = {} if sys.platform == "win32" else {"driver": "stdio", "locking": False}


def is_hdf5(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is cut off or damaged: {str(cause)[:200]}")


@contextmanager
def damage_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, LookupError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise damaged(path, error) from None


def check_self_contained(file: Any, path: Path) -> None:
    """HDF5 follows links into any other file, and fills in any amount that was never written."""
    import h5py

    links: dict[str, Any] = {}
    file.visititems_links(links.__setitem__)
    allowance = _MOST_COMPRESSION * path.stat().st_size
    for name, link in links.items():
        item: Any = file[name] if isinstance(link, h5py.HardLink) else None
        is_data = isinstance(item, h5py.Dataset)
        if isinstance(link, h5py.ExternalLink) or (is_data and is_kept_elsewhere(item)):
            raise InputError(
                f"{path} takes {name[:80]!r} from another file, which a result never does."
            )
        if is_data and (allowance := allowance - item.nbytes) < 0:
            raise damaged(path, f"{name[:80]!r} is larger than the file could hold")


def is_kept_elsewhere(dataset: Any) -> bool:
    return bool(dataset.external or dataset.is_virtual)


def open_file(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"cannot read {path}: there is no such file")
    if not is_hdf5(path):
        raise InputError(f"{path} is not an HDF5 file")
    import h5py

    with damage_explained(path):
        file = h5py.File(path, "r", **_READING)
        if not {"format_version", "kind", "config"} <= set(file.attrs):
            raise InputError(f"{path} is an HDF5 file that vehsim did not write")
        if file.attrs["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {file.attrs['format_version']}. Upgrade vehsim to read it."
            )
        check_self_contained(file, path)
    return file


def encoded(column: Any) -> Any:
    """Text is stored at a fixed length, since some readers abort on any other kind.

    It is marked as UTF-8 only if it is not ASCII, since Octave cannot load text with that mark.
    """
    if column.dtype.kind != "U":
        return column
    import h5py

    text = np.char.encode(column, "utf-8")
    encoding = "ascii" if text.tobytes().isascii() else "utf-8"
    return text.view(h5py.string_dtype(encoding, text.itemsize))


def decoded(column: Any) -> Any:
    return np.char.decode(column, "utf-8") if column.dtype.kind == "S" else column
