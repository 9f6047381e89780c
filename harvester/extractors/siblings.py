"""Names that stand beside members, or under the class's name: in lists, columns, tag paths and "A, B and C"."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from harvester.arrays import Floats, Ints, best_by, distinct, mask_of, mix, offsets_of, pick, sorted_set, spread, sum_by
from harvester.index.search import groups_within, term_items
from harvester.inquiry.boundaries import weigh
from harvester.inquiry.findings import Findings, Yield
from harvester.inquiry.state import Inquiry
from harvester.inquiry.topic import Topic
from harvester.model.document import Layout, Role
from harvester.text.readings import EXACT, NATURAL, Readings

# Each kind of finding: its layouts, and how many items are read in a round.
_KINDS = {
    "coordination": ([Layout.COORDINATION], 8_000),
    "list": ([Layout.LIST, Layout.COLUMN], 10_000),
    "blocks": ([Layout.PATH, Layout.LINES], 8_000),
    "menu": ([Layout.MENU], 1_300),
    "link": ([Layout.LONE], 2_600),
}
_LAYOUT_NAMES = {
    Layout.LIST: "list",
    Layout.COLUMN: "column",
    Layout.PATH: "blocks",
    Layout.LINES: "rows",
    Layout.MENU: "menu",
}
_ANCHOR_ITEMS, _MEMBER_ITEMS = 2000, 200
_LABEL_REACH = 40  # passages from a label to the first item of its group


class SiblingGroups:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._corpus = inquiry.index.documents
        self._asked: set[int] = set()
        self._members: Ints = np.empty(0, np.int64)  # with the two below: a member, a group that holds it, how surely
        self._groups: Ints = np.empty(0, np.int64)
        self._sureness: Floats = np.empty(0)
        self._topic: Topic | None = None
        self._labelled: tuple[Ints, Floats] = np.empty(0, np.int64), np.empty(0)

    def propose(self) -> list[Findings]:
        inquiry, corpus = self._inquiry, self._corpus
        if not corpus.size("groups"):
            return []
        self._follow_members()
        if inquiry.topic and inquiry.topic is not self._topic:
            self._topic = inquiry.topic
            self._labelled = self._find_labelled(inquiry.topic)
        groups, copies = self._rank_groups()
        layouts, items = corpus.get("groups.layout", groups), corpus.get("groups.items", groups)
        kinds = [np.flatnonzero(mask_of(list(wanted), len(Layout))[layouts]) for wanted, _ in _KINDS.values()]
        kinds = [
            rows[np.cumsum(items[rows]) - items[rows] < budget]
            for rows, (_, budget) in zip(kinds, _KINDS.values(), strict=True)
        ]
        read = np.concatenate(kinds)
        found = self._read(groups[read])
        said = self._match_labels(inquiry.topic, groups[read]) if inquiry.topic else np.zeros((2, len(read)))
        findings = []
        for kind, (first, last) in zip(
            _KINDS, pairwise(offsets_of(np.array(list(map(len, kinds)))).tolist()), strict=True
        ):
            own = found.where(np.arange(*np.searchsorted(found.sources, [first, last])))
            rows, priors, topics = (column[first:last] for column in (read, *said))
            findings.append(
                self._report(
                    kind, own._replace(sources=own.sources - first), groups[rows], copies[rows], priors, topics
                )
            )
        return findings

    def _rank_groups(self) -> tuple[Ints, Ints]:
        """The groups, the most promising first, and how many copies each has."""
        inquiry, corpus = self._inquiry, self._corpus
        weights = (inquiry.members + inquiry.anchors)[self._members] * self._sureness
        groups, _, same = distinct(np.append(self._groups, self._labelled[0]))
        mass = sum_by(same[: len(weights)], weights, len(groups))
        named = sum_by(same[len(weights) :], self._labelled[1], len(groups))
        promise = mass**1.5 / np.sqrt(corpus.get("groups.size", groups) + 2) + 2 * named**2

        # Copies of a list count once, and are taken in an order that does not depend on where they are stored.
        contents = corpus.get("groups.content", groups) + corpus.get("groups.layout", groups)
        copied = distinct(contents)
        alone = copied.counts.take(copied.numbers) == 1
        several = np.flatnonzero(~alone)
        starts = corpus.get("items.start", corpus.get("groups.first", groups[several]))
        ties = corpus.stable_ids(starts) ^ corpus.get("documents.name", corpus.document_at(starts)) >> np.uint64(32)
        order = np.append(several[np.argsort(ties)], np.flatnonzero(alone))
        chosen = order[best_by(copied.numbers[order], promise[order])]
        best = np.argsort(-promise[chosen], kind="stable")
        return groups[chosen[best]], copied.counts[best]

    def _follow_members(self) -> None:
        inquiry = self._inquiry
        limit = _ANCHOR_ITEMS if inquiry.round == 1 else _MEMBER_ITEMS
        new = np.array([row for row in inquiry.leaders(300).tolist() if row not in self._asked], np.int64)
        self._asked.update(new.tolist())
        found = term_items(self._corpus, inquiry.pool.keys[new], min(limit, max(20_000 // max(len(new), 1), 50)))
        fits = self._corpus.get("items.fit", found.rows)
        groups, sureness = (
            self._corpus.group_of(found.rows),
            np.where((fits == EXACT) | (fits == NATURAL), 1, 0.4),
        )
        once = best_by(found.owners << 32 | groups, sureness)
        # Summing weights in order of member gives the same floats however groups are numbered.
        self._members = np.append(self._members, new[found.owners[once]])
        self._groups = np.append(self._groups, groups[once])
        self._sureness = np.append(self._sureness, sureness[once])

    def _find_labelled(self, topic: Topic) -> tuple[Ints, Floats]:
        """Groups just after the class's name, and all those of the pages that are most about it."""
        corpus = self._corpus
        roles = corpus.get("passages.role", topic.head.passages)
        passages = np.append(topic.whole.passages[:1500], topic.head.passages[roles != Role.PROSE][:1500])
        documents = corpus.get("passages.document", passages)
        page_ends = corpus.get("documents.first", documents) + corpus.get("documents.passages", documents)
        near = groups_within(corpus, passages, np.minimum(passages + _LABEL_REACH, page_ends))
        label = passages[near.owners]
        near_groups = near.rows[
            (corpus.get("groups.label", near.rows) == label) | (corpus.get("groups.passage", near.rows) == label)
        ]
        pages = topic.best_documents(12)
        firsts = corpus.get("documents.first", pages)
        groups = sorted_set(
            near_groups, groups_within(corpus, firsts, firsts + corpus.get("documents.passages", pages)).rows
        )
        priors, topics = self._match_labels(topic, groups)
        sizes = corpus.get("groups.size", groups)
        return groups, (priors + topics / 2) * sizes / (sizes + 3)

    def _match_labels(self, topic: Topic, groups: Ints) -> tuple[Floats, Floats]:
        """How well each group's own label names the class, and how much its page is about the class."""
        corpus = self._corpus
        passages = corpus.get("groups.passage", groups)
        heads, shares = topic.match_passages(corpus.get("groups.label", groups))
        in_prose = np.flatnonzero(corpus.get("groups.layout", groups) == Layout.COORDINATION)
        starts = corpus.get("items.start", corpus.get("groups.first", groups[in_prose]))
        lead_heads, lead_shares = topic.match(corpus.around(starts, starts, 10, 0))
        heads[in_prose] = np.maximum(0.4 * heads[in_prose], lead_heads)
        shares[in_prose] = np.maximum(shares[in_prose], lead_shares)
        section = topic.match_passages(corpus.get("passages.heading", passages))[1]
        # A tag path may run on under other headings.
        last_items = corpus.get("groups.first", groups) + corpus.get("groups.items", groups) - 1
        last_passages = corpus.passage_at(corpus.get("items.start", last_items))
        heads[corpus.get("passages.heading", last_passages) != corpus.get("passages.heading", passages)] *= 0.4
        documents = corpus.get("passages.document", passages)
        title = pick(topic.title_match, topic.places_of(documents))
        priors = heads * np.maximum(shares, np.minimum(shares + (section + title) / 3, 1)) ** 2
        return priors, np.maximum(topic.relevance_of(documents) / 3, section**2 / 2)

    def _read(self, groups: Ints) -> Yield:
        corpus = self._corpus
        items, owners = spread(corpus.get("groups.first", groups), corpus.get("groups.items", groups))
        starts, lengths, fits = (
            corpus.get(f"items.{name}", items).astype(np.int64) for name in ("start", "length", "fit")
        )
        keys = corpus.span_keys(starts, starts + lengths)
        return weigh(self._inquiry, corpus, Readings(owners, starts, lengths, fits), keys).distinct()

    def _report(self, kind: str, found: Yield, groups: Ints, copies: Ints, priors: Floats, topics: Floats) -> Findings:
        corpus = self._corpus
        documents = corpus.get("passages.document", corpus.get("groups.passage", groups))
        sites = corpus.get("documents.site", documents)
        hosts = distinct(np.where(sites > 0, sites, mix(documents)))
        labels = corpus.get("groups.label", groups)

        def describe(sources: Ints) -> list[str]:
            if kind in ("coordination", "link"):
                return [""] * len(sources)
            starts, ends = corpus.bounds(labels[sources])
            layouts = corpus.get("groups.layout", groups[sources]).tolist()
            headings = corpus.texts(np.maximum(starts, ends - 12), ends)
            return [f"{_LAYOUT_NAMES[layout]} under “{text}”" for layout, text in zip(layouts, headings, strict=True)]

        sizes = np.minimum(corpus.get("groups.size", groups), sum_by(found.sources, found.shares, len(groups)))
        weights = hosts.counts[hosts.numbers] ** -0.4
        return Findings(kind, corpus, found, sizes, describe, priors, topics, weights, copies, documents, labels)
