"""Secrets under a secret's name: assignments, fields and flags. Code that only computes one is left."""

from __future__ import annotations

import re

from .english import is_listed, is_usual
from .names import has_hint, is_secret, parts_of
from .values import VALUE, Span, is_word, is_wordy, looks_random, value_span

MAX_VALUE_LENGTH = 10_000
_RANDOM_VALUE = "any value 123"  # to ask whether a name could be a secret's, before its value is known

_NAME = r"(?<![\w.-])[\w.-]++"
_ASSIGNED = (
    r"""(?:\\?["']\]?|\*\*)?(?:: ?[\w\[\]|&' ]{1,30}?(?= = ))?[ \t]*+(?P<sign>:=|=>|[:=](?![=:]))(?:\*\*)?[ \t]*+"""
    rf"(?:(?i:bearer|basic|token|bot|apikey) ++)?{VALUE}"
    r"""|>(?P<element>[^<\n]++)</"""
    r"""|(?:\\?["'],?)?\s++\\?"?value\\?"?(?:: *+|=)\\?["']?(?P<pair>[^"'\n\\]++)|","value":"(?P<tight>[^"\n]++)"""
)
_SECOND_ARGUMENT = r"""\\?["'], ?\\?["'](?P<secret>[^"'\n\\]++)\\?["']\)"""
_SETTER = r"""(?i)(?:set\w{0,20}|define|put(?:env)?|add_?header)\(\\?["']$"""
_FOLLOWING = rf"""(?:[ \t]++|["'], ?(?=["'][^-]))(?![-<>|=:&]){VALUE}"""
_EXPRESSION = (
    r"[&*!(]{0,2}+(?P<path>[A-Za-z_$@][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+|(?!))*+)(?P<next>!?[(\[<]|[,)\]!]|$)"
)
_LITERAL = r"""(["'])(?P<secret>[^"'\s\\()\[\]{}]{4,200}+)\1"""

# Flags that say what to do about secrets, and take none.
_SWITCHES = tuple("--no- --ask- --with-token --check- --scan- --block- --detect- --mask- --redact- --skip-".split())
_KEYWORDS = frozenset("await new lambda function async not yield typeof try if require".split())
_TYPES = frozenset("string str secretstr optional option any number boolean text bytes char varchar object".split())
_RECEIVERS = frozenset(
    "self this cls os process env args opts options config cfg conf settings request req res response data user ctx "
    "props params state form body session var local secrets vars inputs import".split()
)


def assigned_spans(text: str) -> list[Span]:
    # A harmless name may have a secret one inside its value (`--env=TOKEN=x`), so every name is looked at.
    spans: list[Span] = []
    done = 0
    for name in re.finditer(_NAME, text):
        if name.start() >= done and has_hint(name[0].lower()):
            found = _secrets_after(name)
            if found:
                spans += found
                _, done = found[-1]
    return spans


def _secrets_after(name: re.Match[str]) -> list[Span]:
    if not is_secret(name[0], _RANDOM_VALUE):
        return []
    text = name.string
    limit = name.end() + MAX_VALUE_LENGTH
    match = re.compile(_ASSIGNED).match(text, name.end(), limit)
    if not match and name[0].startswith("-") and not name[0].startswith(_SWITCHES):
        match = re.compile(_FOLLOWING).match(text, name.end(), limit)
    if match:
        return _secrets_in_value(name, match)
    return _second_argument(name, limit)


def _second_argument(name: re.Match[str], limit: int) -> list[Span]:
    """`setenv("TOKEN", "…")`"""
    text = name.string
    if not re.compile(_SETTER).search(text, max(0, name.start() - 30), name.start()):
        return []
    argument = re.compile(_SECOND_ARGUMENT).match(text, name.end(), limit)
    span = argument and value_span(text, *argument.span("secret"))
    return [span] if span else []


def _secrets_in_value(name: re.Match[str], match: re.Match[str]) -> list[Span]:
    text = name.string
    span = value_span(text, *match.span(match.lastgroup or 0))
    if not span:
        return []
    start, end = span
    if not is_secret(name[0], text[start:end]):
        return []
    if text.endswith(("?", "&"), 0, name.start()):  # in a URL's query
        value = text[start:end].partition("&")[0]
        return [(start, start + len(value))] if value else []
    is_bare = match.lastgroup == "secret" and not any(quote in text[match.start("secret") : end] for quote in "\"'`")
    if is_bare and (_is_statement(name, match) or _is_code(name, match)):
        return _literals_in_line(text, start)
    if is_bare and _is_prose(name[0], match):
        return []
    return [span]


