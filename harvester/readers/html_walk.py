"""One pass over a parsed page, which gathers its passages, lists, tables, links and repeated tag paths.

Indexing spends more time here than anywhere else, so the loop does for each node only what that node needs.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from harvester.model.document import NO_PASSAGE, Document, Layout, Link, Passage, Role, Siblings
from harvester.readers.grid import GridBuilder

PAGE_TAG = "harvester-page"  # with a `number`: where a new page starts in HTML made from a PDF

_BLOCK, _INLINE, _MARKED, _BREAK, _UNREAD = range(5)
_TAGS = {
    _INLINE: "span sup sub small big u s font abbr acronym tt kbd var samp q mark time data wbr nobr bdi bdo ins del "
    "dfn ruby img picture source strike",
    _MARKED: "a b strong i em code cite",
    _BREAK: f"br hr {PAGE_TAG}",
    _UNREAD: "script style svg noscript template iframe math rt head -comment -doctype -",
}
_KINDS = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_LISTS = frozenset({"ul", "ol", "dl", "select", "menu", "datalist"})
_ITEMS = frozenset({"li", "dt", "dd", "option"})
_CELLS = frozenset({"td", "th"})
_STRUCTURES = _LISTS | _ITEMS | _CELLS | {"tr", "table", "caption"}
_MENU_CLASS = re.compile(r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|footer|breadcrumbs?|toc)(?:$|[\s_-])", re.I)
_NAMING_ATTRIBUTES = frozenset({"alt", "title", "class", "id", "value", "name", "aria-label"})
_FOOTNOTE = re.compile(r"\s*(?:\[[^\]]{1,24}\]|[*†‡§]+|\(\w{1,2}\))+\s*")
_HIDDEN = re.compile(r"display:\s*none")
_LONGEST_NAME = 60
_LONGEST_SIBLING = 160

_Attributes = dict[str, str | None]
_make = tuple.__new__  # a named tuple, in a third of the time


@dataclass(slots=True)
class _Place:
    """What follows from the tags around a block. Blocks that are written alike share one."""

    role: Role = Role.PROSE
    path: int = 0
    within: dict[object, _Place] = field(default_factory=dict)


@dataclass(slots=True)
class _Block:
    """Where the walk stands: what an enclosing block passes down to its text."""

    place: _Place
    siblings: Siblings | None = None  # the list that this block's items join
    item: list[int] | None = None  # set until the block has given its item a passage
    grid: GridBuilder | None = None
    cell: list[int] | None = None


class Walk:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._pieces: list[str] = []  # of the passage being gathered; the first is never blank
        self._paths: dict[tuple[int, str, str], int] = {}
        self._on_path: dict[int, list[int]] = defaultdict(list)
        self._menu_paths: set[int] = set()
        self._attributes: set[tuple[str, str | None]] = set()
        self._page = self._next_page = 0  # on which the gathered text began, and the walk stands

    def run(self, body: LexborNode) -> None:
        """The stack is explicit, since pages nest deeper than Python recurses."""
        pieces, passages, links, block = self._pieces, self._document.passages, self._document.links, _Block(_Place())
        # Each entry: the element, the block around it, where its text starts, and its link target.
        stack: list[tuple[LexborNode, _Block, int, str | None]] = []
        node = body.first_child
        while node is not None or stack:
            if node is None:
                node, outer, start, target = stack.pop()
                if outer is not block:
                    if pieces:
                        self._flush(block)
                    if block.grid is not outer.grid and block.grid and block.grid.rows:
                        self._document.tables.append(block.grid.finish())
                    block = outer
                elif target is not None and 0 < len(pieces) - start < _LONGEST_NAME:
                    links.append(_make(Link, (len(passages), "".join(pieces[start:]).strip(), target)))
            elif (text := node.text_content) is not None:
                if pieces or (text and not text.isspace()):
                    pieces.append(text)
            elif (kind := _KINDS.get(tag := node.tag or "-", _BLOCK)) < _BREAK:
                attributes = node.attributes
                if attributes and tag != "a":
                    self._attributes.update(attributes.items())
                if kind == _BLOCK:
                    if pieces:
                        self._flush(block)
                    stack.append((node, block, 0, None))
                    block, node = self._enter(block, tag, attributes), node.first_child
                    continue
                if not ((tag == "sup" or "style" in attributes) and _is_aside(node, attributes, block.place.role)):
                    if tag == "a" and pieces and (before := node.prev) is not None and before.tag == "a":
                        pieces.append(" · ")  # touching links are set apart by style sheets
                    target = (attributes.get("href") or "") if kind == _MARKED else None
                    stack.append((node, block, len(pieces), target))
                    node = node.first_child
                    continue
            elif kind == _BREAK:
                self._break(node, block)
            node = node.next
        if pieces:
            self._flush(block)
        self._finish()

    def _enter(self, outer: _Block, tag: str, attributes: _Attributes) -> _Block:
        written = (tag, attributes.get("class"), attributes.get("role")) if attributes else tag
        if (place := outer.place.within.get(written)) is None or tag == "table":
            place = outer.place.within[written] = self._find_place(outer, tag, attributes)
        block = _Block(place, outer.siblings, outer.item, outer.grid, outer.cell)
        if tag not in _STRUCTURES:
            return block
        if outer.grid and tag in _CELLS:
            block.cell = outer.grid.add_cell(tag == "th", attributes.get("rowspan"), attributes.get("colspan"))
        elif tag in _ITEMS:
            block.item = outer.siblings.members if outer.siblings else None
            if tag == "dd" and block.item and (outer.place.path, "dt", "") in self._paths:
                block.item = None  # it describes a term
        elif tag in _LISTS:
            layout = Layout.MENU if place.role == Role.MENU else Layout.LIST
            block.siblings, block.item, block.cell = Siblings(layout, [], len(self._document.passages) - 1), None, None
            self._document.siblings.append(block.siblings)
        elif tag == "table":
            block.grid, block.cell, block.item = GridBuilder(), None, None
        elif outer.grid and tag == "tr":
            outer.grid.add_row()
        elif outer.grid and tag == "caption":
            block.cell = outer.grid.caption
        return block

    def _find_place(self, outer: _Block, tag: str, attributes: _Attributes) -> _Place:
        classes, role = attributes.get("class") or "", outer.place.role
        # A table's paths are its own, so that a box of lists is one group and the next box another.
        style = str(len(self._paths)) if tag == "table" and not outer.grid else classes.partition(" ")[0]
        step = (outer.place.path, tag, "" if outer.grid or tag in _ITEMS or not style.isascii() else style)
        # Outer wrappers carry classes such as "has-menu", so only lists are judged by their class.
        is_menu = tag in ("nav", "footer") or (tag in _LISTS and _MENU_CLASS.search(classes))
        if is_menu or role == Role.MENU or attributes.get("role") == "navigation":
            role = Role.MENU
        elif tag in _ITEMS:
            role = Role.ITEM
        elif tag in _CELLS and outer.grid:
            role = Role.CELL
        elif tag in _HEADINGS:
            role = Role.HEADING
        return _Place(role, self._paths.setdefault(step, len(self._paths) + 1))

    def _break(self, node: LexborNode, block: _Block) -> None:
        if node.tag != PAGE_TAG:
            item = block.item
            if self._pieces:
                self._flush(block)
            block.item = None if block.place.role == Role.ITEM else item
        elif len(number := node.attributes.get("number") or "") < 7 and number.isdecimal():
            self._next_page = int(number)
            if not self._pieces:
                self._page = self._next_page

    def _flush(self, block: _Block) -> None:
        """End the passage that the gathered text belongs to."""
        passages, role, text = self._document.passages, block.place.role, "".join(self._pieces).strip()
        self._pieces.clear()
        number = len(passages)
        passages.append(_make(Passage, (text, role, self._page, 1)))
        self._page = self._next_page
        if block.item is not None:
            block.item.append(number)
            block.item = None
        if block.cell is not None:
            block.cell.append(number)
        elif len(text) <= _LONGEST_SIBLING or role is Role.ITEM:
            self._on_path[block.place.path].append(number)
            if role is Role.MENU:
                self._menu_paths.add(block.place.path)

    def _finish(self) -> None:
        document = self._document
        document.siblings = [siblings for siblings in document.siblings if len(siblings.members) > 1]
        listed = {(siblings.members[0], len(siblings.members)) for siblings in document.siblings}
        document.siblings.extend(
            Siblings(Layout.MENU if path in self._menu_paths else Layout.PATH, members, NO_PASSAGE)
            for path, members in self._on_path.items()
            if len(members) > 2 and (members[0], len(members)) not in listed
        )
        naming = {
            value
            for name, value in self._attributes
            if value and len(value) <= _LONGEST_NAME and (name in _NAMING_ATTRIBUTES or name.startswith("data-"))
        }
        document.attributes = sorted(naming)


def _is_aside(node: LexborNode, attributes: _Attributes, role: Role) -> bool:
    """Whether an inline element is a footnote mark or a hidden sort key."""
    if node.tag == "sup":
        text = node.text()
        return _FOOTNOTE.fullmatch(text) is not None or (role != Role.PROSE and len(text.strip()) <= 2)
    return _HIDDEN.search(attributes["style"] or "") is not None
