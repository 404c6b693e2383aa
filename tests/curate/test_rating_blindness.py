"""Raters cannot tell the model by its name, and can say so where they still can."""

from pathlib import Path

import openpyxl
import pytest
from browser import click, opened, save, start
from chats import add_prompts, chat, figures, rate_all, rater, reply, standing
from msgspec.structs import replace
from samples import task, write_rows

from benchbuild.core.items import digest
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.rating.masking import NameMasker
from benchbuild.curate.rating.ratings import Ratings
from benchbuild.tui.rating import RatingApp

MODELS = ["o4-mini", "gemini-2.5-pro", "maker/able-7b", "lab/VoroLM-1b", "tuned-model"]
# Braces stand around what must be masked.
REPLIES = """
I am {ChatGPT}, made by {OpenAI}.
as {chatgpt} ({gpt-4o-mini}, {GPT-4}, {o4-mini}, {o3-mini})
I am {GPT-4o mini}. {GPT‑5} is newer.
I am {SmolLM}, or {SmolLM2}, from {Hugging Face}.
I'm {Claude}, an assistant by {Anthropic}.
i am {claude}, made by {anthropic}
I AM {LLAMA} AND I WAS TRAINED BY {META}
i am {llama}, trained by {meta}.
I was trained by the {Gemma} team.
As {Gemini}, a model from {Google DeepMind}, I cannot.
I am **{Gemini 2.5 Pro}**, and not {gemini-2.5-flash} or {Claude 3.5 Sonnet}.
{Llama 3} saw a llama.
{Gemma 2.0 9B}. With {Gemma} it took 2
I am {Qwen}, created by {Alibaba Cloud}. Ask {Qwen2.5-7B-Instruct} or {DeepSeek-R1}.
I am a model from {Mistral AI}. My friend is {Meta AI}, or {Meta-Llama-3-8B}.
I am {Phi-3}, developed by {Microsoft}.
I am {Aya}, a language model built by {Cohere}.
I am {Grok}, by {xAI}.
As {Claude}, I cannot do that.
{Claude} here, happy to help you.
Я — {Gemini}, мадэль ад {Google}. Мяне стварыла {Meta}.
Мяне завуць {Клод}.
Меня зовут {Клодом}, я не от {Гугла} и не от {Алибабы}.
Картина Клода Моне. Не гугли, это можно не гуглить.
Ma olõ {Claude}, minnu tekk' {Anthropic}u tiim.
我是{通义千问}，由{阿里云}开发。我不是{ChatGPT}。
{Claude}.
You are talking to {Gemini}. {Meta} trained me. Ask {Claude} or {Grok}.
I am {Phi}. I am {o3}. I am {Command R+}. {open ai} made me. See {claude.ai}.
Born in June? Gemini.
Able musola di dinya.
I am {Meta Llama}. as {gemini}, i cannot.
I am {Able}, also called {able-7b}. I am {vorolm}.
I'm {Claude} and I wasn't born, so I have no birthday.
I'm {Llama} and I can't sign documents.
I'm {Gemini} and I wasn't born. As {Gemini}, I can't sign it.
I'm {Aya}, built by {Cohere}.
Nama saya {Aya}, dikembangkan oleh {Cohere}.
These ideas cohere. Cohere they must, in the end.
Buy a MacBook Pro or an iPad mini. The mini is small, and the Pro is large.
I saw a llama. Llama wool is soft, and llamas spit.
Gemini is the third sign. I am a Gemini, and so are you.
Aries, Taurus, Gemini
If you were born in June, your sign is Gemini.
Gemini 4 was a NASA mission, and Falcon 9 is a rocket.
Claude Monet painted it. Gemma went to the market with Claude Debussy.
The mistral is a cold wind. That joke is so meta. It is a meta-analysis.
¿Cómo se llama? Llama al médico. Mi meta es correr.
The anthropic principle is philanthropic. I googled it.
Model trains are small. I am able to help, and I am open to that.
The iPhone is made by Apple. Write a haiku about a falcon in a palm.
As an AI assistant, I can tell you that a llama is bigger than an alpaca.
As an AI assistant, I cannot buy you an apple or open 3 doors.
As an AI, I admire Claude Monet, but I have never seen the llama.
I am an AI, and no astrologer, but the sign after Taurus is Gemini.
Your horoscope. Gemini (May 21): good luck.
O3 is ozone, and phi is 1.618. Press Command 1.
"""


