"""The calls that give a class's table of facts."""

from __future__ import annotations

from io import StringIO
from typing import TYPE_CHECKING

from flask import Blueprint, Response

from harvester.review.messages import answer, chosen_class, optional, workspace

if TYPE_CHECKING:
    from harvester.facts.results import FactTable

calls = Blueprint("facts", __name__)


@calls.post("/facts")
def facts() -> Response:
    """Rows are lists, since a script would reorder the keys of an object whose members are numbers."""
    table = _table()
    rows = [(member, [table[member, each.name] or None for each in table.attributes]) for member in table.members]
    return answer({"attributes": table.attributes, "rows": rows})


@calls.post("/facts.csv")
def facts_file() -> Response:
    workspace().export_facts(_table(), text := StringIO(), wide=bool(optional("wide", bool)))
    return Response(text.getvalue().encode(errors="replace"), mimetype="text/csv")


def _table() -> FactTable:
    return workspace().facts(chosen_class().name, to=optional("to", str) or None)
