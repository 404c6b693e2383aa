"""What the parts of gpu.py share: random models of real shapes, made-up text, and the clock."""

import gc
import json
import random
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, count, product
from pathlib import Path

import llm
import torch
from finetune import MDEBERTA_V3_BASE
from finetune_step import peak
from tokenizers import ByteLevelBPETokenizer, Tokenizer, processors
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, PreTrainedTokenizerFast

from benchbuild.models.loading import pick_dtype
from benchbuild.models.lookup import pick_device
from benchbuild.project.folders import Project
from benchbuild.workflows import importing, scaffold


def decoder(width, inner, layers, heads, shared_heads, vocabulary, **more):
    sizes = {"hidden_size": width, "intermediate_size": inner, "num_hidden_layers": layers}
    sizes |= {"num_attention_heads": heads, "num_key_value_heads": shared_heads}
    return sizes | {"vocab_size": vocabulary, "max_position_embeddings": 8192, **more}


SHAPES = {  # those of Qwen2.5-1.5B, Llama-3.1-8B, Qwen3.5-2B and the base-size encoders
    "1.5B": ("qwen2", decoder(1536, 8960, 28, 12, 2, 151_936, tie_word_embeddings=True)),
    "8B": ("llama", decoder(4096, 14336, 32, 32, 8, 128_256)),
    "hybrid": (
        "qwen3_5_text",
        decoder(2048, 6144, 24, 8, 2, 248_320, linear_num_value_heads=16, tie_word_embeddings=True),
    ),
    "XLM-R": ("xlm-roberta", {"vocab_size": 250_002, "max_position_embeddings": 514}),
    "mDeBERTa": ("deberta-v2", MDEBERTA_V3_BASE),
}
ENCODERS = ("XLM-R", "mDeBERTa")
TINY = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "vocab_size": 1500}
TINY |= {"num_attention_heads": 2, "num_key_value_heads": 2, "initializer_range": 0.2}
TINY_HYBRID = {"layer_types": ["linear_attention", "full_attention"], "head_dim": 32}
TINY_HYBRID |= {"linear_key_head_dim": 4, "linear_value_head_dim": 4}

# Train, validation and test: the sizes of SIB-200, Belebele and FLORES, and a small task's.
SIZES = {
    "sentiment": (0, 20, 250),
    "sib": (701, 99, 204),
    "belebele": (0, 20, 900),
    "translation": (0, 20, 1012),
    "perplexity": (0, 0, 100),
}
LINE_ENDS = 40  # one token in so many holds one, so a random model's texts end at random
SPECIAL = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "mask_token": "<mask>"}
TEMPLATES = Path(__file__).parents[1] / "templates"


class Text:
    """Made-up words, whose frequencies follow Zipf's law."""

    def __init__(self):
        self.draw, self.keys = random.Random(0), count(1)
        syllables = ["".join(pair) for pair in product("бвгджзклмнпрстхцчш", "аеіоуыя")]
        lengths = (self.draw.randint(1, 5) for _ in range(50_000))
        self.words = ["".join(self.draw.choices(syllables, k=length)) for length in lengths]
        self.weights = list(accumulate(1 / (rank + 10) for rank in range(len(self.words))))

    def sentence(self, least=10, most=34):
        length = self.draw.randint(least, most)
        return " ".join(self.draw.choices(self.words, cum_weights=self.weights, k=length)) + "."

    def passage(self, sentences):
        return " ".join(self.sentence() for _ in range(sentences))

    def rows(self, task, size):
        labels = task.type.labels
        for number in range(size):
            label, key = labels[number % len(labels)], next(self.keys)
            if task.type.name == "belebele":  # two questions on each passage
                if number % 2 == 0:
                    passage = {"flores_passage": self.passage(4), "link": f"passage-{key}"}
                options = {f"mc_answer{n}": self.sentence(2, 7) for n in "1234"}
                asked = {"question": self.sentence(8, 18), "question_number": number % 2 + 1}
                yield passage | asked | options | {"label": label}
            elif task.type.name == "translation":
                yield {"source_text": self.sentence(), "target_text": self.sentence()}
            elif task.type.name == "perplexity":
                yield {"text": self.passage(30)}
            else:  # the first word tells the label, so that there is something to learn
                text = f"{self.words[100 + labels.index(label)]} {self.sentence()}"
                yield {task.type.texts[0].name: text, "index_id": key, "label": label}


