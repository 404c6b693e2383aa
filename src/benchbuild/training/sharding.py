"""Training a model that is too large for one GPU, with torch's FSDP.

Each process holds a share of the weights, their gradients and the optimizer's state.
"""

import warnings
from collections.abc import Sequence
from pathlib import Path
from shutil import rmtree
from typing import Any

import torch
from torch import Tensor, distributed
from torch.distributed import checkpoint as shards
from torch.distributed.checkpoint.state_dict import (
    StateDictOptions,
    get_model_state_dict,
    get_state_dict,
    set_state_dict,
)
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard

from benchbuild.models.batching import Model
from benchbuild.models.loading import uses_bf16
from benchbuild.training.checkpoints import Checkpoint
from benchbuild.training.distributed import Processes
from benchbuild.training.gradient_checkpointing import layers_of, recompute_layers


def shard(model: Model, processes: Processes) -> None:
    """Shard a model that is on the CPU, in place. Only this process's part goes to its device."""
    mesh = init_device_mesh(processes.device.type, (processes.count,))
    precision = MixedPrecisionPolicy(
        torch.bfloat16 if uses_bf16(processes.device) else None,
        reduce_dtype=torch.float32,
        cast_forward_inputs=False,
    )
    # It warns against changing the logits in place, which no objective does.
    warnings.filterwarnings("ignore", "FSDP2-wrapped module .* returned a view tensor")
    # Always on, since one process cannot retry a pass while the others wait for it.
    recompute_layers(model)
    for part in (*layers_of(model), model):
        fully_shard(part, mesh=mesh, mp_policy=precision)


def gathered_weights(model: Model) -> dict[str, Any]:
    """Collect all weights on the CPU of the first process. Every process must call this."""
    options = StateDictOptions(full_state_dict=True, cpu_offload=True)
    weights = get_model_state_dict(model, options=options)
    return {name: each for name, each in weights.items() if name not in model.all_tied_weights_keys}


class ShardedCheckpoint(Checkpoint):
    """Every process writes its own part. After that, the file `latest` points to the step."""

    def __init__(self, folder: Path, model: Model, processes: Processes) -> None:
        super().__init__(folder)
        self.model, self.processes = model, processes

    def is_due(self, weights: Sequence[Tensor], epoch_ends: bool) -> bool:
        due = super().is_due(weights, epoch_ends)
        return self.processes.run_in_first(lambda: due)

    def save(
        self, weights: Sequence[Tensor], optimizer: torch.optim.Optimizer, state: dict[str, Any]
    ) -> None:
        own = self.folder / f"step-{state['step']}"
        with self.writing(shards.CheckpointException):  # type: ignore[attr-defined]
            shards.save(self._content(optimizer), checkpoint_id=own)  # type: ignore[attr-defined]

        def commit() -> None:
            self._write("latest", [], state=state)
            for folder in set(self.folder.glob("step-*")) - {own}:
                rmtree(folder)

        self.processes.run_in_first(commit)
        self.restart_clock()

    def load(
        self, weights: Sequence[Tensor], optimizer: torch.optim.Optimizer
    ) -> dict[str, Any] | None:
        if not (self.folder / "latest").exists():
            return None
        state: dict[str, Any] = self._read("latest", [])["state"]
        content = self._content(optimizer)
        shards.load(content, checkpoint_id=self.folder / f"step-{state['step']}")  # type: ignore[attr-defined]
        set_state_dict(
            self.model,
            optimizer,
            model_state_dict=content["weights"],
            optim_state_dict=content["optimizer"],
        )
        distributed.barrier()
        return state

    def _content(self, optimizer: torch.optim.Optimizer) -> dict[str, Any]:
        weights, moments = get_state_dict(self.model, optimizer)
        return {"weights": weights, "optimizer": moments}
