"""Words that stand at a name without being part of it: amounts, units, titles and descriptions.

An amount is set outside its noun phrase, since "2 cups flour" never names anything. A title only might not belong, as
in "President Reagan" and "Mrs Doubtfire", so it stays inside and the phrase gets both readings.
"""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Mask
from harvester.text import traits as t
from harvester.text.language import METRIC_UNITS, Language, Prefix
from harvester.text.phrases import has, near

_SHORTEST_AGENT = 6  # letters
_MOST_UNITS = 3  # in a row, as in "2 x 400g tins"
_LONGEST_FIGURE = 5  # tokens, as in "1 1/2" or "2 - 3"


def prefix_of(form: str, language: Language) -> int:
    if form[0].isnumeric():
        return Prefix.AMOUNT if form.lstrip("0123456789.,-½¼¾") in language.units else Prefix.NONE
    prefix = language.prefixes.get(form.lower().removesuffix("."), Prefix.NONE)
    if not prefix and len(form) >= _SHORTEST_AGENT and form.endswith(language.agent_endings):
        return Prefix.AGENT
    return Prefix.NONE if prefix and form.isupper() and form.lower() in METRIC_UNITS else prefix  # "300 CL" is a model


def mark_prefixes(bits: Ints, prefixes: Ints) -> None:
    """Mark them as linking, in place."""
    at = np.flatnonzero(prefixes)
    kinds = prefixes[at]
    amounts = _amounts(bits, prefixes, at[(kinds >= Prefix.UNIT) & (kinds <= Prefix.AMOUNT)])
    bits[amounts] = bits[amounts] & ~t.INSIDE | t.LINKING

    first, second = (_is_name_word(near(bits, at, by)) for by in (1, 2))
    second |= has(near(bits, at, 2), t.LINKING)
    is_title = (kinds == Prefix.TITLE) | ((kinds == Prefix.TITLE_OF_FULL_NAME) & second)
    goes_on = np.isin(near(prefixes, at, 1), (Prefix.TITLE, Prefix.PART_OF_TITLE))
    # A common word between two names is outside both, unless it describes the second: "British caterer Compass".
    is_description = (kinds == Prefix.DESCRIPTION) | ((kinds == Prefix.AGENT) & ~has(bits[at], t.INSIDE | t.VERB))
    is_description &= ~has(bits[at], t.CAPITAL)
    bits[at[(is_title | is_description) & first & ~goes_on & ~has(bits[at], t.STOP)]] |= t.LINKING | t.INSIDE


def is_amount(bits: Ints) -> Mask:
    return np.asarray(bits & (t.LINKING | t.INSIDE) == t.LINKING)


def is_title(bits: Ints) -> Mask:
    """Other words that only link are connectors or punctuation."""
    return np.asarray(bits & (t.LINKING | t.INSIDE | t.CONNECTOR | t.PUNCTUATION) == t.LINKING | t.INSIDE)


def _is_name_word(bits: Ints) -> Mask:
    return np.asarray(bits & (t.CAPITAL | t.INSIDE) == t.CAPITAL | t.INSIDE)


def _amounts(bits: Ints, prefixes: Ints, at: Ints) -> Ints:
    """The tokens of "100ml", "1/2 tsp", "two large cups of" and "a pinch of", from where their units may be."""
    kinds, before, after = prefixes[at], near(bits, at, -1), near(bits, at, 1)
    has_of = after & (t.PREPOSITION | t.CONNECTOR) == t.PREPOSITION | t.CONNECTOR
    measured = np.where(has_of, near(bits, at, 2), after)
    is_measure = (kinds == Prefix.MEASURE) & (~has(measured, t.NOT_A_WORD) | np.isin(at + 1, at))
    is_unit = is_measure | (kinds == Prefix.UNIT)
    counted = is_unit & (has(before, t.NUMBER) | (near(prefixes, at, -1) == Prefix.FIGURE))
    uncounted = has(before, t.ARTICLE | t.BREAK) & is_measure & has_of & ~has(measured, t.CAPITAL)
    chosen = counted | uncounted | (kinds == Prefix.AMOUNT)
    for _ in range(_MOST_UNITS - 1):
        chosen |= is_measure & np.isin(at - 1 - has(before, t.CLOSING), at[chosen])
    units = at[chosen]
    dotted = has(after[chosen], t.FULL_STOP) & ~has(near(bits, units, 2), t.CAPITAL | t.NOT_A_WORD)  # "1 tsp. salt"
    parts, figures = [units, units[has_of[chosen] | dotted] + 1], at[counted] - 1
    for _ in range(_LONGEST_FIGURE):
        parts.append(figures)
        previous = near(bits, figures, -1)
        joins = has(previous, t.DASH) | (previous & (t.SEPARATOR | t.CONNECTOR) == t.SEPARATOR | t.CONNECTOR)
        figures = figures[has(previous, t.NUMBER) | (joins & has(near(bits, figures, -2), t.NUMBER))] - 1
    return np.concatenate(parts)
