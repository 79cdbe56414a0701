"""Output files appear whole or not at all, and replace only what may be replaced."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from ..container import open_file
from ..errors import InputError
from ..interruption import partial_files

Destination = str | PathLike[str]

FIGURE_MARK = "Drawn by vehsim"
# A figure's mark is in its metadata, which lies near one of its ends.
_MARK_REACH = 65_536


def kind_of(path: Path) -> str | None:
    """What vehsim wrote at a path: a run, a sweep, a stiffness study or a figure."""
    with suppress(InputError), open_file(path) as file:
        return str(file.attrs["kind"])
    if not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(_MARK_REACH)
        file.seek(max(0, path.stat().st_size - _MARK_REACH))
        return "figure" if FIGURE_MARK.encode() in head + file.read() else None


def check_destination(
    path: Destination, replaceable: str | None = None, force: bool = False
) -> Path:
    """Refuse, before any work, a path that cannot be written or holds something else."""
    path = Path(path)
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is a folder or a device")
    if not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is read-only")
    if path.exists() and not force and (replaceable is None or kind_of(path) != replaceable):
        other = f" and is not an earlier {replaceable}" if replaceable else ""
        raise InputError(f"{path} exists{other}. Choose another name, or replace it with --force.")
    return path


def _flush(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class NameTakenError(InputError):
    """Another file came to an output's name while vehsim worked."""


def _name_anew(temporary: Path, target: Path) -> None:
    """Unlike a rename, a link fails if the name is taken."""
    try:
        os.link(temporary, target)
    except OSError:
        if target.exists():
            raise NameTakenError(
                f"{target} appeared while vehsim worked, and is left as it is."
            ) from None
        # Not every file system has links.
        temporary.replace(target)


@contextmanager
def whole_file(
    path: Path, scratch: Path | None = None, *, replace: bool | None = None
) -> Iterator[Path]:
    """A temporary path, in `scratch` or beside `path`, that becomes `path` if all goes well.

    Unless `replace` says otherwise, it replaces a file only if one was there at the start.
    """
    target = path.resolve()
    publish = Path.replace if (target.exists() if replace is None else replace) else _name_anew
    temporary = (scratch or target.parent) / f".{secrets.token_hex(6)}.partial"
    partial_files.add(temporary)
    try:
        yield temporary
        _flush(temporary, os.O_RDWR)
        publish(temporary, target)
        # Not every file system can flush a folder.
        with suppress(OSError):
            _flush(target.parent, os.O_RDONLY)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {os.strerror(error.errno) if error.errno else error}"
        ) from None
    finally:
        temporary.unlink(missing_ok=True)
        partial_files.remove(temporary)


def write_text(path: Destination, text: str, force: bool) -> None:
    with whole_file(check_destination(path, None, force)) as temporary:
        temporary.write_text(text, encoding="utf-8")
