"""`chronotopic inspect`."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from chronotopic.cli.inputs import Files, Inputs, with_inputs
from chronotopic.modeling.text.options import TextOptions

_SHOWN = 20


@with_inputs
def inspect(
    files: Files,
    inputs: Inputs,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with full lists.")] = False,
    words: Annotated[
        bool, typer.Option("--words", help="Count the words too, and show the vocabulary.")
    ] = False,
) -> None:
    """Say how some files would be read, and what would be left out."""
    from chronotopic.modeling.readers import read_corpus
    from chronotopic.modeling.readers.corpus.summary import summarise

    with read_corpus(files, inputs.reading) as corpus:
        summary = summarise(corpus)
        if (words or inputs.text != TextOptions()) and not corpus.obstacle:
            from chronotopic.modeling.text.counting import count_words

            counts = count_words(corpus, inputs.text)
            uses = counts.X.sum(axis=0)
            summary["notes"] += counts.notes
            summary["vocabulary"] = {
                counts.words[i]: int(uses[i]) for i in (-uses).argsort(stable=True)
            }
            summary["unmodelled"] = [
                vars(corpus.articles[i].left_out(reason)) for i, reason in counts.unmodelled.items()
            ]
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        for line in _lines(summary):
            print(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line))  # Strip terminal control codes.


def _records(count: int) -> str:
    return f"{count:,} record" + "s" * (count != 1)


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    for source in summary["sources"]:
        yield f"{source['name']}: {source['format']}, {_records(source['records'])}"
        yield from (f"  {role:11}{column}" for role, column in source["columns"].items())
    yield ""
    dates = (
        f", {summary['min_year']} to {summary['max_year']}"
        if summary["with_year"]
        else ", no dates"
    )
    yield f"{_records(summary['records'])}, {summary['with_text']:,} with text{dates}."
    if summary["first_title"]:
        yield f"The first title: {summary['first_title'][:200]}"
    if summary["other_columns"]:
        yield f"Other columns: {', '.join(summary['other_columns'])}."
    if "vocabulary" in summary:
        yield f"The commonest terms: {', '.join(list(summary['vocabulary'])[:50])}."
    yield from summary["notes"]
    for heading, name in (("Left out", "left_out"), ("Not modelled", "unmodelled")):
        if entries := summary.get(name):
            yield f"{heading}: {len(entries):,}" + (" (--json lists all)" * (len(entries) > _SHOWN))
            for entry in entries[:_SHOWN]:
                row = f", row {entry['row']}" if entry["row"] else ""
                yield f"  {entry['file']}{row}: {entry['reason']}"
