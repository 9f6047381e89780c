"""XML of any other kind, streamed: a document for each record with long text, and one for the rest."""

from __future__ import annotations

from collections.abc import Iterator

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers import limits
from harvester.readers.containers import Part
from harvester.readers.fields import short_fields
from harvester.readers.html import parse_fragment
from harvester.readers.options import ReadOptions
from harvester.readers.streams import stream_from
from harvester.readers.xml_shapes import (
    BLOCKS,
    LONGEST_VALUE,
    children_html,
    is_mixed,
    local_name,
    long_attributes,
    text_of,
    to_html,
)
from harvester.readers.xmlstream import Element, finished_elements, release

_PIECE = 2 * limits.MEGABYTE


def read(part: Part, options: ReadOptions) -> Iterator[Document | Skipped]:
    held = _Held(part)
    records = pieces = 0
    root = None
    for element in finished_elements(stream_from(held.read)):
        held.count_element()
        if (parent := element.getparent()) is None:
            root = element
        elif _is_listed(element, parent) and _is_record(element):
            records += 1
            yield _read_record(element, f"{part.source}#{element.get('id') or records}")
            release(element)
            held.forget_record()
        elif _is_listed(element, parent):
            held.keep_record()
            if held.size > _PIECE:
                # The parser has run ahead, so only what lies up to this element is whole.
                whole = [*reversed(list(element.itersiblings(preceding=True))), element]
                pieces += 1
                yield _to_document(children_html(whole, 1), f"{part.source}#part{pieces}")
                for done in whole:
                    release(done)
                held.forget_all()
    rest = _to_document("" if root is None else to_html(root, 0), part.source)
    if isinstance(rest, Skipped) or rest.passages:
        yield rest


class _Held:
    """Keeps what is in memory at one time within the limits of one document."""

    def __init__(self, part: Part) -> None:
        self._stream = part.stream
        self.size = self._elements = 0
        self._kept = (0, 0)

    def read(self, count: int) -> bytes:
        chunk = self._stream.read(count)
        self.size += len(chunk)
        if self.size > limits.LARGEST_DOCUMENT:
            raise limits.too_large(limits.LARGEST_DOCUMENT)
        return chunk

    def count_element(self) -> None:
        self._elements += 1
        if self._elements > limits.MOST_TAGS:
            raise limits.too_many(limits.MOST_TAGS, "tags")

    def keep_record(self) -> None:
        self._kept = self.size, self._elements

    def forget_record(self) -> None:
        self.size, self._elements = self._kept

    def forget_all(self) -> None:
        self._kept = self.size, self._elements = 0, 0


def _is_listed(element: Element, parent: Element) -> bool:
    """Whether it stands under the root, or under a wrapper there such as `<posts>` or a feed's `<channel>`."""
    if (above := parent.getparent()) is None:
        return not _is_wrapper(element)
    return above.getparent() is None and _is_wrapper(parent)


def _is_wrapper(element: Element) -> bool:
    name = local_name(element)
    return name == "channel" or (
        len(element) > 0 and name in {local_name(element[0]) + end for end in ("s", "es", "list")}
    )


def _is_record(element: Element) -> bool:
    if local_name(element) in BLOCKS - {"item"} or (len(element) and is_mixed(element)):
        return False
    if not len(element) and not element.attrib:
        return False
    leaves = (inner for inner in element.iter("*") if not len(inner) or is_mixed(inner))
    return any(len(text_of(leaf)) > LONGEST_VALUE for leaf in leaves) or bool(long_attributes(element))


def _read_record(element: Element, source: str) -> Document | Skipped:
    values = {str(name).rpartition("}")[2]: str(value) for name, value in element.items()}
    for leaf in element.iterdescendants("*"):
        if not len(leaf):
            values.setdefault(local_name(leaf), text_of(leaf) or leaf.get("href", ""))
    document = _to_document(to_html(element, 0), source)
    if isinstance(document, Document):
        document.fields = short_fields(values.items())
        document.url = document.fields.get("link") or document.fields.get("url", "")
    return document


def _to_document(html: str, source: str) -> Document | Skipped:
    try:
        return parse_fragment(html, source, markup=html)
    except SourceError as error:
        return Skipped(source, str(error))
