"""From a path or a mapping to a validated config."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..container import damage_explained, is_hdf5, open_file
from ..errors import InputError
from . import limits
from .config import Config, read_config
from .resolved import as_mapping
from .stored import stored_config, stored_tree
from .text.entry import Entry
from .text.layers import overlay, read_yaml
from .text.tree import entry_from

Source = str | PathLike[str] | Mapping[str, Any] | Config


def _file_tree(path: Path) -> Entry:
    if not is_hdf5(path):
        return read_yaml(path)
    with open_file(path) as file, damage_explained(path):
        return stored_tree(file)


def _on_its_bases(tree: Entry) -> Entry:
    layers = [tree]
    while (base := layers[-1].find("base")).value is not None:
        if len(layers) > limits.BASE_CHAIN:
            raise base.error(f"the bases form a loop, or a chain of over {limits.BASE_CHAIN} files")
        if not base.path().is_file():
            raise base.error(f"there is no file {base.path()}")
        layers.append(_file_tree(base.path()))
    tree = layers.pop()
    while layers:
        tree = overlay(tree, layers.pop())
    return replace(
        tree, value={name: entry for name, entry in tree.value.items() if name != "base"}
    )


def source_tree(source: Source, overrides: Mapping[str, Any] | None = None) -> Entry:
    if isinstance(source, Config):
        tree = source.source
    elif isinstance(source, Mapping):
        tree = _on_its_bases(entry_from(source))
    elif isinstance(source, str | PathLike):
        tree = _on_its_bases(_file_tree(Path(source)))
    else:
        raise InputError(f"a config is a path or a mapping, not a {type(source).__name__}")
    changes = entry_from(overrides or {})
    if "base" in changes.children():
        raise changes.find("base").error("cannot be overridden. Name it in the file.")
    return overlay(tree, changes)


def load(source: Source, overrides: Mapping[str, Any] | None = None) -> Config:
    """Read and check a config: a YAML file, a result file, a mapping or another config.

    `overrides` maps dotted keys to values, such as `{"drive.torque": "650 Nm"}`.
    """
    if not overrides and isinstance(source, Config):
        return source
    if not overrides and isinstance(source, str | PathLike) and is_hdf5(Path(source)):
        with open_file(Path(source)) as file, damage_explained(Path(source)):
            return stored_config(file)
    return read_config(source_tree(source, overrides))


def load_resolved(config: Config, overrides: Mapping[str, Any] | None = None) -> Config:
    """Like `load`, from the config's values and not its text, so that no file is read again."""
    return load(as_mapping(config), overrides)
