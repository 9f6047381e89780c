"""The names, figures, dates and phrases in some passages that might answer a question, and the signals of each."""

from __future__ import annotations

from functools import cache
from itertools import pairwise

import numpy as np

from harvester.arrays import Floats, Ints, Mask, max_by, offsets_of, spread, sum_by
from harvester.facts.passages import Passages
from harvester.facts.questions import Question, find, question_words
from harvester.facts.spans import among, value_from, window
from harvester.index.search import titled_documents, word_counts
from harvester.model.document import Role
from harvester.taggers.tagger import Tagger
from harvester.taggers.text import Block
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has, noun_phrases
from harvester.text.tokens import span_keys, to_phrase

_YEARS = range(1000, 2100)
_SENTENCE_GAP = 8  # the tokens that the end of a sentence counts as
_NEAR, _MIDDLING, _FAR = 3, 6, 12  # tokens over which the pull of a keyword fades
_LONGEST_DATE = 5  # tokens
_DEFINING_WORDS = 35  # at the start of a page
_LEAST_COVERED = 0.6  # of the weight of a question's words
FIGURES = ("year", "date", "count", "measure")
# The kinds of candidate that may answer each type of question. Other types take any name or phrase.
_FITTING = {"year": ("year",), "date": ("year", "date"), "count": ("figure", "year"), "measure": ("figure",)}
_WORDED = ("PER", "LOC", "ORG", "name", "phrase")
_CUES = ("agent", "naming", "locating")


@cache
def entity_tagger() -> Tagger:
    return Tagger.load("entities")


