"""Masks what looks like a secret, for the journal, diffs and listings."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

MASK = "[redacted]"

_SECRET_WORDS = (
    *("password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "authorization"),
    *("apikey", "accesskey", "secretkey", "privatekey", "authtoken", "cookie"),
)
# Too short to be recognised at the end of a longer word: `monkey`, `bypass`, `oauth`.
_SECRET_PARTS = ("key", "pass", "pwd", "pw", "auth", "pat", "dsn")
# A name that ends like this says where a secret is, or what it is like.
_ABOUT_A_SECRET = (
    "file path dir url uri name id type count limit length size stdin helper env var expiry ttl required enabled"
).split()
_NAME_HINTS = ("pass", "secret", "token", "credential", "auth", "key", "cookie", "pw", "_pat", "dsn")

_QUOTED = r"""\\"(?:(?!\\").)*+(?:\\")?|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?"""
_VALUE = rf"""(?P<secret>{_QUOTED}|(?:[^\s"'&;,\\]|\\[^"n])++)"""
_NAME = r"(?<![\w.-])(?P<name>[\w.-]++)"

# Each pattern is compiled only once one of its hints occurs, which keeps `re` off the usual path.
# All of them match in linear time: quantifiers are possessive or bounded, and start at a word's edge.
_PATTERNS: tuple[tuple[tuple[str, ...], str], ...] = (
    (
        ("private key",),
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{0,50}-----|\Z))",
    ),
    (
        ("sk-", "k_live_", "k_test_", "whsec_", "glpat-", "xox", "xapp-", "npm_", "pypi-", "hf_", "ya29."),
        r"(?<![\w-])(?P<secret>(?:sk-|[sr]k_(?:live|test)_|whsec_|glpat-|xox[a-z]-|xapp-|pypi-|ya29\.)[\w-]{16,}+"
        r"|(?:npm_|hf_)[A-Za-z0-9]{30,}+)",
    ),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "akia", "asia", "aiza", "dop_v1_", "gsk_", "sg."),
        r"(?<![A-Za-z0-9])(?P<secret>(?:gh[pousr]_|github_pat_|dop_v1_|gsk_)\w{16,}+|A[KS]IA[A-Z0-9]{16}"
        r"|AIza[\w-]{30,}+|SG\.[\w-]{16,40}+\.[\w-]{16,}+)",
    ),
    (("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)"),
    (("/services/t", "/webhooks/"), r"(?:slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,}+)"),
    (
        ("authorization",),
        r"""(?i)authorization\\?["']?[ \t]*+[:=][ \t]*+\\?["']?(?:bearer|basic|token|bot) ++(?P<secret>[^\s"'\\]++)""",
    ),
    (("bearer ",), r"(?i)\bbearer ++(?![a-z]{1,15}(?![\w~+/=-]|\.\w))(?P<secret>[\w.~+/=-]{8,}+)"),
    (("basic ",), r"\bBasic ++(?![A-Za-z][a-z]*+\b)(?P<secret>[A-Za-z0-9+/]{12,}+=*+)"),
    (("@",), r"://[^\s/:@]*+:(?P<secret>[^\s/]{1,256})@"),
    (("@",), r"https?://(?P<secret>[\w-]{20,256}+)@"),
    (("cookie:",), r"""(?i)\bcookie: *+(?P<secret>[^"'\n]++)"""),
    (
        ("password is", "phrase is", "token is", "secret is", "key is"),
        r"(?i)\b(?:password|passphrase|token|secret|key) is:? ++(?=\S{0,64}\d)(?P<secret>\S{6,}+)",
    ),
    (("curl",), rf"""\s(?:-u ?|--user[ =]|--proxy-user[ =])["']?[^\s:"']{{0,100}}+:{_VALUE}"""),
    (("mysql", "mariadb"), rf"\s-p{_VALUE}"),
    (
        ("sshpass", "login", "redis-cli"),
        rf"(?:(?:sshpass|login)\b[^\n|;&]{{0,100}}? -p|redis-cli\b.{{0,100}}? -a) ?{_VALUE}",
    ),
)
_SCHEME = r"""(?!\\?["']?(?i:bearer|basic|token|bot) [\[$])"""  # its credential is already masked, or a variable
_NAMED = (
    rf"""{_NAME}\\?["']?\]?[ \t]*+(?::=|=>|[:=](?![=:]))[ \t]*+{_SCHEME}(?=[^\s{{\[]){_VALUE}""",
    rf"(?<![\w.-])(?P<name>--[\w-]++|aws_\w++)[ \t]++(?![-<>|=:]){_VALUE}",
)


def is_secret_name(name: str) -> bool:
    """Whether a variable, flag or field of this name holds a secret: `API_KEY`, `--token`, `dbPassword`."""
    name = name[-60:]
    marked = "".join(
        f"_{c}" if c.isupper() and before.islower() else c for before, c in zip(" " + name, name, strict=False)
    )
    parts = marked.lower().replace("-", "_").replace(".", "_").strip("_0123456789").split("_")
    if parts[-1] in _SECRET_PARTS:
        return len(parts) > 1 or parts[0] in ("pass", "auth")
    if len(parts) > 1 and "." in name[-6:] and not parts[-1].endswith(_SECRET_WORDS):  # a file, as in `token.py:12`
        return False
    return parts[-1] not in _ABOUT_A_SECRET and ("key" in parts[1:] or any(p.endswith(_SECRET_WORDS) for p in parts))


def redact(text: str) -> str:
    lowered = text.lower()
    for hints, pattern in _PATTERNS:
        if any(hint in lowered for hint in hints):
            import re

            text = re.sub(pattern, _mask, text)
    if any(hint in lowered for hint in _NAME_HINTS):
        for pattern in _NAMED:
            text = _redact_named(text, pattern)
    return text


def _redact_named(text: str, pattern: str) -> str:
    import re

    # A harmless name may have a secret one inside its value (`--env=TOKEN=x`), so only names are consumed.
    names, assignment = re.compile(_NAME), re.compile(pattern)
    pieces: list[str] = []
    done = 0
    for name in names.finditer(text):
        if name.start() < done or not any(hint in name[0].lower() for hint in _NAME_HINTS):
            continue
        if is_secret_name(name[0]) and (match := assignment.match(text, name.start())):
            pieces += text[done : match.start()], _mask(match)
            done = match.end()
    return "".join(pieces) + text[done:]


def _mask(match: re.Match[str]) -> str:
    secret = match["secret"]
    value = secret.strip("\\\"'")
    is_reference = value[:1] == "$" and (value[1:2] in "({" or value[1:].replace("_", "").isupper())
    if is_reference or value.lower() in ("", "true", "false", "null", "none"):
        return match[0]
    start = match.start("secret") - match.start()
    return match[0][:start] + secret.replace(value, MASK, 1) + match[0][start + len(secret) :]
