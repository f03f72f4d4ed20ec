"""Eight numbers at a time, as LLVM vectors.

The rows of a QAP and the routes of a VRP are a few vectors long, so the checks and tails of an
auto-vectorised loop cost more than its body. These vectors take their type from the array.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from neuhh.search.arrays import Numbers
from neuhh.search.compiling import kernel

LANES = 8
_ALIGNMENT = 64
_INDEX = ir.IntType(32)


def padded(count: int) -> int:
    """Round up to whole vectors."""
    return -(-count // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Numbers:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _ALIGNMENT, np.uint8)
    skip = -raw.ctypes.data % _ALIGNMENT
    return raw[skip : skip + size].view(dtype).reshape(shape)


class VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.is_real = dtype, isinstance(dtype, types.Float)
        super().__init__(f"Vector({dtype})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        item = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(item, LANES))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    start = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = context.get_value_type(VectorType(kind.dtype))
    return builder.bitcast(builder.gep(array.data, [start], inbounds=True), vector.as_pointer())


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, LANES)(lanes))


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(ir.Undefined)
    return _pick(builder, builder.insert_element(empty, value, _INDEX(0)), [0] * LANES)


def _call(builder: Any, name: str, values: Any) -> Any:
    kind = ir.FunctionType(values[0].type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _less(builder: Any, kind: VectorType, first: Any, second: Any) -> Any:
    return (builder.fcmp_ordered if kind.is_real else builder.icmp_signed)("<", first, second)


def _smaller(builder: Any, kind: VectorType, first: Any, second: Any) -> Any:
    return builder.select(_less(builder, kind, first, second), first, second)


@intrinsic
def load(typing_context: Any, array: Any, start: Any) -> Any:
    """`load(array, start)`: the vector at a flat index of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return VectorType(array.dtype)(array, start), generate


@intrinsic
def store(typing_context: Any, array: Any, start: Any, vector: Any) -> Any:
    """`store(array, start, vector)`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.none(array, start, vector), generate


@intrinsic
def _set_lane(typing_context: Any, vector: Any, lane: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.insert_element(values[0], values[2], values[1])

    return vector(vector, lane, vector.dtype), generate


@intrinsic
def repeat(typing_context: Any, number: Any) -> Any:
    """`repeat(number)`: that number in every lane."""
    return VectorType(number)(number), lambda _, builder, __, values: _repeat(builder, values[0])


@intrinsic
def smaller(typing_context: Any, first: Any, second: Any) -> Any:
    """`smaller(first, second)`: the lesser of each pair of lanes."""
    return first(first, second), lambda _, builder, __, values: _smaller(builder, first, *values)


@intrinsic
def larger(typing_context: Any, first: Any, second: Any) -> Any:
    """`larger(first, second)`: the greater of each pair of lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(_less(builder, first, *values[::-1]), *values)

    return first(first, second), generate


@intrinsic
def if_less(typing_context: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    """`if_less(first, second, then, otherwise)`: lane by lane; `otherwise` where one is NaN."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(_less(builder, first, *values[:2]), *values[2:])

    return then(first, second, then, otherwise), generate


@intrinsic
def count_less(typing_context: Any, first: Any, second: Any) -> Any:
    """`count_less(first, second)`: the number of lanes in which `first` is the lesser."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.bitcast(_less(builder, first, *values), ir.IntType(LANES))
        return builder.ctpop(builder.zext(mask, ir.IntType(64)))

    return types.int64(first, second), generate


@intrinsic
def counting(typing_context: Any, start: Any) -> Any:
    """`counting(start)`: the int32 vector of `start`, `start + 1` and so on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        starts = _repeat(builder, context.cast(builder, values[0], start, types.int32))
        return builder.add(starts, starts.type(list(range(LANES))))

    return VectorType(types.int32)(start), generate


@intrinsic
def bits(typing_context: Any, vector: Any) -> Any:
    """`bits(vector)`: float32 lanes read as int32, which keeps the order of positive numbers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], ir.VectorType(_INDEX, LANES))

    return VectorType(types.int32)(VectorType(types.float32)), generate


@intrinsic
def look_up(typing_context: Any, table: Any, indices: Any) -> Any:
    """`look_up(table, indices)`: the lanes of a float32 `table` that `indices` name."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "+avx2" in context.codegen().magic_tuple()[2]:  # one instruction, which LLVM misses
            return _call(builder, "llvm.x86.avx2.permps", values)
        found = values[0]
        for lane in map(_INDEX, range(LANES)):
            number = builder.extract_element(values[0], builder.extract_element(values[1], lane))
            found = builder.insert_element(found, number, lane)
        return found

    return table(table, indices), generate


def _real_function(name: str) -> Any:
    @intrinsic
    def compute(typing_context: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _call(builder, f"llvm.{name}.v{LANES}f{vector.dtype.bitwidth}", values)

        return vector(vector), generate

    return compute


square_root, floor = _real_function("sqrt"), _real_function("floor")


@intrinsic
def least(typing_context: Any, vector: Any) -> Any:
    """`least(vector)`: its smallest lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        folded = values[0]
        for step in (4, 2, 1):
            partner = _pick(builder, folded, [lane ^ step for lane in range(LANES)])
            folded = _smaller(builder, vector, folded, partner)
        return builder.extract_element(folded, _INDEX(0))

    return vector.dtype(vector), generate


@intrinsic
def splice(typing_context: Any, head: Any, count: Any, tail: Any) -> Any:
    """`splice(head, count, tail)`: the first `count` lanes of `head`, and the rest of `tail`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        limit = _repeat(builder, context.cast(builder, values[1], count, types.int32))
        in_head = builder.icmp_signed("<", limit.type(list(range(LANES))), limit)
        return builder.select(in_head, values[0], values[2])

    return head(head, count, tail), generate


def _define_arithmetic(function: Any, instruction: str) -> None:
    @intrinsic
    def compute(typing_context: Any, first: Any, second: Any) -> Any:
        name = "f" * first.is_real + instruction
        return first(first, second), lambda _, builder, __, values: getattr(builder, name)(*values)

    @overload(function)
    def _for_vectors(first, second):  # type: ignore[no-untyped-def]  # numba compares signatures
        if isinstance(first, VectorType) and first == second:
            return lambda first, second: compute(first, second)


_define_arithmetic(operator.add, "add")
_define_arithmetic(operator.iadd, "add")
_define_arithmetic(operator.sub, "sub")
_define_arithmetic(operator.mul, "mul")
_define_arithmetic(operator.and_, "and_")
_define_arithmetic(operator.or_, "or_")


@kernel(forceinline=True)
def gather(row: Numbers, indices: Numbers, start: int) -> Any:
    """Return the vector of `row[indices[start + lane]]`."""
    vector = repeat(row[0])
    for lane in range(LANES):
        vector = _set_lane(vector, lane, row[np.uint64(np.int64(indices[np.uint64(start + lane)]))])
    return vector


@kernel(forceinline=True)
def load_column(matrix: Numbers, start: int, column: int) -> Any:
    """Return the vector of `matrix[start + lane, column]`."""
    vector = repeat(matrix[0, 0])
    for lane in range(LANES):
        vector = _set_lane(vector, lane, matrix[np.uint64(start + lane), np.uint64(column)])
    return vector
