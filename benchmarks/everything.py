"""Every feature through each of its interfaces, at three sizes: python -m benchmarks.everything

The archives are made up from a fresh seed, so nothing has been tuned to them. Each cell has a time
and the peak memory of the processes that did the work. A command's time includes its start; a
Python call's leaves out imports and loading the kernels. A page or API call has its median,
uncached. A command that is ended at --limit is not tried on larger archives.
"""

import argparse
import asyncio
import multiprocessing
import os
import pickle
import re
import secrets
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory
from threading import Event, Thread
from types import SimpleNamespace

import psutil

from benchmarks.scale import COMMAND, fetch_first_page
from benchmarks.site import measure
from benchmarks.synthetic import DOCUMENTS, Archive
from benchmarks.traffic import Traffic, server
from chronotopic.modeling import CTM, DTM, LDA, SLDA
from chronotopic.modeling.pipeline import build_archive
from chronotopic.modeling.readers import read_corpus
from chronotopic.modeling.text.counting import count_words

LENGTH = 170  # Words in an abstract.
REQUESTS = 15
FILE, COUNTS, DB = "articles.jsonl", "counts.pickle", "chronotopic.db"

COMMANDS = [
    "--help",
    f"inspect {FILE}",
    f"build {FILE}",
    f"build {FILE} --topics auto --db auto.db",
    f"build {FILE} --response citations --db response.db",
    "evaluate",
    "labels --rename 0=First",
    "export",
    "export --site public",
]


@contextmanager
def watching(pid):
    """Sample the memory of a process and its children. `ru_maxrss` would count its parent's."""
    process, seen, done = psutil.Process(pid), SimpleNamespace(peak=0), Event()

    def sample():
        while not done.is_set():
            with suppress(psutil.NoSuchProcess):
                family = process, *process.children()
                seen.peak = max(seen.peak, sum(member.memory_info().rss for member in family))
            done.wait(0.05)

    Thread(target=sample).start()
    try:
        yield seen
    finally:
        done.set()


def timed(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def time_counting(folder):
    start = time.perf_counter()
    with read_corpus([folder / FILE]) as corpus:
        read = time.perf_counter()
        X = count_words(corpus).X
        seconds = {"`read_corpus`": read - start, "`count_words`": time.perf_counter() - read}
        counts = X, corpus.documents["time"].to_numpy(), corpus.column("citations")
    (folder / COUNTS).write_bytes(pickle.dumps(counts))
    return seconds


def time_estimator(kind, folder):
    X, years, y = pickle.loads((folder / COUNTS).read_bytes())
    kind(2, random_state=0).fit(X[:20], y[:20]).transform(X[:20])
    settings, dates = ({"slice_width": "auto"}, {"years": years}) if kind is DTM else ({}, {})
    model = kind(random_state=0, **settings)
    return {
        f"`{kind.__name__}.fit`": timed(model.fit, X, y, **dates),
        f"`{kind.__name__}.transform`": timed(model.transform, X, **dates),
    }


def time_build(folder):
    build_archive([folder.parent / FILE], folder / "warm-up.db")
    return {"`build_archive`": timed(build_archive, [folder / FILE], folder / "python.db")}


CALLS = {
    "count_words": time_counting,
    **{kind.__name__: partial(time_estimator, kind) for kind in (DTM, LDA, CTM, SLDA)},
    "build_archive": time_build,
}


def cell(seconds, peak):
    spent = f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"
    return f"{spent}, {peak / 1e6:,.0f} MB"


def call_cells(call, folder):
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        worker = pool.apply(os.getpid)
        with watching(worker) as seen:
            seconds = pool.apply(call, [folder])
    return {(name, "Python"): cell(spent, seen.peak) for name, spent in seconds.items()}


def command_cells(line, folder, limit, ended):
    name = re.sub(rf" {FILE}| --db \S+", "", line)
    if line in ended:
        return {(f"`{name}`", "command"): "not run"}
    start = time.perf_counter()
    command = subprocess.Popen([COMMAND, *line.split()], cwd=folder, stdout=DEVNULL, stderr=PIPE)
    with command, watching(command.pid) as seen:
        try:
            if command.wait(None if name == "build" else limit):  # The rest need its archive.
                sys.exit(f"chronotopic {line} failed:\n{command.stderr.read().decode()}")
            found = cell(time.perf_counter() - start, seen.peak)
        except subprocess.TimeoutExpired:
            command.kill()
            ended.add(line)
            found = f"over {cell(limit, seen.peak)}"
    return {(f"`{name}`", "command"): found}


def site_cells(folder):
    db = str(folder / DB)
    start = time.perf_counter()
    with server(db) as (port, pid), watching(pid) as seen:
        fetch_first_page(port)
        cells = {("`serve`, to a page", "command"): cell(time.perf_counter() - start, seen.peak)}
        found = asyncio.run(measure(port, Traffic(db), REQUESTS))
    for kind, (times, _) in sorted(found.items()):
        interface = "page" if kind.endswith(" page") else "API"
        cells[kind.removesuffix(f" {interface}"), interface] = cell(median(times) / 1000, seen.peak)
    return cells


def jobs(only, limit):
    every = {
        **{name: partial(call_cells, call) for name, call in CALLS.items()},
        **{line: partial(command_cells, line, limit=limit, ended=set()) for line in COMMANDS},
        "serve": site_cells,
    }
    needed = "count_words", f"build {FILE}"
    return [job for name, job in every.items() if name in needed or re.search(only, name)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2_000, 20_000])
    parser.add_argument("--seed", type=int, default=secrets.randbelow(1_000_000))
    parser.add_argument("--only", default="", help="a pattern, such as 'DTM|--site|serve'")
    parser.add_argument(
        "--limit", type=float, default=600, help="seconds before a command is ended"
    )
    options = parser.parse_args()
    multiprocessing.set_forkserver_preload(["benchmarks.scale", "chronotopic.modeling.pipeline"])
    table, chosen = defaultdict(list), jobs(options.only, options.limit)
    with TemporaryDirectory() as scratch:
        Archive(40 / DOCUMENTS, length=LENGTH).write(Path(scratch, FILE))
        build_archive([Path(scratch, FILE)], Path(scratch, DB))  # The kernels compile once.
        for size in options.sizes:
            (folder := Path(scratch, str(size))).mkdir()
            Archive(size / DOCUMENTS, seed=options.seed, length=LENGTH).write(folder / FILE)
            for job in chosen:
                for row, found in job(folder).items():
                    print(size, *row, found, sep="\t", file=sys.stderr)
                    table[row].append(found)
    print(f"Seed {options.seed}; articles of {LENGTH} words on average; 20 topics.\n")
    header = "Feature", "Interface", *(f"{size:,} articles" for size in options.sizes)
    for row in header, ["---"] * len(header), *((*row, *cells) for row, cells in table.items()):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
