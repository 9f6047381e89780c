"""Splits the text between two spaces into tokens, and describes each spelling."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from xxhash import xxh3_64_intdigest

from harvester.text import traits
from harvester.text.folding import fold_case, unaccented
from harvester.text.language import Language

BREAK_FORM = "\x00"
VARIANTS = 4  # the low bits of a word's hash are left free for its capital and its plural

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff"
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_KATAKANA = "\u30a1-\u30fa"
_MARKS = "\u00ad\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u200b-\u200d\u2060"
_RUN = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])++"
_SPACED_TOKEN = rf"""
      (?:[^\W\d_{UNSPACED}]\.){{2,}}+(?![^\W{UNSPACED}])     # U.S.
    | \d{{1,3}}(?:,\d{{3}})++(?:\.\d+)?(?![^\W{UNSPACED}])   # 1,000
    | __[a-z][a-z0-9]*+(?:_[a-z0-9]++)*+__                   # __init__
    | (?:^\.(?=[A-Za-z]) | (?<![\w-])--(?=[a-z]) | (?<!\w)_(?=[A-Za-z]++_[A-Za-z]))?   # .NET, --force, _do_it
      {_RUN}(?:(?:[-‐‑'’&.]|_{{1,2}}|::){_RUN})*+
      (?:(?<=[A-Za-z])(?:\+\+?|\#)(?![^\W{UNSPACED}]|\+))?   # C++
"""
_UNSPACED_TOKEN = rf"[{_KATAKANA}][{_KATAKANA}\u30fc-\u30fe\u3099\u309a]*+ | [{UNSPACED}][\u3099\u309a]?"
_CODE = re.compile(r"_|::|^--|[^\W\d_]{2}\.[^\W\d_]")  # as in wal_level or os.path, which have no grammar
_DOT_OF_ABBREVIATION = re.compile(r"(?<=\D)\.|(?<=\d)\.(?!\d)")
_LONGEST_WORD = 64  # longer ones are data, not words, and skip the inflection rules
_PUNCTUATION = {
    ",;、•|،": traits.SEPARATOR,
    "，；": traits.SEPARATOR | traits.WEAK,
    "/·・": traits.SEPARATOR | traits.CONNECTOR,
    '"“”‘«»„「」『』《》®™': traits.QUOTE,
    "'’": traits.QUOTE | traits.CONNECTOR,
    "([（": traits.OPENING,
    ")]）": traits.CLOSING,
    ".?。？！।": traits.FULL_STOP,
    "!": traits.FULL_STOP | traits.EXCLAMATION,
    "-–—:：": traits.DASH,
}
_PUNCTUATION_TRAITS = {mark: bits for marks, bits in _PUNCTUATION.items() for mark in marks}


@cache
def _token_pattern(language: Language) -> re.Pattern[str]:
    """In scripts without spaces a token is one character, a run of katakana, or a word that the language lists."""
    listed = [word for word in (*language.word_traits, *language.compounds) if len(word) > 1]
    words = sorted(filter(_IS_UNSPACED.match, listed), key=lambda word: (-len(word), word))
    return re.compile("|".join([_SPACED_TOKEN, *map(re.escape, words), _UNSPACED_TOKEN, "."]), re.VERBOSE | re.DOTALL)


def split_piece(piece: str, language: Language) -> list[str]:
    """The tokens of a string without spaces. Joined, they give it back."""
    if piece.isascii():  # four pieces in five are a plain word, or one with a mark after it
        if piece.isalnum():
            return [piece]
        word, mark = piece[:-1], piece[-1]
        if word.isalnum() and (mark in ',;:)"?!' or (mark == "." and word.lower() not in language.abbreviations)):
            return [word, mark]
    tokens: list[str] = []
    for token in _token_pattern(language).findall(piece):
        if token == "." and tokens and tokens[-1].istitle() and tokens[-1].lower() in language.abbreviations:
            tokens[-1] += token
        elif token.isalnum():
            tokens.append(token)
        else:
            tokens += _without_clitics(token, language)
    return tokens


def _without_clitics(token: str, language: Language) -> list[str]:
    """Part a word from what only leans on it, as in "l'Irlande", "Crohn's" and "Paris-based"."""
    before, after = [], []
    if elision := language.elision.match(token):
        before, token = [elision[0]], token[elision.end() :]
    if len(token) > 2 and token[-2] in "'’" and fold_case(token[-2:]) in language.possessives:
        token, after = token[:-2], [token[-2:]]
    elif (hyphen := token.rfind("-")) > 1 and token[hyphen:] in language.tails:
        token, after = token[:hyphen], [token[hyphen:]]
    return [*before, token, *after]


def hash_text(text: str) -> int:
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass"))


def stem_and_traits(form: str, language: Language) -> tuple[str, int]:
    """A spelling without its case and number, and what is known about it."""
    folded, inflects = fold_case(form), len(form) <= _LONGEST_WORD
    if folded.isalpha():
        bits = language.word_traits.get(folded, 0)
    elif form == BREAK_FORM:
        return "", traits.BREAK
    elif len(form) == 1 and not form.isalnum() and not _is_mark(form):
        bits = traits.PUNCTUATION | _PUNCTUATION_TRAITS.get(form, 0) | language.word_traits.get(folded, 0)
    elif form[0].isnumeric() and not any(map(str.isalpha, form)):
        is_code = len(form) > 2 and form[0] == "0" and form.isdigit()
        bits = 0 if is_code else traits.NUMBER
    else:
        inflects &= not _CODE.search(form)
        folded = _DOT_OF_ABBREVIATION.sub("", folded) if folded else form
        bits = language.word_traits.get(folded, 0) | (traits.DOTTED if form[-1] == "." else 0)
    if form != form.lower():
        bits |= traits.CAPITAL
        if form.isupper():
            bits |= traits.UPPER if len(form) > 1 else traits.LETTER
    elif inflects and language.weak_ending.match(folded):
        bits |= traits.WEAK
    elif not form.isascii() and _IS_UNSPACED.match(form) and not bits & traits.PUNCTUATION:
        bits |= traits.UNSPACED
    if inflects and not bits & traits.NOT_A_WORD and (stem := language.singular(folded)) != folded:
        folded, bits = stem, bits | traits.PLURAL
    if not bits & traits.CAPITAL and folded in language.verbs:
        bits |= traits.VERB
    return folded, bits


def describe_anew(form: str, language: Language) -> tuple[int, int]:
    """A spelling's word, as a hash that ignores case and number, and its traits."""
    stem, bits = stem_and_traits(form, language)
    return (0 if bits & traits.BREAK else hash_text(stem) // VARIANTS * VARIANTS), bits


describe = lru_cache(maxsize=50_000)(describe_anew)


def name_forms(name: str, language: Language) -> list[str]:
    """The tokens of a name as a user might type it: a leading article is dropped."""
    forms = [form for piece in name.replace(BREAK_FORM, " ").split() for form in split_piece(piece, language)]
    return forms[1:] if len(forms) > 1 and describe(forms[0], language)[1] & traits.ARTICLE else forms


def unaccented_word(form: str, language: Language) -> int:
    """The word that a spelling would be without its accents."""
    return describe(form if form.isascii() else unaccented(form) or form, language)[0]


def _is_mark(character: str) -> bool:
    """Vowel signs of unspaced scripts are letters, though Unicode does not class them so."""
    return "\u0e00" <= character <= "\u17ff" and character not in _PUNCTUATION_TRAITS
