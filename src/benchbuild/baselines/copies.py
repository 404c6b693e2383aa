"""A model to train: every run needs the pretrained weights afresh, and a sweep reads them once."""

from copy import deepcopy
from typing import Any

import torch

from benchbuild.baselines.models import NO_HUB_KERNELS, loading
from benchbuild.baselines.sweeping import WATCH, shared_weights


def fresh_copy(
    kind: Any,
    name: str,
    trusted: bool,
    dtype: torch.dtype,
    ignore_mismatched_sizes: bool,
    **settings: Any,
) -> tuple[Any, dict[str, Any]]:
    """What `kind.from_pretrained` gives, with its loading info. `settings` go in the config."""
    options = {"dtype": dtype, "ignore_mismatched_sizes": ignore_mismatched_sizes}
    options |= NO_HUB_KERNELS
    with loading(name):
        if WATCH.get():
            original, drawn = _original(kind, name, trusted, **options)
            config = deepcopy(original.config)
            config.update(settings)
            weights = {k: v.clone() for k, v in original.state_dict().items() if k not in drawn}
            model, report = type(original).from_pretrained(
                None, config=config, state_dict=weights, output_loading_info=True, **options
            )
            return model, report
        return _read(kind, name, trusted, **options, **settings)


@shared_weights
def _original(kind: Any, name: str, trusted: bool, **options: Any) -> tuple[Any, set[str]]:
    """The model, and the names of the weights that its files did not give."""
    with torch.random.fork_rng(devices=[]):  # each copy draws those from its own seed
        model, report = _read(kind, name, trusted, **options)
    return model, {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}


def _read(kind: Any, name: str, trusted: bool, **options: Any) -> tuple[Any, dict[str, Any]]:
    model, report = kind.from_pretrained(
        name, trust_remote_code=trusted, output_loading_info=True, **options
    )
    return model, report
