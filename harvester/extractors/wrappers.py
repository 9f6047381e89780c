"""SEAL's wrappers: the longest strings that bracket two or more seeds in a page's source, applied to that page."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from harvester.arrays import Ints, first_rows, mix, sum_by, tally, tally_pairs
from harvester.extractors.base import Extractor, Proposal
from harvester.index import Index
from harvester.index.search import Matches, hinted_documents
from harvester.model.harvest import Evidence
from harvester.state import Display, Extent, Extractions, Family, Findings, Kind, State, Trust
from harvester.state.findings import NOWHERE, Spelled
from harvester.text.folding import visible
from harvester.text.readings import LONGEST_NAME
from harvester.text.tokens import name_phrase, phrase_keys

_MEMBERS, _PAGES = 12, 8
_SEEDS = 4  # used on one page
_SIGHTINGS = 12  # of one seed on one page
_CONTEXT = 40  # characters
_WRAPPERS = 4  # kept from one page
_LONGEST_PAGE = 1_000_000
_MOST_PLACES = 2000  # a left context that is commoner on its page marks no list
_MOST_NAMES = 400  # from one wrapper
_LETTERS_BEFORE, _LETTERS_AFTER = re.compile(r"^\w{1,2}(?=[.,]?\s)"), re.compile(r"(?<=\s)\w{1,2}$")
_CLOSING_TAG = re.compile(r"</\w+>")
_LONGEST_NAME = 60  # characters
_NAME = re.compile(r'[^<>"\n=;{}|\[\]]+')


WRAPPER = Kind(
    "wrapper",
    Family.CONTEXTS,
    quota=40,
    trust=Trust(named=0.0, agreed=0.85, repeated=0),
    display=Display(worth=0.4, summarised=True),
    extent=Extent.ACROSS_LISTS,
)


class Wrapper(NamedTuple):
    left: str
    right: str

    def within_item(self) -> Wrapper:
        """Without the parts that belong to the items before and after, which the first and last items lack."""
        closed = list(_CLOSING_TAG.finditer(self.left))
        left = self.left[closed[-1].end() :] if closed and len(self.left) - closed[-1].end() > 5 else self.left
        end = _CLOSING_TAG.search(self.right)
        right = self.right[: end.end()] if end else self.right
        # Two contexts often share the last letter or two of a word by chance.
        return Wrapper(_LETTERS_BEFORE.sub("", left), _LETTERS_AFTER.sub("", right))

    def apply(self, markup: str) -> list[str]:
        """The distinct strings that it brackets. Brackets may overlap, so the right one is not consumed."""
        left, right = self
        names: dict[str, None] = {}
        start = markup.find(left)
        for _ in range(_MOST_PLACES):  # quicker than compiling a pattern that is used once
            if start < 0:
                return list(names)
            begin = start + len(left)
            end = markup.find(right, begin + 1, begin + _LONGEST_NAME + len(right))
            is_name = end >= 0 and _NAME.fullmatch(markup, begin, end)
            if is_name:
                names[markup[begin:end]] = None
            start = markup.find(left, end if is_name else start + 1)
        return []


def learn_wrappers(markup: str, seeds: Sequence[str]) -> list[Wrapper]:
    """The maximal pairs of contexts that bracket several seeds, those that bracket most first."""
    lowered = markup.lower()
    if len(lowered) != len(markup):  # İ grows when it is lowered, which would shift every offset
        lowered = markup.replace("İ", "I").lower()
    sightings = [
        (seed, markup[max(start - _CONTEXT, 0) : start][::-1], markup[end : end + _CONTEXT])
        for seed, name in enumerate(seeds)
        for start, end in islice(_find_name(lowered, name.replace("İ", "I").lower()), _SIGHTINGS)
    ]
    alike: dict[tuple[str, str], list[tuple[int, str, str]]] = defaultdict(list)
    for sighting in sightings:
        alike[sighting[1][:1], sighting[2][:1]].append(sighting)
    bracketed: dict[Wrapper, int] = {}
    for group in alike.values():
        shared = {(left, right): {seed} for seed, left, right in group}
        # Shorten each context to what it shares with another seed's, until no more seeds join.
        for _ in range(len(seeds) - 1):
            wider: dict[tuple[str, str], set[int]] = {}
            for (left, right), covered in islice(shared.items(), 30):
                options = [
                    (left[: Prefix.similarity(left, other_left)], right[: Prefix.similarity(right, other_right)], seed)
                    for seed, other_left, other_right in group
                    if seed not in covered
                ]
                if options:
                    new_left, new_right, seed = max(options, key=lambda option: len(option[0]) + len(option[1]))
                    wider.setdefault((new_left, new_right), set()).update(covered, [seed])
            shared = wider
            for (left, right), covered in shared.items():
                wrapper = Wrapper(left[::-1], right).within_item()
                # Contexts as short as ">" and "<" bracket everything.
                if all(wrapper) and len("".join(wrapper).strip('<>/"= \n')) > 1:
                    bracketed[wrapper] = len(covered)
    return sorted(bracketed, key=lambda wrapper: (-bracketed[wrapper], -len(wrapper.left + wrapper.right), wrapper))


def _find_name(text: str, name: str) -> Iterator[tuple[int, int]]:
    for spelling in dict.fromkeys([name, name.replace(" ", "_"), name.replace(" ", "-"), name.replace("&", "&amp;")]):
        start = text.find(spelling)
        while start >= 0:
            end = start + len(spelling)
            if not (_is_spaced_letter(text[start - 1 : start]) or _is_spaced_letter(text[end : end + 1])):
                yield start, end
            start = text.find(spelling, end)


def _is_spaced_letter(character: str) -> bool:
    return character.isalnum() and character < "\u0e00"


class Wrappers(Extractor):
    """Reads stored pages once a harvest: as soon as there are two names to bracket."""

    name = "wrappers"
    kinds = (WRAPPER,)

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._findings: list[Findings] = []

    def propose(self, state: State) -> Proposal:
        seeds = state.beliefs.leaders(_MEMBERS)
        if not self._findings and len(seeds) > 1 and state.index.documents.size("tokens"):
            self._findings = [self._extract(state, self._best_pages(state, seeds))]
        return Proposal(self._findings)

    def _best_pages(self, state: State, seeds: Ints) -> list[tuple[int, list[str]]]:
        pool, corpus = state.pool, state.index.documents
        owners, documents = pool.mention_column("documents", of=seeds)
        hinted = hinted_documents(corpus, pool.keys[seeds])
        holders, rows, _ = tally_pairs(np.append(documents, hinted.rows), np.append(owners, seeds[hinted.owners]))
        pages, counts = tally(holders)
        class_mentions = state.class_mentions
        scores = counts + (class_mentions.relevance_of(pages) / 3 if class_mentions else 0)
        contents = corpus.get("documents.content", pages)
        order = np.lexsort((corpus.get("documents.name", pages), mix(contents), -scores))
        order = order[first_rows(contents[order])]
        chosen = order[counts[order] > 1][:_PAGES]
        held = [set(rows[holders == pages[page]].tolist()) for page in chosen.tolist()]
        return [
            (int(pages[page]), [pool.names[row] for row in seeds.tolist() if row in own][:_SEEDS])
            for page, own in zip(chosen.tolist(), held, strict=True)
        ]

    def _extract(self, state: State, pages: list[tuple[int, list[str]]]) -> Findings:
        corpus = state.index.documents
        texts: list[str] = []
        documents: list[int] = []
        sighted: list[list[str]] = []
        wrappers: list[Wrapper] = []
        for document, seeds in pages:
            markup = corpus.markup(document)[:_LONGEST_PAGE]
            seen: set[frozenset[str]] = set()
            muted_slots = [slot for text in state.muted if (slot := set(_bracketed(text, markup)))]
            for wrapper in learn_wrappers(markup, seeds)[:_WRAPPERS]:
                text = " ".join(f"{wrapper.left}_{wrapper.right}".split())
                matches = _outside(muted_slots, wrapper.apply(markup))
                names = frozenset(name.lower() for name in matches)
                if 2 < len(names) <= _MOST_NAMES and names not in seen and text not in state.muted:
                    seen.add(names)
                    texts.append(text)
                    documents.append(document)
                    sighted.append(matches)
                    wrappers.append(wrapper)

        spelled = _as_names(state.index, [raw for matches in sighted for raw in matches])
        phrases = {raw: name.phrase for raw, name in spelled.items()}
        keys = dict(zip(phrases, phrase_keys(list(phrases.values())).tolist(), strict=True))
        rows = {(pattern, keys[raw]): raw for pattern, found in enumerate(sighted) for raw in found if raw in keys}
        patterns = np.array([pattern for pattern, _ in rows], np.int64)
        found = Extractions(
            patterns,
            np.array([key for _, key in rows], np.uint64),
            np.full(len(rows), NOWHERE),
            np.zeros_like(patterns),
            np.ones(len(rows)),
        )

        markup_of = cache(corpus.markup)

        def quote(pattern: int, key: int) -> Evidence:
            (left, right), name, markup = wrappers[pattern], rows[pattern, key], markup_of(documents[pattern])
            start = markup.index(left + name + right) + len(left)
            begin = max(start - _CONTEXT, 0)
            text = markup[begin : start + len(name) + _CONTEXT]
            return Evidence(
                corpus.source(documents[pattern]),
                text,
                WRAPPER.name,
                start - begin,
                start - begin + len(name),
                texts[pattern],
            )

        pages_of = np.array(documents, np.int64)
        class_mentions = state.class_mentions
        return Findings(
            WRAPPER,
            corpus,
            found,
            sum_by(patterns, None, len(texts)),
            texts,
            relevance=class_mentions.relevance_of(pages_of) / 3 if class_mentions else 0.0,
            weights=np.array([1 / documents.count(document) for document in documents]),
            documents=pages_of,
            spelled={keys[raw]: spelled[raw] for raw in reversed(phrases)},
            quote=lambda some: list(map(quote, some.patterns.tolist(), some.keys.tolist())),
        )


def bracketed_anywhere(index: Index, text: str) -> list[str]:
    """The names in a wrapper's slot, on every indexed page. `text` is the wrapper as it is shown."""
    pages = map(index.documents.markup, range(index.documents.size("documents")))
    raws = [raw for markup in pages for raw in _bracketed(text, markup)]
    return sorted({each.name for each in _as_names(index, raws).values()})


