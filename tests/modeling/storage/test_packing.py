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
    assert entries.hex() == "010000000200" + "00010000ffff"


def test_a_large_array_is_cut_into_parts(monkeypatch):
    monkeypatch.setattr(packing, "_PART_BYTES", 100)
    array = np.arange(90.0).reshape(30, 3)
    parts = list(packing.pack_array(array))
    assert len(parts) == 8
    np.testing.assert_array_equal(packing.unpack_array(parts), array)


def test_an_array_cannot_hold_a_pickle():
    with pytest.raises(ValueError, match="allow_pickle"):
        list(packing.pack_array(np.array([{}])))
