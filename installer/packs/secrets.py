"""Which of a pack's values, and which of its text, must stay out of files that other people may read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ...common.errors import Refusal
from ...common.values import is_array, is_object
from .model import Pack
from .placeholders import fill, names_in_text

_REFERENCE = r"\$[A-Z_][A-Z0-9_]*|\$\{\w+\}"
_RANDOM = r"(?<![A-Za-z0-9])(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{20}"
_SHORT_NAMES = ("key", "pat", "pass", "pw", "pwd", "auth", "dsn", "creds")  # in other text, these mean too little
_PUBLIC_NAMES = ("sha", "commit", "rev", "revision", "ref", "hash", "digest", "checksum", "version")


def secret_variables(pack: Pack, values: Mapping[str, str]) -> set[str]:
    """Those that hold a secret, going by their name or by the look of their value."""
    return {name for name, var in pack.vars.items() if not var.choices and _is_secret(name, values.get(name, ""))}


def chosen_secrets(pack: Pack, values: Mapping[str, str]) -> set[str]:
    """Those that the user has set. A default stands in the pack, for anyone to read."""
    defaults = pack.with_defaults({})
    return {name for name in secret_variables(pack, values) if values.get(name) != defaults[name]}


def _is_secret(name: str, value: str) -> bool:
    from ...common.redact import is_secret, secrets_in

    last_word = name.lower().rpartition("_")[2]
    if is_secret(name, value) or last_word in _SHORT_NAMES or "webhook" in name.lower() or secrets_in(value):
        return True
    return last_word not in _PUBLIC_NAMES and re.search(_RANDOM, value) is not None


def uses_secret(template: str, secret: set[str]) -> bool:
    return not secret.isdisjoint(names_in_text(template))


def shows_secret(template: str, values: Mapping[str, str], secret: set[str]) -> bool:
    """Whether the text gives a secret away once it is filled in. The name of an environment variable gives none."""
    from ...common.redact import secrets_in

    used = [values[name] for name in names_in_text(template) if name in secret]
    if any(value and not re.fullmatch(_REFERENCE, value) for value in used):
        return True
    return bool(secrets_in(fill(template, values)))


def refuse_secrets(what: str, fields: object, values: Mapping[str, str], secret: set[str]) -> None:
    """For what goes into a project and cannot be moved into the stub."""
    for field, text in _texts("", fields):
        if shows_secret(text, values, secret):
            hint = "refer to an environment variable, as in $TOKEN, or keep the secret in a shell `command`"
            raise Refusal(f"{what} would put a secret into the project, in `{field}`", hint)


def _texts(field: str, value: object) -> Iterator[tuple[str, str]]:
    """Each text, behind the key that may say what it is."""
    if is_object(value):
        for key, item in value.items():
            yield from _texts(key, item)
    elif is_array(value):
        for item in value:
            yield from _texts(field, item)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield field, f"{field}: {value}"
