"""Whether a tire's description is complete and consistent."""

from ...declarations.coefficients import NEEDED_FOR
from ...declarations.keys import COEFFICIENT, is_set
from ...kernels.tire.cells import tire_cells
from ..car.checker import Checker

MOST_FRICTION = 10
_BY_TREAD = ["tire.tread_stiffness", "tire.lateral_tread_stiffness"]
_BY_FORCE = ["tire.slip_stiffness", "tire.cornering_stiffness"]


def _check_brush(tire: Checker, cornering: bool) -> None:
    by_tread, by_force = (bool(tire.values.keys() & keys) for keys in (_BY_TREAD, _BY_FORCE))
    tire.refuse_if(by_tread and by_force, "tire", "give tread or slip stiffnesses, not both")
    along, across = _BY_TREAD if by_tread else _BY_FORCE
    tire.needs("tire", ["tire.friction", along, *(["tire.contact_length"] if by_tread else [])])
    if cornering:
        tire.needs("tire.slip_angle", [across])


def _check_magic_formula(tire: Checker, cornering: bool) -> None:
    if "tire.pressure" in tire.values:
        unused = tire.values["tire.version"] == "5.2" or tire.coefficient("NOMPRES") is None
        tire.refuse_if(unused, "tire.pressure", "needs a version 6.1 or 6.2 tire with NOMPRES")
    if cornering and not tire_cells(tire.values)["tire.has_weighting"]:
        lateral = [COEFFICIENT + name for name in NEEDED_FOR["fy"]]
        tire.needs("tire.slip_angle", lateral, ", or coefficients for combined slip")


def check_tire(tire: Checker) -> None:
    model, cornering = tire.values["tire.model"], is_set(tire.values, "tire.slip_angle")
    if model == "mf52":
        _check_magic_formula(tire, cornering)
    elif model == "brush":
        _check_brush(tire, cornering)
    else:
        problem = f"a {model} tire has no lateral force. Use mf52 or brush."
        tire.refuse_if(cornering, "tire.slip_angle", problem)
    if model == "constant":
        tire.needs("tire", [f"tire.{name}" for name in "BCDE"], ", or a surface")
    elif model == "peak":
        strong = tire.values["tire.peak_force"] > MOST_FRICTION * tire.values["tire.rated_load"]
        tire.refuse_if(strong, "tire.peak_force", f"is over {MOST_FRICTION} times rated_load.")
