"""Reads a turn's closing message as `done`, `waiting` (on the user) or `question`. Local and deterministic.

A question is known by its mark, so in any language. Sign-offs and requests are known by their wording, in
the languages of `phrases`.
"""

from __future__ import annotations

import re

from .phrases import ADDRESSED, BLOCKED, EXPLANATORY, OPTIONAL, SIGN_OFF

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..record import Ending

MAX_TEXT = 200_000

_MARKS = "?？؟\u037e՞፧"

# What is not the agent speaking: code, links, quotations, table rows.
_NOT_SPEECH = (
    r"(?ms)^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)|`[^`\n]*+`|(?<!\w)\w++://[^\s)>]*[^\s)>?.,]|^[ \t]*+[>|][^\n]*+"
    r"""|"[^"\n]{0,400}+"|(?<!\w)'[^'\n]{0,200}+'(?!\w)|“[^”\n]{0,400}+”|„[^“”\n]{0,400}+[“”]|‘[^’\n]{0,200}+’"""
    r"|«[^»\n]{0,400}+»|「[^」\n]{0,400}+」|『[^』\n]{0,400}+』"
)
_SENTENCE = rf"(?:[^.!。！{_MARKS}\n]|[.!?](?![\s*_)\]!?]|\Z)|(?!))++[.!。！{_MARKS}]*+"


def ending_of(message: str) -> Ending:
    if len(message) > MAX_TEXT:
        message = message[: MAX_TEXT // 2] + "\n" + message[-MAX_TEXT // 2 :]
    speech = re.sub(_NOT_SPEECH, " _ ", message.lower()).replace("’", "'")
    lines = [(line, re.findall(_SENTENCE, line)) for line in speech.split("\n") if line.strip()]
    for number, (line, sentences) in enumerate(lines, 1):
        if _asks(line, sentences, is_last_line=number == len(lines)):
            return "question"
    # What the turn waits for stands at its start or at its end.
    sentences = [sentence.strip() for _, sentences in lines for sentence in sentences]
    blocked = any(_says(BLOCKED, text) and not _says(OPTIONAL, text) for text in {*sentences[:30], *sentences[-70:]})
    return "waiting" if blocked else "done"


def _asks(line: str, sentences: list[str], is_last_line: bool) -> bool:
    sentences = [sentence.strip() for sentence in sentences if any(map(str.isalnum, sentence))]
    is_heading = line.lstrip().startswith(("#", "**", "q:")) and not is_last_line
    for index, sentence in enumerate(sentences):
        if not _is_question(sentence) or _says(SIGN_OFF, sentence):
            continue
        # The agent answers a rhetorical question itself: in the same paragraph, or under it as a heading.
        following = sentences[index + 1] if index + 1 < len(sentences) else ""
        if not is_heading and (not following or _is_question(following)):
            return True
        if _says(EXPLANATORY, sentence) or re.match(r"\W*+(yes|no|because|not really|turns out)\b", following):
            continue
        if _says(ADDRESSED, sentence) or (not is_heading and len(sentence.split()) > 4):
            return True
    return False


def _says(phrases: tuple[str, ...], sentence: str) -> bool:
    return re.search("|".join(phrases), sentence[:600]) is not None


def _is_question(sentence: str) -> bool:
    body = sentence.rstrip("!" + _MARKS)
    marked = any(mark in sentence[len(body) :] for mark in _MARKS) and body.strip(" _*") != ""
    # Japanese often asks with か and a full stop; Greek's mark looks like a semicolon, and is typed as one.
    is_greek = sentence.endswith(";") and "α" <= sentence[-2:-1] <= "ώ"
    return marked or sentence.endswith(("か。", "까요.")) or is_greek
