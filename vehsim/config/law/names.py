"""The names that a law may use, and what each holds at the statement being read."""

import ast
import keyword
import unicodedata
from collections import ChainMap
from collections.abc import Sequence

from ...declarations.law import INPUTS, OUTPUTS, SELECT
from ...errors import suggestion
from .program import Program, Value
from .syntax import LawError

MOST_NAMES = 200

# How each function is called.
FUNCTIONS = {
    "abs": "abs(x)",
    "min": "min(a, b, ...)",
    "max": "max(a, b, ...)",
    "clip": "clip(x, low, high)",
    "sqrt": "sqrt(x)",
    "exp": "exp(x)",
    "sin": "sin(x)",
    "interp": "interp(x, [knots], [values])",
}

_INPUT, _OUTPUT, _FUNCTION = "an input", "an output", "a function"
_PARAMETER, _MEMORY = "a parameter", "a memory"

# None stands for a name that only some paths have set.
Assignments = dict[str, Value | None]


def _folded(name: str) -> str:
    """A name as Python's parser normalises it, and without case, like any key of a config."""
    return unicodedata.normalize("NFKC", name).lower()


class Names:
    def __init__(self, program: Program, parameters: Sequence[str], memory: Sequence[str]) -> None:
        if len(parameters) + len(memory) > MOST_NAMES:
            raise LawError(
                f"there are over the limit of {MOST_NAMES} parameters and memories. Write those "
                "that never change as numbers in the law."
            )
        self._program, self._memory = program, memory
        self._kinds = dict.fromkeys(INPUTS, _INPUT) | dict.fromkeys(OUTPUTS, _OUTPUT)
        self._kinds |= dict.fromkeys(FUNCTIONS, _FUNCTION)
        self._declared: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._values: ChainMap[str, Value | None] = ChainMap()
        self._last_set: dict[str, int] = {}
        for kind, names in (_PARAMETER, parameters), (_MEMORY, memory):
            for name in names:
                self._declare(name, kind)

    def _declare(self, name: str, kind: str) -> None:
        if not name.isidentifier():
            raise LawError(
                f"{name!r} cannot name {kind}. Use letters, digits and _, and begin with a letter."
            )
        folded = _folded(name)
        taken = self._kinds.get(self._declared.get(folded, folded))
        if taken or keyword.iskeyword(name):
            raise LawError(
                f"{name} cannot name {kind}, as it is already {taken or 'a word of Python'}. "
                "Rename it."
            )
        self._kinds[name], self._declared[folded] = kind, name
        self._values[name] = self._program.given(name)

    def _resolve(self, node: ast.Name) -> str:
        name = self._declared.get(_folded(node.id))
        if name is None:
            return node.id
        if (first := self._spellings.setdefault(name, node.id)) != node.id:
            raise LawError(
                f"{first} and {node.id} both mean {name}, {self._kinds[name]}, as a config's keys "
                "ignore case. Use one spelling, or rename one of them.",
                node.lineno,
            )
        return name

    def read(self, node: ast.Name) -> Value:
        name = self._resolve(node)
        kind = self._kinds.get(name)
        if kind == _INPUT:
            return self._program.given(name)
        if (value := self._values.get(name)) is not None:
            return value
        if kind == _FUNCTION:
            problem = f"is a function. Call it, as in {FUNCTIONS[name]}."
        elif kind == _OUTPUT:
            problem = "may be read before it is set. Set it first, or keep a copy in memory."
        elif name in self._last_set:
            problem = "may be read before it is set. Set it on every path, or list it in memory."
        else:
            hint = suggestion(name, [*INPUTS, *self._values])
            problem = f"is not an input, a parameter or a memory, and is not set above. {hint}"
        raise LawError(f"{node.id} {problem}", node.lineno)

    def assign(self, node: ast.Name, value: Value) -> None:
        name = self._resolve(node)
        if (kind := self._kinds.get(name)) in (_INPUT, _PARAMETER, _FUNCTION):
            remedy = "List it in memory instead" if kind == _PARAMETER else "Use another name"
            raise LawError(f"{node.id} is {kind}, which a law cannot set. {remedy}.", node.lineno)
        self._values[name], self._last_set[name] = value, node.lineno

    def enter_branch(self) -> None:
        self._values = self._values.new_child()

    def leave_branch(self) -> Assignments:
        assigned, self._values = dict(self._values.maps[0]), self._values.parents
        return assigned

    def merge(self, condition: Value, if_true: Assignments, if_false: Assignments) -> None:
        for name in if_true | if_false:
            before = self._values.get(name)
            a, b = if_true.get(name, before), if_false.get(name, before)
            if a is None or b is None:
                self._values[name] = None
            else:
                self._values[name] = self._program.emit(SELECT, condition, a, b)

    def results(self) -> dict[str, Value]:
        """Each output that the law sets, and each memory's next value."""
        outputs = [name for name in OUTPUTS if name in self._last_set]
        if not outputs:
            self._refuse_no_output()
        results = {}
        for name in *outputs, *self._memory:
            if (value := self._values[name]) is None:
                raise LawError(
                    f"{name} is set on some paths only. Add an else, or set it before the if.",
                    self._last_set[name],
                )
            results[name] = value
        return results

    def _refuse_no_output(self) -> None:
        message = f"the law sets no output. Set {' or '.join(OUTPUTS)}."
        for name, line in self._last_set.items():
            if (hint := suggestion(name, OUTPUTS)).endswith("?"):
                raise LawError(f"{message} It sets {name}. {hint}", line)
        raise LawError(message)
