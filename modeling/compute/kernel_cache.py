"""Keeping compiled kernels on disk, so that only the first run waits for the compiler.

numba's own cache watches only the file that defines a function, yet the machine code also holds
the functions and constants that the file imports. It would keep running their old versions after
an upgrade. Here a kernel's file name has a digest of all that source.
"""

import ast
import hashlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

_PACKAGE = "chronotopic.modeling."
_ROOT = Path(__file__).parents[1]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _imported_names(source: bytes) -> Iterator[str]:
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom):
            yield node.module or ""
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@cache
def _source_digest(path: Path) -> str:
    """A digest of a file, and of this package's modules that it imports, directly or not."""
    source = path.read_bytes()
    modules = [
        _ROOT.joinpath(*name.removeprefix(_PACKAGE).split(".")).with_suffix(".py")
        for name in _imported_names(source)
        if name.startswith(_PACKAGE)
    ]
    imported = "".join(_source_digest(module) for module in modules if module.is_file())
    return _digest(source + imported.encode())


class _KernelFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A file for each compiled version of a kernel, named by all that it was compiled from.

    numba's numbered files and their index can disagree if two processes compile at once.
    """

    def __init__(self, folder: str, kernel: str, source_digest: str) -> None:
        super().__init__(folder, kernel, source_digest)
        self.folder, self.kernel = Path(folder), kernel
        self.prefix = f"{kernel}.{_digest((source_digest + numba.__version__).encode())}."

    def _name(self, key: Any) -> str:
        """`key` has the arguments' types and the processor's features."""
        return f"{self.prefix}{_digest(repr(key).encode())}.nbc"

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            return self._load_data(self._name(key))

    def save(self, key: Any, data: Any) -> None:
        self._save_data(self._name(key), data)
        for path in self.folder.glob(f"{self.kernel}.*.nbc"):
            if not path.name.startswith(self.prefix):
                path.unlink()


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        digest = _source_digest(Path(inspect.getfile(function)))
        self._cache_file = _KernelFiles(self.cache_path, self._impl.filename_base, digest)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs the next run a compilation, and no more.
            super().save_overload(signature, compiled)


def enable_cache(dispatcher: Any) -> None:
    """Cache beside the source, or else in the user's cache folder, or else not at all."""
    with suppress(RuntimeError):  # numba found no folder that it may write to.
        dispatcher._cache = _KernelCache(dispatcher.py_func)
