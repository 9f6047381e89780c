"""The features for each kind of task."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from harvester.sequence import layout
from harvester.sequence.observations import Observations, around, number_values
from harvester.sequence.states import Scheme
from harvester.taggers.choices import Task
from harvester.taggers.clusters import LEVELS, Clusters
from harvester.taggers.context import layout_attributes, mention_attributes
from harvester.taggers.lexicons import Lexicon, word_keys
from harvester.taggers.spelling import AFFIXES, spelling_attributes
from harvester.taggers.text import Text
from harvester.text.language import Language

SCHEMES = {Task.NAMES: Scheme.BILOU, Task.FIELDS: Scheme.IOB, Task.LINES: Scheme.IO}

_WORDS = ["form", "outline", *AFFIXES, *around("word shape", -2, -1, 0, 1, 2), *around("suffix3", -1, 1)]
_CLUSTERS = [*around(" ".join(LEVELS), -1, 0, 1), *around("cluster1 cluster3", -2, 2), "lower_cluster"]
_PAIRS = {
    Task.NAMES: ["case@-1&case&case@1", "word@-1&case", "case&word@1", "headline&case", "usage&headline"],
    Task.FIELDS: ["gap&shape", "gap&word", "gap&word@-1", "gap@1&shape", "outline@-1&outline"],
}
_ATOMS = [*around("word shape", -2, -1, 0, 1, 2), "suffix3"]
_CLUSTER_ATOMS = [*around("cluster0 cluster2", -1, 0, 1), "lower_cluster"]


@dataclass(frozen=True, slots=True)
class Features:
    """A task, and the resources that its features draw on."""

    task: Task
    language: Language
    clusters: Clusters | None = None
    lexicons: Mapping[str, Lexicon] = field(default_factory=dict)

    def observe(self, text: Text) -> Observations:
        if self.task == Task.LINES:
            return layout.observe_lines(text.spellings, text.forms, text.starts)
        seen = Observations(text.starts, text.forms, spelling_attributes(text.spellings))
        if self.clusters:
            seen.by_form |= self.clusters.attributes(seen.by_form)
        listed = {}
        if self.lexicons:
            words, lexicons = word_keys(text, self.language), self.lexicons.values()
            listed = {
                name: each.places(text, words) for name, each in zip(self._lexicon_attributes(), lexicons, strict=True)
            }
        seen.by_token |= {name: number_values(places) for name, places in listed.items()}
        is_names = self.task == Task.NAMES
        seen.by_token |= mention_attributes(text, seen) if is_names else layout_attributes(text, seen, listed)
        return seen

    def templates(self, seen: Observations) -> list[str]:
        """For a CRF."""
        if self.task == Task.LINES:
            return layout.templates(seen)
        listed = [each for name in self._lexicon_attributes() for each in (f"{name}&case", *around(name, -1, 1))]
        return [*_WORDS, *(_CLUSTERS if self.clusters else ()), *seen.by_token, *_PAIRS[self.task], *listed]

    def atoms(self, seen: Observations) -> list[str]:
        """What feature induction may conjoin."""
        if self.task == Task.LINES:
            return [*seen.by_form, *seen.by_token]
        return [*_ATOMS, *(_CLUSTER_ATOMS if self.clusters else ()), *seen.by_token]

    def levels(self) -> list[str]:
        """What an HMM emits, from the coarsest back-off to the token itself."""
        if self.task == Task.LINES:
            return layout.LEVELS
        return ["shape", "shape&cluster2" if self.clusters else "shape&suffix1", "form"]

    def _lexicon_attributes(self) -> list[str]:
        return [f"lexicon{number}" for number in range(len(self.lexicons))]
