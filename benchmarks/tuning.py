"""How long `vehsim optimize` takes to tune a controller over three grips, and a gearbox."""

import shlex
import subprocess
import sys
import time
from pathlib import Path

CASES = Path(__file__).parents[1] / "tests" / "cases"
TUNINGS = {
    "pi_traction": """
        --vary controller.parameters.target=0.02:0.2 --vary controller.parameters.feed_forward=0:200
        --vary controller.parameters.kp=0:20 --vary controller.parameters.ki=0:200
        --over road.friction=0.6,1,1.4
    """,
    "geared_sprint": """
        --vary drive.gear_ratio=4:9 --vary drive.clutch.launch_speed=500:1100
        --vary drive.gearbox.shift_speed.1=1000:1300 --vary drive.gearbox.shift_speed.2=1000:1300
        --vary drive.gearbox.shift_speed.3=1000:1300 --vary drive.gearbox.shift_speed.4=1000:1300
    """,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TUNINGS:
        command = [sys.executable, "-m", "vehsim", "optimize", str(CASES / f"{name}.yaml")]
        started = time.perf_counter()
        subprocess.run(
            [*command, "--minimize=time_to_75m", *shlex.split(TUNINGS[name])], check=True
        )
        print(f"\n{name}: {time.perf_counter() - started:.1f} s\n", flush=True)
