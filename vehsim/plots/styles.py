"""Colours and dashes, for matplotlib and bokeh alike."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .chart import Chart, Columns
from .panels import Panel

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000", "#56B4E9")
GREY = "#777777"
# In line widths. A panel's curves take these in turn.
DASHES = ((), (4, 2), (1, 1.5))
SHAPES = "osD^v<>P"
LONG_RUN, MANY_DOTS = 200.0, 1_000


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


@dataclass(frozen=True)
class Stroke:
    """One curve of one run."""

    name: str
    label: str
    layer: int
    columns: Columns
    colour: str
    dashes: tuple[float, ...] | None
    """None for dots."""
    is_dense: bool = False
    """Whether it should be thin, to show its detail and to be quick to draw."""


def strokes_of(chart: Chart, panel: Panel) -> Iterator[Stroke]:
    """Colour tells the runs apart or, if there is only one, the curves."""
    labels = list(dict.fromkeys(panel.curves.values()))
    for i, layer in enumerate(chart.layers):
        for name, label in panel.curves.items():
            shade = colour(i if len(chart.layers) > 1 else labels.index(label))
            if name in layer.lines:
                dashes, is_dense = DASHES[labels.index(label)], layer.trace.run.time[-1] > LONG_RUN
                yield Stroke(name, label, i, layer.lines, shade, dashes, is_dense)
            for dots in layer.dots:
                if name in dots:
                    shade = GREY if name.startswith("measured_") else shade
                    yield Stroke(name, label, i, dots, shade, None, len(dots["x"]) > MANY_DOTS)


def keys_of(chart: Chart, strokes: list[Stroke]) -> dict[str, Stroke]:
    """A panel's legend, by label. It is grey where colour means a run."""
    return {s.label: replace(s, colour=GREY) if len(chart.layers) > 1 else s for s in strokes}
