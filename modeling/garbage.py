"""Less garbage collection, for stages that make millions of lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def young_collections_only() -> Iterator[None]:
    """Short-lived cycles are still freed, but what has survived is not walked again and again."""
    before = gc.get_threshold()
    gc.set_threshold(50_000, 1_000_000, 1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)
