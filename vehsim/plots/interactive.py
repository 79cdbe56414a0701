"""Runs in bokeh: linked panels with zoom and hover."""

from html import escape
from typing import Any

import numpy as np
from bokeh import models
from bokeh.layouts import gridplot
from bokeh.models.annotations import Legend
from bokeh.models.annotations import Span as Rule
from bokeh.plotting import figure

from .chart import Chart
from .marks import EARLY_END, MILESTONE, SHIFT, TIMING_LINE
from .panels import Panel
from .spans import Span, padded
from .styles import GREY, Stroke, colour, keys_of, strokes_of

PANEL_HEIGHT, LONE_PANEL_HEIGHT = 155, 225
MARKERS = {TIMING_LINE: "diamond", MILESTONE: "circle", SHIFT: "triangle", EARLY_END: "square_x"}
SIDES: Any = ("right", "left", "below", "above")
LEAST_FILL, HEADROOM = 0.5, 0.15
TOOLS = "xpan,box_zoom,xwheel_zoom,reset"


def run_key(index: int, name: str) -> str:
    """A run's name in its colour, as HTML."""
    return f'<b style="color: {colour(index)}">━ {escape(name)}</b>'


def _tables(chart: Chart) -> dict[Any, dict[str, Any]]:
    """All that may change while the panels stay: each run's columns and marks."""
    tables: dict[Any, dict[str, Any]] = {}
    for i, layer in enumerate(chart.layers):
        tables |= {(i, *columns): columns for columns in (layer.lines, *layer.dots)}
        tables[i, "marks"] = layer.marked | {
            "label": [mark.label for mark in layer.marks],
            "marker": [MARKERS[mark.kind] for mark in layer.marks],
        }
    return tables


def _range(span: Span, margin: float) -> Any:
    start, end = padded(span, margin)
    return models.Range1d(start=start, end=end, reset_start=start, reset_end=end)


def _follow(axis: Any, span: Span) -> None:
    """An axis holds still while the curves suit it: they are seen to move, and drawn only once."""
    (least, most), start, end = span, axis.reset_start, axis.reset_end
    if start <= least and most <= end and most - least > LEAST_FILL * (end - start):
        return
    is_zoomed = (axis.start, axis.end) != (start, end)
    start, end = padded(span, HEADROOM)
    start = padded(span, 0.02)[0] if least == 0 else start
    axis.update(
        reset_start=start, reset_end=end, **{} if is_zoomed else {"start": start, "end": end}
    )


def _draw_stroke(plot: Any, stroke: Stroke, source: Any) -> Any:
    style = {"source": source, "color": stroke.colour}
    if stroke.dashes is None:
        return plot.scatter("x", stroke.name, size=3, line_color=None, **style)
    dashes = [round(2 * length) for length in stroke.dashes]
    width = 1 if stroke.is_dense else 2
    return plot.line("x", stroke.name, line_width=width, line_dash=dashes, **style)


def _add_legend(plot: Any, keys: dict[str, Stroke]) -> None:
    """Its keys have no data, since bokeh builds a legend anew whenever their data change."""
    nothing = models.ColumnDataSource({"x": [0]} | {key.name: [np.nan] for key in keys.values()})
    items = [(label, [_draw_stroke(plot, key, nothing)]) for label, key in keys.items()]
    legend: Any = Legend(items=items, orientation="horizontal", location="bottom_left")
    legend.update(border_line_color=None, padding=0, margin=2, spacing=10)
    legend.label_text_font_size = "12px"
    plot.add_layout(legend, "above")


def _hover(chart: Chart, panel: Panel, strokes: list[Stroke], drawn: Any) -> Any:
    """Reads out curves that share their rows. Each run's readout has a side of its own."""
    fields = {chart.x_label: "@x"} | {panel.unit.after(s.label): f"@{s.name}" for s in strokes}
    rows, layer = [(label, field + "{%.5g}") for label, field in fields.items()], strokes[0].layer
    hover = models.HoverTool(renderers=[drawn], visible=False, limit=1, line_policy="nearest")
    hover.formatters = dict.fromkeys(fields.values(), "printf")
    hover.mode = "mouse" if strokes[0].dashes is None else "vline"
    if len(chart.layers) > 1:
        rows.insert(0, (chart.layers[layer].trace.name, ""))
        hover.attachment = SIDES[layer % len(SIDES)]
    hover.tooltips = rows
    return hover


