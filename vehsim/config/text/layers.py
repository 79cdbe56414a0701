"""Reading YAML, and laying a config over its `base` and under its overrides."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from ...errors import InputError
from .. import limits
from ..car.gears import EACH
from ..car.keys import ANY_TIRE_KEYS
from .entry import Entry
from .files import read_text
from .tree import BLANK, entry_from

# Within each section, any of these replaces the others.
_ONE_OF = {"controller": ("law", "file", "function"), "driver": ("speed", "cycle")}


class _Constructor(RoundTripConstructor):
    """Tells a `null` that was written from a value that may have been forgotten."""


_Constructor.add_constructor(
    "tag:yaml.org,2002:null", lambda _, node: None if node.value else BLANK
)


def parse_yaml(text: str, name: object) -> Any:
    parser = YAML()
    parser.Constructor, parser.max_depth = _Constructor, limits.NESTING
    try:
        with warnings.catch_warnings(action="ignore"):
            return parser.load(text)
    except MarkedYAMLError as error:
        mark, problem = error.problem_mark or error.context_mark, str(error.problem)[:200]
        if "depth" in problem:
            problem = f"nested past the limit of {limits.NESTING} levels"
        elif "'\\t'" in problem:
            problem = "a tab is not allowed here. Indent with spaces."
        raise InputError(f"{name}:{mark.line + 1 if mark else 1}: bad YAML: {problem}") from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError, RecursionError) as error:
        raise InputError(f"{name}: bad YAML: {str(error)[:200]}") from None


def read_yaml(path: Path) -> Entry:
    # Text copied from a web page has no-break spaces, which YAML does not take as spaces.
    text = read_text(path, limits.CONFIG_BYTES).replace("\xa0", " ")
    tree = entry_from(parse_yaml(text, path), path)
    if not tree.is_section:
        raise InputError(f"{path} is not a config: it has no keys such as vehicle, tire and stop")
    return tree


def _tire_form(tire: Entry) -> str | None:
    """What kind of description a tire section is, if it says."""
    for name in ("file", "vector"):
        if tire.find(name).value is not None:
            return name
    model = tire.find("model").value
    return None if model is None else str(model).strip().lower()


def _is_another_tire(below: Entry, above: Entry) -> bool:
    old, new = _tire_form(below), _tire_form(above)
    if new == "mf52" and old in ("file", "vector"):
        return above.find("coefficients").value is not None
    # Inline coefficients that were never given a model must not override a file either.
    return new is not None and new != old and (old is not None or new == "file")


def _inherited(below: Entry, above: Entry) -> dict[str, Entry]:
    """What a section keeps from the one beneath: nothing that describes a different thing."""
    kept: dict[str, Entry] = below.value
    given = above.children().keys()
    if above.key.startswith("controller."):
        return kept
    if given & set(rivals := _ONE_OF.get(above.key, ())):
        return {name: entry for name, entry in kept.items() if name not in rivals}
    if above.key == "battery.motor_efficiency" and given & {"file", "value"}:
        return {}
    if above.key == "tire" and _is_another_tire(below, above):
        return {name: kept[name] for name in ANY_TIRE_KEYS if name in kept}
    if "surface" in given:
        return {name: entry for name, entry in kept.items() if name not in tuple("BCDE")}
    whole_table = "value" in given and given & {"time", "distance", "speed"}
    whole_cosine = given >= {"amplitude", "angular_frequency"}
    whole_distribution = given & {"normal", "uniform"}
    if whole_table or whole_cosine or whole_distribution or (above.key == "output" and given):
        return {}
    return kept


def _with_entries(below: Entry, above: Entry) -> Entry:
    """A list with some entries replaced, as by the key `ratios.2`."""
    items = list(below.items())
    for name, entry in above.children().items():
        if not 1 <= int(name) <= len(items):
            raise entry.error(f"the list has {len(items)} entries, counted from 1")
        items[int(name) - 1] = entry.value
    return replace(above, value=items)


def overlay(below: Entry, above: Entry) -> Entry:
    if above.is_blank and below.value is not None:
        raise above.error(
            "is empty. Delete it to keep what it inherits, or write null to drop that."
        )
    if above.is_section and above.value and all(map(str.isdecimal, above.value)):
        if isinstance(below.value, list | np.ndarray):
            return _with_entries(below, above)
        if below.value is not None and not below.is_section:
            return replace(above, value={EACH: below} | above.value)
    if not (below.is_section and above.is_section):
        return above
    merged = dict(_inherited(below, above))
    for name, entry in above.value.items():
        merged[name] = overlay(merged[name], entry) if name in merged else entry
    return replace(above if above.file else below, value=merged)
