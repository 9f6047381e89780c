"""Puts the page, its calls and its guards together."""

from __future__ import annotations

import mimetypes
import secrets

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from harvester.model.errors import HarvesterError, UsageError
from harvester.review import changing, documents, download, facts, harvesting, jobs, mentions, reading
from harvester.review.guard import TOKEN, refuse_strangers, remember_token, require_token, restrict
from harvester.review.messages import WORKSPACE, answer
from harvester.review.wording import reword
from harvester.workspace import Workspace

_LARGEST_REQUEST = 8 << 20  # which holds the ids of the longest list, or the paths of the largest drop


def create_app(workspace: Workspace, token: str | None = None) -> Flask:
    """It answers only requests that carry the token, which is a random one unless given."""
    # Windows may call scripts plain text, and browsers refuse those.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    app.config.update({WORKSPACE: workspace, jobs.JOBS: jobs.Jobs(), "MAX_CONTENT_LENGTH": _LARGEST_REQUEST})
    app.config[TOKEN] = token or secrets.token_urlsafe()
    app.before_request(refuse_strangers)
    app.before_request(require_token)
    app.after_request(remember_token)
    app.after_request(restrict)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    for module in reading, changing, harvesting, documents, mentions, download, facts, jobs:
        app.register_blueprint(module.calls, url_prefix="/api")
    app.register_error_handler(HarvesterError, _explain)
    app.register_error_handler(HTTPException, _explain_refusal)
    return app


def _explain(error: HarvesterError) -> Response:
    return answer({"error": reword(str(error))}, 400 if isinstance(error, UsageError) else 409)


def _explain_refusal(error: HTTPException) -> Response:
    return answer({"error": error.description}, error.code or 500)
