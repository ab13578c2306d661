"""Chronotopic from Python: `build` an archive or `open` one, and get data frames and charts.

The names are imported on first use, so that the command and the site start without them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chronotopic.notebook import Archive, Chart, build, open

__all__ = ["Archive", "Chart", "build", "open"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.notebook"), name)


def __dir__() -> list[str]:
    return __all__
