"""A law's statements as straight-line operations, in which each `if` is a select."""

import ast
from collections.abc import Sequence

from .expressions import Expressions
from .names import Assignments, Names
from .program import Law, Program, Value
from .refusals import not_in_the_language
from .syntax import LawError, statements_of

__all__ = ["Law", "LawError", "parse_law"]


def parse_law(text: str, parameters: Sequence[str], memory: Sequence[str]) -> Law:
    """Translate a law, given the names of its parameters and memory, or raise `LawError`."""
    program = Program()
    names = Names(program, parameters, memory)
    _Statements(program, names).translate(statements_of(text))
    return program.finish(text, names.results())


class _Statements:
    def __init__(self, program: Program, names: Names) -> None:
        self._program, self._names = program, names
        self._expressions = Expressions(program, names)

    def translate(self, statements: list[ast.stmt]) -> None:
        value_of = self._expressions.value_of
        for node in statements:
            self._program.line = node.lineno
            match node:
                case ast.Assign(targets, expression):
                    names = [*map(_name, targets)]
                    value = value_of(expression)
                    for name in names:
                        self._names.assign(name, value)
                case ast.AugAssign(target, operator, expression):
                    old, change = self._names.read(_name(target)), value_of(expression)
                    value = self._expressions.arithmetic(operator, old, change, node)
                    self._names.assign(_name(target), value)
                case ast.If(test, body, orelse):
                    condition = value_of(test)
                    if_true = self._branch(body, condition, holds=True)
                    if_false = self._branch(orelse, condition, holds=False)
                    self._names.merge(condition, if_true, if_false)
                case ast.Pass():
                    pass
                case _:
                    raise not_in_the_language(node, node.lineno)

    def _branch(self, statements: list[ast.stmt], condition: Value, holds: bool) -> Assignments:
        self._names.enter_branch()
        with self._program.only_if(condition, holds):
            self.translate(statements)
        return self._names.leave_branch()


def _name(target: ast.expr) -> ast.Name:
    if not isinstance(target, ast.Name):
        raise not_in_the_language(target, target.lineno)
    return target
