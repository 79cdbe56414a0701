"""Blocks of named values in memory, which kernels read and write as attributes.

Each field is a row of LANES floats. A kernel sees a block either across its lanes, so that a
`float` field is a vector, or through one lane. An `int` or `bool` field is always one value: across
lanes it is the first lane's, which suits structure that a batch shares.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, get_args

import numpy as np
from numba import types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, models, register_model

from ...declarations.block import Array, Column, fields, is_block
from ..linking import declare
from .primitives import LANES, array_data
from .vectors import DOUBLE, INT64, primitive, real

B = TypeVar("B")

Cells = Annotated[list[float], 0]

# Rows start on a multiple of this many bytes, so any lane's address gives the first lane's.
ROW_BYTES = 8 * LANES


def _list_parts(annotation: Any) -> tuple[Any, int]:
    """The element and length of an `Annotated[list[element], length]`."""
    list_of, length = get_args(annotation)
    return get_args(list_of)[0], length


@cache
def rows_in(annotation: Any) -> int:
    if annotation is str:
        return 0
    if is_block(annotation):
        return sum(map(rows_in, fields(annotation).values()))
    if get_args(annotation):
        element, length = _list_parts(annotation)
        return length * rows_in(element)
    return 1


@cache
def _locate(annotation: Any, name: str) -> tuple[int, Any]:
    """The first row and the annotation of a block's field, or of a list's element."""
    if name.isdigit():
        element = _list_parts(annotation)[0]
        return int(name) * rows_in(element), element
    members = fields(annotation)
    earlier = list(members.values())[: list(members).index(name)]
    return sum(map(rows_in, earlier)), members[name]


def row_of(block: type, path: str) -> int:
    """The row of a dotted path such as `car.vehicle.mass` or `levels.2.level`."""
    row, annotation = 0, block
    for name in path.split("."):
        offset, annotation = _locate(annotation, name)
        row += offset
    return row


def allocate(template: Array, tail: Array | None = None) -> Array:
    """Memory with `template` in every lane, and after it `tail`, for columns to point into."""
    size = template.size * LANES
    total = size + (0 if tail is None else tail.size)
    spare = np.empty(total + ROW_BYTES // 8)
    start = -spare.ctypes.data % ROW_BYTES // 8
    memory = spare[start : start + total]
    memory[:size].reshape(-1, LANES)[:] = template[:, None]
    memory[size:] = tail
    return memory


def column_offset(row: int, template_size: int, start: int) -> int:
    """What the Column field in `row` holds, to point at `tail[start]`."""
    return (template_size - row) * LANES + start


class View(types.Type):  # type: ignore[misc]
    """A pointer to a block or a list, seen `width` lanes at a time."""

    def __init__(self, annotation: Any, width: int) -> None:
        self.annotation, self.lanes = annotation, width
        super().__init__(f"{annotation.__name__ if is_block(annotation) else annotation}x{width}")


@register_model(View)
class _ViewModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, view: View) -> None:
        super().__init__(manager, view, DOUBLE.as_pointer())


def _type_of(annotation: Any, width: int) -> Any:
    plain = {float: real(width), int: types.int64, bool: types.boolean}
    if annotation is Column:
        return types.CPointer(types.float64)
    return plain.get(annotation) or View(annotation, width)


def _read(context: Any, builder: Any, address: Any, annotation: Any, width: int) -> Any:
    kind = _type_of(annotation, width)
    if isinstance(kind, View):
        return address
    if annotation is float:
        return builder.load(builder.bitcast(address, _pointer_to(context, kind)), align=8)
    value = builder.load(address)
    if annotation is Column:
        first_lane = builder.and_(builder.ptrtoint(address, INT64), INT64(-ROW_BYTES))
        return builder.gep(
            builder.inttoptr(first_lane, address.type), [builder.fptosi(value, INT64)]
        )
    return context.cast(builder, value, types.float64, kind)


def _write(context: Any, builder: Any, address: Any, value: Any, source: Any, width: int) -> Any:
    value = context.cast(builder, value, source, real(width))
    builder.store(value, builder.bitcast(address, _pointer_to(context, real(width))), align=8)
    return context.get_dummy_value()


def _pointer_to(context: Any, kind: Any) -> Any:
    return context.get_value_type(kind).as_pointer()


def _field(builder: Any, view: View, pointer: Any, name: str) -> tuple[Any, Any]:
    row, annotation = _locate(view.annotation, name)
    return builder.gep(pointer, [INT64(row * LANES)], inbounds=True), annotation


def _element(builder: Any, view: View, pointer: Any, index: Any) -> tuple[Any, Any]:
    element = _list_parts(view.annotation)[0]
    offset = builder.mul(index, INT64(rows_in(element) * LANES))
    return builder.gep(pointer, [offset], inbounds=True), element


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = View

    def generic_resolve(self, view: View, name: str) -> Any:
        return _type_of(fields(view.annotation)[name], view.lanes)


@lower_getattr_generic(View)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, view: View, pointer: Any, name: str) -> Any:
    return _read(context, builder, *_field(builder, view, pointer, name), view.lanes)


@lower_setattr_generic(View)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> Any:
    view, source = signature.args
    address, _ = _field(builder, view, values[0], name)
    return _write(context, builder, address, values[1], source, view.lanes)


def _element_type(view: View) -> Any:
    return _type_of(_list_parts(view.annotation)[0], view.lanes)


def _getting(view: Any, index: Any) -> Any:
    return _element_type(view)(view, types.int64) if isinstance(view, View) else None


def _setting(view: Any, index: Any, value: Any) -> Any:
    return types.none(view, types.int64, _element_type(view)) if isinstance(view, View) else None


declare(operator.getitem, _getting)
declare(operator.setitem, _setting)


@lower_builtin(operator.getitem, View, types.Integer)  # type: ignore[untyped-decorator]
def _get_element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    view = signature.args[0]
    return _read(context, builder, *_element(builder, view, *values), view.lanes)


@lower_builtin(operator.setitem, View, types.Integer, types.Any)  # type: ignore[untyped-decorator]
def _set_element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    view, _, source = signature.args
    address, _ = _element(builder, view, *values[:2])
    return _write(context, builder, address, values[2], source, view.lanes)


def viewer(block: type[B], width: int) -> Callable[[Array], B]:
    """A primitive that sees memory from `allocate` as a block."""

    @primitive(lambda memory: View(block, width)(memory), array_data)
    def view(memory: Array) -> B:
        raise NotImplementedError("only kernels view memory")

    return view


def member(block: Any) -> Callable[[object, int], Any]:
    """A primitive that sees the block or list which starts at a given row of another."""

    @primitive(
        lambda outer, _: View(block, outer.lanes)(outer, types.int64),
        lambda builder, pointer, row: builder.gep(pointer, [builder.mul(row, INT64(LANES))]),
    )
    def view(outer: object, row: int) -> Any:
        raise NotImplementedError("only kernels view memory")

    return view


@primitive(
    lambda view, _: View(view.annotation, 1)(view, types.int64),
    lambda builder, pointer, index: builder.gep(pointer, [index]),
)
def lane(block: B, index: int) -> B:
    """A block seen through one of its lanes."""
    return block


@primitive(lambda view: View(Cells, view.lanes)(view), lambda builder, pointer: pointer)
def cells(block: object) -> list[float]:
    """A block's rows by number, for code that treats them all alike."""
    raise NotImplementedError("only kernels view memory")


cells_from: Callable[[object, int], list[float]] = member(Cells)
