"""Word documents, by way of the HTML that they stand for."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import groupby

from harvester.model.document import Document
from harvester.readers.containers import Part, open_office_file
from harvester.readers.html import parse_fragment
from harvester.readers.options import ReadOptions
from harvester.readers.xmlstream import Element, finished_elements, release

_BODY = re.compile(r"word/(?:document2?|footnotes|endnotes)\.xml")
_HEADING_STYLE = re.compile(r"heading (\d)|(title)")
_TYPED_BULLET = re.compile(r"^((?:<[^>]*>)*)[•·▪◦*–-]\s+")
_FIELD_LINK = re.compile(r'\s*HYPERLINK\s+(?:\\l\s+)?"([^"]*)"')
_NOTE_MARK = re.compile(r"(?:<\w+>)?(?:\[[^\]]{1,24}\])+(?:</\w+>)?")
_CHARACTERS = {"tab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_UNREAD = frozenset({"del", "moveFrom", "pPr", "Fallback", "sdtPr"})
_OFF = ("0", "false", "off")


@dataclass(frozen=True, slots=True)
class _Style:
    heading: int = 0
    list_id: str = ""
    level: int = 0
    bold: bool = False
    italic: bool = False


def read(part: Part, options: ReadOptions) -> Iterator[Document]:
    archive = open_office_file(part.stream)
    styles = _read_styles(archive)
    names = sorted(filter(_BODY.fullmatch, archive.namelist()))
    html = "".join(_Writer(styles, _read_targets(archive, name)).write(archive, name) for name in names)
    yield parse_fragment(html, part.source, markup=html)


def _elements(archive: zipfile.ZipFile, name: str, *tags: str) -> Iterator[Element]:
    if name in archive.namelist():
        with archive.open(name) as stream:
            yield from finished_elements(stream, *(f"{{*}}{tag}" for tag in tags))


def _name(element: Element) -> str:
    """Transitional and Strict files differ only in their namespaces, so names are matched without."""
    tag = element.tag
    return tag[tag.find("}") + 1 :] if isinstance(tag, str) else ""


def _attribute(element: Element, name: str = "val") -> str:
    return next((str(value) for key, value in element.items() if str(key).endswith("}" + name)), "")


def _settings(properties: Element | None) -> dict[str, str]:
    """The values within a `pPr`, `rPr` or `tcPr`, leaving out those that a tracked change replaced."""
    settings = {}
    for setting in () if properties is None else properties:
        if (name := _name(setting)) == "numPr":
            settings.update(_settings(setting))
        else:
            settings[name] = _attribute(setting)
    return settings


def _restyle(style: _Style, settings: dict[str, str]) -> _Style:
    outline, level = settings.get("outlineLvl", ""), settings.get("ilvl", "")
    return _Style(
        heading=int(outline) + 1 if outline in tuple("012345678") else style.heading,
        list_id=settings.get("numId", style.list_id),
        level=int(level) if level in tuple("012345678") else style.level,
        bold=settings["b"] not in _OFF if "b" in settings else style.bold,
        italic=settings["i"] not in _OFF if "i" in settings else style.italic,
    )


def _read_styles(archive: zipfile.ZipFile) -> dict[str, _Style]:
    styles: dict[str, _Style] = {}
    for element in _elements(archive, "word/styles.xml", "style"):
        own = _settings(element)
        # A style's id is in the writer's language, but its name is always English.
        heading = _HEADING_STYLE.fullmatch(own.get("name", "").lower())
        base = _Style(int(heading[1] or 1)) if heading else styles.get(own.get("basedOn", ""), _Style())
        settings = _settings(element.find("{*}pPr")) | _settings(element.find("{*}rPr"))
        styles[_attribute(element, "styleId")] = _restyle(base, settings)
    return styles


def _read_targets(archive: zipfile.ZipFile, name: str) -> dict[str, str]:
    relations = _elements(archive, f"word/_rels/{name.removeprefix('word/')}.rels", "Relationship")
    return {relation.get("Id", ""): relation.get("Target", "") for relation in relations}


@dataclass(slots=True)
class _Writer:
    styles: dict[str, _Style]
    targets: dict[str, str]
    _html: list[str] = field(default_factory=list)
    _lists: list[str] = field(default_factory=list)  # the ids of the open lists, outermost first
    _text_boxes: list[Element] = field(default_factory=list)
    _field_target: str = ""

    def write(self, archive: zipfile.ZipFile, name: str) -> str:
        for element in _elements(archive, name, "p", "tbl"):
            if next(element.iterancestors("{*}p", "{*}tbl"), None) is None:
                self._block(element)
                release(element)
        self._close_lists()
        return "".join(self._html)

    def _block(self, element: Element) -> None:
        name = _name(element)
        if name == "p":
            self._paragraph(element)
        elif name == "tbl":
            self._table(element)
        elif name not in _UNREAD:
            for child in element:
                self._block(child)

    def _paragraph(self, paragraph: Element) -> None:
        settings = _settings(paragraph.find("{*}pPr"))
        style = _restyle(self.styles.get(settings.get("pStyle", ""), _Style()), settings)
        self._field_target = ""
        if text := _join_runs(self._runs(paragraph, "")).strip():
            if style.heading:
                self._close_lists()
                self._html.append("<h{0}>{1}</h{0}>\n".format(min(style.heading, 6), text))
            elif style.list_id not in ("", "0"):
                self._item(style.list_id, style.level, text)
            elif _TYPED_BULLET.match(text):
                self._item("typed", 0, _TYPED_BULLET.sub(r"\1", text))
            else:
                self._close_lists()
                self._html.append(f"<p>{text}</p>\n")
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:
            self._block(box)

    def _item(self, list_id: str, level: int, text: str) -> None:
        self._close_lists(level + (self._lists[level : level + 1] == [list_id]))
        self._html.append("<ul><li>" * (level + 1 - len(self._lists)) or "</li>\n<li>")
        self._lists += [list_id] * (level + 1 - len(self._lists))
        self._html.append(text)

    def _close_lists(self, keep: int = 0) -> None:
        self._html.append("</li></ul>\n" * len(self._lists[keep:]))
        del self._lists[keep:]

    def _runs(self, parent: Element, target: str) -> Iterator[tuple[str, str, str]]:
        """Yield each run's link target, emphasis tag and HTML."""
        for child in parent:
            name = _name(child)
            if name == "r":
                yield self._run(child, target)
            elif name == "hyperlink":
                yield from self._runs(child, self.targets.get(_attribute(child, "id"), "#"))
            elif name not in _UNREAD:
                yield from self._runs(child, target)

    def _run(self, run: Element, target: str) -> tuple[str, str, str]:
        settings: dict[str, str] = {}
        text = ""
        for child in run:
            name = _name(child)
            if name == "t":
                text += escape(child.text or "", quote=False)
            elif name == "rPr":
                settings = _settings(child)
            elif name in _CHARACTERS:
                text += _CHARACTERS[name]
            elif name == "instrText" and (link := _FIELD_LINK.match(child.text or "")):
                self._field_target = link[1]
            elif name == "fldChar" and _attribute(child, "fldCharType") == "end":
                self._field_target = ""
            else:
                self._text_boxes.extend(_outermost(child, "txbxContent"))
        style = _restyle(self.styles.get(settings.get("rStyle", ""), _Style()), settings) if settings else _Style()
        if settings.get("vanish", "0") not in _OFF:
            text = ""
        if settings.get("vertAlign") == "superscript":
            return "", "sup", text
        return target or self._field_target, "b" if style.bold else "i" if style.italic else "", text

    def _table(self, table: Element) -> None:
        self._close_lists()
        rows = [list(_outermost(row, "tc")) for row in _outermost(table, "tr")]
        self._html.append("<table>")
        for number, cells in enumerate(_with_spans(rows)):
            tag = "th" if number == 0 and len(rows) > 1 and self._is_header(rows[0]) else "td"
            self._html.append("<tr>")
            for cell, (width, height) in cells:
                self._html.append(f"<{tag} colspan={width} rowspan={height}>" if width * height > 1 else f"<{tag}>")
                self._block(cell)
                self._close_lists()
                self._html.append(f"</{tag}>")
            self._html.append("</tr>\n")
        self._html.append("</table>\n")

    def _is_header(self, cells: list[Element]) -> bool:
        """Whether a table's first row is marked as its header, styled as one, or all in bold."""
        if not cells:
            return False
        row, table = next(cells[0].iterancestors("{*}tr")), next(cells[0].iterancestors("{*}tbl"))
        look = table.find("{*}tblPr/{*}tblLook")
        if row.find("{*}trPr/{*}tblHeader") is not None or (look is not None and _attribute(look, "firstRow") == "1"):
            return len(cells) > 1
        return all(self._is_bold(paragraph) for cell in cells for paragraph in cell.iterfind("{*}p"))

    def _is_bold(self, paragraph: Element) -> bool:
        style = self.styles.get(_settings(paragraph.find("{*}pPr")).get("pStyle", ""), _Style())
        runs = (run for run in paragraph.iter("{*}r") if run.find("{*}t") is not None)
        return all(_restyle(style, _settings(run.find("{*}rPr"))).bold for run in runs)


