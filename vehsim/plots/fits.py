"""A fit over its data."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patheffects import AbstractPathEffect, withStroke

from ..declarations.block import Array
from ..tires.fit import UNIT_OF, CurveFit, Fit, Series, TireFit, title_of
from ..tires.rig.quantities import CONDITIONS, OTHER_SLIP, SLIP_OF, WORD_OF, in_words, rounded
from ..tires.rig.set_points import is_varied, set_points
from ..tires.stages import forces_at
from .canvas import COLOURS, GREY, colour, legend, literal, panels
from .tires import ANGLE, SLIP

FEW_POINTS, MOST_POINTS, MOST_CURVES = 70, 1500, 5
AXIS_OF = {"kappa": (SLIP, 100), "alpha": (ANGLE, 180 / np.pi)}
HALO: list[AbstractPathEffect] = [withStroke(linewidth=2.5, foreground="white")]


def _scatter(panel: Any, x: Array, y: Array, most: int = MOST_POINTS, **style: Any) -> None:
    """A seeded sample of the points, which are drawn larger if they are few."""
    shown = np.random.default_rng(0).permutation(len(x))[:most]
    size = 24 if len(x) < FEW_POINTS else 8
    panel.scatter(x[shown], y[shown], size, alpha=0.45, linewidths=0, rasterized=True, **style)


def _swept_slip(force: str, series: Series) -> str:
    """In combined slip, the one that keeps less close to set points."""

    def wander(slip: str) -> float:
        points, nearest = set_points(slip, series.rows[slip])
        return float(np.mean(abs(series.rows[slip] - points[nearest])))

    own = SLIP_OF[force]
    return OTHER_SLIP[own] if wander(OTHER_SLIP[own]) > 2 * wander(own) + 0.01 else own


def _draw_family(fit: TireFit, force: str, series: Series, by: str, panel: Any) -> None:
    """Curves at several set points of one quantity, with the others at their usual ones."""
    rows, slip = series.rows, _swept_slip(force, series)
    held = [name for name in (*CONDITIONS, OTHER_SLIP[slip]) if name in rows and name != by]
    levels = {name: set_points(name, rows[name]) for name in (by, *held)}
    points, nearest = levels[by]
    _, setting = np.unique([levels[name][1] for name in held], axis=1, return_inverse=True)
    counts = np.zeros((setting.max() + 1, len(points)))
    np.add.at(counts, (setting.ravel(), nearest), 1)
    # Of the settings with a good count at the most set points, the one nearest the nominal tire.
    covered = (counts > 0.1 * counts.max()).sum(axis=1)[setting.ravel()]
    nominal = {"fz": fit.coefficients["FNOMIN"], "pressure": fit.coefficients.get("NOMPRES")}
    at_rows = {name: levels[name][0][levels[name][1]] for name in held}
    distance = sum(abs(x / nominal[n] - 1 if n in nominal else x) for n, x in at_rows.items())
    row = np.lexsort((distance, -covered))[0]
    at = {name: float(values[row]) for name, values in at_rows.items()}
    alike = setting.ravel() == setting.ravel()[row]

    (label, scale), present = AXIS_OF[slip], np.unique(nearest[alike])
    chosen = present[np.unique(np.linspace(0, len(present) - 1, MOST_CURVES).round().astype(int))]
    for i, level in enumerate(chosen):
        own, most = alike & (nearest == level), MOST_POINTS // len(chosen)
        _scatter(panel, scale * rows[slip][own], series.measured[own], most, color=colour(i))
        slips = np.linspace(rows[slip][alike].min(), rows[slip][alike].max(), 201)
        place = at | {by: points[level], slip: slips}
        curve = forces_at(force, fit.coefficients, fit.version, place, pure=False)
        name = rounded(by, points[level])
        panel.plot(scale * slips, curve, color=colour(i), label=name, path_effects=HALO)
    panel.set(xlabel=label, ylabel=f"{title_of(force)} ({UNIT_OF[force]})")
    stated = (in_words(n, x) for n, x in at.items() if n not in AXIS_OF or abs(x) > 0.005)
    panel.set_title(f"By {WORD_OF[by]}, at {', '.join(stated)}")
    legend(panel, handlelength=1.2)


def _draw_residuals(series: Series, label: str, scale: float, unit: str, panel: Any) -> None:
    _scatter(panel, scale * series.slip, series.residuals, color=COLOURS[0])
    reach = 1.1 * max(abs(series.residuals).max(), 1e-4 * abs(series.measured).max())
    panel.axhline(0, color=GREY, linewidth=0.8)
    panel.set(xlabel=label, ylabel=f"Data − fit{unit}", ylim=(-reach, reach))


def _views(fit: TireFit, force: str) -> Sequence[Callable[[Any], None]]:
    series = fit.series[force]
    varied = [n for n in CONDITIONS[1:] if n in series.rows and is_varied(n, series.rows[n])]
    families = [(series, by) for by in ("fz", *varied)]
    mixed = fit.series.get(f"{force}_combined", series)
    if is_varied(held := OTHER_SLIP[_swept_slip(force, mixed)], mixed.rows[held]) or (
        mixed is not series
    ):
        families.append((mixed, held))
    views = [partial(_draw_family, fit, force, *family) for family in families]
    unit = f" ({UNIT_OF[force]})"
    return [*views, partial(_draw_residuals, series, *AXIS_OF[SLIP_OF[force]], unit)][:4]


def _plot_curve_fit(fit: CurveFit) -> Figure:
    ((force, series),) = fit.series.items()
    figure, (curve, residuals) = panels(2)
    slip = SLIP_OF.get(force, "slip")
    slips = np.linspace(series.slip.min(), series.slip.max(), 401)
    _scatter(curve, series.slip, series.measured, label="data")
    curve.plot(slips, fit.curve(slips), "k", linewidth=1, label="fit")
    curve.set(xlabel=slip, ylabel=literal(force.capitalize()))
    legend(curve)
    figure.set_title(f"The general curve over the data: RMSE {series.rmse:.3g}")
    _draw_residuals(series, slip, 1, "", residuals)
    return figure


def plot_fit(fit: Fit) -> Figure:
    """A row for each force: curves over the data by load, pressure, camber and the other slip."""
    if isinstance(fit, CurveFit):
        return _plot_curve_fit(fit)
    assert isinstance(fit, TireFit)
    rows = [_views(fit, force) for force in UNIT_OF if force in fit.series]
    columns = max(map(len, rows))
    figure, axes = panels(columns * len(rows), columns)
    figure.set_layout_engine("constrained", h_pad=0.08)
    errors = (f"{title_of(n)} {each.rmse:.3g} {UNIT_OF[n[:2]]}" for n, each in fit.series.items())
    figure.set_title(f"Magic Formula {fit.version} over the data", [f"RMSE: {', '.join(errors)}"])
    for i, panel in enumerate(axes):
        views = rows[i // columns]
        if i % columns < len(views):
            views[i % columns](panel)
        else:
            panel.remove()
    return figure
