"""Every name of every page, from titles, redirects, disambiguation pages and the anchors of links."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote, urljoin

import numpy as np

from harvester.arrays import Ints
from harvester.coref.pages import MOST_REDIRECTS, QUALIFIER, lists_senses, openings_of, titles_of
from harvester.index import Index
from harvester.index.search import Matches
from harvester.model.document import Role
from harvester.text.folding import fold_name
from harvester.text.tokens import to_phrase

_ADDRESS = re.compile(r"(?:https?:)?//([^/?]*)(.*)", re.DOTALL)
_NO_PAGE = re.compile(r"^(?:mailto|javascript|tel|data):|[?&]action=")
_WIKI_PATH = re.compile(r"^(?:/wiki/|(?:\.\.?/)+(?:A/)?|(?!/))(.+?)(?:\.html?)?$", re.DOTALL)
_CAPITALISED_SHARE = 0.75
_LONGEST_ANCHOR = 100


@dataclass(slots=True)
class Page:
    title: str
    identifier: str  # its address, or else its source or title
    document: int = -1  # where it is in the index
    categories: list[str] = field(default_factory=list)


class Links(NamedTuple):
    names: Ints
    pages: Ints
    documents: Ints
    passages: Ints

    def where(self, rows: Ints) -> Links:
        return Links(*(column[rows] for column in self))


def name_key(name: str) -> str:
    """Case counts in the first letter alone."""
    return ("^" if name[:1].isupper() else "") + fold_name(name)


class NameDictionary:
    """Reads each document's links once. Given `documents`, it knows the others only as targets of links."""

    def __init__(self, index: Index, documents: Ints | None = None) -> None:
        self._index, corpus = index, index.documents
        self.pages: list[Page] = []
        self.names: dict[str, int] = {}  # a number for each key
        self.spellings: list[str] = []
        self._by_address: dict[str, int] = {}
        self._by_title: dict[tuple[str, str], int] = {}
        self._titled: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._redirects: dict[int, int] = {}
        self._lists: set[int] = set()
        read = np.arange(corpus.size("documents")) if documents is None else documents
        # By content, so that the order in which files were indexed does not matter.
        order = read[np.lexsort((corpus.get("documents.name", read), corpus.get("documents.content", read)))]
        sent_on = self._read_pages(order)
        self._redirects = {page: self._page_at(base, target.replace(" ", "_")) for page, base, target in sent_on}
        for page, described in enumerate(self.pages[: len(order)]):
            if page not in self._lists and (sense := self._followed(page)) >= 0:
                self._add_title(described.title, sense)
        self.links = self._read_links(order)

    def titled(self, name: str) -> list[int]:
        """The pages that a title, a redirect or a disambiguation page gives this name."""
        entries = self._titled.get(fold_name(name), ())
        return [page for title, page in entries if name[:1].isupper() or not self.is_proper(title)]

    def is_proper(self, title: str) -> bool:
        """Bunescu and Paşca's tests, for wikis capitalise every title."""
        words = [word for word in title.split() if word.lower() not in self._index.language.word_traits]
        if len(words) > 1:
            return all(not word[0].islower() for word in words)
        if sum(map(str.isupper, title)) > 1:
            return True
        counts = Matches(self._index.documents, [to_phrase(title, self._index.language)]).counts[0]
        return bool(counts[1::2].sum() >= _CAPITALISED_SHARE * counts.sum())

    def _number(self, anchor: str) -> int:
        if (number := self.names.setdefault(name_key(anchor), len(self.names))) == len(self.spellings):
            self.spellings.append(anchor)
        return number

    def _add_title(self, title: str, page: int) -> None:
        if name := QUALIFIER.sub("", title):
            self._titled[fold_name(name)].append((name, page))

    def _read_pages(self, documents: Ints) -> list[tuple[int, str, str]]:
        """Returns each redirect, its address and its target."""
        corpus, redirects = self._index.documents, []
        described = zip(
            documents.tolist(), titles_of(self._index, documents), openings_of(self._index, documents), strict=True
        )
        for page, (document, title, opening) in enumerate(described):
            about = corpus.about(document)
            address = about.get("url") or corpus.source(document)
            self.pages.append(Page(title, address, document, about.get("categories", [])))
            self._by_address.setdefault(_without_scheme(address), page)
            if title:
                self._by_title.setdefault((_host(address), title), page)
            if "redirect" in about:
                redirects.append((page, address, about["redirect"]))
            elif lists_senses(self._index, title, opening, about):
                self._lists.add(page)
        return redirects

    def _read_links(self, documents: Ints) -> Links:
        corpus, rows = self._index.documents, []
        number = cache(self._number)
        page_at = cache(lambda base, target: self._followed(self._page_at(base, target)))
        firsts, counts = (corpus.get(f"documents.{column}", documents).tolist() for column in ("first", "passages"))
        for page, (document, first, count) in enumerate(zip(documents.tolist(), firsts, counts, strict=True)):
            links, address = corpus.about(document).get("links", ()), self.pages[page].identifier
            roles = corpus.get("passages.role", np.arange(first, first + count)).tolist() if links else []
            listed = set()
            for passage, anchor, target in links:
                if not target or roles[passage] == Role.MENU or not 0 < len(anchor) <= _LONGEST_ANCHOR:
                    continue
                if (sense := page_at("" if target.startswith(("//", "http://", "https://")) else address, target)) < 0:
                    continue
                rows.append((number(anchor), sense, document, first + passage))
                if page in self._lists and roles[passage] == Role.ITEM and passage not in listed:
                    listed.add(passage)
                    self._add_title(self.pages[page].title, sense)
        return Links(*np.array(rows, np.int64).reshape(-1, 4).T)

    def _page_at(self, base: str, target: str) -> int:
        """The page that a link leads to, or -1. One that is not indexed is added."""
        target = target.partition("#")[0]
        if not target or _NO_PAGE.search(target):
            return -1
        outside = _ADDRESS.fullmatch(target)
        host, path = outside.groups() if outside else (_host(base), target)
        try:
            address = target if outside else urljoin(base, path if path[0] in "/?" else f"./{path}")
        except ValueError:
            return -1
        if (key := _without_scheme(address)) in self._by_address:
            return self._by_address[key]
        title = unquote(named[1]).replace("_", " ") if (named := _WIKI_PATH.match(path)) else ""
        # A saved page often has no address, and then its title is all there is to go by.
        for known in ((host, title), ("", title)):
            if known in self._by_title:
                return self._by_title[known]
        self._by_address[key] = len(self.pages)
        self.pages.append(
            Page(title, f"https:{address}" if address.startswith("//") else address if host else title or address)
        )
        return len(self.pages) - 1

    def _followed(self, page: int) -> int:
        """Past redirects. A disambiguation page is no sense."""
        for _ in range(MOST_REDIRECTS):
            page = self._redirects.get(page, page)
        return -1 if page in self._redirects or page in self._lists else page


def _host(address: str) -> str:
    return match[1] if (match := _ADDRESS.fullmatch(address)) else ""


def _without_scheme(address: str) -> str:
    return unquote("".join(match.groups()) if (match := _ADDRESS.fullmatch(address)) else address).rstrip("/")
