"""Every engine gives the same bits, and no interruption loses finished work."""

import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from support import IN_THE_FOREGROUND, INTERRUPTED, SPRINT, assert_same_bits, write
from sweeping import SWEEP, shards, start, wait_until, write_sweep

import vehsim

LOOPBACK = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
FORGET_VEHSIM = """
import sys
sys.modules.update({name: None for name in ["vehsim", *sys.modules] if name.startswith("vehsim")})
"""
SCHEDULER_WITHOUT_VEHSIM = f"""{FORGET_VEHSIM}
import time, distributed
cluster = distributed.LocalCluster(n_workers=0, **{LOOPBACK})
print(cluster.scheduler_address, flush=True)
time.sleep(600)
"""


@pytest.fixture
def cluster():
    with LocalCluster(n_workers=2, **LOOPBACK) as local:
        yield local


@pytest.mark.parametrize(("method", "count"), [("Rodas5P", 500), ("Radau", 5)])
def test_workers_dask_and_hand_run_shards_agree(cli, cluster, method, count):
    expected = write_sweep(count, method, "sobol")
    for i, engine in enumerate(
        (["--workers", 1], ["--workers", 2], ["--dask", cluster.scheduler_address])
    ):
        cli("sweep", "car.yaml", "-o", f"{i}.h5", *engine)
        assert_same_bits(vehsim.read(f"{i}.h5"), expected)
    for share in (2, 0, 1):
        cli(*SWEEP, "--shard", f"{share}/3")
    cli("merge", "out.h5")
    assert_same_bits(vehsim.read("out.h5"), expected)


def test_a_merge_names_missing_shards_and_a_command_that_supplies_them(cli):
    expected = write_sweep(128)
    cli(*SWEEP, "--shard", "0/4")
    before = shards()
    message = cli("merge", "out.h5", status=2).err
    assert "6 of 8 shards are missing: 1-3, 5-7" in message
    Path("car.yaml").unlink()
    cli(*message.splitlines()[-1].split()[1:], "--shard", "1/4")
    assert before.items() < shards().items()
    cli(*message.splitlines()[-1].split()[1:])
    assert_same_bits(vehsim.read("out.h5"), expected)


def test_shards_of_another_config_input_or_version_are_not_mixed_in(cli, monkeypatch):
    write_sweep(128)
    write("grade.csv", "x,g\n0,0\n9,0.01\n")
    command = [*SWEEP, "road.grade={file: grade.csv, distance: x, value: g}"]
    cli(*command, "--shard", "0/2")
    before = shards()
    assert "another config" in cli(*command, "vehicle.mass=281", status=2).err
    with monkeypatch.context() as patch:
        patch.setattr("vehsim.studies.sweep.shards.source_digest", lambda: "newer")
        assert "version" in cli(*command, status=2).err
        assert "another version" in cli("merge", "out.h5", status=2).err
    write("grade.csv", "x,g\n0,0\n9,0.02\n")
    assert "input file" in cli(*command, status=2).err
    assert shards() == before
    cli(*command, "--force")
    assert "--force" in cli(*SWEEP, status=2).err


def kill_once(in_merge, delay):
    """Start the sweep, and kill it after it finishes a shard or begins to merge."""
    folder, before = Path("out.h5.shards"), shards()
    leftovers, process = set(folder.glob(".*.partial")), start(*SWEEP, "--workers", "2")

    def is_due():
        if in_merge:
            return len(shards()) == 32 and set(folder.glob(".*.partial")) - leftovers
        return len(shards()) > len(before)

    wait_until(lambda: is_due() or process.poll() is not None)
    time.sleep(delay)
    process.kill()
    process.communicate()
    assert Path("out.h5").exists() or before.items() <= shards().items()


@pytest.mark.parametrize("seed", range(2))
def test_sigkill_at_random_moments_and_in_the_merge(seed):
    expected, rng = write_sweep(10_000), random.Random(seed)
    for in_merge in [False] * 7 + [True] * 3:
        kill_once(in_merge, rng.uniform(0, 0.02))
    assert start(*SWEEP).communicate()[0].startswith("20,000 cases")
    assert_same_bits(vehsim.read("out.h5"), expected)
    assert not Path("out.h5.shards").exists()


