"""Eight float64 values as one value inside a kernel.

Studies have few rows, and LLVM's own vectoriser leaves short loops scalar. `Lanes` is an explicit vector that LLVM maps
to whatever registers the processor has. `+ - * /` work on it, and any argument may be a plain number.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

WIDTH = 8
Lanes = Any

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = LanesType()


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: LanesType) -> None:
        super().__init__(manager, lanes_type, _FLOATS)


def _widened(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    first = builder.insert_element(_FLOATS(None), context.cast(builder, value, kind, types.float64), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define_operator(function: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, keywords: Any) -> Any:
            return _LANES(*kinds) if _LANES in kinds else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return instruction(builder, *map(partial(_widened, context, builder), values, signature.args, strict=False))

    for pair in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        lower_builtin(function, *pair)(lower)


def _primitive(build: Callable[..., Any], result: Any = _LANES) -> Callable[..., Any]:
    """A function for kernels that compiles to the instructions that `build` emits."""

    def lower(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        values = cgutils.unpack_tuple(builder, packed[0])
        return build(builder, *map(partial(_widened, context, builder), values, signature.args[0], strict=False))

    return intrinsic(lambda typing, *kinds: (result(types.StarArgTuple.from_types(kinds)), lower))


def _llvm(name: str) -> Callable[..., Any]:
    def call(builder: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(arguments))
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64"), arguments)

    return call


def _each_lane(name: str) -> Callable[..., Any]:
    """A function of the C library that has no short series."""

    def call(builder: Any, lanes: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()])
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        for lane in map(ir.IntType(32), range(WIDTH)):
            lanes = builder.insert_element(lanes, builder.call(function, [builder.extract_element(lanes, lane)]), lane)
        return lanes

    return call


def _choice(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b, then, other: builder.select(builder.fcmp_ordered(comparison, a, b), then, other)


def _folded(combine: Callable[..., Any]) -> Callable[..., Any]:
    def fold(builder: Any, lanes: Any) -> Any:
        for distance in (4, 2, 1):
            partners = ir.VectorType(ir.IntType(32), WIDTH)([lane ^ distance for lane in range(WIDTH)])
            lanes = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return fold


def _power_of_two(builder: Any, exponent: Any) -> Any:
    # Adding 2**52 leaves a whole number in the low bits, without a conversion that is undefined for NaN.
    biased = builder.fadd(exponent, _FLOATS([2.0**_MANTISSA_BITS + _EXPONENT_BIAS] * WIDTH))
    return builder.bitcast(builder.shl(builder.bitcast(biased, _BITS), _BITS([_MANTISSA_BITS] * WIDTH)), _FLOATS)


def _exponent_of(builder: Any, positive: Any) -> Any:
    biased = builder.lshr(builder.bitcast(positive, _BITS), _BITS([_MANTISSA_BITS] * WIDTH))
    return builder.fsub(builder.sitofp(biased, _FLOATS), _FLOATS([float(_EXPONENT_BIAS)] * WIDTH))


for _operators, _instruction in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv, operator.itruediv), ir.IRBuilder.fdiv),
):
    for _operator in _operators:
        _define_operator(_operator, _instruction)

spread = _primitive(lambda builder, value: value)  # a number in every lane
fma = _primitive(_llvm("fma"))  # a*b + c, rounded once
sqrt = _primitive(_llvm("sqrt"))
magnitude = _primitive(_llvm("fabs"))
nearest_integer = _primitive(_llvm("rint"))
copy_sign = _primitive(_llvm("copysign"))
erf = _primitive(_each_lane("erf"))
if_less = _primitive(_choice("<"))  # (a, b, then, otherwise); NaN takes `otherwise`
if_equal = _primitive(_choice("=="))
power_of_two = _primitive(_power_of_two)  # for whole exponents within ±1022
exponent_of = _primitive(_exponent_of)  # floor(log2(x)) for a positive normal x
total = _primitive(_folded(ir.IRBuilder.fadd), types.float64)


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    row, column = (context.cast(builder, values[i], kinds[i], types.intp) for i in (1, 2))
    if context.enable_boundscheck:
        lines, width = cgutils.unpack_tuple(builder, array.shape)
        for index, size in ((row, lines), (column, width), (builder.add(column, column.type(WIDTH - 1)), width)):
            cgutils.do_boundscheck(context, builder, index, size)
            with cgutils.if_unlikely(builder, cgutils.is_neg_int(builder, index)):  # lanes do not wrap around
                context.call_conv.return_user_exc(builder, IndexError, ("index is negative",))
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    return builder.bitcast(builder.gep(array.data, [offset]), _FLOATS.as_pointer())


def _is_matrix(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float64, 2, "C")


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column:column + WIDTH]`"""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=8)

    return (_LANES(matrix, row, column), lower) if _is_matrix(matrix) else None


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`matrix[row, column:column + WIDTH] = lanes`"""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args, values)
        builder.store(_widened(context, builder, values[3], signature.args[3]), address, align=8)
        return context.get_dummy_value()

    return (types.none(matrix, row, column, lanes), lower) if _is_matrix(matrix) else None
