"""Checks the keys of a pack, with errors that name the line."""

import re
from collections.abc import Iterable
from typing import Any

from ... import agents
from ...agents import matchers
from ...agents.format import PACK_HANDLERS
from ...common.text import suggest
from ...common.values import KeyPath, Object, is_object
from ...common.yamltext import LocatedYaml
from .marks import NAME, unmarked
from .model import Fallback, HookSpec, Pack, Var
from .placeholders import BUILT_IN

_KEYS = (
    *("name", "description", "agents", "files", "vars", "env", "only_if_env", "requires", "replaces"),
    *("on_failure", "hooks", "primer", "note"),
)
_HOOK_KEYS = ("event", "matcher", "agents", "when", "type")
_VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"


def check_pack(located: LocatedYaml) -> Pack:
    """Everything but the content of its files."""
    if located.value is None:
        raise located.error((), "the pack is empty", "it needs a `name` and `hooks`")
    data = located.mapping((), located.value, _KEYS, required=("name", "hooks"))

    def text(key: str) -> str:
        return located.expect((key,), data.get(key, ""), str)

    if not re.fullmatch(NAME, text("name")):
        hint = "use up to 64 letters, digits, dots, hyphens and underscores, starting with a letter or digit"
        raise located.error(("name",), f"`{data['name']}` cannot be a pack's name", hint)
    variables = {name: _var(located, name, value) for name, value in _named(located, "vars", data).items()}
    names = _agents(located, ("agents",), data.get("agents"))
    items = located.expect(("hooks",), data["hooks"], list)
    hooks = [hook for i, item in enumerate(items) for hook in _hooks(located, ("hooks", i), item, variables, names)]
    if not hooks:
        raise located.error(("hooks",), "`hooks` is empty")
    for name, value in _named(located, "env", data).items():
        if "$" in str(value) and re.search(rf"\$\{{?{name}\b", str(value)):
            hint = "set it in the command; `requires` finds a program"
            raise located.error(("env", name), f"values of `env` are literal, so ${name} would not be expanded", hint)
    only_if_env = located.texts(("only_if_env",), data.get("only_if_env"))
    for name in only_if_env:
        _check_variable(located, ("only_if_env",), name)
    return Pack(
        name=data["name"],
        description=text("description"),
        agents=names,
        hooks=hooks,
        vars=variables,
        env={name: _scalar(located, ("env", name), value) for name, value in _named(located, "env", data).items()},
        only_if_env=only_if_env,
        requires=located.texts(("requires",), data.get("requires")),
        replaces=located.texts(("replaces",), data.get("replaces")),
        on_failure=_fallback(located, data["on_failure"], variables) if "on_failure" in data else None,
        primer=text("primer").strip(),
        note=text("note").strip(),
        data=data,
    )


def _scalar(located: LocatedYaml, key_path: KeyPath, value: Any) -> str:
    if isinstance(value, int | float):
        return str(value).lower()
    if "\0" in located.expect(key_path, value, str):
        raise located.error(key_path, "a shell cannot pass on a NUL character")
    return value


def _check_variable(located: LocatedYaml, key_path: KeyPath, name: str) -> None:
    if not re.fullmatch(_VARIABLE, str(name)):
        raise located.error(key_path, f"`{name}` cannot be a variable's name", "use letters, digits and underscores")


def _named(located: LocatedYaml, key: str, data: Object) -> Object:
    for name in located.expect((key,), data.get(key, {}), dict):
        _check_variable(located, (key, name), name)
    return data.get(key, {})


def _var(located: LocatedYaml, name: str, value: Any) -> Var:
    key_path = ("vars", name)
    if name in BUILT_IN:
        raise located.error(key_path, f"{{{{{name}}}}} is built in", "give the variable another name")
    fields = located.mapping(key_path, value, ("default", "choices")) if is_object(value) else {"default": value}
    choices = [_scalar(located, key_path, item) for item in located.expect(key_path, fields.get("choices", []), list)]
    default = None if fields.get("default") is None else _scalar(located, key_path, fields["default"])
    if choices and default is not None:
        located.choice(key_path, default, choices, "choice")
    return Var(default, choices)


def _agents(located: LocatedYaml, key_path: KeyPath, value: Any, choices: list[str] | None = None) -> list[str]:
    names = enumerate(located.texts(key_path, value))
    return [located.choice((*key_path, i), name, choices or agents.NAMES, "agent") for i, name in names]


