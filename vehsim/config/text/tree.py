"""A tree of entries, from parsed YAML or a program's own mappings."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from .. import limits
from .entry import Entry, canonical

# Under these, a dotted key is one name.
_SWEPT = re.compile(r"sweep\.(grid|table|sample\.parameters)")
_SWEPT_NAME = re.compile(r"(.+?)(?:\.(from|to|spacing|normal|uniform|(?<!tire\.)count))?")
BLANK = object()
"""What the YAML parser gives where nothing at all was written."""


class _Builder:
    """Turns plain or parsed data into entries, within the limits that aliases could evade."""

    def __init__(self, file: Path | None) -> None:
        self.file, self.allowance = file, limits.YAML_VALUES

    def spend(self, depth: int) -> None:
        self.allowance -= 1
        if depth > limits.NESTING or self.allowance < 0:
            raise InputError(
                f"{self.file or 'the config'} is past the limit of {limits.NESTING} levels or "
                f"{limits.YAML_VALUES:,} values, with its aliases expanded"
            )

    def plain(self, value: Any, depth: int) -> Any:
        self.spend(depth)
        if value is BLANK:
            return None
        if isinstance(value, Mapping):
            return {key: self.plain(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple | range):
            # A program's own list may be of any length.
            if not self.file and all(isinstance(item, float | int | str) for item in value):
                return list(value)
            return [self.plain(item, depth + 1) for item in value]
        if type(value).__name__ == "ScalarBoolean":
            return bool(value)
        if hasattr(value, "__array__"):
            return np.array(value) if np.ndim(value) else np.asarray(value).item()
        return value

    def entry(self, key: str, value: Any, line: int | None, depth: int) -> Entry:
        if not isinstance(value, Mapping):
            return Entry(key, self.plain(value, depth), self.file, line, value is BLANK)
        self.spend(depth)
        section = Entry(key, {}, self.file, line)
        lines = getattr(getattr(value, "lc", None), "data", None) or {}
        for written, item in value.items():
            name, rest = _split(key, canonical(written, key))
            child_line = lines[written][0] + 1 if written in lines else line
            child_key = f"{key}.{name}" if key else name
            child = self.entry(child_key, {rest: item} if rest else item, child_line, depth + 1)
            _add(section, name, child)
        return section


def _split(parent: str, key: str) -> tuple[str, str]:
    """The first name in a dotted key, and the rest."""
    if _SWEPT.fullmatch(parent) and (match := _SWEPT_NAME.fullmatch(key)):
        return match[1], match[2] or ""
    name, _, rest = key.partition(".")
    return name, rest


def _add(section: Entry, name: str, child: Entry) -> None:
    earlier = section.value.setdefault(name, child)
    if earlier is child:
        return
    if not (earlier.is_section and child.is_section):
        raise child.error("is given twice. Keep one.")
    for inner_name, inner in child.value.items():
        _add(earlier, inner_name, inner)


def entry_from(data: Any, file: Path | None = None, line: int | None = None) -> Entry:
    """A tree from nested mappings, whose keys may be dotted."""
    return _Builder(file).entry("", data, line, 0)
