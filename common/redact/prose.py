"""Secrets that a sentence gives away: "the password is …", "use the token …", "log in as bob / …"."""

from __future__ import annotations

import re

from .english import FUNCTION_WORDS, is_listed, is_usual
from .values import Span, is_stand_in, is_word, is_wordy, looks_random

_VALUE = r"""\*{0,2}+(?:(?P<quote>["'`“‘])(?P<quoted>[^\n"`”’]{1,200}?)["'`”’](?!\w)|(?P<bare>[^\s"`]{1,200}+))"""
_PASSWORD = r"pass(?:word|phrase|code|wd)|pwd?|pin(?: code)?"
_OTHER = r"token|secret|key|credentials?|creds|pass"
_ALGORITHM = r"argon2|pbkdf2|(?:sha|aes|rsa|utf)-?\d|base64|ed25519|u?int\d|\d{1,4}-(?:bit|byte|char)"
_OF = r"(?: (?:for|of|to|on|in) (?:[^\s,;]{1,60}+ ){0,8}?[^\s,;]{1,60}?)?"
_LINK = (
    r"(?: (?:is|was|are|should be|will be|has been|->|-|–|—)(?: now| still| just)?(?: (?:re)?set to| changed to)?:?"
    r"| to|'s|(?<!password)(?<!passwd):)"  # `password: …` is an assignment
)
_CHANGED_FROM = r"(?i)\b(?P<password>pass(?:word|phrase|code))(?: \w{1,20}+){0,4}? from "

# Each pattern follows the hints, with _ for a space, of which one must occur for it to be tried.
_PATTERNS = (
    (
        "pass pw pin token secret key cred",
        rf"(?i)(?<![\w/.$-])(?:(?P<password>{_PASSWORD})|{_OTHER})\*{{0,2}}+(?:{_OF}(?P<link>{_LINK})|(?!))?+"
        rf"(?=(?: ++|(?<=:)\s{{1,4}}+){_VALUE})",
    ),
    ("pass", rf"(?i)(?<![\w/.$-])(?P<password>pass(?:word|phrase|code))(?=:?\n{{1,2}}+ {{0,8}}+{_VALUE}(?:\n|\Z))"),
    (
        "as_the_ as_my_ as_pass is_the_ is_my_ for_the_pass",
        rf"(?i)(?<!\S){_VALUE} (?:as|is|for) (?:the |my )?(?:\w{{1,20}}+ )?"
        rf"(?:(?P<password>{_PASSWORD})|token|key|secret)(?![\w-])",
    ),
    ("pass", rf"{_CHANGED_FROM}{_VALUE}"),
    ("pass", rf"{_CHANGED_FROM}\S{{1,200}}+ to {_VALUE}"),
    (
        "log_in login sign_in cred",
        r"(?i)\b(?:(?:log|sign) ?in(?: to \S{1,60}+)?(?: with| as| using| is|:)|cred(?:ential)?s(?: are)?:?) "
        rf"""[`"']?[\w.@+-]{{1,60}}+[`"']?(?P<password> / |/|:(?!//)| and ){_VALUE}""",
    ),
    (
        "passwort kennwort contraseña senha passe wachtwoord пароль 密码 密碼 パスワード 비밀번호",
        r"(?i)(?P<password>passwort|kennwort|contraseña|senha|mot de passe|wachtwoord|пароль"
        r"|密[码碼]|パスワード|비밀번호)"
        r"(?: (?:ist|lautet|est?|é|is)\b|[是为為は는])? ?[:：—]? ?[`\"'「]?(?P<bare>[!#-&(-_a-~]{4,200}+)",
    ),
)
_NEAR = (
    r"""(?i)(?<![^\s(])pass(?:word|phrase)(?:'s)?(?=,?(?: [a-z']{1,20}+[,:]?(?= )|(?!)){1,6}+ [`"']?"""
    rf"""(?!{_ALGORITHM})(?P<near>[^\s`"'=(]++))""",
    r"""(?<!\S)[`"']?(?P<near>[^\s`"'=(]{8,100}+)[`"']? to (?:log|sign) in\b""",
)
_PHRASE = r"[a-z]{2,20}+(?: [a-z]{2,20}+|(?!)){2,23}+(?=[.,;\n]|\Z)"


def told_spans(text: str, lowered: str) -> list[Span]:
    spans: list[Span] = []
    for hints, pattern in _PATTERNS:
        if any(hint.replace("_", " ") in lowered for hint in hints.split()):
            for match in re.finditer(pattern, text):
                if span := _told(match):
                    spans.append(span)
    if "password" in lowered or "passphrase" in lowered or "log in" in lowered:
        spans += _near_the_word(text)
    if "|" in text:
        spans += _in_tables(text)
    return spans


def _near_the_word(text: str) -> list[Span]:
    """In any other wording: a word like `Summer2024!`, with only plain words between it and "password"."""
    spans: list[Span] = []
    for pattern in _NEAR:
        for match in re.finditer(pattern, text):
            value = match["near"].rstrip(".,;:?)")
            has_digit = any(c.isdigit() for c in value)
            if has_digit and looks_random(value) and not _is_code_or_place(value) and not is_stand_in(value):
                spans.append((match.start("near"), match.start("near") + len(value)))
    return spans


