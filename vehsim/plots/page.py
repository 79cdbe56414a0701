"""A figure as one HTML file that needs no network."""

import base64
import io
from html import escape

from bokeh.embed import file_html
from bokeh.resources import INLINE
from matplotlib.figure import Figure

from ..results.files import FIGURE_MARK
from ..results.highlights import leading_results
from .chart import Chart
from .interactive import LinkedPlots, run_key

FONT = "font: 14px system-ui, sans-serif; color: #222"
HEAD = f"""
<meta name="generator" content="{FIGURE_MARK}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
"""
_RUNS = f"""
{{% block preamble %}}{HEAD}{{% endblock %}}
{{% block contents %}}
<main style="max-width: 1300px; margin: auto; padding: 8px 16px; {FONT}">
  {{{{ heading }}}} {{{{ embed(roots.plots) }}}}
</main>
{{% endblock %}}
"""


def _heading(chart: Chart) -> str:
    lines = [escape(line) for line in chart.subtitles]
    if len(chart.layers) > 1:
        lines += [
            f"{run_key(i, trace.name)} {escape(' · '.join(leading_results(trace.run, 3)))}"
            for i, trace in enumerate(layer.trace for layer in chart.layers)
        ]
    return f"<h2>{escape(chart.title)}</h2><p>{'<br>'.join(lines)}</p>"


def page_of(figure: Figure) -> str:
    """Runs are interactive. Any other figure is a picture."""
    if chart := getattr(figure, "chart", None):
        return file_html(
            LinkedPlots(chart).root,
            INLINE,
            chart.title,
            template=_RUNS,
            template_variables={"heading": _heading(chart)},
        )
    figure.savefig(picture := io.BytesIO(), format="svg", dpi=150)
    source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
    image = f'<img src="{source}" alt="A figure" style="max-width: 100%">'
    return f'<!DOCTYPE html>\n<meta charset="utf-8"><title>vehsim</title>{HEAD}{image}\n'
