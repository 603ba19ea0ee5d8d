"""Reads and checks policy files, and lays them over each other. See docs/guard.md."""

from __future__ import annotations

import re
from typing import Any

from ...common.text import suggest
from ...common.values import KeyPath, Object
from ...common.yamltext import LocatedYaml, load_yaml

VERSION = 1

_CONDITIONS = ("commands", "paths", "where", "hosts", "code_from", "tools", "built_in")
_LISTS = (*_CONDITIONS, "access", "except")
_KEYS = ("id", "verdict", "reason", "enabled", "text", "recursive", *_LISTS)
_CHOICES = {
    "access": ("read", "copy", "write", "delete", "move", "chmod"),
    "where": ("project", "temporary", "whole", "outside", "unknown"),
    "built_in": ("unreadable", "fork-bomb"),
}


def combine(paths: list[str], texts: list[bytes]) -> Object:
    """The paths are those of the default, the user's and perhaps the project's policy."""
    rules: dict[str, Object] = {}
    result: Object = {"trusted_paths": [], "keep_days": None, "ignored": []}
    for layer, (path, text) in enumerate(zip(paths, texts, strict=True)):
        located = load_yaml(text, path)
        data = located.mapping((), located.value or {}, ("version", "rules", "trusted_paths", "keep_days"))
        if located.expect(("version",), data.get("version", VERSION), int) > VERSION:
            raise located.error(("version",), "this policy is for a newer hookwright", "upgrade hookwright")
        if located.expect(("keep_days",), data.get("keep_days", 1), int) < 1:
            raise located.error(("keep_days",), "`keep_days` must be 1 or more", "leave it out to keep everything")
        trusted = located.texts(("trusted_paths",), data.get("trusted_paths"))
        items = located.expect(("rules",), data.get("rules", []), list)
        layered = [_rule(located, ("rules", index), item, rules) for index, item in enumerate(items)]
        if layer < 2:
            result["trusted_paths"] += trusted
            result["keep_days"] = data.get("keep_days")
            for rule in layered:
                rules[rule["id"]] = rules.get(rule["id"], {}) | rule
        else:
            result["ignored"] = _tighten(located, data, layered, rules)
    return result | {"rules": [rule for rule in rules.values() if rule.get("enabled", True)]}


def _tighten(located: LocatedYaml, data: Object, layered: list[Object], rules: dict[str, Object]) -> list[list[Any]]:
    ignored = [[located.lines[(key,)], f"`{key}`"] for key in ("trusted_paths", "keep_days") if key in data]
    for index, rule in enumerate(layered):
        known = rules.setdefault(rule["id"], rule)
        for key, value in rule.items():
            if (key, value) in (("verdict", "deny"), ("enabled", True)):
                known[key] = value
            elif known.get(key) != value:
                ignored.append([located.lines[("rules", index, key)], f"`{key}` of the rule {rule['id']}"])
    return ignored


def _rule(located: LocatedYaml, key_path: KeyPath, item: Any, known: dict[str, Object]) -> Object:
    rule = located.mapping(key_path, item, _KEYS, required=("id",))
    for key, value in rule.items():
        here = (*key_path, key)
        if key in _LISTS:
            rule[key] = located.texts(here, value)
            for index, text in enumerate(rule[key]):
                if key in _CHOICES:
                    located.choice((*here, index), text, _CHOICES[key], "value")
                elif not text.strip() or (key == "commands" and text.endswith("...")):
                    raise located.error((*here, index), f"`{text}` is not a complete pattern")
        else:
            located.expect(here, value, bool if key in ("enabled", "recursive") else str)
    if rule.get("verdict", "ask") not in ("ask", "deny"):
        hint = "use ask or deny; `enabled: false` switches a rule off"
        raise located.error((*key_path, "verdict"), f"unknown verdict `{rule['verdict']}`", hint)
    try:
        re.compile(rule.get("text", ""))
    except re.error as error:
        raise located.error((*key_path, "text"), f"`text` is not a valid regular expression: {error.msg}") from None
    if rule["id"] not in known:
        if not any(key in rule for key in _CONDITIONS):
            problem = f"there is no rule `{rule['id']}` to change, and a new one needs `commands`, `paths` or the like"
            raise located.error(key_path, problem, suggest(rule["id"], known))
        located.mapping(key_path, rule, _KEYS, required=("verdict", "reason"))
    return rule
