"""A law's expressions as operations."""

import ast
import sys
from functools import partial, reduce
from itertools import pairwise

from ...declarations import law
from ...errors import suggestion
from .names import FUNCTIONS, Names
from .program import Program, Value
from .refusals import not_in_the_language
from .syntax import LawError

_ARITHMETIC = {
    ast.Add: law.ADD,
    ast.Sub: law.SUBTRACT,
    ast.Mult: law.MULTIPLY,
    ast.Div: law.DIVIDE,
    ast.FloorDiv: law.FLOOR_DIVIDE,
    ast.Mod: law.MODULO,
    ast.Pow: law.POWER,
}
_OF_ONE = {"abs": law.ABS, "sqrt": law.SQRT, "exp": law.EXP, "sin": law.SIN}
_OF_MANY = {"min": law.MIN, "max": law.MAX}


class Expressions:
    def __init__(self, program: Program, names: Names) -> None:
        self._program, self._names, self._emit = program, names, program.emit

    def value_of(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(int() | float() as number):
                if number > sys.float_info.max:
                    raise LawError("a number is too large. Keep it under 1e308.", node.lineno)
                return float(number)
            case ast.Name():
                return self._names.read(node)
            case ast.BinOp(left, operator, right):
                return self.arithmetic(operator, self.value_of(left), self.value_of(right), node)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value_of(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return self._emit(law.MULTIPLY, -1.0, self.value_of(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return self._emit(law.EQUAL, self.value_of(operand), 0.0)
            case ast.BoolOp():
                return self._short_circuit(node)
            case ast.Compare():
                return self._chain(node)
            case ast.IfExp(test, body, orelse):
                condition = self.value_of(test)
                with self._program.only_if(condition):
                    if_true = self.value_of(body)
                with self._program.only_if(condition, holds=False):
                    if_false = self.value_of(orelse)
                return self._emit(law.SELECT, condition, if_true, if_false)
            case ast.Call(ast.Name(name)):
                return self._call(name, node)
            case ast.Call(function):
                raise not_in_the_language(function, node.lineno)
        raise not_in_the_language(node, node.lineno)

    def arithmetic(
        self, operator: ast.operator, a: Value, b: Value, node: ast.expr | ast.stmt
    ) -> Value:
        code = _ARITHMETIC.get(type(operator))
        if code is None:
            raise not_in_the_language(operator, node.lineno)
        if code == law.POWER and not (isinstance(b, float) and b.is_integer()):
            raise LawError(
                "the exponent of ** must be a fixed whole number, as in x ** 2. For other powers, "
                "use sqrt, exp or interp.",
                node.lineno,
            )
        self._program.line = node.lineno
        return self._program.apply(code, a, b)

    def _short_circuit(self, node: ast.BoolOp) -> Value:
        is_and = isinstance(node.op, ast.And)
        result = self.value_of(node.values[0])
        for operand in node.values[1:]:
            with self._program.only_if(result, holds=is_and):
                value = self.value_of(operand)
            arms = (value, result) if is_and else (result, value)
            result = self._emit(law.SELECT, result, *arms)
        return result

    def _chain(self, node: ast.Compare) -> Value:
        left, right = self.value_of(node.left), self.value_of(node.comparators[0])
        result = self._compare(node.ops[0], left, right, node.lineno)
        for operator, operand in zip(node.ops[1:], node.comparators[1:], strict=True):
            with self._program.only_if(result):
                left, right = right, self.value_of(operand)
            holds = self._compare(operator, left, right, node.lineno)
            result = self._emit(law.MULTIPLY, result, holds)
        return result

    def _compare(self, operator: ast.cmpop, a: Value, b: Value, line: int) -> Value:
        match operator:
            case ast.Lt():
                return self._emit(law.LESS, a, b)
            case ast.Gt():
                return self._emit(law.LESS, b, a)
            case ast.LtE():
                return self._emit(law.LESS_OR_EQUAL, a, b)
            case ast.GtE():
                return self._emit(law.LESS_OR_EQUAL, b, a)
            case ast.Eq():
                return self._emit(law.EQUAL, a, b)
            case ast.NotEq():
                return self._emit(law.EQUAL, self._emit(law.EQUAL, a, b), 0.0)
        raise not_in_the_language(operator, line)

    def _call(self, name: str, node: ast.Call) -> Value:
        if name not in FUNCTIONS:
            raise LawError(
                f"{name} is not a function that a law can call. {suggestion(name, FUNCTIONS)}",
                node.lineno,
            )
        match name, None if node.keywords else node.args:
            case _, [x] if name in _OF_ONE:
                argument = self.value_of(x)
                self._program.line = node.lineno
                return self._program.apply(_OF_ONE[name], argument)
            case _, [_, _, *_] if name in _OF_MANY:
                return reduce(partial(self._emit, _OF_MANY[name]), map(self.value_of, node.args))
            case "clip", [_, _, _]:
                value, low, high = map(self.value_of, node.args)
                return self._emit(law.MIN, self._emit(law.MAX, value, low), high)
            case "interp", [x, ast.List(knots), ast.List(values)]:
                if not 0 < len(knots) == len(values):
                    raise LawError(
                        f"interp has {len(knots)} knots and {len(values)} values. Give it one "
                        "value for each knot, and at least one.",
                        node.lineno,
                    )
                return self._interp(
                    self.value_of(x), self._knots(knots), [*map(self.value_of, values)]
                )
        raise LawError(f"{name} has the wrong arguments. Write {FUNCTIONS[name]}.", node.lineno)

    def _knots(self, nodes: list[ast.expr]) -> list[float]:
        knots: list[float] = []
        for node in nodes:
            knot = self.value_of(node)
            if not isinstance(knot, float):
                raise LawError(
                    "interp's knots must be fixed numbers. To move them, shift or scale its x.",
                    node.lineno,
                )
            if knots and knot <= knots[-1]:
                raise LawError(
                    f"interp's knots must rise, but {knot:g} follows {knots[-1]:g}. Sort them, "
                    "and leave out repeats.",
                    node.lineno,
                )
            knots.append(knot)
        return knots

    def _interp(self, x: Value, knots: list[float], values: list[Value]) -> Value:
        """NumPy's arithmetic, with each piece taking over from its first knot on."""
        emit, result = self._emit, values[0]
        for (start, low), (end, high) in pairwise(zip(knots, values, strict=True)):
            slope = emit(law.DIVIDE, emit(law.SUBTRACT, high, low), end - start)
            piece = emit(law.ADD, emit(law.MULTIPLY, slope, emit(law.SUBTRACT, x, start)), low)
            result = emit(law.SELECT, emit(law.LESS, x, start), result, piece)
        return emit(law.SELECT, emit(law.LESS_OR_EQUAL, knots[-1], x), values[-1], result)
