"""Time and peak memory of `build` on large archives.

    python -m benchmarks.scale abstracts royal tenth science science-500

A build is timed from the command's start to the site's first page, with kernels already compiled.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from benchmarks.datasets import CORPORA, SCRATCH
from benchmarks.synthetic import Archive
from benchmarks.traffic import server
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.grains import SUBTOPICS
from chronotopic.modeling.storage.vectors import topic_count

COMMAND = Path(sys.executable).with_name("chronotopic")

JOBS: dict[str, tuple[str | float, str]] = {  # A corpus or a synthetic scale, and the subtopics.
    "royal": ("royal-society", "auto"),
    "abstracts": ("ml-abstracts", "auto"),
    "tenth": (0.1, "auto"),
    "science": (1.0, "auto"),
    "science-500": (1.0, "500"),
}


def corpus(source: str | float) -> Path:
    if isinstance(source, str):
        return CORPORA / f"{source}.jsonl.xz"
    path = SCRATCH / f"synthetic-{source}.jsonl"
    if not path.exists():
        Archive(scale=source).write(draft := path.with_suffix(".draft"))
        draft.replace(path)
    return path


def build(path: Path, db: str, subtopics: str) -> int:
    """Run the command, and give its peak memory in bytes."""
    arguments = ["build", str(path), "--db", db, "--subtopics", subtopics, "--replace"]
    process = subprocess.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The build of {path} failed.")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def fetch_first_page(port: int) -> None:
    build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/").read()


def time_job(name: str, db: str | None) -> None:
    source, subtopics = JOBS[name]
    path, db = corpus(source), db or str(SCRATCH / f"{name}.db")
    build(corpus(0.002), str(SCRATCH / "warm-up.db"), "auto")
    start = time.perf_counter()
    memory = build(path, db, subtopics)
    with server(db) as (port, _):
        fetch_first_page(port)
        seconds = time.perf_counter() - start
    size = f", {Path(db).stat().st_size / 1e9:.2f} GB on disk" if Path(db).exists() else ""
    with open_archive(db) as snapshot:
        print(
            f"{name}: {snapshot.archive.documents:,} articles, "
            f"{topic_count(snapshot, SUBTOPICS)} subtopics, "
            f"{seconds:.0f} s, {memory / 1e9:.2f} GB of memory{size}"
        )
        for stage, spent in snapshot.report("fit")["seconds"].items():
            print(f"  {spent:7.1f} s  {stage}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=", ".join(JOBS))
    parser.add_argument("--db", help="build into this database, such as a PostgreSQL one")
    options = parser.parse_args()
    SCRATCH.mkdir(parents=True, exist_ok=True)
    for name in options.jobs:
        time_job(name, options.db)


if __name__ == "__main__":
    main()
