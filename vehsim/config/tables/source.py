"""Where rows of text come from."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path

from .cells import Row

# The data must begin within this many lines and characters.
HEAD_LINES = 5_000
HEAD_CHARACTERS = 500_000
_COMMENT_MARK = re.compile(r"^\s*(?:#+|%+(?=\s*\w)|//)\s*")

NameTest = Callable[[str], bool]


class Source(ABC):
    path: Path
    head: list[Row]
    """The first rows, from which the layout is found."""
    delimiter = ""

    @abstractmethod
    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Every row from the first, with its line."""

    def headings(self, row: Row, width: int | None = None) -> list[str] | None:
        """A row as a heading for each of `width` columns, if it has them."""
        cells = [*map(uncommented, row.cells[:1]), *row.cells[1:]]
        return cells if len(cells) >= (width or 0) else None

    def is_cut_off(self) -> bool:
        """Whether the file stops within the row last given, as when a logger loses power."""
        return False


def uncommented(text: str) -> str:
    return _COMMENT_MARK.sub("", text)
