"""What a user chooses, and the papers' presets for what they leave open."""

from dataclasses import asdict, dataclass, field, replace
from importlib.util import find_spec
from math import ceil, cos, inf, pi
from pathlib import Path
from typing import Any, Literal

from benchbuild.core.errors import UserError

Method = Literal["full", "lora", "dora", "ia3"]
ObjectiveName = Literal["causal", "mlm", "rtd"]
Bits = Literal["auto", "4", "8", "none"]
MOST_REPEATS = 4  # of a corpus. Beyond it, held-out perplexity rises again.


@dataclass(frozen=True)
class TrainingConfig:
    rate: float
    batch: int  # sequences a step, in all processes together
    epochs: int
    patience: int | None = None  # epochs without a better one, after which training stops
    warmup: float = 0.0  # a share of the steps
    decay: Literal["linear", "cosine"] = "linear"  # to nothing, or to a tenth
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        if min(self.batch, self.epochs, 1 if self.patience is None else self.patience) < 1:
            raise UserError("--batch, --epochs and --patience must each be at least 1.")
        if not 0 < self.rate < inf:
            raise UserError("--rate must be above 0.")

    def but(self, **chosen: Any) -> "TrainingConfig":
        return replace(self, **{name: each for name, each in chosen.items() if each is not None})

    def rate_at(self, step: int, steps: int) -> float:
        """Unlike in Trainer, the first step of a warm-up learns too: a short run has few."""
        if step < (rising := ceil(self.warmup * steps)):
            return self.rate * (step + 1) / rising
        done = (step - rising) / (steps - rising)
        return self.rate * (1 - done if self.decay == "linear" else 0.55 + 0.45 * cos(pi * done))

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}


_LORA = TrainingConfig(2e-4, 64, epochs=10)
TUNING = {"lora": _LORA, "dora": _LORA, "ia3": TrainingConfig(8e-3, 4, epochs=10, patience=2)}
CAUSAL = TrainingConfig(2e-5, 256, epochs=1, warmup=0.01, decay="cosine", weight_decay=0.05)
INSTRUCTIONS = replace(CAUSAL, epochs=2)
ENCODER = TrainingConfig(5e-5, 256, epochs=1, warmup=0.1, weight_decay=0.01)


@dataclass(frozen=True)
class Training:
    """What `baseline tune` and `adapt` both take. None stands for the preset's value."""

    model: str
    method: Method = "full"
    rank: int = 16
    bits: Bits = "auto"
    rate: float | None = None
    batch: int | None = None
    epochs: int | None = None
    max_length: int | None = None
    seed: int = 13
    device: str = "auto"
    trust_remote_code: bool = False
    checkpoint_every: int | None = None  # steps; otherwise by the clock
    plain: bool = field(default=False, kw_only=True)  # use no fast path

    @property
    def adapter(self) -> dict[str, Any]:
        return {"method": self.method} | ({"rank": self.rank} if "ora" in self.method else {})

    @property
    def quantised(self) -> int | None:
        return int(self.bits) if self.bits.isdigit() else None


@dataclass(frozen=True)
class Tuning(Training):
    method: Method = "lora"
    patience: int | None = None
    prompt: str = "eng"
    chat: bool | None = None
    limit: int | None = None  # of the items that are scored
    save: Path | None = None

    @property
    def recipe(self) -> TrainingConfig:
        if self.method not in TUNING:
            raise UserError(f'--method: "{self.method}" is not one of {", ".join(TUNING)}.')
        return TUNING[self.method].but(
            rate=self.rate, batch=self.batch, epochs=self.epochs, patience=self.patience
        )

    @property
    def wants_four_bits(self) -> bool:
        return self.bits == "auto" and self.method != "ia3"

    @property
    def quantised(self) -> int | None:
        return 4 if self.wants_four_bits and find_spec("bitsandbytes") else super().quantised


@dataclass(frozen=True)
class Adapting(Training):
    objective: ObjectiveName | None = None  # by default, the one that the model was made with
    budget: int | None = None  # characters
    parallel_share: float = 0.01  # of the budget
    shard: bool = False  # among the processes, each of which otherwise holds the whole model

    def __post_init__(self) -> None:
        if self.quantised and self.method == "full":
            raise UserError("--bits freezes the weights. Add --method lora, dora or ia3.")
        if self.shard and self.method != "full":
            raise UserError("--shard is for training all the weights. Leave out --method.")
        if not 0 < self.parallel_share < 1:
            raise UserError("--parallel-share must be above 0 and below 1, such as 0.01.")

    def recipe(self, preset: TrainingConfig) -> TrainingConfig:
        suited = preset.but(rate=TUNING[self.method].rate) if self.method in TUNING else preset
        return suited.but(rate=self.rate, batch=self.batch, epochs=self.epochs)
