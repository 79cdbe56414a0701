"""The `controller` section: a law, with its parameters and memory."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...declarations.block import fields
from ...declarations.keys import MEMORY, PARAMETER, Values
from ...declarations.options import names_under
from ...declarations.powertrain import Controller
from ...errors import suggestion
from .. import limits
from ..law.names import Names
from ..law.parse import Law, LawError, parse_law
from ..law.program import Program
from ..text.entry import Entry
from ..text.files import read_text
from .keys import NUMERIC, read_key

LAW, FUNCTION = "controller.law", "controller.function"

_parsed = lru_cache(maxsize=64)(parse_law)


def law_of(values: Values) -> Law:
    return _parsed(values[LAW], names_under(PARAMETER, values), names_under(MEMORY, values))


def _text(entry: Entry) -> str:
    if not isinstance(entry.value, str):
        raise entry.error(
            f"must be text. Write `{entry.key.split('.')[-1]}: |`, and its lines below."
        )
    return str(entry.value)


def _read_law(given: dict[str, Entry], values: dict[str, Any]) -> None:
    if "law" in given and "file" in given:
        raise given["file"].error("cannot go with `law`. Keep one.")
    if file := given.get("file"):
        with file.blamed():
            values[LAW] = read_text(file.path(), limits.CONFIG_BYTES)
        place, lines_above = replace(file, file=file.path(), value=None), 0
    else:
        values[LAW] = _text(given["law"])
        place, lines_above = replace(given["law"], value=None), given["law"].line or 0
    try:
        law_of(values)
    except LawError as error:
        if error.line is None:
            raise place.error(error) from None
        line = lines_above + error.line if file or "\n" in values[LAW] else place.line
        raise replace(place, line=line).error(f"line {error.line} of the law: {error}") from None


def _check_overrides_are_read(given: dict[str, Entry], values: Values) -> None:
    """A misspelt override would otherwise be a new parameter, and change nothing."""
    if "parameters" not in given or (given.get("law") or given["file"]).file is None:
        return
    words = set(re.findall(r"\w+", values[LAW].lower()))
    parameters = given["parameters"].children()
    read = [name for name in parameters if name.lower() in words]
    for name, entry in parameters.items():
        if entry.file is None and name not in read:
            raise entry.error(f"the law never reads it. {suggestion(name, read) if read else ''}")


def _check_names(entry: Entry, values: Values) -> None:
    """A function's parameters and memory keep to a law's rules, or one could hide an input."""
    try:
        Names(Program(), names_under(PARAMETER, values), names_under(MEMORY, values))
    except LawError as error:
        raise replace(entry, value=None).error(error) from None


def read_controller(entry: Entry) -> dict[str, Any]:
    given = entry.children(fields(Controller))
    values = {"controller.period": read_key(entry.find("period"), "controller.period")}
    for section in ("parameters", "memory"):
        for number in entry.find(section).children().values():
            values[number.key] = number.number(NUMERIC[number.key])
    if given.keys() & {"law", "file"}:
        _read_law(given, values)
        _check_overrides_are_read(given, values)
        return values
    _check_names(entry, values)
    if "function" in given:
        values[FUNCTION] = _text(given["function"])
    return values
