"""Results in the formats of other programs: CSV, Excel and MATLAB."""

from collections.abc import Iterable

from .tables import Result, tables_of
from .text import Block, in_blocks, write_csv

__all__ = ["in_blocks", "write_csv"]


def blocks_of(result: Result) -> Iterable[Block]:
    return tables_of(result, False)[-1].blocks


def signal_blocks(result: Result) -> Iterable[Block]:
    return tables_of(result, True)[-1].blocks
