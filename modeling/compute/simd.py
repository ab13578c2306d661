"""Rows of float32 that numba keeps in vector registers.

A row of twenty topics is too short for the compiler's loop vectoriser, which would run it one
number at a time. Here a whole row is one value, with arithmetic of its own, so a kernel reads like
its equation and compiles to straight vector code on any processor that LLVM knows.

A row's width is part of its type. Kernels take it from a tuple's length (see `width_of`), and
numba compiles and caches them once for each width.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from chronotopic.modeling.compute.kernel_cache import enable_cache

LANES = 8
Floats = NDArray[np.float32]
Width = tuple[int, ...]
Row = Any
F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_FUSE = ("contract",)  # Multiply-adds may fuse; nothing is reordered, so results repeat.


def kernel(function: F) -> F:
    """Compile a function that threads can run side by side."""
    dispatcher = njit(**_OPTIONS)(function)
    enable_cache(dispatcher)
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """Compile a part of a kernel, into its callers."""
    return cast(F, njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def _primitive(function: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(function))


def padded(size: int) -> int:
    """The narrowest row that holds `size` numbers."""
    return -(-size // LANES) * LANES


def pad(array: NDArray[Any]) -> Floats:
    """A float32 copy whose last axis is filled out with zeros to a row's width."""
    out = np.zeros((*array.shape[:-1], padded(array.shape[-1])), np.float32)
    out[..., : array.shape[-1]] = array
    return out


def width_of(array: Floats) -> Width:
    """What `load` needs in order to read whole rows of a padded array."""
    return (0,) * int(array.shape[-1] // LANES)


_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_BITS = ir.VectorType(ir.IntType(32), LANES)


class _RowType(types.Type):  # type: ignore[misc]
    """A short array of vectors. (LLVM would take one odd-sized vector apart lane by lane.)"""

    def __init__(self, vectors: int) -> None:
        self.vectors = vectors
        self.layout = ir.ArrayType(_VECTOR, vectors)
        super().__init__(f"Row{vectors * LANES}")


@register_model(_RowType)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: _RowType) -> None:
        super().__init__(manager, row, row.layout)


def _addresses(context: Any, builder: Any, kinds: Any, args: Any, row: _RowType) -> list[Any]:
    """Where a row's vectors lie, from an index or a tuple of them; missing ones are 0."""
    array = context.make_array(kinds[0])(context, builder, args[0])
    given = [(args[1], kinds[1])]
    if isinstance(kinds[1], types.BaseTuple):
        given = list(zip(cgutils.unpack_tuple(builder, args[1]), kinds[1], strict=True))
    index = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    index += [context.get_constant(types.intp, 0)] * (kinds[0].ndim - len(index))
    start = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    first = builder.bitcast(start, _VECTOR.as_pointer())
    return [cgutils.gep(builder, first, i) for i in range(row.vectors)]


@_primitive
def load(_: Any, array: Any, index: Any, shape: Any) -> Any:
    """The row that starts at `array[index]`. The last axis must be contiguous."""
    row = _RowType(len(shape))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _addresses(context, builder, signature.args, args, row)
        return cgutils.pack_array(builder, [builder.load(place, align=4) for place in places])

    return row(array, index, shape), emit