def _bracketed(text: str, markup: str) -> list[str]:
    """A wrapper is shown with its white space collapsed, and its contexts may hold underscores of their own."""
    if not all(part in markup for part in re.split(r"[_\s]", text)):
        return []
    markup = " ".join(markup.split())
    readings = (Wrapper(text[:at], text[at + 1 :]) for at in range(1, len(text) - 1) if text[at] == "_")
    return max((wrapper.apply(markup) for wrapper in readings), key=len, default=[])


def _outside(slots: Sequence[set[str]], matches: list[str]) -> list[str]:
    """A wrapper that reaches into a muted slot by other contexts gets nothing from it."""
    for slot in slots:
        shared = slot.intersection(matches)
        if 2 * len(shared) >= min(len(slot), len(matches)):
            matches = [name for name in matches if name not in shared]
    return matches


def _as_names(index: Index, raws: Sequence[str]) -> dict[str, Spelled]:
    """Those of some bracketed strings that can be names."""
    cleaned = {raw: " ".join(visible(html.unescape(raw)).split()) for raw in dict.fromkeys(raws)}
    # An underscore stands for a space, as in a link to a wiki page, unless the text itself has it.
    joined = [raw for raw, name in cleaned.items() if "_" in name]
    in_text = Matches(index.documents, [name_phrase(cleaned[raw], index.language) for raw in joined]).counts.any(axis=1)
    cleaned |= {
        raw: cleaned[raw].replace("_", " ").strip() for raw in compress(joined, np.logical_not(in_text).tolist())
    }
    spelled = {raw: Spelled(name, name_phrase(name, index.language)) for raw, name in cleaned.items() if _is_name(name)}
    return {raw: name for raw, name in spelled.items() if 0 < len(name.phrase) <= LONGEST_NAME}


def _is_name(text: str) -> bool:
    """Not a number, a path, or a run of several names."""
    return any(map(str.isalpha, text)) and not any(mark in text for mark in (",", "/", "%", "(", ")", ": ", "、"))
