"""Results to and from the JSON that is stored."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from harvester.kb.records import Action, Changes, Decision, Move, Request
from harvester.model.feedback import Questions, Source
from harvester.model.harvest import Completeness, Evidence, Harvest, History, Pattern, RelatedClass, Round, Stop
from harvester.model.request import ClassSpec, Settings


@cache
def _shown_fields(kind: type) -> list[str]:
    return [field.name for field in fields(kind) if field.repr]


def plain(value: Any) -> Any:
    """A JSON-ready stand-in for what `json` does not know. Fields kept out of a repr are kept out here too."""
    kind: type = type(value)
    if is_dataclass(value):
        return {name: getattr(value, name) for name in _shown_fields(kind)}
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


_ENCODER = json.JSONEncoder(ensure_ascii=False, default=plain)


def to_json(value: object) -> str:
    # A file name that is not valid UTF-8 holds lone surrogates, and their backslash escapes are valid JSON.
    return _ENCODER.encode(value).encode(errors="backslashreplace").decode()


def _tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def decode_evidence(text: str) -> list[Evidence]:
    return [Evidence(**_tuples(quote)) for quote in json.loads(text)]


def encode_evidence(quotes: Iterable[Evidence]) -> str:
    """Only the quotation of an alias has a confidence."""
    stored = msgspec.to_builtins(list(quotes))
    for quote in stored:
        if quote["confidence"] is None:
            del quote["confidence"]
    try:
        return msgspec.json.format(msgspec.json.encode(stored), indent=0).decode()  # as `to_json`, but far quicker
    except UnicodeEncodeError:
        return to_json(stored)


def decode_request(text: str) -> Request:
    stored = json.loads(text)
    settings = stored["settings"]
    settings.update(
        rule_files=tuple(map(Path, settings["rule_files"])),
        without=frozenset(settings["without"]),
        ranker=Path(ranker) if (ranker := settings.get("ranker")) else None,
        plugins=tuple(settings.get("plugins", ())),
    )
    exclusive = tuple(ClassSpec(**_tuples(spec)) for spec in stored["exclusive"])
    return Request(
        ClassSpec(**_tuples(stored["spec"])), Settings(**settings), exclusive, stored["refine"], stored["home"]
    )


def encode_harvest(harvest: Harvest) -> str:
    """Without what a subclass adds, which could not be read back."""
    return to_json({name: getattr(harvest, name) for name in (*_shown_fields(Harvest), "basis_key", "questions")})


def decode_harvest(text: str, passed_over: bytes) -> Harvest:
    stored = json.loads(text)
    for name, kind in ("rounds", Round), ("patterns", Pattern), ("subclasses", RelatedClass), ("rivals", RelatedClass):
        stored[name] = [kind(**_tuples(item)) for item in stored[name]]
    stored.update(
        spec=ClassSpec(**_tuples(stored["spec"])),
        questions=Questions(**_tuples(stored.get("questions", {}))),
        stop=Stop(stored["stop"]),
        labels=tuple(stored["labels"]),
        ambiguous=tuple(stored.get("ambiguous", ())),
        history=History(**_tuples(history)) if (history := stored.get("history")) else None,
        completeness=stored["completeness"] and Completeness(**stored["completeness"]),
    )
    return Harvest(**stored, passed_over=passed_over)


def decision_from(stored: dict[str, Any]) -> Decision:
    subjects = tuple(map(tuple, stored["subjects"]))
    source = Source(**_tuples(stored["source"])) if stored.get("source") else None
    return Decision(Action(stored["action"]), subjects, stored["value"], tuple(stored.get("ids", ())), source)


def decode_changes(text: str) -> Changes | None:
    if (stored := json.loads(text)) is None:
        return None
    return Changes(**_tuples(stored | {"moved": [Move(**move) for move in stored["moved"]]}))
