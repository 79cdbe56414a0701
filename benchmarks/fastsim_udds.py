"""Run by cycles.py on FASTSim's Python: print the CPU seconds of a UDDS for each call named."""

import contextlib
import sys
import time

with contextlib.redirect_stdout(sys.stderr):
    import fastsim

CHEVROLET_BOLT, REPEATS = 17, 10

cycle = fastsim.cycle.Cycle.from_file("udds").to_rust()
vehicle = fastsim.vehicle.Vehicle.from_vehdb(CHEVROLET_BOLT).to_rust()


def seconds(call: str, *arguments: float) -> float:
    drive = fastsim.simdrive.RustSimDrive(cycle, vehicle)
    started = time.thread_time()
    getattr(drive, call)(*arguments)
    return time.thread_time() - started


print(fastsim.__version__, flush=True)
for line in sys.stdin:
    arguments = [vehicle.max_soc] if line.strip() == "sim_drive_walk" else []
    print(min(seconds(line.strip(), *arguments) for _ in range(REPEATS)), flush=True)
