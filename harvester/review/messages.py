"""What a call is given, and how it answers. Every call is a POST of a JSON object, which no plain form can send."""

from __future__ import annotations

from typing import Any, TypeVar

from flask import Response, current_app, request

from harvester.kb.codec import to_json
from harvester.kb.names import tidy
from harvester.kb.stored import StoredClass
from harvester.model.errors import UsageError, WorkspaceError
from harvester.workspace import Workspace

WORKSPACE = "WORKSPACE"
Value = TypeVar("Value")


def workspace() -> Workspace:
    served: Workspace = current_app.config[WORKSPACE]
    return served


def chosen_class() -> StoredClass:
    return workspace()[tidy(given("class", str))]


def optional(field: str, kind: type[Value]) -> Value | None:
    body = request.get_json()
    if not isinstance(body, dict):
        raise UsageError("The request must be a JSON object.")
    value: Any = body.get(field)
    # JSON has one kind of number, so 1.0 arrives as 1.
    if value is not None and type(value) is not kind and not (kind is float and value in (0, 1)):
        raise UsageError(f"{field!r} must be of type {kind.__name__}, not {value!r}.")
    checked: Value | None = value
    return checked


def given(field: str, kind: type[Value]) -> Value:
    if (value := optional(field, kind)) is None:
        raise UsageError(f"The request lacks {field!r}.")
    return value


def texts(field: str) -> list[str]:
    """A list of strings, which may be left out."""
    values = optional(field, list) or []
    if not all(isinstance(value, str) for value in values):
        raise UsageError(f"{field!r} must hold strings only.")
    return values


def chosen_rows(stored: StoredClass) -> list[str]:
    """The `ids` of listed rows, and any `names`. The id of a row that is gone must not be taken for a name."""
    if (ids := texts("ids")) and len(stored.ids(ids=ids)) < len(set(ids)):
        raise WorkspaceError("That row is no longer listed: it was merged or removed elsewhere. Choose it again.")
    if not (rows := [*ids, *texts("names")]):
        raise UsageError("The request lacks 'ids' or 'names'.")
    return rows


def answer(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, mimetype="application/json")
