"""The calls that give a class's table of facts."""

from __future__ import annotations

from io import StringIO

from flask import Blueprint, Response

from harvester.review.messages import answer, chosen_class, workspace

calls = Blueprint("facts", __name__)


@calls.post("/facts")
def facts() -> Response:
    """Rows are lists, since a script would reorder the keys of an object whose members are numbers."""
    table = workspace().facts(chosen_class().name)
    names = [attribute.name for attribute in table.attributes]
    rows = [(member, [table[member, name] or None for name in names]) for member in table.members]
    return answer({"attributes": names, "rows": rows})


@calls.post("/facts.csv")
def facts_file() -> Response:
    text = StringIO()
    workspace().export_facts(workspace().facts(chosen_class().name), text)
    return Response(text.getvalue().encode(errors="replace"), mimetype="text/csv")
