"""Reading and writing `.tir` tire property files."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...declarations.coefficients import COEFFICIENTS, NEEDED_FOR, ONLY_IN_6, SECTIONS
from ...errors import InputError
from .. import limits
from ..text.units import NUMBER, out_of_range

_FORMATS = ("PAC2002", "MF_05", "MF-TYRE", "USER")
_VERSION_OF_FITTYP = {5: "5.2", 6: "5.2", 21: "5.2", 61: "6.1", 62: "6.2"}
_FITTYP_OF_VERSION = {"5.2": 6, "6.1": 61, "6.2": 62}
_POUND_FORCE = 4.4482216152605
_UNITS: dict[str, dict[tuple[str, ...], float]] = {
    "LENGTH": {
        ("m", "meter", "metre"): 1.0,
        ("mm", "millimeter", "millimetre"): 1e-3,
        ("cm", "centimeter", "centimetre"): 1e-2,
        ("km", "kilometer", "kilometre"): 1e3,
        ("in", "inch", "inches"): 0.0254,
        ("ft", "foot", "feet"): 0.3048,
        ("mile",): 1609.344,
    },
    "FORCE": {
        ("n", "newton"): 1.0,
        ("kn", "knewton", "kilonewton"): 1e3,
        ("lbf", "poundforce"): _POUND_FORCE,
        ("kgf", "kgforce", "kilogramforce"): 9.80665,
    },
    "ANGLE": {("rad", "radian"): 1.0, ("deg", "degree"): math.pi / 180},
    "TIME": {
        ("s", "sec", "second"): 1.0,
        ("ms", "millisecond"): 1e-3,
        ("min", "minute"): 60.0,
        ("h", "hour"): 3600.0,
    },
    "PRESSURE": {
        ("pa", "pascal"): 1.0,
        ("kpa", "kpascal", "kilopascal"): 1e3,
        ("mpa", "megapascal"): 1e6,
        ("bar",): 1e5,
        ("psi",): _POUND_FORCE / 0.0254**2,
    },
}
_NEEDED = {*COEFFICIENTS, "FITTYP", "PROPERTY_FILE_FORMAT", "IP", "IP_NOM"}
_ASSIGNMENT = re.compile(r"""(\w+)\s*=\s*('[^']*'|"[^"]*"|[^$!]*)""")


@dataclass(frozen=True)
class _Line:
    path: Path
    number: int
    key: str
    text: str

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}:{self.number}: {self.key} = {self.text[:40]}: {problem}")

    def value(self) -> float:
        # Fortran writes its exponents with a D.
        text = self.text.upper().replace("D", "E")
        if len(text) > 100 or not re.fullmatch(NUMBER, text) or not math.isfinite(float(text)):
            raise self.error(
                "is not a number" + (". Write a decimal point." if "," in text else "")
            )
        return float(text)


def _parse(path: Path) -> tuple[dict[str, _Line], dict[str, _Line]]:
    """The units and the properties that matter here."""
    units: dict[str, _Line] = {}
    properties: dict[str, _Line] = {}
    section = None
    for number, raw in enumerate(limits.read_text(path, limits.TIRE_BYTES).split("\n"), 1):
        line = raw.strip()
        if line.startswith("["):
            section = line[1:].partition("]")[0].strip().upper()
        elif match := _ASSIGNMENT.match(line):
            found = _Line(path, number, match[1].upper(), match[2].strip().strip("'\"").strip())
            table, needed = (units, _UNITS) if section == "UNITS" else (properties, _NEEDED)
            if found.text and found.key in needed:
                earlier = table.setdefault(found.key, found)
                if earlier.text != found.text and (
                    table is units or earlier.value() != found.value()
                ):
                    raise found.error(f"line {earlier.number} gives another value. Keep one.")
        elif (word := re.match(r"\w+", line)) and word[0].upper() in COEFFICIENTS:
            raise InputError(f"{path}:{number}: {word[0]} must be followed by `=` and a number")
    if section is None:
        raise InputError(f"{path}:1: not a tire property file: it has no [SECTION]")
    return units, properties


def _unit_factor(line: _Line) -> float:
    name = re.sub(r"[-_ ]", "", line.text.lower())
    for spellings, factor in _UNITS[line.key].items():
        if name in spellings or (len(name) > 3 and name.removesuffix("s") in spellings):
            return factor
    raise line.error(f"unknown unit. Use one of: {', '.join(s[0] for s in _UNITS[line.key])}.")


