"""Takes hidden text out of slides, odt and RTF before anydoc parses them, since it does not tell what is hidden."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterable, Iterator
from io import BytesIO

from lxml import etree

from harvester.readers import limits
from harvester.readers.xmlstream import Element, parse_whole

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_PRESENTATION = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_OPEN_DOCUMENT_SIGN = re.compile(rb"""display=["']none|visibility=["']hidden""")
_SLIDE_SIGN = re.compile(rb"""\s(?:show=["'](?:0|false)|hidden=["'](?:1|true))""")
_SLIDE = re.compile(r"ppt/slides/[^/]+\.xml")
_RTF_SWITCH = re.compile(rb"\\\\|\\(v|striked?)(?![a-zA-Z])(\d*)")
_RTF_HIDDEN = re.compile(rb"\\v(?![a-zA-Z])")
_RTF_BINARY = re.compile(rb"\\bin\d")


def hidden_as_struck(rtf: bytes) -> bytes | None:
    """An RTF file in which the hidden text, and no other, is struck through. None if it needs or allows no change.

    anydoc then follows the format's rules of scope, and reports each run's strike-through.
    """

    def switched(word: re.Match[bytes]) -> bytes:
        if word[1] is None:  # an escaped backslash
            return word[0]
        return b"\\strike" + word[2] if word[1] == b"v" else b"\\ulnone"

    # Binary data states its length, which must not change.
    return _RTF_SWITCH.sub(switched, rtf) if _RTF_HIDDEN.search(rtf) and not _RTF_BINARY.search(rtf) else None


def without_hidden(archive: zipfile.ZipFile) -> bytes | None:
    """A copy of an odt, odp or pptx file without its hidden text, shapes and slides. None if it has none."""
    names = archive.namelist()
    changed = dict(_open_document_parts(archive) if "content.xml" in names else _slide_parts(archive))
    if not changed:
        return None
    with zipfile.ZipFile(copy := BytesIO(), "w") as written:
        for name in dict.fromkeys(names):
            if name in changed:
                written.writestr(name, etree.tostring(changed[name]))
            else:  # pictures and films are not read, and may be large
                written.writestr(name, archive.read(name) if name.endswith((".xml", ".rels", "mimetype")) else b"")
    return copy.getvalue()


def _open_document_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, Element]]:
    parts = [archive.read(name) for name in ("styles.xml", "content.xml") if name in archive.namelist()]
    if not any(map(_OPEN_DOCUMENT_SIGN.search, parts)):
        return
    *shared, content = map(_parsed, parts)
    hidden_styles = _hidden_styles(style for root in (*shared, content) for style in root.iter(f"{_STYLE}style"))

    def is_hidden(element: Element) -> bool:
        style = element.get(f"{_TEXT}style-name") or element.get(f"{_DRAW}style-name")
        return style in hidden_styles or element.get(f"{_TEXT}display") == "none"

    holders = content.iter(f"{_TEXT}span", f"{_TEXT}p", f"{_TEXT}h", f"{_TEXT}section", f"{_DRAW}page")
    for element in list(filter(is_hidden, holders)):
        element.clear(keep_tail=True)  # type: ignore[call-arg]  # stale stubs
    yield "content.xml", content


def _hidden_styles(styles: Iterable[Element]) -> set[str | None]:
    """A style hides its text if it says so, or if it says nothing and the style that it is based on does."""
    hidden: set[str | None] = set()
    for style in styles:  # a file has the styles that others are based on first
        said = [each.get(f"{_TEXT}display") or each.get(f"{_PRESENTATION}visibility") for each in style]
        if {"none", "hidden"} & {*said} or (not any(said) and style.get(f"{_STYLE}parent-style-name") in hidden):
            hidden.add(style.get(f"{_STYLE}name", ""))
    return hidden


def _slide_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, Element]]:
    hidden_slides = set()
    for name in filter(_SLIDE.fullmatch, archive.namelist()):
        if _SLIDE_SIGN.search(part := archive.read(name)):
            slide = _parsed(part)
            if slide.get("show") in ("0", "false"):
                hidden_slides.add(name.rpartition("/")[2])
            # A shape's first child holds its properties.
            _remove([shape for shape in slide.iter() if _is_set(shape.find("*/{*}cNvPr"), "hidden")])
            yield name, slide
    if hidden_slides and (relations := "ppt/_rels/presentation.xml.rels") in archive.namelist():
        links = _parsed(archive.read(relations))
        ids = {link.get("Id") for link in links if link.get("Target", "").rpartition("/")[2] in hidden_slides}
        deck = _parsed(archive.read("ppt/presentation.xml"))
        _remove([entry for entry in deck.iter("{*}sldId") if entry.get(_RELATION) in ids])
        yield "ppt/presentation.xml", deck


def _is_set(element: Element | None, attribute: str) -> bool:
    return element is not None and element.get(attribute) in ("1", "true")


def _remove(elements: Iterable[Element]) -> None:
    for element in elements:
        if (parent := element.getparent()) is not None:
            parent.remove(element)


def _parsed(part: bytes) -> Element:
    if len(part) > limits.LARGEST_DOCUMENT:
        raise limits.too_large(limits.LARGEST_DOCUMENT)
    return parse_whole(part)
