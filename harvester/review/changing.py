"""Calls that record a decision. Each answers only once it is on disk."""

from __future__ import annotations

from flask import Blueprint, Response

from harvester.review.messages import answer, chosen_class, chosen_rows, given, optional, workspace

calls = Blueprint("changing", __name__)
_MOST_ROWS_SENT = 200  # after a bulk mark, the page asks for those that it shows


@calls.post("/mark")
def mark() -> Response:
    stored = chosen_class()
    return answer(stored.mark(chosen_rows(stored), given("verdict", str))[:_MOST_ROWS_SENT])


@calls.post("/move")
def move() -> Response:
    stored = chosen_class()
    return answer(stored.move(chosen_rows(stored), given("to", str)).name)


@calls.post("/merge")
def merge() -> Response:
    """The first row is the one that stays."""
    stored = chosen_class()
    first, *others = chosen_rows(stored)
    return answer(stored.merge(first, others))


@calls.post("/split")
def split() -> Response:
    return answer(chosen_class().split(given("alias", str)))


@calls.post("/unalias")
def unalias() -> Response:
    return answer(chosen_class().unalias(given("alias", str)))


@calls.post("/unlabel")
def unlabel() -> Response:
    return answer(chosen_class().unlabel(given("label", str)))


@calls.post("/rename")
def rename() -> Response:
    stored = chosen_class()
    return answer(stored.rename(chosen_rows(stored)[0], given("to", str)))


@calls.post("/cut")
def cut() -> Response:
    chosen_class().cut(optional("confidence", float))
    return answer({})


@calls.post("/cut-at-precision")
def cut_at_precision() -> Response:
    return answer(workspace().cut_at_precision(chosen_class().name, given("precision", float)))


@calls.post("/mute")
def mute() -> Response:
    chosen_class().mute(given("source", str), muted=given("muted", bool))
    return answer({})


@calls.post("/trust")
def trust() -> Response:
    stored, source = chosen_class(), given("source", str)
    if given("trusted", bool):
        workspace().trust(stored.name, source)
    else:
        stored.trust(source, trusted=False)
    return answer({})


@calls.post("/restore")
def restore() -> Response:
    chosen_class().restore()
    return answer({})


@calls.post("/undo")
def undo() -> Response:
    decision = chosen_class().undo()
    return answer({"undone": str(decision), "row": next(iter(decision.ids), None)})
