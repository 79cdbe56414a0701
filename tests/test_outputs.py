"""An output replaces nothing that came while it was made, and two sweeps never share one."""

import errno
import os
from pathlib import Path

import pytest
from support import REFERENCE, assert_same_bits, write
from sweeping import SWEEP, snapshot, write_sweep

import vehsim
from vehsim.results.files import whole_file
from vehsim.studies.sweep.shards import Shards


@pytest.fixture
def meanwhile(monkeypatch):
    """Do something as the next sweep begins its first shard."""

    def arrange(action):
        def act_and_solve(shards, index):
            monkeypatch.setattr(Shards, "solve_shard", solve_shard)
            action()
            return solve_shard(shards, index)

        solve_shard = Shards.solve_shard
        monkeypatch.setattr(Shards, "solve_shard", act_and_solve)

    return arrange


def unsupported(*_):
    raise OSError(errno.ENOSYS, "not on this file system")


@pytest.mark.parametrize("link", [os.link, unsupported])
def test_a_file_that_appears_during_a_write_is_kept(monkeypatch, link):
    def write_whole(name, *others):
        with whole_file(Path(name)) as temporary:
            temporary.write_text("ours")
            for other in others:
                write(other, "theirs")

    monkeypatch.setattr(os, "link", link)
    write_whole("a")
    with pytest.raises(vehsim.InputError, match="b appeared"):
        write_whole("b", "b")
    assert snapshot() == {Path("a"): b"ours", Path("b"): b"theirs"}


def test_a_file_that_appears_during_a_sweep_is_kept_and_so_is_the_sweep(cli, meanwhile):
    expected = write_sweep(128)
    meanwhile(lambda: write("out.h5", "notes"))
    remedy = cli(*SWEEP, "--workers", 1, status=2).err.splitlines()[-1].split()
    assert remedy == ["vehsim", "merge", "out.h5"]
    assert "Move that file away" in cli(*remedy[1:], status=2).err
    assert Path("out.h5").rename("notes").read_text() == "notes"
    cli(*remedy[1:])
    assert_same_bits(vehsim.read("out.h5"), expected)


def test_queued_shares_run_although_a_file_has_appeared(cli):
    expected = write_sweep(128)
    cli(*SWEEP, "--shard", "0/2")
    write("out.h5", "notes")
    cli(*SWEEP, "--shard", "1/2")
    cli("merge", "out.h5", status=2)
    assert_same_bits(vehsim.merge("out.h5", force=True), expected)


@pytest.mark.parametrize(
    "second",
    [
        SWEEP,
        [*SWEEP, "vehicle.mass=281"],
        [*SWEEP, "vehicle.mass=281", "--force"],
        [*SWEEP, "vehicle.mass=281", "--force", "--shard", "0/2"],
        ["merge", "out.h5"],
    ],
)
def test_a_second_sweep_to_one_output_is_refused(cli, meanwhile, monkeypatch, second):
    monkeypatch.setattr("vehsim.studies.sweep.shards.SECONDS_FOR_OTHER_JOBS", 0)
    expected, refusals = write_sweep(32), []
    meanwhile(lambda: refusals.append(cli(*second, status=2).err))
    assert_same_bits(vehsim.sweep("car.yaml", "out.h5", workers=1), expected)
    assert "another sweep is writing out.h5" in refusals[0]
    assert set(snapshot()) == {Path("car.yaml"), Path("out.h5")}


def test_a_sweep_that_ended_before_its_first_shard_is_no_obstacle(cli, meanwhile):
    write_sweep(32)
    meanwhile(unsupported)
    cli(*SWEEP, "--workers", 1, status=2)
    cli(*SWEEP, "vehicle.mass=281")
    assert not Path("out.h5.shards").exists()


def test_a_disk_without_locks(monkeypatch):
    monkeypatch.setattr("fcntl.flock", unsupported)
    expected = write_sweep(32)
    assert_same_bits(vehsim.sweep("car.yaml", "out.h5"), expected)


def test_the_way_that_windows_opens_files(monkeypatch):
    monkeypatch.setattr("vehsim.container._READING", {})
    run = vehsim.simulate(REFERENCE)
    run.save("Jürgen 車.h5")
    assert vehsim.read("Jürgen 車.h5").metrics == run.metrics
