"""Spellings that should count as the same."""

from __future__ import annotations

import re
import unicodedata

# Only Latin letters lose their accents: in other scripts a mark makes another letter.
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_TYPOGRAPHY = str.maketrans("’‘ʼ“”‐‑øłđı", "'''\"\"--oldi", "\u00ad\u200b\u2060\ufeff")
_NAME_NOISE = re.compile(r"[\s_.,'\"!?:;/()–—-]+")


def fold_word(word: str) -> str:
    """Ignore case, Latin accents and typographic variants."""
    if word.isascii():
        return word.lower()
    return _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", word.casefold().translate(_TYPOGRAPHY)).lower())


def fold_name(name: str) -> str:
    """Ignore spacing and ordinary punctuation too. C, C++ and C# stay apart."""
    folded = fold_word(name)
    return _NAME_NOISE.sub("", folded) or folded
