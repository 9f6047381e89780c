"""MediaWiki XML dumps: one document for each article, redirect and category page, as last revised."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from harvester.model.document import Document, Role, Skipped
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.embedded import left_out
from harvester.readers.fields import short_fields
from harvester.readers.options import ReadOptions
from harvester.readers.shares import Deferred
from harvester.readers.wikitext import Wiki, parse_wikitext
from harvester.readers.xmlstream import Element, finished_elements, release

_FILES, _CATEGORIES = "6", "14"
_ARTICLES = "0"
_FIRST_CUSTOM = 3000  # from here on, namespaces are a wiki's own, and even ones hold content


def read(part: Part, options: ReadOptions) -> Iterator[Deferred | Skipped]:
    wiki, text, date = Wiki(), "", ""
    others: Counter[str] = Counter()
    for element in finished_elements(part.stream, "{*}siteinfo", "{*}revision", "{*}page"):
        if element.tag.endswith("siteinfo"):
            wiki = _describe(element)
        elif element.tag.endswith("revision"):
            is_wikitext = element.findtext("{*}model", "wikitext") == "wikitext"
            text = element.findtext("{*}text", "") if is_wikitext else ""
            date = element.findtext("{*}timestamp", "")
        else:
            namespace = element.findtext("{*}ns", _ARTICLES)
            if not _holds_content(namespace):
                others[f"in namespace {namespace}"] += 1
            else:
                yield partial(_read_page, element, text, date, part.source, wiki)
            text = ""
        release(element)
    yield from left_out(part.source, others)


def _holds_content(namespace: str) -> bool:
    is_custom = len(namespace) < 9 and namespace.isdecimal() and int(namespace) >= _FIRST_CUSTOM
    return namespace in (_ARTICLES, _CATEGORIES) or (is_custom and int(namespace) % 2 == 0)


def _describe(siteinfo: Element) -> Wiki:
    names = {name.get("key"): (name.text or "").casefold() for name in siteinfo.iterfind(".//{*}namespace")}
    usual = Wiki()
    base = siteinfo.findtext("{*}base", "")
    return Wiki(
        article_url=base[: max(base.rfind("/"), base.rfind("=")) + 1],
        file_prefixes=usual.file_prefixes | {names.get(_FILES) or "file"},
        category_prefixes=usual.category_prefixes | {names.get(_CATEGORIES) or "category"},
    )


def _read_page(page: Element, text: str, date: str, file_source: str, wiki: Wiki) -> list[Document | Skipped]:
    title = page.findtext("{*}title", "")
    source = f"{file_source}#{title}"
    url = wiki.article_url + quote(title.replace(" ", "_"), safe="/:(),") if wiki.article_url else ""
    if (redirect := page.find("{*}redirect")) is not None and (target := redirect.get("title")):
        document = Document(source, url=url, redirect=target)
        document.add(title, Role.TITLE)
        return [document]
    if not text:
        return [Skipped(source, "its text is empty, deleted or not wikitext")]
    try:
        return [replace(parse_wikitext(text, source, title, wiki), url=url, fields=short_fields([("date", date)]))]
    except SourceError as error:
        return [Skipped(source, str(error))]
