"""Loading a language model: its class, its precision, and the GPUs that it goes on."""

import re
from typing import Any, NamedTuple

import torch

from benchbuild.baselines.llm.cpu import speed_up
from benchbuild.baselines.llm.gpu import fuse_norms
from benchbuild.baselines.llm.passes import Model
from benchbuild.baselines.models import NO_HUB_KERNELS, loading, out_of_memory, require_extra
from benchbuild.baselines.sweeping import shared_weights
from benchbuild.core.errors import UserError

MOST_OF_A_GPU = 0.7  # that a copy of the weights may take. The rest is for the batches.
_EXPERTS = re.compile(r"(moe_)?(num|n)_(local_|routed_)?experts")


class Loaded(NamedTuple):
    model: Model
    copies: list[Model]  # on the other GPUs


def pick_dtype(device: torch.device) -> str:
    """bf16 on a GPU that has it. fp16 is never picked, since many models overflow in it."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    if device.type == "mps" and torch.backends.mps.is_macos_or_newer(14, 0):
        return "bfloat16"
    return "float32"


def placement(device: torch.device, dtype: str, bits: int | None) -> dict[str, Any]:
    """The arguments of `from_pretrained`. Plain "cuda" spreads a model over all the GPUs."""
    spread = len(_gpus(device)) > 1
    arguments: dict[str, Any] = {"dtype": dtype, "device_map": "auto" if spread else str(device)}
    if bits:
        from transformers import BitsAndBytesConfig

        arguments["quantization_config"] = BitsAndBytesConfig(  # type: ignore[no-untyped-call]
            load_in_8bit=bits == 8,
            load_in_4bit=bits == 4,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_compute_dtype=dtype,
        )
    return arguments | NO_HUB_KERNELS


def four_bits_would_help(config: Any) -> bool:
    """bitsandbytes quantises only linear layers. A mixture's experts, its bulk, are not those."""
    quantised = getattr(config, "quantization_config", None)
    settings = config.get_text_config().to_dict()
    experts = any(_EXPERTS.fullmatch(name) and value for name, value in settings.items())
    return not (experts or (quantised and not getattr(quantised, "load_in_8bit", False)))


@shared_weights
def load_model(
    name: str, device: torch.device, dtype: str, bits: int | None = None, trusted: bool = False
) -> Loaded:
    """For inference only. With plain "cuda", each GPU gets a copy if one fits."""
    gpus = _gpus(device)
    if len(gpus) > 1 and _weight_bytes(name, dtype, trusted) <= MOST_OF_A_GPU * _least_free(gpus):
        models = [load_weights(name, gpu, dtype, bits, trusted) for gpu in gpus]
    else:
        models = [load_weights(name, device, dtype, bits, trusted)]
    first, *copies = map(for_inference, models)
    return Loaded(first, copies)


def for_inference(model: Model) -> Model:
    """Changes the model in place."""
    if model.device.type == "cuda":
        fuse_norms(model)
    return speed_up(model)


def load_weights(
    name: str, device: torch.device, dtype: str, bits: int | None = None, trusted: bool = False
) -> Model:
    require_extra("accelerate", *(["bitsandbytes"] if bits else []))
    with loading(name):
        config, kind = _find_class(name, trusted)
        try:
            model, report = kind.from_pretrained(
                name,
                trust_remote_code=trusted,
                output_loading_info=True,
                **placement(device, dtype, bits),
            )
        except (RuntimeError, MemoryError) as error:
            if not out_of_memory(error):
                raise
            remedy = "--bits 4 or " if bits != 4 and four_bits_would_help(config) else ""
            raise UserError(
                f"{name}: does not fit in memory. Try {remedy}a smaller model."
            ) from error
    if missing := sorted(report["missing_keys"]):  # transformers fills them with random numbers
        raise UserError(f"{name}: is not a whole language model: it lacks {missing[0]}.")
    return model


def _find_class(name: str, trusted: bool) -> tuple[Any, Any]:
    """The config, and the class that loads the model."""
    import transformers

    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=trusted)
    if any(each.endswith("ForMaskedLM") for each in config.architectures or ()):
        raise UserError(f"{name}: is an encoder. Use: benchbuild baseline finetune")
    if config.is_encoder_decoder:
        return config, transformers.AutoModelForSeq2SeqLM
    causal = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    if not causal and type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        return config, transformers.AutoModelForImageTextToText  # Mistral 3, Aya Vision
    return config, transformers.AutoModelForCausalLM


def _gpus(device: torch.device) -> list[torch.device]:
    """All of them for plain "cuda", and otherwise none."""
    count = torch.cuda.device_count() if device == torch.device("cuda") else 0
    return [torch.device("cuda", number) for number in range(count)]


def _least_free(gpus: list[torch.device]) -> int:
    return min(torch.cuda.mem_get_info(gpu)[0] for gpu in gpus)


def _weight_bytes(name: str, dtype: str, trusted: bool) -> int:
    """Before any quantising, which may leave most of them as they are."""
    with loading(name), torch.device("meta"):
        config, kind = _find_class(name, trusted)
        count = kind.from_config(config, trust_remote_code=trusted).num_parameters()
    return int(count * getattr(torch, dtype).itemsize)
