"""Words to inline HTML: rejoins hyphenated words, and marks links, emphasis and page turns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from html import escape
from itertools import groupby, pairwise

from harvester.readers.html_walk import PAGE_TAG
from harvester.readers.pdf.words import Word

SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]*$")
_HYPHENS = ("-", "\u2010", "\xad")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_NOTE_MARK = re.compile(r"[\d,*†‡§–-]+")
_PUNCTUATION = ".,;:!?()[]\"'“”‘’"


def starts_line(previous: Word, word: Word) -> bool:
    drop = abs(word.baseline - previous.baseline)
    return word.page != previous.page or drop > 0.7 * max(word.style.size, previous.style.size)


class InlineWriter:
    """Writes the text of one document, whose other words show which hyphens belong to a word."""

    def __init__(self, words: Sequence[Word], is_tagged: bool) -> None:
        self._vocabulary = {_bare(word.text) for word in words}
        splits = (pair for pair in pairwise(words) if pair[0].text.endswith("-") and starts_line(*pair))
        verdicts = Counter(self._is_compound(head.text, tail.text) for head, tail in splits)
        # Browsers and word processors, which write tags, seldom split words, and typesetters often do.
        self._keeps_hyphens = verdicts[True] + (1 if is_tagged else -1) > verdicts[False]
        self._page = 0

    def write(self, words: Sequence[Word], breaks: Container[int] = ()) -> str:
        """`breaks` holds the positions of words that start a new passage."""
        pieces: list[tuple[tuple[str, str], str, str]] = []  # its marking, what comes before it, and its text
        previous: Word | None = None
        has_turned = False
        for at, word in enumerate(words):
            if previous and _is_note_mark(previous, word):
                continue
            before = ""
            if previous:
                # A passage has one page number, so it ends with the sentence that runs over.
                has_turned |= word.page != previous.page
                if at in breaks or (has_turned and word.gap and SENTENCE_END.search(previous.text)):
                    before, has_turned = "<br>", False
                elif not starts_line(previous, word):
                    before = " " if word.gap else ""
                elif len(previous.text) > 1 and previous.text.endswith(_HYPHENS):
                    if self._is_split(previous.text, word.text):
                        pieces[-1] = (*pieces[-1][:2], pieces[-1][2][:-1])
                elif not (_UNSPACED.match(previous.text[-1]) and _UNSPACED.match(word.text)):
                    before = " "
            if word.page != self._page:
                self._page = word.page
                before += f"<{PAGE_TAG} number={word.page}></{PAGE_TAG}>"
            emphasis = "b" if word.style.bold else "i" if word.style.italic else ""
            pieces.append(((word.target, "" if word.target else emphasis), before, word.text))
            previous = word
        runs = groupby(pieces, key=lambda piece: piece[0])
        return "".join(_marked(target, emphasis, run) for (target, emphasis), run in runs)

    def _is_split(self, head: str, tail: str) -> bool:
        """Whether the hyphen that ends `head` is there only because the line ended."""
        if head.endswith("\xad"):
            return True
        if (is_compound := self._is_compound(head, tail)) is not None:
            return not is_compound
        return head[-2].isalpha() and tail[0].islower() and "-" not in head[:-1] and not self._keeps_hyphens

    def _is_compound(self, head: str, tail: str) -> bool | None:
        if _bare(head + tail) in self._vocabulary:
            return True
        return False if _bare(head[:-1] + tail) in self._vocabulary else None


def _bare(text: str) -> str:
    return text.strip(_PUNCTUATION).casefold()


def is_raised(previous: Word, word: Word) -> bool:
    size = previous.style.size
    return word.style.size < 0.9 * size and 0.15 * size < previous.baseline - word.baseline < 0.7 * size


def _is_note_mark(previous: Word, word: Word) -> bool:
    """Whether a raised word points to a note. After a unit or a variable it is a power."""
    if word.page != previous.page or not is_raised(previous, word):
        return False
    is_power = len(previous.text) < 3 and previous.text[-1].isalnum() and _NOTE_MARK.fullmatch(word.text)
    return not is_power and word.text not in ("st", "nd", "rd", "th", "e", "er")


def _marked(target: str, emphasis: str, run: Iterable[tuple[object, str, str]]) -> str:
    pieces = [(before, escape(text.replace("\xad", ""), quote=False)) for _, before, text in run]
    lead, text = pieces[0][0], pieces[0][1] + "".join(before + text for before, text in pieces[1:])
    if not target and not emphasis:
        return lead + text
    # A link's box covers whole words, and so the punctuation that clings to them.
    inner = text.rstrip(",:" + ("" if text.count(".") > 1 else ".") + ("" if "(" in text else ")"))
    opening, closing = (f'<a href="{escape(target)}">', "</a>") if target else (f"<{emphasis}>", f"</{emphasis}>")
    return f"{lead}{opening}{inner.replace('<br>', f'{closing}<br>{opening}')}{closing}{text[len(inner) :]}"
