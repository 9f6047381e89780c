"""Spellings that look alike. Folding helps to find a name; `identity` says whether two are one."""

from __future__ import annotations

import re
import unicodedata

# Only Latin letters lose their accents: in other scripts a mark makes another letter.
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"  # soft hyphens, and other hints on where a line may break
_TYPOGRAPHY = str.maketrans("’‘ʼ“”‐‑", "'''\"\"--", _INVISIBLE)
_STROKES = str.maketrans("øłđı", "oldi")
_NAME_NOISE = re.compile(r"[\s_.,'\"!?:;/()–—-]+")


def visible(text: str) -> str:
    """The text as a reader sees it."""
    if not text.isascii():
        for mark in _INVISIBLE:
            if mark in text:
                text = text.replace(mark, "")
    return text


def fold_case(word: str) -> str:
    """Ignore case and typographic variants, and how accents are encoded."""
    if word.isascii():
        return word.lower()
    decomposed = unicodedata.normalize("NFKD", word.casefold().translate(_TYPOGRAPHY)).lower()
    return unicodedata.normalize("NFC", decomposed.replace("i\u0307", "i"))  # the dot that İ leaves


def fold_word(word: str) -> str:
    """Ignore Latin accents too."""
    if word.isascii():
        return word.lower()
    folded = word.casefold().translate(_TYPOGRAPHY).translate(_STROKES)
    return _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", folded).lower())


def unaccented(word: str) -> str:
    """As `fold_word`, but in the same normal form as `fold_case`, so that the two can be compared."""
    return unicodedata.normalize("NFC", fold_word(word))


def fold_name(name: str) -> str:
    """Ignore spacing and ordinary punctuation too. C, C++ and C# stay apart, but 1.5 and 15 do not."""
    folded = fold_word(name)
    return _NAME_NOISE.sub("", folded) or folded
