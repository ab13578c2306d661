"""Where the pieces of a step run. Pieces are cut by the data alone and gathered in order, so the
result is the same however many workers there are."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")


class Workers:
    """Threads of this process. The kernels release the interpreter's lock."""

    def __init__(self, pool: Any, size: int) -> None:
        self.pool, self.size = pool, size

    def keep(self, value: T) -> T:
        """Hand over what many jobs will take as their first argument; give them the result."""
        return value

    def map(self, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """`function(*job)` for each job in order, with only a few results waiting at a time."""
        if self.size == 1:
            yield from (function(*job) for job in jobs)
            return
        running: deque[Future[T]] = deque()
        for job in jobs:
            running.append(self.pool.submit(function, *job))
            if len(running) > 2 * self.size:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


SERIAL = Workers(None, 1)
"""The calling thread alone."""


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def thread_pool(n_jobs: int | None = None) -> Iterator[Workers]:
    """`n_jobs` threads, or one for each core. BLAS keeps to one, so that its sums repeat."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = n_jobs if n_jobs and n_jobs > 0 else cores or 1
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(size) as pool:
        yield Workers(pool, size)
