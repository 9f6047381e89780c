"""Calls that change nothing."""

from __future__ import annotations

from flask import Blueprint, Response

from harvester.exporters import FORMATS
from harvester.kb.codec import plain
from harvester.kb.names import tidy_names
from harvester.kb.records import Order
from harvester.review.messages import answer, chosen_class, given, optional, workspace

calls = Blueprint("reading", __name__)
_QUEUE_LENGTH = 20


@calls.post("/workspace")
def describe_workspace() -> Response:
    """Quick enough to be asked every second, which is how the page learns of other programs' changes."""
    knowledge = workspace().knowledge
    return answer(
        {
            "revision": knowledge.revision(),
            "folder": workspace().folder,
            "classes": list(workspace()),
            "formats": list(FORMATS),
        }
    )


@calls.post("/sources")
def sources() -> Response:
    return answer(workspace().status().sources)


@calls.post("/overview")
def overview() -> Response:
    stored = chosen_class()
    session = max(each.number for each in workspace().knowledge.sessions() if each.class_name == stored.name)
    latest = [str(decision) for decision in stored.history()[-1:]]
    return answer(plain(stored.overview()) | {"session": session, "undo": next(iter(latest), None)})


@calls.post("/curve")
def curve() -> Response:
    stored = chosen_class()
    return answer({"confidences": stored.confidences(), "own_cut": stored.own_cut()})


@calls.post("/contributions")
def contributions() -> Response:
    return answer(list(chosen_class().contributions().items()))


@calls.post("/ids")
def ids() -> Response:
    return answer(
        chosen_class().ids(
            only=optional("only", str),
            search=optional("search", str) or "",
            extractor=optional("extractor", str) or "",
            min_confidence=optional("least", float) or 0.0,
            order=optional("order", str) or Order.RANK,
        )
    )


@calls.post("/queue")
def queue() -> Response:
    return answer([row.id for row in workspace().queue(chosen_class().name, _QUEUE_LENGTH)])


@calls.post("/rows")
def rows() -> Response:
    return answer(chosen_class().find_all(tidy_names(given("names", list))))


@calls.post("/why")
def why() -> Response:
    return answer(workspace().why(chosen_class().name, given("name", str)))
