"""Names and labels that say that their value is a secret."""

from __future__ import annotations

from itertools import pairwise

_SECRET_WORDS = tuple(
    "password passwd passphrase passcode secret secrets token credential credentials authorization cookie bearer "
    "signature apikey accesskey secretkey privatekey authkey dbpass sshpass storepass keypass requirepass masterauth "
    "rootpw bindpw adminpass presharedkey passwords passwort creds".split()
)
# These make a secret of a longer name (`DB_PASS`). Alone, they are too common in code and prose.
_SECRET_PARTS = ("key", "keys", "pass", "pwd", "pw", "auth", "pat", "dsn", "sig", "psk")
# A name that ends like this says where a secret is, or what it is like.
_ABOUT_A_SECRET = frozenset(
    "file path dir url uri name names id type count limit length size stdin helper env var expiry ttl required enabled "
    "checking fd command cmd method mode mgmt policy field label prompt pattern re regex endpoint provider manager "
    "counter scan scanner usage budget error timeout format jar py js ts tsx jsx go rs rb md sh json yaml yml".split()
)
_PLAIN_KEYS = frozenset("sort primary foreign cache partition public unique idempotency row group hot".split())
_HINTS = tuple("pass secret token cred auth key cookie bearer sig pw _pat dsn psk".split())
_LABELS = frozenset(
    "password passwd passphrase passcode pass pwd pw pin otp totp cvv cvc secret token apikey psk credential "
    "passwort kennwort contraseña senha passe wachtwoord пароль".split()
)
_LABEL_PAIRS = frozenset(
    "api key,access key,private key,license key,security code,verification code,recovery code,2fa code,mfa code,"
    "card number".split(",")
)


def has_hint(lowered: str) -> bool:
    """Whether a secret's name could be in this text."""
    return any(hint in lowered for hint in _HINTS)


def is_secret(name: str, value: str) -> bool:
    """Whether this is a secret by its name: `API_KEY`, `--token`, `dbPassword`."""
    name = name[-60:]
    if not has_hint(name.lower().replace("-", "_")):
        return False
    parts = parts_of(name.rstrip("_0123456789"))
    if not parts or (parts[-1] in _ABOUT_A_SECRET and parts[-2:] != ["secret", "id"]):
        return False
    if any(part.endswith(_SECRET_WORDS) for part in parts):
        return True
    if any(part in _SECRET_PARTS and before not in _PLAIN_KEYS for before, part in pairwise(parts)):
        return True
    looks_random = len(value) >= 8 and any(c.isdigit() for c in value[:100]) and not value.startswith(("/", "~", "."))
    return parts[0] in _SECRET_PARTS and looks_random


def labels_a_secret(label: str) -> bool:
    """Whether these words or this selector point at a field for a secret: `Confirm password`, `input#pwd`."""
    parts = parts_of(label[:200])
    if any(part.rstrip("0123456789") in _LABELS or "password" in part for part in parts):
        return True
    if any(f"{first} {second}" in _LABEL_PAIRS for first, second in pairwise(parts)):
        return True
    return "密码" in label or "パスワード" in label  # these scripts put no space between words


def parts_of(name: str) -> list[str]:
    """Its words in lower case, parted at humps and at all that is no letter or digit."""
    letters: list[str] = []
    for before, letter in pairwise(" " + name):
        if letter.isupper() and before.islower():
            letters.append(" ")
        letters.append(letter if letter.isalnum() else " ")
    return "".join(letters).lower().split()
