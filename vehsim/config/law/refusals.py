"""What to tell someone who writes the Python that a law leaves out."""

import ast

from .names import FUNCTIONS
from .syntax import LawError

_BY_NAME = f"Call {', '.join(FUNCTIONS)} by their bare names."
_ONE_NUMBER = "Give each number a name and a statement of its own."

_ADVICE: list[tuple[tuple[type[ast.AST], ...], str, str]] = [
    ((ast.Import, ast.ImportFrom), "import", _BY_NAME),
    ((ast.Attribute,), "a dotted name", _BY_NAME),
    ((ast.For, ast.While), "a loop", "The law runs once a sample; keep running totals in memory."),
    ((ast.FunctionDef, ast.Lambda), "defining a function", "Write only its body."),
    ((ast.Return,), "return", "Assign to torque or rear_brake."),
    ((ast.Global, ast.Nonlocal), "global", "List the name in memory."),
    ((ast.AnnAssign,), "a type annotation", "Write name = value."),
    ((ast.NamedExpr,), ":=", "Assign in a statement of its own."),
    ((ast.Expr,), "a value on its own", "Assign it to a name, or begin a comment with #."),
    ((ast.Constant, ast.JoinedStr), "a value that is not a real number", "Use a number."),
    ((ast.List, ast.Subscript), "a list", f"For a table, use {FUNCTIONS['interp']}."),
    ((ast.Tuple,), "a tuple", f"{_ONE_NUMBER} Write decimals with a point."),
    ((ast.Dict, ast.Set, ast.Starred), "a collection", _ONE_NUMBER),
    ((ast.BitXor,), "^", "For a power, write **."),
    ((ast.BitAnd, ast.BitOr, ast.UnaryOp), "a bitwise operator", "Use `and`, `or` or `not`."),
    ((ast.LShift, ast.RShift, ast.MatMult), "this operator", "Use + - * / // % or **."),
    ((ast.Is, ast.IsNot, ast.In, ast.NotIn), "a test with `is` or `in`", "Use == or !=."),
]


def not_in_the_language(node: ast.AST, line: int) -> LawError:
    for kinds, what, remedy in _ADVICE:
        if isinstance(node, kinds):
            return LawError(f"{what} is not allowed in a law. {remedy}", line)
    what = "statement" if isinstance(node, ast.stmt) else "expression"
    return LawError(
        f"this kind of {what} is not allowed in a law. Use assignments, if, arithmetic, "
        f"comparisons and {', '.join(FUNCTIONS)}.",
        line,
    )
