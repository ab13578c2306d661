"""Precision and recall of author matching, on the abstracts with names cut down to initials.

python -m benchmarks.authors [--articles N] [--tuning]

The truth is the first name and family name as printed, so two people of one name count as one.
Scores are B-cubed (Bagga and Baldwin 1998) over the names that were cut: of the other mentions on
a mention's page, the share that are the same person, and the reverse. The matcher's weights were
chosen on half of the family names (`--tuning`), and the other half is reported.
"""

import argparse
import random
import time
import zlib
from collections import Counter

from benchmarks.datasets import read
from chronotopic.modeling.garbage import young_collections_only
from chronotopic.modeling.names.evidence import Work
from chronotopic.modeling.names.matching import find_people
from chronotopic.modeling.names.personal import parse_name
from chronotopic.modeling.readers.fields.authors import as_authors


def to_initials(name):
    """ "Ming-Hsuan Yang" as "M.-H. Yang". Particles stay with the family name."""
    *given, family = name.split()
    cut = (w if w.islower() else "-".join(f"{p[:1]}." for p in w.split("-")) for w in given)
    return " ".join([*cut, family])


def cut_down(records, share, tuning):
    """The works with `share` of them cut to initials, each mention's truth, and those to score."""
    rng = random.Random(0)
    works, truth, scored = [], {}, []
    for article, record in enumerate(records):
        is_cut = rng.random() < share
        authors = as_authors(record.get("authors", []))
        for position, printed in enumerate(authors):
            name = parse_name(printed)
            if not name.spelled_out:  # Already initials, so who it is is not known.
                continue
            truth[article, position] = name.family, name.given[0]
            if is_cut:
                authors[position] = to_initials(printed)
                if zlib.crc32(name.family.encode()) % 2 == tuning:
                    scored.append((article, position))
        works.append(Work(record["id"], record["title"], record["year"], record["venue"], authors))
    return works, truth, scored


def b_cubed(pages, truth, scored):
    """A mention itself is not counted, or leaving all apart would score well."""
    both = Counter((pages[mention], person) for mention, person in truth.items())
    on_page, of_person = Counter(pages[mention] for mention in truth), Counter(truth.values())
    precisions, recalls = [], []
    for mention in scored:
        right = both[pages[mention], truth[mention]] - 1
        if others := on_page[pages[mention]] - 1:
            precisions.append(right / others)
        if others := of_person[truth[mention]] - 1:
            recalls.append(right / others)
    return sum(precisions) / len(precisions), sum(recalls) / len(recalls)


def methods(works):
    """Each method's page for every mention, and its CPU time."""
    printed = {(a, p): name for a, w in enumerate(works) for p, name in enumerate(w.authors)}
    yield "the name as printed", printed, 0
    yield "family name and initial", {m: parse_name(name).short for m, name in printed.items()}, 0
    start = time.process_time()
    with young_collections_only():
        people = find_people(works)
    seconds = time.process_time() - start
    yield "Chronotopic", {m: i for i, p in enumerate(people) for m in p.mentions}, seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--articles", type=int, help="a random sample of this many")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    records = [record | {"text": ""} for record in read("ml-abstracts")]
    if options.articles:
        records = random.Random(0).sample(records, options.articles)
    for share in (0.3, 1.0):
        works, truth, scored = cut_down(records, share, options.tuning)
        print(f"{share:.0%} of {len(works):,} articles cut to initials, {len(scored):,} mentions")
        for method, pages, seconds in methods(works):
            precision, recall = b_cubed(pages, truth, scored)
            took = f", {seconds:.1f} s" * bool(seconds)
            print(f"  {method:24} precision {precision:.3f}, recall {recall:.3f}{took}")
