"""Random language models and tokenizers, small enough to make on the spot."""

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

VOCABULARY = 400
_USUAL = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "initializer_range": 0.3,  # large, so that a token seen by mistake shows in the scores
}
_ALTERNATING = {"sliding_window": 6, "layer_types": ["sliding_attention", "full_attention"]}
_LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
_EXPERTS = {"num_local_experts": 2, "num_experts_per_tok": 2}
ARCHITECTURES = {
    "llama": _USUAL,
    "qwen2": _USUAL | _ALTERNATING | {"use_sliding_window": True},
    "qwen3": _USUAL,
    "gemma2": _USUAL
    | _ALTERNATING
    | {"final_logit_softcapping": 2.0, "attn_logit_softcapping": 0.5},
    "gemma3_text": _USUAL | _ALTERNATING,
    "mistral": _USUAL | {"sliding_window": 6},
    "phi3": _USUAL | {"original_max_position_embeddings": 32, "rope_parameters": _LONG_ROPE},
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 4, "initializer_range": 0.3},
    "xglm": {"d_model": 32, "ffn_dim": 48, "num_layers": 2, "attention_heads": 4, "init_std": 0.3},
    "bloom": {"hidden_size": 32, "n_layer": 2, "n_head": 4, "initializer_range": 0.3},
    "gpt_neo": {"hidden_size": 32, "num_layers": 2, "num_heads": 4, "initializer_range": 0.3}
    | {"window_size": 20, "attention_types": [[["global", "local"], 1]]},
    "phimoe": _USUAL | _EXPERTS | {"sliding_window": 12},
    "gpt_oss": _USUAL | _EXPERTS | _ALTERNATING | {"rope_parameters": {"rope_type": "default"}},
    "qwen3_5_text": _USUAL
    | {"layer_types": ["linear_attention", "full_attention"], "head_dim": 32}
    | {"linear_key_head_dim": 8, "linear_value_head_dim": 8}
    | {"linear_num_key_heads": 2, "linear_num_value_heads": 4},
    "lfm2": _USUAL | {"layer_types": ["conv", "full_attention"]},
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4},
    "rwkv": {"hidden_size": 32, "num_hidden_layers": 2},
    "t5": {"d_model": 32, "d_ff": 48, "d_kv": 8, "num_layers": 2, "num_heads": 4}
    | {"decoder_start_token_id": 0},
}
CHAT = (
    "{{ bos_token }}{% for turn in messages %}<|{{ turn.role }}|>\n{{ turn.content }}</s>\n"
    "{% endfor %}{% if add_generation_prompt %}<|assistant|>\n{% endif %}"
)


def tiny_model(kind="llama", **changes):
    special = {"vocab_size": VOCABULARY, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(kind, **ARCHITECTURES[kind] | special | changes)
    torch.manual_seed(0)
    if config.is_encoder_decoder:
        return transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def tiny_tokenizer(around="<s> $A", chat=None):
    from tokenizers import ByteLevelBPETokenizer, processors

    inner = ByteLevelBPETokenizer()
    text = ["Answer: A B 0 1 Sentence the sentiment is positive negative", "答案是对 答案是错"] * 9
    specials = ["<pad>", "<s>", "</s>", "<|user|>", "<|assistant|>"]
    inner.train_from_iterator(text, VOCABULARY, special_tokens=specials, show_progress=False)
    inner.post_processor = processors.TemplateProcessing(around, None, [("<s>", 1), ("</s>", 2)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner._tokenizer,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token="</s>",
        chat_template=chat,
    )


def save_tiny(folder, kind="llama", chat=None, **changes):
    tiny_model(kind, **changes).save_pretrained(folder)
    tiny_tokenizer("$A </s>" if kind == "t5" else "<s> $A", chat).save_pretrained(folder)
    return folder


def save_reasoner(folder, prompts, is_token):
    """It opens its reasoning by itself. It answers 0 after reasoning, and 1 if it may not."""
    model, tokenizer = tiny_model(initializer_range=0.02), tiny_tokenizer(chat=CHAT)
    tokenizer.add_tokens(["<think>", "</think>"] if is_token else [], special_tokens=True)
    turns = ["<think>\nHm\n</think>\n\n0</s>"] * 2 + ["<think>\n\n</think>\n\n1</s>"]
    optimizer = torch.optim.Adam(model.parameters(), 5e-3)
    for prompt in prompts * 30:
        start = len(tokenizer.encode(prompt, add_special_tokens=False))
        for turn in turns:
            row = tokenizer.encode(prompt + turn, add_special_tokens=False, return_tensors="pt")
            labels = row.masked_fill(torch.arange(row.shape[1]) < start, -100)
            model(input_ids=row, labels=labels).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


@torch.inference_mode()
def plain_score(model, context, choice):
    """One sequence, one forward pass, nothing reused."""
    context, choice = list(context), list(choice)

    def row(tokens):
        return torch.tensor([tokens], device=model.device)

    if model.config.is_encoder_decoder:
        logits = model(input_ids=row(context), labels=row(choice)).logits[0]
    else:
        logits = model(input_ids=row(context + choice[:-1])).logits[0, len(context) - 1 :]
    return float(logits.float().log_softmax(-1)[range(len(choice)), choice].sum())


def harness_scores(model, tokenizer, lines):
    """What lm-evaluation-harness gives for the lines that `benchbuild prompts` prints."""
    pytest.importorskip("lm_eval")
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    # The harness ties the weights again, which overwrites the output layer of flan-t5.
    model.tie_weights = lambda: None
    backend = "seq2seq" if model.config.is_encoder_decoder else "causal"
    harness = HFLM(model, tokenizer=tokenizer, backend=backend, max_length=2048)
    pairs = [(line["prompt"], choice) for line in lines for choice in line["choices"]]
    requests = [Instance("loglikelihood", {}, pair, 0) for pair in pairs]
    return [value for value, _ in harness.loglikelihood(requests, disable_tqdm=True)]
