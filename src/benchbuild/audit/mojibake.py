"""Text in UTF-8 that some program read in another encoding, and saved so."""

import encodings
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pkgutil import iter_modules

from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding, counted, few, quoted
from benchbuild.core.items import Fields
from benchbuild.curate.records import Record
from benchbuild.text.mojibake import LEAST_UTF8, share_of_utf8

FEWEST, SAMPLE = 3, 50  # items of a file that are not plain ASCII
BROKEN_FROM = 0.05  # of the items; in English, perhaps only a few dashes are hit
# Those of one byte a letter. In the others, such as GB 18030, true Greek can pass for UTF-8.
_ONE_BYTE = re.compile(
    r"cp(125\d|437|7\d\d|8[56]\d|874|1006|1125)|(iso8859|mac|koi8|tis|hp)_.+|kz.+|pt.+"
)
_LEGACY = [each.name for each in iter_modules(encodings.__path__) if _ONE_BYTE.fullmatch(each.name)]


def check_mojibake(subject: AuditContext) -> Iterator[Finding]:
    if found := list(_garbled(subject)):
        yield Finding(
            "garbled",
            "error" if len(found) >= BROKEN_FROM * len(subject.records) else "warning",
            f"The text of {counted(len(found))} is garbled: it is UTF-8, but was read as "
            "some other encoding.",
            [record.id for record, _ in found],
            "A spreadsheet that opens a CSV file can do that. Bring the original file into a new "
            "task; or edit or reject these items.",
            examples=few(
                f"{record.item.source.file}: {quoted(subject.whole(record), longest=30)} should be "
                + quoted(subject.whole(record).encode(encoding, "replace").decode(errors="replace"))
                for record, encoding in found
            ),
        )


def legible_texts(subject: AuditContext) -> list[str]:
    """The others are not to be mended: what looks like a blemish there is part of a letter."""
    illegible = {text for record, _ in _garbled(subject) for text in subject.texts(record)}
    return [text for text in subject.holders if text not in illegible]


def _garbled(subject: AuditContext) -> Iterator[tuple[Record, str]]:
    """Each such item, and the encoding. A file decides, since one short text may fit by chance."""
    files: defaultdict[str, list[Record]] = defaultdict(list)
    for record in subject.records:
        if not _joined([record.item.fields]).isascii():
            files[record.item.source.file].append(record)
    for records in (each for each in files.values() if len(each) >= FEWEST):
        sample = _joined(record.item.fields for record in records[:SAMPLE])
        share, encoding = max((_share(sample, each), each) for each in _LEGACY)
        for record in records if share >= LEAST_UTF8 else ():
            if _share(subject.whole(record), encoding) >= LEAST_UTF8 / 2:
                yield record, encoding


def _share(text: str, encoding: str) -> float:
    """How much of the text reads as UTF-8 once it is put back into bytes."""
    lacking = b"\xff"  # for each letter that the encoding does not have; it is never UTF-8
    return share_of_utf8(text.replace("?", " ").encode(encoding, "replace").replace(b"?", lacking))


def _joined(items: Iterable[Fields]) -> str:
    return " ".join(str(value) for fields in items for value in fields.values())
