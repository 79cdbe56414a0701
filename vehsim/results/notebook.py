"""Short HTML tables, for notebooks and pages."""

from collections.abc import Iterable, Sequence
from html import escape
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from ..config.car.inputs import Cosine, Table
from ..config.config import Config
from ..declarations.keys import COEFFICIENT, QUANTITIES
from .display import axis_label, display_unit, title_of, value_text
from .highlights import highlights
from .ranking import best_cases, headline
from .remarks import remarks_on
from .run import Run

if TYPE_CHECKING:
    from .batch import Batch

BEST_CASES, MOST_ROWS, LONGEST_TEXT = 5, 40, 60


def html_table(rows: Iterable[Sequence[str]], header: Sequence[str] = (), caption: str = "") -> str:
    """Every cell stays text. The classes keep a notebook from reading $ as mathematics."""

    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        + (f"<caption>{escape(caption)}</caption>" if caption else "")
        + (f"<thead>{row('th', header)}</thead>" if header else "")
        + f"<tbody>{''.join(row('td', cells) for cells in rows)}</tbody></table>"
    )


def _setting(key: str, value: Any) -> str:
    if isinstance(value, Table):
        return f"a table of {len(value.knots):,} points over {value.axis}"
    if isinstance(value, Cosine):
        return "a cosine"
    if isinstance(value, float):
        return value_text(key, value, 6)
    return shorten(value, LONGEST_TEXT, placeholder=" …") if isinstance(value, str) else "a map"


def config_table(config: Config) -> str:
    """The keys that differ from their defaults, without the tire's coefficients."""
    rows = [
        (key, _setting(key, value))
        for key, value in config.values.items()
        if not key.startswith(COEFFICIENT)
        and not (
            key in QUANTITIES and isinstance(value, float) and value == QUANTITIES[key].default
        )
    ]
    if len(rows) > MOST_ROWS:
        rows[MOST_ROWS:] = [("…", f"{len(rows) - MOST_ROWS} more, in config.values")]
    sweep = f", with a sweep of {config.design.size:,} cases" if config.design else ""
    return html_table(rows, ("Key", "Value"), f"Config{sweep}")


def run_table(run: Run) -> str:
    caption = f"Run of {run['end_time']:.6g} s on {run.method}"
    remarks = [("Note", remark) for remark in remarks_on(run)]
    return html_table([*highlights(run).items(), *remarks][:MOST_ROWS], caption=caption)


def batch_table(batch: "Batch") -> str:
    """Its best cases, as the terminal ranks them."""
    metric, sign = headline(batch)
    names = list(dict.fromkeys([metric, *batch.design.keys]))

    def cell(name: str, case: int) -> str:
        value = batch.part(name, slice(case, case + 1)).item()
        return value if isinstance(value, str) else f"{display_unit(name).convert(value):.5g}"

    cases, _ = best_cases(batch, metric, sign, BEST_CASES)
    outcomes = ", ".join(f"{name} {count:,}" for name, count in batch.counts().items())
    return html_table(
        ([str(case), *(cell(name, case) for name in names)] for case in cases),
        ["Case", *map(axis_label, names)],
        f"{len(batch):,} cases, ended by: {outcomes}. "
        f"{title_of(metric)} is {'least' if sign > 0 else 'most'} in:",
    )
