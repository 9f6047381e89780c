"""Which page a mention of a name means (Bunescu and Paşca), learned from the corpus's own links."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Mask, best_by, mix, sum_by
from harvester.coref.dictionary import Links, NameDictionary, Page, name_key
from harvester.coref.pages import QUALIFIER, page_identifiers
from harvester.coref.sense_features import NOT_LISTED, Candidates, LinkEvidence
from harvester.index import Index
from harvester.learning.linear import choice_chances, fit_choices
from harvester.text.folding import fold_name

_TRAINING_LINKS = 4000  # links from which the weights are learned
_HELD_OUT = 5  # one document in so many gives those links, and the rest the evidence
# What the weights are drawn towards, and all there is to go by in a corpus with few links.
_USUAL_WEIGHTS = {
    "listed": 1.0,
    "share": 1.0,
    "context and article": 6.0,
    "context and links": 6.0,
    "context and categories": 2.0,
    "context and title": 2.0,
}
_PENALTY = 0.25  # on the squares of their distances from these
_PLAIN_LINK_WEIGHT = 4.0  # a link whose name has one sense is drawn so many times less often, and weighs so much more
_UNLIKELY = 0.15  # the chance of its own sense, below which a mention may mean another
_NO_SENSE = Page("", "")
_MENTIONS_AT_ONCE = 10_000


class Odds(NamedTuple):
    """A row for each page that a mention may mean. What its chances leave of one is for "not in the dictionary"."""

    mentions: Ints
    pages: Ints
    chances: Floats


class Senses:
    """Building this reads every link in the index, unless given a dictionary, and fits a ranker: keep it.

    A position is that of a token in `index.documents`. `links` limits what is learned from.
    """

    def __init__(self, index: Index, dictionary: NameDictionary | None = None, links: Links | None = None) -> None:
        self._index, self._corpus = index, index.documents
        self.dictionary = dictionary or NameDictionary(index)
        links = self.dictionary.links if links is None else links
        self.evidence = LinkEvidence(index, self.dictionary, links)
        self._weights = self._learn()

    def resolve(self, names: Sequence[str], positions: Ints) -> list[Page | None]:
        """The page that each mention means, or None for one that is not in the dictionary."""
        chosen = self.choose(self.odds(names, self._corpus.passage_at(positions)), len(names))
        return [None if page == NOT_LISTED else self.dictionary.pages[page] for page in chosen.tolist()]

    def other_senses(
        self, names: Sequence[str], owners: Ints, positions: Ints, trusted: Mask
    ) -> tuple[list[str | None], Mask]:
        """The identifier of what each name means in its `trusted` mentions, and the mentions that mean another thing.

        `owners` says which name stands at each position. A mention that is in doubt is not marked.
        """
        mentions, pages, chances = self.odds([names[n] for n in owners.tolist()], self._corpus.passage_at(positions))
        identifiers, senses = self._identify(names, owners[mentions], pages)
        mentions, senses, chances = (column[senses != NOT_LISTED] for column in (mentions, senses, chances))
        meant = np.full(len(names), NOT_LISTED)
        for name in np.unique(owners[mentions]).tolist():
            voting = trusted[mentions] & (owners[mentions] == name)
            votes = sum_by(senses[voting], chances[voting], len(identifiers))
            if voting.any() and votes.max() >= trusted[owners == name].sum() - votes.sum():
                meant[name] = votes.argmax()
        same = senses == meant[owners[mentions]]
        own, other = (sum_by(mentions, chances * rows, len(positions)) for rows in (same, ~same))
        found = [None if sense == NOT_LISTED else identifiers[sense] for sense in meant.tolist()]
        return found, (meant[owners] != NOT_LISTED) & (own < _UNLIKELY) & (other > 0.5)

    def _identify(self, names: Sequence[str], owners: Ints, pages: Ints) -> tuple[list[str], Ints]:
        """The distinct senses' identifiers, and the sense of each name's page. Redirects and copies are one sense.

        An aspect of a thing counts as the thing, or failing that as no sense, like an outside site with no title.
        """
        pairs, which = np.unique(np.column_stack([owners, pages]), axis=0, return_inverse=True)
        described = [(names[owner], self.dictionary.pages[page]) for owner, page in pairs.tolist()]
        plain = {name: page for name, page in described if fold_name(page.title) == fold_name(name)}
        meant = [plain.get(name, _NO_SENSE) if _is_aspect(page.title, name) else page for name, page in described]
        addresses = {fold_name(page.title): page.identifier for page in reversed(meant)}
        indexed = page_identifiers(self._index, [page.title for page in meant])
        identifiers = [found or addresses[fold_name(page.title)] for found, page in zip(indexed, meant, strict=True)]
        numbers = {identifier: number for number, identifier in enumerate(dict.fromkeys(identifiers))}
        senses = [numbers[each] if page.title else NOT_LISTED for each, page in zip(identifiers, meant, strict=True)]
        return list(numbers), np.array(senses, np.int64)[which.ravel()]

    def odds(self, names: Sequence[str], passages: Ints) -> Odds:
        """Where a document links the name to one page, that settles it for the whole document."""
        found = [Odds(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
        for start in range(0, len(names), _MENTIONS_AT_ONCE):
            part = slice(start, start + _MENTIONS_AT_ONCE)
            mentions, pages, features = self.evidence.candidates(names[part], passages[part])
            if features:
                scores = _inputs(features) @ np.array([self._weights.get(name, 0.0) for name in (*features, "listed")])
                found.append(Odds(mentions + start, pages, choice_chances(scores, mentions)))
        mentions, pages, chances = map(np.concatenate, zip(*found, strict=True))
        numbers = np.array([self.dictionary.names.get(name_key(name), -1) for name in names], np.int64)
        linked = self.evidence.is_linked(
            numbers[mentions], pages, self._corpus.get("passages.document", passages)[mentions]
        )
        settled = sum_by(mentions, linked, len(names))[mentions] == 1
        return Odds(mentions, pages, np.where(settled, linked, chances))

    @staticmethod
    def choose(odds: Odds, count: int) -> Ints:
        chosen, best = np.full(count, NOT_LISTED), best_by(odds.mentions, odds.chances)
        best = best[odds.chances[best] > 1 - sum_by(odds.mentions, odds.chances, count)[odds.mentions[best]]]
        chosen[odds.mentions[best]] = odds.pages[best]
        return chosen

    def _learn(self) -> dict[str, float]:
        """Hide the links of some documents, and fit the weights that best recover them from the rest."""
        links = self.evidence.links
        hidden = mix(self._corpus.get("documents.content", links.documents)) % np.uint64(_HELD_OUT) == 0
        rest, examples = self.evidence.without(hidden), links.where(hidden)
        # Most names have one sense and teach little, so ambiguous ones are drawn more often.
        weights = np.where(rest.sense_counts(examples.names) > 1, 1.0, _PLAIN_LINK_WEIGHT)
        draws = mix(self._corpus.get("passages.salt", examples.passages) + examples.names.astype(np.uint64)) * weights
        rows = np.flatnonzero(rest.sense_counts(examples.names) > 0)
        rows = rows[np.argsort(draws[rows], kind="stable")[:_TRAINING_LINKS]]
        examples = examples.where(rows)
        candidates = rest.candidates(
            [self.dictionary.spellings[name] for name in examples.names.tolist()], examples.passages
        )
        if not candidates.features:
            return _USUAL_WEIGHTS
        return _fit(candidates, candidates.pages == examples.pages[candidates.mentions], weights[rows])


def _is_aspect(title: str, name: str) -> bool:
    """Whether the page treats one side of the thing named, as `1998 Puma season` does and `Puma Motors` does not."""
    before, found, after = QUALIFIER.sub("", title).partition(name)
    return bool(found) and any(word.islower() for word in f"{before} {after}".split())


def _inputs(features: dict[str, Floats]) -> Floats:
    columns = list(features.values())
    return np.column_stack([*columns, np.ones(len(columns[0]))])


def _fit(candidates: Candidates, right: Mask, importance: Floats) -> dict[str, float]:
    """A conditional logit model, in which "not in the dictionary" scores zero. Each mention has an importance."""
    inputs, names = _inputs(candidates.features), [*candidates.features, "listed"]
    usual, mentions = np.array([_USUAL_WEIGHTS.get(name, 0.0) for name in names]), candidates.mentions
    importance = importance[: mentions.max() + 1]
    changes = fit_choices(
        inputs, mentions, right, penalty=_PENALTY, weights=importance, may_abstain=True, offsets=inputs @ usual
    )
    return dict(zip(names, (usual + changes).tolist(), strict=True))
