"""A throwaway PostgreSQL cluster on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

PASSWORD = "only-for-tests"


def find_programs():
    """The folder of `initdb`, which Debian keeps off the PATH; None if there is none."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0
    )
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, port):
        self.port = port
        self._numbers = itertools.count()

    def url(self, name="postgres"):
        return f"postgresql://chronotopic:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def execute(self, sql, url=None):
        with psycopg.connect(url or self.url(), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        name = f"archive{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)


@contextmanager
def running_cluster(programs):
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    user = "postgres" if as_root else None  # The server refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        access = "--username=chronotopic", "--pwfile=password", "--auth=scram-sha-256"
        run("initdb", *access, "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k '' -F"
        run("pg_ctl", "start", "--log=log", f"--options={options}")
        try:
            yield Cluster(port)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
