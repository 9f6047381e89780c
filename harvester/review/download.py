"""The call that hands an export to the browser."""

from __future__ import annotations

import json
import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, Response, send_file

from harvester.exporters import choose_format
from harvester.review.messages import chosen_class, given, optional, workspace
from harvester.review.wording import reword

calls = Blueprint("download", __name__)


@calls.post("/export")
def export() -> Response:
    """A format of several files comes as a ZIP archive. Headers give the suffix, and what could not be written."""
    classes = None if optional("every_class", bool) else chosen_class().name
    format_name = given("format", str)
    with TemporaryDirectory() as scratch:
        output = Path(scratch, "export")
        kind = choose_format(format_name, output)
        if kind.write_folder:
            output.mkdir()
        everything, only = bool(optional("all", bool)), optional("only", str)
        report = workspace().export(classes, output, format_name, all=everything, only=only)
        if kind.write_folder:
            output = Path(shutil.make_archive(str(output), "zip", output))
        name = f"export{output.suffix or kind.suffix}"
        content = BytesIO(output.read_bytes())
    response = send_file(content, "application/zip" if kind.write_folder else kind.media_type, True, name)
    response.headers["Export-Report"] = json.dumps(
        {"suffix": Path(name).suffix, "rows": report.rows, "notes": list(map(reword, report.notes))}
    )
    return response
