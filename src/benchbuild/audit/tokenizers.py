"""What a model's tokenizer loses of the task's text."""

from collections.abc import Iterator, Mapping
from typing import Any

from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding
from benchbuild.baselines.finetune.tokenizer_coverage import check_coverage
from benchbuild.core.errors import UserError
from benchbuild.models.lookup import loading, model_name, require_extra
from benchbuild.project.runs import load_runs

REMEDY = "Use a model that has the language's letters, or report this with the model's score."


def check_tokenizers(context: AuditContext) -> Iterator[Finding]:
    """Check the named models, and repeat what fine-tuning found on the current data."""
    found: dict[str, list[Finding]] = {
        run.model: [_finding(run.model, problem) for problem in run.details.get("findings", ())]
        for run in load_runs(context.ledger.task)
        if run.model and run.data_hash == context.benchmark.hash
    }
    if context.records:
        for model in context.models:
            found[model_name(model)] = list(_of_model(context, model))
    yield from (finding for findings in found.values() for finding in findings)


def _of_model(context: AuditContext, model: str) -> Iterator[Finding]:
    require_extra("transformers")
    from transformers import AutoTokenizer

    with loading(model):
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(f"{model}: has no tokenizer. Save one beside the model.")
    share, findings = check_coverage(tokenizer, context.type, context.records)
    name = model_name(model)
    yield from (_finding(name, problem) for problem in findings)
    if all(problem["code"] != "unknown-tokens" for problem in findings):
        message = f"{name}: {share:.2%} of the tokens are unknown."
        yield Finding("unknown-tokens", "note", message, [], "That is few enough.", about=name)


def _finding(model: str, found: Mapping[str, Any]) -> Finding:
    # The message ends in an example, which must stay off the card.
    message, _, example = str(found["message"]).partition(': "')
    return Finding(
        found["code"],
        "warning",
        f"{model}: {message.removesuffix('.')}.",
        found["items"],
        REMEDY,
        about=model,
        examples=[f'"{example}'.removesuffix(", for one.")] if example else [],
    )
