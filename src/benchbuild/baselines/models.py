"""What the model baselines share: finding a model, its revision, the device, and short errors.

Importing this loads neither torch nor transformers.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b, file_digest
from importlib.util import find_spec
from logging import ERROR
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchbuild.baselines.sweeping import WATCH
from benchbuild.core.errors import UserError
from benchbuild.core.items import digest

if TYPE_CHECKING:
    import torch

MODEL_FILES = frozenset({".safetensors", ".bin", ".json", ".model", ".txt", ".jinja", ".py"})
# For `from_pretrained`. On a GPU it would fetch code from the Hub and run it, and fail offline.
NO_HUB_KERNELS: dict[str, Any] = {"use_kernels": False}
_HEAVY = ("torch", "transformers")


def require_extra(*packages: str) -> None:
    """Call this before importing anything that needs the `baselines` extra."""
    if missing := [name for name in packages or _HEAVY if not find_spec(name)]:
        remedy = f"Install it: pip install {' '.join(missing)}"
        if set(missing) & set(_HEAVY):
            remedy = 'Install the extra, in your clone of benchbuild: pip install ".[baselines]"'
        raise UserError(f"This baseline needs {' and '.join(missing)}. {remedy}")


def pick_device(name: str = "auto") -> "torch.device":
    """CUDA, else MPS, else the CPU; or the one that is named, if it is there."""
    import torch

    # cuDNN's attention makes a plan for each new shape, and hardly any two of our passes are alike.
    torch.backends.cuda.enable_cudnn_sdp(False)
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = ["cuda", *gpus] if torch.cuda.is_available() else []
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if name != "auto" and name not in present:
        if (watch := WATCH.get()) and watch.remote:  # a login node has no GPU, and needs none
            return torch.device("cpu")
        raise UserError(f'There is no device "{name}" here. Choose from {", ".join(present)}.')
    return torch.device(present[0] if name == "auto" else name)


def out_of_memory(error: BaseException) -> bool:
    """Only CUDA has an exception of its own for this; MPS and the CPU just say so."""
    signs = ("out of memory", "can't allocate memory", "not enough memory")
    said = isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    return said or isinstance(error, MemoryError)


def model_name(model: str) -> str:
    """What a run calls the model. Records are published, so a folder's path stays out."""
    return Path(model).resolve().name if Path(model).is_dir() else model


def model_revision(model: str) -> str:
    """The Hub's commit, or a hash of the contents of a local folder."""
    if not (watch := WATCH.get()):
        return _revision(model)
    watch.models.append(model)
    if model not in watch.memory.revisions:
        watch.memory.revisions[model] = _revision(model)
    return watch.memory.revisions[model]


def announce(models: Iterable[str]) -> None:
    """Tell a sweep of models that a command will load, since a rehearsal stops at the first."""
    for model in models if WATCH.get() else ():
        model_revision(model)


def check_model(model: str) -> None:
    """Find what can be found wrong without loading it."""
    model_revision(model)
    if (folder := Path(model)).is_dir() and not any(
        path.suffix in (".safetensors", ".bin") for path in folder.iterdir()
    ):
        raise UserError(
            f"{model}: this folder has no weights. Name one that save_pretrained wrote."
        )


def _revision(model: str) -> str:
    if (folder := Path(model)).is_dir():
        files = sorted(p for p in folder.iterdir() if p.suffix in MODEL_FILES and p.is_file())
        return digest([(path.name, _hash_file(path)) for path in files])
    from huggingface_hub import hf_hub_download

    with loading(model):
        return Path(hf_hub_download(model, "config.json")).parent.name


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, blake2b).hexdigest()


@contextmanager
def hushed() -> Iterator[None]:
    """Without transformers' load reports and bars. Those of downloads are the Hub's, and stay."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    hook = logging.set_tqdm_hook(lambda bar, given, named: bar(*given, **named | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Put this round `from_pretrained`: it hushes transformers and shortens the errors.

    Pass `trust_remote_code` as True or False, since None makes transformers ask at the terminal.
    """
    if (watch := WATCH.get()) and model in watch.memory.missing:  # asking again may take long
        raise UserError(watch.memory.missing[model])
    try:
        with hushed():
            yield
    except UserError:
        raise
    except Exception as error:  # a damaged file or a model's own code can raise anything
        raise UserError(f"{model}: {_explain(model, error)}") from error


def _explain(model: str, error: BaseException) -> str:
    from huggingface_hub import errors

    causes = [error]
    while cause := causes[-1].__cause__:
        causes.append(cause)

    def caused_by(*kinds: type[BaseException]) -> bool:
        return any(isinstance(each, kinds) for each in causes)

    if "trust_remote_code" in str(error):
        return "runs code of its own. If you trust its authors, add --trust-remote-code."
    if Path(model).is_dir():
        if not (Path(model) / "config.json").is_file():
            return "this folder has no config.json. Name one that save_pretrained wrote."
    elif caused_by(errors.GatedRepoError):
        return "is gated. Ask for access on its Hub page, then run: hf auth login"
    elif caused_by(errors.RepositoryNotFoundError, errors.HFValidationError):
        return (
            "is neither a folder nor a model on the Hub. "
            "Check the spelling; for a private model, run: hf auth login"
        )
    elif caused_by(errors.LocalEntryNotFoundError):
        return (
            "could not be downloaded, and there is no copy here. "
            "Check the connection, or give a folder that holds the model."
        )
    reason = str(error).strip().partition("\n")[0]
    return f"cannot be loaded. {reason}"
