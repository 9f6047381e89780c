"""A subject's page as paragraphs with marked entities, some of them labelled with their relation to the subject."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from harvester.facts.candidates import entity_tagger
from harvester.model.errors import SourceError
from harvester.readers.html import decode_html

# Private-use characters that carry each link's edges through the parser's text.
_OPEN, _CLOSE = "\ue000", "\ue001"
_NO_MARKS = str.maketrans("", "", _OPEN + _CLOSE)


class Entity(NamedTuple):
    """`text[start:end]` of its paragraph."""

    start: int
    end: int
    name: str  # the same for the same thing on every page
    relation: str = ""


class Paragraph(NamedTuple):
    text: str
    entities: Sequence[Entity]


@dataclass(frozen=True, slots=True)
class SubjectPage:
    subject: str
    paragraphs: Sequence[Paragraph]
    source: str = ""

    @classmethod
    def from_text(cls, subject: str, text: str, source: str = "") -> SubjectPage:
        """Plain text, whose entities the shipped tagger finds. Blank lines part the paragraphs."""
        texts = [" ".join(part.split()) for part in re.split(r"\n\s*\n", text)]
        found = ([Entity(m.start, m.end, m.text) for m in mentions] for mentions in entity_tagger().tag(texts))
        return cls(subject, list(map(Paragraph, texts, found)), source)

    @classmethod
    def from_html(cls, markup: str, subject: str = "", source: str = "") -> SubjectPage:
        """Links are the entities, as in `<a title="Ada Lind" relation="mother">Ada</a>`. The title is the subject."""
        tree = LexborHTMLParser(markup.translate(_NO_MARKS))
        heading = tree.css_first("h1") or tree.css_first("title")
        if not (subject := subject or (" ".join(heading.text().split()) if heading else "")):
            raise SourceError(f"{source or 'The page'} does not name its subject. Give it a <title> or an <h1>.")
        tree.strip_tags(["script", "style"])
        paragraphs = []
        for block in tree.css("p") or tree.css("body"):
            links = block.css("a")
            marks = [link.attributes for link in links]
            for link in reversed(links):
                link.replace_with(f"{_OPEN}{link.text().translate(_NO_MARKS).strip()}{_CLOSE}")
            pieces = re.split(f"[{_OPEN}{_CLOSE}]", " ".join(block.text().split()))
            entities, start = [], 0
            for before, anchor, mark in zip(pieces[::2], pieces[1::2], marks, strict=False):
                start += len(before)
                if anchor:
                    entities.append(
                        Entity(start, start + len(anchor), mark.get("title") or anchor, mark.get("relation") or "")
                    )
                start += len(anchor)
            paragraphs.append(Paragraph("".join(pieces), entities))
        return cls(subject, paragraphs, source)

    @classmethod
    def read(cls, path: str | Path) -> SubjectPage:
        """An HTML file."""
        if not Path(path).is_file():
            raise SourceError(f"{path} is not a file. Name an HTML page.")
        return cls.from_html(decode_html(Path(path).read_bytes()), source=str(path))
