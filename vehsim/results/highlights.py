"""The few results that a figure, a page or a notebook leads with."""

import math

from .display import title_of, value_text
from .names import milestone_level
from .run import Run

MOST_MILESTONES = 12
# Less slip than this rounds to nothing.
NO_SLIP = 5e-4
_ENERGIES = ("energy_per_distance", "range", "battery_energy", "peak_speed_error")


def _asked_for(run: Run) -> list[str]:
    """The first milestone or a stopping distance, the logs' errors, and then the rest."""
    names = [name for name in run.metrics if milestone_level(name)][:MOST_MILESTONES]
    # It is enough to say once that a milestone was not reached.
    names = [name for name in names if name.startswith("time_") or not math.isnan(run[name])]
    names.sort(key=lambda name: name != "distance_to_0mps")
    if "target_speed" in run:
        names += [name for name in _ENERGIES if name in run and not math.isnan(run[name])]
    return [*names[:1], *(f"rmse_{name}" for name in run.config.measured), *names[1:]]


def _text(run: Run, name: str, digits: int = 5) -> str:
    if math.isnan(run[name]):
        return "not reached" if milestone_level(name) else "none"
    return value_text(name, run[name], digits)


def highlights(run: Run) -> dict[str, str]:
    """Results as text, by their titles, the most telling first."""
    names = _asked_for(run) if run.status != "failed" else []
    if run.status not in ("distance", "speed") or not names:
        names += ["end_speed", "end_position"]
    found = {title_of(name): _text(run, name) for name in names}
    # Slip itself is 0 over 0 at rest. These two fade out there.
    peaks = [name for name in ("peak_spin", "peak_skid") if run[name] > NO_SLIP]
    peaks += [name for name in ("peak_acceleration", "peak_battery_power") if name in run]
    return found | {title_of(name): _text(run, name, 3) for name in peaks}


def early_end(run: Run) -> str:
    """Why a run ended before any of its stops, if it did."""
    when = f"at {run['end_time']:.4g} s"
    if run.status.endswith("_lift"):
        return f"The {run.status.removesuffix('_lift')} axle lifted {when}"
    return f"The solver failed {when}" if run.status == "failed" else ""


def leading_results(run: Run, count: int) -> list[str]:
    phrases = [early_end(run), *(f"{title}: {text}" for title, text in highlights(run).items())]
    return [phrase for phrase in phrases if phrase][:count]
