"""The README and docs: their examples run, their links resolve, and their options exist.

Each page's examples run in order, in a folder of small made-up files under the names that the docs
use. A block is passed over if it matches `NOT_RUN`.
"""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import typer
from archives import journal, rows
from commands import run
from postgres import PASSWORD, find_programs

from chronotopic.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NOT_RUN = re.compile(
    r"""\b(uv|pip|harvest)\s       # the network
      | \bdocker\s
      | \bdask\s | scheduler       # a cluster
      | \bbenchmarks[./]           # corpora, and minutes""",
    re.VERBOSE,
)
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")


def examples(page):
    return [
        (language, code)
        for language, code in FENCE.findall(page.read_text("utf-8"))
        if language in ("python", "sh", "sql") and not NOT_RUN.search(code)
    ]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        yield from filter(None, re.sub(r"(^|\s)#.*", "", line).strip().split(" && "))


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    records = [r for r in journal() if "citations" in r][::3]
    records[0]["id"] = "jstor-101125"
    for record in records[::2]:
        record["authors"] = ["Michael Faraday"]
    (downloads := folder / "royal/docs/downloads").mkdir(parents=True)
    for record in records:
        (downloads / f"{record['id']}.json").write_text(json.dumps(record))
    with (folder / "articles.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, ["id", "title", "year", "text", "citations"], None, "ignore")
        table.writeheader()
        table.writerows(records)
    (folder / "exports").mkdir()
    shutil.copy(folder / "articles.csv", folder / "exports")
    assert run("build", downloads, "--db", folder / "royal.db", "--topics", 3).status == 0
    return folder


class Reader(ExitStack):
    """Types the examples in. A server is left running, as in a second terminal."""

    def __init__(self, patch, cluster):
        super().__init__()
        self.patch, self.cluster = patch, cluster
        self.names, self.origin = {}, None

    def python(self, code):
        exec(code, self.names)

    def sql(self, code):
        if code.startswith("SELECT"):
            assert rows("chronotopic.db", code)
        else:
            self.cluster.execute(code, self.cluster.url("archive"))

    def sh(self, script):
        for command in commands(script):
            match shlex.split(command):
                case ["git", "clone", *_, folder]:
                    assert Path(folder).is_dir(), "no made-up files stand in for this clone"
                case ["export", setting]:
                    self.patch.setenv(*setting.split("=", 1))
                case ["chronotopic", "serve", *options]:
                    self.serve(*options)
                case ["chronotopic", *arguments]:
                    assert run(*arguments).status == 0, command
                case ["curl", *arguments]:
                    self.curl(arguments)
                case _:
                    subprocess.run(command, shell=True, check=True)

    def serve(self, *options):
        command = [Path(sys.executable).with_name("chronotopic"), "serve", *options, "--port", "0"]
        server = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.callback(server.terminate)
        self.origin = re.search(r"http://([^/]+)", server.stdout.readline())[1]

    def curl(self, arguments):
        if not shutil.which("curl"):
            pytest.skip("curl is not installed")
        if not self.origin:
            self.serve()
        arguments = [argument.replace("localhost:8000", self.origin) for argument in arguments]
        assert json.loads(subprocess.check_output(["curl", "-fsS", "--noproxy", "*", *arguments]))


@each([page for page in PAGES if examples(page)])
def test_the_examples_run(page, files, tmp_path, monkeypatch, request):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    code = "".join(code for _, code in examples(page))
    if "chronotopic build" not in code:
        shutil.copy("royal.db", "chronotopic.db")
    elif "--db royal.db" in code:
        Path("royal.db").unlink()
    cluster = None
    if "postgresql://" in code:
        cluster = request.getfixturevalue("cluster")
        cluster.execute(f"CREATE ROLE owner LOGIN PASSWORD '{PASSWORD}'")
        access = {"HOST": "127.0.0.1", "PORT": cluster.port, "USER": "chronotopic"}
        for name, value in (access | {"PASSWORD": PASSWORD}).items():
            monkeypatch.setenv(f"PG{name}", str(value))
        monkeypatch.setenv("PATH", str(find_programs()), prepend=":")
    with Reader(monkeypatch, cluster) as reader:
        for language, block in examples(page):
            getattr(reader, language)(block)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_pictures_and_source_paths_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub("`.*?`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    for path in re.findall(r"`((?:app|benchmarks|cli|modeling|tests)/[\w./]*)`", prose(page)):
        assert (ROOT / path).exists(), path


@each(PAGES)
def test_options_exist(page):
    known = {
        name: {option for p in command.params for option in (*p.opts, *p.secondary_opts)}
        for name, command in typer.main.get_command(app).commands.items()
    }
    for script in ROOT.glob("benchmarks/*.py"):
        known[f"benchmarks.{script.stem}"] = set(OPTION.findall(script.read_text("utf-8")))
    blocks = [code for kind, code in FENCE.findall(page.read_text("utf-8")) if kind == "sh"]
    for command in commands("\n".join([*blocks, *re.findall("`([^`]+)`", prose(page))])):
        words = command.split()
        named = [n for n, word in enumerate(words) if word in known]
        if named:
            words, allowed = words[named[-1] :], known[words[named[-1]]]
        elif command.startswith("--"):
            allowed = set().union(*known.values())
        else:
            continue  # Another program's.
        used = {found[0] for found in map(OPTION.match, words) if found}
        assert used <= allowed | {"--help"}, command
