"""Names for a class."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.spelling import describe
from harvester.text.tokens import Phrase, split_name, to_phrase


@dataclass(frozen=True, slots=True)
class Label:
    """In "big rivers of Asia", the core is "big rivers", the head "rivers", and the modifiers "big" and "Asia"."""

    text: str
    singular: str  # of the core
    plural: str
    core: Phrase
    head: int
    unmarked: bool  # its head was not given as a regular plural, and may be like "aircraft" or "software"
    modifiers: tuple[int, ...]
    kin: tuple[tuple[int, ...], ...]  # each modifier, with the nouns that it may come from
    spellings: tuple[Phrase, ...]  # the core, also with its last two words hyphenated or run together

    def bare(self, language: Language) -> Label | None:
        """The head alone, which names a wider class."""
        words = (self.singular if self.unmarked else self.plural).split()
        return make_label(words[0 if language.head_first else -1], language) if self.modifiers else None


def make_label(text: str, language: Language) -> Label | None:
    """None if the text holds no word."""
    text = " ".join(text.replace("_", " ").split())
    forms = split_name(text, language)
    described = [describe(form, language) for form in forms]
    content = [n for n, (_, bits) in enumerate(described) if bits & t.UPPER or not bits & (t.STOP | t.PUNCTUATION)]
    if not content:
        return None
    run = [n for place, n in enumerate(content) if n == content[0] + place]
    plurals = [n for n in run if described[n][1] & t.PLURAL]
    head = run[0] if language.head_first else (plurals or run)[-1]
    core = run if language.head_first else [n for n in run if n <= head]

    def inflected(word: str) -> str:
        # Keep the user's capitals where the ending is all that changes.
        word = forms[head][: len(word)] if forms[head].lower().startswith(word) else word
        unspaced = [bool(described[n][1] & t.UNSPACED) for n in core]
        joints = ["", *("" if all(pair) else " " for pair in pairwise(unspaced))]
        return "".join(joint + (word if n == head else forms[n]) for joint, n in zip(joints, core, strict=True))

    stem = language.singular(forms[head].lower())
    singular = inflected(stem)
    plural = inflected(language.plural(forms[head].lower()))
    *first, last = singular.rsplit(" ", 1)
    variants = [
        singular,
        singular.replace("-", " "),
        *(f"{start}{joint}{last}" for start in first for joint in ("-", "")),
    ]
    spellings = tuple(dict.fromkeys(to_phrase(variant, language) for variant in variants))
    modifiers = tuple(described[n][0] for n in content if n != head)
    nouns = [language.nouns_of(forms[n].lower()) if forms[n].istitle() else [] for n in content if n != head]
    kin = tuple(
        tuple(dict.fromkeys([word, *to_phrase(" ".join(each), language)]))
        for word, each in zip(modifiers, nouns, strict=True)
    )
    return Label(
        text,
        singular,
        plural,
        spellings[0],
        described[head][0],
        not described[head][1] & t.PLURAL,
        modifiers,
        kin,
        spellings,
    )
