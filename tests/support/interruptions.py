"""Real builds in processes of their own, with something done to them at a chosen stage."""

import multiprocessing
import os
import signal
import sys

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.pipeline import Settings, build_archive, checkpoint

if sys.platform == "win32":
    _context = multiprocessing.get_context("spawn")
    KILL_SIGNAL = KILLED = signal.SIGTERM  # Any signal ends a process at once, as its exit code.
else:
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload(["chronotopic.modeling.pipeline"])
    KILL_SIGNAL, KILLED = signal.SIGKILL, -signal.SIGKILL


def kill():
    os.kill(os.getpid(), KILL_SIGNAL)


def fill_disk():
    """From now on, no file can grow past 100 KB. Windows has no such limit."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


def _build(path, db, stage, calls, action, pipe):
    checkpoint.INTERVAL = 0
    seen = []

    def progress(name, done, total):
        seen.append(name)
        if name == stage and seen.count(stage) == calls:
            action()

    try:
        build_archive([path], db, Settings(topics=3), replace_existing=True, progress=progress)
    except InputError as error:
        pipe.send(str(error))


def interrupted_build(path, db, stage, action, calls=1):
    """The exit code, and the sentence that the build ended with, if any."""
    reader, writer = _context.Pipe(duplex=False)
    process = _context.Process(target=_build, args=(path, db, stage, calls, action, writer))
    process.start()
    process.join()
    return process.exitcode, reader.recv() if reader.poll() else None
