import json

import httpx2
import pytest
from exports import read
from filelock import FileLock
from openalex import KEY, WORKS, running_openalex

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.harvest.download import download
from chronotopic.modeling.harvest.openalex import OpenAlex, works_filter

SCIENCE = works_filter(["00368075"], [])
IDS = [f"W{i}" for i in range(len(WORKS))]


@pytest.fixture
def server():
    with running_openalex() as server:
        yield server


@pytest.fixture
def output(tmp_path):
    return tmp_path / "science.jsonl"


@pytest.fixture
def harvest(server, output):
    def run(works=SCIENCE, key=KEY, **options):
        return download(OpenAlex(http, server.url, key, run.waits.append), works, output, **options)

    run.waits = []
    with httpx2.Client(trust_env=False, verify=False) as http:
        yield run


def ids(output):
    return [json.loads(line)["id"] for line in output.read_text().splitlines()]


def test_a_journal_becomes_a_file_that_is_read(harvest, output):
    reports = []
    done = harvest(progress=lambda _, done, total: reports.append((done, total)))
    assert (done.records, done.with_text) == (250, 200)
    assert reports[:3] == [(100, 250), (200, 250), (250, 250)]
    assert list(output.parent.iterdir()) == [output]
    row = next(row for row in read([output])[1] if row["id"] == "W1")
    assert (row["text"], row["date"]) == ("the comet the tail", "1881-07-03")
    assert (row["authors"], row["venue"]) == (["Ada Lovelace"], "Science")
    assert read([output])[0].articles[0].author_details == "\topenalex:A1"


def test_it_resumes_after_a_spent_allowance_and_a_half_written_page(harvest, server, output):
    server.allowance = 2
    with pytest.raises(InputError, match="allowance is spent; after midnight UTC"):
        harvest()
    assert not output.exists() and not harvest.waits
    assert not any(KEY in path.read_text() for path in output.parent.iterdir())
    with output.with_suffix(".jsonl.part").open("a") as part:
        part.write('{"id": "W2')
    with pytest.raises(InputError, match="unfinished download"):
        harvest(SCIENCE + ",type:article")
    server.allowance = 2
    harvest()
    assert ids(output) == IDS


def test_it_resumes_after_an_interruption(harvest, server, output):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        harvest(progress=interrupt)
    harvest()
    assert ids(output) == IDS
    assert [query["cursor"] for query in server.queries].count("*") == 1


def test_passing_faults_are_waited_out(harvest, server, output):
    too_fast = 429, {"error": "Rate limit exceeded"}, {"Retry-After": 1, "X-RateLimit-Remaining": 0}
    server.faults = [None, (500, {}), (429, {}), "hang up", too_fast]
    harvest()
    assert harvest.waits == [1, 2, 4, 1]
    assert ids(output) == IDS


def test_permanent_refusals_are_not_retried_and_give_their_reason(harvest, server):
    with pytest.raises(InputError, match="Plan upgrade required: Not this filter"):
        harvest(SCIENCE + ",from_updated_date:2020-01-01")
    server.faults = [(403, {"error": "Forbidden", "message": f"{KEY} is blocked"})]
    with pytest.raises(InputError, match="Forbidden: … is blocked"):
        harvest()
    assert (len(server.queries), harvest.waits) == (2, [])


def test_a_download_begun_without_a_key_resumes_with_one(harvest, server, output):
    with pytest.raises(InputError, match="API key required for cursor paging"):
        harvest(key=None)
    harvest()
    assert ids(output) == IDS
    assert [query["cursor"] for query in server.queries].count("*") == 1


@pytest.mark.parametrize(
    ("options", "faults", "message"),
    [
        ({"key": None}, [], "needs a key"),
        ({"key": "wrong"}, [], "does not accept this key"),
        ({"works": "colour:red"}, [], r"status 400 \(Invalid filter: Unknown field"),
        ({"works": works_filter(["0028-0836"], [])}, [], "has no works"),
        ({}, [(503, {"error": "Paused"})] * 6, r"keeps answering with status 503 \(Paused"),
        ({}, [(200, "Sign in to the network")], "not a page of OpenAlex works"),
    ],
)
def test_refusals_never_show_the_key(harvest, server, output, options, faults, message):
    server.faults = list(faults)
    with pytest.raises(InputError, match=message) as refusal:
        harvest(**options)
    assert KEY not in str(refusal.value)
    assert not output.exists()


def test_a_file_is_replaced_only_on_request_and_by_one_harvest(harvest, output):
    output.write_text("mine")
    with pytest.raises(InputError, match="--replace"):
        harvest()
    with FileLock(f"{output}.lock"), pytest.raises(InputError, match="Another harvest"):
        harvest(replace=True)
    assert output.read_text() == "mine"
    harvest(replace=True)
    assert ids(output) == IDS


@pytest.mark.parametrize(
    ("issns", "message"), [(["0036-8076"], "not a valid ISSN"), ([], "--issn")]
)
def test_what_to_download_is_checked_first(issns, message):
    with pytest.raises(InputError, match=message):
        works_filter(issns, [])
