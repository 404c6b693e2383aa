"""Which reader a file needs, judged by its name and its first bytes."""

import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchbuild.sources.corpora.books import read_epub, read_fb2
from benchbuild.sources.corpora.columns import read_column
from benchbuild.sources.corpora.html import read_html, read_markdown
from benchbuild.sources.corpora.passages import Passage, Reading, WrongKind
from benchbuild.sources.corpora.plain import read_plain
from benchbuild.sources.corpora.posts import read_json
from benchbuild.sources.corpora.telegram import is_telegram_page, read_telegram_page
from benchbuild.sources.io.compression import suffix_of
from benchbuild.sources.io.encoding import DOCUMENTS, has_nul, text_of_head
from benchbuild.sources.io.lines import read_head
from benchbuild.sources.io.xml import root_name
from benchbuild.sources.tables.json_rows import LOOKS_LIKE_JSON
from benchbuild.sources.tables.reading import DELIMITED, JSON, SPREADSHEETS
from benchbuild.sources.treebanks import read_treebank

Reader = Callable[[Path, Reading], Iterator[Passage]]

EXPECTED = (
    "Expected plain text, Markdown, HTML, EPUB, FB2, a table, a Telegram or Mastodon export, "
    "or a folder or an archive of these."
)
ARCHIVES = (".zip", ".tar", ".tgz")
_OFFICE = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".djvu", ".mobi")
_HTML = re.compile(r"(?i)<(?:!doctype html|html|head|body|div|p)[\s>]")


def _read_conllu(path: Path, reading: Reading) -> Iterator[Passage]:
    return (Passage(sentence.text, sentence.place) for sentence in read_treebank(path))


READERS: dict[str, Reader] = {
    **dict.fromkeys([".txt", ".text"], read_plain),
    **dict.fromkeys([".md", ".markdown"], read_markdown),
    **dict.fromkeys([".html", ".htm", ".xhtml"], read_html),
    **dict.fromkeys(JSON, read_json),
    **dict.fromkeys([*DELIMITED, *SPREADSHEETS, ".parquet"], read_column),
    ".epub": read_epub,
    ".fb2": read_fb2,
    ".conllu": _read_conllu,
}
_BY_ROOT: dict[str | None, Reader] = {"FictionBook": read_fb2, "html": read_html}


def is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar"


def is_zip(path: Path, head: bytes) -> bool:
    """Whether it is an archive of files. EPUB and office documents are zips too, but are not."""
    is_document = _is_epub(head) or suffix_of(path.name) in (".epub", *SPREADSHEETS, *_OFFICE)
    return head.startswith(b"PK") and not is_document and zipfile.is_zipfile(path)


def _is_epub(head: bytes) -> bool:
    return head[30:58] == b"mimetypeapplication/epub+zip"


def find_reader(path: Path, reading: Reading) -> Reader:
    head, suffix = read_head(path), suffix_of(path.name)
    if suffix in _OFFICE or head.startswith(DOCUMENTS):
        raise WrongKind(f"{path.name}: cannot be read as it is. Save it as text. {EXPECTED}")
    if suffix in (".epub", ".fb2", ".parquet", ".conllu", *SPREADSHEETS):
        return READERS[suffix]
    if _is_epub(head):
        return read_epub
    if suffix in ARCHIVES:
        raise WrongKind(f"{path.name}: is a damaged archive. Copy it again. {EXPECTED}")
    text, named = text_of_head(head), READERS.get(suffix)
    if "\0" in text:
        raise WrongKind(f"{has_nul(path.name, text)} {EXPECTED}")
    if named in (None, read_html) and is_telegram_page(text):
        return read_telegram_page
    if named and named is not read_plain:
        return named
    return _by_content(path, reading, head, text.lstrip())


def _by_content(path: Path, reading: Reading, head: bytes, start: str) -> Reader:
    if start.startswith("<?xml") or suffix_of(path.name) == ".xml":
        if reader := _BY_ROOT.get(root_name(head)):
            return reader
        raise WrongKind(f"{path.name}: is XML, but not a book. {EXPECTED}")
    if _HTML.match(start):
        return read_html
    if LOOKS_LIKE_JSON.match(start):
        return read_json
    return read_column if reading.column else read_plain
