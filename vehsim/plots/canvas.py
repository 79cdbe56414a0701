"""What all figures share."""

import io
import math
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.text import Annotation

from ..errors import InputError
from ..results.files import FIGURE_MARK, Destination, check_destination, whole_file
from ..results.frames import optional
from .chart import Chart
from .styles import COLOURS as COLOURS
from .styles import GREY as GREY
from .styles import colour as colour

PANEL_INCHES = 5.2, 3.3
# Without the last yellow, which is lost on white.
SHADES = ListedColormap(colormaps["viridis"](np.linspace(0, 0.88, 256)))
_MARK_FIELD = {"png": "Description", "svg": "Description", "pdf": "Subject"}


class Sheet(Figure):
    """A figure with a title, which a notebook shows without pyplot."""

    chart: Chart | None = None
    """What it shows, if that is runs. A page draws them again from this."""

    def set_title(self, title: str, subtitles: Sequence[str] = ()) -> None:
        width = self.get_figwidth()
        heading = literal(fitted(title, int(8 * width)))
        lines = [literal(fitted(line, int(13 * width))) for line in subtitles]
        # The layout leaves room for the title alone, so blank lines in it hold the rest.
        blanks = "\n" * sum(1 + line.count("\n") for line in lines)
        above = self.suptitle(heading + blanks, fontsize=13, fontweight="bold")
        self.set_figheight(self.get_figheight() + 0.3 * (1 + above.get_text().count("\n")))
        if lines:
            self.add_artist(
                Annotation(
                    "\n".join(lines),
                    (0.5, 0),
                    xycoords=above,
                    ha="center",
                    va="bottom",
                    fontsize=10,
                    color="#444444",
                    in_layout=False,
                    annotation_clip=False,
                )
            )

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


def literal(text: object) -> str:
    """Users' text, which matplotlib must not read as mathematics or as a hidden label."""
    return str(text).replace("$", r"\$").replace("_", " _", str(text).startswith("_"))


def fitted(text: str, letters: int) -> str:
    return textwrap.fill(text, letters, max_lines=3, placeholder=" …", break_on_hyphens=False)


def tidy(panel: Any) -> None:
    panel.grid(alpha=0.25)
    panel.set_axisbelow(True)
    # An offset or a power of ten would stand where the legend does.
    panel.ticklabel_format(style="plain", useOffset=False)
    panel.spines[["top", "right"]].set_visible(False)


def panels(count: int, columns: int = 2) -> tuple[Sheet, list[Any]]:
    columns = min(columns, count)
    rows, scale = math.ceil(count / columns), 1.4 if count == 1 else 1
    size = PANEL_INCHES[0] * columns * scale, PANEL_INCHES[1] * rows * scale
    figure = Sheet(figsize=size, layout="constrained")
    axes = [figure.add_subplot(rows, columns, i + 1) for i in range(count)]
    for panel in axes:
        tidy(panel)
    return figure, axes


def legend_above(panel: Any, keys: Mapping[str, Any], **options: Any) -> None:
    """Between a panel and its title, where it can cover no data."""
    letters = max(map(len, keys)) + 6
    columns = len(keys) if sum(len(label) + 6 for label in keys) < 66 else max(1, 66 // letters)
    style = {"fontsize": "small", "frameon": False, "ncols": columns, "columnspacing": 1.2}
    place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
    panel.legend(list(keys.values()), list(keys), **style | options | place)
    if panel.get_title():
        rows = math.ceil(len(keys) / columns) + bool(options.get("title"))
        panel.set_title(panel.get_title(), pad=8 + 13 * rows)


def legend(panel: Any, **options: Any) -> None:
    """A legend of the panel's labelled artists, if it has any."""
    handles, labels = panel.get_legend_handles_labels()
    if handles:
        legend_above(panel, dict(zip(labels, handles, strict=True)), **options)


def _kind(path: Destination) -> str:
    return Path(path).suffix[1:].lower()


def check_figure_path(path: Destination, force: bool = False) -> Path:
    if _kind(path) == "html":
        optional("bokeh", "explore")
    elif _kind(path) not in _MARK_FIELD:
        raise InputError(
            f"cannot write {path}: a figure's name must end in .png, .svg, .pdf or .html"
        )
    return check_destination(path, "figure", force)


def save_figure(figure: Figure, path: Destination, *, force: bool = False) -> None:
    """Write PNG, SVG, PDF or HTML. Replacing anything but one of vehsim's figures needs `force`."""
    kind = _kind(path)
    with whole_file(check_figure_path(path, force)) as temporary:
        if kind == "html":
            from .page import page_of

            temporary.write_text(page_of(figure), encoding="utf-8")
        else:
            mark = {_MARK_FIELD[kind]: FIGURE_MARK}
            figure.savefig(temporary, format=kind, dpi=150, metadata=mark)
