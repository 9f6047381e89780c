"""Jupyter notebooks: their Markdown cells and what the code printed, but not the code."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from harvester.model.document import Document
from harvester.readers.decoding import mend, without_terminal_codes
from harvester.readers.fields import short_fields
from harvester.readers.html import parse_fragment
from harvester.readers.limits import LARGEST_MARKDOWN, MOST_MARKDOWN_LINES, check_lines, too_large
from harvester.readers.markdown import render_markdown


def parse_notebook(notebook: dict[str, object], source: str) -> Document:
    sheets = _objects(notebook.get("worksheets")) or [notebook]  # format 3 has its cells in worksheets
    pieces = [piece for sheet in sheets for cell in _objects(sheet.get("cells")) for piece in _pieces(cell)]
    markdown = check_lines("\n".join(text for is_markdown, text in pieces if is_markdown), MOST_MARKDOWN_LINES)
    if len(markdown) > LARGEST_MARKDOWN:
        raise too_large(LARGEST_MARKDOWN)
    html = "".join(render_markdown(text) if is_markdown else text for is_markdown, text in pieces)
    about = _object(notebook.get("metadata"))
    document = parse_fragment(html, source, _text(about.get("title")), markup=html)
    authors = "; ".join(_text(author.get("name")) for author in _objects(about.get("authors")))
    document.fields = short_fields(
        [("author", authors), ("kernel", _text(_object(about.get("kernelspec")).get("name")))]
    )
    return document


def _pieces(cell: dict[str, object]) -> Iterator[tuple[bool, str]]:
    """Yield Markdown and HTML, each with whether it is the former."""
    if (kind := cell.get("cell_type")) != "code":
        yield True, "## " * (kind == "heading") + _text(cell.get("source"))
    for output in _objects(cell.get("outputs")):
        data = _object(output.get("data"))
        if html := _text(data.get("text/html") or output.get("html")):
            yield False, html
        elif markdown := _text(data.get("text/markdown")):
            yield True, markdown
        elif output.get("name") != "stderr" and not any(kind.startswith("image/") for kind in data):
            printed = without_terminal_codes(check_lines(_text(output.get("text") or data.get("text/plain"))))
            yield False, "<p>" + "<br>".join(map(escape, printed.splitlines())) + "</p>"


def _text(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    return mend("".join(line for line in lines if isinstance(line, str)))


def _object(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[dict[str, object]]:
    return [inner for inner in value if isinstance(inner, dict)] if isinstance(value, list) else []
