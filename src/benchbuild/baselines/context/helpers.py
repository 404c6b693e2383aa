"""The two small models that help an LLM: one embeds sentences, one translates them.

Each result is computed once and kept, and a model is loaded only if one is missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchbuild.baselines.generation.translator import encode, tell
from benchbuild.baselines.llm.decoding import Decoding, Start
from benchbuild.baselines.llm.local import Local
from benchbuild.baselines.llm.results import EMBEDDINGS, Results
from benchbuild.baselines.models import (
    NO_HUB_KERNELS,
    loading,
    model_revision,
    pick_device,
    require_extra,
)
from benchbuild.baselines.sweeping import shared_weights
from benchbuild.core.errors import UserError
from benchbuild.core.funnel import Progress, no_progress
from benchbuild.core.items import digest
from benchbuild.project.runs import Run
from benchbuild.project.task import Task
from benchbuild.tasks.direction import Direction
from benchbuild.text.language import Language

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TRANSLATOR = "facebook/nllb-200-distilled-1.3B"
BATCH = 16  # texts
LONGEST = 512  # tokens of a sentence, and of its translation


@dataclass
class Helper:
    """A model, by its name on the Hub or its folder."""

    name: str
    device: str = "auto"
    progress: Progress = no_progress
    loading_seconds: float = 0.0

    @cached_property
    def revision(self) -> str:
        require_extra()
        return model_revision(self.name)

    def embed(self, task: Task, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text."""
        kept = Results(task, self.revision, bytes, False, EMBEDDINGS)
        new = sorted((t for t in dict.fromkeys(texts) if digest(t) not in kept.known), key=len)
        for start in range(0, len(new), BATCH):
            self.progress("Embedding", start, len(new))
            batch = new[start : start + BATCH]
            rows = self._embedder.encode(batch, normalize_embeddings=True, show_progress_bar=False)
            for text, row in zip(batch, rows, strict=True):
                kept.add(digest(text), row.astype("<f4").tobytes())
        joined = b"".join(kept.known[digest(text)] for text in texts)
        return np.frombuffer(joined, "<f4").reshape(len(texts), -1)

    def translate(self, task: Task, texts: Sequence[str], into: Language) -> list[str]:
        started, model = perf_counter(), self._translator
        if not model.reader.encoder_decoder:
            raise UserError(f"--translator: {self.name} is not a translation model, such as NLLB.")
        telling = tell(model, Direction(task.language, into))
        rows = [row[:-1][: LONGEST - 1] + row[-1:] for row in encode(model, telling, texts)]
        # Models repeat themselves without end on a language that they lack.
        limits = (model.reader.room_after(row, min(2 * len(row) + 10, LONGEST)) for row in rows)
        clock = Run(task=task.name, baseline="", data_hash="")  # it is told of the work alone
        starts = list(map(Start, rows, limits))
        written = model.go_on(
            task, starts, Decoding(first=telling.target), False, self.progress, clock
        )
        self.loading_seconds += perf_counter() - started - clock.seconds
        return [each.text for each in written]

    @cached_property
    def _translator(self) -> Local:
        return Local(self.name, chat=False, device=self.device, dtype="float32")

    @cached_property
    def _embedder(self) -> Any:
        require_extra("sentence_transformers")
        started, model = perf_counter(), _load_embedder(self.name, self.device)
        self.loading_seconds += perf_counter() - started
        return model


@shared_weights
def _load_embedder(name: str, device: str) -> Any:
    from sentence_transformers import SentenceTransformer

    from benchbuild.baselines.matmul import use_fast_linear

    with loading(name):
        model = SentenceTransformer(name, device="cpu", model_kwargs={**NO_HUB_KERNELS})
        model.to(pick_device(device)).float().eval()
    use_fast_linear(model)
    return model
