"""How much faster a whole `vehsim sweep` is on two workers than on one."""

import sys
from statistics import median

from commands import MILLION, among_inputs, measure

RADAU = "solver.method=Radau sweep.grid.vehicle.mass.count=2 sweep.grid.drive.torque.count=20"
# Each with its number of rounds. One and two workers take turns, since a host's speed drifts.
SWEEPS = {
    "A million reference cars": (f"grid.yaml {MILLION}", 9),
    "A million Sobol sprints": ("sobol.yaml", 3),
    "4,000 reference cars on Radau": (f"grid.yaml {RADAU}", 3),
}


def seconds(sweep: str, workers: int) -> float:
    return measure(f"sweep {sweep} -o new.h5 --workers {workers}", {})[0]


def main(only: str) -> None:
    seconds("small.yaml", 1)  # It compiles, if need be.
    print("| Sweep | One worker, s | Two | Ratio | Its range |\n|---|--:|--:|--:|--:|")
    for title, (sweep, rounds) in SWEEPS.items():
        if only in title:
            pairs = [(seconds(sweep, 1), seconds(sweep, 2)) for _ in range(rounds)]
            one, two = map(median, zip(*pairs, strict=True))
            ratios = sorted(slow / fast for slow, fast in pairs)
            spread = f"{median(ratios):.2f} | {ratios[0]:.2f} to {ratios[-1]:.2f}"
            print(f"| {title} | {one:.1f} | {two:.1f} | {spread} |", flush=True)


if __name__ == "__main__":
    with among_inputs():
        main(sys.argv[1] if len(sys.argv) > 1 else "")
