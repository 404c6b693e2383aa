"""The marks with which models set their reasoning apart from their answer."""

import regex

_TAG = r"(?:think|thinking|thought|reasoning|\w{1,9}:think)"  # as in <seed:think>
_GRANITE = r"\A\s*Here is my thought process:"  # Granite 3.2 marks its reasoning with words
# The last ones are GPT-OSS's channels, with and without their special tokens, and Gemma's.
_BEGINS = regex.compile(
    rf"(?i:<{_TAG}>|\[THINK\])|◁think▷|<\|(?:START_THINKING|inner_prefix)\|>"
    r"|<\|channel\|>analysis|\Aanalysis(?=\p{Lu})|<\|channel>thought"
    rf"|{_GRANITE}"
)
_ENDS = regex.compile(
    rf"(?i:</{_TAG}>|\[/THINK\])|◁/think▷|<\|(?:END_THINKING|inner_suffix)\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>"
    rf"|Here is my response:(?<={_GRANITE}(?s:.*))"
)
_OPENING = rf"<{_TAG}>|\[THINK\]|◁think▷"  # a slash after the first character closes each
_OPENED = regex.compile(rf"({_OPENING})\s*\Z")
# Hunyuan and ERNIE put tags round what follows their reasoning.
_WRAPPED = regex.compile(r"(?s)\A\s*<(answer|response)>(.*?)(?:</\1>\s*)?\Z")
_NO_CHANNEL, _FINAL_CHANNEL = "<|start|>assistant", "<|channel|>final<|message|>"


def without_thinking(reply: str, begun: bool = False) -> str:
    """Return the text after a model's reasoning, which is empty if the reasoning is unfinished.

    `begun` says that the prompt has opened the reasoning, so the reply starts inside it.
    """
    *reasoning, answer = _ENDS.split(reply)
    if _BEGINS.search(answer) or (begun and not reasoning):
        return ""
    return _WRAPPED.sub(r"\2", answer)


def ends_reasoning(reply: str) -> bool:
    return bool(_ENDS.search(reply))


def opens_reasoning(prompt: str) -> bool:
    """Whether a chat template's text leaves the model to reason first."""
    return bool(_OPENED.search(prompt[-40:])) or prompt.endswith(_NO_CHANNEL)


def openings_in(text: str) -> list[str]:
    """The usual tag that opens reasoning, and any others that a text names."""
    return sorted({"<think>", *regex.findall(_OPENING, text)})


def closing_of(prompt: str) -> str:
    """What must follow a chat template's text, so that the answer comes next."""
    if found := _OPENED.search(prompt[-40:]):
        closing = f"{found[1][0]}/{found[1][1:]}"
        return f"\n{closing}\n\n" if closing.startswith("<") else closing
    return _FINAL_CHANNEL if prompt.endswith(_NO_CHANNEL) else ""
