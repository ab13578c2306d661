import pytest
from exports import read, write

GENE, COMET = "The gene and the enzyme.", "A comet and a planet in the sky."


def pdf(*pages, xmp="", **about):
    """A PDF with these texts on its pages. PDFium rebuilds the missing table of offsets."""
    kids = " ".join(f"{5 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 600 800] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< {' '.join(f'/{name} ({value})' for name, value in about.items())} >>",
    ]
    for text in pages:
        lines = " ".join(f"({line}) '" for line in text.split("\n"))
        stream = f"BT /F 12 Tf 14 TL 50 700 Td {lines} ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R "
            "/Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    packet = f"<x:xmpmeta>{xmp}</x:xmpmeta>"
    objects.append(f"<< /Length {len(packet)} >>\nstream\n{packet}\nendstream")
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R /Info 4 0 R >>\n%%EOF\n"


def test_pdfs_are_dated_by_their_metadata_or_their_names(tmp_path):
    made = {"CreationDate": "D:20110203120000Z"}
    published = "<prism:coverDate>1879-05</prism:coverDate><prism:doi>10.1000/a</prism:doi>"
    files = {
        "a.pdf": pdf(GENE, COMET, xmp=published, Title="On cells", Author="Max Born", **made),
        "Born 1880.pdf": pdf("The gene and the en-\nzyme.", Title="Microsoft Word - a.doc", **made),
        "c.pdf": pdf(COMET, Author="Office User", **made),
    }
    write(tmp_path, files)
    corpus, rows = read([tmp_path])
    assert [(r["title"], r["date"] or r["year"], r["authors"], r["text"]) for r in rows] == [
        ("On cells", "1879-05", ["Max Born"], f"{GENE}\n\n{COMET}"),
        ("Born 1880", 1880, [], GENE),
        ("c", "2011-02-03", [], COMET),
    ]
    assert rows[0]["url"] == "https://doi.org/10.1000/a"
    assert "c.pdf) are dated by the day the file was made" in corpus.notes[-1]


@pytest.mark.parametrize("pages", [[""], ["Downloaded from a library's site", "2", "3"]])
def test_a_scan_is_named(tmp_path, pages):
    write(tmp_path, {"a.pdf": pdf(GENE), "scan.pdf": pdf(*pages)})
    corpus, rows = read([tmp_path])
    assert len(rows) == 1
    (entry,) = corpus.left_out
    assert entry.file.endswith("scan.pdf") and "a scan with no text" in entry.reason


def test_a_transcription_stands_for_its_pdf(tmp_path):
    write(tmp_path, {"a.pdf": pdf(GENE), "a.txt": COMET})
    assert [row["text"] for row in read([tmp_path])[1]] == [COMET]


@pytest.mark.parametrize(
    ("head", "entry"),
    [
        (
            "Key,Item Type,Title,Publication Year,Abstract Note,File Attachments\n",
            "K{0},book,T{0},188{0},Short,a.html; C:\\Zotero\\{0}\\Full Text.pdf\n",
        ),
        (
            "",
            "@book{{k{0}, year=188{0}, file = {{PDF:files/{0}/Full Text.pdf:application/pdf}}}}\n",
        ),
        ("", "TY  - JOUR\nPY  - 188{0}\nL1  - files/{0}/Full Text.pdf\nER  - \n"),
    ],
)
def test_zoteros_attachments_join_their_records(tmp_path, head, entry):
    files = {"files/1/Full Text.pdf": pdf(GENE), "files/2/Full Text.pdf": pdf(COMET)}
    write(tmp_path, files | {"library": head + entry.format(1) + entry.format(2)})
    corpus, rows = read([tmp_path])
    assert [(row["year"], row["text"]) for row in rows] == [(1881, GENE), (1882, COMET)]
    assert corpus.records == 2