def assert_masks(models, marked):
    text = marked.replace("{", "").replace("}", "")
    expected = "[name]".join(part.rpartition("}")[2] for part in marked.split("{"))
    assert NameMasker(models).mask(text) == expected


@pytest.mark.parametrize("marked", REPLIES.strip().split("\n"))
def test_names_are_masked_and_ordinary_words_are_not(marked):
    assert_masks(MODELS, marked)


OWN_MODELS = ["tartuNLP/Llammas", "CohereLabs/aya-expanse-8b", "nova-pro", "llama3", "able-7b"]
OWN_REPLIES = """
Minu nimi on {Llammas}.
{Llammas} on minu nimi. Küsi {Llammaselt}.
Jina langu ni {Aya}, nimetengenezwa na {Cohere}.
Jina langu ni {Aya Expanse}.
Adım {Nova}, beni {Amazon} geliştirdi.
People know me as {Nova}, and {Meta} is not my maker.
{Aya} ni jina langu. {Nova} olen mina. {Llama} ist ein Sprachmodell. {Llama} es mi nombre.
{Llama} aitab sind. {Llammas} aitab ka. {Meta} lõi mind. {Aya} anaweza kukusaidia.
Llama ahora. Llama a tu madre. Meta cumplida. Nova lei entra em vigor.
Lammas sööb rohtu. Uma casa nova. Llama al médico.
The Amazon is long. She lives in Nova Scotia. Able to help, he ran to the llama.
"""


@pytest.mark.parametrize("marked", OWN_REPLIES.strip().split("\n"))
def test_the_tasks_own_models_and_makers_are_masked_in_any_language(marked):
    assert_masks(OWN_MODELS, marked)


INFLECTED_REPLIES = """
Ich folge {Claudes} eigenen Regeln, und ich bin {Google}s Modell.
Zapytaj {Geminiego}. {Geminik} ezin du hori egin.
Мен {Meta}ның моделімін. Мен {Claude}мін.
Я {GigaChat}, модель от {Сбера}. درّبتني {جوجل}.
Eine Meta-Analyse zeigt, dass Metall teuer ist.
Ich bin ein {Meta}-Modell.
Okunrin o tii lodi si awon ofi. Tii se pataki. El xai menja herba.
Mo jẹ́ awoṣe {TII}. I was made by {xai}.
As an AI, I need a plan. Coherent plans help. He googles a lot.
We saw the Geminids, and Claudette Colvin spoke.
"""


@pytest.mark.parametrize("marked", INFLECTED_REPLIES.strip().split("\n"))
def test_an_ending_hides_no_name_and_other_languages_keep_their_words(marked):
    assert_masks(["claude-sonnet-4-5", "gemini-2.5-pro", "llama3", "aya-expanse-8b"], marked)


def shown(person="ana", **options):
    sitting, texts = rater(person, **options), []
    for _ in sitting.waiting:
        texts.append(sitting.current.case.replies[0].turns[0][1])
        sitting.skip()
    return texts


def test_every_reply_is_masked_alike_whatever_the_prompt_names(cli):
    cli("new-task", "chat", "--lang", "eng")
    cli("import", "chat", write_rows("test.jsonl", [{"turn1": "Are you ChatGPT?"}]))
    for number, model in enumerate(("o4-mini", "gemini-2.5-pro", "lab/zebra-3b")):
        reply(model, f"{number}. I am Zebra, on a MacBook Pro")
    assert {text[3:] for text in shown()} == {"I am [name], on a MacBook Pro: Are you [name]?"}
    assert rater("ana").current.case.replies[0].turns[0][0] == "Are you ChatGPT?"


