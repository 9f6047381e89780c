"""Classes as users describe them, in arguments or in a class file."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from harvester.discovery.classes import DiscoveredClass
from harvester.kb.names import name_key, suggest, tidy, tidy_names
from harvester.model.errors import RuleError, UsageError
from harvester.model.request import ClassSpec

ClassLike = str | Path | ClassSpec | DiscoveredClass
_KEYS = [field.name for field in fields(ClassSpec)]


def read_class_file(path: Path) -> ClassSpec:
    """A TOML file with any of the keys name, labels, seeds and negatives."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise RuleError(f"The class file {path} cannot be read: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise RuleError(f"The class file {path} is not UTF-8, which TOML requires. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise RuleError(
            f'The class file {path} is not valid TOML: {error}. Text needs straight quotes: name = "rivers".'
        ) from error
    for key, value in table.items():
        if key not in _KEYS:
            raise RuleError(f"{path} has an unknown key {key!r}.{suggest(key, _KEYS)} Keys are: {', '.join(_KEYS)}.")
        if key == "name" and not isinstance(value, str):
            raise RuleError(f'In {path}, name must be text in quotes: name = "rivers".')
        if key != "name" and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
            raise RuleError(f'In {path}, {key} must be a list of texts in quotes: {key} = ["one", "two"].')
    return ClassSpec(table.pop("name", None), **{key: tuple(names) for key, names in table.items()})


def describe_class(
    given: ClassLike | None, seeds: Iterable[str] = (), negatives: Iterable[str] = (), labels: Iterable[str] = ()
) -> ClassSpec:
    """A name, a class file, a `ClassSpec` or a discovered class, with further seeds, negatives and labels, checked."""
    if isinstance(given, str) and given.lower().endswith(".toml"):
        given = Path(given)
    if isinstance(given, Path):
        base = read_class_file(given)
    elif isinstance(given, ClassSpec):
        base = given
    elif isinstance(given, DiscoveredClass):
        base = given.spec
    elif isinstance(given, str | None):
        base = ClassSpec(given)
    else:
        raise UsageError(f"A class name must be a string, not {given!r}. Pass examples as seeds=[...].")
    spec = ClassSpec(
        name=tidy(base.name or "") or None,
        labels=tidy_names((*base.labels, *tidy_names(labels))),
        seeds=tidy_names((*base.seeds, *tidy_names(seeds))),
        negatives=tidy_names((*base.negatives, *tidy_names(negatives))),
    )
    if spec.name is None and not spec.seeds:
        if isinstance(given, Path):
            raise RuleError(f'{given} describes no class. Add name = "rivers", seeds = ["Nile", "Volga"], or both.')
        raise UsageError("Nothing to harvest. Give a class name, some seeds (--seed), or both.")
    excluded = set(map(name_key, spec.negatives))
    if both := [seed for seed in spec.seeds if name_key(seed) in excluded]:
        raise UsageError(f"{both[0]!r} is both a seed and a negative. Drop one of the two.")
    return spec
