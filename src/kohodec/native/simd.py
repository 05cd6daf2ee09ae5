"""Vector instructions for kernels. Only compiled code may call these.

A vector comes from `load` or `splat` and supports `+ - * / & | ^ << >>` and comparisons, lane by
lane, with vectors of its own type or scalars. Lane counts must be constants. A shift count must
be less than the lane's width.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from kohodec.native.vector_type import (
    I32,
    VectorType,
    broadcast,
    call_llvm,
    common_vector,
    comparison,
    has_avx2,
    pick_lanes,
)

Vector: TypeAlias = Any
Operation: TypeAlias = Callable[..., Any]

#: For choosing sizes that suit this processor. No result may depend on it.
HAS_WIDE_REGISTERS = "+avx512f" in get_host_cpu_features()

_operation: Callable[[Operation], Operation] = intrinsic(prefer_literal=True)
_CORNER = types.UniTuple(types.intp, 2)


# Memory


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: VectorType) -> Any:
    """Emit a pointer to `array[index]`. Missing trailing indices are 0, and none wraps around."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    if isinstance(index_type, types.BaseTuple):
        given = list(zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True))
    else:
        given = [(args[1], index_type)]
    indices = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    indices += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(indices))
    shape = cgutils.unpack_tuple(builder, array.shape)
    offset = indices[0]
    for index, extent in zip(indices[1:], shape[1:], strict=True):
        offset = builder.add(builder.mul(offset, extent), index)
    if context.enable_boundscheck:
        end = builder.add(offset, offset.type(vector.lanes))
        before = builder.icmp_signed("<", offset, offset.type(0))
        with builder.if_then(builder.or_(before, builder.icmp_signed(">", end, array.nitems))):
            context.call_conv.return_user_exc(builder, IndexError, ("vector is out of bounds",))
    pointer = builder.gep(array.data, [offset])
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


def _load(array: Any, lanes: int, *arguments: Any) -> Any:
    if array.layout != "C":
        return None
    vector = VectorType(array.dtype, lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, vector), align=1)

    return vector(array, *arguments), emit


@_operation
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Read `lanes` neighbours from a C-contiguous array, from an index or a tuple of them."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    return _load(array, lanes.literal_value, index, lanes)


@_operation
def load_like(_: Any, array: Any, index: Any, like: Any) -> Any:
    """Read as many lanes as another vector has."""
    return _load(array, like.lanes, index, like)


@_operation
def load_row(_: Any, field: Any, index: Any) -> Any:
    """Read the whole last axis of a record's field, whose type knows its length."""
    return _load(field, field.shape[-1], index)


@_operation
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector into a C-contiguous array of its own dtype."""
    if array.layout != "C" or array.dtype != vector.dtype or not array.mutable:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    return types.none(array, index, vector), emit


def _square_rows(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Emit a pointer to each row of the square that the vector in `args[2]` stands for."""
    array, _, vector = signature.args
    row = VectorType(array.dtype, math.isqrt(vector.lanes))
    y, x = cgutils.unpack_tuple(builder, args[1])
    corners = [
        cgutils.pack_array(builder, [builder.add(y, y.type(i)), x]) for i in range(row.lanes)
    ]
    return [_address(context, builder, signature, (args[0], at), row) for at in corners]


@_operation
def load_square(_: Any, array: Any, corner: Any, like: Any) -> Any:
    """Read a square of a 2-D array, row by row, into as many lanes as `like` has."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [
            builder.load(at, align=1) for at in _square_rows(context, builder, signature, args)
        ]
        while len(parts) > 1:
            both = range(2 * parts[0].type.count)
            parts = [
                pick_lanes(builder, a, b, both)
                for a, b in zip(parts[::2], parts[1::2], strict=True)
            ]
        return parts[0]

    return VectorType(array.dtype, like.lanes)(array, _CORNER, like), emit


@_operation
def store_square(_: Any, array: Any, corner: Any, vector: Any) -> Any:
    """Write a vector into a square of a 2-D array, row by row."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rows = _square_rows(context, builder, signature, args)
        for i, at in enumerate(rows):
            lanes = range(i * len(rows), (i + 1) * len(rows))
            builder.store(pick_lanes(builder, args[2], args[2], lanes), at, align=1)

    return types.none(array, _CORNER, vector), emit


@_operation
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring the cache line of `array[index]` near."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = _address(context, builder, signature, args, VectorType(array.dtype, 1))
        pointer = builder.bitcast(pointer, cgutils.voidptr_t)
        call_llvm(builder, "prefetch.p0", ir.VoidType(), pointer, I32(0), I32(3), I32(1))

    return types.none(array, index), emit


# Making and converting


