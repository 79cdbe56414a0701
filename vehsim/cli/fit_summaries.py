"""What the terminal says about a fit to tire data."""

import math
import textwrap
from itertools import chain, groupby, zip_longest

from ..tires.fit import UNIT_OF, Fit, LeftOut, TireFit
from ..tires.rig.quantities import in_words
from .text import attributes, number, print_json, print_table

WIDTH, COLUMNS = 100, 3


def _print_wrapped(text: str) -> None:
    print(textwrap.fill(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False))


def _with_doubt(value: float, doubt: float | None) -> list[str]:
    """The doubt to two digits, and the value to the same place."""
    if doubt is None:
        return [number(value), "held"]
    if not 0 < doubt < math.inf:
        return [number(value, 6 if doubt == 0 else 2), number(doubt)]
    places = min(1 - math.floor(math.log10(doubt)), 7)
    return [f"{round(x, places) + 0.0:.{max(places, 0)}f}" for x in (value, doubt)]


def _print_errors(fit: Fit) -> None:
    for name, series in fit.series.items():
        share = series.rmse / abs(series.measured).max()
        unit = f" {UNIT_OF[name[:2]]}" if isinstance(fit, TireFit) else ""
        print(
            f"{name.capitalize().replace('_', ', ')}: RMSE {series.rmse:.3g}{unit}, "
            f"{share:.1%} of the largest of {len(series.slip):,} points."
        )


def _print_left_out(sweeps: list[LeftOut]) -> None:
    """Sweeps that follow each other at the same set points share a line."""
    print(f"\nLeft out, for disagreeing with their repeats: {len(sweeps)} of the sweeps.")
    rows, runs = [], list[list[LeftOut]]()
    for _, alike in groupby(sweeps, lambda sweep: (sweep.file, sweep.held)):
        for i, sweep in enumerate(alike):
            if i and sweep.first_row - runs[-1][-1].last_row < sweep.last_row - sweep.first_row:
                runs[-1].append(sweep)
            else:
                runs.append([sweep])
    for run in runs:
        grips = dict.fromkeys(f"{end(s.grip for s in run) - 1:+.0%}" for end in (min, max))
        held = ", ".join(in_words(*pair) for pair in run[0].held.items())
        span = f"{run[0].first_row} to {run[-1].last_row}"
        rows.append([run[0].file, span, len(run), held, " to ".join(grips)])
    print_table(rows, ["file", "data rows", "sweeps", "at", "grip"])


def print_fit(fit: Fit, as_json: bool) -> None:
    is_tire = isinstance(fit, TireFit)
    if as_json:
        names = "rmse coefficients uncertainty undetermined on_bound notes"
        print_json(
            **attributes(fit, f"{names} version left_out unfitted" if is_tire else names),
            rmse_by_force={force: series.rmse for force, series in fit.series.items()},
        )
        return
    if isinstance(fit, TireFit):
        print(f"Magic Formula {fit.version}")
    _print_errors(fit)
    if isinstance(fit, TireFit) and fit.left_out:
        _print_left_out(fit.left_out)
    unfitted = fit.unfitted if isinstance(fit, TireFit) else []
    cells = [
        [name, *_with_doubt(value, fit.uncertainty.get(name))]
        for name, value in fit.coefficients.items()
        if name == "FNOMIN"
        or not (name.endswith(("MIN", "MAX")) or name in ("INFLPRES", *unfitted))
    ]
    height = max(12, math.ceil(len(cells) / COLUMNS))
    columns = [cells[start : start + height] for start in range(0, len(cells), height)]
    rows = [[*chain(*row)] for row in zip_longest(*columns, fillvalue=[""] * 3)]
    print()
    print_table(rows, ["coefficient", "value", "±"] * len(columns))
    print()
    for why, unfixed in (("cannot fix them", True), ("show no need of them", False)):
        values = {n: fit.coefficients[n] for n in unfitted if (n in fit.undetermined) == unfixed}
        if words := [f"{name}={value:.2g}" if value else name for name, value in values.items()]:
            _print_wrapped(f"Left at 0 or as shown, since the data {why}: {', '.join(words)}.")
    if loose := [name for name in fit.undetermined if name not in unfitted]:
        _print_wrapped(
            "With their noise, or 1% if more, the data fix these only loosely: "
            f"{', '.join(loose)}. Trust the curves within the data's range, not these values."
        )
    for note in fit.notes:
        _print_wrapped(note)
