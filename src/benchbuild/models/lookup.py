"""Finding a model, its revision and the device, and explaining why a model cannot be loaded.

Importing this loads neither torch nor transformers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import blake2b, file_digest
from importlib.util import find_spec
from logging import ERROR, getLogger
from pathlib import Path
from shutil import which
from typing import TYPE_CHECKING, Any, TypeAlias

from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.models.cache import ModelCache

if TYPE_CHECKING:
    import torch

Device: TypeAlias = "torch.device"
MODEL_FILES = frozenset({".safetensors", ".bin", ".json", ".model", ".txt", ".jinja", ".py"})
# Otherwise, `from_pretrained` on a GPU downloads code from the Hub and runs it, or fails offline.
NO_HUB_KERNELS: dict[str, Any] = {"use_kernels": False}
NO_CUDA = (
    "This machine has an NVIDIA card, but the installed torch has no CUDA and cannot use it. In "
    'your clone of benchbuild, run: uv tool install --reinstall --torch-backend auto ".[baselines]"'
    " (docs/install.md has other ways)"
)
_HEAVY = ("torch", "transformers")


def require_extra(*packages: str) -> None:
    """Call this before importing anything that needs the `baselines` extra."""
    if missing := [name for name in packages or _HEAVY if not find_spec(name)]:
        remedy = f"Install it: pip install {' '.join(missing)}"
        if set(missing) & set(_HEAVY):
            remedy = (
                'Install the extra, in your clone of benchbuild: pip install ".[baselines]" or, '
                'if you installed with uv, uv tool install --torch-backend auto ".[baselines]"'
            )
        raise UserError(f"This baseline needs {' and '.join(missing)}. {remedy}")


def pick_device(name: str = "auto") -> Device:
    """Return the named device. For "auto", prefer CUDA, then MPS, then the CPU."""
    import torch

    # cuDNN's attention makes a plan for each new shape, and hardly any two of our passes are alike.
    torch.backends.cuda.enable_cudnn_sdp(False)
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = ["cuda", *gpus] if torch.cuda.is_available() else []
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    is_unused = not gpus and not torch.version.cuda and which("nvidia-smi")
    if name != "auto" and name not in present:
        fault = f'This machine has no device "{name}". Choose from {", ".join(present)}.'
        raise UserError(NO_CUDA if is_unused and name.startswith("cuda") else fault)
    if name == "auto" and is_unused:
        _warn_once(NO_CUDA)
    return torch.device(present[0] if name == "auto" else name)


@cache
def _warn_once(message: str) -> None:
    getLogger(__name__).warning(message)


def count_gpus() -> int:
    import torch

    return torch.cuda.device_count()


def out_of_memory(error: BaseException) -> bool:
    """Tell whether the error is about memory. MPS and the CPU say so only in its message."""
    signs = ("out of memory", "can't allocate memory", "not enough memory")
    said = isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    return said or isinstance(error, MemoryError)


def model_name(model: str) -> str:
    """Return the name for a run's record. Records are published, so a folder's path is left out."""
    return Path(model).resolve().name if Path(model).is_dir() else model


def model_revision(model: str) -> str:
    """Return the Hub's commit, or a hash of the contents of a local folder."""
    if not (cache := ModelCache.current):
        return _revision(model)
    if model not in cache.revisions:
        cache.revisions[model] = _revision(model)
    return cache.revisions[model]


def check_model(model: str) -> None:
    """Check what can be checked without loading the model."""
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
def quiet_transformers() -> Iterator[None]:
    """Hide transformers' loading reports and progress bars. The Hub's download bars stay."""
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
    """Use this round `from_pretrained`. It silences transformers, and shortens its errors.

    Pass `trust_remote_code` as True or False, since None makes transformers ask at the terminal.
    """
    if (cache := ModelCache.current) and model in cache.missing:  # asking again may take long
        raise UserError(cache.missing[model])
    try:
        with quiet_transformers():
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
        return "needs to run its own code. If you trust its authors, add --trust-remote-code."
    if Path(model).is_dir():
        if not (Path(model) / "config.json").is_file():
            return "this folder has no config.json. Name one where the model itself is saved."
    elif caused_by(errors.GatedRepoError):
        return "is gated. Ask for access on its Hub page, then run: uvx hf auth login"
    elif caused_by(errors.RepositoryNotFoundError, errors.HFValidationError):
        return (
            "is neither a folder nor a model on the Hub. "
            "Check the spelling; for a private model, run: uvx hf auth login"
        )
    elif caused_by(errors.LocalEntryNotFoundError):
        return (
            "could not be downloaded, and there is no copy here. "
            "Check the connection, or give a folder that holds the model."
        )
    reason = str(error).strip().partition("\n")[0]
    return f"cannot be loaded. {reason}"
