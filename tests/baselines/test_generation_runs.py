"""`baseline llm` on the types without labels, with tiny models and a stand-in server."""

import json
import shutil
from pathlib import Path

import pytest
import sacrebleu
from llm_tasks import add_rows, predictions, prompts
from real_models import real_model
from stand_in_api import refused, said, serving
from tiny_llms import CHAT, save_tiny, tiny_tokenizer, transformers

from benchbuild.baselines.generation.perplexity import windows
from benchbuild.baselines.generation.translation import read_translation
from benchbuild.baselines.generation.translation_models import encode, language_tags
from benchbuild.baselines.llm.decoding import Completion
from benchbuild.baselines.llm.hf_model import Local
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.models.tokenization import PromptTokenizer
from benchbuild.tasks.direction import Direction
from benchbuild.text.language import find_language

GERMAN = {
    "The cat sleeps on the sofa.": "Die Katze schläft auf dem Sofa.",
    "We will travel to Berlin tomorrow.": "Wir werden morgen nach Berlin reisen.",
    "My brother has bought a new car.": "Mein Bruder hat ein neues Auto gekauft.",
    "The weather is very cold today.": "Das Wetter ist heute sehr kalt.",
    "She reads a book.": "Sie liest ein Buch.",
    "I drink water.": "Ich trinke Wasser.",
    "The house is old.": "Das Haus ist alt.",
}
PAIRS = [{"source": source, "target": target} for source, target in GERMAN.items()]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("model"), chat=CHAT)


@pytest.fixture
def translation(cli):
    cli("new-task", "translation", "--lang", "deu")
    add_rows(cli, "translation", "test", PAIRS[:4])
    add_rows(cli, "translation", "validation", [PAIRS[0], *PAIRS[4:]])
    return "baseline", "llm", "translation"


@pytest.fixture
def chat(cli):
    cli("new-task", "chat", "--lang", "deu")
    add_rows(cli, "chat", "test", [{"turn1": "Eins?", "turn2": "Zwei?"}, {"turn1": "Drei?"}])
    return "baseline", "llm", "chat"


def outputs(run):
    return [line["output"] for line in predictions(run)]


def test_an_api_model_gets_sacrebleus_scores_and_signatures(cli, translation):
    def wrong(text):
        return text.replace("ein", "kein").replace("heute ", "")

    def answer(body):
        source = body["messages"][0]["content"].split("\n")[-2].removeprefix("English: ")
        return said(f"<think>Hm.\n</think>Here it is:\n\n{wrong(GERMAN[source])}\n\nAnything else?")

    with serving(answer) as server:
        assert cli.json(*translation, *server.options, "--dry-run")["requests"] == 4
        run = cli.json(*translation, *server.options, "--shots", 2)
        assert "--beams" in cli(*translation, *server.options, "--beams", 2, fails=True).output
    assert not any("stop" in body for *_, body in server.requests)
    references = list(GERMAN.values())[:4]
    for name, metric in (("bleu", sacrebleu.BLEU()), ("chrf", sacrebleu.CHRF(word_order=2))):
        expected = metric.corpus_score(list(map(wrong, references)), [references]).score
        assert run["metrics"][name] == pytest.approx(expected)
        assert run["intervals"][name][0] < expected < run["intervals"][name][1]
        assert run["details"]["sacrebleu"][name] == str(metric.get_signature())


def test_a_refusal_is_an_empty_translation_and_is_counted(cli, translation):
    filtered = refused(400, code="content_filter")
    with serving(lambda body: filtered if "cat" in str(body) else said("Ja")) as server:
        run = cli.json(*translation, *server.options)
    assert (sorted(outputs(run)), run["details"]["refused"]) == ([[""], *[["Ja"]] * 3], 1)


def test_the_nearest_example_is_found_by_the_source_alone(cli):
    cli("new-task", "translation", "--lang", "deu")
    tested = [
        {"source": "A red fox runs.", "target": "Viele Hunde bellen laut."},
        {"source": "Big ships sail far.", "target": "Schiffe segeln weit."},
    ]
    offered = [
        {"source": "Dogs make noise.", "target": "Laut bellen heute viele junge Hunde."},
        {"source": "Which fox sleeps?", "target": "Welcher Fuchs schläft?"},
        {"source": "Two ships sank.", "target": "Zwei Boote sanken."},
        {"source": "A red fox runs.", "target": "Ein roter Fuchs rennt."},
    ]
    add_rows(cli, "translation", "test", tested)
    add_rows(cli, "translation", "validation", offered)
    options = ("translation", "--shots", 1, "--examples", "nearest")
    with serving(lambda body: said("Ja")) as server:
        run = cli.json("baseline", "llm", *options, *server.options)
    sent = {body["messages"][0]["content"].split("\n\n", 1)[1] for *_, body in server.requests}
    assert sent == {
        f"English: {near['source']}\nGerman: {near['target']}\n\nEnglish: {item['source']}\nGerman:"
        for item, near in zip(tested, offered[1:], strict=False)
    }
    assert "examples:nearest" in run["signature"] and run["details"]["examples_clear"] == 3
    assert "takes only --shots" in cli("prompts", *options, "--glosses", fails=True).output


