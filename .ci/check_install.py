"""Use an installed Chronotopic as a newcomer would, in an empty folder.

check_install.py demo | build ...
"""

import json
import os
import re
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

COMMAND = Path(sysconfig.get_path("scripts"), "chronotopic")


def run(*arguments: str) -> str:
    return subprocess.check_output([COMMAND, *arguments], encoding="utf-8")


@contextmanager
def serving(*arguments: str) -> Iterator[Callable[[str], str]]:
    """Run a command that serves the site, and give a function that fetches its pages."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def get(path: str) -> str:
        with build_opener(ProxyHandler({})).open(
            urljoin(f"http://127.0.0.1:{port}", path)
        ) as reply:
            return reply.read().decode()

    start = time.monotonic()
    server = subprocess.Popen([COMMAND, *arguments, "--port", str(port)])
    try:
        while True:
            try:
                page = get("/")
                break
            except URLError as error:
                starting = isinstance(error.reason, ConnectionError) and server.poll() is None
                if not starting or time.monotonic() - start > 240:
                    raise
                time.sleep(0.1)
        print(f"{arguments[0]}: first page after {time.monotonic() - start:.1f} s", flush=True)
        assert get(re.findall(r'href="([^"]+\.css[^"]*)"', page)[0]), "the style sheet is empty"
        yield get
    finally:
        server.terminate()
        server.wait()


def check_demo() -> None:
    """The first run fits the archive, and the second finds it in the cache."""
    with serving("demo") as get:
        assert json.loads(get("/api/archive"))["documents"] > 5000
        assert "American Presidency Project" in get("/")
        assert json.loads(get("/api/documents?q=railroad"))["total"] > 0
    with serving("demo") as get:
        assert "<svg" in get("/topics/0")


def check_build() -> None:
    """Build a small archive, and evaluate, rebuild and export it under its running site."""
    subjects = ["cell gene protein enzyme", "star planet comet orbit β-rays"]
    rows = [f"a{n},No. {n},{1880 + n % 3},{subjects[n % 2]}" for n in range(24)]
    Path("β.csv").write_text("\n".join(["id,title,year,text", *rows]), encoding="utf-8")
    assert "β.csv" in run("inspect", "β.csv")
    run("build", "β.csv", "--topics", "2")
    with serving("serve") as get:
        assert json.loads(get("/api/archive"))["documents"] == 24
        assert json.loads(get("/api/documents?q=comet"))["total"] == 12
        assert "No. 7" in get("/documents/a7")
        assert json.loads(get("/api/infer?text=comet+orbit+star"))["topics"]
        run("evaluate", "--seeds", "1")
        assert json.loads(get("/api/fit"))["forecast"]
        run("build", "β.csv", "--topics", "2", "--title", "Rebuilt", "--replace")
        assert json.loads(get("/api/archive"))["title"] == "Rebuilt"
        script = "import chronotopic; assert len(chronotopic.open().documents(q='comet')) == 12"
        subprocess.run([sys.executable, "-I", "-c", script], check=True)
        run("export", "--site", "copy")
        assert "Rebuilt" in Path("copy/index.html").read_text(encoding="utf-8")


if __name__ == "__main__":
    for name in ("app", "cli", "migrations", "modeling", "package", "static", "templates"):
        assert not Path(sysconfig.get_path("purelib"), name).exists(), f"{name} is at the top level"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ["XDG_CACHE_HOME"] = folder
        os.environ.pop("CHRONOTOPIC_DB", None)
        for name in sys.argv[1:]:
            {"demo": check_demo, "build": check_build}[name]()
            print(f"{name}: passed on {sys.platform}", flush=True)
