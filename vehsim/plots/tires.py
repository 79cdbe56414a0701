"""A tire's curves."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..tires.tire import Tire
from .canvas import GREY, colour, legend, literal, panels

LOAD_SHARES = (0.5, 1.0, 1.5)
SLIPS, ANGLES = np.linspace(-0.5, 0.5, 401), np.radians(np.linspace(-15, 15, 241))
HELD_SLIPS, HELD_DEGREES = (0, 0.05, 0.1, 0.2), (0, 2, 5, 10)
STYLES: Any = ("-", "--", ":", "-.")
SLIP, ANGLE, FX, FY = "Slip κ = (ω·r − v)/|v| (%)", "Slip angle α (°)", "Fx (N)", "Fy (N)"
# Dense about the peak, and out to a locked wheel.
WIDE_SLIPS = np.sinh(np.linspace(-4, 4, 401)) / np.sinh(4)

Family = dict[str, tuple[Any, Any]]


def _ellipse(tire: Tire, fz: float, degrees: float) -> tuple[Any, Any]:
    """Fx and Fy as slip runs through its range, once for each sign of the angle."""
    fx, fy, _ = tire.forces(fz, WIDE_SLIPS[:, None], np.radians([degrees, -degrees]))
    return np.append(fx, [[np.nan] * 2], axis=0).T.ravel(), np.append(
        fy, [[np.nan] * 2], axis=0
    ).T.ravel()


def _families(tire: Tire, loads: Sequence[float]) -> dict[tuple[str, str, str], Family]:
    """Curves by their labels, under each panel's title and axes."""

    def by_load(x: Any, force: Callable[[float, Any], Any], slips: Any) -> Family:
        return {f"{fz:.0f} N": (x, force(fz, slips)) for fz in loads}

    percent, degrees, fz = 100 * SLIPS, np.degrees(ANGLES), sorted(loads)[len(loads) // 2]
    families = {("Pure slip", SLIP, FX): by_load(percent, tire.fx, SLIPS)}
    if not tire.has("fy"):
        return families
    families["Pure cornering", ANGLE, FY] = by_load(degrees, tire.fy, ANGLES)
    if tire.model == "mf52" and tire.has("mz"):
        families["Aligning moment", ANGLE, "Mz (N·m)"] = by_load(degrees, tire.mz, ANGLES)
    by_angle = {f"α = {held}°": tire.forces(fz, SLIPS, np.radians(held)) for held in HELD_DEGREES}
    by_slip = {f"κ = {held:.0%}": tire.forces(fz, held, ANGLES) for held in HELD_SLIPS}
    for axis, x, curves in ((SLIP, percent, by_angle), (ANGLE, degrees, by_slip)):
        for i, force in enumerate((FX, FY)):
            family = {label: (x, forces[i]) for label, forces in curves.items()}
            families[f"Combined slip at {fz:.0f} N", axis, force] = family
    ellipses = {f"α = ±{held}°": _ellipse(tire, fz, held) for held in HELD_DEGREES[1:]}
    return families | {(f"Friction ellipse at {fz:.0f} N", FX, FY): ellipses}


def plot_tires(tires: Tire | Sequence[Tire], loads: Sequence[float] | None = None) -> Figure:
    """Pure and combined curves and the friction ellipse, with a line style for each tire."""
    tires = [tires] if isinstance(tires, Tire) else tires
    loads = loads or [share * tires[0].nominal_load for share in LOAD_SHARES]
    drawn = list(zip((_families(tire, loads) for tire in tires), cycle(STYLES)))
    places = list(dict.fromkeys(place for families, _ in drawn for place in families))
    figure, axes = panels(len(places), 3 if len(places) > 4 else 2)
    for panel, place in zip(axes, places, strict=True):
        for families, style in drawn:
            first = not panel.lines
            for i, (label, (x, y)) in enumerate(families.get(place, {}).items()):
                panel.plot(x, y, style, color=colour(i), label=label if first else None)
        panel.set(title=place[0], xlabel=place[1], ylabel=place[2])
        legend(panel)
    keys = [Line2D([], [], linestyle=style, color=GREY) for _, style in drawn]
    names = [literal(tire.name) for tire in tires]
    figure.legend(keys, names, loc="outside lower center", ncols=3, frameon=False)
    figure.set_title("Tire forces in steady state", ["ISO axes, and no camber"])
    return figure
