"""The workers of a Dask cluster, in place of this process's threads.

A shard of documents is sent to one worker, once, and its jobs follow it there. All else travels
with the job and comes back, so a lost worker takes with it nothing that cannot be sent again.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from time import sleep
from typing import Any, TypeVar, cast

from distributed import Client, KilledWorker

from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.errors import InputError

T = TypeVar("T")

_CONNECTING = 10  # Seconds.
_PATIENCE = 30  # Seconds to wait for a first worker, or for one to replace the last.
_ATTEMPTS = 6


@dataclass
class _Kept:
    """A value, and its copy on a worker. Dask frees the copy when this is dropped."""

    value: Any
    copy: Any = None
    home: str | None = None


def _call(function: Callable[..., T], arguments: list[Any], *first: Any) -> T:
    return function(*first, *arguments)


class Cluster(Workers):
    """Each thread of the pool sends one job and waits for its result."""

    def __init__(self, client: Any, pool: ThreadPoolExecutor, size: int) -> None:
        super().__init__(pool, size)
        self._client, self._turn = client, count()

    def keep(self, value: T) -> T:
        return cast(T, _Kept(value))

    def map(self, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        return super().map(self._run, ((function, list(job), next(self._turn)) for job in jobs))

    def _run(self, function: Callable[..., T], job: list[Any], turn: int) -> T:
        for attempt in range(_ATTEMPTS):
            try:
                return self._attempt(function, job, turn + attempt)
            except (CancelledError, KilledWorker, OSError):
                sleep(0.2 * attempt)
        raise InputError(
            "The Dask cluster keeps losing its workers; see their logs, and give them more memory."
        )

    def _attempt(self, function: Callable[..., T], job: list[Any], turn: int) -> T:
        alive = _addresses(self._client)
        worker, first = alive[turn % len(alive)], []
        if isinstance(kept := job[0], _Kept):
            if kept.home not in alive or kept.copy.status != "finished":
                kept.copy, kept.home = self._send(kept.value, worker), worker
            worker, first, job = kept.home, [kept.copy], job[1:]
        arguments = self._send(job, worker)
        task = self._client.submit(_call, function, arguments, *first, workers=[worker], pure=False)
        return cast(T, task.result())

    def _send(self, value: Any, worker: str) -> Any:
        return self._client.scatter([value], workers=[worker], hash=False)[0]


def _addresses(client: Any) -> list[str]:
    try:
        if not (threads := client.nthreads()):
            client.wait_for_workers(1, _PATIENCE)
    except TimeoutError:
        raise InputError(
            "The Dask cluster has no workers; start some with `dask worker`."
        ) from None
    return sorted(threads or client.nthreads())


@contextmanager
def join(scheduler: str) -> Iterator[Workers]:
    """The workers of the scheduler at this address, which must all run this version."""
    try:
        client = Client(
            scheduler, timeout=_CONNECTING, set_as_default=False, direct_to_workers=True
        )
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {scheduler}; give an address such as tcp://HOST:8786."
        ) from None
    with client:
        _addresses(client)
        ours = version("chronotopic")
        for worker, theirs in client.run(version, "chronotopic", on_error="return").items():
            if theirs != ours:
                raise InputError(f"The worker at {worker} needs Chronotopic {ours}; install it.")
        size = 2 * sum(client.nthreads().values())  # While one job runs, another travels.
        with ThreadPoolExecutor(size) as pool:
            yield Cluster(client, pool, size)
