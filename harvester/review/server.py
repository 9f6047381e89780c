"""Listens on loopback, and nowhere else."""

from __future__ import annotations

import logging
import socket
import sys
import webbrowser
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from waitress.server import create_server

from harvester.model.errors import HarvesterError
from harvester.review.app import create_app
from harvester.review.guard import TOKEN
from harvester.review.uploads import LARGEST_BATCH
from harvester.workspace import Workspace

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8377
_THREADS = 8
# Seconds. A mark gives up the interpreter at each of its queries, and waits this long for it while other work runs.
_SWITCH_INTERVAL = 0.0005


class ReviewServer:
    """Holds its port from the start, so `url` may be opened before `run` is called."""

    def __init__(self, workspace: Workspace, port: int | None = None) -> None:
        workspace.knowledge.database.check_version()
        listener = _listen(port)
        app = create_app(workspace)
        self.url = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?token={app.config[TOKEN]}"
        import_module("harvester.loop")  # now, so that the first rerank is as quick as the rest
        # A browser asks for all of a page's files at once, which is no cause for a warning.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            app, sockets=[listener], threads=_THREADS, ident="harvester", max_request_body_size=LARGEST_BATCH
        )

    def run(self, *, open_browser: bool = False) -> None:
        """Answer requests until the process is interrupted."""
        sys.setswitchinterval(_SWITCH_INTERVAL)
        with TemporaryDirectory(prefix="harvester-") as private:
            if open_browser:
                # Other accounts can read a browser's command line, so it is given a private file that leads here.
                doorway = Path(private, "review.html")
                doorway.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={self.url}">')
                # Some browsers do not return until they are closed.
                Thread(target=webbrowser.open, args=[doorway.as_uri()], daemon=True).start()
            self._server.run()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise HarvesterError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from error
