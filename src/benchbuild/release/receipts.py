"""Whether this clone of the project knows the release that is on the Hub.

A clone that does not know it may lack erasures, refusals and whole tasks, and would publish the
old state again. So each release leaves a receipt in `releases/receipts/`, which travels with the
project. It is written before the upload, so that a second try finds it after a lost connection.
"""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.release.earlier_export import DATA_PATH, Earlier, card_in
from benchbuild.release.versions import FOLDER, format_1_history


def receipt_for(root: Path, files: Mapping[str, bytes]) -> dict[Path, bytes]:
    """The file to write for a release. Only its name matters."""
    return {_receipt_path(root, files): b"{}\n"}


def check_synced(root: Path, repo_id: str, on_hub: Earlier, files: Mapping[str, bytes]) -> None:
    """Raise if `files` would replace a release that this clone has no record of."""
    history = on_hub.card.history
    if not (on_hub.data or history):
        return
    receipt = _receipt_path(root, on_hub.files)
    if receipt.exists() or receipt == _receipt_path(root, files):
        return
    version = history[0][0] if history else ""
    is_format_1 = all(section.is_format_1 for section in on_hub.card.tasks.values())
    if version and is_format_1 and format_1_history(root, version) == history:
        return
    release = f"version {version}" if version else "a release"
    raise UserError(
        f"{repo_id} holds {release}, which this copy of the project has no record of. Publishing "
        "from here could bring back erased text and withdrawn names, and delete other people's "
        "tasks. Nothing was sent. Sync the whole project, with its releases folder, with the "
        "person who published last. If this copy is up to date and the record is lost, or the "
        "files were changed on the Hub by hand, add --record-lost."
    )


def _receipt_path(root: Path, files: Mapping[str, bytes]) -> Path:
    """Named by the data, versions and credits. People may edit the rest of the card on the Hub."""
    card = card_in(files)
    paths = sorted(filter(DATA_PATH.fullmatch, files))
    data = [(path, sha256(files[path]).hexdigest()) for path in paths]
    return root / FOLDER / "receipts" / f"{digest(data, card.history, card.contributors)}.json"