def test_no_prompt_shows_a_tested_reference(cli, translation):
    source = "{{ source_text }} {{ target_text }} {{ fields }} {{ titled }} {{ marked }}\nGerman:"
    Path("datasets/deu/translation/prompts/all.jinja").write_text(source)
    shown = str(prompts(cli, "translation", "--shots", 3, "--prompt", "eng,all"))
    assert [pair["target"] in shown for pair in PAIRS] == [False] * 4 + [True] * 3
    assert "only 3 can be used" in cli("prompts", "translation", "--shots", 4, fails=True).output


@pytest.mark.parametrize("chat", ["--chat", "--no-chat"])
def test_whole_examples_go_to_leave_room_for_the_translation(cli, translation, model, chat):
    options = ("--model", model, chat, "--shots", 3, "--max-tokens", 40, "--max-length", 230)
    run = cli.json(*translation, *options)
    assert 0 < run["details"]["dropped_examples"] < 12
    for line in prompts(cli, "translation", *options):
        assert line["prompt"].count("English:") == line["prompt"].count("German:")
        assert "Translate" in line["prompt"]
    assert "never cut" in cli(*translation, *options, "--max-length", 50, fails=True).output


@pytest.mark.parametrize("chat", [False, True])
def test_a_prompt_has_one_bos_and_a_users_text_stays_text(chat):
    reader = PromptTokenizer(tiny_tokenizer(chat=CHAT), chat)
    tokens = reader.open(Prompt.of([{"role": "user", "content": "a <s> b"}]), 5).tokens
    assert (tokens[0], tokens.count(1)) == (1, 1)


def test_translations_are_kept_until_a_setting_changes(cli, translation, model):
    command = (*translation, "--model", model, "--max-tokens", 5)
    first, again, beams = cli.json(*command), cli.json(*command), cli.json(*command, "--beams", 3)
    assert [run["details"]["reused"] for run in (first, again, beams)] == [0, 4, 0]
    assert outputs(first) == outputs(again) != outputs(beams)
    assert "beams:3" in beams["signature"]
    Path("datasets/deu/translation/prompts/bare.jinja").write_text("{{ source_text }} =")
    shown = cli(*command, "--prompt", "eng,bare", "--choose").output
    assert "Chosen" in shown and "chrF++" in shown
    assert "in-context" in cli(*command, "--method", "icl", fails=True).output


@pytest.mark.parametrize(
    ("reply", "translation"),
    [
        ("German: Hallo.\n\nEnglish: Bye.", "Hallo."),
        ("English: Hello.\nGerman:\nHallo.", "Hallo."),
        ("**Translation:**\n```\nHallo.\n```", "Hallo."),
        ("**German:** Hallo.", "Hallo."),
        ("**English:** Hello.\n\n**German**: Hallo.", "Hallo."),
        ("Er sagte:", "Er sagte:"),
        ("Sure!\n\nHallo.", "Hallo."),
        ("Sure!", "Sure!"),
        ("Sure! Here's the translation.\n\n---\n\n> **Hallo.**\n\n(informal)", "Hallo."),
        ('The translation of "Hello." is: "Hallo."', "Hallo."),
        ("**German Translation:** Hallo.", "Hallo."),
        ("### Translation\nHallo.", "Hallo."),
        ("翻译如下：\nHallo.", "Hallo."),
        ("Gern.\nEnglish: Hello.\nGerman: Hallo.", "Hallo."),
        ("Hallo.\n\nEnglish: Hello.\nThe translation is informal.", "Hallo."),
        ("Hallo.\n\nEnglish: Bye.\nGerman: Tschüss.", "Hallo."),
        ("", ""),
    ],
)
def test_a_translation_is_read_from_a_chatty_reply(reply, translation):
    assert read_translation(Completion(reply), Prompt.of("English: Hello.\nGerman:")) == translation


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("«Hallo.»", '"Hello."'),
        ("Die Übersetzung lautet: Hallo.", "The translation is: Hello."),
        ("Hier ist die Übersetzung.", "Here is the translation."),
    ],
)
def test_what_the_original_has_too_is_part_of_the_translation(source, reply):
    assert read_translation(Completion(reply), Prompt.of(f"German: {source}\nEnglish:")) == reply


