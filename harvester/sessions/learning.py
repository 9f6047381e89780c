"""Decides how a class learns from its marks.

A harvest that learned from marks could change as a whole with any one of them. So they correct the finished list
instead, unless the class is too little known for that. Then they join the request as examples.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from importlib.metadata import entry_points, version
from itertools import compress
from pathlib import Path

from harvester.coref.pages import page_identifiers
from harvester.feedback.basis import Basis, Held
from harvester.feedback.correction import Correction, corrected, learn_from_marks
from harvester.feedback.queue import with_answers
from harvester.index import Index
from harvester.kb.bases import StoredBasis
from harvester.kb.codec import to_json
from harvester.kb.records import Action
from harvester.kb.stored import StoredClass
from harvester.model.feedback import Questions
from harvester.model.harvest import Harvest
from harvester.model.request import ClassSpec, Feedback, Settings
from harvester.ranking.statements import corpus_trust
from harvester.text.identity import name_identity

_ENOUGH_SEEDS = 3
_WELL_FOUND = 20  # members
_SUSPECTED = 0.02  # a confidence
_LEARNED_ANEW = (
    "The name and seeds said little of this class, so it was learned from {count:,} of your marks too. "
    "Later marks correct that list."
)
_PLUGIN_GROUPS = ("harvester.extractors", "harvester.assessors")
_QUICKLY_APPLIED = (Action.ACCEPT, Action.REJECT, Action.CLEAR, Action.CUT, Action.MOVE, Action.MOVE_IN, Action.FOUND)


@dataclass(frozen=True)
class Learner:
    """One class's marks, at one harvest or rerank."""

    index: Index
    spec: ClassSpec
    settings: Settings
    stored: StoredClass | None

    @cached_property
    def feedback(self) -> Feedback:
        return self.stored.feedback() if self.stored else Feedback()

    @cached_property
    def for_harvest(self) -> Feedback:
        """Only the examples teach it. Other marked names merely keep their own rows."""
        feedback, examples = self.feedback, set(self._examples)
        return replace(
            feedback,
            accepted=tuple(name for name in feedback.accepted if name in examples),
            rejected=tuple(name for name in feedback.rejected if name in examples),
            distinct=(*feedback.distinct, *(name for name in self._verdicts if name not in examples)),
            sought=tuple(name for name in feedback.accepted if name not in examples),
        )

    @cached_property
    def key(self) -> str:
        """Of all that the list before marks depends on."""
        files = (*self.settings.rule_files, *filter(None, [self.settings.ranker]))
        decisions = self.stored.history(but=_QUICKLY_APPLIED) if self.stored else []
        examples = self.for_harvest.accepted, self.for_harvest.rejected
        installed = [point.value for group in _PLUGIN_GROUPS for point in entry_points(group=group)]
        parts = (
            version("instance-harvester"),
            installed,
            self.index.version,
            self.spec,
            self.settings,
            decisions,
            examples,
        )
        return _digest(to_json([parts, [_digest(_contents(file)) for file in files]]).encode())

    def reusable_basis(self) -> Basis | None:
        """The stored one, if a harvest would only make it again."""
        if not self._earlier or self._earlier[0] != self.key:
            return None
        basis = self._earlier[1]
        known = {*basis.sought, *self._on_rows(basis).values()}
        return basis if known.issuperset(self.for_harvest.sought) else None

    def learn(self, harvest: Harvest, steady: Callable[[Harvest], Harvest] | None) -> tuple[Harvest, StoredBasis]:
        """A new harvest, corrected, and what is kept of it for later reranks. `steady` puts earlier members back."""
        harvest = steady(harvest) if steady else harvest
        assert harvest.describe
        basis = Basis.of(harvest, harvest.describe(harvest.candidates), self._examples, self.for_harvest.sought)
        if self._examples and corpus_trust(self.index):
            harvest = replace(harvest, notes=[*harvest.notes, _LEARNED_ANEW.format(count=len(self._examples))])
        harvest = self.correct(harvest, basis)
        if steady and self._verdicts and self._earlier:
            # The same marks move a new harvest's rows a little differently, which is no reason to lose a member.
            unsteady, harvest = harvest, steady(harvest)
            basis = replace(basis, held=_held(unsteady, harvest, basis))
        return harvest, StoredBasis(self.key, basis.to_bytes(), basis.sources)

    def outvoted(self, cut: float | None) -> set[str]:
        """The rows of the earlier list that today's marks would leave below the cut, had the index not changed."""
        if not self._verdicts or not self._earlier:
            return set()
        correction = self._correction(basis := self._earlier[1])
        is_member = correction.accepted if cut is None else correction.confidence >= cut
        return set(compress(basis.names, ~is_member))

    def correct(self, harvest: Harvest, basis: Basis) -> Harvest:
        harvest = corrected(harvest, basis, self._correction(basis))
        unsought = [row for row in harvest.accepted if not row.page and not _was_accepted(basis, row.name)]
        for row, page in zip(unsought, page_identifiers(self.index, [row.name for row in unsought]), strict=True):
            row.page = page
        return replace(harvest, basis_key=self.key)

    def _correction(self, basis: Basis) -> Correction:
        verdicts = {row: self._verdicts[name] for row, name in self._on_rows(basis).items()}
        return learn_from_marks(basis, verdicts, self._questions())

    @cached_property
    def _verdicts(self) -> dict[str, bool]:
        return dict.fromkeys(self.feedback.accepted, True) | dict.fromkeys(self.feedback.rejected, False)

    @cached_property
    def _earlier(self) -> tuple[str, Basis] | None:
        stored = self.stored and self.stored.basis()
        return (stored.key, Basis.from_bytes(stored.body, stored.sources)) if stored else None

    @cached_property
    def _examples(self) -> Sequence[str]:
        """All marks if direct evidence decides, which no mark upsets, or if they say more than the request did."""
        basis = self._earlier[1] if self._earlier else None
        kept = [name for name in basis.examples if name in self._verdicts] if basis else []
        if not self._verdicts or not corpus_trust(self.index) or self._is_little_known(basis, kept):
            return sorted(self._verdicts)
        return kept

    def _is_little_known(self, basis: Basis | None, examples: Collection[str]) -> bool:
        """The user has found more members than the harvest's few, or one that too few seeds did not lead to."""
        trusted = {name for source in self.feedback.trusted for name in source.names}
        accepted = {*self.feedback.accepted} - {*examples} - trusted
        given = len(self.spec.seeds) + sum(self._verdicts[name] for name in examples)
        lacks_seeds = given < _ENOUGH_SEEDS and (bool(self.spec.seeds) or not self.spec.name)
        if basis is None:
            return lacks_seeds and bool(accepted)
        rows = [basis.places[row] for row, name in self._on_rows(basis).items() if name in accepted]
        missed = len(accepted) - int(basis.accepted[rows].sum())
        unsuspected = len(accepted) - int((basis.confidence[rows] >= _SUSPECTED).sum())
        return basis.found < min(missed, _WELL_FOUND) or (lacks_seeds and unsuspected > 0)

    def _on_rows(self, basis: Basis) -> Mapping[str, str]:
        """The marked name of each row that has one, which may be spelled a little otherwise."""
        marked = {name: name for name in self._verdicts if name in basis.places}
        if others := {name_identity(name, self.index.language): name for name in self._verdicts.keys() - marked}:
            identities = ((row, name_identity(row, self.index.language)) for row in basis.names if row not in marked)
            marked |= {row: others.pop(identity) for row, identity in identities if identity in others}
        return marked

    def _questions(self) -> Questions:
        """Answers that became examples have changed the class that they were about, and no longer measure it."""
        has_regrown = self._earlier and corpus_trust(self.index) and {*self._examples} - {*self._earlier[1].examples}
        return with_answers(self.stored.standings()) if self.stored and not has_regrown else Questions()


def _held(unsteady: Harvest, steadied: Harvest, basis: Basis) -> dict[str, Held]:
    before = {row.name: row for row in unsteady.candidates}
    return {
        row.name: Held(before[row.name].confidence, row.confidence)
        for row in steadied.accepted
        if row.name in basis.places and row is not before[row.name]
    }


def _was_accepted(basis: Basis, name: str) -> bool:
    return name in basis.places and bool(basis.accepted[basis.places[name]])


def _contents(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:  # the harvest says what is wrong with it
        return b""


def _digest(contents: bytes) -> str:
    return blake2b(contents, digest_size=12).hexdigest()
