"""Sharing work between a machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar

from ..errors import InputError

T = TypeVar("T")
Tasks = Iterable[tuple[Any, ...]]

# A thread that is busy in Python would otherwise hold up each of a worker's calls by 5 ms.
SWITCH_SECONDS = 1e-4

_this_thread = threading.local()


def granted_cores() -> int:
    """The CPUs that this process may use, which on a cluster are not the node's."""
    import joblib

    # It heeds affinity and cgroup quotas, but a site's Slurm may set neither.
    cores: int = joblib.cpu_count()
    grant = os.getenv("SLURM_CPUS_PER_TASK") or os.getenv("SLURM_CPUS_ON_NODE", "")
    return min(cores, max(1, int(grant))) if grant.isdecimal() else cores


def stop_if_cancelled() -> None:
    """A long task calls this now and then, since a thread cannot be stopped from outside."""
    if hasattr(_this_thread, "cancelled") and _this_thread.cancelled.is_set():
        raise CancelledError


def _on_threads(function: Callable[..., T], tasks: Tasks, workers: int) -> Generator[T, None, None]:
    from multiprocessing.pool import ThreadPool

    cancelled, usual = threading.Event(), sys.getswitchinterval()
    pool = ThreadPool(workers, setattr, (_this_thread, "cancelled", cancelled))
    try:
        sys.setswitchinterval(SWITCH_SECONDS)
        yield from pool.imap_unordered(lambda task: function(*task), tasks)
    finally:
        sys.setswitchinterval(usual)
        cancelled.set()
        pool.terminate()
        # A thread that is still in h5py when Python exits would hang or crash it.
        pool.join()


def _end_with(parent: int) -> None:
    """A worker whose parent has ended would otherwise wait for work for minutes."""

    def watch() -> None:
        # On Windows a process keeps its parent's number after the parent has ended.
        if sys.platform == "win32" and (process := multiprocessing.parent_process()):
            process.join()
        else:
            while os.getppid() == parent:
                time.sleep(0.05)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _masking_ctrl_c() -> Iterator[None]:
    """Workers inherit the mask, so that from their birth Ctrl-C is their parent's to handle."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    # Were it to start later, it would lift the mask.
    resource_tracker.ensure_running()
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _on_processes(
    function: Callable[..., T], tasks: Tasks, workers: int
) -> Generator[T, None, None]:
    import joblib

    watching = {"initializer": _end_with, "initargs": (os.getpid(),)}
    # BLAS threads in every worker would fight for the cores.
    with _masking_ctrl_c(), joblib.parallel_config("loky", inner_max_num_threads=1, **watching):
        parallel = joblib.Parallel(
            workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
        results = parallel(joblib.delayed(function)(*task) for task in tasks)
    yield from results


def in_parallel(
    function: Callable[..., T], tasks: Tasks, workers: int, compiled: bool
) -> Generator[T, None, None]:
    """Results as they come. Compiled kernels share threads; SciPy's solvers need processes."""
    if not isinstance(workers, int) or workers < 1:
        raise InputError(f"workers = {workers}: must be a whole number, at least 1")
    if workers == 1:
        return (function(*task) for task in tasks)
    return (_on_threads if compiled else _on_processes)(function, tasks, workers)
