"""Moments in a run that its figure marks."""

import math
from dataclasses import dataclass

import numpy as np

from ..declarations.block import Array
from ..results.display import speed_text
from ..results.highlights import early_end
from ..results.names import milestone_level
from ..results.run import Run

TIMING_LINE, MILESTONE, SHIFT, EARLY_END = "timing line", "milestone", "shift", "early end"
# More would hide the curves. The gear panel shows every shift.
MOST_MILESTONES, MOST_SHIFTS = 8, 20


@dataclass(frozen=True)
class Mark:
    kind: str
    label: str
    time: float


def time_at(run: Run, positions: Array | float) -> Array:
    """When the car first reaches each position; NaN if it never does."""
    furthest = np.maximum.accumulate(run["position"])
    after = np.searchsorted(furthest, positions).clip(1, len(furthest) - 1)
    (x0, x1), (t0, t1) = (column[[after - 1, after]] for column in (run["position"], run.time))
    share = (positions - x0) / np.where(x1 > x0, x1 - x0, 1)
    return np.where((share >= 0) & (positions <= furthest[-1]), t0 + share * (t1 - t0), np.nan)


def marks_of(run: Run) -> list[Mark]:
    marks, clock_start = [], 0.0
    if run.config["initial.rollout"]:
        clock_start = float(time_at(run, 0.0))
        marks.append(Mark(TIMING_LINE, TIMING_LINE, clock_start))
    milestones = [
        Mark(MILESTONE, speed_text(level) if section == "speeds" else f"{level:g} m", time)
        for name, on_the_clock in run.metrics.items()
        if name.startswith("time_to_") and not math.isnan(time := clock_start + on_the_clock)
        for section, level in filter(None, [milestone_level(name)])
    ]
    marks += sorted(milestones[:MOST_MILESTONES], key=lambda mark: mark.time)
    if len(shifts := run.gear_changes) <= MOST_SHIFTS:
        marks += [Mark(SHIFT, f"into gear {shift.gear:g}", shift.time) for shift in shifts]
    if early_end(run):
        marks.append(Mark(EARLY_END, run.status.replace("_", " "), run.time[-1]))
    return [mark for mark in marks if not math.isnan(mark.time)]
