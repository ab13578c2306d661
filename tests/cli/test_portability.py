"""The command on machines unlike the developer's."""

import os
import subprocess
import sys

from archives import toy, write_records
from commands import run

from chronotopic.cli import demo
from chronotopic.modeling.pipeline import checkpoint


def test_piped_output_is_utf8_whatever_the_code_page(tmp_path):
    path = write_records(toy(), tmp_path / "β-rays.jsonl")
    command = [sys.executable, "-c", "from chronotopic.cli.main import main; main()"]
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [*command, "inspect", path.name], cwd=tmp_path, env=windows, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert "β-rays" in done.stdout.decode("utf-8")


def test_a_user_without_a_writable_home_can_build(new_db, tmp_path, monkeypatch):
    path = write_records(toy(), tmp_path / "articles.jsonl")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(path))  # No folder can be made in a file, even by root.
    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    assert run("build", path, "--db", new_db, "--topics", 2).status == 0


def test_a_user_without_a_writable_home_can_run_the_demo(tmp_path, monkeypatch):
    (home := tmp_path / "home").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(home))
    sizes = []
    monkeypatch.setattr(demo, "_records", toy)
    monkeypatch.setattr(demo, "run_site", lambda db, *_: sizes.append(os.stat(db).st_size))  # noqa: PTH116
    assert run("demo").status == 0
    assert sizes[0] > 0
