"""The config that a result's HDF5 file keeps. It needs no other file, and may name none."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..container import damaged, decoded, encoded, is_hdf5, open_file
from ..errors import InputError
from .config import Config, read_config
from .resolved import as_mapping, digest_of, to_yaml
from .sweep.design import Design
from .text.entry import Entry
from .text.layers import parse_yaml
from .text.tree import entry_from

TABLES, VARIANTS = "tables", "variants"


def store_config(group: Any, config: Config) -> None:
    """Write the `config` attribute, with long tables and a sweep's variants in groups beside it."""

    def put_aside(key: str, column: Any) -> dict[str, str]:
        group.require_group(TABLES).create_dataset(key, data=encoded(column))
        return {"dataset": f"{TABLES}/{key}"}

    group.attrs["config"] = to_yaml(as_mapping(config), put_aside)
    if config.design and config.design.options:
        for i, variant in enumerate(config.variants(config.design)):
            store_config(group.require_group(VARIANTS).create_group(str(i)), variant)


def _names_a_file(entry: Entry) -> bool:
    takes_path = entry.key in ("base", "sweep.table") or entry.key.endswith(".file")
    return takes_path and isinstance(entry.value, str)


def stored_tree(group: Any) -> Entry:
    def fetched(entry: Entry) -> Entry:
        if entry.is_section and list(entry.value) == ["dataset"]:
            entry = replace(entry, value=decoded(group[entry.value["dataset"].value][()]))
        if _names_a_file(entry):
            raise entry.error("names another file, which a result never does.")
        if not entry.is_section:
            return entry
        return replace(entry, value={name: fetched(part) for name, part in entry.value.items()})

    path = Path(group.file.filename)
    return fetched(entry_from(parse_yaml(group.attrs["config"], path), path))


def stored_config(file: Any) -> Config:
    config = read_config(stored_tree(file))
    if not (config.design and config.design.options):
        return config
    # Without them, each variant would be read anew from whatever files the sweep names.
    if len(groups := file.get(VARIANTS, ())) != math.prod(config.design.variant_shape):
        raise damaged(file.filename, "it lacks the configs of its swept words and files")
    variants = (read_config(stored_tree(groups[str(i)])) for i in range(len(groups)))
    return replace(config, stored_variants=tuple(variants))


def _variants_read_as_stored(result: Path) -> bool:
    with open_file(result) as file:
        config = stored_config(file)
    assert config.design
    try:
        afresh = replace(config, stored_variants=()).variants(config.design)
    except InputError:
        return False
    return digest_of(afresh) == digest_of(config.stored_variants)


def variants_of(config: Config, design: Design) -> tuple[Config, ...]:
    """With overrides, a result's variants are read anew, which must change nothing else in them."""
    if config.keeps_variants_of(design):
        return config.stored_variants
    first_keys = {config.swept_entry(key).file: key for key in reversed(design.options)}
    for origin, key in first_keys.items():
        if origin and is_hdf5(origin) and not _variants_read_as_stored(origin):
            raise InputError(
                f"{origin} sweeps {key}, and its cars cannot be rebuilt as they were: a file may "
                "have moved or changed. Rerun it with no overrides, or sweep its original config."
            )
    return config.variants(design)
