"""Finds the sentences that say what something is."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, spread, top
from harvester.facts.questions import question_words
from harvester.facts.results import Value
from harvester.facts.spans import among, leading, stands_at, traits_at, window
from harvester.facts.subjects import Subjects
from harvester.index import Index
from harvester.index.quoting import quote_spans
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import Phrase, to_phrase

_LONGEST_ASIDE = 40  # tokens between a term and its verb
_OPENING = 4  # tokens
_LONGEST = 45  # tokens of a definition
# Confidence in a sentence anywhere, and what it gains by a following article and by opening the term's own page.
_ANYWHERE, _ARTICLE, _OWN_PAGE = 0.15, 0.35, 0.45


def find_definitions(index: Index, term: str, count: int) -> list[Value]:
    """Sentences that begin "X is", or "X (an aside) is", and the opening of the page about X."""
    corpus, language = index.documents, index.language
    subjects = Subjects(index, [[term]])
    found = subjects.mentions
    before = traits_at(corpus, found.starts - 1)
    found = found.where(
        has(traits_at(corpus, found.starts), t.INITIAL) | (has(before, t.ARTICLE) & has(before, t.INITIAL))
    )
    verbs = found.ends + leading(has(window(corpus, found.ends, _LONGEST_ASIDE)[1], t.BRACKETED))

    # On its own page the term may be spelled out or followed by other names, so the first verb is taken.
    leads = _openings(subjects, to_phrase(term, language))
    first, last = corpus.bounds(leads)
    on_page = spread(first, np.minimum(last - first, _LONGEST_ASIDE * 2))[0]
    verbs = np.concatenate([on_page[~has(traits_at(corpus, on_page), t.BRACKETED)], verbs])
    lengths = np.zeros(len(verbs), np.int64)
    for verb in question_words(language)["defining_verbs"]:
        phrase = to_phrase(verb, language)
        lengths[stands_at(corpus, phrase, verbs)] = len(phrase)
    starts = (verbs + lengths)[lengths > 0]
    starts = starts[np.unique(corpus.passage_at(starts), return_index=True)[1]]
    starts = starts[np.argsort(corpus.stable_ids(starts))]

    bits = window(corpus, starts, _LONGEST)[1]
    ends = starts + leading(~has(bits, t.BREAK) & ~(has(bits, t.FULL_STOP) & ~has(bits, t.LINKING)))
    passages = corpus.passage_at(starts)
    is_lead = passages == np.intersect1d(passages, leads).min(initial=corpus.size("passages"))
    confidence = _ANYWHERE + _ARTICLE * has(bits[:, 0], t.ARTICLE) + _OWN_PAGE * is_lead
    confidence *= is_lead | np.isin(passages, corpus.passage_at(found.starts))
    rows = top(confidence * (ends > starts + 1) * ~has(bits[:, 0], t.NEGATOR), count)
    quotes = quote_spans(corpus, starts[rows], ends[rows], "definition", [""] * len(rows))
    values: dict[str, Value] = {}
    for quote, sure in zip(quotes, confidence[rows].tolist(), strict=True):
        text = quote.text[quote.start : quote.end]
        values.setdefault(text, Value(text, round(sure, 4), (quote,)))
    return list(values.values())


def _openings(subjects: Subjects, term: Phrase) -> Ints:
    """The paragraphs of the term's page that begin with a word of it. Captions and notices may come before."""
    corpus, pages = subjects.corpus, subjects.pages
    firsts = corpus.passage_at(pages.starts)
    passages = spread(firsts, corpus.passage_at(pages.ends - 1) + 1 - firsts)[0]
    passages = passages[corpus.get("passages.role", passages) == Role.PROSE]
    words, bits = window(corpus, corpus.get("passages.start", passages), _OPENING)
    return np.asarray(passages[(among(words, term) & ~has(bits, t.STOP)).any(axis=1)])
