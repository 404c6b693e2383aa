"""A language model made ready to learn, and made plain again afterwards."""

import warnings
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import IA3Config, LoraConfig, inject_adapter_in_model
from peft.tuners.tuners_utils import BaseTunerLayer
from transformers import GenerationConfig

from benchbuild.baselines.adapt.settings import Training
from benchbuild.baselines.finetune.remaking import with_remade
from benchbuild.baselines.llm.loading import load_model, load_weights, pick_dtype
from benchbuild.baselines.llm.passes import Model
from benchbuild.baselines.matmul import Product, has_fast_linear, use_fast_linear
from benchbuild.baselines.models import hushed
from benchbuild.baselines.sweeping import WATCH, let_go, shared_weights
from benchbuild.core.errors import UserError

# The keys, the values and the feed-forward network, where peft would often take the queries.
_IA3_TARGETS = ("k_proj", "v_proj", "down_proj")
_MAMBAS = ("mamba", "mamba2", "falcon_mamba", "falcon_h1", "nemotron_h")
_kept_weights = shared_weights(load_weights)


def dtype_for(settings: Training, device: torch.device) -> str:
    """Weights that learn are always fp32."""
    return "float32" if settings.method == "full" else pick_dtype(device)


def load_learner(settings: Training, device: torch.device) -> Model:
    """Still transformers' own class: peft puts its layers in place."""
    model = _pretrained(settings, device)
    if settings.quantised == 4 and device.type == "cpu" and has_fast_linear():
        for layer in model.modules():
            if hasattr(layer, "quant_state"):
                layer.forward = partial(_in_four_bits, layer)
    if settings.method != "full":
        torch.manual_seed(settings.seed)
        _put_in(model, settings)
    use_fast_linear(model)
    return model.eval()


def _pretrained(settings: Training, device: torch.device) -> Model:
    """A sweep keeps quantised weights, which are slow to make and small to hold twice."""
    dtype, trusted = dtype_for(settings, device), settings.trust_remote_code
    given = settings.model, device, dtype, settings.quantised, trusted
    let_go(load_model)
    if settings.quantised and WATCH.get():
        return deepcopy(_kept_weights(*given))
    let_go(_kept_weights)
    return load_weights(*given)


def _in_four_bits(layer: Model, states: torch.Tensor) -> torch.Tensor:
    """On such a processor, bitsandbytes' own pass repacks the weights for inference alone."""
    from bitsandbytes.functional import dequantize_4bit

    rows = states.flatten(0, -2).contiguous()
    result = with_remade(
        lambda: dequantize_4bit(layer.weight.data, layer.weight.quant_state).float(),
        lambda weight: Product.apply(rows, weight, layer.bias),  # type: ignore[no-untyped-call]
    )
    return result.view(*states.shape[:-1], -1)


def _put_in(model: Model, settings: Training) -> None:
    names = {name.rpartition(".")[2] for name, _ in model.named_modules()}
    config: IA3Config | LoraConfig
    if settings.method != "ia3":
        rank, dora = settings.rank, settings.method == "dora"
        config = LoraConfig(
            r=rank,
            lora_alpha=2 * rank,
            target_modules="all-linear",
            exclude_modules=_unsuited_to_lora(model) or None,
            use_dora=dora,
        )
    elif names.issuperset(_IA3_TARGETS):
        config = IA3Config(target_modules=[*_IA3_TARGETS], feedforward_modules=["down_proj"])
    else:
        config = IA3Config()
    try:
        with warnings.catch_warnings(action="ignore"):  # that it transposes GPT-2's weights
            inject_adapter_in_model(config, model)
    except ValueError as error:
        raise UserError(
            f"{settings.model}: peft has no {settings.method} for this architecture. "
            "Try another --method."
        ) from error
    if settings.method == "ia3" and settings.quantised:  # peft's layer then always gives fp32
        for layer in model.modules():
            if hasattr(layer, "ia3_l"):
                layer.register_forward_hook(lambda _, given, output: output.to(given[0].dtype))
    for weight in model.parameters():
        if weight.requires_grad:  # in bf16, most steps would be rounded away
            weight.data = weight.data.float()


def _unsuited_to_lora(model: Model) -> list[str]:
    """Linear layers that do more than multiply, as Llama 4's router does, and Mamba's last."""

    def unsuited(name: str, kind: type[torch.nn.Linear]) -> bool:
        if name.endswith(".out_proj"):  # its kernel reads the weights, and would skip the adapter
            return model.config.model_type in _MAMBAS
        own = kind.__module__.startswith("transformers.models.")
        return own and {"__init__", "forward"} <= vars(kind).keys()

    linear = (
        (n, type(each)) for n, each in model.named_modules() if isinstance(each, torch.nn.Linear)
    )
    return [name for name, kind in linear if unsuited(name, kind)]


def merged(model: Model, settings: Training) -> Model:
    """The model without its adapter's layers, and with their effect in its weights.

    An adapter that learnt on quantised weights goes into those, as they were rounded.
    """
    if settings.method == "full":
        return model
    if settings.quantised:
        adapter = {name: each for name, each in model.named_parameters() if each.requires_grad}
        _take_out(model, merge=False)
        for layer in model.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.to("cpu")  # `model.cpu()` would leave the scales of 8-bit weights behind
        with hushed():
            model.cpu().dequantize()
        _put_in(model, settings)
        model.load_state_dict(adapter, strict=False)
    _take_out(model, merge=True)
    return model.eval()


def save_llm(
    model: Model, folder: Path, turn_end: int | None = None, weights: dict[str, Any] | None = None
) -> None:
    """A base model does not know to stop at `turn_end`, which its chat template taught it."""
    writing = model.generation_config
    try:
        writing.validate(strict=True)
    except ValueError:  # such as a temperature without sampling, which loads but is not saved
        tokens = {key: each for key, each in vars(writing).items() if key.endswith("_token_id")}
        writing = model.generation_config = GenerationConfig(**tokens)  # type: ignore[no-untyped-call]
    ends = writing.eos_token_id
    ends = [ends] if isinstance(ends, int) else ends or []
    if turn_end not in (None, *ends):
        writing.eos_token_id = [*ends, turn_end]
    model.save_pretrained(folder, state_dict=weights)


def _take_out(model: Model, merge: bool) -> None:
    """peft's own way refuses IA3 on a model that is, or once was, quantised."""
    # The inner ones first: a mixture's experts have an adapter round another.
    for name, layer in reversed([*model.named_modules()]):
        if isinstance(layer, BaseTunerLayer):
            if merge:
                layer.merge()
            model.set_submodule(name, layer.get_base_layer())
    del model.peft_config
