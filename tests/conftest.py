"""Real databases, a real browser and a small real archive, shared by the whole suite."""

import ast
import os
import shutil
from threading import RLock

import pytest
from postgres import find_programs, running_cluster

DATABASES = ["sqlite", "postgresql"]


def _require(found, name):
    if not found:
        excuse = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        excuse(f"{name} is not installed")
    return found


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """Keep the tests away from the user's archive and cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CHRONOTOPIC_DB", raising=False)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _one_parse_at_a_time():
    """Early Python 3.11 fails if two threads are in `ast.parse` (CPython issue 106905).

    Hypothesis parses our source, and so does numba while a site warms up in the background.
    """
    lock, parse = RLock(), ast.parse

    def parse_alone(*arguments, **options):
        with lock:
            return parse(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ast, "parse", parse_alone)
        yield


@pytest.fixture(scope="session")
def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return _require(next(filter(None, map(shutil.which, names)), None), "Chromium")


@pytest.fixture(scope="session")
def firefox_path():
    return _require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")


@pytest.fixture(scope="session")
def bibtex_path():
    return _require(shutil.which("bibtex"), "BibTeX")


@pytest.fixture(scope="session")
def cluster():
    with running_cluster(_require(find_programs(), "PostgreSQL")) as running:
        yield running


@pytest.fixture(params=DATABASES)
def new_db(request, tmp_path):
    """A `--db` that holds nothing yet."""
    if request.param == "sqlite":
        return str(tmp_path / "archive.db")
    return request.getfixturevalue("cluster").new_database()


def _build_journal(db):
    from archives import build_journal  # The pipeline is slow to import, and few tests need it.

    return build_journal(db)


@pytest.fixture(scope="session")
def sqlite_archive(tmp_path_factory):
    return _build_journal(str(tmp_path_factory.mktemp("journal") / "archive.db"))


@pytest.fixture(scope="session")
def postgresql_archive(cluster):
    return _build_journal(cluster.new_database())


@pytest.fixture(scope="session", params=DATABASES)
def archive(request):
    """The `--db` of `archives.journal()`, fitted with three topics. Tests must not change it."""
    return request.getfixturevalue(f"{request.param}_archive")
