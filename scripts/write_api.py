"""Prints docs/api.md from the docstrings."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import vehsim
from vehsim import plots
from vehsim.results.names import listed
from vehsim.results.run import GearChange
from vehsim.results.stiffness import Stiffness
from vehsim.results.stiffness_modes import Oscillation
from vehsim.results.stiffness_parts import Diagnosis, Trial, Variation
from vehsim.simulation.model import Event
from vehsim.studies.calibration.study import Calibration, FittedLog
from vehsim.studies.calibration.uncertainty import Estimate
from vehsim.studies.optimisation.study import Condition, Optimum
from vehsim.studies.sensitivity import Gap, Index, Sensitivity
from vehsim.tires.fit import CurveFit, Fit, LeftOut, Series, TireFit

INTRODUCTION = """\
# Python API

What vehsim gives a Python program. Numbers are in SI. A `config` argument is the path of a YAML or
result file, a mapping of the [keys](reference.md), or a `Config`. A class that is shown without
`vehsim.` is one that a function gives back. `make docs` writes this page from the docstrings."""

# A name stands for what `vehsim` has under it.
SECTIONS: dict[str, list[Any]] = {
    "Configs": ["load", "Config"],
    "Runs": ["simulate", "Run", GearChange, "read"],
    "Sweeps": ["simulate_many", "sweep", "merge", "Batch"],
    "Optimisation": ["optimize", Optimum, Condition],
    "Sensitivity": ["sensitivity", Sensitivity, Index, Gap],
    "Calibration": ["calibrate", Calibration, Estimate, FittedLog],
    "Stiffness": ["stiffness", Stiffness, Diagnosis, Oscillation, Trial, Variation],
    "Your own solver": ["Model", Event],
    "Tires": ["load_tire", "Tire", "Curve", "combine_slips"],
    "Tire fits": ["fit_tire", "fit_curve", Fit, TireFit, CurveFit, Series, LeftOut],
    "Figures": [getattr(plots, name) for name in plots.__all__],
    "Errors": ["InputError", "SolverError"],
}
CONSTRUCTED_BY_USERS = (vehsim.Model, vehsim.Curve)
# Without an underscore, since other modules of vehsim use them.
INTERNAL = {
    *("from_file", "slices", "rounded", "source", "stored_variants", "unknowns", "run_remarks"),
    *("may_stop_early", "knot_count", "check_can_be_rerun", "with_values", "with_default_method"),
    *("variants", "keeps_variants_of", "swept_entry", "case_values", "impossible"),
    *("design", "output"),
}


def parameters(function: Any) -> str:
    """As they are called, without their types."""
    given = inspect.signature(function).parameters
    bare = [p.replace(annotation=p.empty) for name, p in given.items() if name != "self"]
    return str(inspect.Signature(bare))


def docstring(item: Any) -> str:
    text = inspect.cleandoc(item.__doc__ or "")
    # A dataclass without one is given its signature.
    if not text or text.startswith(f"{getattr(item, '__name__', None)}("):
        raise SystemExit(f"{getattr(item, 'fget', item)} has no docstring")
    return text


def field_notes(cls: type) -> dict[str, str]:
    """The text under each field, which Python itself does not keep."""
    [definition] = ast.parse(inspect.getsource(cls)).body
    notes = {}
    for statement, following in pairwise([*definition.body, None]):
        match statement, following:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str() as text)):
                notes[name] = text
            case ast.AnnAssign(ast.Name(name)), _:
                notes[name] = ""
    return notes


def members(cls: type) -> Iterator[tuple[str, str]]:
    for name, member in vars(cls).items():
        if name.startswith("_") or name in INTERNAL:
            continue
        if isinstance(member, property | cached_property):
            yield name, docstring(member)
        elif inspect.isfunction(member) or isinstance(member, classmethod):
            yield name + parameters(getattr(cls, name)), docstring(getattr(cls, name))


def class_parts(cls: type) -> Iterator[str]:
    is_record = is_dataclass(cls) or issubclass(cls, tuple)
    notes = {n: text for n, text in field_notes(cls).items() if is_record and n not in INTERNAL}
    described = [*((name, text) for name, text in notes.items() if text), *members(cls)]
    if items := [f"- `{name}`: {' '.join(text.split())}" for name, text in described]:
        yield "\n".join(textwrap.fill(item, 100, subsequent_indent="  ") for item in items)
    if plain := [f"`{name}`" for name, text in notes.items() if not text]:
        yield textwrap.fill(f"It {'also has' if items else 'has'} {listed(plain)}.", 100)


def entry(item: Any) -> Iterator[str]:
    if isinstance(item, str):
        title, item = f"vehsim.{item}", getattr(vehsim, item)
    else:
        title = item.__name__ if inspect.isclass(item) else f"vehsim.plots.{item.__name__}"
    yield f"### `{title}`"
    if not inspect.isclass(item) or item in CONSTRUCTED_BY_USERS:
        call = textwrap.fill(item.__name__ + parameters(item), 96, subsequent_indent="    ")
        yield f"```text\n{call}\n```"
    yield docstring(item)
    if inspect.isclass(item):
        yield from class_parts(item)


def parts() -> Iterator[str]:
    if unlisted := set(vehsim.__all__).difference(*SECTIONS.values()):
        raise SystemExit(f"SECTIONS lacks {', '.join(sorted(unlisted))}")
    yield INTRODUCTION
    for title, items in SECTIONS.items():
        yield f"## {title}"
        for item in items:
            yield from entry(item)


def page() -> str:
    return "\n\n".join(parts()) + "\n"


if __name__ == "__main__":
    print(page(), end="")
