"""Calls that look members up in the documents: to read one, to list mentions, and to count them."""

from __future__ import annotations

from collections import Counter, defaultdict
from io import StringIO

from flask import Blueprint, Response

from harvester.kb.codec import plain
from harvester.model.errors import UsageError
from harvester.model.harvest import Evidence
from harvester.model.mentions import MEASURES, CountTable
from harvester.review.messages import answer, chosen_class, given, optional, texts, workspace
from harvester.review.wording import reword

calls = Blueprint("mentions", __name__)
_PASSAGES = 200  # of a document, in one answer
_MENTIONS = 20
_BARS = 30
_LEADERS = 3  # members named for each value


@calls.post("/read")
def read() -> Response:
    """The text is the index's own, so no path that is asked for is ever opened."""
    source, at = given("source", str), optional("place", int)
    start, end, page = (optional(field, int) or 0 for field in ("start", "end", "page"))
    quote = Evidence(source, optional("text", str) or "", "", start, end, page=page)
    document = workspace().read(
        source,
        chosen_class().name,
        at=quote if at is None else at,
        offset=optional("offset", int),
        limit=_PASSAGES,
    )
    return answer(plain(document) | {"window": _PASSAGES})


@calls.post("/mentions")
def mentions() -> Response:
    offset = optional("offset", int) or 0
    return answer(workspace().mentions(chosen_class().name, given("name", str), offset=offset, limit=_MENTIONS))


@calls.post("/fields")
def fields() -> Response:
    return answer(workspace().fields())


@calls.post("/counts")
def counts() -> Response:
    """The totals, and the most mentioned members. The whole table can be too large to send."""
    table, measure = _count_table(), given("measure", str)
    if measure not in MEASURES:
        raise UsageError(f"Unknown measure {measure!r}. Choose from: {', '.join(MEASURES)}.")
    of_members: Counter[tuple[str, str]] = Counter()
    of_values: dict[str, Counter[str]] = defaultdict(Counter)
    for count in table.counts:
        of_members[count.id, count.name] += getattr(count, measure)
        of_values[count.value][count.name] = getattr(count, measure)
    totals = table.totals
    if not optional("in_order", bool):
        totals = sorted(totals, key=lambda total: -getattr(total, measure))[:_BARS]
    leaders = {total.value: [name for name, _ in of_values[total.value].most_common(_LEADERS)] for total in totals}
    members = [{"id": row, "name": name, "count": count} for (row, name), count in of_members.most_common(_BARS)]
    return answer(
        {
            "totals": [plain(total) | {"leaders": leaders[total.value]} for total in totals],
            "values": len(table.totals),
            "members": members,
            "notes": list(map(reword, table.notes)),
        }
    )


@calls.post("/counts.csv")
def counts_file() -> Response:
    workspace().export_counts(_count_table(), text := StringIO())
    return Response(text.getvalue().encode(errors="replace"), mimetype="text/csv")


def _count_table() -> CountTable:
    return workspace().count_table(chosen_class().name, given("by", str), names=texts("ids"))
