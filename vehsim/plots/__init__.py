"""Figures. Each function gives a matplotlib `Figure`, and `save_figure` writes one."""

from .animation import save_animation
from .calibration import plot_calibration
from .canvas import save_figure
from .fits import plot_fit
from .runs import plot_runs
from .studies import plot_sensitivity, plot_stiffness
from .sweeps import plot_sweep
from .tires import plot_tires

__all__ = [
    "plot_calibration",
    "plot_fit",
    "plot_runs",
    "plot_sensitivity",
    "plot_stiffness",
    "plot_sweep",
    "plot_tires",
    "save_animation",
    "save_figure",
]
