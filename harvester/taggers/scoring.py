"""How well found spans match the right ones. Scores are kept as counts, so that they add up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from harvester.sequence.states import UNKNOWN, Span
from harvester.taggers.text import Block


@dataclass(frozen=True, slots=True)
class Counts:
    right: int
    found: int
    wanted: int

    @property
    def precision(self) -> float | None:
        return self.right / self.found if self.found else None

    @property
    def recall(self) -> float | None:
        return self.right / self.wanted if self.wanted else None

    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.found + self.wanted) if self.found + self.wanted else None


@dataclass(frozen=True, slots=True)
class Scores:
    by_label: Mapping[str, Counts]  # a span is right if its label and both edges are
    overall: Counts
    tokens_right: int
    tokens: int

    @property
    def token_accuracy(self) -> float | None:
        return self.tokens_right / self.tokens if self.tokens else None


def score_spans(blocks: Sequence[Block], found: Iterable[Sequence[Span]]) -> Scores:
    """Tokens of unknown label, and spans found on them, are not judged."""
    wanted: set[tuple[str, Hashable]] = set()
    given: set[tuple[str, Hashable]] = set()
    verdicts: Counter[bool] = Counter()
    for number, (block, spans) in enumerate(zip(blocks, found, strict=True)):
        truth, guesses = token_labels(block.spans, len(block.tokens)), token_labels(spans, len(block.tokens))
        verdicts.update(right == guess for right, guess in zip(truth, guesses, strict=True) if right != UNKNOWN)
        for pool, own in (wanted, block.spans), (given, spans):
            pool.update((s.label, (number, s.start, s.end)) for s in own if UNKNOWN not in truth[s.start : s.end])
    overall = Counts(len(wanted & given), len(given), len(wanted))
    return Scores(count_by_label(wanted, given), overall, verdicts[True], verdicts.total())


def count_by_label(wanted: set[tuple[str, Hashable]], given: set[tuple[str, Hashable]]) -> dict[str, Counts]:
    right, found, asked = (Counter(label for label, _ in pool) for pool in (wanted & given, given, wanted))
    return {label: Counts(right[label], found[label], asked[label]) for label in sorted(found | asked)}


def token_labels(spans: Iterable[Span], tokens: int) -> list[str]:
    """The label of each token; empty outside the spans."""
    labels = [""] * tokens
    for start, end, label, _ in spans:
        labels[start:end] = [label] * (end - start)
    return labels
