"""How much each term of a text's opening counts towards its lead. An opening names the subject."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_DECAY = 10  # Terms, or about a sentence. At 6 or 20, links find a subject a little less often.
LEAD_TERMS = 5 * _DECAY
"""Later terms would count for next to nothing."""


def lead_weights(positions: NDArray[Any]) -> NDArray[np.float32]:
    """For the terms at these places in a text, from 0. Each term of a title counts as the first."""
    return np.asarray(np.exp(-positions / _DECAY), np.float32)