def _is_statement(name: re.Match[str], match: re.Match[str]) -> bool:
    """Spaced like code, and unlike a settings file: `token = tok`, `token = a + b`, `self.password = hashed`."""
    value = match["secret"]
    if not match.string.endswith(" = ", 0, match.start("secret")) or not (value.isidentifier() or value.isdigit()):
        return False
    if name[0].startswith(("self.", "this.")) or match.string.startswith((" + ", " if "), match.end()):
        return is_wordy(value)
    return len(value) <= 3 and "pass" not in name[0].lower()


def _is_option_list(name: re.Match[str], match: re.Match[str]) -> bool:
    """`-o password=word,vers=3`. In code, such a list stands in brackets."""
    before = match.string[max(0, name.start() - 200) : name.start()].rpartition("\n")[2]
    return before.count("(") <= before.count(")") and re.search(r"\w,\w", match["secret"]) is not None


def _is_code(name: re.Match[str], match: re.Match[str]) -> bool:
    """Whether the unquoted value is an expression or a type."""
    # A longer word is masked whole, or each name within it would have it read again.
    expression = re.match(_EXPRESSION, match["secret"]) if len(match["secret"]) <= 200 else None
    if not expression or "sign" not in match.re.groupindex or name[0].startswith("--"):
        return False
    steps = re.findall(r"\w+", expression["path"])
    is_named = bool(steps) and all(map(is_wordy, steps))
    if expression["next"].endswith(("(", "[", "<")):
        after_bracket = match.start("secret") + expression.end()
        is_spaced = match.string.endswith(" = ", 0, match.start("secret"))
        is_function = (len(steps) > 1 or is_spaced) and "".join(steps[-1:]).islower()  # b64encode
        return (is_named or is_function) and _opens_arguments(match.string[after_bracket : after_bracket + 200])
    if not is_named or _is_option_list(name, match):
        return False
    if len(steps) > 1 and (steps[0].lower() in _RECEIVERS or is_secret(steps[-1], "")):
        return True
    # `NAME=word` is how shells and .env files spell a literal.
    is_tight = match.start("secret") == name.end() + 1
    if is_tight and name[0].isupper():
        return False
    in_list = bool(expression["next"]) or (match.string.startswith(" }", match.end()) and is_secret(steps[-1], ""))
    return _is_identifier(name[0], steps, in_list=in_list, is_tight=is_tight, sign=match["sign"])


def _opens_arguments(rest: str) -> bool:
    """A password may have a bracket in it too, but seldom one that is closed, or that ends its line."""
    line = rest.partition("\n")[0]
    goes_on = not line.strip() or (" " in line and line.endswith(","))
    return goes_on or line[0] in "{[\"'" or any(bracket in line for bracket in ")]>")


def _is_identifier(name: str, steps: list[str], in_list: bool, is_tight: bool, sign: str) -> bool:
    last = steps[-1]
    if steps[0] in _KEYWORDS or last.lower() in _TYPES:
        return True
    if any(c.isdigit() for c in last):
        return False
    if parts_of(last) == parts_of(name.rpartition(".")[2]):  # token=token
        return in_list or not is_tight or "pass" not in name.lower()
    if in_list:  # an argument or a member, unless the comma is a sentence's
        return sign != ":" or len(steps) > 1 or not is_word(last) or "pass" not in name.lower()
    # Settings files are spaced like code, so only a value that is named after the same thing is taken for a variable.
    is_namesake = parts_of(last)[-1:] == parts_of(name)[-1:]  # token = new_token
    return is_namesake and not is_tight and sign != ":" and "pass" not in name.lower()


def _literals_in_line(text: str, start: int) -> list[Span]:
    """A secret that an expression only wraps or falls back on: `SecretStr("…")`, `getenv("TOKEN", "…")`."""
    line = text[start : start + 300].partition("\n")[0].partition(";")[0]
    spans: list[Span] = []
    for literal in re.finditer(_LITERAL, line):
        before = line[: literal.start()].rstrip()
        is_default = before.endswith((" or", "||", "??")) or (before.endswith(",") and "env" in before.lower())
        span = value_span(text, start + literal.start("secret"), start + literal.end("secret"))
        if span and (is_default or looks_random(literal["secret"])):
            spans.append(span)
    return spans


def _is_prose(name: str, match: re.Match[str]) -> bool:
    """A heading and its sentence (`Token: expires daily`), or a flag that is talked about."""
    value = match["secret"].rstrip(".,:)*")
    if match.groupdict().get("sign", ":") != ":":
        return False
    if not any(c.isalnum() for c in value):  # a bullet, a tick, or the start of a YAML block
        return len(value) <= 2
    goes_on = re.compile(r" [A-Za-z(]").match(match.string, match.end()) is not None
    if name.startswith("-"):
        return goes_on and is_listed(value)
    if "pass" in name.lower() or "pw" in name.lower():
        is_aside = match.string.startswith(" (", match.end())  # no sentence goes on like that
        return goes_on and (is_listed(value) if is_aside else is_usual(value))
    return (is_listed(value) and not value.isupper()) or (goes_on and is_word(value))
