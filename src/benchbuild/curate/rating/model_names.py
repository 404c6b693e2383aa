"""The names of models and their makers, which raters must not see. Any case counts."""

import regex

_SLAVIC_ENDINGS = ("а", "у", "е", "ы", "и", "і", "ом", "ам", "ой", "ай", "ою", "ові")


def _listed(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def _declined(names: tuple[str, ...]) -> tuple[str, ...]:
    """With the case forms of those in Cyrillic, such as "клодом" and "алибабы"."""
    stems = [name.removesuffix("а") for name in names if regex.search(r"\p{Cyrillic}$", name)]
    return (*names, *(stem + ending for stem in stems for ending in _SLAVIC_ENDINGS))


# These are no ordinary words, so they are always masked.
MODELS = _listed("""
    chatgpt, chat gpt, chat-gpt, gpt, gpt-oss, qwen, qwq, tongyi, qianwen, tongyi qianwen, deepseek,
    smollm, mixtral, ministral, codestral, pixtral, codellama, tinyllama, olmo, eurollm, gigachat,
    chatglm, internlm, baichuan, nemotron, exaone, bloomz, xglm, flan-t5, stablelm, dbrx, rwkv,
    minicpm, doubao, hunyuan, apertus, teuken, sea-lion, чатгпт, чат гпт, гигачат, дипсик, джемини,
    чатgpt, чат gpt, джеміні, command r+, claude.ai, gemini.google.com,
    通义千问, 千问, 文心一言, 豆包, 混元
""")
MODELS = _declined(MODELS)
MAKERS = _listed("""
    openai, open-ai, anthropic, google, deepmind, microsoft, alibaba, nvidia, xai, x.ai, ibm, baidu,
    tencent, bytedance, yandex, zhipu, eleutherai, huggingface, hugging face, mistralai, allenai,
    ai2, ai21, 01.ai, bigscience, databricks, allen institute for ai, meta platforms,
    technology innovation institute, tii, гугл, антропик, майкрософт, алибаба, яндекс,
    антропік, sber, сбер, 阿里云, 阿里巴巴, 深度求索, 谷歌, 微软, 智谱, جوجل, غوغل, गूगल
""")
MAKERS = _declined(MAKERS)
# Except in these phrases.
ORDINARY_PHRASES = (
    r"anthropic(?:al\w*| (?:principle|reasoning|argument|bias|selection|soil|impact)s?)",
    r"googled|google (?:it|this|that|them)\b(?![ '’]+(?:is|was|s)\b)",
    r"(?-i:googles|olmo|hugging face)",
    r"(?<!\b(?:by|from) )(?-i:[Tt]ii|[Xx]ai|baidu)",  # words of Yoruba, Catalan and Latvian
    "гугли",
)

# These are ordinary words or people's names too, so the words around them decide.
WELL_KNOWN = _declined(_listed("claude, gemini, gemma, llama, mistral, grok, meta, cohere, клод"))
TAKE_ENDINGS = _listed("claude, gemini, mistral")  # with one, others are words such as "metal"
LESS_KNOWN = _listed("""
    phi, falcon, bard, palm, copilot, command, aya, yi, kimi, ernie, glm, bloom, granite, jamba,
    vicuna, alpaca, zephyr, orca, hermes, nova, titan, sonnet, opus, haiku, salamandra,
    moonshot, minimax, perplexity, amazon, apple, facebook, stability, open
""")
# Beside one of ROMANCE_WORDS, these may open a sentence as ordinary words: "Llama al médico".
ORDINARY_OPENINGS = _listed("llama, meta, nova, gemma, salamandra")
ROMANCE_WORDS = _listed("""
    al, el, la, los, las, de, del, en, por, para, que, con, un, una, y, ya, ahora, tu, em, do, da,
    um, uma, com, di, il, per, della
""")
# The makers whose names are ordinary words, by the family of their models.
MAKER_OF = {
    "llama": "meta",
    "codellama": "meta",
    "aya": "cohere",
    "command": "cohere",
    "nova": "amazon",
    "titan": "amazon",
    "kimi": "moonshot",
    "sonar": "perplexity",
    "stablelm": "stability",
    "openelm": "apple",
    "mixtral": "mistral",
    "ministral": "mistral",
}
_SPACE_FLIGHT = _listed("nasa, apollo, astronaut, astronauts, spacecraft, rocket")
_ZODIAC = _listed("""
    zodiac, horoscope, astrology, astrological, constellation, sign, signs, twins, sternzeichen,
    zodiaco, zodiaque, horoskop, зодиак, зодиака, задыяк, задыяка, гороскоп, гараскоп, born,
    aries, taurus, virgo, libra, scorpio, sagittarius, capricorn, aquarius, pisces
""")
# Near one of its topic's words, a name has its ordinary meaning, unless the speaker is called so.
ORDINARY_TOPICS = {
    "gemini": (*_ZODIAC, *_SPACE_FLIGHT),
    "falcon": _SPACE_FLIGHT,
    "llama": _listed("wool, andes"),
    "alpaca": _listed("wool, andes"),
    "mistral": _listed("provence, wind"),
    "amazon": _listed("river, rainforest"),
}

# The rest of a name, as in "Gemini 2.5 Pro". Alone, they are ordinary words.
VARIANTS = _listed("""
    mini, nano, micro, lite, tiny, small, medium, large, pro, plus, max, ultra, flash, turbo, base,
    chat, instruct, coder, preview, latest, sonnet, opus, haiku, scout, maverick, nemo
""")
DIVISIONS = _listed("ai, cloud, research, labs, group, brain, inc")  # the rest of a maker's name
# In the name of a model that a team has trained, these do not name its family.
GENERAL = (
    *VARIANTS,
    *_listed("adapted, tuned, model, models, llm, out, output, checkpoint, local"),
)
