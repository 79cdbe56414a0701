"""A sweep of drive cycles beside FASTSim's Rust core: one core, one run.

FASTSim 2.1.5 needs Python 3.10 or older, and so an environment of its own:

    python3.10 -m venv fastsim && fastsim/bin/pip install fastsim==2.1.5
    python benchmarks/cycles.py fastsim/bin/python
"""

import argparse
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

from racing import ALL, Entrant, Runner, cpu_seconds, in_turn, tuned
from workloads import CASES, GEAR, MASS, grid

import vehsim

TARGET, ENERGY = 1e-3, "battery_energy"
COLUMNS = grid({GEAR: (6, 12, 8), MASS: (1300, 2100, 8)})
UDDS = {"driver": {"cycle": "udds", "regen": 0.7}, "stop.time": None, "output.interval": None}


def sweep(cases: slice, rtol: float | None = None, atol: float | None = None) -> Runner:
    config = vehsim.load(
        CASES / "town_electric.yaml", UDDS | {"solver": {"rtol": rtol, "atol": atol}}
    )
    columns = {key: column[cases] for key, column in COLUMNS.items()}
    return partial(vehsim.simulate_many, config, columns, metrics=[ENERGY])


def race(fastsim: subprocess.Popen[str]) -> None:
    def fastsim_seconds(call: str) -> float:
        print(call, file=fastsim.stdin, flush=True)
        return float(fastsim.stdout.readline())

    def errors(cases: slice, batch: vehsim.Batch) -> Any:
        return abs(batch[ENERGY] / exact[cases] - 1)

    if not (version := fastsim.stdout.readline().strip()):
        raise SystemExit("FASTSim did not start")
    exact = sweep(ALL, 1e-8, 1e-10)()[ENERGY]
    entrant = Entrant("vehsim", sweep, lambda cases, batch: errors(cases, batch) <= TARGET)
    sweeps = {
        "vehsim at rtol {:.1e}, atol {:.1e}".format(*setting.tolerances): setting.runner()
        for setting in tuned([entrant])
    } | {"vehsim at default tolerances": sweep(ALL)}
    timers = [partial(cpu_seconds, runner) for runner in sweeps.values()]
    # `sim_drive` is the call that users make. Its walk gives each second's power, and no totals.
    calls = [partial(fastsim_seconds, call) for call in ("sim_drive", "sim_drive_walk")]
    rival, walk, *seconds = in_turn([*calls, *timers])
    print(f"{'A UDDS':40}{'ms':>8}{'× faster':>10}{'worst error':>13}")
    print(f"  {f'FASTSim {version}, sim_drive':38}{1e3 * rival:8.2f}")
    print(f"  {'of which sim_drive_walk':38}{1e3 * walk:8.2f}{rival / walk:10.2f}")
    for (name, runner), total in zip(sweeps.items(), seconds, strict=True):
        each, worst = total / len(exact), errors(ALL, runner()).max()
        print(f"  {name:38}{1e3 * each:8.2f}{rival / each:10.2f}{worst:13.1e}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("python", help="the Python that has FASTSim")
    command = [parser.parse_args().python, Path(__file__).with_name("fastsim_udds.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        race(child)