def _outermost(parent: Element, name: str) -> Iterator[Element]:
    for child in parent:
        if _name(child) == name:
            yield child
        elif _name(child) not in _UNREAD:
            yield from _outermost(child, name)


def _with_spans(rows: list[list[Element]]) -> list[list[tuple[Element, list[int]]]]:
    """Give each cell its width and height, and drop those that only continue the cell above."""
    above: dict[int, list[int]] = {}
    spanned: list[list[tuple[Element, list[int]]]] = []
    for cells in rows:
        spanned.append([])
        column = 0
        for cell in cells:
            settings = _settings(cell.find("{*}tcPr"))
            span = settings.get("gridSpan", "")[:3]
            width = int(span) if span.isdecimal() else 1
            if settings.get("vMerge", "restart") != "restart" and column in above:
                above[column][1] += 1
            else:
                above[column] = [width, 1]
                spanned[-1].append((cell, above[column]))
            column += width
    return spanned


def _join_runs(runs: Iterator[tuple[str, str, str]]) -> str:
    """Word splits text into runs at every edit, so neighbours that look alike are joined."""
    html = []
    for target, linked in groupby((run for run in runs if run[2]), key=lambda run: run[0]):
        texts = ((tag, "".join(run[2] for run in alike)) for tag, alike in groupby(linked, key=lambda run: run[1]))
        text = "".join(f"<{tag}>{text}</{tag}>" if tag else text for tag, text in texts)
        if target == "#" and _NOTE_MARK.fullmatch(text):
            continue
        html.append(f'<a href="{escape(target)}">{text}</a>' if target else text)
    return "".join(html)