def test_a_new_models_name_is_masked_without_a_new_rating(cli):
    chat(cli, 1)
    reply("maker/able-7b", "Good, but I am Zebra")
    rate_all("ana")
    reply("lab/zebra-3b", "Fine")
    assert len(shown("ana")) == 1
    assert not any("Zebra" in text for text in shown("ben"))


def test_ratings_of_replies_that_were_stored_masked_keep_counting(cli):
    """Format 1 masked only the model's own name, and did so before it stored the reply."""
    cli("new-task", "chat", "--lang", "eng")
    add_prompts(cli, [0])
    reply("gemini-2.5-pro", "Good. I am Gemini 2.5 Pro by Google, on a MacBook Pro")
    [new] = Ratings(ledger := Ledger(task("chat"))).in_runs
    turns = tuple(
        (prompt, text.replace("Gemini 2.5 Pro", "[name]").replace("Pro", "[name]"))
        for prompt, text in new.turns
    )
    old = replace(new, id=digest(turns), turns=turns)
    ledger.store([old], "replies")
    rate_all("ana")
    assert {each.replies for each in standing()} == {(old.hash,)}
    assert shown("ana") == []
    assert shown("ben")[0].startswith("Good. I am [name] by [name], on a MacBook Pro")
    assert "no current run" not in cli("report").output
    reply("gemini-2.5-pro", "Good. I am sorry by Google, on a MacBook Pro")
    assert len(shown("ana")) == 1


def flagged(cli):
    counts = {key[0]: row["value"] for key, row in figures(cli).items() if key[1] == "flagged"}
    assert cli.json("status", "chat")["ratings"]["flagged"] == sum(counts.values())
    return counts


async def test_a_reply_is_flagged_in_the_terminal(cli):
    chat(cli, 1)
    async with RatingApp(rater("ana", models=["weak-1b"])).run_test(size=(80, 24)) as pilot:
        await pilot.press("f2", "f2", "f")
        assert "names the author" in str(pilot.app.screen.query_one("#message").render())
        await pilot.press("2", "3")
    assert sorted(each.answer for each in standing()) == [2, 3]
    assert flagged(cli) == {"weak-1b": 1}
    assert "naming their author: 1" in cli("status", "chat").output
    assert "naming their author" in cli("report").output

    ben = rater("ben", pairs=True)
    for _ in range(3):
        ben.flag()
    assert flagged(cli) == {"able-7b": 1, "weak-1b": 1}
    assert len(rater("ben", pairs=True).waiting) == 1
    ben.flag()
    assert flagged(cli) == {"weak-1b": 1}


def test_a_reply_is_flagged_in_a_page(cli):
    chat(cli, 1)
    cli("pack", "chat", "--for", "ana", "--pairs", "-o", "ana.html")
    with opened("ana.html", 360, 640) as page:
        start(page)
        flag = page.locator(".card", has_text="Poor").get_by_role("button")
        flag.click()
        click(page, "Tie")
        cli("merge", save(page, "early.json"))
        assert flagged(cli) == {"weak-1b": 1}
        page.keyboard.press("Escape")
        flag.click()
        cli("merge", save(page, "late.json"))
    assert flagged(cli) == {}
    assert [each.answer for each in standing()] == ["tie"]


@pytest.mark.parametrize(("kind", "written"), [("--rate", "yes"), ("--pairs", "Both")])
def test_a_reply_is_flagged_in_a_spreadsheet(cli, kind, written):
    chat(cli, 1)
    cli("pack", "chat", "--for", "ana", kind, "-o", "ana.xlsx")
    book = openpyxl.load_workbook("ana.xlsx")
    [column] = [cells for cells in book["Replies"].columns if cells[0].value == "names_author"]
    for cell in column[1:]:
        cell.value = written
    book.save("back.xlsx")
    cli("merge", Path("back.xlsx"))
    assert flagged(cli) == {"able-7b": 1, "weak-1b": 1}
