"""What the default tolerances reach, on the reference cases and on a family of random cars."""

import argparse
import sys
from typing import Any

import joblib
import numpy as np
from workloads import CASES, STATES

import vehsim

sys.path.append(str(CASES.parent))
from energy import gain, imbalance
from random_cars import difference
from random_powertrains import FAMILIES
from support import SOLVERS, expected

TIGHT = {"method": "Rodas5P", "rtol": 1e-11, "atol": 1e-13, "max_steps": 3e6}
COLUMNS = ["States", "Tire force", "Energy balance", "Energy gained", "Steps"]
FAILED = [np.nan] * len(COLUMNS)


def solved(source: Any, solver: dict[str, Any], label: str) -> vehsim.Run | None:
    """None if it fails. A run that would hang uses up its steps, and so fails too."""
    try:
        return vehsim.simulate(vehsim.load(source, {"solver": solver}))
    except vehsim.SolverError as error:
        print(f"{label}: {error}", flush=True)
        return None


def errors(source: Any, reference: Any, method: str, label: str) -> list[float]:
    run = solved(source, {"method": method}, label)
    if run is None or reference is None:
        return FAILED
    differences = [difference(run, reference, names) for names in (STATES, ["tire_force"])]
    return [*differences, imbalance(run), gain(run), run["steps"]]


def on_random_car(family: str, seed: int, methods: list[str]) -> list[list[float]]:
    car, label = FAMILIES[family](seed), f"{family} {seed}"
    reference = solved(car, TIGHT, f"{label}, at tight tolerances")
    return [errors(car, reference, method, label) for method in methods]


def print_rows(title: str, methods: list[str], rows: Any) -> None:
    for i, (method, (*figures, steps)) in enumerate(zip(methods, rows, strict=True)):
        cells = ["" if i else title, method, *(f"{e:.0e}" for e in figures), f"{steps:,.0f}"]
        print(f"| {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", nargs="?", choices=["cases", *FAMILIES], default="cases")
    parser.add_argument("count", nargs="?", type=int, default=1000)
    parser.add_argument("--methods", nargs="+", default=SOLVERS)
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()
    family, methods = options.family, options.methods
    if family == "cases":
        paths = sorted(CASES.glob("*.yaml"))
        names, what = [path.stem for path in paths], "reference cases"
        rows = [[errors(p, expected(p.stem), method, p.stem) for method in methods] for p in paths]
    else:
        names, what = [str(seed) for seed in range(options.count)], f"{family} cars"
        tasks = (joblib.delayed(on_random_car)(family, int(seed), methods) for seed in names)
        rows = joblib.Parallel(options.workers)(tasks)
    found = np.array(rows)
    print(f"| | Method | {' | '.join(COLUMNS)} |\n|---|---|{'--:|' * len(COLUMNS)}")
    print_rows(f"99% of {len(names):,} {what}", methods, np.nanquantile(found, 0.99, axis=0))
    print_rows("Worst of those", methods, np.nanmax(found, axis=0))
    for method, figures in zip(methods, found.swapaxes(0, 1), strict=True):
        print(f"\n{method}: {np.isnan(figures[:, 0]).sum()} failed or hung. The worst are")
        for column, values in zip(COLUMNS, np.nan_to_num(figures.T), strict=True):
            worst = (f"{names[i]} ({values[i]:.0e})" for i in values.argsort()[:-6:-1])
            print(f"  {column}: {', '.join(worst)}")


if __name__ == "__main__":
    main()
