"""What each panel of a run's figure shows, for matplotlib and bokeh alike."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from ..declarations.block import Array
from ..errors import InputError, suggestion
from ..results.display import Unit, axis_label, display_unit, title_of
from ..results.run import Run

# If the tires use less than this share of their grip, its line would only flatten theirs.
NOTICEABLE = 0.4


@dataclass(frozen=True)
class Panel:
    label: str
    unit: Unit
    curves: dict[str, str]
    """Each curve's label, by the name of its signal."""
    has_legend: bool = False
    from_zero: bool = True
    """Whether its axis reaches 0, so that a nearly constant signal looks it."""


def _panel(title: str, **curves: str) -> Panel:
    unit = display_unit(next(iter(curves)))
    return Panel(unit.after(title), unit, curves, len(curves) > 1, "gear" not in curves)


# A car's figure has those of these curves that `curves_of` finds in it.
PANELS = (
    _panel("Speed", speed="car", tread_speed="rear tread", target_speed="target"),
    _panel("Acceleration", acceleration="car"),
    _panel("Slip", slip="rear tires"),
    _panel(
        "Longitudinal force",
        tire_force="rear tires",
        grip="available grip",
        braking_grip="available grip",
        front_braking="front axle",
    ),
    _panel("Motor speed", motor_speed="motor"),
    _panel("Gear", gear="gear"),
    _panel("Motor torque", motor_torque="motor", clutch_torque="clutch"),
    _panel(
        "Rear axle torque", drive_torque="drive", shaft_torque="shafts", rear_braking="rear brakes"
    ),
    _panel("Power", drive_power="at the axle", motor_power="motor", battery_power="battery"),
    _panel("Axle load", rear_load="rear", front_load="front"),
)

_WORKED_OUT: dict[str, Callable[[Run], Array]] = {
    "tread_speed": lambda run: run["wheel_speed"] * run.config["vehicle.wheel_radius"],
    "motor_power": lambda run: run["motor_torque"] * run["motor_speed"],
    "braking_grip": lambda run: -run["grip"],
    "front_braking": lambda run: -run["front_force"],
    "rear_braking": lambda run: -run["rear_brake_torque"],
}


def signal_of(run: Run, name: str) -> Array:
    return run.signals[name] if name in run.signals else _WORKED_OUT[name](run)


def curves_of(run: Run) -> set[str]:
    """The curves that say something about this car."""
    force, noticeable = run["tire_force"], NOTICEABLE * run["grip"]
    driven, braked = run["motor_torque"].any(), run["rear_brake_torque"].any()
    geared = (run["motor_speed"] != run["wheel_speed"]).any()
    lossy = run.config["drive.efficiency"] != 1 or "clutch_torque" in run
    shown_if = {
        "grip": (force > noticeable).any(),
        "braking_grip": (-force > noticeable).any(),
        "front_braking": run.config["brakes.front_torque"] != 0 or "target_speed" in run,
        "rear_braking": braked,
        "motor_speed": driven,
        "motor_torque": driven and geared,
        "drive_torque": driven and (braked or not geared or "shaft_torque" in run),
        "drive_power": driven,
        "motor_power": driven and lossy,
    }
    return {name for name in (*run.signals, *_WORKED_OUT) if shown_if.get(name, True)}


def signal_panel(name: str) -> Panel:
    return Panel(axis_label(name), display_unit(name), {name: "simulated"}, from_zero=False)


def chosen_panels(names: Sequence[str], runs: Collection[Run]) -> list[Panel]:
    known = list(dict.fromkeys(name for run in runs for name in (*run.signals, "tread_speed")))
    for name in names:
        if name not in known:
            raise InputError(f"the run has no signal named {name}. {suggestion(name, known)}")
    return [signal_panel(name) for name in dict.fromkeys(names)]


def usual_panels(curves: Collection[str]) -> list[Panel]:
    kept = ({name: label for name, label in p.curves.items() if name in curves} for p in PANELS)
    return [replace(p, curves=found) for p, found in zip(PANELS, kept, strict=True) if found]


def residual_panel(name: str) -> Panel:
    unit = display_unit(name)
    label = unit.after(f"{title_of(name)} error")
    return Panel(label, unit, {f"residual_{name}": "Simulated − measured"}, has_legend=True)
