"""Binary layouts for what is too large to keep as a row a number. All are little-endian."""

import io
import zlib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_ENTRY = np.dtype([("gap", "<u4"), ("count", "<u2")])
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


def _deflate(data: bytes) -> bytes:
    """Small differences repeat only in runs, so looking for runs alone is quicker and smaller."""
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    return compressor.compress(data) + compressor.flush()


def compress_codes(codes: NDArray[np.uint8]) -> bytes:
    """(epochs, chains) codes, as each chain's changes from epoch to epoch, modulo 256."""
    return _deflate(np.diff(codes, axis=0, prepend=np.uint8(0)).T.tobytes())


def decompress_codes(value: bytes, epochs: int) -> NDArray[np.uint8]:
    changes = np.frombuffer(zlib.decompress(value), np.uint8).reshape(-1, epochs)
    return changes.cumsum(axis=1, dtype=np.uint8).T


def pack_counts(counts: NDArray[Any]) -> bytes:
    """A word's raw count in each slice, as uint32."""
    return counts.astype("<u4").tobytes()


def unpack_counts(value: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(value, "<u4")


def pack_entries(indices: NDArray[Any], counts: NDArray[Any]) -> bytes:
    """A sparse vector of counts, whose indices ascend.

    An entry is the uint32 gap from the last index, and a uint16 count. All the entries' first bytes
    come first, then their second bytes and so on, which puts the zeros together for zlib.
    """
    entries = np.empty(len(indices), _ENTRY)
    entries["gap"], entries["count"] = np.diff(indices, prepend=0), np.minimum(counts, 65535)
    return _deflate(entries.view(np.uint8).reshape(-1, _ENTRY.itemsize).T.tobytes())


def unpack_entries(
    values: Iterable[bytes],
) -> tuple[NDArray[np.uint16], NDArray[np.int32], NDArray[np.int64]]:
    """Packed vectors as the columns of a CSC matrix: counts, indices, and where each starts."""
    width = _ENTRY.itemsize
    parts = [np.frombuffer(zlib.decompress(value), np.uint8).reshape(width, -1) for value in values]
    starts = np.cumsum([0, *(part.shape[1] for part in parts)])
    entries = np.empty(starts[-1], _ENTRY)
    entry_bytes, gaps = entries.view(np.uint8).reshape(-1, width), entries["gap"].view("<i4")
    indices = np.empty(len(entries), np.int32)
    for part, (start, stop) in zip(parts, pairwise(starts.tolist()), strict=True):
        entry_bytes[start:stop] = part.T
        np.add.accumulate(gaps[start:stop], dtype=np.int32, out=indices[start:stop])
    return entries["count"].copy(), indices, starts


def pack_array(array: NDArray[Any]) -> Iterator[bytes]:
    """Runs of rows in NumPy's `.npy` format, each far below the databases' limit on a value."""
    for part in np.array_split(array, array.nbytes // _PART_BYTES + 1):
        file = io.BytesIO()
        np.save(file, part, allow_pickle=False)
        yield file.getvalue()


def unpack_array(parts: Iterable[bytes]) -> NDArray[Any]:
    return np.concatenate([np.load(io.BytesIO(part), allow_pickle=False) for part in parts])
