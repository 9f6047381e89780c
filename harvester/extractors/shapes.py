"""Names that are built like the members: on a word that several share, with a shared ending, or around a member."""

from __future__ import annotations

from collections import Counter

import numpy as np

from harvester.arrays import Ints, distinct, sum_by, top
from harvester.index.search import Matches, word_counts, words_ending
from harvester.inquiry.boundaries import weigh_excerpts
from harvester.inquiry.findings import Findings, GatheredSources, Yield, join_yields
from harvester.inquiry.state import Inquiry
from harvester.text.phrases import noun_phrases
from harvester.text.readings import any_part
from harvester.text.tokens import span_keys

_WORDS, _ENDINGS = 6, 3  # new ones in a round
_HITS = 400
_ENDING_LETTERS = 4
_MOST_ALIKE = 600  # words with one ending; more, and it is grammar, not a family of names


class Shapes:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._corpus = inquiry, inquiry.index.main
        self._tried: set[int | str] = set()
        self._expanded: set[int] = set()
        self._shapes = GatheredSources("shape", self._corpus, inquiry.muted)
        self._longer: list[Yield] = []

    def propose(self) -> list[Findings]:
        members = self._inquiry.leaders(150)
        self._share_words(members)
        self._share_endings(members)
        self._expand(members[:40])
        longer, names = join_yields(self._longer), self._inquiry.pool.names
        return [
            self._shapes.findings(),
            Findings(
                "longer form",
                self._corpus,
                longer,
                sum_by(longer.sources, longer.shares, len(names)),
                lambda rows: [f"_ holds “{names[row]}”" for row in rows.tolist()],
                priors=self._inquiry.members * 0.3,
            ),
        ]

    def _share_words(self, members: Ints) -> None:
        inquiry = self._inquiry
        votes: Counter[int] = Counter()
        for row in members.tolist():
            if len(phrase := inquiry.pool.phrases[row]) > 1:
                votes.update(dict.fromkeys({phrase[0], phrase[-1], phrase[len(phrase) // 2]}, inquiry.members[row]))
        votes.update({word: 1 for label in inquiry.labels for word in (label.head, *label.modifiers[-1:])})
        words = np.array(sorted(votes.keys() - self._tried), np.uint64)
        support = np.array([votes[word] for word in words.tolist()])
        chosen = words[top((support > 0.8) * support / np.log(word_counts(self._corpus, words) + 10), _WORDS)].tolist()
        self._tried.update(chosen)
        hits = Matches(self._corpus, [(word,) for word in chosen]).sample(_HITS)
        _, firsts, sources = distinct(hits.owners)
        found = self._enclosing(hits.rows, hits.rows + 1)
        texts = [f"_ holds “{word}”" for word in self._corpus.spellings(hits.rows[firsts])]
        # A name recurs, and a chance run of words does not.
        names = distinct(found.keys)
        shares = found.shares * (1 - 0.5 ** names.counts[names.numbers])
        self._shapes.add(found._replace(sources=sources[found.sources], shares=shares), texts)

    def _share_endings(self, members: Ints) -> None:
        inquiry = self._inquiry
        votes: Counter[str] = Counter()
        for row in members.tolist():
            name = inquiry.pool.names[row]
            if len(name) > _ENDING_LETTERS + 2 and name.isalpha():
                votes[name[-_ENDING_LETTERS:]] += inquiry.members[row]
        common = sorted(
            (-weight, ending) for ending, weight in votes.items() if weight > 1.2 and ending not in self._tried
        )
        for _, ending in common[:_ENDINGS]:
            self._tried.add(ending)
            words = words_ending(self._corpus, ending)
            if len(words) <= _MOST_ALIKE:
                hits = Matches(self._corpus, [(word,) for word in words.tolist()]).sample(1)
                ones = np.ones(len(hits.rows), np.int64)
                keys = span_keys(words, hits.owners, ones)
                self._shapes.add(Yield(ones - 1, keys, hits.rows, ones, ones.astype(float)), [f"_ ends in “{ending}”"])

    def _expand(self, members: Ints) -> None:
        """A seed may be the short form of the name that lists use."""
        pool, is_log = self._inquiry.pool, self._corpus is self._inquiry.index.queries
        new = np.array([row for row in members.tolist() if row not in self._expanded], np.int64)
        if len(new):
            self._expanded.update(new.tolist())
            owners, starts = pool.mention_column("starts", log=is_log, of=new)
            found = self._enclosing(starts, pool.mention_column("ends", log=is_log, of=new)[1])
            found = found._replace(sources=owners[found.sources])
            names = distinct(found.keys)
            often = names.counts[names.numbers] >= np.maximum(2, 0.05 * sum_by(owners, None, len(pool))[found.sources])
            self._longer.append(found.where(often).distinct())

    def _enclosing(self, starts: Ints, ends: Ints) -> Yield:
        """Readings that hold each span and something more, owned by the span."""
        text = self._corpus.around(starts, ends, 5, 5)
        begins, stops = noun_phrases(text.traits)
        spans = text.owners[begins]
        around = (text.positions[begins] <= starts[spans]) & (text.positions[stops] >= ends[spans])
        readings = any_part(text.traits, begins[around], stops[around]).owned_by(spans[around])
        first, owners = text.positions[readings.starts], readings.owners
        holds = (
            (first <= starts[owners])
            & (first + readings.lengths >= ends[owners])
            & (readings.lengths > (ends - starts)[owners])
        )
        return weigh_excerpts(self._inquiry, self._corpus, text, readings.where(holds))
