"""Runs made ready to draw: panels, and columns in the units shown. No library draws here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..errors import InputError
from ..results.display import axis_label
from ..results.highlights import leading_results
from ..results.run import Run
from .detail import ENOUGH_ROWS, in_detail
from .marks import Mark, marks_of, time_at
from .panels import (
    Panel,
    chosen_panels,
    curves_of,
    residual_panel,
    signal_of,
    signal_panel,
    usual_panels,
)
from .spans import Span, span_of, telling_slip

Columns = dict[str, Array]
"""Curves by name, over the column "x"."""

AXES = {"time": "time", "distance": "position"}
STRIPS = 1_500
"""A long run keeps each curve's least and most in this many strips."""


@dataclass(frozen=True)
class Trace:
    """One run, in detail."""

    name: str
    run: Run
    caveat: str = ""

    @classmethod
    def of(cls, name: str, run: Run) -> "Trace":
        return cls(name, *in_detail(run))


@dataclass(frozen=True)
class Layer:
    """All that is drawn of one run."""

    trace: Trace
    lines: Columns
    dots: list[Columns]
    """For each log, its samples and the run's errors."""
    marks: list[Mark]
    marked: Columns
    """The first curve of the first panel, at the marks."""


@dataclass(frozen=True)
class Chart:
    title: str
    subtitles: list[str]
    x_label: str
    panels: list[Panel]
    layers: list[Layer]
    x_span: Span
    y_spans: list[Span]
    """What each panel must show. Slip may lie outside."""


def thinned(columns: Columns) -> Columns:
    """Few enough rows to draw quickly, with every peak still among them."""
    count = len(columns["x"])
    if count < ENOUGH_ROWS:
        return columns
    width = -(-count // STRIPS)
    starts, kept = np.arange(0, count, width), [np.array([0, count - 1])]
    for name in columns.keys() - {"x"}:
        strips = np.pad(columns[name], (0, -count % width), "edge").reshape(-1, width)
        kept += [starts + strips.argmin(axis=1), starts + strips.argmax(axis=1)]
    rows = np.unique(np.concatenate(kept))
    return {name: column[rows] for name, column in columns.items()}


def _log_columns(run: Run, name: str, along: str, scale: float) -> Columns:
    log = run.config.measured[name]
    times = log.knots if log.axis == "time" else time_at(run, log.knots)
    during = (times >= run.time[0]) & (times <= run.time[-1])
    times, logged = times[during], scale * log.values[during]
    x, simulated = (np.interp(times, run.time, run[signal]) for signal in (along, name))
    return thinned(
        {"x": x, f"measured_{name}": logged, f"residual_{name}": scale * simulated - logged}
    )


def _layer(trace: Trace, curves: set[str], panels: list[Panel], along: str) -> Layer:
    run, marks = trace.run, marks_of(trace.run)
    scales = {name: panel.unit.per_si for panel in panels for name in panel.curves}
    lines = {name: scale * signal_of(run, name) for name, scale in scales.items() if name in curves}
    logs = [name for name in run.config.measured if name in scales]
    dots = [_log_columns(run, name, along, scales[name]) for name in logs]
    first = lines.get(next(iter(scales)), np.full(len(run.time), np.nan))
    times = [mark.time for mark in marks]
    marked = {"x": np.interp(times, run.time, run[along]), "y": np.interp(times, run.time, first)}
    return Layer(trace, thinned({"x": run[along]} | lines), dots, marks, marked)


def _with_logs(panels: list[Panel], logged: Sequence[str]) -> list[Panel]:
    """Each log goes on the panel of its signal, and its errors on a further one."""
    shown = []
    for panel in panels:
        here = [name for name in logged if name in panel.curves]
        labels = {name: f"{panel.curves[name]}, " * panel.has_legend for name in here}
        measured = {f"measured_{name}": f"{label}measured" for name, label in labels.items()}
        shown.append(
            replace(panel, curves=panel.curves | measured, has_legend=True) if here else panel
        )
        shown += map(residual_panel, here)
    return shown


def _y_span(panel: Panel, layers: list[Layer]) -> Span:
    shown: list[Any] = [[0.0] * panel.from_zero]
    for layer in layers:
        for columns in (layer.lines, *layer.dots):
            shown += [columns[name] for name in panel.curves if name in columns and name != "slip"]
        if "slip" in panel.curves:
            shown.append(panel.unit.per_si * telling_slip(layer.trace.run))
    return span_of(shown)


def _titles(traces: Sequence[Trace], given: str | None) -> tuple[str, list[str]]:
    if len(traces) > 1:
        caveats = [f"{trace.name}: {trace.caveat}" for trace in traces if trace.caveat]
        return given or f"{len(traces)} runs compared", caveats
    [trace] = traces
    headline, *others = leading_results(trace.run, 4)
    title = " – ".join(filter(None, (given or trace.name, headline)))
    return title, list(filter(None, (" · ".join(others), trace.caveat)))


def chart_of(
    traces: Sequence[Trace],
    signals: Sequence[str] | None = None,
    against: str = "time",
    title: str | None = None,
) -> Chart:
    if against not in AXES:
        raise InputError(f"cannot draw against {against}. Choose from: {', '.join(AXES)}.")
    if not traces:
        raise InputError("there are no runs to draw")
    runs = [trace.run for trace in traces]
    logged = list(dict.fromkeys(name for run in runs for name in run.config.measured))
    if signals:
        curves = [{*run.signals, "tread_speed"} for run in runs]
        panels = chosen_panels(signals, runs)
    else:
        usual = set(logged).union(*map(curves_of, runs))
        curves = [usual & {*run.signals, *curves_of(run)} for run in runs]
        panels = usual_panels(usual)
        panels += [
            signal_panel(name) for name in logged if all(name not in p.curves for p in panels)
        ]
    panels, along = _with_logs(panels, logged), AXES[against]
    layers = [_layer(*pair, panels, along) for pair in zip(traces, curves, strict=True)]
    spans = span_of([run[along] for run in runs]), [_y_span(panel, layers) for panel in panels]
    return Chart(*_titles(traces, title), axis_label(along), panels, layers, *spans)
