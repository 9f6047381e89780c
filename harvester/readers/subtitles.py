"""SubRip and WebVTT subtitles, as paragraphs in which sentences run on from cue to cue."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import unescape

from pysubs2 import SSAEvent, SSAFile

from harvester.model.document import Document
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.decoding import decode_text
from harvester.readers.limits import check_lines, read_whole
from harvester.readers.options import ReadOptions

# pysubs2 would take WebVTT's notes and the names of its cues for speech, and the times within a cue for a new one.
_TAG = re.compile(r"<[^<>\n]{1,200}>|\{\\[^{}\n]{1,200}\}")
_BEFORE_TIMES = re.compile(r"(?<=\n\n)(?![^\n]*-->)[^\n]++\n(?=[^\n]*-->)")
_NOTE = re.compile(r"(?<=\n\n)(?:NOTE|STYLE|REGION)(?!\S)[^\n]*+(?:\n[^\n]++)*+")
_SUBRIP_TIME = re.compile(r"\d:\d\d:\d\d,\d+ ?-->")
_NOT_SPEECH = re.compile(r"\[[^\[\]]{1,60}\]|\([A-Z ]{3,60}\)|[♪♫]")
_SPEAKER = re.compile(r"(?:[-–—]|>>+) ?(?:[A-Z][A-Z .]{1,30}: )?|[A-Z][A-Z .]{1,30}: ")
_ELLIPSES = ("...", "…")
_SENTENCE_ENDS = tuple('.!?"”。！？')
_PAUSE = 2000  # milliseconds; after a sentence, this ends a paragraph
_LONG_PAUSE = 10_000  # and this ends one anywhere
_LONG_PARAGRAPH = 40  # lines


def read(part: Part, options: ReadOptions) -> Iterator[Document]:
    text = check_lines(decode_text(read_whole(part.stream), options.encoding))
    text = "\n".join(" ".join(line.split()) for line in _TAG.sub("", text).splitlines())
    text = _BEFORE_TIMES.sub("", _NOTE.sub("", re.sub(r"\n{3,}", "\n\n", text)))
    cues = SSAFile.from_string(text, "srt" if _SUBRIP_TIME.search(text) else "vtt", keep_html_tags=True)
    if not cues:
        raise SourceError("it holds no subtitles with their times")
    document = Document(part.source)
    for lines in _paragraphs(cues):
        document.add(_join(lines))
    document.markup = "\n".join(passage.text for passage in document.passages)
    yield document


def _paragraphs(cues: Iterable[SSAEvent]) -> Iterator[list[str]]:
    lines: list[str] = []
    end = 0
    for cue in cues:
        pause, end = cue.start - end, cue.end
        for written in cue.text.split(r"\N"):
            line = unescape(written).strip()
            speaker = _SPEAKER.match(line)
            line = _NOT_SPEECH.sub("", line[speaker.end() :] if speaker else line).strip()
            if not line or [line] == lines[-1:]:  # rolling captions show each line twice
                continue
            is_finished = bool(lines) and lines[-1].endswith(_SENTENCE_ENDS) and not lines[-1].endswith(_ELLIPSES)
            may_end = pause > _PAUSE or len(lines) > _LONG_PARAGRAPH
            if lines and (speaker or (is_finished and may_end) or pause > _LONG_PAUSE):
                yield lines
                lines = []
            lines.append(line)
            pause = 0
    if lines:
        yield lines


def _join(lines: list[str]) -> str:
    """Dots at the end of one cue and the start of the next only say that the sentence goes on."""
    text = re.sub(r"(?:\.\.\.|…)\n(?:\.\.\.|…|(?=[a-z]))|\n(?:\.\.\.|…)", "\n", "\n".join(lines))
    return re.sub(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n", "", text).replace("\n", " ")
