"""Extractors and assessors from outside: passed to one harvest, or registered by an installed package."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any, NamedTuple

from harvester.assessors import Assessor
from harvester.assessors.function import ScoreNames, assessor_from
from harvester.extractors import Extractor
from harvester.extractors.function import ProposeNames, extractor_from
from harvester.model.errors import UsageError

ExtractorLike = type[Extractor] | ProposeNames
AssessorLike = type[Assessor] | ScoreNames


@dataclass(frozen=True)
class Plugins:
    extractors: Sequence[ExtractorLike] = ()
    assessors: Sequence[AssessorLike] = ()

    @staticmethod
    def of(
        extractors: ExtractorLike | Iterable[ExtractorLike], assessors: AssessorLike | Iterable[AssessorLike]
    ) -> Plugins:
        """From one or several of each."""
        return Plugins(_listed(extractors), _listed(assessors))

    def named_extractors(self) -> dict[str, ExtractorLike]:
        return _by_name(self.extractors, "extractor")

    def named_assessors(self) -> dict[str, AssessorLike]:
        return _by_name(self.assessors, "assessor")

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.named_extractors(), *self.named_assessors())


NO_PLUGINS = Plugins()


class Installed(NamedTuple):
    extractors: list[type[Extractor]]
    assessors: list[type[Assessor]]
    left_out: set[str]


def installed_plugins(without: Collection[str]) -> Installed:
    """One that is left out is not imported, so a broken package need not stop a harvest."""
    extractors, assessors = _registered("harvester.extractors"), _registered("harvester.assessors")
    return Installed(
        [as_extractor(plugin, name) for name, plugin in _load(extractors, without).items()],
        [as_assessor(plugin, name) for name, plugin in _load(assessors, without).items()],
        (extractors.names | assessors.names) & set(without),
    )


def as_extractor(plugin: ExtractorLike, name: str) -> type[Extractor]:
    if isinstance(plugin, type) and issubclass(plugin, Extractor):
        return plugin
    return extractor_from(_function(plugin, name, "Extractor"), name)


def as_assessor(plugin: AssessorLike, name: str) -> type[Assessor]:
    if isinstance(plugin, type) and issubclass(plugin, Assessor):
        return plugin
    return assessor_from(_function(plugin, name, "Assessor"), name)


def _listed(plugins: Any) -> list[Any]:
    return list(plugins) if isinstance(plugins, Iterable) and not isinstance(plugins, str) else [plugins]


def _function(plugin: Any, name: str, base: str) -> Any:
    if isinstance(plugin, type) or not callable(plugin):
        raise UsageError(f"The plug-in {name!r} must be a function or a subclass of harvester.plugins.{base}.")
    return plugin


def _by_name(plugins: Sequence[Any], role: str) -> dict[str, Any]:
    """A lambda, or any other callable without a name of its own, is named by its place."""
    named: dict[str, Any] = {}
    for number, plugin in enumerate(plugins, 1):
        name = getattr(plugin, "name" if isinstance(plugin, type) else "__name__", "")
        if isinstance(plugin, type) and not name:
            raise UsageError(f"The {role} class {plugin.__name__} needs a `name`.")
        named[f"{role} {number}" if name in ("", "<lambda>", *named) else name] = plugin
    return named


@cache
def _registered(group: str) -> EntryPoints:
    return entry_points(group=group)


def _load(points: EntryPoints, without: Collection[str]) -> dict[str, Any]:
    loaded = {}
    for point in sorted(points, key=lambda point: point.name):
        if point.name not in without:
            try:
                loaded[point.name] = point.load()
            except Exception as error:  # another package's import may fail in any way
                advice = f"Mend or remove its package, or harvest with --without {point.name}."
                raise UsageError(f"The plug-in {point.name!r} cannot be loaded ({error}). {advice}") from error
    return loaded
