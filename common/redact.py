"""Masks what looks like a secret, for the journal, diffs and listings."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

MASK = "[redacted]"

_SECRET_WORDS = tuple(
    "password passwd passphrase secret secrets token credential credentials authorization cookie bearer signature "
    "apikey accesskey secretkey privatekey dbpass sshpass storepass keypass".split()
)
# These make a secret of a longer name (`DB_PASS`). Alone, they are too common in code and prose.
_SECRET_PARTS = ("key", "keys", "pass", "pwd", "pw", "auth", "pat", "dsn", "sig")
# A name that ends like this says where a secret is, or what it is like.
_ABOUT_A_SECRET = (
    "file path dir url uri name id type count limit length size stdin helper env var expiry ttl required enabled "
    "checking jar py js ts go rs rb md"
).split()
_NAME_HINTS = tuple("pass secret token credential auth key cookie bearer sig pw _pat dsn".split())
_NOT_SECRETS = "true false null none yes no on off str int string bool bytes bearer basic token".split()

# A quote that is followed by a space closes some other string, as in `grep "password=" src`.
_QUOTED = (
    r'''"""(?:(?!""").)*+|\\"(?:(?!\\").)*+|[bru]?"(?![\s,)])(?:[^"\\\n]|\\.)*+|[bru]?'(?![\s,)])[^'\n]*+'''
    r"""|\([^()\n]{0,200}+|\[\s*+"[^\]\n]*+"""
)
_WORD = r"""(?:[^\s"';\\{}]|\\[^"n]|\$?\{[^\s}]{1,200}+\})++"""
_VALUE = rf"(?P<secret>{_QUOTED}|{_WORD})"
_EDGE = r"(?:(?<![\w-])|(?<=\\[nt]))"
_NAME = r"(?<![\w.-])[\w.-]++"
_ASSIGNED = (
    r"""(?:\\?["']\]?|\*\*)?(?:: ?[\w\[\]| ]{1,30}?(?= = ))?[ \t]*+(?::=|=>|[:=](?![=:]))(?:\*\*)?[ \t]*+"""
    rf"(?:(?i:bearer|basic|token|bot|apikey) ++)?{_VALUE}"
    r"""|>(?P<element>[^<\n]++)</|",\s*+"value":\s*+"(?P<pair>[^"\n]++)"""
)
_FOLLOWING = rf"""(?:[ \t]++|", ?(?="[^-]))(?:(?:--body|-b)[ =])?(?![-<>|=:&]){_VALUE}"""

# Each pattern is compiled only once one of its hints occurs, which keeps `re` off the usual path.
# All of them match in linear time: quantifiers are possessive or bounded, and start at a word's edge.
_PATTERNS: tuple[tuple[str, str], ...] = (
    (
        "private key",
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{0,50}-----|\Z))",
    ),
    (
        "sk-,k_live_,k_test_,whsec_,glpat-,xox,xapp-,npm_,pypi-,hf_,ya29.,xai-,hvs.,gocspx-",
        rf"{_EDGE}(?P<secret>(?:sk-|[sr]k_(?:live|test)_|whsec_|glpat-|xox[a-z]-|xapp-|pypi-|ya29\.|xai-|hvs\.|GOCSPX-)"
        r"[\w-]{16,}+|(?:npm_|hf_)[A-Za-z0-9]{30,}+)",
    ),
    (
        "ghp_,gho_,ghu_,ghs_,ghr_,github_pat_,akia,asia,aiza,dop_v1_,gsk_,sg.,:aa",
        r"(?P<secret>(?:gh[pousr]_|github_pat_|dop_v1_|gsk_)\w{16,}+|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}+"
        r"|SG\.[\w-]{16,40}+\.[\w-]{16,}+|(?<=\d{8}:)AA[\w-]{30,}+)",
    ),
    ("eyj", rf"{_EDGE}(?P<secret>eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*+)"),
    ("/services/t,/webhooks/", r"(?:slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,}+)"),
    ("bearer ", r"(?i)\bbearer ++(?![a-z]{1,15}(?![\w~+/=-]|\.\w))(?P<secret>[\w.~+/=-]{8,}+)"),
    ("basic ", r"\bBasic ++(?=[A-Za-z+/]{0,200}+[\d=])(?P<secret>[A-Za-z0-9+/]{12,}+=*+)"),
    ("://", r"""://[^\s/:]{0,100}+:(?!\d++[/?\s"'])(?P<secret>[^\s"']{1,256})@(?=[\w\[])"""),
    ("://", r"https?://(?P<secret>[\w-]{20,256}+)@"),
    ("cookie:", r"""(?i)\bcookie: *+(?P<secret>[^"'\n]++)"""),
    (
        "password is,phrase is,token is,secret is,key is,api key",
        r"(?i)\b(?:(?:password|passphrase|token|secret|key) is:?|api key:) ++(?=\S{0,64}\d)(?P<secret>\S{6,}+)",
    ),
    ("password ',identified by", r"(?i)\b(?:password|identified by) '(?P<secret>[^'\n]++)'"),
    (
        "curl",
        r"""\bcurl\b[^\n|;&]{0,500}?\s(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])["']?"""
        r"""(?:[^\s:"']{0,100}+:(?![\s"']))?(?P<secret>[^\s"']++)""",
    ),
    ("curl", rf"\bcurl\b[^\n|;&]{{0,500}}?\s-b (?=\S{{1,100}}=){_VALUE}"),
    ("mysql,mariadb", rf"(?<![^\s/])(?:mysql|mariadb)[\w-]*+ [^\n|;&]{{0,200}}?(?<= )-p{_VALUE}"),
    (
        "sshpass,login ,mongo,redis-cli,sqlcmd",
        rf"(?<![^\s/])(?:(?:sshpass|login|mongo\w*+)(?= )[^\n|;&]{{0,200}}? -p"
        rf"|redis-cli\b.{{0,100}}? -a|sqlcmd\b.{{0,200}}? -P) ?{_VALUE}",
    ),
    (
        "-stdin,sudo -s,--with-token",
        rf"\becho (?:-n )?{_VALUE}[\"']? *+\|(?=[^\n|;&]{{0,200}}?(?:-stdin|sudo -S|--with-token))",
    ),
)
_HINTED = [(hint, pattern) for hints, pattern in _PATTERNS for hint in hints.split(",")]


def redact(text: str) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(_spans(text)):
        if start >= done:
            pieces += text[done:start], MASK
        done = max(done, end)
    return "".join(pieces) + text[done:]


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in sorted(_spans(text))]


