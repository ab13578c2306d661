"""The commands and settings of docker-compose.yml, run without containers."""

import subprocess
import sys
from pathlib import Path

import yaml
from archives import toy, write_records
from commands import run
from postgres import PASSWORD

SERVICES = yaml.safe_load((Path(__file__).parents[1] / "docker-compose.yml").read_text())[
    "services"
]


def test_the_database_has_no_built_in_password_and_no_published_port():
    assert "ports" not in SERVICES["db"]
    for service in SERVICES.values():
        [password] = [value for name, value in service["environment"].items() if "PASSWORD" in name]
        assert password.startswith("${POSTGRES_PASSWORD:?")


def test_a_proxy_on_the_host_is_trusted_unless_the_owner_names_others():
    trusted = SERVICES["site"]["environment"]["FORWARDED_ALLOW_IPS"]
    assert trusted.startswith("${FORWARDED_ALLOW_IPS:-")
    assert "172.16.0.0/12" in trusted  # Where Docker's gateways are.


def test_the_build_and_the_site_work_against_postgresql(cluster, tmp_path, monkeypatch):
    name = cluster.new_database().rpartition("/")[2]
    url = SERVICES["site"]["environment"]["CHRONOTOPIC_DB"]
    monkeypatch.setenv(
        "CHRONOTOPIC_DB", url.replace("db/chronotopic", f"127.0.0.1:{cluster.port}/{name}")
    )
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    write_records(toy(), tmp_path / "articles.jsonl")
    build = [tmp_path if part == "/corpus" else part for part in SERVICES["build"]["command"]]
    assert run(*build, "--topics", 2).status == 0

    here = {"0.0.0.0": "127.0.0.1", "8000": "0"}
    serve = [here.get(part, part) for part in SERVICES["site"]["command"]]
    command = Path(sys.executable).with_name("chronotopic")
    with subprocess.Popen([command, *serve], stdout=subprocess.PIPE, text=True) as site:
        try:
            address = site.stdout.readline().split()[-1]
            check = SERVICES["site"]["healthcheck"]["test"][-1]
            check = check.replace("http://127.0.0.1:8000/", address)
            subprocess.run([sys.executable, "-c", check], check=True)
        finally:
            site.terminate()
