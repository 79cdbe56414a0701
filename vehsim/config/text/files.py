"""A user's file as bytes or text, within a limit on its size."""

import codecs
import io
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from ...errors import InputError

_BYTES_THAT_TELL_ENCODING = 2_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > most_bytes
            content = b"" if too_large else file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if too_large or len(content) > most_bytes:
        raise InputError(f"{path} is over the limit of {most_bytes / 1e6:g} MB for such a file")
    return content


def _encoding_of(content: bytes) -> str | None:
    head = content[:_BYTES_THAT_TELL_ENCODING]
    # A guess may take valid UTF-8 for Windows-1252, if it is short or ends within a character.
    with suppress(UnicodeDecodeError):
        if "\0" not in codecs.getincrementaldecoder("utf_8")().decode(head, head == content):
            return "utf_8"
    from charset_normalizer import from_bytes

    # Tables of numbers are no language, so no text is too odd.
    match = from_bytes(
        head, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    ).best()
    return None if match is None or str(match)[:200].count("\0") > 3 else match.encoding


def as_text(content: bytes, path: Path) -> TextIO:
    """Decoded as it is read, since a long log as one string may take four times its size."""
    if (encoding := _encoding_of(content)) is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252")
    encoding = "utf_8_sig" if encoding == "utf_8" else encoding
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace")


def read_text(path: Path, most_bytes: int) -> str:
    return as_text(read_bytes(path, most_bytes), path).read()