def is_secret(name: str, value: str) -> bool:
    """Whether this is a secret by its name: `API_KEY`, `--token`, `dbPassword`."""
    name = name[-60:]
    humps = (f"_{c}" if c.isupper() and before.islower() else c for before, c in zip(" " + name, name, strict=False))
    parts = "".join(humps).lower().replace("-", "_").replace(".", "_").strip("_0123456789").split("_")
    if parts[-1] in _ABOUT_A_SECRET and parts[-2:] != ["secret", "id"]:
        return False
    if any(part.endswith(_SECRET_WORDS) for part in parts) or any(part in _SECRET_PARTS for part in parts[1:]):
        return True
    looks_random = len(value) >= 8 and any(c.isdigit() for c in value[:100]) and not value.startswith(("/", "~", "."))
    return parts[0] in _SECRET_PARTS and looks_random


def _spans(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    for pattern in {pattern for hint, pattern in _HINTED if hint in lowered}:
        import re

        yield from filter(None, map(_span, re.finditer(pattern, text)))
    if any(hint in lowered for hint in _NAME_HINTS):
        yield from _named_spans(text)


def _named_spans(text: str) -> Iterator[tuple[int, int]]:
    import re

    # A harmless name may have a secret one inside its value (`--env=TOKEN=x`), so every name is looked at.
    done = 0
    for found in re.finditer(_NAME, text):
        name = found[0]
        if found.start() < done or not any(hint in name.lower() for hint in _NAME_HINTS):
            continue
        limit = found.end() + 10_000
        match = re.compile(_ASSIGNED).match(text, found.end(), limit)
        if not match and (name.startswith("-") or text.endswith("set ", 0, found.start())):
            match = re.compile(_FOLLOWING).match(text, found.end(), limit)
        if match and (span := _span(match)) and is_secret(name, text[span[0] : span[1]]):
            in_query = text.endswith(("?", "&"), 0, found.start()) and "&" in text[span[0] : span[1]]
            done = text.index("&", span[0]) if in_query else span[1]
            yield span[0], done


def _span(match: re.Match[str]) -> tuple[int, int] | None:
    """Where the secret stands, inside its quotes. Nowhere if it is a variable, or a word that is no secret."""
    start, end = match.span(match.lastgroup or 0)
    spelt = match.string[start:end]
    value = (spelt[1:] if spelt[1:2] in ("'", '"') and spelt[0] in "bru" else spelt).lstrip("\\\"'([")
    start, value = end - len(value), value.rstrip(",)" if spelt == value else "")
    is_variable = (
        value[:1] == "$" and (value[1:2] in "({" or value[1:].replace("_", "").isupper()) and ":-" not in value
    )
    if is_variable or not value or value.lower() in _NOT_SECRETS or value.startswith(MASK[1:]):
        return None
    return start, start + len(value)
