"""Results in the formats of other programs: CSV, Excel and MATLAB."""

from .text import in_blocks, write_csv

__all__ = ["in_blocks", "write_csv"]
