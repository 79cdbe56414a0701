"""A typed kernel as LLVM code.

numba's own lowering gives twice as many instructions, which must all be printed, parsed and
optimised away. Kernels need none of them, since they neither raise nor count references.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils, funcdesc, lowering


def _start_counting(builder: Any, span: Any) -> Any:
    start, stop, step = cgutils.unpack_tuple(builder, span, 3)
    counter = cgutils.alloca_once_value(builder, start)
    # In the shape of numba's range iterator, whose last member is not needed.
    return cgutils.make_anonymous_struct(builder, (counter, stop, step, counter))


def _count_on(builder: Any, iterator: Any) -> Any:
    counter, stop, step = cgutils.unpack_tuple(builder, iterator, 3)
    index = builder.load(counter)
    builder.store(builder.add(index, step, flags=["nsw"]), counter)
    below, above = (builder.icmp_signed(side, index, stop) for side in "<>")
    goes_on = builder.select(cgutils.is_neg_int(builder, step), above, below)
    return cgutils.make_anonymous_struct(builder, (index, goes_on))


class _Writer(lowering.Lower):  # type: ignore[misc]
    fixed_fields: Mapping[str, int]

    def init(self) -> None:
        self._registers: dict[str, Any] = {}
        self._slot = cache(lambda name: self.alloca(name, self.typeof(name)))

    def _is_set_once(self, name: str) -> bool:
        return len(self.func_ir._definitions[name]) == 1

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if self._is_set_once(name):
            self._registers[name] = value
        else:
            self.builder.store(value, self._slot(name))

    def loadvar(self, name: str) -> Any:
        if self._is_set_once(name):
            return self._registers[name]
        return self.builder.load(self._slot(name))

    def _member(self, result_type: Any, whole: str, index: int, kind: Any) -> Any:
        member = self.builder.extract_value(self.loadvar(whole), index)
        return self.context.cast(self.builder, member, kind, result_type)

    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        operand = next((variable.name for variable in expression.list_vars()), "")
        match expression.op, self.fndesc.typemap.get(operand):
            case "getattr", _ if expression.attr in self.fixed_fields:
                return self.context.get_constant(result_type, self.fixed_fields[expression.attr])
            case "getiter", types.RangeType():
                return _start_counting(self.builder, self.loadvar(operand))
            case "iternext", types.RangeIteratorType():
                return _count_on(self.builder, self.loadvar(operand))
            case "pair_first", types.Pair(first_type=kind):
                return self._member(result_type, operand, 0, kind)
            case "pair_second", types.Pair(second_type=kind):
                return self._member(result_type, operand, 1, kind)
            case "static_getitem", types.BaseTuple(types=kinds):
                return self._member(result_type, operand, expression.index, kinds[expression.index])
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


def written(
    context: Any, module: Any, code: Any, typed: Any, fixed_fields: Mapping[str, int], inline: bool
) -> Any:
    """A kernel's function in a module. It is written there if it is not there yet."""
    descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
        *(code, typed.typemap, typed.return_type, typed.calltypes),
        mangler=context.mangler,
        inline=inline,
        noalias=False,
        abi_tags=(),
    )
    if descriptor.mangled_name not in module.globals:
        writer = _Writer(context, context.active_code_library, descriptor, code)
        writer.module, writer.fixed_fields = module, fixed_fields
        writer.lower_normal_function(descriptor)
        writer.function.linkage = "internal"
    return module.globals[descriptor.mangled_name]


def call_written(context: Any, builder: Any, function: Any, signature: Any, values: Any) -> Any:
    """numba's calling convention, with no look at the status that it returns."""
    result = cgutils.alloca_once(builder, function.args[0].type.pointee)
    exception = builder.function.args[1]
    arguments = context.get_arg_packer(signature.args).as_arguments(builder, values)
    builder.call(function, [result, exception, *arguments])
    return context.get_returned_value(builder, signature.return_type, builder.load(result))
