import pandas as pd
import pytest
from archives import AWKWARD, build_records, toy
from commands import run


def test_the_tables_join_up_in_pandas(archive, tmp_path):
    assert run("export", tmp_path, "--db", archive, "--texts", "--curves").status == 0
    table = {path.stem: pd.read_csv(path) for path in tmp_path.iterdir()}
    documents, proportions = (table[name].set_index("id") for name in ("documents", "proportions"))
    assert proportions.loc["empty"].isna().all()
    modelled = proportions.drop("empty")
    assert list(modelled.mean()) == pytest.approx(list(table["topics"]["share"]), abs=1e-5)
    assert list(modelled.to_numpy().argmax(axis=1)) == list(documents["topic"].drop("empty"))
    assert set(table["neighbours"]["neighbour"]) <= set(modelled.index)
    subtopics, parts = table["subtopics"].set_index("subtopic"), table["subtopic_proportions"]
    assert documents["subtopic"].value_counts().to_dict() == subtopics["documents"].to_dict()
    largest = parts.set_index("subtopic").groupby("id")["proportion"].idxmax()
    assert largest.to_dict() == documents["subtopic"].drop("empty").to_dict()
    assert table["subtopic_shares"].groupby("slice")["share"].sum().max() == pytest.approx(1)
    assert set(table["subtopic_top_words"]["subtopic"]) == set(subtopics.index)
    totals = table["curves"].drop(columns="word").groupby("slice").sum()
    assert totals.to_numpy() == pytest.approx(1, abs=1e-3)
    assert documents.loc["1780-0", "authors"] == "Ann Hunter; Émile Noël"
    text = table["texts"].set_index("id").loc["odd/one ?#%", "text"]
    assert text.startswith("'" + AWKWARD.replace("\0", "\ufffd"))
    assert "not empty" in run("export", tmp_path, "--db", archive).status


def test_text_goes_out_only_on_request_and_never_when_withheld(sqlite_archive, tmp_path):
    run("export", tmp_path / "plain", "--db", sqlite_archive)
    assert not (tmp_path / "plain" / "texts.csv").exists()
    build_records(toy(), tmp_path / "a.db", withhold_text=True)
    assert "withheld" in run("export", tmp_path / "b", "--db", tmp_path / "a.db", "--texts").status
    both = run("export", tmp_path / "b", "--db", sqlite_archive, "--texts", "--withhold-text")
    assert "not both" in both.status


def test_a_static_site(tmp_path):
    build_records(toy(), tmp_path / "a.db", title="Toys")
    assert run("export", "--db", tmp_path / "a.db", "--site", tmp_path / "site").status == 0
    assert "Toys" in (tmp_path / "site" / "index.html").read_text(encoding="utf-8")
