"""Ctrl-C at the moments that are too brief to hit by chance."""

import subprocess
import sys
from pathlib import Path

from support import IN_THE_FOREGROUND, INTERRUPTED, REFERENCE, ROOT

PRESSED_IN_A_FINALISER_DURING_A_SAVE = """
import os, signal, vehsim.cli

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

os.fsync = lambda _: Garbage()
vehsim.cli.main()
"""

PRESSED_AS_A_WORKBOOK_CLOSES = """
import signal, xlsxwriter, vehsim.cli

xlsxwriter.Workbook.close = lambda _: signal.raise_signal(signal.SIGINT)
vehsim.cli.main()
"""

PRESSED_AS_WORKERS_START = """
import multiprocessing, os, signal, joblib
from vehsim.simulation.workers import in_parallel

def start_and_press(worker, start=multiprocessing.process.BaseProcess.start):
    start(worker)
    os.kill(worker.pid, signal.SIGINT)
    print("pressed")

multiprocessing.process.BaseProcess.start = start_and_press
print(sorted(in_parallel(abs, [(-1,), (-2,)], 2, compiled=False)))
print(signal.pthread_sigmask(signal.SIG_BLOCK, []))
"""

PRESSED_BEFORE_WORKERS_ARE_READY = """
import signal, time
from vehsim.interruption import leave_on_ctrl_c
from vehsim.simulation.workers import in_parallel

def tasks():
    yield from [(600,), (600,)]
    signal.raise_signal(signal.SIGINT)

leave_on_ctrl_c()
list(in_parallel(time.sleep, tasks(), 2, compiled=False))
"""


def python(code, *arguments):
    """It returns when the last process that shares its output has ended."""
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **IN_THE_FOREGROUND)


def test_it_is_not_lost_in_a_finaliser_and_leaves_no_partial_file():
    ended = python(PRESSED_IN_A_FINALISER_DURING_A_SAVE, "run", REFERENCE, "-o", "run.h5")
    assert (ended.returncode, ended.stderr.splitlines()[-1]) == (130, INTERRUPTED)
    assert not list(Path().iterdir())


def test_it_leaves_no_rows_of_a_workbook_behind(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    run = ROOT / "tests" / "format_1" / "run.h5"
    assert python(PRESSED_AS_A_WORKBOOK_CLOSES, "export", run, "-o", "run.xlsx").returncode == 130
    assert not list(Path().iterdir())


def test_workers_leave_it_to_their_parent():
    ended = python(PRESSED_AS_WORKERS_START)
    assert (ended.stdout, ended.stderr) == ("pressed\npressed\n[1, 2]\nset()\n", "")


def test_workers_end_quietly_with_a_parent_that_they_never_met():
    ended = python(PRESSED_BEFORE_WORKERS_ARE_READY)
    assert (ended.returncode, ended.stdout, ended.stderr) == (130, "", f"{INTERRUPTED}\n")
