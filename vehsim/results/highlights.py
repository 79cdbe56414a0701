"""The few results that a figure, a page or a notebook leads with."""

import math

from ..declarations.outputs import LIFTS
from .display import title_of, value_text
from .names import milestone_level
from .remarks import MOVING
from .run import Run

MOST_MILESTONES = 12
# Less slip than this rounds to nothing.
NO_SLIP = 5e-4
_ECONOMY = ("energy_per_distance", "range", "battery_energy")


def _asked_for(run: Run) -> list[str]:
    """Milestones and economy, whichever the run is about first, with the logs' errors second."""
    known = [name for name, value in run.metrics.items() if not math.isnan(value)]
    # It is enough to say once that a milestone was not reached.
    milestones = [
        name
        for name in run.metrics
        if milestone_level(name) and (name in known or name.startswith("time_"))
    ][:MOST_MILESTONES]
    milestones.sort(key=lambda name: name != "distance_to_0mps")
    economy = [name for name in _ECONOMY if name in known]
    names = economy + milestones if "target_speed" in run else milestones + economy
    return [*names[:1], *(f"rmse_{name}" for name in run.config.measured), *names[1:]]


def result_text(run: Run, name: str, digits: int | None = None) -> str:
    if math.isnan(run[name]):
        return "not reached" if milestone_level(name) else "none"
    # Beyond this, the figure says only how slow the car was when its wheel let go.
    if name in ("peak_spin", "peak_skid") and run[name] > 1.005:
        return "over 100 %"
    # A parked car's speed is rounding.
    return value_text(name, round(run[name], 9), digits)


def highlights(run: Run) -> dict[str, str]:
    """Results as text, by their titles, the most telling first."""
    names = _asked_for(run) if run.status != "failed" else []
    if run.status not in ("distance", "speed") or not names:
        names += ["end_speed"] * (abs(run["end_speed"]) > MOVING) + ["end_position"]
    found = {title_of(name): result_text(run, name) for name in names}
    # Slip itself is 0 over 0 at rest. Wheelspin and skid fade out there.
    peaks = ["peak_speed_error"] * ("peak_speed_error" in run)
    peaks += [name for name in ("peak_spin", "peak_skid") if run[name] > NO_SLIP]
    peaks += [name for name in ("peak_acceleration", "peak_battery_power") if name in run]
    return found | {title_of(name): result_text(run, name, 3) for name in peaks}


def early_end(run: Run) -> str:
    """Why a run ended before any of its stops, if it did."""
    when = f"at {run['end_time']:.4g} s"
    if run.status in LIFTS:
        return f"The {run.status.removesuffix('_lift')} axle lifted {when}"
    return f"The solver failed {when}" if run.status == "failed" else ""


def leading_results(run: Run, count: int) -> list[str]:
    phrases = [early_end(run), *(f"{title}: {text}" for title, text in highlights(run).items())]
    return [phrase for phrase in phrases if phrase][:count]
