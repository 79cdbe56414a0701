"""Time and memory to load two columns of a 100 MB log with 200, in a fresh process each time."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CAR = Path(__file__).parents[1] / "tests" / "faults" / "car.yaml"
BYTES, COLUMNS, REPEATS = 100_000_000, 200, 3
LOAD = """
import json, sys, vehsim
log = vehsim.load(sys.argv[1], {"measured.speed": json.loads(sys.argv[2])}).measured["speed"]
assert len(log.knots) == int(sys.argv[3]) and abs(log.values[-1] - 10) < 1e-9
"""
FORMS = {
    "plain": lambda line: line,
    "quoted": lambda line: '"' + line.replace(",", '","') + '"',
    "decimal commas": lambda line: line.replace(",", ";").replace(".", ","),
}


def write_log(path: Path, form) -> int:
    others = io.StringIO()
    np.savetxt(others, np.random.default_rng(0).normal(0, 100, (50, COLUMNS - 2)), "%.3f", ",")
    middles = others.getvalue().splitlines()
    names = ["Time", *(f"Channel {i}" for i in range(COLUMNS - 2)), "Speed"]
    units = ["s", *["°C"] * (COLUMNS - 2), "km/h"]
    with path.open("w", encoding="utf-8") as file:
        size = sum(file.write(form(",".join(row)) + "\n") for row in (names, units))
        rows = 0
        while size < BYTES:
            size += file.write(form(f"{rows / 100:.2f},{middles[rows % 50]},36.0") + "\n")
            rows += 1
    return rows


def measure(path: Path, rows: int) -> tuple[float, float, float]:
    """Seconds on the clock and of CPU, and the peak of memory in MB, with Python's start."""
    log = json.dumps({"file": str(path), "time": "Time", "value": "Speed"})
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-c", LOAD, str(CAR), log, str(rows)])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return (
        time.perf_counter() - start,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * 1024 / 1e6,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, form in FORMS.items():
            rows = write_log(path := Path(folder, "log.csv"), form)
            seconds, cpu, memory = np.median([measure(path, rows) for _ in range(REPEATS)], axis=0)
            print(f"{name}: {rows:,} rows in {seconds:.2f} s ({cpu:.2f} s of CPU), {memory:.0f} MB")
