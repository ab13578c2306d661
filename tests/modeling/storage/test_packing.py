import zlib

import numpy as np
import pytest

from chronotopic.modeling.storage import packing


def test_curves_keep_their_stated_precision():
    rng = np.random.default_rng(0)
    probabilities = np.exp(-rng.uniform(0, 60, (3, 7, 5))).astype(np.float32)
    spreads = np.exp(rng.uniform(np.log(0.0005), np.log(30), (7, 5))).astype(np.float32)
    unpacked = packing.unpack_probabilities(packing.pack_probabilities(probabilities))
    np.testing.assert_allclose(unpacked, probabilities, 5e-4)
    np.testing.assert_allclose(
        packing.unpack_spreads(packing.pack_spreads(spreads)), spreads, 0.022
    )


def test_the_layouts_are_the_documented_ones():
    assert (
        packing.pack_probabilities(np.float32([1, np.exp(-1), 0])).tobytes().hex() == "00000004ffff"
    )
    assert packing.pack_spreads(np.float32([1, 2, 0])).tolist() == [176, 192, 0]
    entries = packing.pack_entries(np.array([1, 256]), np.array([2, 70_000]))
    assert zlib.decompress(entries).hex(" ", 2) == "01ff 0000 0000 0000 02ff 00ff"
    codes = packing.compress_codes(np.uint8([[5, 9], [4, 9], [6, 9]]))
    assert list(zlib.decompress(codes)) == [5, 255, 2, 9, 0, 0]


def test_compression_loses_nothing():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 256, (7, 5), np.uint8)
    np.testing.assert_array_equal(packing.decompress_codes(packing.compress_codes(codes), 7), codes)
    indices = [np.sort(rng.choice(2**31, size, replace=False)) for size in (300, 0, 1, 40)]
    counts = [rng.integers(1, 65536, len(column)) for column in indices]
    unpacked = packing.unpack_entries(map(packing.pack_entries, indices, counts))
    expected = np.concatenate(counts), np.concatenate(indices), [0, 300, 300, 301, 341]
    np.testing.assert_equal(unpacked, expected)
    np.testing.assert_equal(packing.unpack_entries([]), ([], [], [0]))


def test_a_large_array_is_cut_into_parts(monkeypatch):
    monkeypatch.setattr(packing, "_PART_BYTES", 100)
    array = np.arange(90.0).reshape(30, 3)
    parts = list(packing.pack_array(array))
    assert len(parts) == 8
    np.testing.assert_array_equal(packing.unpack_array(parts), array)


def test_an_array_cannot_hold_a_pickle():
    with pytest.raises(ValueError, match="allow_pickle"):
        list(packing.pack_array(np.array([{}])))
