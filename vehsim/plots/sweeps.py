"""One metric over a sweep: lines, a heat map or scatters, to suit the design."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..config.sweep.design import Span
from ..errors import InputError, suggestion
from ..results.batch import Batch
from ..results.names import labelled
from ..results.ranking import headline
from .canvas import COLOURS, GREY, colour, legend, literal, panels

MOST_POINTS, MOST_CELLS, MOST_LINES, MOST_TRAJECTORIES = 20_000, 4_000_000, 7, 200
NO_VALUE = "lifted, failed or not reached"


def _positions(values: Any) -> Any:
    return np.array([literal(value) for value in values]) if values.dtype.kind == "U" else values


def _scale(batch: Batch, key: str) -> str:
    axis = batch.design.grid.get(key)
    return "log" if isinstance(axis, Span) and axis.logarithmic and axis.first > 0 else "linear"


def _mark_gaps(panel: Any, x: Any, values: Any) -> None:
    gaps = x[np.isnan(values)]
    if len(gaps):
        panel.plot(
            gaps,
            np.full(len(gaps), 0.02),
            "|",
            color=GREY,
            transform=panel.get_xaxis_transform(),
            label=NO_VALUE,
        )


def _lines(batch: Batch, metric: str, along: str, across: str | None) -> Figure:
    figure, [panel] = panels(1)
    x, values = _positions(batch[along]), batch.sound(metric)
    groups = batch[across] if across else np.zeros(len(batch))
    for i, group in enumerate(dict.fromkeys(groups.tolist())):
        cases = np.flatnonzero(groups == group)
        cases = cases if x.dtype.kind == "U" else cases[np.argsort(x[cases])]
        style = "o" if x.dtype.kind == "U" else ".-" if len(cases) < 60 else "-"
        label = literal(f"{group:g}" if isinstance(group, float) else group) if across else None
        panel.plot(x[cases], values[cases], style, color=colour(i), label=label)
    _mark_gaps(panel, x, values)
    panel.set(xlabel=labelled(along), ylabel=labelled(metric))
    if _scale(batch, along) == "log":
        panel.set_xscale("log")
    legend(panel, title=across and labelled(across))
    return figure


def _heat_map(batch: Batch, metric: str, rows: str, columns: str) -> Figure:
    figure, [panel] = panels(1)
    values = batch.sound(metric).reshape(len(batch.design.grid[rows]), -1)
    y = batch.part(rows, slice(None, None, values.shape[1]))
    x = batch.part(columns, slice(values.shape[1]))
    values = values[np.argsort(y)][:, np.argsort(x)]
    mesh = panel.pcolormesh(np.sort(x), np.sort(y), values, shading="nearest", rasterized=True)
    figure.colorbar(mesh, label=labelled(metric))
    panel.grid(False)
    panel.set(xlabel=labelled(columns), ylabel=labelled(rows), facecolor="#dddddd")
    panel.set(xscale=_scale(batch, columns), yscale=_scale(batch, rows))
    if np.isnan(values).any():
        figure.legend(
            handles=[Patch(color="#dddddd", label=NO_VALUE)],
            loc="outside upper right",
            frameon=False,
        )
    return figure


def _scatters(batch: Batch, metric: str, keys: list[str]) -> Figure:
    figure, axes = panels(len(keys), 3 if len(keys) > 4 else 2)
    chosen = np.sort(
        np.random.default_rng(0).choice(len(batch), min(len(batch), MOST_POINTS), replace=False)
    )
    blocks = [
        (cases, chosen[(chosen >= cases.start) & (chosen < cases.stop)] - cases.start)
        for cases in batch.slices()
    ]
    values = np.concatenate([batch.sound(metric, cases)[picked] for cases, picked in blocks])
    for panel, key in zip(axes, keys, strict=True):
        x = _positions(np.concatenate([batch.part(key, cases)[i] for cases, i in blocks]))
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
        panel.set(xlabel=labelled(key), ylabel=labelled(metric))
        if _scale(batch, key) == "log":
            panel.set_xscale("log")
    legend(axes[0], loc="upper right")
    if len(chosen) < len(batch):
        figure.suptitle(
            f"{len(chosen):,} of {len(batch):,} cases, picked at random", fontsize="medium"
        )
    return figure


def _trajectories(batch: Batch, signal: str) -> Figure:
    figure, [panel] = panels(1)
    shown = batch.part(signal, slice(None, None, 1 + (len(batch) - 1) // MOST_TRAJECTORIES))
    panel.plot(
        batch.time, shown.T, color=COLOURS[0], linewidth=0.8, alpha=0.8 if len(shown) < 20 else 0.25
    )
    panel.set(
        xlabel="Time (s)", ylabel=labelled(signal), title=f"{len(shown):,} of {len(batch):,} cases"
    )
    return figure


def plot_sweep(batch: Batch, metric: str | None = None) -> Figure:
    """A metric, by default the one that the summary ranks by; or a kept signal's trajectories."""
    metric = metric or headline(batch)[0]
    if metric in batch.signals:
        return _trajectories(batch, metric)
    if metric not in batch.metrics:
        raise InputError(
            f"the sweep did not keep {metric}. {suggestion(metric, batch.metrics + batch.signals)}"
        )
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
