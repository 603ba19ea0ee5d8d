"""Makes text and tool input fit to be recorded: masked first, and only then cut."""

from __future__ import annotations

from ..agents import tools
from ..common.redact import MASK, RULES, Span, is_secret, masked, secret_spans
from ..common.redact.names import labels_a_secret, parts_of
from ..common.text import cut
from ..common.values import Object, as_array, as_object, as_text, is_array, is_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .record import Record

TEXT_LIMIT = 2000
COMMAND_LIMIT = 4000
FIELD_LIMIT = 500
MAX_ITEMS = 20
MAX_DEPTH = 2
MAX_KNOWN = 100

_NOT_RECORDED = "(not recorded)"
_MARGIN = 4000  # more than any token or URL takes
# In {"element": "Password field", "text": …}, a field of the first kind says what one of the second holds.
_LABELS = frozenset(
    "name key label element selector locator target field type placeholder id ref title description role xpath css "
    "autocomplete purpose prompt".split()
)
_ENTRIES = frozenset("value values text input keys data string answer val chars".split())
_SHORT_NAMES = ("pin", "otp", "cvv", "pass", "pwd", "pw")  # too common in text, but plain enough as a field's name


class Scrubber:
    """For one event. What any of its fields gives away as a secret is masked in all of them."""

    def __init__(self, given: object = None, tool: str = "") -> None:
        self._known: set[str] = set()
        self._spans: dict[str, list[Span]] = {}
        self._given = given
        self._tool = tool
        self._first_pass = self._value(given)

    def input(self) -> object:
        # A field may repeat a secret that only a later one gives away.
        return self._value(self._given) if self._known else self._first_pass

    def text(self, text: str, limit: int = TEXT_LIMIT) -> str:
        """Only as much is read as could be kept, so a huge text costs no more than a long one."""
        if not text:
            return text
        kept = text[: limit + _MARGIN]
        start = text[: limit + 2 * _MARGIN]
        # The end is read too: after a long value may come the command that it is piped to.
        end = text[max(len(start), len(text) - _MARGIN) :]
        spans = self._learn(start + end) + self._repeats(start)
        scrubbed = masked(kept, [span for span in spans if span[0] < len(kept)])
        if len(kept) < len(text):
            scrubbed += "…"
        return cut(scrubbed, limit)

    def paths(self, paths: list[str], command: str) -> list[str]:
        """Paths that were taken from a command. One may be a secret that only its place there gives away."""
        if paths and len(command) > COMMAND_LIMIT + 3 * _MARGIN:  # not all of it has been read
            lowered = command.lower()
            for path in paths:
                at = lowered.find(path.rpartition("/")[2].lower(), COMMAND_LIMIT + _MARGIN)
                if at >= 0:
                    self._learn(command[at - FIELD_LIMIT : at + FIELD_LIMIT])
        return [self.text(path, FIELD_LIMIT) for path in paths]

    def _learn(self, text: str) -> list[Span]:
        if text not in self._spans:
            self._spans[text] = secret_spans(text)
            for start, end in self._spans[text]:
                self._remember(text[start:end])
        return self._spans[text]

    def _remember(self, secret: str) -> None:
        # What chpasswd and its like are fed has the name in front.
        for part in (secret, secret.partition(":")[2]):
            if 4 <= len(part) <= _MARGIN and len(self._known) < MAX_KNOWN:
                self._known.add(part)

    def _repeats(self, text: str) -> list[Span]:
        """In any case, since hosts are recorded in lower case. A short secret counts only as a whole word."""
        lowered = text.lower()
        ignores_case = len(lowered) == len(text)  # or else a place in the one is not that place in the other
        haystack = lowered if ignores_case else text
        spans: list[Span] = []
        for secret in self._known:
            needle = secret.lower() if ignores_case else secret
            start = haystack.find(needle)
            while start >= 0:
                end = start + len(needle)
                if len(needle) >= 10 or _stands_alone(text, start, end):
                    spans.append((start, end))
                start = haystack.find(needle, end)
        return spans

    def _value(self, value: object, name: str = "", depth: int = 0) -> object:
        if name in tools.CONTENT:  # it may be a secret of any shape, and the file itself has it
            return _size_of(value)
        if is_secret(name, as_text(value)) or (name[:1] in ("#", "[") and labels_a_secret(name)):
            return self._hide(value)
        if isinstance(value, str):
            return self.text(value, COMMAND_LIMIT if name == tools.COMMAND and depth == 1 else FIELD_LIMIT)
        if depth > MAX_DEPTH and (is_object(value) or is_array(value)):
            return "…"
        if is_object(value):
            return self._object(value, depth)
        return self._array(value, depth) if is_array(value) else value

    def _hide(self, value: object) -> object:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str | int):
            self._remember(str(value))
        return MASK

    def _object(self, fields: Object, depth: int) -> Object:
        keys = list(fields)[:MAX_ITEMS]
        if arguments := as_array(fields.get(tools.ARGUMENTS)):
            self._learn_arguments([fields.get(tools.COMMAND), *arguments])
        entries = [key for key in keys if _last_word(key) in _ENTRIES]
        if entries and not (_is_labelled(fields) or labels_a_secret(self._tool)):
            entries = []
        scrubbed: Object = {}
        for key in keys:
            if key in entries or key.lower() in _SHORT_NAMES:
                scrubbed[self._key(key)] = self._hide(fields[key])
            else:
                scrubbed[self._key(key)] = self._value(fields[key], key, depth + 1)
        return scrubbed

    def _key(self, key: str) -> str:
        is_plain = len(key) <= 16 and key.replace("_", "").isalpha() and key.islower()
        return key if is_plain else self.text(key, 80)

    def _array(self, values: list[object], depth: int) -> list[object]:
        items = values[:MAX_ITEMS]
        self._learn_arguments(items)
        if len(items) == 2 and _names_a_field(as_text(items[0])):
            return [self._value(items[0], depth=depth + 1), self._hide(items[1])]
        scrubbed: list[object] = []
        option = ""  # it names the item after it, as in ["--token", …]
        for item in items:
            scrubbed.append(self._value(item, option, depth + 1))
            text = as_text(item)
            option = text if text.startswith("--") and "=" not in text else ""
        return scrubbed

    def _learn_arguments(self, items: list[object]) -> None:
        """A list may be a command's words."""
        words = [item[:FIELD_LIMIT] for item in items[:MAX_ITEMS] if isinstance(item, str)]
        if len(words) > 1:
            self._learn(" ".join(f"'{word}'" if " " in word else word for word in words))


