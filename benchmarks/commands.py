"""Wall time and peak memory of every command, on small and large inputs."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

REPEATS, ENOUGH_SECONDS = 3, 20
MILLION = "sweep.grid.vehicle.mass.count=100"
TEN_MILLION = "sweep.grid.vehicle.mass.count=1000"
RATIOS = "'sweep.grid.drive.gear_ratio={from: 6, to: 12, count: 64}'"
FINAL_DRIVE = "--vary drive.gear_ratio=6:12"
GEARING = "--vary drive.gear_ratio=2:8 --vary drive.traction_control.slip=0.02:0.3"

# Those that compile get an empty cache.
FIRST_USE = {
    "first `run`": "run reference.yaml -o run.h5",
    "first `run` on Rodas5P": "run sprint.yaml solver.method=Rodas5P",
    "first `sweep`": "sweep small.yaml -o new.h5",
    "first `run`, with every option": "run everything.yaml -o run.h5",
    "first `sweep`, with every option": "sweep everything.yaml -o new.h5",
    "first `stiffness`": "stiffness reference.yaml",
    "first `tire plot`": "tire plot tire.tir",
}
COMMANDS = {
    "`--help`": "--help",
    "`example`": "example",
    "`schema`": "schema",
    "`check`": "check sprint.yaml",
    "`check`, a million cases from CSV": "check reference.yaml sweep.table=cases.csv",
    "`run`": "run reference.yaml -o run.h5",
    "`run` on Rodas5P": "run reference.yaml solver.method=Rodas5P",
    "`run`, with units and a figure": "run sprint.yaml -o sprint.h5 --plot sprint.png",
    "`run`, 180 s of a 100 Hz log on Rodas5P": "run drive.yaml stop.time=180 -o drive.h5",
    "`run`, 1,800 s of it": "run drive.yaml -o drive.h5",
    "`run`, 180 s of it on Radau": "run drive.yaml stop.time=180 solver.method=Radau",
    "`run`, a geared sprint": "run geared.yaml -o geared.h5",
    "`run`, with a controller": "run controlled.yaml",
    "`run`, the WLTC": "run range.yaml -o range.h5",
    "`run`, ten times the WLTC": "run long_range.yaml -o range.h5",
    "`show`": "show run.h5",
    "`plot`": "plot run.h5",
    "`plot`, 1,800 s": "plot drive.h5",
    "`animate`": "animate sprint.h5",
    "`animate`, 1,800 s": "animate drive.h5",
    "`export`": "export run.h5 -o run.csv --force",
    "`export`, 180,000 rows": "export drive.h5 -o drive.csv --force",
    "`export`, the same to Excel": "export drive.h5 -o drive.xlsx --force",
    "`sweep`, 1,000 cases": "sweep small.yaml -o new.h5",
    "`sweep`, 64 WLTCs": f"sweep range.yaml {RATIOS} -o new.h5",
    "`sweep`, a million": f"sweep grid.yaml {MILLION} -o new.h5",
    "`sweep`, ten million": f"sweep grid.yaml {TEN_MILLION} -o new.h5",
    "`sweep`, a million Sobol sprints": "sweep sobol.yaml -o sobol.h5",
    "`show`, a million cases": "show sobol.h5",
    "`plot`, a million cases": "plot sobol.h5",
    "`export`, a million cases": "export sobol.h5 -o sobol.csv --force",
    "`stiffness`": "stiffness reference.yaml",
    "`stiffness`, a sprint, with `--vary`": "stiffness sprint.yaml --vary drive.gear_ratio=2:8",
    "`optimize`": f"optimize sprint.yaml {GEARING} --minimize time_to_75m",
    "`optimize`, one key on the WLTC": f"optimize range.yaml {FINAL_DRIVE} --maximize range",
    "`sensitivity`": f"sensitivity sprint.yaml {GEARING} --metric time_to_75m",
    "`tire show`": "tire show tire.tir",
    "`tire eval`, a million points": "tire eval tire.tir --kappa -1:1:1000 --alpha -0.2:0.2:1000",
    "`tire plot`": "tire plot tire.tir",
    "`tire export`": "tire export tire.tir",
    "`tire fit`, 300 rows": "tire fit rig.csv",
    "`tire fit`, 100,000 rows": "tire fit large_rig.csv",
}


def measure(command: str, environment: dict[str, str]) -> tuple[float, float]:
    """Seconds, and the largest process's peak in MB."""
    arguments = shlex.split(command)
    if arguments[0] == "sweep":
        Path(arguments[arguments.index("-o") + 1]).unlink(missing_ok=True)
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "vehsim", *arguments],
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"vehsim {command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def report(title: str, seconds: float, megabytes: float) -> None:
    print(f"| {title} | {seconds:.2f} | {megabytes:.0f} |", flush=True)


def main(only: str) -> None:
    print("| Command | Seconds | Peak MB |\n|---|--:|--:|")
    for i, (title, command) in enumerate(FIRST_USE.items()):
        if only in title:
            report(title, *measure(command, {"NUMBA_CACHE_DIR": f"cache{i}"}))
    for title, command in COMMANDS.items():
        if only in title:
            trials = [measure(command, {})]
            while len(trials) < REPEATS and sum(seconds for seconds, _ in trials) < ENOUGH_SECONDS:
                trials.append(measure(command, {}))
            report(title, *min(trials))


@contextmanager
def among_inputs() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # In another process, since a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, Path(__file__).with_name("inputs.py")], check=True)
        yield


if __name__ == "__main__":
    with among_inputs():
        main(sys.argv[1] if len(sys.argv) > 1 else "")
