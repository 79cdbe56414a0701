"""The one way into logs, curves, sweep tables and rig data."""

import re
from pathlib import Path

from ...container import damaged
from ...errors import InputError
from .. import limits
from ..text.files import read_bytes
from .rows import RowSheet
from .sheet import Sheet
from .source import NameTest
from .text import TextSource
from .vbox import VboxSheet, sections

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MDF_STARTS = (b"MDF     ", b"UnFinMF ")


def _binary_sheet(path: Path, content: bytes, page: str, is_name: NameTest | None) -> Sheet | None:
    """By its first bytes, since many an `.xls` is text."""
    if content.startswith(_WORKBOOK_STARTS):
        from .workbook import read_workbook

        return read_workbook(path, content, page, is_name)
    if content.startswith(_MDF_STARTS):
        from .mdf import MdfSheet

        return MdfSheet(path, content)
    if path.suffix.lower() == ".mat" and b"\0" in content[:1000]:
        from .matlab import MatSheet

        return MatSheet(path, content)
    return None


def open_sheet(path: Path, is_name: NameTest | None = None) -> Sheet:
    """`book.xlsx#Run 2` is one sheet of a workbook. `is_name` tells a header by its names."""
    page = ""
    if named := re.fullmatch(r"(.+\.(?:xls[xmb]?|ods))#(.+)", path.name, re.I):
        path, page = path.with_name(named[1]), named[2]
    content = read_bytes(path, limits.TABLE_BYTES)
    try:
        sheet = _binary_sheet(path, content, page, is_name)
    except InputError:
        raise
    except Exception as error:  # Each library has its own for a damaged file.
        raise damaged(path, error) from None
    if sheet:
        return sheet
    source = TextSource(path, content, is_name)
    if path.suffix.lower() == ".vbo" or "column names" in sections(source):
        return VboxSheet(source)
    return RowSheet(source, is_name)
