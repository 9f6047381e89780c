"""Tells the language of a corpus from samples of its text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from harvester.text.language import DEFAULT_LANGUAGE, language_codes

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_WORD = re.compile(r"[^\W\d_]+")
# No other language has many of these, and text that does need not wait a second for the model to load.
_ENGLISH = frozenset({"the", "and", "of", "with", "such", "that", "from", "which", "this", "are", "by", "it"})
_LEAST_ENGLISH_SHARE = 0.05
_LEAST_CONFIDENCE = 0.8
_LEAST_UNCAPITALISED = 0.25  # of the words; a bare list of names may look like any language


def detect_language(samples: Iterable[str]) -> str:
    """The code of the language that most of the text is in. Where nothing shows it, that is English."""
    votes: Counter[str] = Counter()
    doubtful = []
    for sample in samples:
        words = _WORD.findall(sample)
        if sum(not word[0].isupper() for word in words) <= _LEAST_UNCAPITALISED * len(words):
            continue
        if sum(word in _ENGLISH for word in words) >= _LEAST_ENGLISH_SHARE * len(words):
            votes["en"] += _weight(sample)
        else:
            doubtful.append(sample)
    if votes["en"] > sum(map(_weight, doubtful)):  # whatever the model would say
        return "en"
    for sample in doubtful:
        code, confidence = _identifier().classify(sample)
        if confidence >= _LEAST_CONFIDENCE:
            votes[str(code)] += _weight(sample)
    return max(sorted(votes), key=votes.__getitem__, default=DEFAULT_LANGUAGE)


def _weight(sample: str) -> int:
    return len(sample.encode("utf-8", "replace"))


@cache
def _identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in language_codes() if code in identifier.labels])
    return identifier
