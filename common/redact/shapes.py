"""Secrets that their own shape gives away, or that of the URL, header or line that they stand in."""

from __future__ import annotations

from .values import VALUE, Span, value_span

_EDGE = r"(?:(?<![\w-])|(?<=\\[nt]))"
_GAP = r"(?:\s|\\[nt]|(?!)){1,40}+"  # printf spells a line's end with a backslash
_LINE_START = r"""(?:^|(?<=["'`])|(?<=\\n)|(?<=echo ))[ \t]{0,20}+"""
_RANDOM_STEP = r"(?=[\w/@-]{0,200}?(?<![A-Za-z0-9])(?=[A-Za-z]{0,60}+\d)[A-Za-z0-9]{12})"
_SQL_STRING = r"""(?:N?\\?'|\\?")(?P<secret>[^\s'"\\,)](?:[^'"\n\\]|\\(?!["'])|(?!))*+)"""
_TYPED = r"""\\?["'`](?P<secret>[^"'`\n]++)"""

# Each pattern follows the hints, in lower case, of which one must occur for it to be tried.
_PATTERNS: tuple[tuple[str, str], ...] = (
    (
        "private key",
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{0,50}-----|\Z))",
    ),
    (
        "sk-,k_live_,k_test_,whsec_,glpat-,xox,xapp-,npm_,pypi-,hf_,ya29.,xai-,hvs.,gocspx-,tskey-,age-secret-key-",
        rf"{_EDGE}(?P<secret>(?:sk-|[sr]k_(?:live|test)_|whsec_|glpat-|xox[a-z]-|xapp-|pypi-|ya29\.|xai-|hvs\.|GOCSPX-"
        r"|tskey-|AGE-SECRET-KEY-)[\w-]{16,}+|(?:npm_|hf_)[A-Za-z0-9]{30,}+)",
    ),
    (
        "ghp_,gho_,ghu_,ghs_,ghr_,github_pat_,akia,asia,aiza,dop_v1_,gsk_,sg.,:aa",
        r"(?P<secret>(?:gh[pousr]_|github_pat_|dop_v1_|gsk_)\w{16,}+|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}+"
        r"|SG\.[\w-]{16,40}+\.[\w-]{16,}+|(?<=\d{8}:)AA[\w-]{30,}+)",
    ),
    ("eyj", rf"{_EDGE}(?P<secret>eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*+)"),
    # Whoever has a webhook's path can post to it.
    (
        "slack.com/,/webhooks/,/webhookb2/,office.com/,zapier.com/,ifttt.com/",
        r"(?:slack\.com/(?:services|workflows|triggers)|/api(?:/v\d{1,2})?/webhooks(?=/\d)|office\.com/webhook(?:b2)?"
        r"|zapier\.com/hooks/catch|ifttt\.com/[\w/-]{1,80}?/key)/(?P<secret>[\w/@-]{8,}+)",
    ),
    (
        "hook/,hooks/,://hook,://webhook,hc-ping.com/,ntfy.sh/,day.app/,pagerduty.com/,/integrations/deploy/",
        r"(?:://(?![\w.]{0,20}github)[\w.:-]{1,100}+(?:/[\w.-]{1,40}+){0,5}?/(?:web|build_)?hooks?"
        r"|://(?:web)?hooks?\.[\w.-]{1,100}+|hc-ping\.com|ntfy\.sh|api\.day\.app|pagerduty\.com/integration"
        rf"|/integrations/deploy)/{_RANDOM_STEP}(?P<secret>[\w/@-]++)",
    ),
    ("bearer ", r"(?i)\bbearer ++(?![a-z]{1,15}(?![\w~+/=-]|\.\w))(?P<secret>[\w.~+/=-]{8,}+)"),
    ("basic ", r"\bBasic ++(?=[A-Za-z+/]{0,200}+[\d=])(?P<secret>[A-Za-z0-9+/]{12,}+=*+)"),
    ("://", r"""://[^\s/:]{0,100}+:(?!\d++[/?\s"'])(?P<secret>[^\s"']{1,256})@(?=[\w\[])"""),
    ("://", r"https?://(?P<secret>[\w-]{20,256}+)@"),
    ("@tcp(", r"\w:(?P<secret>[^\s:@]{1,100}+)@tcp\("),
    ("cookie:", r"""(?i)\bcookie: *+(?=[\w.-]{1,100}+=)(?P<secret>[^"'\n]++)"""),
    (
        "curl",
        r"""\bcurl\b(?:[^\n|;&]|(?<=\\)\n){0,500}?\s(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])["']?"""
        r"""(?:[^\s:"']{0,100}+:(?![\s"']))?(?P<secret>[^\s"']++)""",
    ),
    ("curl", rf"\bcurl\b[^\n|;&]{{0,500}}?\s-b (?=\S{{1,100}}=){VALUE}"),
    # .netrc, on one line or several
    (
        "machine ,login ",
        rf"""(?:\bmachine [\w-]{{1,60}}+\.[\w.-]{{1,200}}+|\bmachine localhost"""
        rf"""|(?:\bmachine \S{{1,200}}?|\bdefault){_GAP}login \S{{1,200}}?(?: account \S{{1,200}}+)?"""
        rf"""|\bmachine \S{{1,200}}?(?={_GAP}password \S{{1,200}}?{_GAP}login )){_GAP}password {VALUE}""",
    ),
    ("netrc,msmtprc,authinfo", rf"(?m){_LINE_START}(?:login \S{{1,200}}+ )?password[ \t]++(?![=:]\s){VALUE}"),
    # .pgpass: host, port, database, user and password
    (
        "pgpass,:5432:,:5433:,:6432:,:*:",
        rf"(?m){_LINE_START}[\w.*/-]{{1,200}}+:(?:\d{{2,5}}|\*):[\w.*$-]{{1,100}}+:[\w.*@$-]{{1,100}}+:"
        r"""(?P<secret>(?:[^\s"'`\\]|\\[^n]|(?!))++)""",
    ),
    (
        "identified ,password ',password \",password \\,password(,password for ,secret '",
        r"(?i)(?:\bidentified (?:with \w{1,40}+ )?(?:by|as) |\bpassword for \S{1,100}+ = |(?<![\w.])password\("
        rf"""|(?<![\w"'-])(?:password|with secret) (?=N?'|\\?"[^\s"]{{1,100}}+")){_SQL_STRING}""",
    ),
    ("identified by ", r"(?i)\buser \S{1,100}+ identified by (?P<secret>\w[^\s;\"']*+)"),
    (
        "kind: secret",
        r"(?m)^ {0,20}+(?:stringData|data):\n(?P<secret>(?: {1,40}+(?!\w++:\n)[^\n]++(?:\n(?= ))?|(?!))++)",
    ),
    ("stringdata", r"""stringData\\?": ?\{(?P<secret>[^{}]{1,4000}+)"""),
    ("setuser", r"""(?i)\bsetuser [^\n>]{1,200}+>(?P<secret>[^\s"']++)"""),
    ("ftp", r"(?mi)^[ \t]{0,20}+(?:user [\w.@-]{1,100}+|quote pass) (?P<secret>\S++)$"),
    # How a header for basic authentication is made
    ("base64", r"""\b(?:echo|printf) (?:-n )?["']?[\w.@-]{1,100}+:(?P<secret>[^\s"'|/]{1,200}+)["']? *+\| *+base64"""),
    (
        "user(",
        r"""(?i)(?:create|add)_?(?:super)?user\((?:\\?["'][^\n,()]{1,100}+, ?){1,2}"""
        r"""\\?["'](?P<secret>(?![\w.+-]{1,100}+@[\w-]{1,100}+\.)[^\s"']++)["']\)""",
    ),
    ("openssl", r"""\s-pass(?:in|out|word)? ["']?pass:(?P<secret>[^\s"']++)"""),
    # Code that types into a form, or logs in
    (
        "fill(,type(,keys(,value =,value=,setvalue(",
        r"""(?i)(?:passw(?:or)?d|pwd|passcode)[^\n()]{0,60}+\)(?:\.(?:fill|type|send_?keys|setValue)\(|\.value ?= ?)"""
        + _TYPED,
    ),
    ("fill(,type(", rf"""(?i)\b(?:fill|type)\([^\n,]{{0,60}}?(?:passw(?:or)?d|pwd)[^\n,()]{{0,40}}+, ?{_TYPED}"""),
    (
        "login(,auth(,auth=(,authenticate(,changeuserpassword(",
        rf"""(?i)(?:login|auth=?|authenticate|changeUserPassword)\(\\?["'][^\n,()]{{1,100}}+, ?{_TYPED}""",
    ),
    (
        "password(,passwd(",
        r"(?i)(?:(?:set|with|hash|make|check)_?|\.)passw(?:or)?d\((?:[^\n,()]{1,60}+, ?){0,2}"
        r"""\\?["'](?P<secret>[^"'\s]++)["']\)""",
    ),
    (
        "assword",
        rf"""\bexpect\b[^\n;]{{0,60}}?assword[^\n;]{{0,20}}?"""
        rf"""[\s;{{]{{1,20}}+[\w.]{{0,30}}?send\w{{0,4}}[ (-]{{1,4}}{_TYPED}""",
    ),
)
_HINTED = [(hint, pattern) for hints, pattern in _PATTERNS for hint in hints.split(",")]


def shaped_spans(text: str, lowered: str) -> list[Span]:
    patterns = {pattern for hint, pattern in _HINTED if hint in lowered}
    if not patterns:
        return []
    import re

    spans: list[Span] = []
    for pattern in patterns:
        for match in re.finditer(pattern, text):
            if span := value_span(text, *match.span("secret")):
                spans.append(span)
    return spans
