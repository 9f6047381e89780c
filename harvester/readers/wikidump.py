"""MediaWiki XML dumps: one document for each article, redirect and category page, as last revised."""

from __future__ import annotations

import re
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
from harvester.readers.wikitext import Wiki, leads_to_section, parse_wikitext
from harvester.readers.xmlstream import Element, finished_elements, release

_FILES, _CATEGORIES = "6", "14"
_ARTICLES = "0"
# A dump does not say which namespaces hold content. These are a wiki's own, and the odd ones among them are for talk.
_OWN_NAMESPACES = (range(100, 200, 2), range(3000, 10**8, 2))
_BACKSTAGE = re.compile(r"port[aá]i?l|портал|pro[jyg]e[ck]?t|проект|draft|brouillon|entwurf|bozza|черновик")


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
            if not _holds_content(namespace, wiki):
                others[f"in namespace {namespace}"] += 1
            else:
                yield partial(_read_page, element, text, date, part.source, wiki)
            text = ""
        release(element)
    yield from left_out(part.source, others)


def _holds_content(namespace: str, wiki: Wiki) -> bool:
    is_own = len(namespace) < 9 and namespace.isdecimal() and any(int(namespace) in own for own in _OWN_NAMESPACES)
    return namespace in (_ARTICLES, _CATEGORIES) or (is_own and namespace not in wiki.backstage)


def _describe(siteinfo: Element) -> Wiki:
    names = {name.get("key"): (name.text or "").casefold() for name in siteinfo.iterfind(".//{*}namespace")}
    usual = Wiki()
    base = siteinfo.findtext("{*}base", "")
    return Wiki(
        article_url=base[: max(base.rfind("/"), base.rfind("=")) + 1],
        file_prefixes=usual.file_prefixes | {names.get(_FILES) or "file"},
        category_prefixes=usual.category_prefixes | {names.get(_CATEGORIES) or "category"},
        backstage=frozenset(key for key, name in names.items() if key and _BACKSTAGE.search(name)),
    )


def _read_page(page: Element, text: str, date: str, file_source: str, wiki: Wiki) -> list[Document | Skipped]:
    title = page.findtext("{*}title", "")
    source = f"{file_source}#{title}"
    url = wiki.article_url + quote(title.replace(" ", "_"), safe="/:(),") if wiki.article_url else ""
    if (redirect := page.find("{*}redirect")) is not None and (target := redirect.get("title")):
        document = Document(source, url=url, redirect="" if leads_to_section(text) or "#" in target else target)
        document.add(title, Role.TITLE)
        return [document]
    if not text:
        return [Skipped(source, "its text is empty, deleted or not wikitext")]
    try:
        return [replace(parse_wikitext(text, source, title, wiki), url=url, fields=short_fields([("date", date)]))]
    except SourceError as error:
        return [Skipped(source, str(error))]