@_operation
def splat(_: Any, value: Any, dtype: Any, lanes: Any) -> Any:
    """Repeat a scalar: `splat(0, np.int32, 16)`."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = VectorType(dtype.instance_type, lanes.literal_value)
    return vector(value, dtype, lanes), lambda c, b, s, args: broadcast(
        c, b, args[0], value, vector
    )


@_operation
def splat_like(_: Any, value: Any, vector: Any) -> Any:
    """Repeat a scalar into a vector of the same type as another."""
    return vector(value, vector), lambda c, b, s, args: broadcast(c, b, args[0], value, vector)


@_operation
def lane_count(_: Any, vector: Any) -> Any:
    """Return the number of lanes. It is known when compiling, so a branch on it costs nothing."""
    return types.intp(vector), lambda c, b, s, args: c.get_constant(types.intp, vector.lanes)


@_operation
def lane_numbers(_: Any, vector: Any) -> Any:
    """Return 0, 1, 2, ... as a vector of the same type as another."""
    return vector(vector), lambda c, b, s, args: args[0].type(list(range(vector.lanes)))


@_operation
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """Cast each lane as C would. A float must fit its integer, and is rounded towards zero."""
    result = VectorType(dtype.dtype, vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrows = result.dtype.bitwidth < getattr(vector.dtype, "bitwidth", 1)
        if vector.is_float and result.is_float:
            cast = builder.fptrunc if narrows else builder.fpext
        elif vector.is_float:
            cast = builder.fptosi if result.is_signed else builder.fptoui
        elif result.is_float:
            cast = builder.sitofp if vector.is_signed else builder.uitofp
        else:
            cast = builder.trunc if narrows else builder.sext if vector.is_signed else builder.zext
        return cast(args[0], context.get_value_type(result))

    return result(vector, dtype), emit


@_operation
def reinterpret(_: Any, vector: Any, dtype: Any) -> Any:
    """See the same bits as lanes of another type, and so perhaps of another number."""
    element = dtype.instance_type
    result = VectorType(element, vector.lanes * vector.dtype.bitwidth // element.bitwidth)
    return result(vector, dtype), lambda c, b, s, args: b.bitcast(args[0], c.get_value_type(result))


# Moving lanes


@_operation
def lane(_: Any, vector: Any, index: Any) -> Any:
    """Return one lane as a scalar. The index must be in range."""
    return vector.dtype(vector, index), lambda c, b, s, args: b.extract_element(*args)


@_operation
def with_lane(_: Any, vector: Any, index: Any, value: Any) -> Any:
    """Return the vector with one lane replaced."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.insert_element(args[0], args[2], args[1])

    return vector(vector, index, vector.dtype), emit


def shuffler(order: Iterable[int] | Callable[[int], Iterable[int]]) -> Operation:
    """Make an operation `f(a, b)` that picks lanes of `a` followed by `b` in a fixed order.

    Call it at module level. `order` may be a function of the number of lanes in `a`.
    """
    fixed = [] if callable(order) else list(order)

    def shuffle(_: Any, first: Any, second: Any) -> Any:
        picks = list(order(first.lanes)) if callable(order) else fixed
        result = VectorType(first.dtype, len(picks))
        return result(first, first), lambda c, b, s, args: pick_lanes(b, args[0], args[1], picks)

    return _operation(shuffle)


