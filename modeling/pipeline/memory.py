"""Refusing a fit that cannot fit in memory, before any time is spent on it."""

import ctypes
import os
import sys
from pathlib import Path

from chronotopic.modeling.compute.simd import padded
from chronotopic.modeling.errors import InputError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_BYTES_A_PAIR = 40  # The static tables of words x topics.
_BYTES_A_COUNT = 80  # The count matrix, its copies, and the chains, which grow with it.
_BYTES_A_PROPORTION = 48


def _physical_memory() -> int:
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size, and then the total.
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def machine_memory() -> int:
    """Bytes that this process may hope to use: the machine's, or its container's."""
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else "max"
    total = _physical_memory()
    return min(total, int(limit)) if limit.isdecimal() else total


def check_memory(*, documents: int, counts: int, words: int, topics: int, subtopics: int) -> None:
    """`counts` is the number of distinct (document, word) pairs."""
    model = _BYTES_A_PAIR * words * padded(topics + subtopics)
    corpus = _BYTES_A_COUNT * counts + _BYTES_A_PROPORTION * documents * topics
    memory = machine_memory()
    if model + corpus > memory:
        remedy = (
            "use fewer --topics or --subtopics, or fewer words (--max-words)"
            if model > corpus
            else "use fewer articles (--where), fewer --topics or fewer words (--max-words)"
        )
        raise InputError(
            f"{topics:,} topics over {words:,} words and {documents:,} articles "
            f"need about {(model + corpus) / 1e9:,.1f} GB of memory, and there is "
            f"{memory / 1e9:,.1f} GB; {remedy}."
        )
