"""A wiki's rendered article, from its API or out of the skin of its site."""

from __future__ import annotations

from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from harvester.web.services.base import rows_at, value_at

_FURNITURE = ".mw-editsection, #toc, .printfooter"


class Article(NamedTuple):
    title: str
    html: str
    categories: list[str]


def from_api(data: dict[str, Any]) -> Article | None:
    title, text = value_at(data, "parse", "title"), value_at(data, "parse", "text")
    text = value_at(text, "*") or text  # old wikis know only the first format
    if not (isinstance(title, str) and isinstance(text, str)):
        return None
    shown = (row for row in rows_at(data, "parse", "categories") if "category" in row and not row.get("hidden"))
    return Article(title, text, [str(row["category"]).replace("_", " ") for row in shown])


def from_site(markup: str) -> Article | None:
    """Every skin keeps these ids, since gadgets depend on them."""
    tree = LexborHTMLParser(markup)
    for node in reversed(tree.css(_FURNITURE)):
        node.decompose()
    content = tree.css_first("#mw-content-text") or tree.body
    if content is None or not content.text().strip():
        return None
    heading = tree.css_first("#firstHeading") or tree.css_first("title")
    categories = [link.text() for link in tree.css("#mw-normal-catlinks li a")]
    return Article(heading.text().strip() if heading else "", content.html or "", categories)
