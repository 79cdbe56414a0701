"""Where rows of text come from."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path

from .block import Shape
from .cells import Row, filled_width

# The data must begin within this many lines and characters.
HEAD_LINES = 5_000
HEAD_CHARACTERS = 500_000
_COMMENT_MARK = re.compile(r"^\s*(?:#+|%+(?=\s*[\w(\[])|//)\s*")

NameTest = Callable[[str], bool]


class Source(ABC):
    path: Path
    head: list[Row]
    """The first rows, from which the layout is found."""
    delimiter = ""

    @abstractmethod
    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Every row from the first, with its line."""

    def headings(self, row: Row, shape: Shape | None = None) -> list[str] | None:
        """A row as a heading for each column of the data, if it has them."""
        cells = [*map(uncommented, row.cells[:1]), *row.cells[1:]]
        if shape is None:
            return cells
        # Empty cells that only line the names up would shift them.
        names = [cell for cell in cells if cell.strip()]
        if filled_width(cells) > shape.length == len(names):
            return names
        return cells if len(cells) >= shape.filled else None

    def is_cut_off(self) -> bool:
        """Whether the file stops within the row last given, as when a logger loses power."""
        return False


def uncommented(text: str) -> str:
    return _COMMENT_MARK.sub("", text)
