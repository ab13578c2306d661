"""Counts carried on in the direction of their last step, which EM would repeat many times."""

import numpy as np

from chronotopic.modeling.compute.simd import LANES, Floats, kernel, load, maximum, store


def extrapolate(
    new: Floats, old: Floats, momentum: float = 0.9, out: Floats | None = None
) -> Floats:
    """Never less than half of `new`. All arrays are contiguous and padded; `out` may be `old`."""
    out = np.empty_like(new) if out is None else out
    rows = -1, LANES
    _extrapolate(new.reshape(rows), old.reshape(rows), out.reshape(rows), np.float32(momentum))
    return out


@kernel
def _extrapolate(new: Floats, old: Floats, out: Floats, momentum: np.float32) -> None:
    for i in range(len(new)):
        now = load(new, i, (0,))
        store(out, i, maximum(now + (now - load(old, i, (0,))) * momentum, 0.5 * now))
