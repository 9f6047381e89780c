"""A value as text: without its footnote marks and asides, and read as a number or a date if it is one."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from harvester.facts.wording import read_words
from harvester.text.language import Language

LONGEST_VALUE = 400  # characters
_ASIDE = re.compile(r"(?:^|(?<=[\s^)])|(?<=[a-z]{3})|(?<=\d))\((?:[^()]|\([^()]*\))*(?:\)|$)")
_RAISED = re.compile(r"\s?\^(?:[-−+]?\w{1,3}\b(?:,\d\b)*|\[\w+\])?")
_POWER_BASE = re.compile(r"(?:\b10|\d.*(?<![A-Za-z])(?![A-Z]{3})[A-Za-zµ]{1,3})$")
_BRACKETED_NOTE = re.compile(r"\s?\[(?:\d+|[a-z]|[a-z]+ [\w ]+)\]")
_FORMULA = re.compile(r"(?:[A-Z][a-z]?|[(),·.\d]|\[\d+\])+")
_SYMBOL_NOTE = re.compile(r"[†‡]|(?<=\S)\*+(?!\w)|(?:(?<=[a-z]{4})|(?<=,\d{3})|(?<=[A-Z]{3}))[¹²³⁴-⁹]+")
_LOOSE_SPACE = re.compile(r"\s+(?=[,;])|,(?=\s*,)|(?<=°)\s+(?=[CF]\b)")
_NEXT_SENTENCE = re.compile(r"(?<=[a-z]{4})\. [A-Z][a-z]* [a-z].*")
_QUOTED = re.compile(r'["“]\s*([^"“”]*?)\s*["”]')
_PLACE = re.compile(r",? (?:in |at )?[A-Z][a-z]")
_YEAR = r"(?:1\d|20)\d\d"


class Shape(Enum):
    WORDS = auto()
    NUMBER = auto()
    DATE = auto()
    YEAR = auto()  # which may also be a number


class Quantity(NamedTuple):
    size: float
    unit: str  # a currency's sign, or the first word or sign after the figure
    step: float  # the value of its last digit that is not a zero, to which it may have been rounded
    is_all: bool  # no other figure follows, as one does in a range or a list


class ValueReader:
    def __init__(self, language: Language) -> None:
        words = read_words(language, "attributes")

        def any_of(key: str) -> str:
            return "|".join(map(re.escape, sorted(words.get(key, "").split(), key=len, reverse=True))) or "(?!)"

        self._small_words = frozenset(language.word_traits)
        self._scales: dict[str, float] = words.get("magnitudes", {})
        scale = "|".join(self._scales) or "(?!)"
        hedge = rf"(?:(?:{any_of('hedges')})\b\.?\s*|[~≈<>≥≤]\s*)*"
        month, day = rf"(?:{any_of('months')})\b\.?", r"\d{1,2}(?:st|nd|rd|th)?"
        self._date = re.compile(
            rf"""\b{hedge}(?: (?:{day}\ (?:of\ )?{month} | {month}\ {day}\b) (?:\ ?,?\ \d{{3,4}}\b)?
                | {month},?\ \d{{3,4}}\b | \d{{1,4}}\ (?:{any_of("eras")})\b
                | \d{{4}}-\d\d-\d\d\b | \d\d?[./]\d\d?[./]\d{{4}}\b )""",
            re.VERBOSE | re.IGNORECASE,
        )
        self._year = re.compile(
            rf"{hedge}{_YEAR}(?:\s?[-–]\s?(?:\d{{2,4}}|[a-z]+)?)?(?:(?:[,;]| (?:{any_of('after_dates')})) .*)?",
            re.IGNORECASE,
        )
        self._number = re.compile(
            rf"""{hedge}(?P<currency>[A-Z]{{0,3}}\ ?[$€£¥])?\ ?[-−+\#]?
                (?P<figure>\d{{1,3}}(?:[,\ ]\d{{3}})+(?:\.\d+)?|\d*\.?\d+)
                \ ?(?P<scale>(?:{scale})\b)?\ ?(?P<unit>[^\W\d]+|[%°/×])?""",
            re.VERBOSE | re.IGNORECASE,
        )
        self._dated_note = re.compile(rf"^(?:\w+ ){{0,2}}{_YEAR} (?:{any_of('dated_notes')})\b\W* (?=\d)")
        self._unit = re.compile(rf"\((?:in )?((?:{scale})(?=s?\))|(?:%|{any_of('units')})(?=\)))")
        self._placeholder = re.compile(
            rf"{any_of('placeholders')}|(?:{any_of('references')}) .*|.*\{{\{{.*|[^\w$¢-¥₠-₿]*", re.IGNORECASE
        )

    def clean(self, *lines: str) -> str:
        """Empty if nothing is left that could be a value. Several lines are the items of a list."""
        text = ""
        for line in filter(None, (_without_notes(line).strip() for line in lines)):
            joint = text.rpartition(" ")[2], line.partition(" ")[0]
            runs_on = not text or text[-1] in ",;&" or not self._small_words.isdisjoint(joint)
            text += f" {line}" if runs_on else f", {line}"
        text = _LOOSE_SPACE.sub("", _NEXT_SENTENCE.sub("", " ".join(text.split()))).strip(" ,;:·|–—").removesuffix(" -")
        if text.endswith(".") and (text[-4:-1].islower() or text[-2:-1].isdigit()) and "." not in text[-5:-1]:
            text = text[:-1]
        text = self._dated_note.sub("", text)
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[1]
        return "" if len(text) > LONGEST_VALUE or self._placeholder.fullmatch(text) else text

    def with_unit(self, text: str, label: str) -> str:
        """A bare figure takes the unit that its label gives, as in "Height (m)" or "Population (millions)"."""
        unit, number = self._unit.search(label), self._number.fullmatch(text)
        if unit and number and not number["unit"] and not number["scale"]:
            return f"{text}%" if unit[1] == "%" else f"{text} {unit[1]}"
        return text

    def shape(self, text: str) -> Shape:
        if self._date.match(text):
            return Shape.DATE
        if self._year.fullmatch(text):
            return Shape.YEAR
        return Shape.NUMBER if self._number.match(text) else Shape.WORDS

    def date_in(self, text: str) -> str:
        """Without the words before a whole date, or the place that may follow it."""
        match = self._date.search(text)
        if not match or not re.search(r"\d{3}$", match[0]) or re.search(r"\d", text[: match.start()]):
            return text
        return match[0] if _PLACE.match(text, match.end()) else text[match.start() :]

    def quantity(self, text: str) -> Quantity | None:
        if not (match := self._number.match(text)):
            return None
        figure, scale = re.sub("[, ]", "", match["figure"]), self._scales.get((match["scale"] or "").lower(), 1)
        whole, _, decimals = figure.partition(".")
        step = 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0") or "0"))
        unit = (match["currency"] or "")[-1:] or match["unit"] or ""
        return Quantity(float(figure) * scale, unit, step * scale, not re.search(r"\d", text[match.end() :]))


@cache
def value_reader(language: Language) -> ValueReader:
    return ValueReader(language)


def _without_notes(line: str) -> str:
    line = _SYMBOL_NOTE.sub("", _ASIDE.sub("", line))
    line = _RAISED.sub(lambda mark: mark[0] if _is_power(mark) else "", line)
    return _BRACKETED_NOTE.sub(lambda mark: mark[0] if _is_subscript(mark) else "", line)


def _is_power(mark: re.Match[str]) -> bool:
    """A raised figure is a power after a 10 or a unit, and a footnote mark after anything else."""
    return mark[0][0] == "^" and mark[0][-1].isdigit() and bool(_POWER_BASE.search(mark.string[: mark.start()]))


def _is_subscript(mark: re.Match[str]) -> bool:
    """As in the formulas "FeS[2]" and "H[2]O", which plain text can write no other way."""
    before, after = mark.string[: mark.start()].rpartition(" ")[2], mark.string[mark.end() :].partition(" ")[0]
    word = before + mark[0] + after
    is_compound = sum(map(str.isupper, word)) > 1 and (not word.isupper() or bool(after.strip(",.")) or "[" in before)
    return is_compound and bool(_FORMULA.fullmatch(word))