class LinkedPlots:
    """`show` sends only new numbers while the panels and curves stay the same."""

    def __init__(self, chart: Chart) -> None:
        self.root = models.Column(sizing_mode="stretch_width", name="plots")
        self._sources: dict[Any, Any] = {}
        self._ranges: list[Any] = []
        self._outline: Any = None
        self.show(chart)

    def show(self, chart: Chart) -> None:
        tables = _tables(chart)
        if (outline := (chart.x_label, chart.panels, list(tables))) != self._outline:
            self._outline = outline
            self._sources = {key: models.ColumnDataSource(data) for key, data in tables.items()}
            self._ranges = [_range(chart.x_span, 0.02), *(_range(y, 0.06) for y in chart.y_spans)]
            self.root.children = [self._grid(chart)]
            return
        for axis, span in zip(self._ranges, (chart.x_span, *chart.y_spans), strict=True):
            _follow(axis, span)
        for key, data in tables.items():
            old = self._sources[key].data
            if not all(np.array_equal(column, old[name]) for name, column in data.items()):
                self._sources[key].data = data

    def _draw_panel(self, plot: Any, chart: Chart, panel: Panel) -> None:
        strokes = list(strokes_of(chart, panel))
        by_source: dict[Any, list[Stroke]] = {}
        for stroke in strokes:
            by_source.setdefault(self._sources[stroke.layer, *stroke.columns], []).append(stroke)
        for source, group in by_source.items():
            first, *_ = [_draw_stroke(plot, stroke, source) for stroke in group]
            plot.add_tools(_hover(chart, panel, group, first))
        if panel.has_legend:
            _add_legend(plot, keys_of(chart, strokes))
        if "gear" in panel.curves:
            plot.yaxis.ticker.min_interval = 1

    def _draw_marks(self, plot: Any, chart: Chart) -> None:
        """On one panel only: rules through the others would have them all painted twice."""
        markers = []
        for i in range(len(chart.layers)):
            marks = self._sources[i, "marks"]
            style = {"size": 9, "fill_color": "white", "line_color": colour(i), "source": marks}
            markers.append(plot.scatter("x", "y", marker="marker", **style))
        tooltips = [("mark", "@label")]
        plot.add_tools(models.HoverTool(renderers=markers, tooltips=tooltips, visible=False))

    def _grid(self, chart: Chart) -> Any:
        count, (shared, *own) = len(chart.panels), self._ranges
        columns, height = (1, LONE_PANEL_HEIGHT) if count < 4 else (2, PANEL_HEIGHT)
        cursor = Rule(dimension="height", line_color=GREY)
        plots: list[Any] = []
        for i, panel in enumerate(chart.panels):
            plot: Any = figure(x_range=shared, y_range=own[i], tools=TOOLS, active_drag="box_zoom")
            plot.update(frame_height=height, sizing_mode="stretch_width", min_border_left=72)
            plot.update(
                min_border_top=26, min_border_bottom=8, min_border_right=12, outline_line_color=None
            )
            plot.yaxis.axis_label = panel.label
            plot.xaxis.axis_label, plot.xaxis.visible = chart.x_label, i >= count - columns
            plot.yaxis.ticker.desired_num_ticks = 4
            plot.axis.ticker.num_minor_ticks = 0
            plot.border_fill_color = plot.background_fill_color = None
            plot.axis.axis_label_text_font_style = "normal"
            plot.axis.axis_label_text_font_size = "12px"
            plot.add_tools(models.CrosshairTool(overlay=cursor, visible=False))
            self._draw_panel(plot, chart, panel)
            plots.append(plot)
        self._draw_marks(plots[0], chart)
        grid = gridplot(plots, ncols=columns, sizing_mode="stretch_width", toolbar_location="right")
        grid.toolbar.logo = None
        return grid
