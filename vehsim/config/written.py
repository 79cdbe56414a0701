"""A config as YAML that can be read back, though its tables be too long for a config's limit."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from . import limits
from .config import Config
from .resolved import LONGEST_INLINE, as_mapping, to_yaml
from .text.entry import Entry


def _least_bytes(form: Any) -> int:
    """Of the arrays as text. Writing YAML to find that it does not fit would take far longer."""
    if isinstance(form, dict):
        return sum(map(_least_bytes, form.values()))
    return len(str(form.flat[: limits.CONFIG_BYTES].tolist())) if type(form) is np.ndarray else 0


def _is_long_table(form: Any) -> bool:
    return isinstance(form, dict) and any(
        isinstance(part, np.ndarray) and part.size > LONGEST_INLINE for part in form.values()
    )


def _with_long_tables(
    section: dict[str, Any], stand_in: Callable[[str, Any], Any], prefix: str = ""
) -> dict[str, Any]:
    """With each long table replaced by what `stand_in` makes of its key and form, or left out."""
    changed = {}
    for name, form in section.items():
        if _is_long_table(form):
            form = stand_in(prefix + name, form)
        elif isinstance(form, dict):
            form = _with_long_tables(form, stand_in, f"{prefix}{name}.") or None
        if form is not None:
            changed[name] = form
    return changed


def _within_limit(mapping: dict[str, Any]) -> str | None:
    if _least_bytes(mapping) > limits.CONFIG_BYTES:
        return None
    text = to_yaml(mapping)
    # A line's end may take two bytes on disk.
    return text if len(text.encode()) + text.count("\n") <= limits.CONFIG_BYTES else None


def standalone_yaml(config: Config) -> str | None:
    """Text that needs no other file, or None if that would be too large to read back."""
    return _within_limit(as_mapping(config))


def yaml_on_base(config: Config, base: Path) -> str:
    """Text without the long tables, which it inherits from a file beside it."""
    rest = _with_long_tables(as_mapping(config), lambda key, form: None)
    return to_yaml({"base": base.name} | rest)


def _file_form(table: Entry) -> Any:
    """A table as it was asked for from a file, with a path that holds in any folder."""
    if isinstance(table.value, str | Path):
        return table.path().absolute()
    if table.find("file").value is None:
        return None
    form = {name: part.value for name, part in table.children().items()}
    return form | {"file": table.find("file").path().absolute()}


def yaml_naming_files(config: Config) -> str:
    """Text in which a long table that came from a file still names that file."""
    mapping = _with_long_tables(
        as_mapping(config), lambda key, form: _file_form(config.source.find(key)) or form
    )
    return _within_limit(mapping) or to_yaml(mapping, lambda _, column: f"{len(column):,} values")
