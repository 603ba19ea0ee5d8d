"""Makes text and tool input fit to be recorded: redacted first, and only then cut."""

from __future__ import annotations

from ..common.redact import MASK, is_secret, redact, secrets_in
from ..common.text import cut
from ..common.values import is_array, is_object

TEXT_LIMIT = 2000
COMMAND_LIMIT = 4000
FIELD_LIMIT = 500
MAX_ITEMS = 20

_MARGIN = 4000  # more than any token or URL takes
# What goes into a file may be a secret of any shape, and the file itself has it: only its size is recorded.
_CONTENT = ("content", "file_text", "old_string", "new_string", "old_str", "new_str", "new_source", "edits", "contents")


def scrub_text(text: str, limit: int = TEXT_LIMIT) -> str:
    """Only as much is redacted as could be kept, so a huge text costs no more than a long one."""
    window = limit + 2 * _MARGIN
    if len(text) <= window:
        return cut(redact(text), limit)
    # The window's edge may split a secret, whose first part no pattern would know: drop that end.
    return cut(redact(text[:window])[:-_MARGIN] + "…", limit)


def scrub_paths(paths: list[str], command: str) -> list[str]:
    """Paths that were taken from a command. One may be a secret that only its place in the command gives away."""
    if len(command) > 100_000:  # what lies between is a here-document
        command = f"{command[:50_000]}\n{command[-50_000:]}"
    if secrets := [secret for secret in secrets_in(command) if len(secret) >= 4][:MAX_ITEMS]:
        import re

        known = re.compile("|".join(map(re.escape, sorted(secrets, key=len, reverse=True))), re.IGNORECASE)
        paths = [known.sub(MASK, path) for path in paths]
    return [scrub_text(path, FIELD_LIMIT) for path in paths]


def scrub_input(value: object, name: str = "", depth: int = 0) -> object:
    if name in _CONTENT:
        return f"({len(value):,} characters)" if isinstance(value, str) else "(not recorded)"
    if value is not None and not isinstance(value, bool) and is_secret(name, value if isinstance(value, str) else ""):
        return MASK
    if isinstance(value, str):
        return scrub_text(value, COMMAND_LIMIT if name == "command" and depth == 1 else FIELD_LIMIT)
    if depth > 2 and (is_object(value) or is_array(value)):
        return "…"
    if is_object(value):
        # Headers and variables also come as {"name": "API_KEY", "value": ...}.
        pair = {"value": str(value.get("name") or value.get("key") or "")}
        keys = list(value)[:MAX_ITEMS]
        return {scrub_text(key, 80): scrub_input(value[key], pair.get(key, key), depth + 1) for key in keys}
    if is_array(value):
        items = value[:MAX_ITEMS]
        flags = [item if isinstance(item, str) and item.startswith("--") and "=" not in item else "" for item in items]
        return [scrub_input(item, flag, depth + 1) for item, flag in zip(items, ["", *flags], strict=False)]
    return value
