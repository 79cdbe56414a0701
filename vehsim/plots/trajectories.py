"""A sweep's kept signal over time, coloured by the key that was swept."""

import math
from itertools import count
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm

from ..config.sweep.design import Span
from ..results.batch import Batch
from ..results.display import axis_label, display_unit
from .canvas import SHADES, Sheet, colour, fitted, legend, literal, panels

MOST_TRAJECTORIES = 200


def is_logarithmic(batch: Batch, key: str) -> bool:
    axis = batch.design.grid.get(key)
    return isinstance(axis, Span) and axis.logarithmic and axis.first > 0


def _telling_key(swept: dict[str, Any], curves: Any) -> str:
    """The key whose neighbours in value have the most alike curves."""

    def roughness(key: str) -> float:
        # Shuffled first, or ties would fall in the order of another key.
        order = np.random.default_rng(0).permutation(len(curves))
        order = order[np.argsort(swept[key][order], kind="stable")]
        return float(np.nansum(abs(np.diff(curves[order], axis=0))))

    return min([key for key in swept if len(set(swept[key])) > 1] or swept, key=roughness)


def plot_trajectories(batch: Batch, signal: str) -> Sheet:
    figure, [panel] = panels(1)
    # A stride that shared a factor with an axis would meet only some of its values.
    strides = count(math.ceil(len(batch) / MOST_TRAJECTORIES))
    cases = slice(None, None, next(n for n in strides if math.gcd(n, len(batch)) == 1))
    curves = batch.part(signal, cases) * display_unit(signal).per_si
    swept = {key: batch.part(key, cases) for key in batch.design.keys}
    key = _telling_key(swept, curves)
    style: dict[str, Any] = {"linewidth": 1.4 if len(curves) < 20 else 0.7, "alpha": 0.85}
    if swept[key].dtype.kind == "U":
        for i, word in enumerate(dict.fromkeys(swept[key])):
            lines = panel.plot(batch.time, curves[swept[key] == word].T, color=colour(i), **style)
            lines[0].set_label(literal(fitted(word, 40)))
        legend(panel, title=axis_label(key), alignment="left")
    else:
        lines = LineCollection(
            [np.column_stack([batch.time, curve]) for curve in curves],
            array=swept[key] * display_unit(key).per_si,
            cmap=SHADES,
            norm=LogNorm() if is_logarithmic(batch, key) else None,
            **style,
        )
        panel.add_collection(lines)
        panel.autoscale_view()
        figure.colorbar(lines, label=axis_label(key))
    panel.set(xlabel="Time (s)", ylabel=axis_label(signal))
    if len(curves) < len(batch):
        figure.supxlabel(f"{len(curves):,} cases are drawn, evenly spread", fontsize="small")
    return figure