def _stands_alone(text: str, start: int, end: int) -> bool:
    is_whole_word = not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
    follows_option = start == 2 and text[0] == "-" and end == len(text)  # `-pSECRET` in a list of arguments
    return is_whole_word or follows_option


def _size_of(content: object) -> str:
    if not isinstance(content, str):
        return _NOT_RECORDED
    if content == _NOT_RECORDED or _is_a_size(content):
        return content  # the views scrub a record again
    return f"({len(content):,} characters)"


def _is_a_size(text: str) -> bool:
    if not (text.startswith("(") and text.endswith(" characters)")):
        return False
    return text.removeprefix("(").removesuffix(" characters)").replace(",", "").isdigit()


def _last_word(key: str) -> str:
    """`fieldValue` and `input_value` are values."""
    if key.isalpha() and key.islower():
        return key
    words = parts_of(key[-40:])
    return words[-1] if words else ""


def _is_labelled(fields: Object) -> bool:
    if any(fields.get(key) is True for key in ("secret", "sensitive", "secure", "masked", "is_secret", "isPassword")):
        return True
    for key, value in list(fields.items())[:MAX_ITEMS]:
        if _last_word(key) in _LABELS:
            labels = list(value.values()) if is_object(value) else [value]
            if any(labels_a_secret(label) or is_secret(label, "") for label in map(as_text, labels[:MAX_ITEMS])):
                return True
    return False


def _names_a_field(label: str) -> bool:
    """The first of a pair such as ["#password", "hunter2"], unlike the first of two files."""
    lowered = label.lower()
    is_header = lowered == "authorization" or (lowered.startswith("x-") and is_secret(label, ""))
    return len(label) <= 40 and not any(sign in label[1:] for sign in "/.") and ("passw" in lowered or is_header)


def is_masked(record: Record) -> bool:
    """By today's rules. An earlier release may have recorded a secret that it did not know for one."""
    return record.masking >= RULES


def rescrubbed(record: Record) -> Record:
    if is_masked(record):
        return record
    scrubber = Scrubber(record.input, record.tool)
    fields = vars(record) | {"text": scrubber.text(record.text), "input": scrubber.input()}
    intents = map(as_object, record.intents)
    fields["intents"] = [intent | {"path": scrubber.text(as_text(intent.get("path")))} for intent in intents]
    return type(record)(fields)


def scrub_text(text: str, limit: int = TEXT_LIMIT) -> str:
    return Scrubber().text(text, limit)


def scrub_input(value: object, tool: str = "") -> object:
    return Scrubber(value, tool).input()
