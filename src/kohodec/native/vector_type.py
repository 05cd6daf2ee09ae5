"""Teaches Numba a vector value: a fixed number of lanes, held in registers, with operators.

The code is portable LLVM, which picks each machine's instructions, and integer results are the
same everywhere. Integer lanes wrap on overflow. A scalar operand is cast and repeated.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

I32 = ir.IntType(32)


class VectorType(types.Type):
    """The Numba type of `lanes` numbers of one `dtype`. Comparisons give boolean lanes."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype = dtype
        self.lanes = lanes
        super().__init__(name=f"Vector({dtype}x{lanes})")

    @property
    def is_float(self) -> bool:
        return isinstance(self.dtype, types.Float)

    @property
    def is_signed(self) -> bool:
        return bool(getattr(self.dtype, "signed", False))

    @property
    def suffix(self) -> str:
        """How LLVM spells this type in the name of an intrinsic."""
        return f"v{self.lanes}{'f' if self.is_float else 'i'}{getattr(self.dtype, 'bitwidth', 1)}"


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def pick_lanes(builder: Any, first: Any, second: Any, order: Any) -> Any:
    """Emit a shuffle of two LLVM vectors by a constant sequence of lane numbers."""
    lanes = [int(lane) for lane in order]
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def broadcast(context: Any, builder: Any, value: Any, given: Any, wanted: VectorType) -> Any:
    """Emit `value` as the vector type `wanted`, repeating it if it is a scalar."""
    if isinstance(given, VectorType):
        return value
    scalar = context.cast(builder, value, given, wanted.dtype)
    single = builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, I32(0))
    return pick_lanes(builder, single, single, [0] * wanted.lanes)


def common_vector(*operands: Any) -> VectorType | None:
    """Return the one vector type among operands that are otherwise scalars."""
    others = {each for each in operands if not isinstance(each, types.Number | types.Boolean)}
    only = others.pop() if len(others) == 1 else None
    return only if isinstance(only, VectorType) else None


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    """Emit a call of the LLVM intrinsic `llvm.<name>`."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments, **options)


def has_avx2(context: Any) -> bool:
    _, _, features = context.codegen().magic_tuple()
    return "+avx2" in features.split(",")


Emitter = Callable[[Any, VectorType, Any, Any], Any]


def _define_operator(symbol: Any, emit: Emitter, compares: bool = False) -> None:
    @infer_global(symbol)
    class Typing(AbstractTemplate):
        def generic(self, args: tuple[Any, ...], kws: Any) -> Any:
            vector = common_vector(*args)
            if vector is None:
                return None
            result = VectorType(types.boolean, vector.lanes) if compares else vector
            return result(*map(types.unliteral, args))

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = common_vector(*signature.args)
        assert vector is not None
        left, right = (
            broadcast(context, builder, value, given, vector)
            for value, given in zip(args, signature.args, strict=True)
        )
        return emit(builder, vector, left, right)

    lower_builtin(symbol, VectorType, VectorType)(lower)
    for scalar in (types.Number, types.Boolean):
        lower_builtin(symbol, VectorType, scalar)(lower)
        lower_builtin(symbol, scalar, VectorType)(lower)


def _arithmetic(signed: str, unsigned: str, floating: str) -> Emitter:
    def emit(builder: Any, vector: VectorType, left: Any, right: Any) -> Any:
        name = floating if vector.is_float else signed if vector.is_signed else unsigned
        return getattr(builder, name)(left, right)

    return emit


def comparison(relation: str) -> Emitter:
    def emit(builder: Any, vector: VectorType, left: Any, right: Any) -> Any:
        if vector.is_float:
            return builder.fcmp_ordered(relation, left, right)
        compare = builder.icmp_signed if vector.is_signed else builder.icmp_unsigned
        return compare(relation, left, right)

    return emit


# Each operator's instruction for signed, unsigned and float lanes.
_INSTRUCTIONS = {
    "add": ("add", "add", "fadd"),
    "sub": ("sub", "sub", "fsub"),
    "mul": ("mul", "mul", "fmul"),
    "truediv": ("", "", "fdiv"),
    "and": ("and_", "and_", ""),
    "or": ("or_", "or_", ""),
    "xor": ("xor", "xor", ""),
    "lshift": ("shl", "shl", ""),
    "rshift": ("ashr", "lshr", ""),
}
_RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}

for _name, _instructions in _INSTRUCTIONS.items():
    _define_operator(getattr(operator, f"__{_name}__"), _arithmetic(*_instructions))
    _define_operator(getattr(operator, f"__i{_name}__"), _arithmetic(*_instructions))
for _name, _relation in _RELATIONS.items():
    _define_operator(getattr(operator, _name), comparison(_relation), compares=True)
