"""Shards on a Dask cluster. Results come back to be written, so the workers need no shared disk."""

import logging
import time
from collections.abc import Generator
from contextlib import nullcontext, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from ...errors import InputError
from ...results.frames import optional
from ...simulation.plan import Columns, Plan
from .shards import Shards, build

CONNECT_SECONDS, SECONDS_BETWEEN_LOOKS = 10, 1

log = logging.getLogger("vehsim")


def _check_build(theirs: object, ours: str, who: str) -> None:
    if isinstance(theirs, Exception):
        raise InputError(f"{who} cannot import vehsim ({theirs}). Install it there.")
    if theirs != ours:
        raise InputError(
            f"{who} has another version of vehsim or its libraries. Install the same ones."
        )


def _solve_remotely(plan: Plan, start: int, stop: int, expected_build: str) -> Columns:
    _check_build(build(), expected_build, "a Dask worker")
    return plan.solve(start, stop)


def _unchanged(plan: Plan) -> Plan:
    return plan


def _connect(address: Any) -> Any:
    if not isinstance(address, str):
        return nullcontext(address)
    try:
        return optional("distributed", "dask").Client(
            address, timeout=CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


class _Workers:
    """Dask itself waits in silence for workers that are absent, or cannot unpack their tasks."""

    def __init__(self, client: Any) -> None:
        self._client, self._checked, self._had_some = client, set[str](), True

    def threads(self) -> int:
        """How many tasks can run now. Workers come and go, so each is checked when first seen."""
        present: dict[str, int] = self._client.nthreads()
        if self._had_some and not present:
            log.warning("The Dask scheduler has no workers. The sweep waits until one joins.")
        self._had_some = bool(present)
        if new := list(present.keys() - self._checked):
            for address, theirs in self._client.run(build, workers=new, on_error="return").items():
                # One that has just left is no fault.
                if not isinstance(theirs, OSError):
                    _check_build(theirs, build(), f"the Dask worker at {address}")
                    self._checked.add(address)
        return sum(present.values())


def _solved_by(client: Any, shards: Shards, indices: list[int]) -> Generator[int, None, None]:
    try:
        client.run_on_scheduler(build)
    except (ImportError, AttributeError) as error:
        _check_build(error, build(), "the Dask scheduler")
    workers, waiting = _Workers(client), iter(indices)
    running, finished = dict[Any, int](), SimpleQueue[Any]()
    # A task that was waiting would end a worker without vehsim before it could be asked.
    while not (threads := workers.threads()) and indices:
        time.sleep(SECONDS_BETWEEN_LOOKS)
    # As a task, not scattered data, the plan outlives the worker that holds it.
    plan = client.submit(_unchanged, shards.plan, pure=False)
    while True:
        for index in islice(waiting, max(0, max(2, 2 * threads) - len(running))):
            future = client.submit(_solve_remotely, plan, *shards.span(index), build(), pure=False)
            running[future] = index
            future.add_done_callback(finished.put)
        if not running:
            return
        with suppress(Empty):
            future = finished.get(timeout=SECONDS_BETWEEN_LOOKS)
            shards.write(index := running.pop(future), future.result())
            yield index
        threads = workers.threads()


def on_dask(shards: Shards, indices: list[int], address: Any) -> Generator[int, None, None]:
    """`address` is a scheduler's, or a client."""
    distributed = optional("distributed", "dask")
    with _connect(address) as client:
        try:
            yield from _solved_by(client, shards, indices)
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise InputError(
                f"the Dask cluster lost a shard ({error}). The same command resumes."
            ) from None
