"""The state of a long fit, kept on disk so that an interrupted build can go on from it."""

import os
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

INTERVAL = 10.0
"""Seconds between saves, at least. A large state is saved more rarely, to cost a fit under 5%."""

_KEY = "checkpoint_of"


class Checkpoint:
    """Serves only the fit that `fit` names: other inputs or settings start afresh.

    Where it cannot be written, as for a user without a home, the fit goes on without it.
    """

    def __init__(self, path: Path, fit: str) -> None:
        self._path, self._draft, self._fit = path, Path(f"{path}.draft"), fit
        self._due = time.monotonic() + INTERVAL
        self.resumed = False

    def load(self) -> dict[str, NDArray[Any]] | None:
        try:
            with self._path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
                if str(saved[_KEY]) != self._fit:
                    return None
                state = {name: saved[name] for name in saved.files if name != _KEY}
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            return None
        self.resumed = True
        return state

    def save(self, state: dict[str, NDArray[Any]]) -> None:
        if (start := time.monotonic()) < self._due:
            return
        arrays: dict[str, Any] = {**state, _KEY: self._fit}
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._draft.open("wb") as file:
                np.savez(file, **arrays)
                file.flush()
                os.fsync(file.fileno())
            self._draft.replace(self._path)
        except OSError:
            with suppress(OSError):
                self._draft.unlink()
        self._due = start + max(INTERVAL, 20 * (time.monotonic() - start))

    def discard(self) -> None:
        for path in (self._path, self._draft):
            with suppress(OSError):
                path.unlink()
