"""A calibration's fit, over its logs."""

from matplotlib.figure import Figure

from ..results.names import describe, unit_of
from ..studies.calibration.study import Calibration
from .canvas import GREY, colour, legend, panels

# More samples than this are drawn as an image within an SVG or PDF, which would else be huge.
MOST_MARKERS = 5_000


def plot_calibration(calibration: Calibration) -> Figure:
    """For each log, the fit over the samples that it was judged on, and beside it the residual."""
    figure, axes = panels(2 * len(calibration.logs))
    for log, overlay, residual in zip(calibration.logs, axes[::2], axes[1::2], strict=True):
        unit, shade = unit_of(log.signal), colour(log.run - 1)
        dots = {"markersize": 3, "rasterized": log.samples > MOST_MARKERS}
        overlay.plot(log.knots, log.measured, ".", color=GREY, alpha=0.6, label="measured", **dots)
        overlay.plot(log.knots, log.fitted, color=shade, label="calibrated")
        residual.plot(log.knots, log.fitted - log.measured, ".", color=shade, **dots)
        residual.axhline(0, color=GREY, linewidth=0.8)

        run = f"Run {log.run}: " if len(calibration.configs) > 1 else ""
        suffix = f" ({unit})" if unit else ""
        overlay.set(
            title=f"{run}{log.samples:,} of {log.samples_in_log:,} samples",
            xlabel="Time (s)" if log.axis == "time" else "Position (m)",
            ylabel=describe(log.signal).meaning + suffix,
        )
        residual.set(
            title=f"RMSE {log.rmse:.3g} {unit}".strip() + (", not noise" if log.pattern else ""),
            xlabel=overlay.get_xlabel(),
            ylabel="Calibrated − measured" + suffix,
        )
        legend(overlay)
    return figure
