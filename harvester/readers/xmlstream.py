"""Streams XML, with nothing outside the file loaded."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

from lxml import etree

from harvester.model.errors import SourceError
from harvester.readers.limits import LARGEST_XML_PART, too_large

Element = etree._Element
_CHUNK = 1 << 16


def finished_elements(stream: IO[bytes], *tags: str) -> Iterator[Element]:
    """Yield each element of these names, or of any, when it closes. The caller frees them by `release`.

    libxml2's own limits stay on: 256 levels, 10 MB for one text, and no runaway entities.
    """
    parser = etree.XMLPullParser(
        tag=tags or None, resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
    )
    pending = 0
    try:
        while chunk := stream.read(_CHUNK):
            if (pending := pending + len(chunk)) > LARGEST_XML_PART:
                raise too_large(LARGEST_XML_PART)
            parser.feed(chunk)
            for element in _closed(parser):
                pending = 0
                yield element
        parser.close()
    except etree.XMLSyntaxError as error:
        if chunk:  # at the end of a cut file, the elements that the parser closes itself are not whole
            yield from _closed(parser)
        raise _refusal(error) from error


def without_entities(body: bytes) -> bytes:
    """Spell out a document's own entities, within libxml2's limits, for a parser that has no such limits."""
    return etree.tostring(parse_whole(body))


def parse_whole(body: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities="internal", no_network=True)  # type: ignore[arg-type]  # stale stubs
    try:
        return etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        raise _refusal(error) from error


def _refusal(error: etree.XMLSyntaxError) -> SourceError:
    return SourceError(f"its XML is damaged, cut short or past a limit ({error.msg})")


def _closed(parser: etree.XMLPullParser) -> Iterator[Element]:
    return (element for _, element in parser.read_events() if isinstance(element, Element))


def release(element: Element) -> None:
    element.clear()
    if (parent := element.getparent()) is not None:
        parent.remove(element)
