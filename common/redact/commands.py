"""Secrets that are known by their role: they are passed or fed to a command that stores one or logs in with one."""

from __future__ import annotations

import re
from itertools import pairwise, zip_longest

from .english import FUNCTION_WORDS, is_listed, is_usual
from .names import has_hint, is_secret, labels_a_secret, parts_of
from .pipelines import Command, Word, commands_in
from .roles import ACCOUNTS, LOGINS, fits, may_hold_role, roles_of
from .values import Span, is_stand_in, is_word, looks_random

MAX_DEPTH = 3  # of commands within quotes, substitutions and here-documents
MAX_WORDS = 60  # that are looked at after a program's name

_NOUNS = frozenset("secret secrets password passwd credential credentials token apikey".split())
_VERBS = frozenset("set put create add store insert update write import edit reset change bulk save encrypt".split())
_SETTERS = frozenset("set setx setenv config configure env ENV add put write".split())
_TYPISTS = frozenset(("fill", "type"))
_PRINTERS = frozenset(("echo", "printf", "print", "yes", "Write-Output"))
_STORING: str = (
    "< = * --value --body -b --secret-string --secret-binary --string-value --data --plaintext --from-literal%"
)
_LOGGING_IN: str = "< * -p -k -t --otp"
_VALUE_FLAGS = frozenset("-u -U -n -l -R -e -a -h -H -r -s -o -c -f -C".split())
_SWITCHES = frozenset("--global --local --system --secret --force --stdin --plaintext --yes --add --user".split())
_CARRIERS = frozenset(("ssh", "sh", "bash", "zsh"))  # they pass their input on to the command that they are given
# Their arguments are files and patterns, so a `login` or `secret` among them is no subcommand.
_BYSTANDERS = frozenset("grep rg ag ls mkdir pytest jest vitest".split())
_SUDO_FROM_INPUT = r"\bsudo(?: -[A-Za-z]++(?: [^\s-]\S*+)?|(?!)){0,6}? (?:-[A-Za-z]{0,3}S|--stdin)"
_TEXT_FILES = ("", "txt", "key", "pem", "secret", "token", "pass", "pw", "password")

_Use = tuple[list[Word], list[str]]  # a program's arguments, and the places of secrets among them: see roles.py


def passed_spans(text: str) -> list[Span]:
    finder = _Finder(text)
    finder.search(0, len(text), depth=0)
    return finder.spans + finder.assignments()


class _Finder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spans: list[Span] = []
        self.variables: set[str] = set()  # that stood where a secret belongs
        self.followed: set[Command] = set()  # whose input has been taken already

    def search(self, start: int, end: int, depth: int, carrier: Command | None = None) -> None:
        for command in commands_in(self.text, start, end):
            if carrier and not command.piped_from and not command.input:
                command.piped_from = carrier.piped_from
            line = " ".join([*(word.text for word in command.words), *command.outputs])
            carries = any(word.text in _CARRIERS for word in command.words[:MAX_WORDS])
            quoted: list[Span] = []
            if may_hold_role(line.lower()):
                self._examine(command)
                quoted = [(word.start, word.end) for word in command.words if " " in word.text]
            if depth < MAX_DEPTH:
                self._search_within(command.input, depth + 1, carrier=None)
                self._search_within(quoted, depth + 1, carrier=command if carries else None)

    def _search_within(self, spans: list[Span], depth: int, carrier: Command | None) -> None:
        for start, end in spans:
            spelt = self.text[start:end]
            if may_hold_role(spelt.lower()):
                wrapping = re.match(r"""[\w=:-]*+(?:"?[$<]\(|["'])""", spelt)
                if wrapping:
                    start += wrapping.end()
                    end -= 1
                self.search(start, end, depth, carrier)

    def assignments(self) -> list[Span]:
        """`P=hunter2; echo $P | chpasswd`"""
        if not self.variables:
            return []
        found = re.finditer(r"""(?<![\w-])(\w++)=(?:"([^"\n]++)"|'([^'\n]++)'|([^\s;&|"'`]++))""", self.text)
        spans = [match.span(match.lastindex or 0) for match in found if match[1] in self.variables]
        return [(start, end) for start, end in spans if not is_stand_in(self.text[start:end])]

    def _examine(self, command: Command) -> None:
        if _reads_a_secret(command):
            self._take_input(command)
        for flag, script in pairwise(command.words):
            if flag.text.endswith(("-command", "-cmd")) and labels_a_secret(flag.text):
                self._take_output(script.start + 1, script.end - 1)
        is_prose = any(self.text[word.start : word.end] in FUNCTION_WORDS for word in command.words[:MAX_WORDS])
        for arguments, places in _uses_in(command.words):
            for place in places:
                if place == "<":
                    self._take_input(command)
                else:
                    self._take_arguments(place, arguments, is_prose)

    def _take_arguments(self, place: str, arguments: list[Word], is_prose: bool) -> None:
        # In a sentence, the words after a command are not its operands. That after an option mostly is its value.
        is_talk = is_listed if place.startswith("-") else _is_plain
        for start, end in _spans_in_place(place, arguments, self.text):
            if not (is_prose and is_talk(self.text[start:end].rstrip(".,:"))):
                self._take(start, end)

    def _take_input(self, command: Command) -> None:
        waiting = [command]
        while waiting:
            source = waiting.pop()
            if source not in self.followed:
                self.followed.add(source)
                waiting += source.piped_from
                for span in source.input:
                    self._take(*span)
                if source is not command or source.outputs:
                    self._take_printed(source)

    def _take_output(self, start: int, end: int) -> None:
        commands = commands_in(self.text, start, end)
        if commands:
            self._take_printed(commands[0])

    def _take_printed(self, command: Command) -> None:
        names = [word.text.rpartition("/")[2] for word in command.words]
        printer = next((index for index, name in enumerate(names) if name in _PRINTERS), None)
        if printer is None:
            return
        words = [word for word in command.words[printer + 1 :] if word.text not in ("-n", "-e", "-en", "-ne", "--")]
        if len(words) > 1 and names[printer] == "printf" and "%" in words[0].text:
            del words[0]
        for word in words:
            self._take(word.start, word.end)

    def _take(self, start: int, end: int) -> None:
        if opening := re.match(r"""\$?'|\\?\"""", self.text[start:end]):
            start += opening.end()
        value = self.text[start:end].removesuffix('\\"').rstrip("\"'")
        if value.startswith(("$(", "<(")):
            self._take_output(start + 2, start + len(value) - 1)
            return
        self.variables.update(re.findall(r"\$\{?(\w++)", value))
        only_variables = re.fullmatch(r"(?:[\w.-]{1,40}+:)?(?:\$\{?[A-Z_]++\}?|\\n|\s|(?!))++", value)
        if len(value) > 1 and not is_stand_in(value) and not only_variables:
            self.spans.append((start, start + len(value)))


