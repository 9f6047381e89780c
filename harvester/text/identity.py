"""When two spellings are one name.

Case, spacing, punctuation, a leading article and the number of a common noun make no difference. Accents, the marks
between digits and the last -s of a proper name do: Pena is not Peña, nor 1.5 15, nor William Williams. Such
look-alikes help to find what a user typed, but only evidence from the corpus joins them.

`tokens.name_keys` is the same identity for spans of indexed text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from harvester.text import traits as t
from harvester.text.folding import fold_case, unaccented
from harvester.text.language import Language
from harvester.text.spelling import name_forms, stem_and_traits

_NOISE = r"[\s_.,'\"!?:;/()–—-]"
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_NOISE_BETWEEN_DIGITS = re.compile(rf"(?<=\d){_NOISE}+(?=\d)")
_OTHER_NOISE = re.compile(rf"(?<!\d){_NOISE}+|{_NOISE}+(?!\d)")
_SIGIL = re.compile(r"(?:\.|--|__?)(?=[a-z])")  # as in .NET and --force
_JOINT = re.compile(r"(?<=[^\d _-])[ _-]+(?=[^ _-])|(?<=\d)[ _-]+(?=[^\d _-])")
_STOP_AFTER_LETTER = re.compile(r"(?<=[^\W\d])\.")


@lru_cache(maxsize=50_000)
def name_identity(name: str, language: Language) -> str:
    """Equal for spellings of one name, and for no others. A name of punctuation alone stands for itself."""
    forms = name_forms(name, language)
    stems = [stem_and_traits(form, language)[0] for form in forms]
    if _is_proper_plural(name, language):
        stems[-1] = fold_case(forms[-1])
    return _run_together(stems) or name


def is_same_name(one: str, other: str, language: Language) -> bool:
    return name_identity(one, language) == name_identity(other, language)


@lru_cache(maxsize=50_000)
def search_key(name: str, language: Language) -> str:
    """Equal for look-alikes too, which differ by accents or by number. It finds names, and never joins them."""
    key = _run_together([_bare_stem(form, language) for form in name_forms(name, language)])
    while len(singular := language.singular(key)) < len(key):  # "McDonald's" and "McDonalds"
        key = singular
    return key or name


def may_mean(typed: str, name: str, language: Language) -> bool:
    """Whether someone who did not bother with accents or capitals could have meant this name."""
    if search_key(typed, language) != search_key(name, language):
        return False
    one, other = name_identity(typed, language), name_identity(name, language)
    if unaccented(one) == unaccented(other):
        return one == other or unaccented(one) in (one, other)
    return not all(_last_traits(each, language) & t.CAPITAL for each in (typed, name))


def closest_spellings(typed: str, spellings: Iterable[str], language: Language) -> list[str]:
    """The spellings that a user most likely meant: as typed, in another case, the same name, or a look-alike."""
    tests: list[Callable[[str], bool]] = [
        lambda spelling: spelling == typed,
        lambda spelling: fold_case(spelling) == fold_case(typed),
        lambda spelling: is_same_name(typed, spelling, language),
        lambda spelling: may_mean(typed, spelling, language),
    ]
    known = list(spellings)
    return next((found for test in tests if (found := list(filter(test, known)))), [])


def spaced_and_hyphenated(name: str) -> list[str]:
    """The name as it is, with spaces between all its words, and with hyphens."""
    words = _JOINT.split(name)
    return list(dict.fromkeys([name, " ".join(words), "-".join(words)]))


def respellings(name: str) -> list[str]:
    """The name as typed, then with its spaces, hyphens, underscores, full stops and closing marks written otherwise."""
    words = _JOINT.split(name)
    joined = [joint.join(words) for joint in (" ", "-", "_", "")]
    return list(dict.fromkeys([name, *joined, _STOP_AFTER_LETTER.sub("", name), name.rstrip("!.?")]))


@lru_cache(maxsize=50_000)
def _bare_stem(form: str, language: Language) -> str:
    return unaccented(stem_and_traits(form, language)[0])


def _last_traits(name: str, language: Language) -> int:
    forms = name_forms(name, language)
    return stem_and_traits(forms[-1], language)[1] if forms else 0


def _is_proper_plural(name: str, language: Language) -> bool:
    return _last_traits(name, language) & t.PROPER_PLURAL == t.PROPER_PLURAL


def _run_together(words: list[str]) -> str:
    if (letters := "".join(words)).isalpha():
        return letters
    text = _THOUSANDS.sub("", " ".join(words))
    text = _NOISE_BETWEEN_DIGITS.sub(lambda marks: (marks[0].strip() or " ")[0], text)
    return (sigil[0] if (sigil := _SIGIL.match(text)) else "") + _OTHER_NOISE.sub("", text)