def _in_tables(text: str) -> list[Span]:
    """A Markdown table's column of passwords."""
    spans: list[Span] = []
    column = None
    for line in re.finditer(r"[^\n]++", text):
        cells = list(re.finditer(r"\|[ `*]*+([^|`*]*+)", line[0])) if line[0].lstrip().startswith("|") else []
        names = [cell[1].strip().lower() for cell in cells]
        if column is None or column >= len(cells):
            is_header = re.compile(r"\n[ |:]{1,20}+-").match(text, line.end())
            column = names.index("password") if is_header and "password" in names else None
        elif not is_stand_in(names[column].strip(":")) and not is_usual(names[column]) and " " not in names[column]:
            start = line.start() + cells[column].start(1)
            spans.append((start, start + len(cells[column][1].rstrip())))
    return spans


def _told(match: re.Match[str]) -> Span | None:
    found = match.groupdict()
    is_pin = (found["password"] or "").lower().startswith("pin")
    if is_pin and not (found["bare"] or found["quoted"])[:4].isdigit():
        return None
    if found.get("quoted"):
        return match.span("quoted") if _is_quoted_secret(match) else None
    return _bare_secret(match)


def _bare_secret(match: re.Match[str]) -> Span | None:
    found = match.groupdict()
    value = found["bare"].rstrip(".,;:?)*'")
    start = match.start("bare")
    end = start + len(value)
    if is_stand_in(value) or _is_code_or_place(value):
        return None
    if not found["password"]:
        return (start, end) if _is_token(value) or _is_declared(match, value) else None
    if found.get("link") and (phrase := _phrase_at(match.string, start)):
        return phrase
    word = value.rstrip("!")
    # A word such as `flying` may belong to the sentence, but not if the sentence has no other candidate.
    rest = match.string[end : end + 2]
    ends_there = found.get("link") and is_word(word) and not re.match(r",? \w", rest)
    belongs_to_sentence = is_listed(word) if ends_there else is_usual(word)
    if belongs_to_sentence or len(word) < 4 or not any(c.isalnum() for c in word):
        return None
    is_plain = all(map(is_word, re.split(r"[-_/.]", word)))
    if is_plain and not _is_named_outright(match, end):
        return None
    return start, end


def _is_quoted_secret(match: re.Match[str]) -> bool:
    value = match["quoted"]
    if is_stand_in(value) or _is_code_or_place(value) or value != value.strip():
        return False
    if not match["password"]:
        return _is_token(value) or _is_declared(match, value)
    return not is_usual(value) or bool(match.groupdict().get("link"))


def _is_token(value: str) -> bool:
    """Keys and tokens are also those of maps and parsers, so theirs has to look like a secret."""
    has_digit = any(c.isdigit() for c in value)
    return looks_random(value) and (has_digit or value.isalpha()) and not any(c in value for c in "(=[{")


def _is_declared(match: re.Match[str], value: str) -> bool:
    """After "the secret is", a digit is enough: `hunter2`."""
    if "is" not in (match.groupdict().get("link") or "").replace(":", " ").split() or " " in value:
        return False
    return len(value) >= 6 and any(c.isdigit() for c in value) and not re.match(f"(?i){_ALGORITHM}", value)


def _is_code_or_place(value: str) -> bool:
    if value.startswith(("/", "~/", "./", "--", ".env", "(")) or "://" in value or value.endswith(("(", "()", "/")):
        return True
    called = re.match(r"([A-Za-z_][\w.]*+)[(\[]", value)
    if called and is_wordy(called[1]):
        return True
    name, equals, _ = value.partition("=")
    if name.isupper() and "_" in name and is_wordy(name):  # a variable's name
        return True
    return bool(equals) and name.isalpha() and name.islower()


def _is_named_outright(match: re.Match[str], end: int) -> bool:
    """Whether the sentence leaves room for no other reading than that this plain word is the password."""
    text = match.string
    before = text[max(0, match.start() - 40) : match.start()].lower()
    if "link" not in match.re.groupindex:
        return text.startswith(" as ", end) and re.search(r"\b(?:use|using|with|try|enter) $", before) is not None
    if match["password"].lower() == "pwd":
        return False
    after = text[end : end + 20].partition("\n")[0]
    if after.startswith(" ") and after.strip() and after.split()[0].lower() not in FUNCTION_WORDS:
        return False
    if match["link"] == " to":
        return bool(re.search(r"\b(?:set|reset|changed?|updated?) ", before)) and after[:1] != " "
    if match["link"]:
        return True
    return re.search(r"\b(?:use|using|with|try|enter|and|user(?:name)? \S+)(?: the)? $", before) is not None


def _phrase_at(text: str, start: int) -> Span | None:
    """A passphrase of plain words: a run of them that no grammar holds together."""
    phrase = re.compile(_PHRASE).match(text, start)
    if not phrase:
        return None
    words = phrase[0].split()
    unusual = [word for word in words if not is_usual(word)]
    return phrase.span() if FUNCTION_WORDS.isdisjoint(words) and len(unusual) >= 2 else None
