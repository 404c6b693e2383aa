"""`--save`: a folder that plain transformers loads."""

from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors import SafetensorError

from benchbuild.core.disk import replace_file
from benchbuild.core.errors import UserError
from benchbuild.models.encoder_tokens import Tokenizer
from benchbuild.models.fast.encoder_forward import Model
from benchbuild.models.lookup import quiet_transformers

SIGNATURE_FILE = "benchbuild-signature"
RECORD_FILE = "adaptation.json"  # only an adapted model has it


def check_folder(folder: Path, model: str) -> None:
    """Before the training, so that hours of it are not lost to a slip."""
    if folder.resolve() == Path(model).resolve():
        raise UserError("--save names the folder of --model. Name another.")
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / SIGNATURE_FILE).is_file():
        raise UserError(f"--save: {folder} holds other files. Name a new or an empty folder.")


def check_classifier_folder(folder: Path, model: str) -> None:
    check_folder(folder, model)
    if (folder / RECORD_FILE).exists():
        raise UserError(f"--save: {folder} holds an adapted model. Name another folder.")


def holds(folder: Path, signature: str) -> bool:
    path = folder / SIGNATURE_FILE
    return path.is_file() and path.read_bytes() == signature.encode()


def save_model(model: Model, tokenizer: Tokenizer, folder: Path, signature: str) -> None:
    """The signature goes last: without it, the next call writes the model again."""
    replace_file(folder / SIGNATURE_FILE, "")
    with TemporaryDirectory(prefix=".", dir=folder) as scratch, quiet_transformers():
        try:
            model.save_pretrained(scratch)
        except SafetensorError as error:  # such as a full disk
            raise UserError(f"--save: {folder}: {error}") from error
        tokenizer.save_pretrained(scratch)
        for path in Path(scratch).iterdir():
            path.replace(folder / path.name)
    replace_file(folder / SIGNATURE_FILE, signature)
