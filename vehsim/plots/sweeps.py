"""One metric over a sweep: lines, a heat map or scatters, to suit the design."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..errors import InputError, suggestion
from ..results.batch import Batch
from ..results.display import axis_label, display_unit, in_a_sentence, title_of, value_text
from ..results.ranking import best_cases, headline
from .canvas import COLOURS, GREY, Sheet, colour, legend, legend_above, literal, panels
from .styles import SHAPES
from .trajectories import is_logarithmic, plot_trajectories

MOST_POINTS, MOST_CELLS, MOST_LINES = 20_000, 4_000_000, 7
NO_VALUE = "lifted, failed or not reached"


def _shown(name: str, values: Any) -> Any:
    """Numbers in the unit shown, or words as text."""
    if values.dtype.kind != "U":
        return values * display_unit(name).per_si
    words, picks = np.unique(values, return_inverse=True)
    return np.array([literal(textwrap.fill(word, 22)) for word in words])[picks]


def _turn_crowded_words(panel: Any, x: Any) -> None:
    if x.dtype.kind == "U" and len(words := set(x)) * min(22, max(map(len, words))) > 50:
        panel.tick_params(axis="x", labelrotation=90, labelsize="small")


def _best_case(batch: Batch, metric: str) -> int | None:
    """Only the headline metric has a better and a worse end."""
    ranked, sign = headline(batch)
    return next(iter(best_cases(batch, metric, sign, 1)[0]), None) if metric == ranked else None


def _scale(batch: Batch, key: str) -> str:
    return "log" if is_logarithmic(batch, key) else "linear"


def _mark_gaps(panel: Any, x: Any, values: Any) -> None:
    gaps = x[np.isnan(values)]
    if len(gaps):
        panel.plot(
            gaps,
            np.full(len(gaps), 0.02),
            "x",
            markersize=4,
            color=GREY,
            transform=panel.get_xaxis_transform(),
            label=NO_VALUE,
        )


def _lines(batch: Batch, metric: str, along: str, across: str | None) -> Sheet:
    figure, [panel] = panels(1)
    x, values = _shown(along, batch[along]), _shown(metric, batch.sound(metric))
    groups = _shown(across, batch[across]) if across else np.zeros(len(batch))
    for i, group in enumerate(dict.fromkeys(groups.tolist())):
        cases = np.flatnonzero(groups == group)
        cases = cases if x.dtype.kind == "U" else cases[np.argsort(x[cases])]
        # Hollow and of different shapes, so that lines which coincide all show.
        style = {"marker": SHAPES[i % len(SHAPES)] * (len(cases) < 60), "fillstyle": "none"}
        style["linestyle"] = "" if x.dtype.kind == "U" else "-"
        label = (f"{group:g}" if isinstance(group, float) else group) if across else None
        panel.plot(x[cases], values[cases], color=colour(i), label=label, markersize=5, **style)
    _mark_gaps(panel, x, values)
    _turn_crowded_words(panel, x)
    panel.set(xlabel=axis_label(along), ylabel=axis_label(metric))
    if _scale(batch, along) == "log":
        panel.set_xscale("log")
    legend(panel, title=across and axis_label(across), alignment="left")
    return figure


def _spread(values: Any) -> PowerNorm | None:
    """A few poor cases must not leave all the good ones one colour."""
    known = values[np.isfinite(values)]
    crowded = len(known) and np.median(known) - known.min() < np.ptp(known) / 4
    return PowerNorm(0.5) if crowded else None


def _heat_map(batch: Batch, metric: str, rows: str, columns: str) -> Sheet:
    figure, [panel] = panels(1)
    values = _shown(metric, batch.sound(metric)).reshape(len(batch.design.grid[rows]), -1)
    y = _shown(rows, batch.part(rows, slice(None, None, values.shape[1])))
    x = _shown(columns, batch.part(columns, slice(values.shape[1])))
    values = values[np.argsort(y)][:, np.argsort(x)]
    mesh = panel.pcolormesh(
        np.sort(x), np.sort(y), values, norm=_spread(values), shading="nearest", rasterized=True
    )
    figure.colorbar(mesh, label=axis_label(metric))
    panel.grid(False)
    panel.set(xlabel=axis_label(columns), ylabel=axis_label(rows), facecolor="#dddddd")
    panel.set(xscale=_scale(batch, columns), yscale=_scale(batch, rows))
    keys: dict[str, Any] = {NO_VALUE: Patch(color="#dddddd")} if np.isnan(values).any() else {}
    if (best := _best_case(batch, metric)) is not None:
        place = (_shown(key, batch.part(key, slice(best, best + 1))) for key in (columns, rows))
        [keys["best"]] = panel.plot(*place, "w*", markersize=13, mec="black", clip_on=False)
    if keys:
        legend_above(panel, keys)
    return figure


def _scatters(batch: Batch, metric: str, keys: list[str]) -> Sheet:
    figure, axes = panels(len(keys), 3 if len(keys) > 4 else 2)
    chosen = np.sort(
        np.random.default_rng(0).choice(len(batch), min(len(batch), MOST_POINTS), replace=False)
    )
    blocks = [
        (cases, chosen[(chosen >= cases.start) & (chosen < cases.stop)] - cases.start)
        for cases in batch.slices()
    ]
    values = np.concatenate([batch.sound(metric, cases)[picked] for cases, picked in blocks])
    values = _shown(metric, values)
    for panel, key in zip(axes, keys, strict=True):
        x = _shown(key, np.concatenate([batch.part(key, cases)[i] for cases, i in blocks]))
        size, alpha = (3, 0.3) if len(x) > 500 else (8, 0.8)
        panel.plot(
            x,
            values,
            ".",
            color=COLOURS[0],
            markersize=size,
            alpha=alpha,
            markeredgewidth=0,
            rasterized=True,
        )
        _mark_gaps(panel, x, values)
        _turn_crowded_words(panel, x)
        panel.set(xlabel=axis_label(key), ylabel=axis_label(metric))
        if _scale(batch, key) == "log":
            panel.set_xscale("log")
    legend(axes[0])
    if len(chosen) < len(batch):
        figure.supxlabel(f"{len(chosen):,} cases are drawn, picked at random", fontsize="small")
    return figure


def _plot_metric(batch: Batch, metric: str) -> Sheet:
    design = batch.design
    if (
        design.table
        or design.sample
        or len(batch) > MOST_CELLS
        or sum(len(a) > 1 for a in design.grid.values()) > 2
    ):
        return _scatters(
            batch,
            metric,
            [key for key in design.keys if key not in design.grid or len(design.grid[key]) > 1],
        )
    keys = [key for key, axis in design.grid.items() if len(axis) > 1] or design.keys[:1]
    along, *others = sorted(keys, key=lambda key: (key in design.options, -len(design.grid[key])))
    if others and not design.options.keys() & keys and len(design.grid[others[0]]) > MOST_LINES:
        return _heat_map(batch, metric, *keys)
    return _lines(batch, metric, along, others[0] if others else None)


def _titles(batch: Batch, metric: str) -> tuple[str, str]:
    def text(name: str, case: int) -> str:
        value = batch.part(name, slice(case, case + 1)).item()
        return value if isinstance(value, str) else value_text(name, value)

    count = f"{len(batch):,} cases"
    # A sample asks how far a result spreads, and not where it is best.
    if not batch.design.sample and (best := _best_case(batch, metric)) is not None:
        where = ", ".join(f"{in_a_sentence(key)} {text(key, best)}" for key in batch.design.keys)
        end = "Least" if headline(batch)[1] > 0 else "Most"
        return f"{end} {in_a_sentence(metric)}: {text(metric, best)}", f"Of {count}, at {where}"
    ends = [
        text(metric, case) for sign in (1, -1) for case in best_cases(batch, metric, sign, 1)[0]
    ]
    return f"{title_of(metric)}: {' to '.join(ends) or 'no case has one'}", f"Over {count}"


def plot_sweep(batch: Batch, metric: str | None = None, *, title: str | None = None) -> Figure:
    """A metric, by default the one that the summary ranks by; or a kept signal's trajectories."""
    metric = metric or headline(batch)[0]
    if metric in batch.signals:
        figure, metric = plot_trajectories(batch, metric), headline(batch)[0]
    elif metric in batch.metrics:
        figure = _plot_metric(batch, metric)
    else:
        raise InputError(
            f"the sweep did not keep {metric}. {suggestion(metric, batch.metrics + batch.signals)}"
        )
    result, subtitle = _titles(batch, metric)
    figure.set_title(" – ".join(filter(None, (title, result))), [subtitle])
    return figure
