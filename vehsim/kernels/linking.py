"""Kernels that call each other, compiled together as one LLVM module.

numba would optimise each function on its own, and again within every caller above it. Here a kernel
is only typed, and is written into the module of the entry that reaches it, to be optimised once.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from numba import types
from numba.core import compiler, funcdesc, ir, ir_utils, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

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


def _is_read(value: Any) -> bool:
    return isinstance(value, ir.Expr) and value.op == "getattr"


@register_pass(mutates_CFG=False, analysis_only=False)
class _FoldBuild(FunctionPass):  # type: ignore[misc]
    _name = "vehsim_fold_build"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        code, constants = state.func_ir, dict(present_build.get().constants)
        for block in code.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                read = assignment.value
                if not _is_read(read):
                    continue
                owner = ir_utils.guard(ir_utils.get_definition, code, read.value)
                block_name = owner.attr if _is_read(owner) else ""
                for path in (read.attr, f"{block_name}.{read.attr}"):
                    if path in constants:
                        assignment.value = ir.Const(constants[path], read.loc)
        code._definitions = ir_utils.build_definitions(code.blocks)
        # The pipeline ends before lowering, so its state is its result.
        state.cr = state
        return False


class _Typing(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        manager = PassManager("vehsim")
        for stage in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            _FoldBuild,
            untyped_passes.DeadBranchPrune,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
        ):
            manager.add_pass(stage)
        manager.finalize()
        return [manager]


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
    flags = compiler.Flags()
    flags.nrt = True  # Only so that a kernel may return one of the arrays that it was given.
    pipeline = _Typing(*contexts, None, arguments, None, flags, {})
    return pipeline.compile_extra(function)


class _Writer(lowering.Lower):  # type: ignore[misc]
    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        for field, value in present_build.get().entry_constants:
            if _is_read(expression) and expression.attr == field:
                return self.context.get_constant(result_type, value)
        return super().lower_expr(result_type, expression)

    def lower_binop(self, result_type: Any, expression: Any, operator: Any) -> Any:
        """From the signature that typing found. numba would search for it up to four times more."""
        context, signature = self.context, self.fndesc.calltypes[expression]
        operands = [
            context.cast(self.builder, self.loadvar(operand.name), self.typeof(operand.name), kind)
            for operand, kind in zip((expression.lhs, expression.rhs), signature.args, strict=True)
        ]
        function = context.typing_context.resolve_value_type(operator)
        result = context.get_function(function, signature)(self.builder, operands)
        return context.cast(self.builder, result, signature.return_type, result_type)


def _written(context: Any, module: Any, typed: Any, inline: bool) -> Any:
    """A typed kernel's descriptor, once its code is in a module."""
    descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
        *(typed.func_ir, typed.typemap, typed.return_type, typed.calltypes),
        mangler=context.mangler,
        inline=inline,
        noalias=False,
        abi_tags=(),
    )
    if descriptor.mangled_name not in module.globals:
        library = context.active_code_library
        writer = _Writer(context, library, descriptor, typed.func_ir, typed.metadata)
        writer.module = module
        writer.lower_normal_function(descriptor)
        writer.function.linkage = "internal"
    return descriptor


def link(name: F, body: Callable[..., Any], inline: bool = False) -> F:
    """Have compiled code run `body` wherever it calls `name`."""

    def signature_of(*arguments: Any) -> Any:
        arguments = tuple(map(types.unliteral, arguments))
        return _typed(body, arguments, present_build.get().constants).return_type(*arguments)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = _typed(body, signature.args, present_build.get().constants)
        descriptor = _written(context, builder.module, typed, inline)
        return context.call_internal(builder, descriptor, signature, values)

    declare(name, signature_of)
    lower_builtin(name, types.VarArg(types.Any))(call)
    return name
