"""Reads and checks policy files, and lays them over each other. See docs/guard.md."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from ...common.text import suggest
from ...common.values import KeyPath, Object
from ...common.yamltext import LocatedYaml, load_yaml
from .rules import KEYS, Key, Policy, Rule

VERSION = 1  # people write these files, so every earlier version has to stay readable as it is

_SETTINGS = ("trusted_paths", "keep_days")
_TIGHTENINGS = (("verdict", "deny"), ("enabled", True))


class _Layer(NamedTuple):
    """One file. Its rules may be incomplete, since they only state how they differ from those below."""

    located: LocatedYaml
    given: Collection[str]  # the keys at its top
    rules: list[Object]
    trusted_paths: list[str]
    keep_days: int | None


def combine(paths: list[str], texts: list[bytes]) -> Policy:
    """The paths are those of the default, the user's and perhaps the project's policy."""
    files = list(zip(paths, texts, strict=True))
    rules: dict[str, Object] = {}
    policy = Policy(rules=[], trusted_paths=[], keep_days=None, ignored=[])
    for path, text in files[:2]:
        layer = _read_layer(path, text, rules)
        policy.trusted_paths += layer.trusted_paths
        policy.keep_days = layer.keep_days
        for written in layer.rules:
            rules[written["id"]] = rules.get(written["id"], {}) | written
    for path, text in files[2:]:
        policy.ignored = _tighten(rules, _read_layer(path, text, rules))
    policy.rules = [rule for rule in map(Rule, rules.values()) if rule.enabled is not False]
    return policy


def _tighten(rules: dict[str, Object], layer: _Layer) -> list[tuple[int, str]]:
    """Takes over what is stricter. Returns the rest, by line."""
    lines = layer.located.lines
    ignored = [(lines[(key,)], f"`{key}`") for key in _SETTINGS if key in layer.given]
    for index, written in enumerate(layer.rules):
        known = rules.setdefault(written["id"], written)
        for key, value in written.items():
            if (key, value) in _TIGHTENINGS:
                known[key] = value
            elif known.get(key) != value:
                ignored.append((lines[("rules", index, key)], f"`{key}` of the rule {written['id']}"))
    return ignored


def _read_layer(path: str, text: bytes, known_ids: Collection[str]) -> _Layer:
    located = load_yaml(text, path)
    data = located.mapping((), located.value or {}, ("version", "rules", *_SETTINGS))
    if located.expect(("version",), data.get("version", VERSION), int) > VERSION:
        raise located.error(("version",), "this policy is for a newer hookwright", "upgrade hookwright")
    keep_days = data.get("keep_days")
    if keep_days is not None and located.expect(("keep_days",), keep_days, int) < 1:
        raise located.error(("keep_days",), "`keep_days` must be 1 or more", "leave it out to keep everything")
    trusted_paths = located.texts(("trusted_paths",), data.get("trusted_paths"))
    items = located.expect(("rules",), data.get("rules", []), list)
    rules = [_read_rule(located, ("rules", index), item, known_ids) for index, item in enumerate(items)]
    return _Layer(located, given=data.keys(), rules=rules, trusted_paths=trusted_paths, keep_days=keep_days)


def _read_rule(located: LocatedYaml, key_path: KeyPath, item: Any, known_ids: Collection[str]) -> Object:
    given = located.mapping(key_path, item, KEYS, required=("id",))
    written = {name: _read_value(located, (*key_path, name), KEYS[name], value) for name, value in given.items()}
    if written.get("verdict", "ask") not in ("ask", "deny"):
        hint = "use ask or deny; `enabled: false` switches a rule off"
        raise located.error((*key_path, "verdict"), f"unknown verdict `{written['verdict']}`", hint)
    try:
        re.compile(written.get("text", ""))
    except re.error as error:
        raise located.error((*key_path, "text"), f"`text` is not a valid regular expression: {error.msg}") from None
    if written["id"] not in known_ids:
        _check_is_complete(located, key_path, written, known_ids)
    return written


def _read_value(located: LocatedYaml, key_path: KeyPath, key: Key, value: Any) -> Any:
    if key.kind is not list:
        return located.expect(key_path, value, key.kind)
    texts = located.texts(key_path, value)
    for index, text in enumerate(texts):
        if key.choices:
            located.choice((*key_path, index), text, key.choices, "value")
        elif not text.strip() or (key.name == "commands" and text.endswith("...")):
            raise located.error((*key_path, index), f"`{text}` is not a complete pattern")
    return texts


def _check_is_complete(located: LocatedYaml, key_path: KeyPath, written: Object, known_ids: Collection[str]) -> None:
    if not any(KEYS[name].is_condition for name in written):
        problem = f"there is no rule `{written['id']}` to change, and a new one needs `commands`, `paths` or the like"
        raise located.error(key_path, problem, suggest(written["id"], known_ids))
    located.mapping(key_path, written, KEYS, required=("verdict", "reason"))