class Candidates:
    """Rows are mentions, at `starts` to `ends` in the passages' text. Only those of a fitting type are kept."""

    def __init__(self, question: Question, passages: Passages, language: Language, *, filtered: bool = True) -> None:
        self._question, self._passages, self._language = question, passages, language
        text = passages.text
        self._lists = {name: to_phrase(words, language) for name, words in question_words(language)["words"].items()}
        self._spellings = passages.corpus.spellings(text.positions)
        starts, ends, kinds = self._spans()
        # An answer must say something that the question does not.
        new = offsets_of(
            ~among(text.words, question.words) & ~passages.hits.any(axis=1) & ~has(text.traits, t.CONNECTOR)
        )
        kept = new[ends] > new[starts]
        if filtered:
            kept &= np.isin(kinds, _FITTING.get(question.type, _WORDED))
        self.starts, self.ends, self.kinds = starts[kept], ends[kept], kinds[kept]
        self.keys = span_keys(text.words, self.starts, self.ends - self.starts)

    def _spans(self) -> tuple[Ints, Ints, Ints]:
        text, corpus = self._passages.text, self._passages.corpus
        bits, before = text.traits, np.roll(text.traits, 1)
        number, month = has(bits, t.NUMBER), among(text.words, self._lists["months"]) & has(bits, t.CAPITAL)
        year = number & np.array([len(s) == 4 and s.isdecimal() and int(s) in _YEARS for s in self._spellings], bool)
        proper = has(bits, t.INSIDE) & has(bits, t.CAPITAL | t.LINKING) & ~month
        common = has(bits, t.INSIDE) & ~has(bits, t.CAPITAL | t.LINKING | t.VERB | t.WEAK | t.NUMBER)
        day = number & ~year & (np.roll(month, 1) | np.roll(month, -1))
        dated = month | day | (has(bits, t.SEPARATOR) & np.roll(day, 1) & np.roll(year, -1))
        dated |= year & np.roll(dated, 1)
        era = among(text.words, self._lists["eras"]) & has(before, t.NUMBER)
        year |= np.roll(era, -1)
        dated |= era | np.roll(era, -1) | (has(bits, t.SEPARATOR) & np.roll(day, 1) & np.roll(era, -2))

        figures = np.flatnonzero(number & ~year & ~day & ~has(before, t.NUMBER))
        figures -= has(bits[figures], t.GLUED) & among(text.words[figures - 1], to_phrase("$ £ €", self._language))
        begins, stops = value_from(corpus, text.positions[figures], self._language)
        figure_ends = np.minimum(figures + np.maximum(stops - begins, 1), text.starts[text.owners[figures] + 1] - 1)
        spelled, years = np.flatnonzero(among(text.words, self._lists["numbers"])), np.flatnonzero(year)
        spans = {
            "year": [(years, years + 1 + era[years + 1])],
            "date": [_runs(dated)],
            "figure": [(figures, figure_ends), (spelled, spelled + 1 + common[spelled + 1])],
            "name": [_runs(proper)],
            "phrase": [_runs(common)],
        }
        parts = [(*span, np.full(len(span[0]), kind, "U6")) for kind, found in spans.items() for span in found]
        starts, ends, kinds = map(np.concatenate, zip(*parts, strict=True))
        if self._question.type not in FIGURES:
            labels = self._entity_labels()[ends - 1]
            kinds = np.where((kinds == "name") & np.isin(labels, _WORDED), labels, kinds)
        return starts, ends, kinds

    def _entity_labels(self) -> Ints:
        edges = np.flatnonzero(np.diff(self._passages.sentences, prepend=-1, append=-2))
        bits, owners = self._passages.text.traits, self._passages.text.owners
        sentences = [(a, b - bool(bits[b - 1] & t.BREAK)) for a, b in pairwise(edges.tolist())]
        sentences = [(a, b) for a, b in sentences if b > a]
        blocks = [Block(self._spellings[a:b], document=int(owners[a])) for a, b in sentences]
        labels = np.full(len(bits), "", "U6")
        for (base, _), spans in zip(sentences, entity_tagger().label(blocks), strict=True):
            for span in spans:
                labels[base + span.start : base + span.end] = span.label
        return labels

    def _holds(self, tokens: Mask, before: int = 0, after: int = 0) -> Mask:
        counts = offsets_of(tokens)
        return np.asarray(
            counts[np.minimum(self.ends + after, len(tokens))] > counts[np.maximum(self.starts - before, 0)]
        )

    def signals(self) -> dict[str, Floats]:
        return {name: np.asarray(values, float) for name, values in (self._closeness() | self._suitability()).items()}

    def are_borne_out(self, signals: dict[str, Floats]) -> Mask:
        """Whether each mention stands with most of the question, and is more than the best of some poor candidates."""
        question, passages, bits = self._question, self._passages, self._passages.text.traits
        denies = among(passages.text.words, self._lists["denials"])
        is_denied = (sum_by(passages.sentences, denies, 0) > 0)[passages.sentences[self.starts]]
        is_covered = (signals["sentence and title"] >= _LEAST_COVERED) & (signals["rarest word"] > 0)
        is_echo = (signals["repeats the question"] > 0) & ~has(bits[self.ends - 1], t.CAPITAL | t.NUMBER)
        is_echo &= self.kinds == "phrase"
        return np.asarray(is_covered & ~is_denied & ~is_echo & question.is_specific)

    def _closeness(self) -> dict[str, Floats]:
        """How much of the question stands around each mention."""
        passages, starts, ends = self._passages, self.starts, self.ends
        text, weights, sentences = passages.text, passages.weights, passages.sentences
        owners = text.owners[starts]
        titled, distances = passages.titled[owners], np.full((len(starts), len(weights)), np.inf)
        in_sentence = np.zeros(distances.shape, bool)
        for keyword, hits in enumerate(passages.hits.T):
            at = np.append(np.flatnonzero(hits), -1)
            # The nearest on each side. A keyword within the mention, as in "Ulsta Mill", is no support for it.
            for nearest in at[np.searchsorted(at[:-1], starts) - 1], at[np.searchsorted(at[:-1], ends)]:
                apart = np.where(
                    (nearest >= 0) & (text.owners[nearest] == owners), sentences[nearest] - sentences[starts], np.inf
                )
                gaps = np.maximum(starts - nearest, nearest - ends + 1) + _SENTENCE_GAP * abs(apart)
                distances[:, keyword] = np.minimum(distances[:, keyword], gaps)
                in_sentence[:, keyword] |= apart == 0
        in_passage = np.isfinite(distances)
        same = np.unique(self.keys, return_inverse=True)[1]
        asked = set(pairwise(self._question.words))
        echoes = np.array([pair in asked for pair in pairwise([*text.words.tolist(), 0])], bool)
        echoes &= ~has(text.traits & np.roll(text.traits, -1), t.STOP)
        covered = (in_sentence | titled) @ weights
        roles = passages.corpus.get("passages.role", passages.rows)[owners]
        return {
            "sentence": in_sentence @ weights,
            "sentence and title": covered,
            "all words": covered > 0.999,
            "share of words": (in_sentence | titled).mean(axis=1),
            "passage and title": (in_passage | titled) @ weights,
            "rarest word": (in_passage | titled)[:, weights.argmax()],
            "mentions": np.log(np.bincount(same))[same],
            "title": titled @ weights,
            "named page": passages.named[owners],
            "rank": -np.log1p(owners) / 3,
            "near": np.exp(-distances / _NEAR) @ weights,
            "within reach": np.exp(-distances / _FAR) @ weights,
            "near the rest": (np.exp(-distances / _MIDDLING) * ~titled) @ weights / (~titled @ weights + 0.1),
            "word pairs": np.log1p(np.bincount(sentences, echoes)[sentences[starts]]),
            "prose": roles == Role.PROSE,
            "long sentence": np.log1p(np.bincount(sentences)[sentences[starts]]) / 3,
            "repeats the question": self._holds(passages.hits.sum(axis=1) > 0),
        }

    def _suitability(self) -> dict[str, Floats]:
        """How well each mention suits the type of answer."""
        question, passages, starts, ends = self._question, self._passages, self.starts, self.ends
        corpus, text, language = passages.corpus, passages.text, self._language
        documents = corpus.get("passages.document", passages.rows)[text.owners[starts]]
        opening = (corpus.get("documents.lead", documents) == passages.rows[text.owners[starts]]) & (
            starts - text.starts[text.owners[starts]] < _DEFINING_WORDS
        )
        focus = to_phrase(question.focus, language)[-1:]
        is_focus = among(text.words, focus)
        pages = titled_documents(corpus, self.keys)
        leads = corpus.get("passages.start", corpus.get("documents.lead", pages.rows))
        lead_words, lead_bits = window(corpus, leads, _DEFINING_WORDS)
        defined_as = (among(lead_words, focus) & ~has(lead_bits, t.PLURAL)).any(axis=1)
        tokens, mentions = spread(starts, ends - starts)
        rarity = max_by(mentions, -np.log(word_counts(corpus, text.words[tokens]) / corpus.size("tokens")), len(starts))
        bracketed = has(text.traits[starts], t.BRACKETED)
        lifespan = opening * bracketed * passages.named[text.owners[starts]]
        dashes = offsets_of(has(text.traits, t.DASH))
        second = dashes[starts] > dashes[np.maximum(starts - _LONGEST_DATE, 0)]
        born, died = (bool(find(question_words(language)[key], question.text)) for key in ("born", "died"))
        group = "figure" if question.type in FIGURES else question.type
        return {
            **{f"{question.type}: {kind}": self.kinds == kind for kind in _FITTING.get(question.type, _WORDED)},
            **{f"{group} after {name}": among(text.words[starts - 1], self._lists[name]) for name in _CUES},
            "holds the focus": self._holds(is_focus),
            "place that holds the focus": self._holds(is_focus) * (question.type == "place"),
            "beside the focus": self._holds(is_focus, 2, 2) & ~self._holds(is_focus),
            "defined as the focus": max_by(pages.owners, defined_as.astype(float), len(starts)),
            "has a page": np.isin(np.arange(len(starts)), pages.owners) * (group != "figure"),
            "is the page's subject": corpus.get("documents.subject", documents) == self.keys,
            "unit": self._holds(among(text.words, question.units), 0, 1) * (question.type == "measure"),
            "opening": opening,
            "bracketed": bracketed,
            "life span": lifespan * np.where(second, died, born),
            "rarity": rarity / 10 * (group != "figure"),
            "one word": (ends - starts == 1) * (group != "figure"),
            "opens a sentence": has(text.traits[starts], t.INITIAL) & (ends - starts == 1),
            "quoted": has(text.traits[starts - 1], t.QUOTE),
            "after a copula": has(text.traits[starts - 1] | text.traits[starts - 2], t.SINGULAR_VERB),
            "before a copula": has(text.traits[ends], t.SINGULAR_VERB),
        }


def _runs(tokens: Mask) -> tuple[Ints, Ints]:
    return noun_phrases(tokens * t.INSIDE)
