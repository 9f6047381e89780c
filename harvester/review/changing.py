"""Calls that record a decision. Each answers only once it is on disk."""

from __future__ import annotations

from flask import Blueprint, Response

from harvester.review.messages import answer, chosen_class, given, optional

calls = Blueprint("changing", __name__)


@calls.post("/mark")
def mark() -> Response:
    return answer(chosen_class().mark(given("names", list), given("verdict", str)))


@calls.post("/merge")
def merge() -> Response:
    return answer(chosen_class().merge(given("name", str), given("others", list)))


@calls.post("/split")
def split() -> Response:
    return answer(chosen_class().split(given("alias", str)))


@calls.post("/rename")
def rename() -> Response:
    return answer(chosen_class().rename(given("name", str), given("to", str)))


@calls.post("/cut")
def cut() -> Response:
    chosen_class().cut(optional("confidence", float))
    return answer({})


@calls.post("/mute")
def mute() -> Response:
    chosen_class().mute(given("pattern", str), muted=given("muted", bool))
    return answer({})


@calls.post("/undo")
def undo() -> Response:
    decision = chosen_class().undo()
    return answer({"undone": str(decision), "subjects": decision.subjects})