@dataclass
class Bench:
    folder: Path
    tiny: bool
    only: list[str] | None = None
    different: list[str] = field(default_factory=list)

    def __post_init__(self):
        self.device, self.text = pick_device("cpu" if self.tiny else "cuda"), Text()
        self.dtype = pick_dtype(self.device)
        self.device_name = "CPU" if self.tiny else torch.cuda.get_device_name()
        self.peak = peak(self.device, 64 if self.tiny else 8192)
        self._tasks = {}

    def models(self, *names):
        return [name for name in names if name in (self.only or names)]

    def task(self, name):
        """The task, and its rows by split."""
        if name not in self._tasks:
            task, rows = scaffold.new_task(Project(self.folder / name), name, "bel"), {}
            for split, size in zip(("train", "validation", "test"), SIZES[name], strict=True):
                if size := min(size, 10 if split == "validation" else 7) if self.tiny else size:
                    rows[split] = [r | {"split": split} for r in self.text.rows(task, size)]
                    path = self.folder / name / f"{split}.jsonl"
                    path.write_text("\n".join(map(json.dumps, rows[split])), "utf-8")
                    importing.import_files(task, [path])
            self._tasks[name] = task, rows
        return self._tasks[name]

    def make(self, name, **changes):
        """A model on the device, and a folder with its config and tokenizer."""
        kind, sizes = SHAPES[name]
        if self.tiny:
            sizes = sizes | TINY | (TINY_HYBRID if name == "hybrid" else {})
        special = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
        config = AutoConfig.for_model(kind, **sizes, **special, **changes)
        folder = self.folder / "-".join([name, *changes])
        if not folder.exists():
            config.save_pretrained(folder)
            self._tokenizer(config.vocab_size, name in ENCODERS).save_pretrained(folder)
        torch.manual_seed(0)
        with self.device:
            if name in ENCODERS:
                return AutoModel.from_config(config), folder
            return AutoModelForCausalLM.from_config(config, dtype=self.dtype).eval(), folder

    def saved(self, name, **changes):
        model, folder = self.make(name, **changes)
        if not (folder / "model.safetensors").exists():
            model.save_pretrained(folder)
        return str(folder)

    def timed(self, work):
        """Its seconds, its peak memory in MiB, and what it gave as `scores`."""
        gc.collect()
        if not self.tiny:
            torch.cuda.synchronize()
            torch.cuda.reset_peak_memory_stats()
        return llm.timed(work, self.device.type)

    def report(self, title, ours, peer, operations, same, remark):
        self.different += [] if same else [title]
        print(
            f"{title:24} {peer['wall'] / ours['wall']:5.1f}x  "
            f"{ours['wall']:.2f} / {peer['wall']:.2f} s  "
            f"{ours['memory'] / 1024:.1f} / {peer['memory'] / 1024:.1f} GiB  "
            f"{operations / ours['wall'] / self.peak:.0%} of peak  "
            f"{remark}{'' if same else '  DIFFERENT'}",
            flush=True,
        )

    @cached_property
    def _trained(self):
        """It knows the prompts' English well, as a real tokenizer does."""
        english = [path.read_text("utf-8") for path in TEMPLATES.glob("*/prompts/eng.jinja")]
        english += [" science/technology travel politics sports health entertainment geography"]
        lines = [self.text.sentence() for _ in range(100 if self.tiny else 10_000)] + english * 50
        tokenizer, size = ByteLevelBPETokenizer(), 1000 if self.tiny else 8000
        tokenizer.train_from_iterator(lines, size, 2, False, list(SPECIAL.values()))
        return tokenizer.to_str()

    def _tokenizer(self, size, encoder):
        """For a decoder it is filled up to the model's vocabulary, so that any token is text."""
        settings = json.loads(self._trained)
        known = settings["model"]["vocab"]
        fillers = () if encoder else range(len(known), size)
        known |= {f"Ġw{n}{'' if n % LINE_ENDS else 'Ċ'}": n for n in fillers}
        tokenizer = Tokenizer.from_str(json.dumps(settings))
        if encoder:
            tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL)