join = shuffler(lambda lanes: range(2 * lanes))
interleave = shuffler(lambda lanes: (i // 2 + i % 2 * lanes for i in range(2 * lanes)))


@_operation
def take(_: Any, vector: Any, start: Any, count: Any, stride: Any) -> Any:
    """Return `count` lanes from `start` on, `stride` apart. All three must be constants."""
    if not all(isinstance(each, types.IntegerLiteral) for each in (start, count, stride)):
        return None
    picks = [start.literal_value + i * stride.literal_value for i in range(count.literal_value)]
    signature = VectorType(vector.dtype, len(picks))(vector, start, count, stride)
    return signature, lambda c, b, s, args: pick_lanes(b, args[0], args[0], picks)


# Lane by lane


def _lanewise(operands: tuple[Any, ...], emit_for: Callable[..., Any]) -> Any:
    """Type an operation on vectors of one type and scalars; `emit_for` sees only vectors."""
    vector = common_vector(*operands)
    if vector is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, operands, strict=True)
        return emit_for(builder, vector, *(broadcast(context, builder, *p, vector) for p in pairs))

    return vector(*operands), emit


def _preferring(relation: str) -> Callable[..., Any]:
    compare = comparison(relation)
    return lambda builder, vector, a, b: builder.select(compare(builder, vector, a, b), a, b)


def _calling(name: str) -> Callable[..., Any]:
    """Emit an LLVM intrinsic, where `{}` in its name stands for the lanes' signedness."""

    def emit(builder: Any, vector: VectorType, *values: Any) -> Any:
        full_name = f"{name.format('s' if vector.is_signed else 'u')}.{vector.suffix}"
        return call_llvm(builder, full_name, values[0].type, *values)

    return emit


@_operation
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _lanewise((a, b), _preferring("<"))


@_operation
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _lanewise((a, b), _preferring(">"))


@_operation
def add_saturated(_: Any, a: Any, b: Any) -> Any:
    return _lanewise((a, b), _calling("{}add.sat"))


@_operation
def subtract_saturated(_: Any, a: Any, b: Any) -> Any:
    return _lanewise((a, b), _calling("{}sub.sat"))


@_operation
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return `a * b + c` for floats. Its last bit depends on the machine: not for decoders."""
    return _lanewise((a, b, c), _calling("fmuladd"))


@_operation
def absolute(_: Any, a: Any) -> Any:
    def of_integers(builder: Any, vector: VectorType, value: Any) -> Any:
        return _calling("abs")(builder, vector, value, cgutils.false_bit)

    return _lanewise((a,), _calling("fabs") if a.is_float else of_integers)


@_operation
def multiply_high(_: Any, a: Any, b: Any) -> Any:
    """Return `a * b >> 16` for 16-bit lanes, computed without overflow."""

    def emit(builder: Any, vector: VectorType, left: Any, right: Any) -> Any:
        wide = ir.VectorType(I32, vector.lanes)
        widen = builder.sext if vector.is_signed else builder.zext
        product = builder.mul(widen(left, wide), widen(right, wide))
        return builder.trunc(builder.lshr(product, wide([16] * vector.lanes)), left.type)

    return _lanewise((a, b), emit)


@_operation
def select(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Return `chosen` where the mask is true and `otherwise` elsewhere; one may be a scalar."""
    vector = common_vector(chosen, otherwise)
    if vector is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = broadcast(context, builder, args[1], chosen, vector)
        second = broadcast(context, builder, args[2], otherwise, vector)
        return builder.select(args[0], first, second)

    return vector(mask, chosen, otherwise), emit


@_operation
def dot_pairs(_: Any, a: Any, b: Any) -> Any:
    """Return `a[2i] * b[2i] + a[2i + 1] * b[2i + 1]` of int16 lanes, as half as many int32."""
    if a != b or a.dtype != types.int16:
        return None
    result = VectorType(types.int32, a.lanes // 2)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.VectorType(I32, a.lanes)
        products = builder.mul(builder.sext(args[0], wide), builder.sext(args[1], wide))
        even, odd = (pick_lanes(builder, products, products, range(i, a.lanes, 2)) for i in (0, 1))
        return builder.add(even, odd)

    return result(a, b), emit


@_operation
def dot_byte_pairs(_: Any, a: Any, b: Any) -> Any:
    """Like `dot_pairs` for 32 uint8 times 32 int8 lanes, with the sums saturated to int16."""
    if (a, b) != (VectorType(types.uint8, 32), VectorType(types.int8, 32)):
        return None
    result = VectorType(types.int16, 16)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if has_avx2(context):  # LLVM does not find this instruction by itself.
            return call_llvm(builder, "x86.avx2.pmadd.ub.sw", context.get_value_type(result), *args)
        wide = ir.VectorType(ir.IntType(16), 32)
        products = builder.mul(builder.zext(args[0], wide), builder.sext(args[1], wide))
        even, odd = (pick_lanes(builder, products, products, range(i, 32, 2)) for i in (0, 1))
        return _calling("sadd.sat")(builder, result, even, odd)

    return result(a, b), emit


# Across lanes


def _reduction(vector: VectorType, of_integers: str, of_floats: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = args[0].type.element
        if not vector.is_float:
            name = of_integers.format("s" if vector.is_signed else "u")
            return call_llvm(builder, f"vector.reduce.{name}.{vector.suffix}", element, args[0])
        start = [element(0)] if of_floats == "fadd" else []
        name = f"vector.reduce.{of_floats}.{vector.suffix}"
        return call_llvm(builder, name, element, *start, args[0], fastmath=("fast",))

    return vector.dtype(vector), emit


@_operation
def total(_: Any, vector: Any) -> Any:
    """Sum the lanes, in their own type. The order of a float sum depends on the machine."""
    return _reduction(vector, "add", "fadd")


@_operation
def running_total(_: Any, vector: Any) -> Any:
    """Return in each integer lane the sum of the lanes up to it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, lanes = args[0], vector.lanes
        for distance in (1 << i for i in range((lanes - 1).bit_length())):
            order = range(lanes - distance, 2 * lanes - distance)
            sums = builder.add(sums, pick_lanes(builder, sums.type(None), sums, order))
        return sums

    return vector(vector), emit


@_operation
def least(_: Any, vector: Any) -> Any:
    return _reduction(vector, "{}min", "fmin")


@_operation
def greatest(_: Any, vector: Any) -> Any:
    return _reduction(vector, "{}max", "fmax")


@_operation
def count_true(_: Any, mask: Any) -> Any:
    """Count the true lanes of a comparison between 16-bit lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = args[0]
        if mask.lanes == 32:  # The order in which AVX2 packs them, so it need not sort them.
            order = (start + i for start in (0, 16, 8, 24) for i in range(8))
            lanes = pick_lanes(builder, lanes, lanes, order)
        bits = builder.bitcast(lanes, ir.IntType(mask.lanes))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.int64(mask), emit


@_operation
def mask_bits(_: Any, mask: Any) -> Any:
    """Pack up to 64 boolean lanes into an int64, lane 0 lowest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return types.int64(mask), emit
