"""Binary layouts for what is too large to keep as a row a number. All are little-endian."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

ENTRY = np.dtype([("index", "<u4"), ("count", "<u2")])
_STEPS_PER_NAT = 1024  # A probability is kept to 0.05%, down to exp(-64).
_STEPS_PER_DOUBLING, _CODE_OF_ONE = 16, 176  # A spread is kept to 2.2%, from 0.0005 to 30.
_PART_BYTES = 32 << 20


def pack_probabilities(probabilities: Floats) -> NDArray[np.uint16]:
    """Codes `-1024 ln p`."""
    codes = -_STEPS_PER_NAT * np.log(np.maximum(probabilities, 1e-30))
    return np.asarray(np.rint(codes).clip(0, 65535).astype("<u2", order="C"))


def unpack_probabilities(codes: NDArray[np.uint16]) -> Floats:
    return np.asarray(np.exp(codes * np.float32(-1 / _STEPS_PER_NAT)))


def pack_spreads(spreads: Floats) -> NDArray[np.uint8]:
    """Codes `176 + 16 log2 sd`, in the order of the probabilities."""
    codes = _CODE_OF_ONE + _STEPS_PER_DOUBLING * np.log2(np.maximum(spreads, 1e-30))
    return np.asarray(np.rint(codes).clip(0, 255).astype(np.uint8, order="C"))


def unpack_spreads(codes: NDArray[np.uint8]) -> Floats:
    return np.asarray(np.exp2((codes.astype(np.float32) - _CODE_OF_ONE) / _STEPS_PER_DOUBLING))


def pack_counts(counts: NDArray[Any]) -> bytes:
    """A word's raw count in each slice, as uint32."""
    return counts.astype("<u4").tobytes()


def unpack_counts(value: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(value, "<u4")


def pack_entries(indices: NDArray[Any], counts: NDArray[Any]) -> bytes:
    """A sparse vector of counts: pairs of a uint32 index and a uint16 count."""
    entries = np.empty(len(indices), ENTRY)
    entries["index"], entries["count"] = indices, np.minimum(counts, 65535)
    return entries.tobytes()


def unpack_entries(value: bytes) -> tuple[NDArray[np.intp], Floats]:
    """Indices, and their counts."""
    entries = np.frombuffer(value, ENTRY)
    return entries["index"].astype(np.intp), entries["count"].astype(np.float32)


def pack_array(array: NDArray[Any]) -> Iterator[bytes]:
    """Runs of rows in NumPy's `.npy` format, each far below the databases' limit on a value."""
    for part in np.array_split(array, array.nbytes // _PART_BYTES + 1):
        file = io.BytesIO()
        np.save(file, part, allow_pickle=False)
        yield file.getvalue()


def unpack_array(parts: Iterable[bytes]) -> NDArray[Any]:
    return np.concatenate([np.load(io.BytesIO(part), allow_pickle=False) for part in parts])
