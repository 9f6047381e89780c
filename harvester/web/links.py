"""Where a page or a sitemap leads."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from harvester.readers.html import decode_html
from harvester.web.messages import Answer
from harvester.web.options import SITEMAP_BYTES
from harvester.web.pages import markup_of
from harvester.web.urls import normalise

_MOST_LINKS = 50_000  # the sitemap protocol's own limit
_MOST_ELEMENTS = 60 * _MOST_LINKS  # an address may come with its translations and pictures
_NOFOLLOW = re.compile(r"\bnofollow\b|(?:^|,)\s*none\b", re.I)
_LONGEST_ANCHOR = 300


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]
    flaws: list[str]  # why some of it was not read


def page_links(answer: Answer) -> Iterator[tuple[str, str]]:
    """The address and anchor of each link that the page lets crawlers follow."""
    tree = LexborHTMLParser(markup_of(answer))
    directives = [node.attributes.get("content") or "" for node in tree.css('meta[name="robots" i]')]
    if any(map(_NOFOLLOW.search, [*directives, answer.headers.get("x-robots-tag", "")])):
        return
    declared = tree.css_first("base[href]")
    base = (declared and normalise(declared.attributes["href"] or "", answer.url)) or answer.url
    for node in tree.css("a[href], area[href], frame[src], iframe[src]")[:_MOST_LINKS]:
        attributes = node.attributes
        url = normalise(attributes.get("href") or attributes.get("src") or "", base)
        if url and not _NOFOLLOW.search(attributes.get("rel") or ""):
            anchor = node.text(separator=" ").strip() or attributes.get("title") or attributes.get("alt") or ""
            yield url, " ".join(anchor[:_LONGEST_ANCHOR].split())


def read_sitemap(answer: Answer) -> Sitemap:
    """Read a sitemap or an index of them, as XML or lines, gzipped or not, up to the first damage or limit."""
    body, found = answer.body, Sitemap([], [], [])
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(SITEMAP_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            return found._replace(flaws=["it is damaged or cut short"])
        if len(body) > SITEMAP_BYTES:
            found.flaws.append(f"it unpacks to more than the limit of {SITEMAP_BYTES:,} bytes")
    text = decode_html(body).lstrip()
    entries = _xml_entries(text) if text.startswith("<") else _text_entries(text)
    for kind, address in islice(entries, _MOST_LINKS):
        if address.strip() and (url := normalise(address, answer.url)):
            (found.sitemaps if kind == "sitemap" else found.pages).append(url)
    if next(entries, None) or text.count("<") - text.count("</") > _MOST_ELEMENTS:
        found.flaws.append(f"it has more than the limit of {_MOST_LINKS:,} addresses or {_MOST_ELEMENTS:,} elements")
    return found


def _text_entries(text: str) -> Iterator[tuple[str, str]]:
    return (("url", line[0]) for line in re.finditer(r"https?://[^\r\n]+", text))


def _xml_entries(text: str) -> Iterator[tuple[str, str]]:
    events = etree.iterparse(io.BytesIO(text.encode()), encoding="utf-8", resolve_entities=False, recover=True)
    with suppress(etree.XMLSyntaxError):
        for _, element in islice(events, _MOST_ELEMENTS):
            kind = str(element.tag).rpartition("}")[2]
            if kind in ("url", "sitemap"):
                yield kind, element.findtext("{*}loc") or ""
            if kind != "loc":
                element.clear()
