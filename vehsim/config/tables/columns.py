"""A column, and how its name and unit are read from its heading."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...errors import InputError
from ..text.units import converter

# Units that are known by sight. pint would take `t`, `SA` or `rear` for one.
_SUFFIXES = (
    r"k(?:m/?hr?|m_h|m?ph)|mph|mi/h|m[/_p]s(?:\^?2|/?s)?|ms2|ft/s(?:\^?2)?|knots?|kts"
    r"|(?:rad|deg|°)[/_p]s|rpm ?[x/] ?1000|k?rpm|(?:1|u|r|tr|rev)/min"
    r"|(?:milli)?seconds?|m?secs?|millis|ms|us|min|minutes|hours|hr"
    r"|[kcm]m|met(?:er|re)s|ft|feet|mi|miles"
    r"|k?n[ .·*-]?m|lbf?s?[ .·*_-]?ft|ft[ .·*_-]?lbf?s?|lb[fs]?|kn|kgf?"
    r"|kwh?|b?hp|kpa|psi|bar|deg(?:rees)?|rad|°|%|pct|percent|[smgnh]"
)
_OTHER_UNITS = r"(?:°|deg ?)[cf]|(?-i:[VACFKW]|Hz|PS|Pa)|in|inch|unix time|none|ratio|-|1"
UNIT = rf"(?:{_SUFFIXES}|{_OTHER_UNITS})"
_KNOWN = re.compile(UNIT, re.I)
_BRACKETED = re.compile(r"\s*[(\[{<]\s*([^()\[\]{}<>]*?)\s*[)\]}>]")
_SUFFIXED = re.compile(
    r"(.*?)(?:^|\s+in\s+|\s*[_,/\s]\s*|[.-]?(?=km/?h|[km]ph|rpm)|(?-i:(?<=[a-z])(?=[A-Z]\w\w)))"
    rf"({_SUFFIXES})",
    re.I,
)
_NO_UNIT = ("", "-", "--", "none", "null", "ratio", "n/a", "unitless")
LONGEST_HEADING = 200


def fold(name: object) -> str:
    return tidy(str(name)).lower()


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[:LONGEST_HEADING].replace("º", "°")).split())


def unbracketed(text: str) -> str:
    match = _BRACKETED.fullmatch(text := tidy(text))
    return match[1] if match else text


def is_unit(text: str) -> bool:
    return bool(_KNOWN.fullmatch(unbracketed(text)))


def units_in(text: str) -> list[str]:
    return re.findall(rf"(?<![^\W_])(?:{_SUFFIXES})(?![^\W_]|/)", tidy(text), re.I)


def split_heading(title: str) -> tuple[str, str]:
    """The name and unit in `Speed (km/h)`, `speed_kmh` or `"Speed"|"kph"|0|200`."""
    if "|" in title:
        name, unit, *_ = (part.strip('" ') for part in title.split("|"))
        return name, unit
    brackets = list(_BRACKETED.finditer(title))
    known = [bracket for bracket in brackets if is_unit(bracket[1])]
    if not known and (suffixed := _SUFFIXED.fullmatch(title)):
        # A lone letter is a symbol, as `s` for distance is.
        return (suffixed[1] or title, suffixed[2]) if len(title) > 1 else (title, "")
    if not brackets:
        return title, ""
    last = (known or brackets)[-1]
    return (title[: last.start()] + title[last.end() :]).strip() or title, last[1]


@dataclass(frozen=True)
class Column:
    number: int
    """From 1."""
    title: str = ""
    """The heading as it is written."""
    name: str = ""
    unit: str = ""
    is_clock: bool = False
    """Holds times of day or dates, which are read as seconds from the first."""
    possible_units: tuple[str, ...] = ()
    """Those that its header mentions in some way that does not settle it."""

    @property
    def label(self) -> str:
        return self.title.partition("|")[0] or f"column {self.number}"

    def converter(
        self, si_unit: str, given: str | None = None, remedy: str = "`unit`"
    ) -> Callable[[Any], Any]:
        """To SI: from the given unit, or else the file's own."""
        if given is not None:
            if self.is_clock and converter(given, "s")(1.0) != 1:
                raise InputError(f"{self.label} is a clock, which is always read in seconds")
            return converter(given, si_unit)
        unit = self.unit or next((u for u in self.possible_units if _scales(u, si_unit)), si_unit)
        if si_unit == "m/s" and fold(self.title).endswith("_ms"):
            unit = si_unit
        if not self.unit and unit != si_unit:
            raise InputError(f"{self.label} may be in {unit}, by the header. Give {remedy}.")
        try:
            return converter(unit, si_unit)
        except InputError as error:
            problem = str(error).rstrip(".")
            raise InputError(
                f"the unit of {self.label}: {problem}. Give {remedy}, or choose another column."
            ) from None


def _scales(unit: str, si_unit: str) -> bool:
    with suppress(InputError):
        return bool(converter(unit, si_unit)(1.0) != 1)
    return False


def column_from(number: int, heading: str, stated_unit: str = "") -> Column:
    """A unit that is stated apart from the heading comes before one within it."""
    title, stated_unit = tidy(heading), unbracketed(stated_unit)
    name, unit = split_heading(title)
    if stated_unit.lower() not in _NO_UNIT and (is_unit(stated_unit) or not is_unit(unit)):
        name, unit = name if is_unit(unit) or "|" in title else title, stated_unit
    unit = "" if unit.lower() in _NO_UNIT else unit
    return Column(number, title, name, unit, possible_units=tuple(units_in(title)))
