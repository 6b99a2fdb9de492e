"""Each operator's value and slope on eight rows at once, and the compiled choice among them by code."""

import math
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lawseeker.formula import elementary
from lawseeker.formula import operators as op
from lawseeker.formula.compiler import inlined
from lawseeker.formula.elementary import TWO_OVER_ROOT_PI
from lawseeker.formula.lanes import copy_sign, erf, if_equal, if_less, magnitude, spread, sqrt


class Kernel(NamedTuple):
    value: Callable[..., Any]  # of the arguments
    slope: Callable[..., Any]  # of the arguments and the value y; one for each, if there are several


KERNELS = {
    op.ADD: Kernel(lambda a, b: a + b, lambda a, b, y: (spread(1.0), spread(1.0))),
    op.SUBTRACT: Kernel(lambda a, b: a - b, lambda a, b, y: (spread(1.0), spread(-1.0))),
    op.MULTIPLY: Kernel(lambda a, b: a * b, lambda a, b, y: (b, a)),
    op.DIVIDE: Kernel(lambda a, b: a / b, lambda a, b, y: (1.0 / b, -1.0 * y * (1.0 / b))),
    op.POWER: Kernel(
        elementary.power,
        lambda a, b, y: (
            if_equal(a, 0.0, if_equal(b, 1.0, 1.0, 0.0), b * y / a),
            if_equal(a, 0.0, 0.0, y * elementary.log(magnitude(a))),
        ),
    ),
    op.SQUARE: Kernel(lambda a: a * a, lambda a, y: 2.0 * a),
    op.RECIPROCAL: Kernel(lambda a: 1.0 / a, lambda a, y: -1.0 * y * y),
    op.SQRT: Kernel(lambda a: sqrt(a), lambda a, y: 0.5 / y),
    op.EXP: Kernel(elementary.exp, lambda a, y: y),
    op.LOG: Kernel(elementary.log, lambda a, y: 1.0 / a),
    op.SIN: Kernel(elementary.sin, lambda a, y: elementary.cos(a)),
    op.COS: Kernel(elementary.cos, lambda a, y: -1.0 * elementary.sin(a)),
    op.TAN: Kernel(lambda a: elementary.sin(a) / elementary.cos(a), lambda a, y: 1.0 + y * y),
    op.ASIN: Kernel(elementary.asin, lambda a, y: 1.0 / sqrt(1.0 - a * a)),
    op.ACOS: Kernel(elementary.acos, lambda a, y: -1.0 / sqrt(1.0 - a * a)),
    op.ATAN: Kernel(elementary.atan, lambda a, y: 1.0 / (1.0 + a * a)),
    op.TANH: Kernel(elementary.tanh, lambda a, y: 1.0 - y * y),
    op.SINH: Kernel(elementary.sinh, lambda a, y: sqrt(1.0 + y * y)),
    op.COSH: Kernel(elementary.cosh, lambda a, y: y * elementary.tanh(a)),
    op.ERF: Kernel(lambda a: erf(a), lambda a, y: TWO_OVER_ROOT_PI * elementary.exp(-1.0 * a * a)),
    op.ABS: Kernel(lambda a: magnitude(a), lambda a, y: copy_sign(1.0, a)),
    op.MIN: Kernel(
        lambda a, b: if_less(b, a, b, if_equal(b, b, a, b)),
        lambda a, b, y: (if_less(b, a, 0.0, 1.0), if_less(b, a, 1.0, 0.0)),
    ),
    op.MAX: Kernel(
        lambda a, b: if_less(a, b, b, if_equal(b, b, a, b)),
        lambda a, b, y: (if_less(a, b, 0.0, 1.0), if_less(a, b, 1.0, 0.0)),
    ),
    op.IF: Kernel(
        lambda a, g, c, b: if_less(g, c, a, if_less(c, g, b, if_equal(g, c, b, math.nan))),
        lambda a, g, c, b, y: (if_less(g, c, 1.0, 0.0), spread(0.0), spread(0.0), if_less(g, c, 0.0, 1.0)),
    ),
    op.EQUALS: Kernel(lambda a, b: if_equal(a, b, 1.0, 0.0), lambda a, b, y: (spread(0.0), spread(0.0))),
}


def _switch(name: str, arity: int, functions: Mapping[int, Callable[..., Any]]) -> Callable[..., Any]:
    """For kernels: `switch(code, *arguments)` calls the function of that operator, and gives zero for no operator."""
    cases = {
        code: _compiled(f"{name}_{code}", each) for code, each in functions.items() if op.TABLE[code].arity == arity
    }

    def typed(typing: Any, code: Any, *kinds: Any) -> Any:
        callees = {key: typing.resolve_value_type(function) for key, function in cases.items()}
        calls = {key: typing.resolve_function_type(callee, kinds, {}) for key, callee in callees.items()}
        (result,) = {call.return_type for call in calls.values()}

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = cgutils.unpack_tuple(builder, values[1])
            slot = cgutils.alloca_once_value(builder, context.get_constant_null(result))
            end = builder.append_basic_block()
            choice = builder.switch(values[0], end)
            for key, callee in callees.items():
                choice.add_case(values[0].type(key), block := builder.append_basic_block())
                builder.position_at_end(block)
                builder.store(context.get_function(callee, calls[key])(builder, arguments), slot)
                builder.branch(end)
            builder.position_at_end(end)
            return builder.load(slot)

        return result(code, types.StarArgTuple.from_types(kinds)), lower

    return intrinsic(typed)


def _compiled(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    if not isinstance(function, FunctionType):  # it is compiled already, or numba knows it
        return function
    function.__qualname__ = name  # it names the symbol, which lambdas would otherwise share
    return inlined(function)


_VALUES, _SLOPES = ({code: kernel[part] for code, kernel in KERNELS.items()} for part in range(2))
_SCALARS = {code: entry.value for code, entry in op.TABLE.items()}

unary_value, binary_value, conditional_value = (_switch("value", arity, _VALUES) for arity in (1, 2, 4))
unary_slope, binary_slopes, conditional_slopes = (_switch("slope", arity, _SLOPES) for arity in (1, 2, 4))
unary_scalar, binary_scalar, conditional_scalar = (_switch("scalar", arity, _SCALARS) for arity in (1, 2, 4))
