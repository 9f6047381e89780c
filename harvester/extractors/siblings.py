"""Names that stand beside members, or under the class's name: in lists, columns, tag paths and "A, B and C"."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from harvester.arrays import (
    Floats,
    Ints,
    best_by,
    distinct,
    leading_bits,
    mask_of,
    mix,
    offsets_of,
    pair_keys,
    pick,
    sorted_set,
    spread,
    sum_by,
)
from harvester.extractors.base import Extractor, Proposal
from harvester.extractors.boundaries import weigh
from harvester.index import Index
from harvester.index.search import groups_within, term_items
from harvester.model.document import Layout, Role
from harvester.state import Display, Extent, Extractions, Family, Findings, Kind, State, Trust
from harvester.state.class_mentions import ClassMentions
from harvester.text.readings import EXACT, NATURAL, Readings

COORDINATION = Kind(
    "coordination",
    Family.SIBLINGS,
    quota=200,
    trust=Trust(named=0.0, agreed=0.92),
    display=Display(worth=1.5),
    extent=Extent.ONE_LIST,
    in_prose=True,
)
LIST = Kind(
    "list",
    Family.SIBLINGS,
    quota=200,
    trust=Trust(named=0.8, agreed=0.95),
    display=Display(siblings=True),
    extent=Extent.ONE_LIST,
)
BLOCKS = Kind(
    "blocks",
    Family.SIBLINGS,
    quota=120,
    trust=Trust(named=0.6, agreed=0.9, repeated=0),
    display=Display(siblings=True),
    extent=Extent.ACROSS_LISTS,
)
MENU = Kind("menu", quota=20, trust=Trust(named=0.3, agreed=0.7), display=Display(0.2, siblings=True), minor=True)
LINK = Kind("link", quota=40, display=Display(worth=0.2))

# Each kind's layouts, and how many of its items are read in a round.
_KINDS = {
    COORDINATION: ([Layout.COORDINATION], 8_000),
    LIST: ([Layout.LIST, Layout.COLUMN], 10_000),
    BLOCKS: ([Layout.PATH, Layout.LINES], 8_000),
    MENU: ([Layout.MENU], 1_300),
    LINK: ([Layout.LONE], 2_600),
}
_LAYOUT_NAMES = {
    Layout.LIST: "list",
    Layout.COLUMN: "column",
    Layout.PATH: "blocks",
    Layout.LINES: "rows",
    Layout.MENU: "menu",
}
_MEMBERS = 300
_ANCHOR_ITEMS, _MEMBER_ITEMS = 2000, 200  # the most groups that are followed for one name
_FEWEST_ITEMS, _ROUND_ITEMS = 50, 20_000  # the least for one name, and the most for all
_DOUBTFUL_READING = 0.4  # the weight of a member that is only one way to read an item
_CAPTION_REACH = 40  # passages from a caption to the first item of its group
_CAPTIONS, _CLASS_PAGES = 1500, 12  # of the class's name, after which and on which groups are sought
_DISTANT_CAPTION = 0.4  # the weight of one that does not directly introduce all of a group
_FEWEST_STATED = 3  # two items under a heading are as often its subsections
_SITE_POWER = -0.4  # on the number of groups that one site gives, since they are not independent


class SiblingGroups(Extractor):
    name = "siblings"
    kinds = tuple(_KINDS)

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._corpus = index.documents
        self._asked: set[int] = set()
        self._members: Ints = np.empty(0, np.int64)  # with the two below: a member, a group that holds it, how surely
        self._groups: Ints = np.empty(0, np.int64)
        self._sureness: Floats = np.empty(0)
        self._class_mentions: ClassMentions | None = None
        self._captioned: tuple[Ints, Floats] = np.empty(0, np.int64), np.empty(0)

    def propose(self, state: State) -> Proposal:
        corpus = self._corpus
        if not corpus.size("groups"):
            return Proposal()
        self._follow_members(state)
        if state.class_mentions and state.class_mentions is not self._class_mentions:
            self._class_mentions = state.class_mentions
            self._captioned = self._find_captioned(state.class_mentions)
        groups, copies = self._rank_groups(state)
        layouts, items = corpus.get("groups.layout", groups), corpus.get("groups.items", groups)
        kinds = [np.flatnonzero(mask_of(list(wanted), len(Layout))[layouts]) for wanted, _ in _KINDS.values()]
        kinds = [
            rows[np.cumsum(items[rows]) - items[rows] < budget]
            for rows, (_, budget) in zip(kinds, _KINDS.values(), strict=True)
        ]
        read = np.concatenate(kinds)
        found = self._read(state, groups[read])
        said = (
            self._match_captions(state.class_mentions, groups[read])
            if state.class_mentions
            else np.zeros((2, len(read)))
        )
        findings = []
        for kind, (first, last) in zip(
            _KINDS, pairwise(offsets_of(np.array(list(map(len, kinds)))).tolist()), strict=True
        ):
            own = found.where(np.arange(*np.searchsorted(found.patterns, [first, last])))
            rows, priors, relevance = (column[first:last] for column in (read, *said))
            findings.append(
                self._report(
                    state,
                    kind,
                    own._replace(patterns=own.patterns - first),
                    groups[rows],
                    copies[rows],
                    priors,
                    relevance,
                )
            )
        return Proposal(findings)

    def _rank_groups(self, state: State) -> tuple[Ints, Ints]:
        """The groups, the most promising first, and how many copies each has."""
        corpus = self._corpus
        weights = (state.beliefs.members + state.beliefs.anchors)[self._members] * self._sureness
        groups, _, same = distinct(np.append(self._groups, self._captioned[0]))
        mass = sum_by(same[: len(weights)], weights, len(groups))
        named = sum_by(same[len(weights) :], self._captioned[1], len(groups))
        promise = mass**1.5 / np.sqrt(corpus.get("groups.size", groups) + 2) + 2 * named**2

        # Copies of a list count once, and are taken in an order that does not depend on where they are stored.
        contents = corpus.get("groups.content", groups) + corpus.get("groups.layout", groups)
        copied = distinct(contents)
        alone = copied.counts.take(copied.numbers) == 1
        several = np.flatnonzero(~alone)
        starts = corpus.get("items.start", corpus.get("groups.first", groups[several]))
        ties = corpus.stable_ids(starts) ^ leading_bits(
            corpus.get("documents.name", corpus.document_at(starts)), 32
        ).view(np.uint64)
        order = np.append(several[np.argsort(ties)], np.flatnonzero(alone))
        chosen = order[best_by(copied.numbers[order], promise[order])]
        best = np.argsort(-promise[chosen], kind="stable")
        return groups[chosen[best]], copied.counts[best]

    def _follow_members(self, state: State) -> None:
        limit = _ANCHOR_ITEMS if state.plan.first else _MEMBER_ITEMS
        new = np.array([row for row in state.beliefs.leaders(_MEMBERS).tolist() if row not in self._asked], np.int64)
        self._asked.update(new.tolist())
        found = term_items(
            self._corpus, state.pool.keys[new], min(limit, max(_ROUND_ITEMS // max(len(new), 1), _FEWEST_ITEMS))
        )
        fits = self._corpus.get("items.fit", found.rows)
        groups = self._corpus.group_of(found.rows)
        sureness = np.where((fits == EXACT) | (fits == NATURAL), 1, _DOUBTFUL_READING)
        once = best_by(pair_keys(found.owners, groups), sureness)
        # Summing weights in order of member gives the same floats however groups are numbered.
        self._members = np.append(self._members, new[found.owners[once]])
        self._groups = np.append(self._groups, groups[once])
        self._sureness = np.append(self._sureness, sureness[once])

    def _find_captioned(self, class_mentions: ClassMentions) -> tuple[Ints, Floats]:
        """Groups just after the class's name, and all those of the pages that are most about it."""
        corpus = self._corpus
        roles = corpus.get("passages.role", class_mentions.head.passages)
        passages = np.append(
            class_mentions.whole.passages[:_CAPTIONS], class_mentions.head.passages[roles != Role.PROSE][:_CAPTIONS]
        )
        documents = corpus.get("passages.document", passages)
        page_ends = corpus.get("documents.first", documents) + corpus.get("documents.passages", documents)
        near = groups_within(corpus, passages, np.minimum(passages + _CAPTION_REACH, page_ends))
        caption = passages[near.owners]
        near_groups = near.rows[
            (corpus.get("groups.label", near.rows) == caption) | (corpus.get("groups.passage", near.rows) == caption)
        ]
        pages = class_mentions.best_documents(_CLASS_PAGES)
        firsts = corpus.get("documents.first", pages)
        groups = sorted_set(
            near_groups, groups_within(corpus, firsts, firsts + corpus.get("documents.passages", pages)).rows
        )
        priors, relevance = self._match_captions(class_mentions, groups)
        sizes = corpus.get("groups.size", groups)
        return groups, (priors + relevance / 2) * sizes / (sizes + 3)

    def _match_captions(self, class_mentions: ClassMentions, groups: Ints) -> tuple[Floats, Floats]:
        """How well each group's own caption names the class, and how much its page is about the class."""
        corpus = self._corpus
        passages = corpus.get("groups.passage", groups)
        heads, shares = class_mentions.match_passages(corpus.get("groups.label", groups))
        in_prose = np.flatnonzero(corpus.get("groups.layout", groups) == Layout.COORDINATION)
        starts = corpus.get("items.start", corpus.get("groups.first", groups[in_prose]))
        lead_heads, lead_shares = class_mentions.match(corpus.around(starts, starts, 10, 0))
        heads[in_prose] = np.maximum(_DISTANT_CAPTION * heads[in_prose], lead_heads)
        shares[in_prose] = np.maximum(shares[in_prose], lead_shares)
        section = class_mentions.match_passages(corpus.get("passages.heading", passages))[1]
        # A tag path may run on under other headings.
        last_items = corpus.get("groups.first", groups) + corpus.get("groups.items", groups) - 1
        last_passages = corpus.passage_at(corpus.get("items.start", last_items))
        heads[corpus.get("passages.heading", last_passages) != corpus.get("passages.heading", passages)] *= (
            _DISTANT_CAPTION
        )
        documents = corpus.get("passages.document", passages)
        title = pick(class_mentions.title_match, class_mentions.places_of(documents))
        priors = heads * np.maximum(shares, np.minimum(shares + (section + title) / 3, 1)) ** 2
        return priors, np.maximum(class_mentions.relevance_of(documents) / 3, section**2 / 2)

    def _read(self, state: State, groups: Ints) -> Extractions:
        corpus = self._corpus
        items, owners = spread(corpus.get("groups.first", groups), corpus.get("groups.items", groups))
        starts, lengths, fits = (
            corpus.get(f"items.{name}", items).astype(np.int64) for name in ("start", "length", "fit")
        )
        keys = corpus.span_keys(starts, starts + lengths)
        return weigh(state, corpus, Readings(owners, starts, lengths, fits), keys).distinct()

    def _report(
        self,
        state: State,
        kind: Kind,
        found: Extractions,
        groups: Ints,
        copies: Ints,
        priors: Floats,
        relevance: Floats,
    ) -> Findings:
        corpus = self._corpus
        documents = corpus.get("passages.document", corpus.get("groups.passage", groups))
        sites = corpus.get("documents.site", documents)
        hosts = distinct(np.where(sites > 0, sites, mix(documents)))
        captions = corpus.get("groups.label", groups)

        def describe(patterns: Ints) -> list[str]:
            if kind in (COORDINATION, LINK):
                return [""] * len(patterns)
            starts, ends = corpus.bounds(captions[patterns])
            layouts = corpus.get("groups.layout", groups[patterns]).tolist()
            headings = corpus.texts(np.maximum(starts, ends - 12), ends)
            return [f"{_LAYOUT_NAMES[layout]} under “{text}”" for layout, text in zip(layouts, headings, strict=True)]

        sizes = np.minimum(corpus.get("groups.size", groups), sum_by(found.patterns, found.shares, len(groups)))
        weights = hosts.counts[hosts.numbers] ** _SITE_POWER
        named = state.class_mentions.are_labels(captions) if state.class_mentions and kind is LIST else False
        outright = named & (sizes >= _FEWEST_STATED)
        measures = sizes, describe, priors, relevance, weights, copies, documents, outright, captions
        return Findings(kind, corpus, found, *measures, contents=corpus.get("groups.content", groups))
