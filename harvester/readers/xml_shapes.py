"""XML as HTML. Its shape tells prose, lists and tables apart, and a few usual names help."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape, unescape
from itertools import groupby

from harvester.readers.xmlstream import Element


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# As DocBook, TEI, JATS, DITA and feeds have them.
_HEADINGS = _names("title head heading headline article-title articletitle")
_PARAGRAPHS = _names("p para simpara paragraph abstracttext")
_ITEMS = _names("li item listitem list-item")
_ROWS = _names("tr row")
_DIVISIONS = _names("front body back text content chapter part section sec sect1 div abstract appendix list table")
BLOCKS = _HEADINGS | _PARAGRAPHS | _ITEMS | _DIVISIONS | _names("ul ol itemizedlist orderedlist note footnote br")
_UNREAD = _names("script style")
_HTML_WITHIN = re.compile(r"</(?:p|div|a|li|b|i|em|strong|span|td|h\d)>|<br ?/?>")
LONGEST_VALUE = 200


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def is_mixed(element: Element) -> bool:
    """Whether it has text of its own, so that its children are parts of a sentence."""
    return bool((element.text or "").strip()) or any(
        (child.tail or "").strip() or not local_name(child) for child in element
    )


def text_of(element: Element) -> str:
    return "".join(map(str, element.itertext())).strip() if len(element) else (element.text or "").strip()


def long_attributes(element: Element) -> list[str]:
    return [value for value in map(str, element.values()) if len(value) > LONGEST_VALUE and " " in value]


def _written(text: str) -> str:
    """Feeds and dumps carry HTML as text."""
    return text if _HTML_WITHIN.search(text) else escape(text, quote=False)


def to_html(element: Element, depth: int) -> str:
    name = local_name(element)
    if name in _UNREAD:
        return ""
    html = "".join(f"<div>{_written(value)}</div>" for value in long_attributes(element))
    if len(element) and not is_mixed(element) and name not in _PARAGRAPHS:
        return html + children_html(list(element), depth + 1)
    tag = f"h{min(max(depth, 1), 6)}" if name in _HEADINGS else "div"
    return f"{html}<{tag}>{inner}</{tag}>\n" if (inner := _inline(element, depth)).strip() else html


def _inline(element: Element, depth: int) -> str:
    html = [_written(element.text or "")]
    for child in element:
        if not (name := local_name(child)):
            html.append(escape(_entity(child)))
        elif name in BLOCKS | _UNREAD:
            html.append(to_html(child, depth + 1) or "<br>")
        else:
            tag = name if name in ("sup", "sub") else "i"
            html.append(f"<{tag}>{_inline(child, depth)}</{tag}>")
        html.append(escape(child.tail or "", quote=False))
    return "".join(html)


def _entity(reference: Element) -> str:
    """Entities are not resolved, but most are HTML's, or short names that the file itself declares."""
    written = reference.text or ""
    own = _own_entities(reference.getroottree().getroot()).get(written, written)
    return "" if "&" in own and unescape(own) == own else unescape(own)


@lru_cache(maxsize=1)
def _own_entities(root: Element) -> dict[str, str]:
    declared = root.getroottree().docinfo.internalDTD
    entities = declared.iterentities() if declared else ()  # type: ignore[attr-defined]  # stale stubs
    return {f"&{entity.name};": entity.content for entity in entities if 0 < len(entity.content or "") <= LONGEST_VALUE}


def children_html(children: list[Element], depth: int) -> str:
    html = []
    for name, run in groupby(children, key=local_name):
        alike = list(run)
        if (len(alike) > 1 or name in _ROWS) and (table := _table(alike)):
            html.append(table)
            continue
        written = [to_html(element, depth) for element in alike]
        are_names = name not in BLOCKS and all(len(inner) <= LONGEST_VALUE for inner in written)
        if len(alike) > 1 and (name in _ITEMS or are_names):
            written = ["<ul>", *(f"<li>{inner}</li>" for inner in written), "</ul>\n"]
        html += written
    return "".join(html)


def _table(rows: list[Element]) -> str:
    """Rows of cells, or records of a few short values each. "" for anything else."""
    if local_name(rows[0]) in _ROWS and len({local_name(cell) for cell in rows[-1]} - {"th"}) == 1 < len(rows[-1]):
        cells = ([("th" if local_name(cell) == "th" else "td", _inline(cell, 0)) for cell in row] for row in rows)
        return _table_html(["".join(f"<{tag}>{inner}</{tag}>" for tag, inner in row) for row in cells])
    if local_name(rows[0]) in BLOCKS - {"item"} or any(is_mixed(row) for row in rows):
        return ""
    records = [_short_values(row) for row in rows]
    header = list(dict.fromkeys(name for record in records for name in record))
    if not all(records) or len(header) * len(rows) > 10 * sum(map(len, records)):  # too unlike to share columns
        return ""
    body = ("".join(f"<td>{record.get(name, '')}</td>" for name in header) for record in records)
    return _table_html(["".join(f"<th>{escape(name)}</th>" for name in header), *body])


def _short_values(record: Element) -> dict[str, str]:
    """Empty if the record holds prose or deeper structure."""
    values = {str(name).rpartition("}")[2]: escape(str(value)) for name, value in record.items()}
    for child in record:
        if local_name(child) in values or local_name(child) in _PARAGRAPHS or (len(child) and not is_mixed(child)):
            return {}
        values[local_name(child)] = _inline(child, 0)
    return values if all(len(value) <= LONGEST_VALUE for value in values.values()) else {}


def _table_html(rows: list[str]) -> str:
    return "<table>" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>\n"
