"""When a fit has settled, and how long it has to go."""

import math

_WINDOW = 4  # Steps over which the gain is averaged, since momentum makes it uneven.


def settled(history: list[float], tolerance: float) -> bool:
    """Whether the score has all but stopped moving."""
    recent = history[-_WINDOW - 1 :]
    return len(recent) > 1 and max(recent) - min(recent) < tolerance * (len(recent) - 1)


def steps_left(history: list[float], tolerance: float, fewest: int, most: int) -> int:
    """Zero once the fit should stop; until then an estimate, from gains that fall as 1 / step²."""
    done = len(history)
    if done >= most or (done >= fewest and settled(history, tolerance)):
        return 0
    if done < max(fewest, 2):
        return min(3 * fewest, most) - done
    gain = abs(history[-1] - history[-2])
    return max(1, min(round(done * math.sqrt(gain / tolerance)), most) - done)
