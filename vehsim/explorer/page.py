"""One browser tab's controls, results and plots."""

import time
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any
from urllib.parse import urlencode

from bokeh.layouts import column, row
from bokeh.models import widgets

from ..errors import InputError
from ..plots.chart import AXES, Chart, Trace, chart_of
from ..plots.interactive import LinkedPlots, run_key
from ..plots.page import FONT, HEAD
from ..results.display import axis_label
from ..results.highlights import highlights
from .car import Car
from .sliders import Slider

DOWNLOAD = "config.yaml"
MOST_RESULTS, MOST_MESSAGES = 6, 3
# After a move, the page waits for this share of a redraw's time, so a drag's moves do not queue.
PATIENCE = 0.2

# Each part is a root of its own, so that new text does not make bokeh lay the plots out again.
_TEMPLATE = f"""
{{% block preamble %}}{HEAD}{{% endblock %}}
{{% block contents %}}
<div style="display: grid; grid-template-columns: 290px minmax(0, 1fr); min-height: 100%; {FONT}">
  <aside style="background: #f4f5f7; padding: 4px 14px">
    <h3 style="margin: 12px 5px; overflow-wrap: anywhere">{{{{ title | e }}}}</h3>
    {{{{ embed(roots.controls) }}}} {{{{ embed(roots.download) }}}}
  </aside>
  <main style="padding: 8px 12px">{{{{ embed(roots.results) }}}} {{{{ embed(roots.plots) }}}}</main>
</div>
{{% endblock %}}
"""
_STYLE = """
.bk-clearfix { width: 100% }
.results { display: flex; gap: 4px 28px; height: 62px; overflow: hidden; flex-wrap: wrap }
.result { height: 62px; white-space: nowrap }
.result .value { font-size: 21px; font-weight: 600 }
.messages { min-height: 20px; color: #a33c00 }
"""


def _text(name: str) -> Any:
    return widgets.Div(
        name=name, disable_math=True, sizing_mode="stretch_width", stylesheets=[_STYLE]
    )


def _results(now: Trace, pinned: Trace | None, messages: list[str]) -> str:
    before = highlights(pinned.run) if pinned else {}
    cards = [
        f'<div class="result"><div>{escape(title)}</div><div class="value">{escape(text)}</div>'
        + (run_key(1, f"pinned: {before[title]}") if title in before else "")
        + "</div>"
        for title, text in list(highlights(now.run).items())[:MOST_RESULTS]
    ]
    said = escape(" ".join(messages[:MOST_MESSAGES]))
    return f'<div class="results">{"".join(cards)}</div><div class="messages">{said}</div>'


class Page:
    def __init__(self, car: Car, document: Any) -> None:
        self._car, self._document = car, document
        self._wanted, self._drawn = dict(car.first_changes), dict(car.first_changes)
        self._now, self._messages = car.first_solution
        self._pinned: Trace | None = None
        self._waiting, self._last_seconds = False, 0.0

        self._pin = widgets.Toggle(label="Pin this run")
        self._pin.on_change("active", self._on_pin)
        self._against = widgets.RadioButtonGroup(labels=[axis.title() for axis in AXES], active=0)
        self._against.on_change("active", lambda attr, old, new: self._draw())
        rows = [*map(self._slider_row, car.sliders), row(self._pin, self._against)]
        controls = column(*rows, name="controls", sizing_mode="stretch_width", spacing=4)
        self._results, self._download = _text("results"), _text("download")
        self._plots = LinkedPlots(self._chart())
        self._write()
        document.title, document.template = car.path.name, _TEMPLATE
        for root in (controls, self._download, self._results, self._plots.root):
            document.add_root(root)

    def _slider_row(self, slider: Slider) -> Any:
        label = widgets.Div(text=escape(axis_label(slider.key)), align="center", disable_math=True)
        label.update(sizing_mode="stretch_width", html_attributes={"title": slider.key})
        box = widgets.NumericInput(value=float(f"{slider.start:.6g}"), mode="float", width=80)
        bar = widgets.Slider(
            start=slider.low, end=slider.high, value=slider.start, step=slider.step
        )
        bar.update(show_value=False, sizing_mode="stretch_width", margin=(0, 12, 4, 12))
        box.html_attributes = {"data-box": slider.key}
        bar.html_attributes = {"data-slider": slider.key}
        for widget, twin in ((box, bar), (bar, box)):
            widget.on_change("value", partial(self._on_move, slider, twin))
        top = row(label, box, sizing_mode="stretch_width")
        return column(top, bar, sizing_mode="stretch_width")

    def _on_move(self, slider: Slider, twin: Any, attr: str, old: Any, new: float | None) -> None:
        if new is None:
            return
        self._wanted[slider.key] = slider.to_si(new)
        if twin.value is None or slider.to_si(twin.value) != slider.to_si(new):
            twin.value = float(f"{new:.12g}")
        if not self._waiting:
            self._waiting = True
            self._document.add_timeout_callback(
                self._solve, int(1e3 * PATIENCE * self._last_seconds)
            )

    def _on_pin(self, attr: str, old: bool, new: bool) -> None:
        self._pinned = replace(self._now, name="pinned") if new else None
        self._pin.label = "Unpin" if new else "Pin this run"
        self._draw()

    def _solve(self) -> None:
        self._waiting, start = False, time.perf_counter()
        try:
            self._now, self._messages = self._car.solve(self._wanted)
            self._drawn = dict(self._wanted)
        except InputError as error:
            self._messages = [f"{error}", "The last good run is shown."]
        self._draw()
        self._last_seconds = time.perf_counter() - start

    def _chart(self) -> Chart:
        traces = [self._now, self._pinned] if self._pinned else [self._now]
        return chart_of(traces, against=list(AXES)[self._against.active or 0])

    def _draw(self) -> None:
        self._plots.show(self._chart())
        self._write()

    def _write(self) -> None:
        self._results.text = _results(self._now, self._pinned, self._messages)
        link = escape(f"{DOWNLOAD}?{urlencode(self._drawn)}")
        overrides = "<br>".join(escape(f"{key}={value:.12g}") for key, value in self._drawn.items())
        self._download.text = (
            f'<p><a href="{link}" download>Download this config</a></p><code>{overrides}</code>'
        )
