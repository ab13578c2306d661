"""Whatever a file holds, the result is a corpus or one sentence."""

import gzip
import io
import json
import os
import zipfile

import pytest
from exports import EXPORTS, read, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.corpus.summary import summarise
from chronotopic.modeling.readers.fields.columns import LAYOUTS, USUAL_NAMES
from chronotopic.modeling.readers.fields.dates import Style

EXAMPLES = int(os.environ.get("CHRONOTOPIC_FUZZ_EXAMPLES", 15))


def fuzzed(times=1):
    return settings(
        max_examples=EXAMPLES * times,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def _zip():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr(zipfile.ZipInfo("a.csv"), EXPORTS["CSV"], zipfile.ZIP_DEFLATED)
    return data.getvalue()


SEEDS = {f"{name}.txt": text.encode() for name, text in EXPORTS.items()} | {
    "a.csv": EXPORTS["CSV"].encode(),
    "a.ldac": b"2 0:1 1:4\n1 1:2\n",
    "a.uci": b"3\n2\n9\n1 2 5\n3 1 1\n",
    "a-ngram1.txt": b"gene\t3\ncomet\t2\n",
    "a.md": b"# T\n\n**Year:** 1880\n\n---\n\ngene",
    "a.gz": gzip.compress(EXPORTS["CSV"].encode(), mtime=0),
    "a.zip": _zip(),
}
SCRAPS = st.binary(max_size=3) | st.sampled_from(
    [*map(str.encode, '\n\r\t",;:{}[]<>&@\\ -0²'), b"9" * 20]
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), SCRAPS), min_size=1, max_size=4)
NAMES = [names.split()[0] for names in USUAL_NAMES.values()]
NAMES += [mark for layout in LAYOUTS for mark in layout.marks.split()] + ["results", "name"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=5)
    ),
    max_leaves=12,
)


def survives(paths):
    try:
        corpus, rows = read(paths)
    except InputError as error:
        assert str(error).endswith(".") and "\n" not in str(error)
    else:
        assert len({row["id"] for row in rows}) == len(rows)
        assert summarise(corpus)["documents"] == len(rows)
        json.dumps([rows, summarise(corpus)], ensure_ascii=False).encode()


@pytest.mark.parametrize("name", SEEDS)
@fuzzed()
@given(edits=EDITS)
def test_damaged_files(tmp_path, name, edits):
    data = SEEDS[name]
    for where, length, scrap in edits:
        at = int(where * len(data))
        data = data[:at] + scrap + data[at + length :]
    survives(write(tmp_path, {name: data}))


@fuzzed(4)
@given(
    records=st.lists(
        st.dictionaries(
            st.sampled_from(NAMES) | st.text(st.characters(), max_size=2), VALUES, max_size=6
        ),
        max_size=3,
    )
)
def test_any_json(tmp_path, records):
    survives(write(tmp_path, {"a.jsonl": records}))


def test_half_a_character_in_a_name(tmp_path):
    survives(write(tmp_path, {"a.jsonl": [{"\ud800": "a", "text\ud800": "gene"}]}))


def test_json_nested_without_end(tmp_path):
    for depth in (900, 100_000):
        survives(write(tmp_path, {"a.json": '{"text": ' + "[" * depth + "]" * depth + "}"}))


@fuzzed(30)
@given(
    parts=st.lists(
        st.sampled_from([*"-/., :T²٣m", "0", "1", "02", "30", "13", "1880", "9999", "feb"]),
        max_size=8,
    ),
    style=st.builds(Style),
)
def test_any_date(parts, style):
    when = style.combine(
        "".join(parts[:4]), "".join(parts), "".join(parts[4:6]), "".join(parts[6:])
    )
    assert when is None or when.year <= when.time < when.year + 1
