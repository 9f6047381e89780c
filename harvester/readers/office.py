"""Slides, OpenDocument, RTF and the older Office formats, which anydoc parses, by way of HTML."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from html import escape
from io import BytesIO
from itertools import filterfalse, groupby
from typing import NamedTuple

import anydoc

from harvester.model.document import Document
from harvester.model.errors import SourceError
from harvester.readers import limits
from harvester.readers.containers import Part, open_office_file
from harvester.readers.hidden import hidden_as_struck, without_hidden
from harvester.readers.html import parse_fragment
from harvester.readers.open_document import survey_tables
from harvester.readers.options import ReadOptions
from harvester.readers.packages import ENCRYPTED

_TYPED_BULLET = re.compile(r"^<p>((?:<\w>)?)[•·▪◦*–-]\s+")
_NOTE_MARK = re.compile(r"(?:\[[^\]]{1,24}\])+")


class _Parsed(NamedTuple):
    document: anydoc.Document
    hidden_sheets: set[str]
    is_struck_hidden: bool  # text that is struck through stands for hidden text


def read(part: Part, options: ReadOptions) -> Iterator[Document]:
    parsed, _, is_struck_hidden = _parse(part)
    html = _Writer(is_struck_hidden).blocks(
        [*parsed.blocks, *(block for note in parsed.notes for block in note.blocks)]
    )
    yield parse_fragment(html, part.source, markup=html)


def read_tables(part: Part) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Yield the name and rows of each visible sheet of an ods file. A file's only sheet has no name."""
    name, (parsed, hidden, _) = "", _parse(part)
    for block in parsed.blocks:
        if (table := block.table) is None:
            name = _text([block])
        elif name not in hidden:
            yield name, ([_text(slot.cell.blocks) if slot.cell else "" for slot in row] for row in table.grid)


def _parse(part: Part) -> _Parsed:
    body = limits.read_whole(part.stream, limits.LARGEST_FILE).removeprefix(BOM_UTF8).lstrip()
    hidden: set[str] = set()
    struck = None
    if is_zip := body.startswith(b"PK"):
        archive = open_office_file(BytesIO(body))
        if "content.xml" in archive.namelist():
            hidden = survey_tables(archive, len(body))
        if part.suffix != ".ods":
            body = without_hidden(archive) or body
    elif body.count(b"\\par") + body.count(b"\\cell") > limits.MOST_TAGS:  # as RTF writes them
        raise limits.too_many(limits.MOST_TAGS, "paragraphs and cells")
    elif body.startswith(b"{\\rtf"):
        struck = hidden_as_struck(body)
    try:
        document = anydoc.to_document(struck or body, anydoc.format_from_extension(part.suffix) if is_zip else None)
        return _Parsed(document, hidden, struck is not None)
    except anydoc.EncryptedError:
        raise SourceError(ENCRYPTED) from None
    except anydoc.ResourceLimitError as error:
        raise SourceError(f"it is past a limit on size or nesting ({error}); split it") from error
    except anydoc.ConvertError as error:
        raise SourceError(f"it is damaged, or not what its name says ({error})") from error


def _text(blocks: list[anydoc.Block]) -> str:
    return "\n".join(_inline_text(block.content or []) for block in blocks)


def _inline_text(inlines: list[anydoc.Inline]) -> str:
    return "".join("\n" if i.kind == "line_break" else i.text or _inline_text(i.content or []) for i in inlines)


class _Writer:
    """Counts what it writes, since a few bytes of these formats can repeat a cell very many times."""

    def __init__(self, drops_struck: bool) -> None:
        self._drops_struck = drops_struck
        self._written = 0

    def blocks(self, blocks: list[anydoc.Block]) -> str:
        html: list[str] = []
        for is_list, run in groupby(map(self._block, blocks), key=lambda block: bool(_TYPED_BULLET.match(block))):
            written = "".join(_TYPED_BULLET.sub(r"<li><p>\1", block) for block in run)
            html.append(f"<ul>{written}</ul>\n" if is_list else written)
        return "".join(html)

    def _block(self, block: anydoc.Block) -> str:
        if (content := block.content) is not None:
            content = list(filterfalse(_is_struck, content)) if self._drops_struck else content
            tag = f"h{min(block.level or 1, 6)}" if block.kind == "heading" else "p"
            return f"<{tag}>{self._counted(_inlines(content))}</{tag}>\n"
        if listing := block.list:
            return "<ul>" + "".join(f"<li>{self.blocks(item.blocks)}</li>\n" for item in listing.items) + "</ul>\n"
        if table := block.table:
            rows = (self._row(row, "th" if at < table.header_rows else "td") for at, row in enumerate(table.grid))
            return f"<table>{''.join(rows)}</table>\n"
        if block.kind == "code_block":
            return f"<pre>{self._counted(escape(block.text or ''))}</pre>\n"
        return self.blocks(block.blocks or [])

    def _row(self, slots: list[anydoc.CellSlot], tag: str) -> str:
        html = []
        for cell in filter(None, (slot.cell for slot in slots)):
            spans = f" colspan={cell.col_span} rowspan={cell.row_span}" if cell.col_span * cell.row_span > 1 else ""
            html.append(f"<{tag}{spans}>{self.blocks(cell.blocks)}</{tag}>")
        return f"<tr>{''.join(html)}</tr>\n"

    def _counted(self, html: str) -> str:
        self._written += len(html)
        if self._written > limits.LARGEST_DOCUMENT:
            raise limits.too_large(limits.LARGEST_DOCUMENT)
        return html


def _inlines(inlines: list[anydoc.Inline]) -> str:
    """Editors split text into runs at every change, so neighbours that look alike are joined."""
    runs = ((tag, "".join(map(_inline, alike))) for tag, alike in groupby(inlines, key=_emphasis))
    return "".join(f"<{tag}>{html}</{tag}>" if tag else html for tag, html in runs)


def _is_struck(inline: anydoc.Inline) -> bool:
    return all(map(_is_struck, inline.content)) if inline.content else bool(inline.style and inline.style.strike)


def _emphasis(inline: anydoc.Inline) -> str:
    style = inline.style
    return "" if style is None else "b" if style.bold else "i" if style.italic else ""


def _inline(inline: anydoc.Inline) -> str:
    if inline.kind == "text":
        return escape(inline.text or "", quote=False)
    if target := inline.target:
        if target.kind == "anchor" and _NOTE_MARK.fullmatch(_inline_text([inline])):
            return ""
        return f'<a href="{escape(target.value)}">{_inlines(inline.content or [])}</a>'
    return "<br>" if inline.kind == "line_break" else ""
