"""Fetching the English references from the Hugging Face Hub, into its own cache."""

from dataclasses import dataclass
from pathlib import Path

from benchbuild.core.errors import UserError


@dataclass(frozen=True)
class PublishedCorpus:
    name: str
    repository: str
    revision: str  # a commit, so that every team gets the same labels and questions
    files: tuple[str, ...]


SIB_200 = PublishedCorpus(
    "SIB-200",
    "Davlan/sib200",
    "38977a667f6fc264d5c26ec57a01e16db040b358",
    tuple(f"data/eng_Latn/{split}.tsv" for split in ("train", "dev", "test")),
)
BELEBELE = PublishedCorpus(
    "Belebele",
    "facebook/belebele",
    "7899cdfa4e1e0d733fd77c848e2c273cb1d32be2",
    ("data/eng_Latn.jsonl",),
)


def fetch(published: PublishedCorpus, revision: str = "") -> Path:
    """The folder of a snapshot, whose name is its commit. A cached commit needs no network."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    revision = revision or published.revision
    for file in published.files:
        try:
            path = hf_hub_download(
                published.repository, file, repo_type="dataset", revision=revision
            )
        except (OSError, ValueError, httpx.HTTPError) as error:
            reason = str(error.__cause__ or error).strip().partition("\n")[0]
            raise UserError(
                f"Could not fetch {file} of {published.repository} at {revision} from the Hub "
                f"({reason}). Try again, or download {published.name} in English "
                "and give it with --reference."
            ) from error
        # The other files must be of the same commit, even if a branch moves meanwhile.
        snapshot = Path(path).parents[file.count("/")]
        revision = snapshot.name
    return snapshot
