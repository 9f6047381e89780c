"""HTML to a Document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from harvester.model.document import Document, Role, Skipped
from harvester.readers.containers import Part
from harvester.readers.decoding import without_broken_words
from harvester.readers.fields import short_fields
from harvester.readers.html_walk import Walk
from harvester.readers.limits import check_lines, read_whole
from harvester.readers.nesting import check_nesting
from harvester.readers.options import ReadOptions
from harvester.readers.plain import parse_plain

_OPENS_AS_HTML = re.compile(r"\s*<(?:!doctype html|html|body|article|section|div|p|h[1-6]|[ou]l|table)[\s>]", re.I)
# As in e-books. An HTML parser would take the rest of the page for the content of these.
_SELF_CLOSED = re.compile(r"<(title|script|style|iframe|textarea)(\s[^<>]*)?/>")
_META_FIELDS = {
    **dict.fromkeys(("date", "dc.date", "dcterms.date", "article:published_time", "datepublished", "pubdate"), "date"),
    **dict.fromkeys(("author", "dc.creator"), "author"),
    "article:section": "section",
}


def read(part: Part, options: ReadOptions) -> Iterator[Document | Skipped]:
    declared = f"text/html; charset={options.encoding}" if options.encoding else None
    markup, flaws = decode_page(read_whole(part.stream), declared, part.source)
    yield parse_html(_SELF_CLOSED.sub(r"<\1\2></\1>", markup) if _is_xhtml(markup) else markup, part.source)
    yield from flaws


def _is_xhtml(markup: str) -> bool:
    return "http://www.w3.org/1999/xhtml" in markup[:1000]


def decode_page(body: bytes, content_type: str | None, source: str) -> tuple[str, list[Skipped]]:
    """A page's markup less the words that do not decode, and a line for the report if there are any."""
    encoding, markup = html_to_unicode(content_type, body)
    is_broken = "\ufffd" in markup and markup.count("\ufffd") > body.count("\ufffd".encode())
    reason = f"some words do not fit its charset ({encoding}) and were left out; the rest was read"
    return without_broken_words(markup), [Skipped(source, reason)] if is_broken else []


def decode_html(body: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, body)[1]


def parse_html(markup: str, source: str, url: str = "") -> Document:
    check_nesting(markup)
    tree = LexborHTMLParser(markup)
    document = Document(source, url=url, markup=markup)
    if not url and (canonical := tree.css_first('link[rel="canonical"]')):
        document.url = canonical.attributes.get("href") or ""
    if (title := tree.css_first("head > title")) and (text := title.text().strip()):
        document.add(text, Role.TITLE)
    if tree.head:
        stated = ((_META_FIELDS.get(_meta_name(meta.attributes)), meta) for meta in tree.head.css("meta[content]"))
        document.fields = short_fields((name, meta.attributes["content"] or "") for name, meta in stated if name)
    if tree.body:
        Walk(document).run(tree.body)
    return document


def _meta_name(attributes: dict[str, str | None]) -> str:
    return (attributes.get("name") or attributes.get("property") or attributes.get("itemprop") or "").lower()


def parse_fragment(html: str, source: str, title: str = "", *, markup: str) -> Document:
    """Read HTML that another format was turned into. With no title given, an opening `<h1>` is the title."""
    document = parse_html(f"<!doctype html><title>{escape(title)}</title><body>{html}", source)
    document.markup = markup
    if not title and html.startswith("<h1>") and document.passages:
        document.passages[0] = document.passages[0]._replace(role=Role.TITLE)
    return document


def parse_text(text: str, source: str, title: str = "") -> Document:
    """Read a string that may be plain text or HTML."""
    if not _OPENS_AS_HTML.match(text):
        return parse_plain(check_lines(text), source, title)
    return parse_fragment(text, source, title, markup=text) if title else parse_html(text, source)
