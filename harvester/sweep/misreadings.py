"""Turns down spans that look like members only because of the members, or the class's name, within them."""

from __future__ import annotations

import re

import numpy as np

from harvester.arrays import Floats, max_by, sum_by
from harvester.sweep.class_model import PROPER_CLASS, ClassModel
from harvester.sweep.links import Links
from harvester.sweep.profiles import Profiles
from harvester.text.language import Language
from harvester.text.tokens import name_keys, split_name

_LEFT = 0.1  # of a misreading's probability
_MANY_ENDED, _SURE_NAME = 25, 0.9
_BRACKETS = (("(", ")"), ("[", "]"), ("<", ">"), ("（", "）"))
_ASIDE = re.compile(r"(?<=[\w.]) (?:\([^()]*\)?|<[^<>]*>?|\[[^][]*\]?)$")
_LEAST_BELIEF = 0.02


def without_misreadings(model: ClassModel, beliefs: Floats, language: Language) -> Floats:
    profiles, count = model.profiles, len(beliefs)
    beliefs = _without_stray_marks(profiles, beliefs, language)
    # Two readings of the same words cannot both be right.
    rivals = profiles.links["rivals"].tocoo()
    likelier = beliefs[rivals.col] > beliefs[rivals.row]
    taken = max_by(rivals.row, np.minimum(rivals.data, 1) * beliefs[rivals.col] * likelier, count)
    kept = np.minimum(beliefs, np.maximum(1 - taken, _LEFT * beliefs))

    def holds_likelier(links: Links) -> Floats:
        parts = links.tocoo()
        return sum_by(parts.row, beliefs[parts.col] > beliefs[parts.row], count) > 0

    # A piece of an enumeration, as "Lyon, Nantes" or "Lyon and others", or of two sentences: "Lyon. Nantes".
    is_wrong = profiles.is_joined & (
        holds_likelier(profiles.links["opening"]) | holds_likelier(profiles.links["ending"])
    )
    is_wrong |= model.is_description
    # Where the members are proper names, "northern towns" is a subclass.
    capital = profiles.signals["form.last_capital"]
    if beliefs**2 @ capital > PROPER_CLASS * (beliefs @ beliefs):
        is_wrong |= (model.ends_in_label > 0) & (profiles.signals["form.plural"] > 0.5) & (capital < 0.5)
        # And a word that closes dozens of them, as "Ltd" does, only says what they are.
        endings = profiles.links["ended"]
        is_wrong |= ((endings > 0) @ beliefs > _MANY_ENDED) & (profiles.names.confidence < _SURE_NAME)
    return np.asarray(np.where(is_wrong, _LEFT * kept, kept), np.float64)


def _without_stray_marks(profiles: Profiles, beliefs: Floats, language: Language) -> Floats:
    """What is believed of "Orrin)", "<Orrin>" or "Orrin (ORN)" goes to "Orrin", unless most members are written so."""
    names, rows = profiles.names, np.flatnonzero(beliefs > _LEAST_BELIEF)
    starts, ends = names.starts[names.firsts[rows]], names.ends[names.firsts[rows]]
    texts = profiles.corpus.texts(starts, ends)
    opens, closes = np.array([stray_tokens(text, language) for text in texts], np.int64).reshape(-1, 2).T
    is_stray = (opens + closes > 0) & (opens + closes < ends - starts)
    if 2 * beliefs[rows] @ is_stray > beliefs[rows].sum():
        return beliefs
    rows, starts, ends = rows[is_stray], (starts + opens)[is_stray], (ends - closes)[is_stray]
    bare = names.rows_of(name_keys(profiles.corpus.span_keys(starts, ends), profiles.corpus.traits(ends - 1)))
    mended = np.maximum(beliefs, max_by(bare[bare >= 0], beliefs[rows[bare >= 0]], len(beliefs)))
    mended[rows] *= _LEFT
    return mended


def stray_tokens(name: str, language: Language) -> tuple[int, int]:
    """How many at its start and at its end are an aside, a bracket with no partner, or a pair round the whole."""
    if aside := _ASIDE.search(name):
        return 0, len(split_name(aside[0], language))
    first = last = False
    for opening, closing in _BRACKETS:
        first |= name.startswith(opening) and closing not in name[:-1]
        last |= name.endswith(closing) and opening not in name[1:] and name.count(closing) == 1
    return int(first), int(last)
