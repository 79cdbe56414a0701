"""What all figures share."""

import math
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ..errors import InputError
from ..results.files import FIGURE_MARK, Destination, check_destination, whole_file

PANEL_INCHES = 5.2, 3.3
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000", "#56B4E9")
GREY = "#777777"
_MARK_FIELD = {"png": "Description", "svg": "Description", "pdf": "Checker"}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def literal(text: object) -> str:
    """Users' text, which matplotlib must not read as mathematics or as a hidden label."""
    return str(text).replace("$", r"\$").replace("_", " _", str(text).startswith("_"))


def panels(count: int, columns: int = 2) -> tuple[Figure, list[Any]]:
    columns = min(columns, count)
    rows, scale = math.ceil(count / columns), 1.4 if count == 1 else 1
    size = PANEL_INCHES[0] * columns * scale, PANEL_INCHES[1] * rows * scale
    figure = Figure(figsize=size, layout="constrained")
    axes = [figure.add_subplot(rows, columns, i + 1) for i in range(count)]
    for panel in axes:
        panel.grid(alpha=0.25)
        panel.set_axisbelow(True)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def legend(panel: Any, **options: Any) -> None:
    if panel.get_legend_handles_labels()[0]:
        panel.legend(
            **{"fontsize": "small", "framealpha": 0.85, "edgecolor": "none", "loc": "best"}
            | options
        )


def check_figure_path(path: Destination, force: bool = False) -> Path:
    if Path(path).suffix[1:].lower() not in _MARK_FIELD:
        raise InputError(f"cannot write {path}: a figure's name must end in .png, .svg or .pdf")
    return check_destination(path, "figure", force)


def save_figure(figure: Figure, path: Destination, *, force: bool = False) -> None:
    """Write PNG, SVG or PDF. Replacing anything but one of vehsim's figures needs `force`."""
    kind = Path(path).suffix[1:].lower()
    with whole_file(check_figure_path(path, force)) as temporary:
        figure.savefig(temporary, format=kind, dpi=150, metadata={_MARK_FIELD[kind]: FIGURE_MARK})
