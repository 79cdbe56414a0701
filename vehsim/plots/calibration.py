"""A calibration's fit, over its logs."""

from typing import Any

from matplotlib.figure import Figure

from ..results.display import axis_label, display_unit, value_text
from ..studies.calibration.study import Calibration, FittedLog
from .canvas import GREY, colour, legend, panels

# More samples than this are drawn as an image within an SVG or PDF, which would else be huge.
MOST_MARKERS = 5_000


def _draw_log(overlay: Any, residual: Any, log: FittedLog, heading: str) -> None:
    unit, shade = display_unit(log.signal), colour(log.run - 1)
    measured, fitted = unit.per_si * log.measured, unit.per_si * log.fitted
    dots = {"markersize": 3, "rasterized": log.samples > MOST_MARKERS}
    along = "Time (s)" if log.axis == "time" else "Position (m)"

    overlay.plot(log.knots, measured, ".", color=GREY, alpha=0.6, label="measured", **dots)
    overlay.plot(log.knots, fitted, color=shade, label="calibrated")
    title = f"{heading}{log.samples:,} of {log.samples_in_log:,} samples"
    overlay.set(title=title, xlabel=along, ylabel=axis_label(log.signal))
    legend(overlay)

    residual.plot(log.knots, fitted - measured, ".", color=shade, **dots)
    residual.axhline(0, color=GREY, linewidth=0.8)
    title = f"RMS error {value_text(log.signal, log.rmse, 3)}{', not noise' if log.pattern else ''}"
    residual.set(title=title, xlabel=along, ylabel=unit.after("Calibrated − measured"))


def plot_calibration(calibration: Calibration) -> Figure:
    """For each log, the fit over the samples that it was judged on, and beside it the residual."""
    figure, axes = panels(2 * len(calibration.logs))
    for log, overlay, residual in zip(calibration.logs, axes[::2], axes[1::2], strict=True):
        heading = f"Run {log.run}: " if len(calibration.configs) > 1 else ""
        _draw_log(overlay, residual, log, heading)
    found = [
        f"{unknown.name} {estimate.interval_text} {unknown.unit}".rstrip()
        for unknown, estimate in zip(
            calibration.unknowns, calibration.estimates.values(), strict=True
        )
    ]
    figure.set_title("Calibration, with 95% intervals", [", ".join(found)])
    return figure
