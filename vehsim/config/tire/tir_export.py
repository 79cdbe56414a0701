"""Writing `.tir` tire property files."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...declarations.coefficients import (
    ALIGNING,
    COEFFICIENTS,
    COMBINED_FX,
    COMBINED_FY,
    NEEDED_FOR,
    ONLY_IN_6,
    PURE_FX,
    PURE_FY,
    SCALING,
    SECTIONS,
)
from ...errors import InputError
from .section import foreign_coefficients
from .tir import TirFile, active_terms_of_6, in_sections, parse_tir, si_factors, stated_version

_FITTYP_OF_VERSION = {"5.2": "6", "6.1": "61", "6.2": "62"}
_TERMS_OF = {"fx": SCALING + PURE_FX + COMBINED_FX, "fy": PURE_FY + COMBINED_FY, "mz": ALIGNING}
_SECTION_OF = {"PROPERTY_FILE_FORMAT": "MODEL", "FITTYP": "MODEL"}
_SECTION_OF |= {name: section for section, names in SECTIONS.items() for name in names}
_BLANK_FILE = """\
[MDI_HEADER]
FILE_TYPE                = 'tir'
FILE_VERSION             = 3.0
FILE_FORMAT              = 'ASCII'
[UNITS]
LENGTH                   = 'meter'
FORCE                    = 'newton'
ANGLE                    = 'radians'
MASS                     = 'kg'
TIME                     = 'second'
"""


def completed(coefficients: Mapping[str, float], version: str) -> dict[str, float]:
    """With every term of each force that the tire has, since other programs fill in their own."""
    foreign = foreign_coefficients(version)
    return {
        name: COEFFICIENTS[name].default or 0.0
        for force, names in _TERMS_OF.items()
        if coefficients.keys() >= set(NEEDED_FOR[force])
        for name in names
        if name not in foreign
    } | dict(coefficients)


def _numbers_in(file: TirFile) -> dict[str, float]:
    """In SI. An override may stand in for a value that is no number."""
    factors, numbers = si_factors(file.units), {}
    for name in file.properties.keys() & COEFFICIENTS:
        with suppress(InputError):
            numbers[name] = file.properties[name].value() * factors[COEFFICIENTS[name].unit]
    return numbers


def _changes(file: TirFile, coefficients: Mapping[str, float], version: str) -> dict[str, str]:
    """The text of each value that the file lacks or has otherwise, in the file's units."""
    numbers, factors, wanted = _numbers_in(file), si_factors(file.units), dict(coefficients)
    if version == "5.2":
        # Terms of 6.1 that were set aside would make the new file ambiguous.
        unused = active_terms_of_6(numbers | wanted)
        if len({file.properties[k].value() for k in ("IP", "IP_NOM") if k in file.properties}) > 1:
            unused += [name for name in ONLY_IN_6["pressure"] if name in numbers]
        wanted |= {name: COEFFICIENTS[name].default or 0.0 for name in unused}
    changes = {
        name: repr(float(value / factors[COEFFICIENTS[name].unit]))
        for name, value in wanted.items()
        if numbers.get(name) != value
    }
    with suppress(InputError):
        if stated_version(file) == version:
            return changes
    if version == "5.2" and "PROPERTY_FILE_FORMAT" not in file.properties:
        changes["PROPERTY_FILE_FORMAT"] = "'PAC2002'"
    return changes | {"FITTYP": _FITTYP_OF_VERSION[version]}


def format_tir(coefficients: Mapping[str, float], version: str, file: TirFile | None = None) -> str:
    """The text of `file`, or of a new one in SI, with these coefficients put in."""
    file = file or parse_tir(Path(), _BLANK_FILE)
    changes, lines = _changes(file, coefficients, version), [line.rstrip() for line in file.lines]
    missing, end_of = dict(changes), {}
    for index, section, match in in_sections(file.lines):
        if match:
            end_of[section] = index
            if section != "UNITS" and (key := match[1].upper()) in changes:
                start, comment = match.string[: match.start(2)], match.string[match.end(2) :]
                lines[index] = (
                    f"{start}{changes[key]:<{max(0, len(match[2]) - 1)}} {comment}".rstrip()
                )
                missing.pop(key, None)
    while not lines[-1]:
        lines.pop()
    for name, section in _SECTION_OF.items():
        if name in missing:
            if section not in end_of:
                end_of[section] = len(lines)
                lines.append(f"[{section}]")
            lines[end_of[section]] += f"\n{name:<24} = {missing[name]}"
    return "\n".join(lines) + "\n"
