"""Tells the words that follow "password" in a sentence from a password that is a word."""

from __future__ import annotations

from .values import is_word

FUNCTION_WORDS = frozenset(
    "a an the this that these those my your our their his her its it i you we they is are was were be been has have "
    "had do does did not no and or but if then than so as at by for from in into of on to with without when where "
    "which what while who why how will would can cannot could should must may might also only just still now never "
    "always too very there here again before after until because via per any all each every some both either".split()
)
# What people say about a password, and the things that are named after one.
_USUAL = frozenset(
    "wrong right correct incorrect valid invalid empty blank weak strong short long good bad fine ok okay safe unsafe "
    "secure insecure old new same different unknown known set unset reset sent kept left read held lost gone done made "
    "shown hidden given taken written chosen built put found present absent optional mandatory random unique public "
    "private secret sensitive plain plaintext clear null none due stale fresh ready already often part one two under "
    "over inside below above elsewhere out up down less more most least longer shorter stronger weaker such like "
    "neither nothing something whatever anything simple complex hard easy common default temporary current real fake "
    "field fields form forms input box prompt dialog page screen manager managers hash hashes salt policy rule rules "
    "check checks checker change changes update login auth file files store list length strength meter flow link "
    "email recovery entry column table variable value values string parameter argument option flag helper generator "
    "validator logic feature support handler module function method endpoint route test tests error errors history "
    "expiry grant type mode key token step button toggle label hint match mismatch instead first twice once later "
    "works fails failure work fail use add fix get run see make keep enter type remove need needs please storage "
    "security access user users name names api from env environment vault keychain provider service text time factor "
    "write inherit include omit expired missing required".split()
)
_ENDINGS = ("ed", "ing", "ly", "able", "ible", "tion", "sion", "ment", "ness", "less", "ive", "ous", "ful", "ary")


def is_listed(value: str) -> bool:
    """Stricter than `is_usual`, for places where the syntax already speaks for a secret."""
    return is_word(value) and (value.lower() in FUNCTION_WORDS or value.lower() in _USUAL)


def is_usual(value: str) -> bool:
    """Whether this is more likely a word of the sentence than a secret."""
    first = value.replace("’", "'").partition("'")[0]
    parts = first.replace("/", "-").split("-")
    if not all(map(is_word, parts)):
        return False
    if first != value:  # a contraction
        return True
    lowered = [part.lower() for part in parts]
    if len(parts) > 2:  # as passphrases are written, unless it is a phrase such as up-to-date
        return not FUNCTION_WORDS.isdisjoint(lowered)
    return is_listed(lowered[-1]) or lowered[-1].endswith(_ENDINGS)  # `auto-generated`, unlike `blue-horse`
