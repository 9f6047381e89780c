"""The rule language: templates such as "NP1 such as NP2", read from TOML."""

from __future__ import annotations

import math
import re
import tomllib
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from harvester.model.errors import RuleError

_MOST_WORDINGS = 200
_KEYS = {"predicate", "pattern", "constraints", "bindings", "keywords", "precision"}
_SLOT = re.compile(r"NP\d+")
_LABEL = re.compile(r"plural\(label\((\w+)\)\)|label\((\w+)\)")
_HEAD = re.compile(rf"head\((NP\d+)\)=({_LABEL.pattern})")
_TEST = re.compile(r"(properNoun)\(head\((NP\d+)\)\)|(coordinated)\((NP\d+)\)")
_BINDING = re.compile(r"instanceOf\((\w+),(?:(NP\d+)|head\((NP\d+)\))\)")


class Wording(NamedTuple):
    """One way to say a pattern: the words before, between and after its two noun phrases."""

    before: str
    between: str
    after: str


@dataclass(frozen=True, slots=True)
class Template:
    pattern: str
    wordings: tuple[Wording, ...]
    class_first: bool
    plural: bool  # the label is plural, so the instance slot may hold a list
    proper: bool
    coordinated: bool
    keywords: tuple[str, ...]  # each still holds label(Class) or its plural
    precision: float

    def queries(self, singular: str, plural: str) -> list[str]:
        """Phrases that find the passages where the bound rule can match, the plainest first."""
        return [_LABEL.sub(lambda match: plural if match[1] else singular, keywords) for keywords in self.keywords]

    def discriminators(self, singular: str, plural: str) -> list[str]:
        """Phrases that should stand right beside an instance: after it, unless `class_first`."""
        label = plural if self.plural else singular
        if self.class_first:
            return [f"{wording.before} {label} {wording.between}".strip() for wording in self.wordings]
        return [f"{wording.between} {label} {wording.after}".strip() for wording in self.wordings]

    def describe(self, singular: str, plural: str) -> str:
        """The bound rule as a person would say it, with _ for the instance."""
        phrase = self.discriminators(singular, plural)[0]
        return f"{phrase} _" if self.class_first else f"_ {phrase}"


def load_templates(path: Path) -> list[Template]:
    try:
        rules = tomllib.loads(path.read_text("utf-8-sig")).get("rule")
    except OSError as error:
        raise RuleError(f"Cannot read the rule file {path}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise RuleError(f"The rule file {path} is not valid TOML in UTF-8: {error}.") from error
    if not isinstance(rules, list) or not rules or not all(isinstance(rule, dict) for rule in rules):
        raise RuleError(f"The rule file {path} holds no rules. Begin each one with a [[rule]] line.")
    templates = []
    for number, rule in enumerate(rules, 1):
        try:
            templates.append(parse_template(rule))
        except RuleError as error:
            raise RuleError(f"Rule {number} of {path}: {error}") from None
    return templates


def parse_template(rule: dict[str, Any]) -> Template:
    if unknown := sorted(rule.keys() - _KEYS):
        raise RuleError(f"unknown key {unknown[0]!r}. Choose from: {', '.join(sorted(_KEYS))}.")
    predicate = " ".join(_texts(rule, "predicate")) or "Class"
    pattern = " ".join(" ".join(_texts(rule, "pattern")).split())
    slots = [word for word in pattern.split() if _SLOT.fullmatch(word)]
    if len(slots) != 2 or slots[0] == slots[1]:
        raise RuleError('the pattern needs two different noun phrases, as in "NP1 such as NP2".')
    wordings = tuple(_wording(words, slots) for words in _expand(pattern))
    if not all(wording.between for wording in wordings):
        raise RuleError(f"the pattern needs a word between {slots[0]} and {slots[1]} that is not optional.")

    constraints = ["".join(text.split()) for text in _texts(rule, "constraints")]
    heads = [match for text in constraints if (match := _HEAD.fullmatch(text))]
    tests = [_parse_test(text) for text in constraints if not _HEAD.fullmatch(text)]
    if len(heads) != 1 or heads[0][1] not in slots or predicate not in heads[0].groups():
        raise RuleError(f'one constraint must name the class, as in "head({slots[0]}) = plural(label({predicate}))".')
    class_slot, label = heads[0][1], heads[0][2]
    instance_slot = slots[1 - slots.index(class_slot)]
    if any(slot != instance_slot for _, slot in tests):
        raise RuleError(f"properNoun and coordinated apply to the instance, which is {instance_slot}.")
    for text in _texts(rule, "bindings"):
        binding = _BINDING.fullmatch("".join(text.split()))
        if not binding or binding[1] != predicate or instance_slot not in binding.groups():
            raise RuleError(f'the binding {text!r} should read "instanceOf({predicate}, {instance_slot})".')

    keywords = [" ".join(words) for text in _texts(rule, "keywords") or [label] for words in _expand(text)]
    if not all(map(_LABEL.search, keywords)):
        raise RuleError(f"keywords must hold label({predicate}) or plural(label({predicate})).")
    precision = rule.get("precision", 0.8)
    if isinstance(precision, bool) or not isinstance(precision, int | float) or not 0 < precision <= 1:
        raise RuleError("precision must be a number above 0 and at most 1.")
    names = {name for name, _ in tests}
    return Template(
        pattern=pattern,
        wordings=wordings,
        class_first=class_slot == slots[0],
        plural=label.startswith("plural"),
        proper="properNoun" in names,
        coordinated="coordinated" in names,
        keywords=tuple(keywords),
        precision=float(precision),
    )


def _texts(rule: dict[str, Any], key: str) -> list[str]:
    value = rule.get(key, [])
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise RuleError(f"{key} must be text in quotes, or a list of such.")
    return texts


def _parse_test(text: str) -> tuple[str, str]:
    if not (match := _TEST.fullmatch(text)):
        raise RuleError(
            f"unknown constraint {text!r}. Choose from: head(NP1) = label(Class), "
            "head(NP1) = plural(label(Class)), properNoun(head(NP2)), coordinated(NP2)."
        )
    return match[1] or match[3], match[2] or match[4]


def _expand(pattern: str) -> list[list[str]]:
    """Every wording of a pattern, where `a|b` is a choice and `[a]` may be left out."""
    choices = []
    for element in pattern.split():
        optional = element.startswith("[") and element.endswith("]") and len(element) > 2
        words = (element[1:-1] if optional else element).split("|")
        if not all(words) or any("[" in word or "]" in word for word in words):
            raise RuleError(f"cannot read {element!r}. Write a word, a choice like a|an, or an option like [,].")
        choices.append([""] * optional + words)
    if math.prod(map(len, choices)) > _MOST_WORDINGS:
        raise RuleError(f"its choices make over {_MOST_WORDINGS} wordings. Split it into several rules.")
    return [[word for word in words if word] for words in product(*choices)]


def _wording(words: list[str], slots: list[str]) -> Wording:
    first, second = map(words.index, slots)
    return Wording(" ".join(words[:first]), " ".join(words[first + 1 : second]), " ".join(words[second + 1 :]))
