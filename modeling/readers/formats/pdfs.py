"""A PDF's text layer, and what its metadata says of the article."""

import html
import re

from chronotopic.modeling.readers.fields.identifiers import find_doi
from chronotopic.modeling.readers.io import limits
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.records import DamagedRecordError

SCAN = "it is a scan with no text layer; run OCR on it first"
CREATED = "pdf created"
"""The field for the day the file was made, which for a scan is long after publication."""

_MIN_PAGE_TEXT = 20  # Characters. A scanned page may carry a stamped number, but no sentence.
# What word processors and typesetters leave in place of a title.
_NO_TITLE = re.compile(r"^(?:microsoft |untitled|pii:|doi:)|\.\w{2,4}$|^\S*$|\d\.\.\d", re.I)
_XMP = re.compile(rb"<x:xmpmeta.{0,200000}?</x:xmpmeta>", re.DOTALL)


def _published(xmp: str, *names: str) -> str:
    """A PRISM property, which publishers write as an element or as an attribute."""
    found = (re.search(rf'prism:{name}(?:>|=")([^<"]+)', xmp) for name in names)
    return next((html.unescape(match[1]).strip() for match in found if match), "")


def read_pdf(member: Member) -> dict[str, object]:
    """The text is empty for a scan, also for one behind a library's cover page."""
    import pypdfium2  # Loads a large native library.

    data = member.head(limits.MAX_WHOLE_FILE + 1)
    if len(data) > limits.MAX_WHOLE_FILE:
        raise member.too_large(limits.MAX_WHOLE_FILE)
    try:
        with pypdfium2.PdfDocument(data) as document:
            about = document.get_metadata_dict()
            pages, size = [], 0
            for page in document:
                pages.append(page.get_textpage().get_text_range())
                page.close()
                if (size := size + len(pages[-1])) > limits.MAX_RECORD:
                    raise limits.too_long(member.name, None)
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        reason = "it is a PDF that is damaged or has a password; save it again without one"
        raise DamagedRecordError(member.name, reason) from error
    inner = pages[1:] if len(pages) > 2 else pages
    has_text = any(len(page.strip()) >= _MIN_PAGE_TEXT for page in inner)
    # PDFium marks a hyphen at a line's end with U+FFFE, and has already joined the lines.
    text = "\n\n".join(pages).replace("\r\n", "\n").replace("\ufffe", "") if has_text else ""
    xmp = packet[0].decode(errors="replace") if (packet := _XMP.search(data)) else ""
    title = "" if _NO_TITLE.search(about["Title"].strip()) else about["Title"]
    created = re.match(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?", about["CreationDate"])
    stated = {
        "title": title,
        # Beside no real title, the author is whoever owned the computer.
        "authors": about["Author"] if title and " " in about["Author"].strip() else "",
        "date": _published(xmp, "coverDate", "publicationDate"),
        "journal": _published(xmp, "publicationName"),
        "doi": _published(xmp, "doi") or find_doi(f"{about['Title']} {about['Subject']}"),
        CREATED: "-".join(filter(None, created.groups())) if created else "",
    }
    return {"text": text} | {name: value for name, value in stated.items() if value}
