"""A law's text as a syntax tree of bounded size."""

import ast
import re
import textwrap
import warnings

from ...errors import InputError

MOST_CHARACTERS = 50_000
MOST_NESTING = 100

_TOO_DEEP = (
    f"the law is nested over the limit of {MOST_NESTING} deep, counting each elif and each "
    "operator of a chain. Split it into several statements."
)


class LawError(InputError):
    """A law is refused. `line` counts from 1, and is None if no one line is at fault."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def statements_of(text: str) -> list[ast.stmt]:
    if len(text) > MOST_CHARACTERS:
        raise LawError(f"the law is over the limit of {MOST_CHARACTERS:,} characters. Shorten it.")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    # Comments go first, so that one in the margin does not hide a uniform indent.
    code = textwrap.dedent(re.sub("#.*", "", text))
    # Python's parser gives no line for these.
    if stray := re.search("[\0\ud800-\udfff]", code):
        line = code.count("\n", 0, stray.start()) + 1
        raise LawError(f"{stray[0]!a} is not text. Save the law as UTF-8.", line)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except SyntaxError as error:
        raise LawError(
            f"{error.msg.rstrip('.')}. Write Python, with one statement on each line; in YAML, "
            "begin with `law: |`.",
            error.lineno or None,
        ) from None
    except (RecursionError, MemoryError):  # How the parser says that its own stack is full.
        raise LawError(_TOO_DEEP) from None
    _check_nesting(tree)
    return tree.body


def _check_nesting(tree: ast.Module) -> None:
    level: list[ast.AST] = [*tree.body]
    for _ in range(MOST_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if lines := [node.lineno for node in level if isinstance(node, ast.expr | ast.stmt)]:
        raise LawError(_TOO_DEEP, min(lines))
