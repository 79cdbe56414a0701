"""Compare vehsim with real cars. Prints the tables of docs/validation.md, and draws its figure."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import validate_cars as cars
from matplotlib.figure import Figure
from scipy.constants import mile

import vehsim
from vehsim.plots.canvas import GREY, colour, panels, save_figure

TABLES = Path(__file__).parent / "real_cars"
KWH_A_GALLON = 33.705
QUICK = 6


class Comparison(NamedTuple):
    car: str
    group: str
    published: float
    simulated: float

    @property
    def error(self) -> float:
        return self.simulated / self.published - 1


def _rows(path: Path) -> list[cars.Row]:
    table = np.genfromtxt(path, dtype=None, delimiter=",", names=True, encoding="utf-8", ndmin=1)
    return [dict(zip(table.dtype.names, row, strict=True)) for row in table.tolist()]


def _run(config: cars.Config, ending: str) -> vehsim.Run:
    run = vehsim.simulate(config | {"solver.method": "Rodas5P"})
    if run.status != ending:
        raise RuntimeError(f"this car's run ended by {run.status}, and not by {ending}: {config}")
    return run


def _sprint(name: str, group: str, car: cars.Row, config: cars.Config) -> Comparison:
    return Comparison(name, group, car["declared_0_100_s"], _run(config, "speed").time[-1])


def single_gear(folder: Path = TABLES) -> list[Comparison]:
    rows = _rows(folder / "single_gear_cars.csv")
    return [_sprint(car["car"], "all", car, cars.single_gear_sprint(car)) for car in rows]


def geared(folder: Path = TABLES) -> list[Comparison]:
    def compare(car: cars.Row) -> Comparison:
        name = f"{car['id']}: {car['peak_power_kw']} kW, {car['fuel']}, {car['transmission']}"
        group = f"slower than {QUICK} s" if car["declared_0_100_s"] > QUICK else "quicker"
        return _sprint(name, group, car, cars.geared_sprint(car))

    return [compare(car) for car in _rows(folder / "geared_cars.csv")]


def epa(folder: Path = TABLES) -> list[Comparison]:
    """In kWh/100 km at the wall socket."""

    def compare(car: cars.Row, cycle: str) -> Comparison:
        joules_a_metre = _run(cars.on_dynamometer(car, cycle), "time")["energy_per_distance"]
        simulated = joules_a_metre / cars.CHARGER_EFFICIENCY * 1e5 / 3.6e6
        measured = KWH_A_GALLON / (car[f"{cycle}_mpge"] * mile) * 1e5
        return Comparison(f"{cycle.upper()}: {car['car']}", cycle.upper(), measured, simulated)

    rows = _rows(folder / "epa_electric.csv")
    return [compare(car, cycle) for cycle in ("udds", "hwfet") for car in rows]


class Study(NamedTuple):
    title: str
    source: str
    unit: str
    compare: Callable[[Path], list[Comparison]]


STUDIES = [
    Study("Electric cars, energy", "Measured", "kWh/100 km", epa),
    Study("Single-gear cars, 0–100 km/h", "Declared", "s", single_gear),
    Study("Geared cars, 0–100 km/h", "Declared", "s", geared),
]


def mean_error(comparisons: list[Comparison]) -> float:
    return float(np.mean([abs(comparison.error) for comparison in comparisons]))


def by_group(comparisons: list[Comparison]) -> dict[str, list[Comparison]]:
    return {
        c.group: [other for other in comparisons if other.group == c.group] for c in comparisons
    }


def markdown(study: Study, comparisons: list[Comparison]) -> str:
    def row(c: Comparison) -> str:
        error = f"{c.error:+.0%}".replace("-", "−")
        return f"| {c.car} | {c.published:.1f} | {c.simulated:.1f} | {error} |"

    lines = [f"| Car | {study.source}, {study.unit} | vehsim | Error |", "|---|--:|--:|--:|"]
    lines += map(row, comparisons)
    for group, members in (by_group(comparisons) | {"all": comparisons}).items():
        lines.append(f"| **Mean error, {group}** | | | **{mean_error(members):.1%}** |")
    return "\n".join(lines)


def draw(results: dict[Study, list[Comparison]]) -> Figure:
    figure, axes = panels(len(results), columns=len(results))
    figure.set_size_inches(3.9 * len(results), 4)
    for panel, (study, comparisons) in zip(axes, results.items(), strict=True):
        values = [value for c in comparisons for value in (c.published, c.simulated)]
        ends = np.array([0.85 * min(values), 1.12 * max(values)])
        panel.fill_between(ends, 0.9 * ends, 1.1 * ends, color=GREY, alpha=0.15, label="within 10%")
        panel.plot(ends, ends, color=GREY, linewidth=0.8)
        for index, (group, members) in enumerate(by_group(comparisons).items()):
            points = [c.published for c in members], [c.simulated for c in members]
            label = f"{group}: mean error {mean_error(members):.1%}"
            panel.plot(*points, "os"[index], color=colour(index), markersize=5, label=label)
        panel.set(title=study.title, xlim=ends, ylim=ends)
        panel.set(xlabel=f"{study.source} [{study.unit}]", ylabel=f"vehsim [{study.unit}]")
        panel.legend(loc="upper left", fontsize="small", frameon=False)
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figure", type=Path, help="where to draw the figure")
    parser.add_argument("--tables", type=Path, default=TABLES, help="a folder of other cars")
    arguments = parser.parse_args()
    results = {study: study.compare(arguments.tables) for study in STUDIES}
    for study, comparisons in results.items():
        print(f"{study.title}\n\n{markdown(study, comparisons)}\n")
    if arguments.figure:
        save_figure(draw(results), arguments.figure)