@_primitive
def store(_: Any, array: Any, index: Any, row: Any) -> Any:
    """Write a row where `load` would read it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for i, place in enumerate(_addresses(context, builder, signature.args, args, row)):
            builder.store(builder.extract_value(args[2], i), place, align=4)

    return types.void(array, index, row), emit


@_primitive
def popcount(_: Any, bits: Any) -> Any:
    """The number of ones in an integer."""
    return bits(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


@_primitive
def zeros(_: Any, shape: Any) -> Any:
    row = _RowType(len(shape))
    return row(shape), lambda *_: row.layout(None)


@_primitive
def total(_: Any, row: Any) -> Any:
    """The sum of a row, always added in the same order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = cgutils.unpack_tuple(builder, args[0])
        while len(terms) > 1:
            terms = [*terms[2:], builder.fadd(*terms[:2], flags=_FUSE)]
        vector = terms[0]
        for step in (4, 2, 1):
            partners = _BITS([lane ^ step for lane in range(LANES)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(row), emit


def _lanewise(operation: Callable[[Any, Any, Any], Any], *symbols: Any) -> Callable[..., Any]:
    """Give a meaning to two rows, or a row and a number, that treats each lane alike.

    It is bound to the operators in `symbols`, or else to a new function, which is returned.
    """

    def function(a: Row, b: Row) -> Row:
        raise TypeError("Rows exist only inside kernels.")

    def row_among(a: Any, b: Any) -> _RowType | None:
        return next((kind for kind in (a, b) if isinstance(kind, _RowType)), None)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row = signature.return_type

        def vectors(value: Any, kind: Any) -> Any:
            if kind == row:
                return cgutils.unpack_tuple(builder, value)
            number = context.cast(builder, value, kind, types.float32)
            one = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
            return [builder.shuffle_vector(one, one, _BITS(None))] * row.vectors

        pairs = zip(*map(vectors, args, signature.args), strict=True)
        return cgutils.pack_array(builder, [operation(builder, a, b) for a, b in pairs])

    for symbol in symbols or (function,):
        type_callable(symbol)(lambda _: row_among)
        for kinds in (_RowType, _RowType), (_RowType, types.Number), (types.Number, _RowType):
            lower_builtin(symbol, *kinds)(emit)
    return function


_lanewise(lambda builder, a, b: builder.fadd(a, b, flags=_FUSE), operator.add, operator.iadd)
_lanewise(lambda builder, a, b: builder.fsub(a, b, flags=_FUSE), operator.sub, operator.isub)
_lanewise(lambda builder, a, b: builder.fmul(a, b, flags=_FUSE), operator.mul, operator.imul)
_lanewise(lambda builder, a, b: builder.fdiv(a, b), operator.truediv, operator.itruediv)
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))

_ROUNDER = 1.5 * 2**23  # Adding it rounds a float32 to an integer, left in the low bits.
_LOG_2 = float(np.log(2))
_MANTISSA = _BITS([23] * LANES)


@_lanewise
def _scale(builder: Any, x: Any, rounded: Any) -> Any:
    """x * 2**n, where `rounded` is n + _ROUNDER."""
    exponent = builder.shl(builder.bitcast(rounded, _BITS), _MANTISSA)
    return builder.bitcast(builder.add(builder.bitcast(x, _BITS), exponent), _VECTOR)


@_lanewise
def _octaves(builder: Any, x: Any, base: Any) -> Any:
    """floor(log2(x / base))."""
    gap = builder.sub(builder.bitcast(x, _BITS), builder.bitcast(base, _BITS))
    return builder.sitofp(builder.ashr(gap, _MANTISSA), _VECTOR)


@inlined
def exp(x: Row) -> Row:
    """e**x, with x held within ±80: a power of two, times a Taylor series in what is left."""
    x = minimum(maximum(x, -80.0), 80.0)
    rounded = x * (1 / _LOG_2) + _ROUNDER
    f = x - (rounded - _ROUNDER) * _LOG_2
    return _scale(1 + f * (1 + f * (0.5 + f * (1 / 6 + f * (1 / 24 + f * (1 / 120))))), rounded)


@inlined
def log(x: Row) -> Row:
    """The logarithm of a positive x: its exponent, plus the artanh series of what is left."""
    n = _octaves(x, 0.5**0.5)
    f = _scale(x, _ROUNDER - n)
    z = (f - 1) / (f + 1)
    zz = z * z
    return n * _LOG_2 + z * (2 + zz * (2 / 3 + zz * (2 / 5 + zz * (2 / 7))))
