"""HTML to a Document: blocks of text, lists, tables, links and repeated tag paths."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from harvester.model.document import NO_PASSAGE, Document, Layout, Link, Passage, Role, Siblings
from harvester.readers.containers import Part
from harvester.readers.grid import GridBuilder
from harvester.readers.limits import check_lines, read_whole
from harvester.readers.nesting import check_nesting
from harvester.readers.options import ReadOptions
from harvester.readers.plain import parse_plain

PAGE_TAG = "harvester-page"  # with a `number`: where a new page starts in HTML made from a PDF

_UNREAD = ["script", "style", "svg", "noscript", "template", "iframe", "math", "rt", "head"]
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_LISTS = frozenset({"ul", "ol", "dl", "select", "menu", "datalist"})
_ITEMS = frozenset({"li", "dt", "dd", "option"})
_MARKED = frozenset({"a", "b", "strong", "i", "em", "code", "cite"})
_INLINE = _MARKED | frozenset(
    [
        "span",
        "sup",
        "sub",
        "small",
        "big",
        "u",
        "s",
        "font",
        "abbr",
        "acronym",
        "tt",
        "kbd",
        "var",
        "samp",
        "q",
        "mark",
        "time",
        "data",
        "wbr",
        "nobr",
        "bdi",
        "bdo",
        "ins",
        "del",
        "dfn",
        "ruby",
        "img",
        "picture",
        "source",
        "strike",
    ]
)
_MENUS = frozenset({"nav", "footer"})
_MENU_CLASS = re.compile(r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|footer|breadcrumbs?|toc)(?:$|[\s_-])", re.I)
_NAMING_ATTRIBUTES = frozenset({"alt", "title", "class", "id", "value", "name", "aria-label"})
_FOOTNOTE = re.compile(r"\s*(?:\[[^\]]{1,24}\]|[*†‡§]+|\(\w{1,2}\))+\s*")
_HIDDEN = re.compile(r"display:\s*none")
_OPENS_AS_HTML = re.compile(r"\s*<(?:!doctype html|html|body|article|section|div|p|h[1-6]|[ou]l|table)[\s>]", re.I)
_LONGEST_NAME = 60
_LONGEST_SIBLING = 160


def read(part: Part, options: ReadOptions) -> Iterator[Document]:
    declared = f"text/html; charset={options.encoding}" if options.encoding else None
    yield parse_html(decode_html(read_whole(part.stream), declared), part.source)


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
    tree.strip_tags(_UNREAD)
    if tree.body:
        _Walk(document).run(tree.body)
    return document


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


@dataclass(slots=True)
class _Block:
    """Where the walk stands: what an enclosing block passes down to its text."""

    role: Role = Role.PROSE
    path: int = 0
    siblings: Siblings | None = None  # the list that this block's items join
    item: list[int] | None = None  # set until the enclosing item has given its first passage
    grid: GridBuilder | None = None
    cell: list[int] | None = None


@dataclass(slots=True)
class _Walk:
    """One pass over the tree, with an explicit stack, since pages nest deeper than Python recurses."""

    document: Document
    pieces: list[str] = field(default_factory=list)
    marked: list[tuple[str, str]] = field(default_factory=list)
    paths: dict[tuple[int, str, str], int] = field(default_factory=dict)
    on_path: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    menu_paths: set[int] = field(default_factory=set)
    attributes: dict[str, None] = field(default_factory=dict)
    page: int = 0  # on which the gathered text began
    next_page: int = 0

    def run(self, body: LexborNode) -> None:
        pieces, block = self.pieces, _Block()
        # Each entry: the element, the block around it, where its text starts, and its link target.
        stack: list[tuple[LexborNode, _Block, int, str | None]] = []
        node = body.first_child
        while node is not None or stack:
            if node is None:
                element, outer, start, target = stack.pop()
                if outer is not block:
                    self._flush(block)
                    if block.grid is not outer.grid and block.grid and block.grid.rows:
                        self.document.tables.append(block.grid.finish())
                    block = outer
                elif target is not None and 0 < len(pieces) - start < _LONGEST_NAME:
                    self.marked.append(("".join(pieces[start:]), target))
                node = element.next
                continue
            tag = node.tag or "-"
            if tag == "-text":
                pieces.append(node.text_content or "")
            elif tag in ("br", "hr"):
                self._break_line(block)
            elif tag == PAGE_TAG:
                self._turn_page(node.attributes.get("number") or "")
            elif tag[0] != "-":
                attributes = node.attributes
                if attributes and tag != "a":
                    self._note_attributes(attributes)
                if tag not in _INLINE:
                    self._flush(block)
                    stack.append((node, block, 0, None))
                    block = self._enter(block, tag, attributes)
                    node = node.first_child
                    continue
                if not _is_aside(node, tag, attributes, block):
                    target = (attributes.get("href") or "") if tag in _MARKED else None
                    if tag == "a" and pieces and (before := node.prev) is not None and before.tag == "a":
                        pieces.append(" · ")  # touching links are set apart by style sheets
                    stack.append((node, block, len(pieces), target))
                    node = node.first_child
                    continue
            node = node.next
        self._flush(block)
        self._finish()

    def _enter(self, outer: _Block, tag: str, attributes: dict[str, str | None]) -> _Block:
        classes = attributes.get("class") or ""
        # A table's paths are its own, so that a box of lists is one group and the next box another.
        style = str(len(self.paths)) if tag == "table" and not outer.grid else classes.partition(" ")[0]
        step = (outer.path, tag, "" if outer.grid or tag in _ITEMS or not style.isascii() else style)
        path = self.paths.setdefault(step, len(self.paths) + 1)
        block = _Block(outer.role, path, outer.siblings, outer.item, outer.grid, outer.cell)
        role = outer.role
        if tag in _ITEMS:
            role, block.item = Role.ITEM, outer.siblings.members if outer.siblings else None
            if tag == "dd" and outer.siblings and outer.siblings.members and self._has_terms(outer.path):
                block.item = None
        elif tag in ("td", "th") and outer.grid:
            role = Role.CELL
            block.cell = outer.grid.add_cell(tag == "th", attributes.get("rowspan"), attributes.get("colspan"))
        elif tag == "tr" and outer.grid:
            outer.grid.add_row()
        elif tag in _HEADINGS:
            role = Role.HEADING
        elif tag == "table":
            block.grid, block.cell, block.item = GridBuilder(), None, None
        elif tag == "caption" and outer.grid:
            block.cell = outer.grid.caption
        if tag in _MENUS or attributes.get("role") == "navigation" or _is_menu(tag, classes):
            role = Role.MENU
        block.role = Role.MENU if outer.role == Role.MENU else role
        if tag in _LISTS:
            layout = Layout.MENU if block.role == Role.MENU else Layout.LIST
            block.siblings, block.item = Siblings(layout, [], len(self.document.passages) - 1), None
            block.cell = None
            self.document.siblings.append(block.siblings)
        return block

    def _has_terms(self, list_path: int) -> bool:
        return (list_path, "dt", "") in self.paths

    def _turn_page(self, number: str) -> None:
        if len(number) < 7 and number.isdecimal():
            self.next_page = int(number)
            if not any(map(str.strip, self.pieces)):
                self.page = self.next_page

    def _break_line(self, block: _Block) -> None:
        item = block.item
        self._flush(block)
        block.item = None if block.role == Role.ITEM else item

    def _flush(self, block: _Block) -> None:
        """End the passage that the gathered text belongs to."""
        if not self.pieces:
            return
        text = "".join(self.pieces).strip()
        self.pieces.clear()
        if text:
            number = len(self.document.passages)
            self.document.passages.append(Passage(text, block.role, self.page))
            self.page = self.next_page
            self.document.links.extend(Link(number, anchor.strip(), target) for anchor, target in self.marked)
            if block.item is not None:
                block.item.append(number)
                block.item = None
            if block.cell is not None:
                block.cell.append(number)
            elif len(text) <= _LONGEST_SIBLING or block.role == Role.ITEM:
                self.on_path[block.path].append(number)
                if block.role == Role.MENU:
                    self.menu_paths.add(block.path)
        self.marked.clear()

    def _note_attributes(self, attributes: dict[str, str | None]) -> None:
        for name, value in attributes.items():
            if value and len(value) <= _LONGEST_NAME and (name in _NAMING_ATTRIBUTES or name.startswith("data-")):
                self.attributes[value] = None

    def _finish(self) -> None:
        document = self.document
        document.siblings = [siblings for siblings in document.siblings if len(siblings.members) > 1]
        listed = {(siblings.members[0], len(siblings.members)) for siblings in document.siblings}
        document.siblings.extend(
            Siblings(Layout.MENU if path in self.menu_paths else Layout.PATH, members, NO_PASSAGE)
            for path, members in self.on_path.items()
            if len(members) > 2 and (members[0], len(members)) not in listed
        )
        document.attributes = list(self.attributes)


def _is_menu(tag: str, classes: str) -> bool:
    # Outer wrappers carry classes such as "has-menu", so only lists are judged by their class.
    return tag in _LISTS and bool(classes) and _MENU_CLASS.search(classes) is not None


def _is_aside(node: LexborNode, tag: str, attributes: dict[str, str | None], block: _Block) -> bool:
    """Whether an inline element is a footnote mark or a hidden sort key."""
    if tag == "sup":
        text = node.text()
        return _FOOTNOTE.fullmatch(text) is not None or (block.role != Role.PROSE and len(text.strip()) <= 2)
    style = attributes.get("style")
    return style is not None and _HIDDEN.search(style) is not None
