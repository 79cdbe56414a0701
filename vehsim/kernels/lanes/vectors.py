"""numba types over LLVM's vectors, with Python's operators, and a way to add primitives."""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model

from ..linking import declare

F = TypeVar("F", bound=Callable[..., Any])

DOUBLE, INT32, INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)


class Vector(types.Type):  # type: ignore[misc]
    """An LLVM vector of `width` floats or booleans."""

    def __init__(self, scalar: Any, width: int) -> None:
        self.scalar, self.width = scalar, width
        super().__init__(f"{scalar}x{width}")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if types.unliteral(other) == self.scalar else None


def real(width: int) -> Any:
    return types.float64 if width == 1 else Vector(types.float64, width)


def mask(width: int) -> Any:
    return types.boolean if width == 1 else Vector(types.boolean, width)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.scalar).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def splat(builder: Any, value: Any, kind: Any) -> Any:
    if not isinstance(kind, ir.VectorType):
        return value
    first = builder.insert_element(kind(ir.Undefined), value, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, kind.count)(None))


def _broadcast(context: Any, builder: Any, source: Any, target: Vector, value: Any) -> Any:
    value = context.cast(builder, value, source, target.scalar)
    return splat(builder, value, context.get_value_type(target))


def _constant(context: Any, builder: Any, vector: Vector, value: float) -> Any:
    return context.get_value_type(vector)(value)


lower_constant(Vector)(_constant)
lower_cast(types.Number, Vector)(_broadcast)
lower_cast(types.Boolean, Vector)(_broadcast)


def primitive(signature_of: Callable[..., Any], emit: Callable[..., Any]) -> Callable[[F], F]:
    """Compile a function straight to `emit(builder, *values)`, at no cost in compile time."""

    def decorate(function: F) -> F:
        declare(function, signature_of)
        lower_builtin(function, types.VarArg(types.Any))(_lowering(emit))
        return function

    return decorate


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, values: emit(builder, *values)


def widest(*arguments: Any) -> int:
    return max(getattr(argument, "width", 1) for argument in arguments)


def on_reals(*arguments: Any) -> Any:
    number = real(widest(*arguments))
    return number(*[number] * len(arguments))


def _operator(function: Any, operand: Any, result: Any, emit: Callable[..., Any]) -> None:
    def signature_of(*arguments: Any) -> Any:
        if any(isinstance(argument, Vector) for argument in arguments):
            width = widest(*arguments)
            return result(width)(*[operand(width)] * len(arguments))
        return None

    declare(function, signature_of)
    lower_builtin(function, Vector)(_lowering(emit))
    lower_builtin(function, Vector, Vector)(_lowering(emit))


def suffix(kind: Any) -> str:
    return f"v{kind.count}f64" if isinstance(kind, ir.VectorType) else "f64"


def call_intrinsic(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def intrinsic(name: str) -> Callable[..., Any]:
    return lambda builder, x, *rest: call_intrinsic(
        builder, f"llvm.{name}.{suffix(x.type)}", x.type, x, *rest
    )


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _form in (_name, f"i{_name}"):
        _operator(getattr(operator, _form), real, real, getattr(ir.IRBuilder, _instruction))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _operator(getattr(operator, _name), real, mask, _comparison(_symbol))
_operator(operator.neg, real, real, ir.IRBuilder.fneg)
_operator(abs, real, real, intrinsic("fabs"))
_operator(operator.and_, mask, mask, ir.IRBuilder.and_)
_operator(operator.or_, mask, mask, ir.IRBuilder.or_)
