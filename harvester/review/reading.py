"""Calls that read the workspace's classes, and change nothing."""

from __future__ import annotations

from dataclasses import replace

from flask import Blueprint, Response

from harvester.exporters import FORMATS
from harvester.inspection.reasons import SCORE_MEANINGS, reasons_for
from harvester.kb.codec import plain
from harvester.kb.records import Only, Order
from harvester.kb.stored import StoredClass
from harvester.model.errors import DamageError
from harvester.review.jobs import jobs
from harvester.review.messages import answer, chosen_class, chosen_rows, given, optional, texts, workspace
from harvester.review.uploads import Uploads
from harvester.review.wording import reword

calls = Blueprint("reading", __name__)
_QUEUE_LENGTH = 20
_NAMES_SHOWN = 12  # of a class, group or source


@calls.post("/workspace")
def describe_workspace() -> Response:
    """Quick enough to be asked every second, which is how the page learns of other programs' changes."""
    served = workspace()
    try:
        index, has_documents = served.index_version(), any(source.documents for source in served.indexed())
    except DamageError:  # the lists can be reviewed without the index
        index, has_documents = "", True
    return answer(
        {
            "revision": served.knowledge.revision(),
            "index": index,
            "has_documents": has_documents,
            "folder": served.folder,
            "uploads": Uploads(served.folder).folder,
            "classes": list(served),
            "formats": list(FORMATS),
            "jobs": [{"id": job.id, "title": job.title} for job in jobs().running()],
        }
    )


@calls.post("/classes")
def classes() -> Response:
    def describe(stored: StoredClass) -> object:
        leaders = [row.name for row in stored.rows(only=Only.ACCEPTED, limit=_NAMES_SHOWN).rows]
        return {"name": stored.name, "counts": stored.overview().counts, "leaders": leaders}

    return answer(list(map(describe, workspace().knowledge.classes())))


@calls.post("/overview")
def overview() -> Response:
    stored = chosen_class()
    session = max(each.number for each in workspace().knowledge.sessions() if each.class_name == stored.name)
    latest = [str(decision) for decision in stored.history()[-1:]]
    known = stored.overview()
    harvest = replace(known.harvest, notes=list(filter(None, map(reword, known.harvest.notes))), rounds=[])
    return answer(plain(known) | {"harvest": harvest, "session": session, "undo": next(iter(latest), None)})


@calls.post("/summary")
def summary() -> Response:
    """What the plots show."""
    stored = chosen_class()
    return answer(
        {
            "confidences": stored.confidences(),
            "fixed": stored.fixed_rows(),
            "own_cut": stored.own_cut(),
            "rounds": list(stored.members_by_round().items()),
            "contributions": list(stored.contributions().items()),
            "precision": workspace().precision(stored.name),
        }
    )


@calls.post("/behind")
def behind() -> Response:
    return answer(workspace().is_behind(chosen_class().name))


@calls.post("/ids")
def ids() -> Response:
    return answer(
        chosen_class().ids(
            only=optional("only", str),
            search=optional("search", str) or "",
            extractor=optional("extractor", str) or "",
            min_confidence=optional("least", float) or 0.0,
            ids=None if optional("within", list) is None else texts("within"),
            order=optional("order", str) or Order.RANK,
        )
    )


@calls.post("/ids-of")
def ids_of() -> Response:
    return answer([row.id for row in chosen_class().find_all(texts("names"))])


@calls.post("/rows")
def rows() -> Response:
    return answer(chosen_class().find_all(texts("names")))


@calls.post("/queue")
def queue() -> Response:
    asked = workspace().queue(chosen_class().name, _QUEUE_LENGTH, sample=bool(optional("sample", bool)))
    return answer([row.id for row in asked])


@calls.post("/why")
def why() -> Response:
    stored = chosen_class()
    explanation = workspace().why(stored.name, chosen_rows(stored)[0])
    reason, row = reword(explanation.reason), explanation.row
    reasons = [*reasons_for(row, explanation.evidence), reason] if row else []
    measured = row.scores.items() if row else ()
    scores = [{"name": name, "score": score, "meaning": SCORE_MEANINGS.get(name)} for name, score in measured]
    return answer(plain(explanation) | {"reason": reason, "reasons": reasons, "scores": scores})


@calls.post("/groups")
def groups() -> Response:
    return answer(
        [
            {
                "label": group.label,
                "accepted": group.accepted,
                "ids": [row.id for row in group.rows],
                "names": [row.name for row in group.rows[:_NAMES_SHOWN]],
            }
            for group in workspace().groups(chosen_class().name)
        ]
    )


@calls.post("/sources")
def sources() -> Response:
    search, kind, row = (optional(field, str) or "" for field in ("search", "kind", "row"))
    page = chosen_class().sources(search=search, kind=kind, row=row, limit=optional("limit", int))
    shortened = [plain(each) | {"names": each.names[:_NAMES_SHOWN], "found": len(each.names)} for each in page.sources]
    return answer(plain(page) | {"sources": shortened})


@calls.post("/source-rows")
def source_rows() -> Response:
    stored = chosen_class()
    return answer([row.id for row in stored.find_all(stored.source(given("source", str)).names)])
