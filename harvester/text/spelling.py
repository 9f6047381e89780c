"""Splits the text between two spaces into tokens, and describes each spelling."""

from __future__ import annotations

import re
from functools import lru_cache

from xxhash import xxh3_64_intdigest

from harvester.text import traits
from harvester.text.folding import fold_word
from harvester.text.language import Language

BREAK_FORM = "\x00"
VARIANTS = 4  # the low bits of a word's hash are left free for its capital and its plural

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff"
_MARKS = "\u00ad\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u200b-\u200d\u2060"
_RUN = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])++"
_TOKEN = re.compile(
    rf"""(?:[^\W\d_]\.){{2,}}+(?!\w)             # U.S.
    | \d{{1,3}}(?:,\d{{3}})++(?:\.\d+)?(?!\w)    # 1,000
    | (?:^\.(?=[A-Za-z]))?{_RUN}(?:[-‐‑'’&.]{_RUN})*+
      (?:(?<=[A-Za-z])(?:\+\+?|\#)(?![\w+]))?    # C++
    | [{UNSPACED}][\u3099\u309a]?
    | .""",
    re.VERBOSE | re.DOTALL,
)
_LONGEST_WORD = 64  # longer ones are data, not words, and skip the inflection rules
_PUNCTUATION = {
    ",;、，；·•|/،・": traits.SEPARATOR,
    "\"'“”‘’«»„「」『』《》®™": traits.QUOTE,
    "([（": traits.OPENING,
    ")]）": traits.CLOSING,
    ".?。？！।": traits.FULL_STOP,
    "!": traits.FULL_STOP | traits.EXCLAMATION,
    "-–—:：": traits.DASH,
}
_PUNCTUATION_TRAITS = {mark: bits for marks, bits in _PUNCTUATION.items() for mark in marks}


def split_piece(piece: str, language: Language) -> list[str]:
    """The tokens of a string without spaces. Joined, they give it back."""
    if piece.isascii():  # four pieces in five are a plain word, or one with a mark after it
        if piece.isalnum():
            return [piece]
        word, mark = piece[:-1], piece[-1]
        if word.isalnum() and (mark in ',;:)"?!' or (mark == "." and word.lower() not in language.abbreviations)):
            return [word, mark]
    tokens: list[str] = []
    for token in _TOKEN.findall(piece):
        if token == "." and tokens and tokens[-1].istitle() and tokens[-1].lower() in language.abbreviations:
            tokens[-1] += token
        elif len(token) > 2 and token[-2] in "'’" and fold_word(token[-2:]) in language.possessives:
            tokens += token[:-2], token[-2:]
        else:
            tokens.append(token)
    return tokens


def hash_text(text: str) -> int:
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass"))


def describe_anew(form: str, language: Language) -> tuple[int, int]:
    """A spelling's word, as a hash that ignores case, accents and number, and its traits."""
    folded = fold_word(form)
    if folded.isalpha():
        bits = language.word_traits.get(folded, 0)
    elif form == BREAK_FORM:
        return 0, traits.BREAK
    elif len(form) == 1 and not form.isalnum() and not _is_mark(form):
        bits = traits.PUNCTUATION | _PUNCTUATION_TRAITS.get(form, 0) | language.word_traits.get(folded, 0)
    elif form[0].isdigit() and not any(map(str.isalpha, form)):
        is_code = len(form) > 2 and form[0] == "0" and form.isdigit()
        bits = 0 if is_code else traits.NUMBER
    else:
        bare = folded[0] + folded[1:].replace(".", "") if folded else form
        bits = language.word_traits.get(bare, 0) | (traits.DOTTED if form[-1] == "." else 0)
        folded = bare
    if form != form.lower():
        bits |= traits.CAPITAL
        if form.isupper():
            bits |= traits.UPPER if len(form) > 1 else traits.LETTER
    elif len(form) <= _LONGEST_WORD and language.weak_ending.match(folded):
        bits |= traits.WEAK
    if not bits & traits.NOT_A_WORD and len(form) <= _LONGEST_WORD and (stem := language.singular(folded)) != folded:
        folded, bits = stem, bits | traits.PLURAL
    if not bits & traits.CAPITAL and folded in language.verbs:
        bits |= traits.VERB
    return hash_text(folded) // VARIANTS * VARIANTS, bits


describe = lru_cache(maxsize=50_000)(describe_anew)


def _is_mark(character: str) -> bool:
    """Vowel signs of unspaced scripts are letters, though Unicode does not class them so."""
    return "\u0e00" <= character <= "\u17ff" and character not in _PUNCTUATION_TRAITS
