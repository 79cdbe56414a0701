"""How far an axis reaches."""

from typing import Any

import numpy as np

from ..declarations.block import Array
from ..results.run import Run

Span = tuple[float, float]

# m/s, or this share of a slow car's top speed. Below it, slip is nearly 0 over 0.
WALKING, WALKING_SHARE = 0.5, 0.1
# Such slip is left off the scale if it is this many times the rest.
SPIKE = 1.25
# So is slip past SLIDING, if it reaches BURNOUT and is past SLIDING for less than half the run.
SLIDING, BURNOUT = 1.0, 5.0


def span_of(columns: list[Any]) -> Span:
    values = np.concatenate(columns)
    values = values[np.isfinite(values)]
    least, most = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    return (least, most) if most - least > 1e-9 * max(1, abs(most)) else (least - 1, most + 1)


def padded(span: Span, share: float = 0.06) -> Span:
    least, most = span
    return least - share * (most - least), most + share * (most - least)


def telling_slip(run: Run) -> Array:
    """The slip without what would flatten the rest of its curve."""
    speed, slip = abs(run["speed"]), run.signals["slip"]
    peak = float(abs(slip[speed >= min(WALKING, WALKING_SHARE * speed.max())]).max(initial=0))
    if peak > BURNOUT and np.diff(run.time) @ (abs(slip[1:]) > SLIDING) < run.time[-1] / 2:
        return slip.clip(-SLIDING, SLIDING)
    return slip[abs(slip) <= SPIKE * peak]
