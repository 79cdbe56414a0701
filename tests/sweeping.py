"""A sweep that the tests of engines and outputs share."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from support import COMMAND, SPRINT, write

import vehsim

SWEEP = ["sweep", "car.yaml", "-o", "out.h5"]


def write_sweep(count, method="Rodas5P", sampling="random"):
    """Gives the result that every engine must match."""
    grip = {"road.friction": {"uniform": [0.5, 1.2]}}
    sample = {"method": sampling, "count": count, "parameters": grip}
    sweep = {"grid": {"vehicle.com_height": [0.28, 0.5]}, "sample": sample, "signals": ["speed"]}
    config = {
        "base": str(SPRINT),
        "solver": {"method": method},
        "output": {"interval": 2},
        "sweep": sweep,
    }
    return vehsim.simulate_many(write("car.yaml", json.dumps(config)))


def shards(folder="out.h5.shards"):
    return {path.name: path.stat().st_mtime_ns for path in Path(folder).glob("*-[0-9]*.h5")}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        # A running sweep may remove a file between its being listed and its being looked at.
        with suppress(FileNotFoundError):
            if condition():
                return
        assert time.monotonic() < deadline
        time.sleep(0.002)


def start(*arguments, **options):
    return subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
