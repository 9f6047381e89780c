"""Which of a thing's spellings leads, which are listed, and which mostly mean something else."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan, log1p, nan

import numpy as np

from harvester.arrays import Ints, Mask, best_by
from harvester.coref.names import parse_name
from harvester.index.variants import LOWER_CASE
from harvester.results.aliasing.usage import Usage
from harvester.state.ranked import RankedNames
from harvester.text import traits as t
from harvester.text.folding import fold_name, fold_word
from harvester.text.identity import is_same_name
from harvester.text.phrases import has
from harvester.text.spelling import describe
from harvester.text.tokens import split_name

# What draws a person to a spelling, on the scale of confidence.
_PER_WORD, _CLIPPED, _PER_PADDING, _WHOLE_PHRASE, _COMMON = 0.08, -0.1, -0.08, 0.3, 0.06
_STRAY_MARKS = ",;:?/*<>=|~-–—…，：；、 "
_CLOSING_MARKS = ".!'\"’”"  # a name may end in one, as "Yahoo!" does
_BRACKETS = (("(", ")"), ("[", "]"), ("（", "）"), ("“", "”"))
_FEWEST_HITS, _MOST_SHARED, _MEMBER = 3, 0.3, 0.5  # of a form that mostly means something else
_READ_AS_NAME = 0.2


def appeal(ranked: RankedNames, row: int) -> float:
    """How readily a person would choose this spelling: the user's own, or a full and common one."""
    table, state = ranked.table, ranked.state
    text = table.names[row]
    name = parse_name(text, state.index.language)
    ends_in_label = table.phrases[row][-1] in {label.head for label in state.labels}
    padding = len(name.suffixes + name.titles) + 3 * ("'s" in name.words) + ends_in_label + 2 * ("," in text)
    termness = ranked.scores["termness"].item(row) if "termness" in ranked.scores else nan
    return float(
        ranked.confidence.item(row)
        + (row in state.given.verdicts)
        + _PER_WORD * min(len(name.words), 2)
        + _CLIPPED * (bool(name.acronym) or "." in text)
        + _PER_PADDING * padding
        + _WHOLE_PHRASE * (1.0 if isnan(termness) else termness)
        + _COMMON * log1p(table.hits.item(row) + table.log_hits.item(row))
    )


def ragged_rows(ranked: RankedNames, rows: Sequence[int]) -> set[int]:
    """Those that are another of these names with a stray mark, article or possessive, as "lemon)" is."""
    table, language = ranked.table, ranked.state.index.language
    hits = {row: table.hits.item(row) + table.log_hits.item(row) for row in rows}

    def is_ragged(row: int, other: int) -> bool:
        name, clean = table.names[row], table.names[other]
        if len(clean) >= len(name):
            return False
        if fold_name(name.strip(_STRAY_MARKS)) != fold_name(clean):
            has_article = is_same_name(name, clean, language) and name.endswith(f" {clean}")
            is_possessive = name.startswith(clean) and fold_word(name.removeprefix(clean)) in language.possessives
            return (has_article or is_possessive) and 2 * hits[row] <= hits[other]
        is_unbalanced = any(name.count(opening) != name.count(closing) for opening, closing in _BRACKETS)
        is_quoted = name[0] in _CLOSING_MARKS and name[1:].strip().startswith(clean) and 2 * hits[row] <= hits[other]
        is_closed = (
            name.strip(_CLOSING_MARKS + _STRAY_MARKS + "_").lower() == clean.lower() and 2 * hits[row] <= hits[other]
        )
        return is_unbalanced or is_quoted or is_closed or name != name.strip(_STRAY_MARKS)

    return {row for row in rows if any(is_ragged(row, other) for other in rows)}


def mostly_mean_otherwise(ranked: RankedNames, usage: Usage, aliases: Ints, names: Ints) -> Mask:
    """An alias that is commoner than its name, seldom in the same document, and not used as members are."""
    is_common = usage.hits[aliases] >= np.maximum(2 * usage.hits[names], _FEWEST_HITS)
    is_stray = usage.shared_documents(aliases, names) < _MOST_SHARED
    return np.asarray(is_common & is_stray & (ranked.confidence[aliases] < min(_MEMBER, ranked.boundary)))


def other_numbers(ranked: RankedNames, rows: Sequence[int]) -> dict[int, str]:
    """A common noun has one row for both numbers. Gives the other, where the detector has read that as a name too."""
    table, index, lexicon = ranked.table, ranked.state.index, ranked.state.index.lexicon
    nouns = np.array([row for row in rows if table.names[row][-1].islower()], np.int64)
    listed = lexicon.rows_of(table.keys[nouns])
    is_common = (listed >= 0) & (table.variants[nouns] & LOWER_CASE == LOWER_CASE)
    nouns, listed = nouns[is_common], listed[is_common]
    own = [describe(split_name(table.names[row], index.language)[-1], index.language)[1] for row in nouns.tolist()]
    mentions, owners = lexicon.mentions(listed)
    starts = lexicon.mention_starts[mentions].astype(np.int64)
    ends = starts + lexicon.lengths[listed][owners]
    last = index.main.traits(ends - 1)
    is_other = (has(last, t.PLURAL) != has(np.array(own, np.int64), t.PLURAL)[owners]) & ~has(last, t.CAPITAL)
    # A spelling that opens a sentence has a capital which is not its own.
    sureness = is_other * lexicon.mention_probabilities[mentions] / (1 + has(index.main.traits(starts), t.INITIAL))
    found = np.flatnonzero(sureness >= _READ_AS_NAME)
    found = found[best_by(owners[found], sureness[found])] if len(found) else found
    return dict(zip(nouns[owners[found]].tolist(), index.main.texts(starts[found], ends[found]), strict=True))
