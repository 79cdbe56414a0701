"""The `tire` section: each way of describing a tire, resolved to its model's own keys."""

import math
from typing import Any

from ...declarations.block import Quantity
from ...declarations.coefficients import COEFFICIENTS, NEEDED_FOR, ONLY_IN_5, ONLY_IN_6, SCALING
from ...declarations.keys import CHOICES, COEFFICIENT, QUANTITIES
from ...declarations.parameters import Tire
from ...declarations.ranges import SIGNED
from ..car.inputs import read_surface
from ..car.keys import ANY_TIRE_KEYS, TIRE_KEYS, read_key
from ..text.entry import Entry
from .tir import active_terms_of_6, read_tir

VECTOR_LENGTH = 14


def from_vector(p: list[float]) -> dict[str, float]:
    """MF5.2 from the 14-number form, whose load is in kN and slip in percent."""
    c, d1, d2, e1, e2, e3, e4, k1, k2, k3, h1, h2, v1, v2 = p
    stiffness = 0.1 * math.exp(min(-k3, 100))
    return {
        "FNOMIN": 1000.0,
        "PCX1": c,
        "PDX1": (d1 + d2) / 1000,
        "PDX2": d2 / 1000,
        "PEX1": e1 + e2 + e3,
        "PEX2": e2 + 2 * e3,
        "PEX3": e3,
        "PEX4": e4,
        "PKX1": (k1 + k2) * stiffness,
        "PKX2": k2 * stiffness,
        "PKX3": 0.0 - k3,
        "PHX1": (h1 + h2) / 100,
        "PHX2": h2 / 100,
        "PVX1": (v1 + v2) / 1000,
        "PVX2": v2 / 1000,
    }


def _read_vector(entry: Entry) -> dict[str, float]:
    numbers = entry.numbers(Quantity("1", **SIGNED)).tolist()
    if len(numbers) != VECTOR_LENGTH:
        raise entry.error(f"has {len(numbers)} numbers, not {VECTOR_LENGTH}")
    coefficients = from_vector(numbers)
    if abs(coefficients["PDX1"]) < 0.02:
        raise entry.error(
            f"gives a friction of {coefficients['PDX1']:.2g}: its second number is in N per kN. "
            "If these are .tir coefficients, give them by name under `coefficients`."
        )
    for name, value in coefficients.items():
        if not COEFFICIENTS[name].allows(value):
            raise entry.error(f"gives {name} = {value:g}, which must be {COEFFICIENTS[name].range}")
    return coefficients


def _read_magic_formula(given: dict[str, Entry], tire: Entry) -> dict[str, Any]:
    version = given["version"].word(CHOICES["tire.version"].options) if "version" in given else None
    inline = tire.find("coefficients").children(COEFFICIENTS)
    coefficients = {name: entry.number(COEFFICIENTS[name]) for name, entry in inline.items()}
    if "file" in given and "vector" in given:
        raise given["vector"].error("cannot go with `file`. Keep one.")
    if "vector" in given:
        coefficients = _read_vector(given["vector"]) | coefficients
    elif file := given.get("file"):
        path = file.path()
        with file.blamed():
            coefficients, version = read_tir(path, version, coefficients)
    if missing := [name for name in NEEDED_FOR["fx"] if name not in coefficients]:
        raise tire.error(f"needs a `file`, a `vector`, or `coefficients` with {', '.join(missing)}")
    if version is None and (terms := active_terms_of_6(coefficients)):
        raise tire.error(f"{terms[0]} belongs to Magic Formula 6.1. Add `version: 6.1`.")
    version = version or "5.2"
    unused = foreign_coefficients(version)
    for name in inline.keys() & unused & set(SCALING):
        if coefficients[name] != 1:
            raise inline[name].error(f"has no effect in version {version}")
    kept = {COEFFICIENT + name: value for name, value in coefficients.items() if name not in unused}
    return {"tire.version": version} | kept


def foreign_coefficients(version: str) -> set[str]:
    """The coefficients that a version's equations do not have."""
    if version == "5.2":
        return {name for names in ONLY_IN_6.values() for name in names}
    return set(ONLY_IN_5)


def _model_of(tire: Entry, given: dict[str, Entry]) -> str:
    if "model" in given:
        return given["model"].word(TIRE_KEYS)
    for model, names in TIRE_KEYS.items():
        if given.keys() & set(names):
            return model
    raise tire.error(f"needs a `file`, or a `model`: {', '.join(TIRE_KEYS)}")


def read_tire(tire: Entry) -> dict[str, Any]:
    given = tire.children(Tire.__annotations__)
    model = _model_of(tire, given)
    for other, names in TIRE_KEYS.items():
        for name in given.keys() & set(names) if other != model else ():
            raise given[name].error(
                f"belongs to `model: {other}`, and this tire's model is {model}"
            )
    values: dict[str, Any] = {"tire.model": model}
    if model == "mf52":
        values |= _read_magic_formula(given, tire)
    elif "surface" in given:
        values |= {f"tire.{name}": value for name, value in read_surface(given["surface"]).items()}
    for name in (*ANY_TIRE_KEYS, *TIRE_KEYS[model]):
        key = f"tire.{name}"
        if key in QUANTITIES and (value := read_key(tire.find(name), key)) is not None:
            values[key] = value
    return values
