"""Kernels that call each other, compiled together as one LLVM module.

numba would optimise each function on its own, and again within every caller above it. Here a kernel
is only typed, and is written into the module of the entry that reaches it, to be optimised once.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from numba import types
from numba.core import analysis, compiler, ir, ir_utils
from numba.core.registry import cpu_target
from numba.core.typed_passes import type_inference_stage
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from .lowering import call_written, written

F = TypeVar("F", bound=Callable[..., Any])
Constants = tuple[tuple[str, int], ...]


class Build(NamedTuple):
    """Fields that are constants in some compiled code, each by the end of its dotted path.

    Branches on them are left out, with the kernels that only those branches call.
    """

    name: str
    constants: Constants = ()
    entry_constants: Constants = ()
    """These are put in only after typing, which entries can therefore share."""


UNFOLDED = Build("any")
present_build = ContextVar("build", default=UNFOLDED)


def declare(function: Callable[..., Any], signature_of: Callable[..., Any]) -> None:
    """Tell numba a function's signature for given argument types; None where it has none."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], keywords: Any) -> Any:
            return signature_of(*arguments)

    infer_global(function, types.Function(Template))


def _is(value: Any, operation: str) -> bool:
    return isinstance(value, ir.Expr) and value.op == operation


def _folded(code: Any, value: Any, constants: dict[str, int]) -> Any:
    """An expression, with a field of the build or an index put in where it is a constant."""
    definition = partial(ir_utils.guard, ir_utils.get_definition, code)
    if _is(value, "getattr"):
        owner = definition(value.value)
        for path in (value.attr, f"{owner.attr if _is(owner, 'getattr') else ''}.{value.attr}"):
            if path in constants:
                return ir.Const(constants[path], value.loc)
    if _is(value, "getitem") and isinstance(index := definition(value.index), ir.Const):
        return ir.Expr.static_getitem(value.value, index.value, value.index, value.loc)
    return value


@cache
def _code_of(function: Callable[..., Any], constants: Constants) -> Any:
    """numba's IR of a kernel, for every width. It is not in SSA form: a name has one type."""
    code = compiler.run_frontend(function)
    for block in code.blocks.values():
        for assignment in block.find_insts(ir.Assign):
            assignment.value = _folded(code, assignment.value, dict(constants))
    code._definitions = ir_utils.build_definitions(code.blocks)
    analysis.dead_branch_prune(code, [types.Any] * code.arg_count)
    code._definitions = ir_utils.build_definitions(code.blocks)
    return code


@cache
class _Signatures:
    """numba's typing context, with a memory. It would try dozens of templates on every `a + b`.

    There is one for each set of constants, since a kernel's signature may depend on them.
    """

    def __init__(self, constants: Constants) -> None:
        context = cpu_target.typing_context
        self._signature_of = cache(partial(context.resolve_function_type, kws={}))
        self.resolve_getattr = cache(context.resolve_getattr)

    def __getattr__(self, name: str) -> Any:
        return getattr(cpu_target.typing_context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        assert not keywords, "kernels pass their arguments by position"
        return self._signature_of(function, tuple(arguments))


@cache
def _typed(function: Callable[..., Any], arguments: tuple[Any, ...], constants: Constants) -> Any:
    contexts = _Signatures(constants), cpu_target.target_context
    return type_inference_stage(*contexts, _code_of(function, constants), arguments, None)


def link(name: F, body: Callable[..., Any], inline: bool = False) -> F:
    """Have compiled code run `body` wherever it calls `name`."""

    def signature_of(*arguments: Any) -> Any:
        arguments = tuple(map(types.unliteral, arguments))
        return _typed(body, arguments, present_build.get().constants).return_type(*arguments)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _, constants, fixed_fields = present_build.get()
        code, typed = _code_of(body, constants), _typed(body, signature.args, constants)
        function = written(context, builder.module, code, typed, dict(fixed_fields), inline)
        return call_written(context, builder, function, signature, values)

    declare(name, signature_of)
    lower_builtin(name, types.VarArg(types.Any))(call)
    return name
