"""One class being grown over one state of the index, a round at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from harvester.arrays import Floats, Ints, Keys, mask_of, top
from harvester.assessors import ASSESSORS
from harvester.assessors.direct import direct_confidence
from harvester.assessors.ensemble import load_ranker, logit
from harvester.assessors.signatures import Signatures
from harvester.extractors import EXTRACTORS
from harvester.index import Index
from harvester.inquiry.labels import Label, make_label
from harvester.inquiry.pool import Pool
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support
from harvester.inquiry.theme import Theme
from harvester.inquiry.topic import Topic
from harvester.loop.admission import admit
from harvester.loop.naming import find_labels, find_subclasses
from harvester.loop.seed_check import seed_senses
from harvester.loop.seeds import admit_names
from harvester.model.request import ClassSpec, Feedback, Settings
from harvester.model.rules import Template
from harvester.workers.garbage import collector_paused

# From a stage's name and the assessors' columns to log odds.
Judge = Callable[[str, Mapping[str, Floats]], Floats]

_LEAST_PROMOTED = 0.2
_FEWEST_PROMOTED = 8
_MEMORY = 0.4  # the weight of earlier rounds in a name's log odds
_RELATED_LABELS = 6
_ODD_SEED = 0.2  # the weight of a seed that does not fit with the others
# In tokens: below the first only direct evidence counts, and above the second only the learned ranker.
_SMALL_TEXT, _SMALL_LOG = (8_000, 60_000), (1_500, 4_000)


def learned_judge(stage: str, columns: Mapping[str, Floats]) -> Floats:
    return load_ranker(stage).logits(columns)


class Search:
    def __init__(
        self,
        index: Index,
        spec: ClassSpec,
        feedback: Feedback,
        templates: list[Template],
        settings: Settings,
        judge: Judge,
    ) -> None:
        inquiry = self.inquiry = Inquiry(index, templates, Pool(index), feedback.muted)
        self.spec, self.feedback, self.settings, self.judge = spec, feedback, settings, judge
        self._infers_names = "naming" not in settings.without
        self._extractors = [build(inquiry) for name, build in EXTRACTORS.items() if name not in settings.without]
        self._assessors = {name: build(inquiry) for name, build in ASSESSORS.items()}
        self.seeds = admit_names(inquiry, spec.seeds)
        self.accepted = admit_names(inquiry, feedback.accepted)
        self.rejected = admit_names(inquiry, [*spec.negatives, *feedback.rejected])
        # What the user has said of some rows. A rejection outweighs a seed, as it was made on seeing the results.
        self.fixed = dict.fromkeys([*self.seeds.values(), *self.accepted.values()], 1.0)
        self.fixed |= dict.fromkeys(self.rejected.values(), 0.0)
        texts = [text for text in (spec.name, *sorted(spec.labels)) if text]
        self._name([label for text in texts if (label := make_label(text, index.language))])
        inquiry.named_by_user = bool(inquiry.labels)
        # A list that was grown from its name starts from the name again. Else it would hang on the first row accepted.
        self._is_seeded = any(self.fixed.values()) and (bool(self.seeds) or not inquiry.named_by_user)
        self.supports: list[Support] = []
        self.columns: dict[str, Floats] = {}
        self.logits: Floats = np.empty(0)  # the ranker's own view, even of the seeds
        self.proposed: list[Keys] = []
        self.senses: list[list[int]] = []  # the seeds' rows, in two groups if they do not belong together
        self.promote(np.zeros(len(inquiry.pool)))

    def moved_to(self, index: Index) -> Search:
        """The same search over an index that has grown, keeping its members and labels."""
        old = self.inquiry
        moved = Search(index, self.spec, self.feedback, old.templates, self.settings, self.judge)
        new = moved.inquiry
        members = {old.pool.names[row]: old.members[row] for row in np.flatnonzero(old.members).tolist()}
        rows = admit_names(new, list(members))
        confidence = np.zeros(len(new.pool))
        confidence[list(rows.values())] = [members[name] for name in rows]
        new.round, new.related, new.productive = old.round if rows else 1, old.related, old.productive
        new.subclasses, moved.proposed = old.subclasses, self.proposed
        seeds = {self.seeds[name]: row for name, row in moved.seeds.items() if name in self.seeds}
        moved.senses = [[seeds[row] for row in sense if row in seeds] for sense in self.senses]
        moved._name(old.labels)
        moved.promote(confidence)
        return moved

    @collector_paused()
    def run_round(self) -> None:
        """Propose and assess, which leaves new `logits`."""
        inquiry = self.inquiry
        inquiry.queries = []
        if inquiry.round in (2, 3) and self._infers_names:
            self._find_labels()
        if inquiry.round < 4 and inquiry.members.any() and inquiry.index.documents.size("tokens"):
            inquiry.theme = Theme(inquiry.pool, inquiry.members**2 + inquiry.anchors)
        findings = [each for extractor in self._extractors for each in extractor.propose()]
        self.proposed.append(admit(inquiry, findings))
        if len(inquiry.pool):
            self.supports = [Support(inquiry, each) for each in findings]
            self.columns = dict(self._assess())
            previous, self.logits = self.logits, self._fuse()
            # Earlier rounds knew less, but had drifted less too. A first round from a name alone knew too little.
            if self.trust() and inquiry.round > (1 if self.seeds else 2) and len(previous):
                self.logits[: len(previous)] += _MEMORY * (previous - self.logits[: len(previous)])
            if inquiry.round == 1:
                seeds = np.unique(np.array(list(self.seeds.values()), np.int64))
                self.senses = seed_senses(self.supports, seeds, inquiry.pool.hits)
        inquiry.round += 1

    def reassess(self) -> None:
        """Give names that joined the pool since the last round their sightings and scores."""
        self.supports = [Support(self.inquiry, each.findings) for each in self.supports]
        self.columns = dict(self._assess())

    def promote(self, confidence: Floats) -> None:
        """Choose the next round's seeds afresh, so that a name promoted in error can fall again."""
        inquiry = self.inquiry
        confidence = confidence.copy()
        confidence[list(self.fixed)] = list(self.fixed.values())
        inquiry.confidence = confidence
        inquiry.rejected = mask_of(list(self.rejected.values()), len(confidence)).astype(float)
        inquiry.assessed = np.full(len(confidence), float(inquiry.round > 1))
        # The ranker has learned how far to trust doubtful members; direct evidence would let them vouch for each other.
        promoted = confidence >= (_LEAST_PROMOTED if self.trust() else 0.5)
        if self.trust():
            promoted[top(confidence, _FEWEST_PROMOTED)] = True
        inquiry.members = confidence * promoted
        if not self._is_seeded and inquiry.round == 1:
            inquiry.members[:] = 0
        if self._is_seeded:
            inquiry.anchors = np.zeros(len(confidence))
            inquiry.anchors[list(self.fixed)] = list(self.fixed.values())
            if len(self.senses) > 1 and len(self.senses[0]) > 2 * len(self.senses[1]):
                inquiry.anchors[self.senses[1]] = inquiry.members[self.senses[1]] = _ODD_SEED
        elif not inquiry.anchors.any():
            best = top(inquiry.members, max(_FEWEST_PROMOTED, len(self.accepted)))
            inquiry.anchors[best] = inquiry.members[best]

    def signature_likeness(self, rows: Ints) -> Floats:
        """How alike every pooled name is used to each of these."""
        signatures = self._assessors["signatures"]
        assert isinstance(signatures, Signatures)
        return signatures.likeness(rows)

    def _assess(self) -> Iterator[tuple[str, Floats]]:
        for assessor, each in self._assessors.items():
            for name, values in each.assess(self.supports).items():
                # To the ranker, zero is a low score. An assessor that is left out gives every name the same one.
                yield name, np.full_like(values, values.mean()) if assessor in self.settings.without else values

    def _name(self, labels: Sequence[Label]) -> None:
        if labels and labels != self.inquiry.labels:
            self.inquiry.labels = list(labels)
            self.inquiry.topic = Topic(self.inquiry.index.main, labels)

    def _find_labels(self) -> None:
        inquiry = self.inquiry
        if inquiry.round == 3 and inquiry.named_by_user:
            return
        namings = find_labels(inquiry, self.supports)
        if not inquiry.named_by_user:
            self._name([naming.label for naming in namings[:1]])
        if inquiry.round == 2:
            inquiry.subclasses = find_subclasses(inquiry, self.supports)
            inquiry.related += inquiry.subclasses
        taken = [label.core for label in (*inquiry.labels, *inquiry.related)]
        fresh = [naming.label for naming in namings if naming.label.core not in taken]
        inquiry.related += fresh[: _RELATED_LABELS if inquiry.round == 2 else _RELATED_LABELS // 2]

    def trust(self) -> float:
        """How far the corpus is large enough for the learned ranker, from 0 to 1."""
        index = self.inquiry.index
        small = _SMALL_TEXT if index.main is index.documents else _SMALL_LOG
        return float(np.interp(np.log(index.main.size("tokens") + 1), np.log(small), (0, 1)))

    def _fuse(self) -> Floats:
        inquiry, index = self.inquiry, self.inquiry.index
        # A template of a large log has many chance fillers, so beside a few documents it is no direct evidence.
        outweighed = 0 < index.documents.size("tokens") < index.queries.size("tokens") > _SMALL_LOG[1]
        supports = [each for each in self.supports if not (outweighed and each.findings.corpus is index.queries)]
        direct = logit(direct_confidence(inquiry, supports))
        if not (trust := self.trust()):
            return direct
        names = len(inquiry.pool)
        setting = {
            "setting.seeded": self._is_seeded,
            "setting.named": inquiry.named_by_user,
            "setting.labelled": bool(inquiry.labels),
            "setting.modified": bool(inquiry.labels and inquiry.labels[0].modifiers),
            "setting.logged": index.queries.size("tokens") > 0,
            "setting.round": min(inquiry.round, 4) / 4,
            "setting.members": np.log1p(inquiry.members.sum()) / 3,
        }
        columns = self.columns | {name: np.full(names, float(value)) for name, value in setting.items()}
        columns["direct.odds"] = direct / 3
        stage = f"{'text' if index.main is index.documents else 'log'}-{'first' if inquiry.round == 1 else 'later'}"
        return np.asarray(trust * self.judge(stage, columns) + (1 - trust) * direct)
