"""The attributes that depend on where a token stands: its other mentions in the document, and the layout."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from harvester.arrays import Ints, Keys, Mask, locate, mix, offsets_of, rank_in_run, run_starts, sum_by
from harvester.sequence.observations import ABSENT, EDGE, Observations, conjoin, number_values, text_values
from harvester.taggers.text import Gap, Text


def mention_attributes(text: Text, seen: Observations) -> dict[str, Keys]:
    """What a document says elsewhere of a capitalised word: "Smith" is a person if "Mr John Smith" came before."""
    word, sequences = seen.values("word"), text.sequences
    capital, lower = _is(seen, "case", "capital", "upper", "letter"), _is(seen, "case", "lower")
    headline = (sum_by(sequences, lower, len(text.starts)) == 0)[sequences]
    opening = run_starts(sequences)
    firsts, lasts = _runs(run_starts(sequences, capital))

    tokens = np.flatnonzero(capital)
    keys = word + mix(text.documents)
    telling = ~(headline | opening)[tokens]
    # Each word's mentions, the fullest first.
    order = np.lexsort((~telling, (firsts - lasts)[tokens] * ~headline[tokens], keys[tokens]))
    tokens, telling = tokens[order], telling[order]
    begins = run_starts(keys[tokens])
    best, last = _runs(begins)
    rows = np.arange(len(tokens))
    fullest, other = (
        tokens[np.where(begins, np.minimum(rows + 1, last), best)],
        tokens[np.where(rows < last, rows + 1, best)],
    )

    def elsewhere(values: Keys) -> Keys:
        placed = np.full(len(word), ABSENT)
        placed[tokens] = np.where(best < last, values, ABSENT)
        return placed

    kind = "cluster2" if "cluster2" in seen.by_form else "suffix2"
    before, after, kinds = seen.values("word@-1"), seen.values("word@1"), seen.values(kind)
    also_lower = locate(np.sort(keys[lower]), keys[tokens]) >= 0
    usage = np.full(len(word), -1)
    usage[tokens] = also_lower + 2 * (sum_by(best, telling, len(tokens))[best] > 0)
    place = np.minimum(fullest - firsts[fullest], 2) * 3 + np.minimum(lasts[fullest] - fullest, 2)
    return {
        "headline": number_values(headline + 2 * opening),
        "usage": number_values(usage),
        "run_first": np.where(capital, word[firsts], ABSENT),
        "run_last": np.where(capital, word[lasts], ABSENT),
        "run_before": np.where(capital, before[firsts], ABSENT),
        "run_after": np.where(capital, after[lasts], ABSENT),
        "sentence_start": np.where(capital, word[text.starts[sequences]], ABSENT),
        "document_start": np.where(capital, word[_runs(run_starts(text.documents))[0]], ABSENT),
        "full_place": elsewhere(number_values(place)),
        "full_first": elsewhere(word[firsts[fullest]]),
        "full_last": elsewhere(word[lasts[fullest]]),
        "full_first_kind": elsewhere(conjoin(kinds[firsts[fullest]], number_values(np.sign(lasts - firsts)[fullest]))),
        "full_last_kind": elsewhere(conjoin(kinds[lasts[fullest]], number_values(np.sign(lasts - firsts)[fullest]))),
        "full_before": elsewhere(before[firsts[fullest]]),
        "full_after": elsewhere(after[lasts[fullest]]),
        "other_before": elsewhere(before[firsts[other]]),
        "other_after": elsewhere(after[lasts[other]]),
    }


def layout_attributes(text: Text, seen: Observations, listed: Mapping[str, Ints]) -> dict[str, Keys]:
    """Where a token stands in its block, line and clause, and what these begin with, end with and hold.

    `listed` has, for each lexicon, a number for each token that is negative outside its names.
    """
    word, outline, sequences = seen.values("word"), seen.values("outline"), text.sequences
    opening = run_starts(sequences)
    new_line = opening | (text.gaps >= Gap.LINE)
    closes = _is(seen, "word", ".", ",", ";", ":", '"', "”", ")") & (np.roll(text.gaps, -1) != Gap.NONE)
    closes &= ~(np.roll(_is(seen, "case", "letter"), 1) & _is(seen, "word", "."))

    def so_far(marked: Mask) -> Ints:
        totals = offsets_of(marked)
        return np.asarray(totals[:-1] - totals[text.starts[sequences]])

    attributes = {
        "gap": number_values(np.where(opening, Gap.PARAGRAPH, text.gaps)),
        "tenth": number_values(10 * rank_in_run(sequences) // np.diff(text.starts)[sequences]),
        "enclosed": number_values(
            so_far(_is(seen, "word", '"', "“", "”")) % 2 + 2 * (so_far(_is(seen, "word", "(", ")")) % 2)
        ),
    }
    lower, number, at_sign = _is(seen, "case", "lower"), _is(seen, "case", "number"), _is(seen, "word", "@")
    stops = closes & _is(seen, "word", ".", '"', "”")
    for name, places in listed.items():
        attributes[f"{name}_passed"] = number_values(np.minimum(so_far(places >= 0), 1) - 1)
    units = {"line": new_line, "sentence": new_line | np.roll(stops, 1), "clause": new_line | np.roll(closes, 1)}
    for unit, begins in units.items():
        (firsts, lasts), owners = _runs(begins), np.cumsum(begins) - 1
        sizes, finals = lasts - firsts + 1, np.maximum(lasts - closes[lasts], firsts)
        lowers, numbers, ats = (sum_by(owners, marked, 0)[owners] for marked in (lower, number, at_sign))
        attributes |= {
            f"{unit}_number": number_values(np.minimum(so_far(begins) + begins, 12)),
            f"{unit}_size": number_values(np.log2(sizes**2) // 1),
            f"{unit}_mix": number_values(np.ceil(3 * lowers / sizes) + 4 * np.minimum(numbers, 2) + 12 * (ats > 0)),
            f"{unit}_first": word[firsts],
            f"{unit}_second": word[np.minimum(firsts + 1, lasts)],
            f"{unit}_last": word[finals],
            f"{unit}_ends": conjoin(outline[firsts], outline[finals]),
            f"{unit}_above": np.where(opening[firsts], EDGE, word[firsts[firsts - 1]]),
            f"{unit}_below": seen.values("word@1")[lasts],
        }
        for name, places in listed.items():
            attributes[f"{name}_{unit}"] = number_values(np.minimum(sum_by(owners, places >= 0, 0), 1)[owners] - 1)
    return attributes


def _is(seen: Observations, attribute: str, *values: str) -> Mask:
    return np.asarray(np.isin(seen.by_form[attribute], text_values(values))[seen.forms])


def _runs(begins: Mask) -> tuple[Ints, Ints]:
    """For each row, the first and last row of its run."""
    edges, owners = np.append(np.flatnonzero(begins), len(begins)), np.cumsum(begins) - 1
    return edges[owners], edges[owners + 1] - 1