@pytest.mark.parametrize(
    ("reply", "cut"),
    [("Das Haus.\n\nEnglish: The", 0), ("Das Ha", 4), ("Here it is:\nDas Ha", 4), ("", 4)],
)
def test_a_translation_is_cut_only_if_its_own_line_is(cli, translation, reply, cut):
    with serving(lambda _: said(reply, "length")) as server:
        assert cli.json(*translation, *server.options)["details"]["cut"] == cut


def test_an_original_of_several_lines_is_asked_on_one(cli):
    cli("new-task", "translation", "--lang", "deu")
    add_rows(cli, "translation", "test", [{"source": "One.\nTwo.", "target": "Eins.\nZwei."}])
    assert prompts(cli, "translation")[0]["prompt"].endswith("English: One. Two.\nGerman:")


def test_madlad_is_told_its_target(tmp_path):
    form = "<2{}>"
    tokenizer = tiny_tokenizer()
    tokenizer.add_tokens([form.format(code) for code in ("de", "bel", "rus")])
    tokenizer.save_pretrained(save_tiny(tmp_path, "t5"))
    for code, known in (("deu", "de"), ("bel", "bel")):
        way = Direction(find_language("eng"), find_language(code))
        assert language_tags(Local(str(tmp_path)), way).prefix == form.format(known) + " "


def tokenizer_of(family):
    import sentencepiece

    with Path("spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(GERMAN), model_writer=file, vocab_size=45, minloglevel=2
        )
    pieces = sentencepiece.SentencePieceProcessor("spm").id_to_piece(list(range(3, 45)))
    known = ["<s>", "<pad>", "</s>", "<unk>", ">>deu<<", ">>nld<<", *pieces]
    Path("vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(known)}))
    return {
        "nllb": transformers.NllbTokenizer,
        "mbart50": transformers.MBart50Tokenizer,
        "m2m": lambda: transformers.M2M100Tokenizer("vocab.json", "spm"),
        "opus": lambda: transformers.MarianTokenizer("spm", "spm", "vocab.json"),
    }[family]()


@pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")
@pytest.mark.parametrize(
    ("family", "kind", "begins", "first"),
    [
        ("nllb", "m2m_100", "eng_Latn", "deu_Latn"),
        ("m2m", "m2m_100", "__en__", "__de__"),
        ("mbart50", "mbart", "en_XX", "de_DE"),
        ("opus", "marian", ">>deu<<", None),
    ],
)
def test_a_translation_model_is_told_the_direction(cli, translation, family, kind, begins, first):
    (tokenizer := tokenizer_of(family)).save_pretrained("mt")
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1}
    sizes["vocab_size"] = len(tokenizer) + len(getattr(tokenizer, "id_to_lang_token", ()))
    config = transformers.AutoConfig.for_model(
        kind, **sizes, pad_token_id=1, decoder_start_token_id=2
    )
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained("mt")
    model = Local("mt")
    tags = language_tags(model, Direction(find_language("eng"), find_language("deu")))
    spell = model.reader.tokenizer.convert_ids_to_tokens
    assert spell(encode(model, tags, ["The cat."])[0][0]) == begins
    assert (tags.target and spell(tags.target)) == first

    options = ("--model", "mt", "--beams", 2)
    written = str(outputs(cli.json(*translation, *options, "--max-tokens", 1)))
    assert not first or first not in written
    assert cli.json(*translation, *options)["details"]["output_tokens"] > 4
    assert "Leave out --shots" in cli(*translation, *options, "--shots", 1, fails=True).output


def test_a_real_model_translates(cli, translation):
    run = cli.json(*translation, "--model", real_model("google/flan-t5-small"), "--beams", 2)
    assert run["metrics"]["chrf"] > 40


@pytest.mark.parametrize(("size", "stride"), [(4, None), (4, 1), (4, 3), (11, None), (99, 2)])
def test_windows_predict_each_token_once_from_what_precedes_it(size, stride):
    found = list(windows(0, range(1, 12), size, stride))
    assert [token for each in found for token in each.choices[0]] == list(range(1, 12))
    for each in found:
        last = each.choices[0][-1]
        assert [*each.context, *each.choices[0]] == list(range(max(0, last - size), last + 1))


