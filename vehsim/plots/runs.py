"""Runs over time or distance, in matplotlib."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..results.highlights import leading_results
from ..results.run import Run
from .canvas import GREY, Sheet, colour, fitted, legend_above, literal, tidy
from .chart import Chart, Trace, chart_of
from .marks import EARLY_END, MILESTONE, SHIFT, TIMING_LINE
from .panels import Panel
from .spans import Span, padded
from .styles import Stroke, keys_of, strokes_of

PANEL_INCHES, LONE_PANEL_INCHES = (5.0, 1.95), (8.5, 2.6)
MARKERS = {TIMING_LINE: ">", SHIFT: "^", EARLY_END: "X"}
MILESTONE_MARKERS = "osDpvh<P"
MARK_STYLE: dict[str, Any] = {"linestyle": "", "markerfacecolor": "white", "markersize": 6}


def _style(stroke: Stroke) -> dict[str, Any]:
    style: dict[str, Any] = {"color": stroke.colour}
    scale = 0.5 if stroke.is_dense else 1
    if stroke.dashes is None:
        return style | {"linestyle": "", "marker": ".", "markersize": 4 * scale, "zorder": 1.9}
    if stroke.dashes:
        return style | {"linestyle": (0, stroke.dashes), "linewidth": 1.3 * scale, "zorder": 2.1}
    return style | {"linewidth": 1.6 * scale}


def _draw_panel(axes: Any, chart: Chart, panel: Panel, span: Span) -> None:
    strokes = list(strokes_of(chart, panel))
    for stroke in strokes:
        axes.plot(stroke.columns["x"], stroke.columns[stroke.name], **_style(stroke))
    axes.set_ylabel(literal(fitted(panel.label, 24)), fontsize=9.5)
    if panel.has_legend:
        keys = keys_of(chart, strokes)
        legend_above(axes, {label: Line2D([], [], **_style(key)) for label, key in keys.items()})
    if "gear" in panel.curves:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_ylim(limits := padded(span))
    if axes.dataLim.y0 < limits[0] or axes.dataLim.y1 > limits[1]:
        axes.set_title("runs off the scale", loc="right", fontsize="small", color=GREY, pad=3)


def _draw_marks(panels: list[Any], chart: Chart) -> dict[str, str]:
    """Markers on the first curve, and for a lone run a rule through every panel."""
    markers: dict[str, str] = {}
    spare, alone = cycle(MILESTONE_MARKERS), len(chart.layers) == 1
    for i, layer in enumerate(chart.layers):
        for mark, x, y in zip(layer.marks, layer.marked["x"], layer.marked["y"], strict=True):
            label = SHIFT if mark.kind == SHIFT else mark.label
            if label not in markers:
                markers[label] = next(spare) if mark.kind == MILESTONE else MARKERS[mark.kind]
            shade = "black" if alone else colour(i)
            panels[0].plot(x, y, marker=markers[label], color=shade, zorder=3, **MARK_STYLE)
            for axes in panels if alone else ():
                axes.axvline(x, color=GREY, linewidth=0.7, linestyle=(0, (1, 2)), zorder=1)
    return markers


def _add_legend(figure: Sheet, chart: Chart, markers: dict[str, str]) -> None:
    """Of the runs, each with its headline, and of the marks."""
    keys = {}
    for i, layer in enumerate(chart.layers if len(chart.layers) > 1 else ()):
        label = " – ".join([layer.trace.name, *leading_results(layer.trace.run, 1)])
        keys[Line2D([], [], color=colour(i), linewidth=2.5)] = literal(fitted(label, 70))
    for label, marker in markers.items():
        keys[Line2D([], [], marker=marker, color="black", **MARK_STYLE)] = label
    if keys:
        columns = max(1, int(13 * figure.get_figwidth() / (max(map(len, keys.values())) + 8)))
        style: dict[str, Any] = {"ncols": columns, "frameon": False, "fontsize": 9.5}
        figure.legend(list(keys), list(keys.values()), loc="outside lower center", **style)


def _grid(chart: Chart) -> tuple[Sheet, list[Any]]:
    count = len(chart.panels)
    columns = 1 if count < 4 else 3 if count == 9 or count > 10 else 2
    rows, (width, height) = math.ceil(count / columns), PANEL_INCHES
    if columns == 1:
        width, height = LONE_PANEL_INCHES
    extra = 0.7 + 0.2 * len(chart.layers)
    figure = Sheet(figsize=(width * columns, height * rows + extra), layout="constrained")
    panels: list[Any] = []
    for i in range(count):
        axes = figure.add_subplot(rows, columns, i + 1, sharex=panels[0] if panels else None)
        tidy(axes)
        axes.tick_params(labelsize=9)
        if i >= count - columns:
            axes.set_xlabel(chart.x_label, fontsize=9.5)
        panels.append(axes)
    return figure, panels


def draw_chart(chart: Chart) -> Figure:
    figure, panels = _grid(chart)
    figure.chart = chart
    for axes, panel, span in zip(panels, chart.panels, chart.y_spans, strict=True):
        _draw_panel(axes, chart, panel, span)
    panels[0].set_xlim(padded(chart.x_span, 0.02))
    _add_legend(figure, chart, _draw_marks(panels, chart))
    figure.set_title(chart.title, chart.subtitles)
    figure.align_ylabels()
    return figure


def plot_runs(
    runs: Run | Mapping[str, Run],
    *,
    signals: Sequence[str] | None = None,
    against: str = "time",
    title: str | None = None,
) -> Figure:
    """The panels that suit the car, or one for each of `signals`, against time or distance."""
    named = {"": runs} if isinstance(runs, Run) else runs
    traces = [Trace.of(str(name), run) for name, run in named.items()]
    return draw_chart(chart_of(traces, signals, against, title))