@pytest.mark.parametrize(("method", "count"), [("Rodas5P", 10_000), ("Radau", 16)])
def test_ctrl_c(cli, method, count):
    expected = write_sweep(count, method)
    process = start(*SWEEP, "--workers", "2", **IN_THE_FOREGROUND)
    wait_until(shards)
    os.killpg(process.pid, signal.SIGINT)
    message = process.communicate(timeout=60)[1]
    assert (process.returncode, message.splitlines()[-1]) == (130, INTERRUPTED)
    assert "Traceback" not in message
    cli(*SWEEP)
    assert_same_bits(vehsim.read("out.h5"), expected)


@pytest.mark.parametrize("largest_file", [2_000, 30_000, 300_000])
def test_writes_that_run_out_of_space(cli, largest_file):
    expected = write_sweep(2_500)
    process = start(
        *SWEEP,
        "--workers",
        "8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file,) * 2),
    )
    message = process.communicate(timeout=120)[1]
    assert process.returncode == 2
    assert message.splitlines()[-1].startswith("error: cannot write")
    assert not Path("out.h5").exists()
    cli(*SWEEP)
    assert_same_bits(vehsim.read("out.h5"), expected)


def test_a_killed_dask_worker(cluster):
    expected = write_sweep(10_000)
    with Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
    process = start(*SWEEP, "--dask", cluster.scheduler_address)
    wait_until(shards)
    os.kill(victim, signal.SIGKILL)
    assert process.communicate(timeout=120)[0].startswith("20,000 cases")
    assert_same_bits(vehsim.read("out.h5"), expected)


@pytest.mark.parametrize(
    ("preload", "status", "said"),
    [([], 0, "256 cases"), ([FORGET_VEHSIM], 2, "worker at .* cannot import vehsim")],
    ids=["with vehsim", "without"],
)
def test_a_sweep_says_that_it_waits_for_a_dask_worker_and_checks_it(preload, status, said):
    write_sweep(128)
    with LocalCluster(n_workers=0, preload=preload, **LOOPBACK) as cluster:
        process = start(*SWEEP, "--dask", cluster.scheduler_address)
        assert any("has no workers" in line for line in process.stderr)
        cluster.scale(1)
        assert re.search(said, "".join(process.communicate(timeout=120)))
    assert process.returncode == status


def test_a_dask_scheduler_without_vehsim(cli):
    write_sweep(128)
    scheduler = subprocess.Popen(
        [sys.executable, "-c", SCHEDULER_WITHOUT_VEHSIM], stdout=subprocess.PIPE, text=True
    )
    with scheduler:
        try:
            refusal = cli(*SWEEP, "--dask", scheduler.stdout.readline().strip(), status=2)
        finally:
            scheduler.kill()
    assert "scheduler cannot import vehsim" in refusal.err


def test_processes_racing_on_a_cold_cache_agree():
    command = ["tire", "eval", str(SPRINT), "--kappa", "-1:1:99"]
    cold = os.environ | {"NUMBA_CACHE_DIR": "cache"}
    outputs = {
        process.communicate()[0] for process in [start(*command, env=cold) for _ in range(6)]
    }
    later, complaint = start(*command, env=cold).communicate()
    assert (outputs, len(later.splitlines()), complaint) == ({later}, 100, "")


@pytest.mark.parametrize(
    "sweep",
    [
        {
            "grid": {
                "tire": [
                    {"model": "peak", "peak_slip": "12 %"},
                    {"surface": "wet", "model": "constant"},
                ]
            }
        },
        {
            "grid": {
                "road.grade": [0, {"time": [0, 1], "value": [0, 0.1]}],
                "stop.distance": [50, None],
            }
        },
        {
            "table": {
                "vehicle.mass": list(range(250, 290)),
                "drive.power_limit": ["60 kW", None] * 20,
            }
        },
        {
            "sample": {
                "count": 3,
                "method": "random",
                "parameters": {"stop.time": {"normal": [3, 0.1]}},
            }
        },
    ],
)
def test_any_design_survives_the_trip_through_its_shards(cli, sweep):
    config = write(
        "car.yaml", json.dumps({"base": str(SPRINT), "sweep": sweep | {"signals": ["slip"]}})
    )
    cli(*SWEEP, "--shard", "0/1")
    merged = vehsim.merge("out.h5")
    assert_same_bits(merged, vehsim.simulate_many(config))
    assert (
        json.loads(cli("run", "out.h5", "--case", 1, "--json").out)["metrics"]["end_speed"]
        == merged["end_speed"][1]
    )
