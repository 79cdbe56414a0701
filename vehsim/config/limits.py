"""Limits on input, each far above what real use brings."""

import io
from pathlib import Path
from typing import TextIO

from ..errors import InputError

CONFIG_BYTES = 1_000_000
TIRE_BYTES = 2_000_000
TABLE_BYTES = 200_000_000
TABLE_VALUES = 100_000_000
NESTING = 20
YAML_VALUES = 500_000
BASE_CHAIN = 20
OUTPUT_ROWS = 10_000_000
COSINE_KNOTS = 10_000_000
SAMPLES = 10_000_000
MILESTONES = 1_000
SWEEP_CASES = 1_000_000_000
SWEEP_VARIANTS = 1_000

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


def as_text(content: bytes, path: Path) -> TextIO:
    """Decoded as it is read, since a long log as one string may take four times its size."""
    from charset_normalizer import from_bytes

    # Tables of numbers are no language, so no text is too odd.
    match = from_bytes(
        content[:TIRE_BYTES], cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    ).best()
    if match is None or str(match)[:200].count("\0") > 3:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace")


def read_text(path: Path, most_bytes: int) -> str:
    return as_text(read_bytes(path, most_bytes), path).read()
