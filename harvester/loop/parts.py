"""The rules, extractors, assessors and ranker with which one harvest works."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from harvester.assessors import ASSESSORS, Assessor
from harvester.extractors import EXTRACTORS, Extractor
from harvester.loop.plugins import NO_PLUGINS, Plugins, as_assessor, as_extractor, installed_plugins
from harvester.model.errors import UsageError
from harvester.model.request import Settings
from harvester.model.rules import Template, load_templates
from harvester.ranking.ranker import Ranker
from harvester.state import Kind
from harvester.text.language import Language

STEPS = ("naming", "sweep", "aliases")  # which can be left out, like an extractor or an assessor

_built_in_rules = cache(load_templates)


@dataclass(frozen=True)
class Parts:
    settings: Settings
    rules: Sequence[Template]
    extractors: Sequence[type[Extractor]]  # with those that are left out, whose signals the ranker still knows
    assessors: Sequence[type[Assessor]]
    ranker: Ranker
    passed_in: frozenset[str] = frozenset()  # the names of the plug-ins that came with this one request

    @property
    def kinds(self) -> list[Kind]:
        return [kind for extractor in self.extractors for kind in extractor.kinds]

    @property
    def infers_labels(self) -> bool:
        return "naming" not in self.settings.without

    def for_rivals(self) -> Parts:
        """Plug-ins that were given for one class say nothing of the classes that it excludes."""
        return replace(self, settings=replace(self.settings, without=self.settings.without | self.passed_in))


def choose_parts(language: Language, settings: Settings, plugins: Plugins = NO_PLUGINS) -> Parts:
    rules = [rule for path in language.rule_files for rule in _built_in_rules(path)]
    rules += [rule for path in settings.rule_files for rule in load_templates(path)]
    installed = installed_plugins(settings.without)
    extractors = [as_extractor(each, name) for name, each in plugins.named_extractors().items()]
    assessors = [as_assessor(each, name) for name, each in plugins.named_assessors().items()]
    parts = Parts(
        settings,
        rules,
        [*EXTRACTORS, *installed.extractors, *extractors],
        [*ASSESSORS, *installed.assessors, *assessors],
        Ranker(settings.ranker),
        frozenset(plugins.names),
    )
    names = [*(each.name for each in parts.extractors), *(each.name for each in parts.assessors), *STEPS]
    signals = [signal for assessor in parts.assessors for signal in assessor.signals(parts.kinds)]
    for what, used in (("part", names), ("kind", [kind.name for kind in parts.kinds]), ("signal", signals)):
        if twice := [name for name, count in Counter(used).items() if count > 1]:
            raise UsageError(f"More than one {what} of the harvest is called {twice[0]!r}. Rename the plug-in's.")
    if unknown := sorted(settings.without - {*names, *installed.left_out}):
        raise UsageError(f"There is no part {unknown[0]!r} to leave out. Choose from: {', '.join(names)}.")
    return parts


def check_heard(parts: Parts) -> None:
    """A plug-in assessor that cannot count must not look as if it did."""
    for assessor in parts.assessors[len(ASSESSORS) :]:
        has_a_say = assessor.log_odds is not Assessor.log_odds or assessor.likeness is not Assessor.likeness
        if (
            not has_a_say
            and assessor.name not in parts.settings.without
            and parts.ranker.signals.isdisjoint(assessor.signals(parts.kinds))
        ):
            advice = "Give it a `log_odds` method, or fit a ranker to its signals with `train_ranker`."
            raise UsageError(f"The assessor {assessor.name!r} would change nothing. {advice}")