def _is_plain(value: str) -> bool:
    return is_word(value) or is_usual(value) or len(value) < 4


def _reads_a_secret(command: Command) -> bool:
    """Whether an option says that a secret comes as input, or what it writes goes to a file that is named for one."""
    words = [word.text for word in command.words]
    line = " ".join(word if word and " " not in word else "_" for word in words[:MAX_WORDS])
    if re.search(_SUDO_FROM_INPUT, line):
        return True
    if any(word.startswith("\\password") for word in words):  # psql's
        return True
    for word, following in zip_longest(words, words[1:], fillvalue=""):
        flag, _, value = word.partition("=")
        from_input = "stdin" in word or (value or following) in ("-", "0", "stdin", "/dev/stdin", "fd:0")
        is_named = labels_a_secret(flag) or (flag.endswith("-stdin") and has_hint(flag))
        if flag.startswith("-") and (flag.startswith("--with-") or from_input) and is_named:
            return True
    files = list(command.outputs)
    if "tee" in words:
        files += words[words.index("tee") + 1 :]
    return any(map(_is_secret_file, files))


def _is_secret_file(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    stem, _, ending = name.lstrip(".").partition(".")
    if ending not in _TEXT_FILES or name in (".pgpass", ".git-credentials", "credentials"):  # read line by line
        return False
    is_named = is_secret(f"{stem}_{ending}".removesuffix("_txt"), "") or stem in ("pass", "pw", "key", "pgpass")
    return is_named or folder.endswith("secrets")


def _uses_in(words: list[Word]) -> list[_Use]:
    """One for each role that the words fit. A program may stand behind any wrapper."""
    uses: list[_Use] = []
    seen: set[str] = set()
    for index, word in enumerate(words[: 4 * MAX_WORDS]):
        if word.text in seen or len(word.text) > 200 or " " in word.text:
            continue
        seen.add(word.text)
        arguments = words[index + 1 : index + MAX_WORDS]
        for needed, places in roles_of(word.text.rpartition("/")[2].lower()):
            if (rest := _after(needed, arguments)) is not None:
                uses.append((rest, places))
        if words[0].text not in _BYSTANDERS:
            before = words[index - 1].text if index > 0 else ""
            uses += _spelt_out(before, word.text, arguments)
    return uses


def _after(needed: list[str], arguments: list[Word]) -> list[Word] | None:
    """The arguments that follow a subcommand, or None if that is not the one."""
    texts = [word.text for word in arguments]
    start = 0
    for pattern in needed:
        position = next((index for index, text in enumerate(texts) if fits(pattern, text)), None)
        if position is None:
            return None
        if not pattern.startswith("--"):  # those may stand anywhere
            start = max(start, position + 1)
    end = texts.index("ssh") if "ssh" in texts else len(texts)  # sshpass, whose -p is not that of ssh
    return arguments[start:end]


def _spelt_out(before: str, word: str, arguments: list[Word]) -> list[_Use]:
    """Roles that any program's own words tell: `login`, `secret set`, `create-secret`, `config set token`."""
    if word.startswith("-") or "/" in word or "." in word:
        return []
    if word.rpartition(":")[2] in LOGINS:
        places = ["-p"] if before in ("", "test", "logs") else _LOGGING_IN.split()
        return [(arguments, places)]
    parts = parts_of(word.replace("password", "-password"))  # resetpassword
    nearby = {*parts, *parts_of(before[:40])}
    is_version = before == "versions" and word == "add"
    if before and not _VERBS.isdisjoint(parts) and (is_version or not _NOUNS.isdisjoint(nearby)):
        return [(arguments, [*_STORING.split(), "value"])]
    if before in _VERBS and word in _NOUNS:
        return [(arguments, _STORING.split())]
    if " ".join([before, *parts][-2:]) in ACCOUNTS:
        return [(arguments, ["<", "-p", "value"])]
    if word in _SETTERS or word.lower().rpartition(":")[2] == "set" or word in _TYPISTS:
        return _setting(word, arguments)
    return []


def _setting(verb: str, arguments: list[Word]) -> list[_Use]:
    """`set NAME VALUE`, where the name is a secret's."""
    operands = [word for word in arguments if not word.text.startswith("-")][:3]
    for name, following in zip_longest(operands[:2], operands[1:]):
        if verb in _TYPISTS:
            is_named = not is_word(name.text) and labels_a_secret(name.text)
        else:
            is_named = "=" not in name.text and is_secret(name.text, following.text if following else "")
        if is_named and following and not is_listed(following.text):
            return [([following], ["<", "1"])]
        if is_named:
            return [([], ["<"])]
    return []


def _spans_in_place(place: str, arguments: list[Word], text: str) -> list[Span]:
    """The arguments in a place, as roles.py spells it."""
    if place[0] == "-" or place.endswith("+"):
        return _option_values(place, arguments, text)
    if place.endswith(">"):
        pairs = pairwise(arguments)
        return [(word.start, word.end) for name, word in pairs if name.text.lower() == place[:-1]]
    operands = _operands(arguments)
    if place in ("=", "/", ":"):
        return [span for word in operands if (span := _behind(place, word.start, word.end, text))]
    return [(word.start, word.end) for word in _secret_operands(place, operands)]


def _secret_operands(place: str, operands: list[Word]) -> list[Word]:
    operands = [word for word in operands if not re.match(r"[\w.-]++=[^=]", word.text)]
    if place == "value":  # after a name, unless it is a file's or a stage's
        if len(operands) < 2 or _is_plain(operands[1].text) or re.search(r"[/.]", operands[1].text):
            return []
        return [operands[1]]
    found = [word for word in operands if looks_random(word.text) and "/" not in word.text[:12]]
    if place.isdigit() and len(operands) >= int(place) and not is_listed(operands[-1].text):
        found.append(operands[-1])
    return found


def _operands(arguments: list[Word]) -> list[Word]:
    operands: list[Word] = []
    before = ""
    for word in arguments:
        is_long = before.startswith("--") and "=" not in before and before not in _SWITCHES and before != "--"
        if not word.text.startswith("-") and not is_long and before not in _VALUE_FLAGS:
            operands.append(word)
        before = word.text
    return operands


def _option_values(place: str, arguments: list[Word], text: str) -> list[Span]:
    flag = place.rstrip("+%")
    spans: list[Span] = []
    for word, following in zip_longest(arguments, arguments[1:]):
        if word.text == flag:
            if following and not place.endswith("+") and not following.text.startswith("-"):
                spans.append((following.start, following.end))
        elif word.text.startswith(flag + "=") or (word.text.startswith(flag) and flag[1] != "-"):
            start = text.index(flag, word.start) + len(flag)
            if text[start] == "=":
                start += 1
            spans.append((start, word.end))
    if place.endswith("%"):
        return [span for start, end in spans if (span := _behind("%:,=", start, end, text))]
    return [(start, end) for start, end in spans if not re.fullmatch(r"\d++:\d++", text[start:end])]  # ports


def _behind(signs: str, start: int, end: int, text: str) -> Span | None:
    """What follows the first of the signs, unless it is a file to read or the rest of a URL."""
    sign = next((index for index in range(start, end) if text[index] in signs), None)
    if sign is None or text.startswith(("@", "//"), sign + 1):
        return None
    return sign + 1, end
