"""The texts that people took out of a task because they are private."""

from benchbuild.curate.ledger import Ledger
from benchbuild.curate.packs.ui_strings import read_words
from benchbuild.curate.records import fields_of
from benchbuild.text.anonymise import anonymise
from benchbuild.text.normalise import fold


def private_texts(ledger: Ledger) -> set[str]:
    """Those rejected as private, and those with contact details that were rejected or edited."""
    names = [text.name for text in ledger.task.type.texts]
    translated = read_words(ledger.task.folder.parent).interface["reasons"].rpartition("|")[2]
    reasons = {"private", fold(translated)}
    private, in_use = set[str](), set[str]()
    for record in ledger:
        if record.state != "rejected":
            in_use.update(str(record.fields.get(name, "")) for name in names)
        if record.state == "rejected" or record.fields != record.item.fields:
            is_private = any(fold(each.rejected or "") in reasons for each in record.judgements)
            versions = map(fields_of, ledger.versions(record.id))
            texts = (str(fields.get(name, "")) for fields in versions for name in names)
            private.update(text for text in texts if is_private or anonymise(text) != text)
    return private - in_use - {""}
