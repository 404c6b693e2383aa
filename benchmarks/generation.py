"""Few-shot translation and perplexity beside lm-evaluation-harness: time, memory and outputs.

    python benchmarks/generation.py DATA WORK [--model M] [--device cuda] [--case NAME]

DATA is the folder of real files. Each measurement runs in a process of its own and is kept in
WORK, so a second call goes on where the first stopped. Loading the model is not timed.
"""

import os

from beside_harness import measure_apart, parser_for, store, stored, with_cases
from llm import clock, timed

CASES = {  # the task, the number of examples, and of beams
    "deu-eng-5": ("deu/deu-eng", 5, 1),
    "deu-eng-0": ("deu/deu-eng", 0, 1),
    "deu-eng-5-beams": ("deu/deu-eng", 5, 4),
    "perplexity": ("bel/perplexity", 0, 1),
}
WINDOW = 512  # shorter than the passages, so that it has to slide


def make_project(data, folder):
    from benchbuild.project.folders import Project
    from benchbuild.workflows import building, curating, scaffold

    project = Project(folder)
    building.build(
        scaffold.new_task(project, "translation", "deu", "deu-eng"), [data / "flores200"]
    )
    novel = scaffold.new_task(project, "perplexity", "bel")
    building.build(novel, [data / "text/Kolas_Dryhva.html"])
    curating.split(novel)


def measure_ours(options):
    from benchbuild.project.folders import Project
    from benchbuild.project.runs import load_predictions
    from benchbuild.workflows.llm import Local, Setting, llm, prompts, set_exams

    name, shots, beams = CASES[options.case[0]]
    task = Project(options.work / "project").task(name)
    writes = task.type.answer_kind.is_translation
    # A passage has about 1,500 tokens, and beams are slow on the harness's side.
    items = options.items // beams if writes else options.items // 8
    [exam] = set_exams([task], [Setting(shots=shots, limit=items)])
    context = None if writes else WINDOW
    model = Local(options.model, False, context, options.device, options.dtype, beams=beams)
    _, runs = (model.writer, model.revision), []

    def work():
        runs.extend(llm([exam], model, fresh=True))
        return [(each.output or each.statistics)[0] for each in load_predictions(*runs)]

    result = timed(work, options.device)
    return result | {"prompts": list(prompts(exam, model)), "settings": runs[0].settings}


def harness_texts(harness, lines, settings):
    from lm_eval.api.instance import Instance

    how = {"until": ["\n"], "max_gen_toks": settings["max_tokens"], "do_sample": False}
    if settings["beams"] > 1:
        how |= {"num_beams": settings["beams"], "early_stopping": True}
    requests = [Instance("generate_until", {}, (line["prompt"], how), 0) for line in lines]
    return [" ".join(text.split()) for text in harness.generate_until(requests, True)]


def harness_likelihoods(harness, lines):
    from lm_eval.api.instance import Instance

    requests = [Instance("loglikelihood_rolling", {}, tuple(line["choices"]), 0) for line in lines]
    return harness.loglikelihood_rolling(requests, True)


def measure_harness(options):
    from lm_eval.models.huggingface import HFLM

    ours = stored(options, "ours")
    settings, batch = ours["settings"], int(options.side.removeprefix("harness-"))
    harness = HFLM(
        options.model,
        device=options.device,
        dtype=options.dtype,
        batch_size=batch,
        max_length=settings.get("context"),
    )

    lines = ours["prompts"]
    if "beams" in settings:
        return timed(lambda: harness_texts(harness, lines, settings), options.device)
    return timed(lambda: harness_likelihoods(harness, lines), options.device)


def report(options, case, batch):
    ours, theirs = stored(options, "ours", case), stored(options, f"harness-{batch}", case)
    pairs, by = list(zip(ours["scores"], theirs["scores"], strict=True)), clock(options)
    if "beams" in ours["settings"]:
        agreement = f"{sum(a == b for a, b in pairs)} the same"
    else:
        agreement = f"largest relative gap {max(abs(a / b - 1) for a, b in pairs):.0e}"
    print(
        f"{case:16} its batch {batch:<3} {theirs[by] / ours[by]:5.1f}x  "
        f"CPU {ours['cpu']:.1f} s / {theirs['cpu']:.1f} s  "
        f"wall {ours['wall']:.1f} s / {theirs['wall']:.1f} s  "
        f"memory {ours['memory']:.0f} / {theirs['memory']:.0f} MiB  "
        f"{len(pairs)} items, {agreement}",
        flush=True,
    )


def main():
    parser = with_cases(parser_for(__doc__, 32, [1, 8, 32]), CASES)
    options = parser.parse_args()
    if options.side:
        store(options, (measure_ours if options.side == "ours" else measure_harness)(options))
        return
    os.environ |= {"OMP_NUM_THREADS": str(options.threads), "TOKENIZERS_PARALLELISM": "false"}
    if not (options.work / "project").is_dir():
        make_project(options.data, options.work / "project")
    print("benchbuild / lm-eval", flush=True)
    for case in options.case:
        for batch in options.batches:
            for side in ("ours", f"harness-{batch}"):
                measure_apart(options, side, case)
            report(options, case, batch)


if __name__ == "__main__":
    main()
