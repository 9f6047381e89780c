"""A report in one file, with no script and nothing fetched, to be read by someone who lacks the workspace."""

from __future__ import annotations

import re
from importlib.resources import files
from typing import TextIO

from harvester.exporters.common import Export
from harvester.kb.codec import decode_evidence
from harvester.kb.records import ALIAS

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def write(export: Export, out: TextIO) -> None:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(quotes=decode_evidence, grouped="{:,}".format)
    environment.tests["web_address"] = _WEB_ADDRESS.match
    template = environment.from_string(files(__package__).joinpath("report.html.jinja").read_text("utf-8"))
    parts = template.generate(classes=export.classes, alias=ALIAS)
    # A file name that is not valid UTF-8 holds lone surrogates.
    out.writelines(part.encode(errors="replace").decode() for part in parts)
