"""Sixteen single-precision numbers that compiled code works on at once.

`+`, `-` and `*` take lanes and plain numbers alike, so `geometry.vec` works on them unchanged. LLVM
maps them to whatever vector instructions the processor has. Only compiled code can call these.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from cyton_grasp_planner.jit import inline

LANES = 16
ALL = 2**LANES - 1
"""The result of `below` when it holds in every lane."""

Lanes = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    single = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(None), single, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(function: Any, emit: Callable[[Any, Any, Any], Any], result: Any = _LANES) -> None:
    """Give a function of two values a meaning when either of them is lanes."""

    def typer(a: Any, b: Any) -> Any:
        fits = all(kind == _LANES or isinstance(kind, types.Number) for kind in (a, b))
        return result if fits and _LANES in (a, b) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b = (_spread(context, builder, *each) for each in zip(args, signature.args, strict=True))
        return emit(builder, a, b)

    type_callable(function)(lambda context: typer)
    for kinds in ((_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)):
        lower_builtin(function, *kinds)(lower)


def larger(a: Lanes, b: Lanes) -> Lanes:
    """The larger of two, lane by lane."""
    raise NotImplementedError


def over_root(a: Lanes, b: Lanes) -> Lanes:
    """The quotient of a by the square root of b."""
    raise NotImplementedError


def below(a: Lanes, b: Lanes) -> int:
    """Bit i is set where a < b in lane i."""
    raise NotImplementedError


def remainder(a: Lanes, period: float) -> Lanes:
    """What is left of a after the nearest multiple of the period."""
    raise NotImplementedError


def get(rows: Any, row: int) -> Lanes:
    """A row of a contiguous (n, `LANES`) float32 array."""
    raise NotImplementedError


def keep(rows: Any, row: int, value: Lanes) -> None:
    """Write such a row."""
    raise NotImplementedError


def _bits(builder: Any, a: Any, b: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.zext(mask, ir.IntType(64))


def _intrinsic(builder: Any, name: str, value: Any) -> Any:
    kind, full = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.{name}.v{LANES}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full), [value])


def _remainder(builder: Any, a: Any, period: Any) -> Any:
    turns = _intrinsic(builder, "rint", builder.fdiv(a, period, flags=["arcp"]))
    return builder.fsub(a, builder.fmul(turns, period))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    start = builder.gep(data, [builder.mul(args[1], args[1].type(LANES))])
    return builder.bitcast(start, _VECTOR.as_pointer())


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(over_root, lambda builder, a, b: builder.fdiv(a, _intrinsic(builder, "sqrt", b)))
_define(below, _bits, types.int64)
_define(remainder, _remainder)
type_callable(get)(lambda context: lambda rows, row: _LANES)
type_callable(keep)(lambda context: lambda rows, row, value: types.none)


@lower_builtin(get, types.Array, types.Integer)
def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args), align=4, typ=_VECTOR)


@lower_builtin(keep, types.Array, types.Integer, types.Any)
def _keep(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = _spread(context, builder, args[2], signature.args[2])
    builder.store(value, _address(context, builder, signature, args), align=4)
    return context.get_dummy_value()


@inline
def cos_sin(angle: Lanes) -> tuple[Lanes, Lanes]:
    """The cosine and sine, to about 1e-6, from the Taylor series of the half angle."""
    x = remainder(angle, math.tau) * 0.5
    y = x * x
    sin = 1 / 120 - y * (1 / 5040 - y * (1 / 362880 - y * (1 / 39916800)))
    cos = 1 / 24 - y * (1 / 720 - y * (1 / 40320 - y * (1 / 3628800 - y * (1 / 479001600))))
    sin, cos = x * (1.0 - y * (1 / 6 - y * sin)), 1.0 - y * (0.5 - y * cos)
    return cos * cos - sin * sin, 2.0 * sin * cos


@inline
def first_lane(bits: int) -> int:
    """The lowest lane whose bit is set, or `LANES`."""
    lane = 0
    while lane < LANES and not bits >> lane & 1:
        lane += 1
    return lane
