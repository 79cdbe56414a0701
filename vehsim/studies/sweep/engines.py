"""Who solves the missing shards: local workers, or a Dask cluster."""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

from rich.filesize import decimal

from ...declarations.methods import COMPILED
from ...simulation.workers import granted_cores, in_parallel
from ..progress import progress_bar
from .dask_cluster import on_dask
from .shards import Shards

log = logging.getLogger("vehsim")


def _on_local_workers(
    shards: Shards, indices: list[int], workers: int | None
) -> Generator[int, None, None]:
    if indices:
        shards.plan.warm()
    return in_parallel(
        shards.solve_shard,
        ((index,) for index in indices),
        granted_cores() if workers is None else workers,
        shards.plan.method == COMPILED,
    )


@contextmanager
def solving(
    shards: Shards, indices: list[int], workers: int | None, dask: Any = None
) -> Iterator[Iterator[int]]:
    """Gives each shard's index once it is on the disk. They are begun in the order given."""
    size = decimal(shards.cases * shards.case_bytes)
    log.info(f"{shards.cases:,} cases on {shards.plan.method}, about {size}.")
    log.info(f"Running {len(indices):,} of {shards.count:,} shards.")
    engine = (
        _on_local_workers(shards, indices, workers)
        if dask is None
        else on_dask(shards, indices, dask)
    )
    with closing(engine), progress_bar(shards.cases_in(indices), "cases") as advance:

        def counted(index: int) -> int:
            advance(shards.cases_in([index]))
            return index

        yield map(counted, engine)
