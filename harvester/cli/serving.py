"""The command that opens the review page."""

from __future__ import annotations

import sys
from typing import Annotated

from typer import Option

from harvester.cli import options as o
from harvester.cli.output import line, say
from harvester.workspace import DEFAULT_FOLDER, Workspace


def serve(
    port: Annotated[
        int | None,
        Option(min=0, max=65535, metavar="N", help="Unless given, 8377 or, if that is taken, any free port."),
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in your browser, when run from a terminal.")] = True,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Review and correct harvests in the browser.

    The page works offline, and answers only this computer and whoever has the printed address. Other
    commands can be used while it runs.

    Examples:
      harvester serve
      harvester serve --port 9000 --no-browser
    """
    from harvester.review import ReviewServer

    server = ReviewServer(Workspace(workspace), port)
    line(server.url)
    say("The review page is ready. Press Ctrl+C to stop.")
    server.run(open_browser=browser and sys.stdout.isatty())
