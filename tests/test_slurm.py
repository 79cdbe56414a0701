"""Sweeps as Slurm jobs: on a real cluster where there is one, and on a stand-in for sbatch."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from support import assert_same_bits, write
from sweeping import SWEEP, snapshot, wait_until, write_sweep

import vehsim

AWKWARD = 'it\'s a "$(touch pwned)" `touch pwned` 80%slip.h5'

needs_slurm = pytest.mark.skipif(
    "VEHSIM_NEEDS_SLURM" not in os.environ,
    reason="VEHSIM_NEEDS_SLURM is not set to allow jobs on this machine's Slurm",
)


@pytest.fixture
def sbatch_is(monkeypatch):
    def install(commands):
        write("bin/sbatch", f"#!/bin/sh\ncat >/dev/null\n{commands}\n").chmod(0o755)
        monkeypatch.setenv("PATH", str(Path("bin").resolve()), prepend=os.pathsep)

    return install


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--time=30 --mem=4G", "its own --sbatch"),
        ("-p short -t 30", "its own --sbatch"),
        ("--exclusive -t30", "its own --sbatch"),
        ("-p x\ntouch pwned", "one sbatch option"),
        ("--array=0-3", "sets the array"),
        ("--output=logs/%j.log", "no folder logs"),
    ],
)
def test_options_that_would_go_astray_are_refused(cli, option, message):
    write_sweep(32)
    assert message in cli(*SWEEP, "--slurm", 1, f"--sbatch={option}", "--dry-run", status=2).err


def test_a_dry_run_changes_nothing(cli):
    write_sweep(128)
    cli(*SWEEP, "vehicle.mass=281", "--shard", "0/2")
    before = snapshot()
    cli(*SWEEP, "--slurm", 2, "--dry-run", "--force")
    cli("sweep", "car.yaml", "-o", "new.h5", "--slurm", 2, "--dry-run")
    assert snapshot() == before


def test_job_numbers_are_found_among_a_sites_banners(cli, sbatch_is):
    write_sweep(32)
    sbatch_is('echo "$@" >>calls; printf "Welcome; 12 nodes are down\\n41;main\\nQuota: 80%%\\n"')
    assert "array 41, and its merge as job 41." in cli(*SWEEP, "--slurm", 2).out
    assert Path("calls").read_text().split()[-1] == "--dependency=afterany:41"
    # No shard exists yet, but the jobs are queued.
    assert "begun or queued" in cli(*SWEEP, "vehicle.mass=281", status=2).err


@pytest.mark.parametrize(
    ("commands", "message", "is_queued"),
    [
        ("[ $# = 1 ] && echo 41 || { echo limit >&2; exit 1; }", "array 41 is queued", True),
        ("echo Accepted", "squeue", True),
        ("echo limit >&2; exit 1", "refused the job: limit", False),
    ],
)
def test_a_failed_submission_says_what_is_queued(cli, sbatch_is, commands, message, is_queued):
    write_sweep(32)
    sbatch_is(commands)
    said = cli(*SWEEP, "--slurm", 2, status=2).err
    assert message in said
    assert ("vehsim merge out.h5" in said) == is_queued
    cli(*SWEEP, "vehicle.mass=281", status=2 * is_queued)


def test_paths_and_options_stay_text_in_the_slurm_script(cli):
    expected = write_sweep(128)
    options = ["--sbatch=--comment=a b $(touch pwned)", "--sbatch=-p debug"]
    script = cli("sweep", "car.yaml", "-o", AWKWARD, "--slurm", 1, "--dry-run", *options).out
    assert "#SBATCH '--comment=a b $(touch pwned)'\n#SBATCH -p debug\n" in script
    subprocess.run(["sh", "-c", script], env=os.environ | {"SLURM_ARRAY_TASK_ID": "0"}, check=True)
    assert_same_bits(vehsim.merge(AWKWARD), expected)
    assert not Path("pwned").exists()


def queue_is_empty():
    time.sleep(0.2)
    return not subprocess.check_output(["squeue", "-h", "-n", "vehsim,vehsim-merge"])


@needs_slurm
def test_a_slurm_array_with_a_cancelled_task(cli):
    expected, command = write_sweep(500), ["sweep", "car.yaml", "-o", AWKWARD, "--slurm", 3]
    array, joining = (
        word.strip(",.")
        for word in cli(*command, "--sbatch=--hold").out.split()
        if word[0].isdigit()
    )
    subprocess.run(["scancel", f"{array}_1"], check=True)
    subprocess.run(["scontrol", "release", f"{array}_0,{array}_2,{joining}"], check=True)
    wait_until(queue_is_empty, 240)
    assert "shards are missing: 1, 4, 7" in Path(f"vehsim-merge-{joining}.log").read_text()
    cli(*command, "--sbatch=--comment=it's $(touch pwned)")
    wait_until(queue_is_empty, 240)
    assert_same_bits(vehsim.read(AWKWARD), expected)
    assert not list(Path().rglob("pwned"))


@needs_slurm
@pytest.mark.parametrize(
    ("folder", "options", "logs"),
    [
        ("grip 80%j", [], 0),
        ("grip 80%j", ["--sbatch=--output=logs/%j.log"], 3),
        ("back\\slash #1", ["--sbatch=-e logs/errors"], 1),
    ],
)
def test_logs_go_where_they_are_meant_to(cli, monkeypatch, folder, options, logs):
    Path(folder, "logs").mkdir(parents=True)
    Path(folder, "results").mkdir()
    monkeypatch.chdir(folder)
    expected = write_sweep(128)
    cli("sweep", "car.yaml", "-o", "results/out.h5", "--slurm", 2, *options)
    wait_until(queue_is_empty, 240)
    assert_same_bits(vehsim.read("results/out.h5"), expected)
    assert len(list(Path("logs").iterdir())) == logs
    assert not Path("results/out.h5.shards").exists()
