"""Read a student's submission from a plain text or Word file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from segscore.documents import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.packages import open_archive

MAX_CHARACTERS = 300_000
_MAX_WORD_BYTES = 64 * 2**20
_SAVE_AS_HINT = "save it as DOCX or as plain text"
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"{\\rtf": "an RTF file",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Word file",
}
_MARKUP = re.compile(r"\s*<(\?xml|xliff|tmx|html|!doctype)\b", re.IGNORECASE)
# Deleted and moved-away text of tracked changes, the second copy of a text box, and readings
# printed above Japanese characters.
_HIDDEN_ELEMENTS = ("del", "moveFrom", "Fallback", "rt", "pPr")
_TEXT_BY_ELEMENT = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}


@dataclass(frozen=True, slots=True)
class Text:
    name: str
    text: str


def iter_visible_text(element: etree._Element) -> Iterator[str]:
    """Yield the visible text of `element`.

    python-docx's `text` omits tracked insertions, content controls and text boxes.
    """
    name = etree.QName(element).localname
    if name == "t":
        yield element.text or ""
    elif name not in _HIDDEN_ELEMENTS:
        yield _TEXT_BY_ELEMENT.get(name, "")
        for child in element.iterchildren(etree.Element):
            yield from iter_visible_text(child)


def _read_docx_text(part: DocumentStream) -> str:
    import docx

    with open_archive(part) as archive:
        if not any(name.startswith("word/") for name in archive.namelist()):
            raise part.make_error(f"not a Word document; {_SAVE_AS_HINT}")
        if sum(entry.file_size for entry in archive.infolist()) > _MAX_WORD_BYTES:
            raise part.make_error(f"the document is over the limit of {_MAX_WORD_BYTES >> 20} MiB")
    with part.wrap_read_errors(), part.opener() as file:
        try:
            return "".join(iter_visible_text(docx.Document(file).element))
        except KeyError, AttributeError, etree.XMLSyntaxError:
            raise part.make_error("the Word document is damaged") from None


def _read_plain_text(part: DocumentStream) -> str:
    for start, kind in _OTHER_FORMATS.items():
        if part.head.startswith(start):
            raise part.make_error(f"{kind}; {_SAVE_AS_HINT}")
    text = ""
    for chunk in part.iter_text():
        if len(text := text + chunk) > MAX_CHARACTERS:
            break
    if "\0" in text:
        raise part.make_error(f"not a text; {_SAVE_AS_HINT}")
    if _MARKUP.match(text.lstrip("\ufeff")):
        raise part.make_error(
            f"a CAT file is graded with no separate source; for a web page, {_SAVE_AS_HINT}"
        )
    return text


def read_text(document: Document) -> Text:
    """Read `document`, detecting its format by content. Bad input raises `InputError`."""
    part = document.get_stream()
    text = _read_docx_text(part) if part.head.startswith(b"PK\x03\x04") else _read_plain_text(part)
    if len(text) > MAX_CHARACTERS:
        raise part.make_error(f"the text is over the limit of {MAX_CHARACTERS:,} characters")
    return Text(document.name, text)
