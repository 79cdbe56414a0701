"""Rows from a text file, whatever stands between its cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..text.files import as_text
from .block import Shape
from .cells import VALUE, WORD, Row, kinds, weight
from .columns import LONGEST_HEADING, is_unit, split_heading
from .source import HEAD_CHARACTERS, HEAD_LINES, NameTest, Source, uncommented

# With one column the delimiter is the first of these, which leaves a decimal comma whole.
DELIMITERS = "\t;|, "
ENOUGH_LINES = 300
MOST_WORDS_IN_A_NAME = 10
_WORD = re.compile(r'"[^"]*"|(?:\([^()]*\)|\[[^][]*]|\S)+')


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _split(line: str, delimiter: str) -> list[str]:
    return next(_reader([line[: csv.field_size_limit()].rstrip("\n")], delimiter), [])


def _head_of(lines: Iterable[str]) -> Iterator[str]:
    """The first lines, as far as it takes to see plenty of data."""
    characters, data_seen = 0, 0.0
    for line in islice(lines, HEAD_LINES):
        yield line
        characters += len(line)
        if re.search(r"\d", line) and not re.search(r"[^\W\d]{3}", line):
            # A long line counts for several.
            data_seen += min(1 + len(line) / 200, 10)
        if characters > HEAD_CHARACTERS or data_seen > ENOUGH_LINES:
            return


def _delimiter_of_data(lines: list[str]) -> str:
    """Each line votes for the one that splits it into values best."""
    votes = Counter(DELIMITERS[0])
    for line in lines:
        ways = {mark: kinds(_split(line, mark)) for mark in DELIMITERS if mark in line}
        # Spaces are also found within cells, so more values by them count for nothing.
        scores = {
            mark: (WORD not in found, 0 if mark == " " else found.count(VALUE))
            for mark, found in ways.items()
            if len(found) > 1 and VALUE in found
        }
        if scores and not line.startswith("# "):
            best = max(scores, key=scores.__getitem__)
            votes[best] += 2 * weight(ways[best])
    return votes.most_common(1)[0][0]


def _delimiter_of_names(lines: list[str], is_name: NameTest) -> str | None:
    def score(mark: str) -> tuple[int, bool, int]:
        rows = (_split(uncommented(line), mark) for line in lines)
        return max(
            ((sum(map(is_name, row)), mark != " ", len(row)) for row in rows), default=(0, False, 0)
        )

    best = max(DELIMITERS, key=score)
    return best if score(best)[0] else None


def _is_bracket(heading: str, word: str) -> bool:
    return word.startswith(("(", "[")) and not heading.startswith(("(", "["))


def _lacks_unit(heading: str, _: str) -> bool:
    return not is_unit(split_heading(heading)[1])


def _joined(words: list[str], continues: Callable[[str, str], bool]) -> list[str]:
    headings = words[:1]
    for word in words[1:]:
        if continues(headings[-1][:LONGEST_HEADING], word):
            headings[-1] += f" {word}"
        else:
            headings.append(word)
    return headings


class TextSource(Source):
    def __init__(self, path: Path, content: bytes, is_name: NameTest | None = None) -> None:
        self.path, self._text = path, as_text(content, path)
        self.lines = lines = list(_head_of(self._text))
        if lines and len(lines[-1]) > HEAD_CHARACTERS:
            raise InputError(
                f"{path}:{len(lines)}: the line is past the limit of {HEAD_CHARACTERS:,} characters"
            )
        named = is_name and _delimiter_of_names(lines[:ENOUGH_LINES], is_name)
        self.delimiter = named or _delimiter_of_data(lines)
        self.head = [Row(*row) for row in takewhile(lambda row: row[0] <= len(lines), self.rows())]

    def _all_lines(self) -> Iterator[str]:
        self._text.seek(0)
        for line in self._text:
            self._last_line = line
            # A quote in a comment opens nothing.
            yield line.replace('"', "'") if line[:2] == "# " else line

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        reader, line = _reader(self._all_lines(), self.delimiter), 1
        try:
            for cells in reader:
                if reader.line_num > line and self._swallows_data(cells):
                    raise csv.Error
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"{self.path}:{line}: a cell runs on, as after a quote that is not closed"
            ) from None

    def _swallows_data(self, cells: list[str]) -> bool:
        inner = (line for cell in cells for line in cell.split("\n")[1:])
        return any(VALUE in kinds(line.split(self.delimiter)) for line in inner)

    def headings(self, row: Row, shape: Shape | None = None) -> list[str] | None:
        if self.delimiter != " " and (cells := super().headings(row, shape)):
            return cells
        line = uncommented(self.lines[row.line - 1]).strip()
        words = [word.strip('"') for word in _WORD.findall(line)]
        if shape is None:
            return _joined(words, _is_bracket)
        # The header may be written otherwise than the data, if it then fits exactly.
        ways = [_split(line, mark) for mark in DELIMITERS if mark not in (self.delimiter, " ")]
        by_spaces = self.delimiter == " " or len(row.cells) == 1
        if by_spaces and len(words) <= MOST_WORDS_IN_A_NAME * shape.filled:
            ways += [] if '"' in line else [re.split(r"\s{2,}", line)]
            ways += [_joined(words, _is_bracket), _joined(words, _lacks_unit)]
        # A row of units may begin with %, as a comment does.
        ways += [row.cells] if all(map(is_unit, row.cells)) else []
        return next((cells for cells in ways if len(cells) == shape.filled), None)

    def is_cut_off(self) -> bool:
        return not self._last_line.endswith("\n")
