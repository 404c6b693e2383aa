"""Items in the wrong script or the wrong language."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from statistics import median

from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding, counted, few, once, quoted
from benchbuild.project.variants import read_variant
from benchbuild.tasks.builders.language_filter import LanguageFilter
from benchbuild.tasks.request import BuildRequest
from benchbuild.text.anonymise import PLACEHOLDER
from benchbuild.text.fragments import count_words
from benchbuild.text.langid import are_english
from benchbuild.text.words import ngrams, words

FEWEST_WORDS = 3
FEWEST_TEXTS, SAMPLE = 30, 1000  # from which the task's own way of writing is learnt
ASKED_FIRST = 200
MOSTLY, MANY = 0.8, 0.02  # shares of the texts
ODD, VERY_ODD = 2.5, 4.5  # robust standard deviations below the usual familiarity


def check_language(context: AuditContext) -> Iterator[Finding]:
    if read_variant(context.ledger.task):  # it has another spelling; its original is checked
        return
    # An option is often only a name or a formula.
    names = [text.name for text in context.type.texts if not text.option]
    # In a translation task, check the field that looks most like the language.
    sides = [[name] for name in names] if context.type.answer_kind.is_translation else [names]
    findings = (list(_check_fields(context, side)) for side in sides)
    yield from min(findings, key=lambda own: sum(len(finding.items) for finding in own))


def _check_fields(context: AuditContext, names: Sequence[str]) -> Iterator[Finding]:
    task = context.ledger.task
    asked = once(str(text) for r in context.records for n in names if (text := r.fields.get(n)))
    prose = {text: plain for text in asked if count_words(plain := _prose(text)) >= FEWEST_WORDS}
    request = BuildRequest(task.type, task.language, task.folder)
    sample = " ".join(asked[:ASKED_FIRST])
    scripts = LanguageFilter(request, sample, identify=False).sort(list(prose.values()))
    if wrong_script := {
        text: reason for text, (_, reason) in zip(prose, scripts, strict=True) if reason
    }:
        lead = f"Text is not in the {task.language.script} script"
        remedy = "Reject these items, or set script or other_scripts in language.toml."
        yield _finding(context, "wrong-script", lead, wrong_script, remedy)

    originals = {plain: text for text, plain in prose.items() if text not in wrong_script}
    if not originals:
        return
    foreign, is_clear = _foreign(list(originals), LanguageFilter(request, sample))
    if foreign:
        reasons = {text: foreign[plain] for text, plain in prose.items() if plain in foreign}
        reasons = {
            originals[plain]: reason for plain, reason in foreign.items()
        } | reasons  # the oddest first
        lead = f"Text may not be in {task.language.name}"
        remedy = "Have a speaker look at these, and reject any that are in another language."
        finding = _finding(context, "wrong-language", lead, reasons, remedy)
        finding.severity = "warning" if is_clear else "note"
        yield finding


def _prose(text: str) -> str:
    """The words that show the language: no names, numbers, acronyms or placeholders."""
    found = [word for word in words(PLACEHOLDER.sub("", text)) if word[0].isalpha()]
    return " ".join(word for at, word in enumerate(found) if _is_common(word, first=not at))


def _is_common(word: str, first: bool) -> bool:
    rest = word[1:] if first else word
    return rest == rest.lower()


def _foreign(texts: Sequence[str], identifier: LanguageFilter) -> tuple[dict[str, str], bool]:
    """The likely language of each doubtful text, and whether the evidence is clear.

    Alone, the identifier reports a sixth of Indonesian as Malay. So unless it rejects nearly all
    texts, it is trusted only about texts that are unlike those that it accepts.
    """
    first = texts[:ASKED_FIRST]
    doubted = _refused(first, identifier)
    if len(doubted) > MOSTLY * len(first):
        return doubted | _refused(texts[ASKED_FIRST:], identifier), True
    if len(texts) < FEWEST_TEXTS:
        return doubted, False
    sample = first if len(doubted) > MANY * len(first) else texts[:SAMPLE]
    oddness = _oddness(texts, [text for text in sample if text not in doubted])
    odd = sorted((t for t in texts if oddness[t] > ODD), key=oddness.__getitem__, reverse=True)
    named = _refused(odd, identifier)
    is_clear = len(named) > MANY * len(texts) or any(oddness[text] > VERY_ODD for text in named)
    unnamed = set() if identifier.is_sure() else {t for t in odd if oddness[t] > VERY_ODD}
    doubtful = (text for text in odd if text in named or text in unnamed)
    return {text: named.get(text, "unlike the rest") for text in doubtful}, is_clear


def _refused(texts: Sequence[str], identifier: LanguageFilter) -> dict[str, str]:
    if identifier.script == "Latn" and not identifier.is_sure():
        verdicts = zip(texts, are_english(texts), strict=True)
        return {text: "taken for English" for text, is_english in verdicts if is_english}
    return {text: why for text, (_, why) in zip(texts, identifier.sort(texts), strict=True) if why}


def _oddness(texts: Sequence[str], sample: Sequence[str]) -> dict[str, float]:
    """How far each text's share of known trigrams is below the usual, in standard deviations."""
    known = {text: _trigrams(text) for text in sample}
    counts = Counter(gram for grams in known.values() for gram in grams)
    # A few foreign texts in the sample must not make each other look familiar.
    least = 1 + len(sample) // 250
    familiar = {
        inside: {gram for gram, count in counts.items() if count - inside >= least}
        for inside in (False, True)
    }
    shares, sizes = {}, {}
    for text in texts:
        grams = known.get(text) or _trigrams(text)
        sizes[text] = len(grams)
        shares[text] = len(grams & familiar[text in known]) / len(grams)
    usual, size = median(shares[t] for t in sample), median(sizes[t] for t in sample)
    spread = max(0.04, 1.48 * median(abs(shares[text] - usual) for text in sample))
    return {t: (usual - shares[t]) / spread * min(1, sizes[t] / size) ** 0.5 for t in texts}


def _trigrams(text: str) -> set[str]:
    return set().union(*map(_word_trigrams, text.lower().split()))


@lru_cache(maxsize=1 << 16)
def _word_trigrams(word: str) -> list[str]:
    return ngrams(f" {word} ", 3)


def _finding(
    context: AuditContext, code: str, lead: str, whys: Mapping[str, str], remedy: str
) -> Finding:
    items = once(record.id for text in whys for record in context.holders[text])
    reasons = ", ".join(reason for reason, _ in Counter(whys.values()).most_common(3))
    message = f"{lead} in {counted(len(items))}: {reasons}."
    return Finding(code, "warning", message, items, remedy, examples=few(map(quoted, whys)))
