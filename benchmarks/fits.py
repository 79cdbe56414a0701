"""The time and memory of `vehsim tire fit`, from starting the command to its end."""

import os
import runpy
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

MAKER = Path(__file__).parents[1] / "tests" / "faults" / "make_rig_data.py"
COMMAND = "tire fit drive.dat corner.dat --axes sae -o fitted.tir --force"
# The maker's 208 sweeps, at its own length and at one that gives 150,000 rows.
ROWS_A_SWEEP = (100, 722)


def write_rig_files(rows_a_sweep: int) -> int:
    script = MAKER.read_text().replace("default_rng(1), 100", f"default_rng(1), {rows_a_sweep}")
    Path("maker.py").write_text(script)
    runpy.run_path("maker.py")
    return sum(len(Path(name).read_text().splitlines()) - 3 for name in ("drive.dat", "corner.dat"))


def measure() -> tuple[float, float, float]:
    """Seconds on the clock and on the processor, and the peak memory in MB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "vehsim", *COMMAND.split()]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the fit failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def main() -> None:
    print("| `tire fit`, two files | Time (s) | CPU (s) | Memory (MB) |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for rows_a_sweep in ROWS_A_SWEEP:
            rows, (clock, processor, memory) = write_rig_files(rows_a_sweep), measure()
            print(f"| {rows:,} rows | {clock:.1f} | {processor:.1f} | {memory:.0f} |")


if __name__ == "__main__":
    main()