def _when(located: LocatedYaml, key_path: KeyPath, fields: Object, variables: dict[str, Var]) -> dict[str, str]:
    key_path = (*key_path, "when")
    conditions = located.mapping(key_path, fields.get("when", {}), variables)
    return {name: _scalar(located, key_path, value) for name, value in conditions.items()}


def _fallback(located: LocatedYaml, value: Any, variables: dict[str, Var]) -> Fallback:
    key_path = ("on_failure",)
    fields = located.mapping(key_path, value, ("answer", "reason", "when"), required=("answer",))
    answer = located.expect((*key_path, "answer"), fields["answer"], str)
    located.choice((*key_path, "answer"), answer, ("silent", "ask", "deny"), "answer")
    reason = located.expect((*key_path, "reason"), fields.get("reason", "The hook failed."), str)
    return Fallback(answer, " ".join(reason.split()), _when(located, key_path, fields, variables))


def _hooks(
    located: LocatedYaml, key_path: KeyPath, item: Any, variables: dict[str, Var], names: list[str]
) -> list[HookSpec]:
    kinds = PACK_HANDLERS
    kind = located.expect((*key_path, "type"), located.expect(key_path, item, dict).get("type", "command"), str)
    types = kinds[located.choice((*key_path, "type"), kind, kinds, "type")]
    if not item.keys() <= {*types, *_HOOK_KEYS}:  # the other agents are loaded only if a field may be theirs
        types = {
            key: type_ for agent in agents.every() for key, type_ in agent.format.handlers.get(kind, {}).items()
        } | types
    item = located.mapping(key_path, item, (*_HOOK_KEYS, *types), required=("event", next(iter(kinds[kind]))))
    fields = {"type": kind} | {k: located.expect((*key_path, k), v, types[k]) for k, v in item.items() if k in types}
    _check_fields(located, key_path, fields)
    matcher = located.expect((*key_path, "matcher"), item.get("matcher", ""), str)
    limited = _agents(located, (*key_path, "agents"), item.get("agents"), names)
    if matcher not in ("", "*"):
        _check_matcher(located, (*key_path, "matcher"), matcher, limited or names or agents.DEFAULT_NAMES)
    events = located.texts((*key_path, "event"), item["event"])
    for index, event in enumerate(events):
        _check_event(located, (*key_path, "event", index), event)
    return [HookSpec(event, matcher, fields, limited, _when(located, key_path, item, variables)) for event in events]


def _check_matcher(located: LocatedYaml, key_path: KeyPath, matcher: str, names: Iterable[str]) -> None:
    for agent in map(agents.get, names):
        if problem := matchers.regex_error(matcher, agent):
            hint = "correct it, or limit the hook with `agents`"
            raise located.error(key_path, f"`{matcher}` is no valid matcher: {problem}", hint)


def _check_fields(located: LocatedYaml, key_path: KeyPath, fields: Object) -> None:
    if "command" in fields:
        command = _scalar(located, (*key_path, "command"), fields["command"]).strip()
        # A snippet may have been copied out of a settings file, with our mark still on it.
        fields["command"] = unmarked(command)
        if "\u00a0" in command and not set("'\"") & set(command):
            problem = "`command` holds a no-break space, at which a shell does not split words"
            raise located.error((*key_path, "command"), problem, "replace it with a plain space")
        if not command:
            raise located.error((*key_path, "command"), "`command` is empty")
    if not 0 < fields.get("timeout", 1) < 1e9:
        raise located.error((*key_path, "timeout"), "`timeout` must be a number of seconds above 0")
    if "onFailure" in fields:
        located.choice((*key_path, "onFailure"), fields["onFailure"], ("continue", "block"), "value")
    located.texts((*key_path, "args"), fields.get("args"))


def _check_event(located: LocatedYaml, key_path: KeyPath, event: str) -> None:
    if any(event in agents.get(name).protocol.events for name in agents.NAMES):
        return
    known = {name: None for agent in agents.every() for name in agent.protocol.events}
    translated = next(filter(None, (agent.protocol.event_named(event) for agent in agents.every())), None)
    hint = f"packs use Claude Code's names: did you mean {translated}?" if translated else suggest(event, known)
    raise located.error(key_path, f"unknown event `{event}`", hint)
