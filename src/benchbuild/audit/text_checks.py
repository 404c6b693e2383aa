"""Faults in the items' texts: small defects, marks that miss their word, and personal data."""

from collections import Counter
from collections.abc import Iterator

from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding, Severity, counted, few, once, quoted
from benchbuild.audit.mojibake import legible_texts
from benchbuild.audit.text_defects import TextDefect, finders
from benchbuild.core.events import Edit
from benchbuild.core.items import Fields
from benchbuild.core.tasktype import Mark
from benchbuild.curate.records import Record
from benchbuild.text.anonymise import EMAIL, PHONE, USER, anonymise
from benchbuild.text.inflection import find_word
from benchbuild.text.words import UNSPACED, word_spans

TEXT_DEFECTS: dict[str, tuple[Severity, str]] = {
    "markup": ("warning", "Left-over markup, doubled quotes or stray characters"),
    "mixed-script": ("warning", "Words that mix scripts"),
    "apostrophes": ("note", "Apostrophes of another kind than the task's commonest"),
    "spaces": ("note", "Runs of spaces"),
}
PERSONAL = {EMAIL: "e-mail addresses", PHONE: "phone numbers", USER: "user names"}
_AROUND = 20  # characters shown on each side


def check_text_defects(context: AuditContext) -> Iterator[Finding]:
    task, texts = context.ledger.task, legible_texts(context)
    for code, find in finders(texts).items():
        found = {text: defects for text in texts if (defects := list(find(text)))}
        if not found:
            continue
        hard = [text for text in found if any(defect.fixed is None for defect in found[text])]
        by_hand = once(record.id for text in hard for record in context.holders[text])
        items = once([*by_hand, *(r.id for text in found for r in context.holders[text])])
        remedy = "Edit them."
        if len(by_hand) < len(items):
            remedy = f"Fix them and keep their judgements: benchbuild check {task.name} --repair"
            remedy += f" (the first {len(by_hand):,} need editing)" if by_hand else ""
        severity, what = TEXT_DEFECTS[code]
        count = sum(len(defects) * len(context.holders[text]) for text, defects in found.items())
        message = f"{what}: {count:,} in {counted(len(items))}."
        examples = few(_in_context(text, found[text][0]) for text in (*hard, *found))
        yield Finding(code, severity, message, items, remedy, examples=examples)


def _in_context(text: str, defect: TextDefect) -> str:
    start, end = defect[:2]
    middle = "".join(c if c.isprintable() else f"U+{ord(c):04X}" for c in text[start:end])
    middle = middle.replace("  ", "␣␣")
    return quoted(f"{text[max(0, start - _AROUND) : start]}⟦{middle}⟧{text[end : end + _AROUND]}")


def check_marks(context: AuditContext) -> Iterator[Finding]:
    missed = [
        (record, mark)
        for record in context.records
        for mark in context.type.marks
        if _misses(mark, record)
    ]
    if items := once(record.id for record, _ in missed):
        yield Finding(
            "mark",
            "warning",
            f"A mark cuts through a word, or is on the wrong one, in {counted(len(items))}.",
            items,
            "Move the marks. If they were imported as offsets, check that those count "
            "characters from 0.",
            examples=few(
                _in_context(str(r.fields[m.of]), TextDefect(*_span(m, r.fields))) for r, m in missed
            ),
        )


def _span(mark: Mark, fields: Fields) -> tuple[int, int]:
    return int(fields[mark.start]), int(fields[mark.end])


def _misses(mark: Mark, record: Record) -> bool:
    fields = record.fields
    text, (start, end) = str(fields[mark.of]), _span(mark, fields)
    marked, lemma = text[start:end], str(fields.get(mark.lemma or "", ""))
    if marked != marked.strip() or not any(map(str.isalnum, marked)):
        return True
    if not UNSPACED.search(marked):
        edges = ((start, text[start - 1 : start + 1]), (end, text[end - 1 : end + 1]))
        cuts = any(at and word_spans(pair) == [(0, 2)] for at, pair in edges)
        if cuts and marked.casefold() != lemma.casefold():  # a stem may be marked without affixes
            return True
    if not lemma or lemma.casefold() == marked.casefold() or find_word(marked, lemma):
        return False
    if record.tags.get("target") == "exact" and not record.of(Edit):  # a listed or attested form
        return False
    # "Went" does not look like "go", so the mark is wrong only if a likelier word is in the text.
    return find_word(text, lemma) is not None


def check_personal_data(context: AuditContext) -> Iterator[Finding]:
    kinds: Counter[str] = Counter()
    holding = []
    for text in context.holders:
        if (hidden := anonymise(text)) != text:
            # Corpora write the placeholder for a user as @USER, too.
            new = [mask for mask in PERSONAL if hidden.count(mask) > text.lower().count(mask)]
            kinds.update(PERSONAL[mask] for mask in new)
            holding += context.holders[text] if new else []
    if items := once(record.id for record in holding):
        yield Finding(
            "personal-data",
            "warning",
            f"There seem to be {' and '.join(sorted(kinds))} in {counted(len(items))}.",
            items,
            f"Replace them with {', '.join(PERSONAL)}, or reject the items.",
        )
