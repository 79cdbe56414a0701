"""Reading `.tir` tire property files."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ...declarations.coefficients import COEFFICIENTS, NEEDED_FOR, ONLY_IN_6
from ...errors import InputError
from .. import limits
from ..text.files import read_text
from ..text.units import NUMBER, converter, out_of_range

_FORMATS = ("PAC2002", "MF_05", "MF-TYRE", "USER")
_VERSION_OF_FITTYP = {5: "5.2", 6: "5.2", 21: "5.2", 61: "6.1", 62: "6.2"}
# Each unit in SI, and its names. They need no conversion, which spares most files loading pint.
_UNITS = {
    "LENGTH": ("m", "meter", "meters", "metre", "metres"),
    "FORCE": ("N", "n", "newton", "newtons"),
    "ANGLE": ("rad", "radian", "radians"),
    "TIME": ("s", "sec", "second", "seconds"),
    "PRESSURE": ("Pa", "pa", "pascal", "pascals"),
}
# The format ignores letter case, and has names of its own.
_SPELLINGS = {"kn": "kN", "mpa": "MPa", "poundforce": "lbf"}
_SPELLINGS |= dict.fromkeys(("kgforce", "kilogramforce"), "kgf")
_NEEDED = {*COEFFICIENTS, "FITTYP", "PROPERTY_FILE_FORMAT", "IP", "IP_NOM"}
_ASSIGNMENT = re.compile(r"""\s*(\w+)\s*=\s*('[^']*'|"[^"]*"|[^$!]*)""")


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


def in_sections(lines: list[str]) -> Iterator[tuple[int, str | None, re.Match[str] | None]]:
    """Each line's index, its section, and its key and value if it is an assignment."""
    section = None
    for index, line in enumerate(lines):
        if line.strip().startswith("["):
            section = line.strip()[1:].partition("]")[0].strip().upper()
        yield index, section, _ASSIGNMENT.match(line)


@dataclass(frozen=True)
class TirFile:
    path: Path
    lines: list[str]
    units: dict[str, _Line]
    properties: dict[str, _Line]
    """Those that matter here."""


def parse_tir(path: Path, text: str | None = None) -> TirFile:
    lines = (text or read_text(path, limits.TIRE_BYTES)).split("\n")
    file, section = TirFile(path, lines, {}, {}), None
    for index, section, match in in_sections(lines):
        if match:
            found = _Line(path, index + 1, match[1].upper(), match[2].strip().strip("'\"").strip())
            is_unit = section == "UNITS"
            if found.text and found.key in (_UNITS if is_unit else _NEEDED):
                earlier = (file.units if is_unit else file.properties).setdefault(found.key, found)
                if earlier.text != found.text and (is_unit or earlier.value() != found.value()):
                    raise found.error(f"line {earlier.number} gives another value. Keep one.")
        elif (word := re.match(r"\s*(\w+)", lines[index])) and word[1].upper() in COEFFICIENTS:
            raise InputError(f"{path}:{index + 1}: {word[1]} must be followed by `=` and a number")
    if section is None:
        raise InputError(f"{path}:1: not a tire property file: it has no [SECTION]")
    return file


def _unit_factor(line: _Line) -> float:
    name, si_names = re.sub(r"[-_ ]", "", line.text.lower()), _UNITS[line.key]
    if name in si_names:
        return 1.0
    spelling = _SPELLINGS.get(name.removesuffix("s"), name)
    try:
        return float(converter(spelling, si_names[0])(1.0))
    except InputError:
        raise line.error(f"unknown unit of {line.key.lower()}") from None


def si_factors(units: dict[str, _Line]) -> dict[str, float]:
    """What takes a value in the file to each SI unit."""
    length, force, angle, time, pressure = (
        _unit_factor(units[name]) if name in units else 1.0 for name in _UNITS
    )
    pressure = pressure if "PRESSURE" in units else force / length**2
    return {"m": length, "N": force, "rad": angle, "m/s": length / time, "Pa": pressure, "1": 1.0}


def stated_version(file: TirFile) -> str:
    path, properties = file.path, file.properties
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
    file = parse_tir(path)
    properties = file.properties
    file_format = properties.get("PROPERTY_FILE_FORMAT")
    if file_format and file_format.text.upper() not in _FORMATS:
        raise file_format.error("is another tire model, not Magic Formula 5.2, PAC2002, 6.1 or 6.2")
    if missing := [name for name in NEEDED_FOR["fx"] if name not in {*properties, *overrides}]:
        raise InputError(f"{path}:1: no usable Magic Formula: it lacks {', '.join(missing)}")
    factors, coefficients = si_factors(file.units), dict(overrides)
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
        version = stated_version(file)
        if version == "5.2" and (terms := active_terms_of_6(coefficients)):
            raise (properties.get("FITTYP") or properties["PROPERTY_FILE_FORMAT"]).error(
                f"says 5.2, but the tire has terms of 6.1 ({', '.join(terms[:5])}). "
                "Give `version`: 6.1 to use them, or 5.2 to leave them out."
            )
    return coefficients, version