def test_perplexity_is_refused_where_it_would_mislead(cli, model, tmp_path):
    from tokenizers import Tokenizer, models

    cli("new-task", "perplexity", "--lang", "deu")
    add_rows(cli, "perplexity", "test", [{"text": text} for text in GERMAN.values()])
    blind = Tokenizer(models.WordLevel({"?": 0, "<s>": 1}, "?"))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=blind, unk_token="?", bos_token="<s>"
    ).save_pretrained(save_tiny(tmp_path / "blind"))
    for options, reason in (
        (["--model", tmp_path / "blind"], "far too good"),
        (["--model", save_tiny(tmp_path / "t5", "t5")], "Use a causal model"),
        (["--model", model, "--shots", 1], "takes no examples"),
        (["--model", model, "--max-length", 8, "--stride", 9], "more than the window"),
    ):
        assert reason in cli("baseline", "llm", "perplexity", *options, fails=True).output
    with serving(None) as server:
        assert (
            "--server" in cli("baseline", "llm", "perplexity", *server.options, fails=True).output
        )


def test_replies_are_collected_turn_by_turn(cli, chat):
    Path("datasets/deu/chat/prompts/eng.jinja").write_text("Answer in {{ language }}.")
    with serving(lambda body: said("|".join(m["content"] for m in body["messages"]))) as server:
        assert cli.json(*chat, *server.options, "--dry-run")["requests"] == 3
        run = cli.json(*chat, *server.options)
    first = "Answer in German.|Eins?"
    assert sorted(outputs(run)) == [["Answer in German.|Drei?"], [first, f"{first}|{first}|Zwei?"]]
    roles = [message["role"] for message in server.requests[-1][2]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]


def test_stored_replies_are_never_replaced(cli, chat):
    with serving(lambda body: said(f"Reply {len(server.requests)}")) as server:
        run = cli.json(*chat, *server.options)
        stored = Path(run["predictions"]).read_bytes()
        shutil.rmtree("datasets/deu/chat/runs/cache")
        assert "were not generated again" in cli(*chat, *server.options).output
        assert "may have rated" in cli(*chat, *server.options, "--fresh", fails=True).output
    assert (Path(run["predictions"]).read_bytes(), len(server.requests)) == (stored, 3)


@pytest.mark.parametrize("template", ["--chat", "--no-chat"])
def test_a_local_model_replies(cli, chat, model, template):
    run = cli.json(*chat, "--model", model, template, "--max-tokens", 4)
    assert sorted(map(len, outputs(run))) == [1, 2]
    assert run["details"]["output_tokens"] == 12


def test_translations_feed_cola_as_model_written(cli, translation):
    texts = iter(["Der Hund bellen sehr laut.", "Wir hat gestern viel gelacht.", "Nein", "Nein"])
    with serving(lambda body: said(next(texts))) as server:
        run = cli.json(*translation, *server.options)
    for code in ("deu", "bel"):
        cli("new-task", "cola", "--lang", code)
    cli("build", "deu/cola", run["predictions"], "--set", "identify=false")
    tags = {"origin": "mt", "distribution": "out", "model": "m"}
    found = [(i["tags"], i["source"]["credit"], i["label"]) for i in cli.items("deu/cola")]
    assert found == [(tags, "Model-written by m", None)] * 2
    assert (
        "not into Bela"
        in cli("build", "bel/cola", run["predictions"], "--set=identify=false", fails=True).output
    )


def test_samples_feed_cola_as_model_written(cli):
    cli("new-task", "cola", "--lang", "eng")
    Path("like.txt").write_text("\n".join(GERMAN))
    command = ("sample", "cola", "--model", real_model("openai-community/gpt2"), "--count", 8)
    command += ("--like", "like.txt", "--max-tokens", 20, "-o", "drawn.jsonl")
    cli(*command)
    drawn = {
        json.loads(line)["generated"] for line in Path("drawn.jsonl").read_bytes().splitlines()
    }
    assert len(drawn) > 3 and drawn.isdisjoint(GERMAN)
    cli("new-task", "translation", "--lang", "deu")
    assert "not sentences" in cli("sample", "translation", *command[2:], fails=True).output
    assert "a new file" in cli(*command, fails=True).output
    cli("build", "cola", "drawn.jsonl", "--set", "identify=false")
    items = cli.items("cola")
    assert {(i["tags"]["origin"], i["tags"]["distribution"]) for i in items} == {("model", "out")}
    assert all(item["source"]["credit"].startswith("Model-written by ") for item in items)
