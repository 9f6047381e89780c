"""The attributes that depend on a token's spelling alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from struct import Struct
from unicodedata import normalize

import numpy as np

from harvester.arrays import Keys
from harvester.text.spelling import hash_text

AFFIXES = [f"{side}{size}" for side in ("prefix", "suffix") for size in (1, 2, 3, 4)]
ATTRIBUTES = ["form", "title", "word", "outline", "shape", "case", *AFFIXES]
_ROW = Struct(f"={len(ATTRIBUTES)}Q")
_DIGITS = str.maketrans("123456789", "0" * 9)
_REPEATS, _MANY_REPEATS = re.compile(r"(.)(?=\1)"), re.compile(r"(.)(?=\1{4})")


class _Kinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        self[code] = "X" if letter.isupper() else "x" if letter.isalpha() else "0" if letter.isdigit() else letter
        return self[code]


_KINDS = _Kinds()


@lru_cache(maxsize=20_000)
def _shapes(kinds: str) -> tuple[str, str, str]:
    """The outline, shape and case."""
    if kinds.startswith("X"):
        case = "capital" if "x" in kinds else "upper" if kinds.count("X") > 1 else "letter"
    else:
        case = "lower" if kinds.startswith("x") else "number" if "0" in kinds else "mark"
    return _MANY_REPEATS.sub("", kinds), _REPEATS.sub("", kinds), case


def spell(form: str) -> list[str]:
    """The value of each of ATTRIBUTES. For "F-16s": F-16s, F-16S, f-00s, X-00x, X-0x, capital, f, f-, and so on."""
    form = form if form.isascii() else normalize("NFC", form)
    word = form.lower() if form.isalpha() else form.lower().translate(_DIGITS)
    start, end = word[:4], word[-4:]
    affixes = [start[:1], start[:2], start[:3], start, end[-1:], end[-2:], end[-3:], end]
    if len(word) <= 4:
        affixes = ["" if affix == word else affix for affix in affixes]
    return [form, form.title(), word, *_shapes(form.translate(_KINDS)), *affixes]


@lru_cache(maxsize=200_000)
def _hashed(value: str) -> int:
    return hash_text(value) if value else 0


@lru_cache(maxsize=300_000)
def _packed(form: str) -> bytes:
    return _ROW.pack(*map(_hashed, spell(form)))


def spelling_attributes(spellings: Sequence[str]) -> dict[str, Keys]:
    table = np.frombuffer(b"".join(map(_packed, spellings)), np.uint64).reshape(-1, len(ATTRIBUTES))
    return dict(zip(ATTRIBUTES, table.T.copy(), strict=True))