def _factors(units: dict[str, _Line]) -> dict[str, float]:
    """What takes a value in the file to each SI unit."""
    length, force, angle, time, pressure = (
        _unit_factor(units[name]) if name in units else 1.0 for name in _UNITS
    )
    pressure = pressure if "PRESSURE" in units else force / length**2
    return {"m": length, "N": force, "rad": angle, "m/s": length / time, "Pa": pressure, "1": 1.0}


def _stated_version(path: Path, properties: dict[str, _Line]) -> str:
    fit_type, file_format = properties.get("FITTYP"), properties.get("PROPERTY_FILE_FORMAT")
    remedy = "If the coefficients are Magic Formula 5.2, 6.1 or 6.2, give `version`."
    if fit_type is None:
        if file_format and file_format.text.upper() in ("PAC2002", "MF_05"):
            return "5.2"
        raise InputError(f"{path}:1: FITTYP is missing. {remedy}")
    if fit_type.value() == 52 and "PHY3" in properties:
        return "5.2"
    if fit_type.value() not in _VERSION_OF_FITTYP:
        raise fit_type.error(f"is not a version that vehsim has. {remedy}")
    return _VERSION_OF_FITTYP[int(fit_type.value())]


def active_terms_of_6(coefficients: Mapping[str, float]) -> list[str]:
    """The coefficients that only 6.1 and 6.2 have, and that would change a force."""
    pressures = {coefficients.get(name) for name in ("INFLPRES", "NOMPRES")} - {None, 0}
    groups = [
        names for part, names in ONLY_IN_6.items() if part != "pressure" or len(pressures) > 1
    ]
    neutral = {name: COEFFICIENTS[name].default for names in groups for name in names}
    return [name for name, value in neutral.items() if coefficients.get(name, value) != value]


def read_tir(
    path: Path, version: str | None, overrides: Mapping[str, float]
) -> tuple[dict[str, float], str]:
    """A file's coefficients in SI under any overrides, and the version that they are for."""
    units, properties = _parse(path)
    file_format = properties.get("PROPERTY_FILE_FORMAT")
    if file_format and file_format.text.upper() not in _FORMATS:
        raise file_format.error("is another tire model, not Magic Formula 5.2, PAC2002, 6.1 or 6.2")
    if missing := [name for name in NEEDED_FOR["fx"] if name not in {*properties, *overrides}]:
        raise InputError(f"{path}:1: no usable Magic Formula: it lacks {', '.join(missing)}")
    factors, coefficients = _factors(units), dict(overrides)
    for name, quantity in COEFFICIENTS.items():
        if name not in overrides and (line := properties.get(name)):
            coefficients[name] = line.value() * factors[quantity.unit]
            if not quantity.allows(coefficients[name]):
                raise line.error(out_of_range(coefficients[name], quantity))

    if "IP" in properties and "IP_NOM" in properties:
        differ = properties["IP"].value() != properties["IP_NOM"].value()
        if differ and any(coefficients.get(name) for name in ONLY_IN_6["pressure"]):
            raise properties["IP"].error(
                "differs from IP_NOM, and PAC2002's pressure terms are not modelled"
            )
    if version is None:
        version = _stated_version(path, properties)
        if version == "5.2" and (terms := active_terms_of_6(coefficients)):
            raise (properties.get("FITTYP") or properties["PROPERTY_FILE_FORMAT"]).error(
                f"says 5.2, but the tire has terms of 6.1 ({', '.join(terms[:5])}). "
                "Give `version`: 6.1 to use them, or 5.2 to leave them out."
            )
    return coefficients, version


def format_tir(coefficients: Mapping[str, float], version: str) -> str:
    """The text of a file, in SI, that reads back to the same floats."""
    header = {"FILE_TYPE": "'tir'", "FILE_VERSION": "3.0", "FILE_FORMAT": "'ASCII'"}
    units = {
        "LENGTH": "meter",
        "FORCE": "newton",
        "ANGLE": "radians",
        "MASS": "kg",
        "TIME": "second",
    }
    sections = {"MDI_HEADER": header, "UNITS": {key: f"'{unit}'" for key, unit in units.items()}}
    sections["MODEL"] = {"PROPERTY_FILE_FORMAT": "'PAC2002'"} if version == "5.2" else {}
    sections["MODEL"]["FITTYP"] = str(_FITTYP_OF_VERSION[version])
    for section, names in SECTIONS.items():
        given = {name: repr(float(coefficients[name])) for name in names if name in coefficients}
        sections[section] = sections.get(section, {}) | given
    return "".join(
        f"[{section}]\n" + "".join(f"{key:<24} = {text}\n" for key, text in lines.items())
        for section, lines in sections.items()
        if lines
    )
