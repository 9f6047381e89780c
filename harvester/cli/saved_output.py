"""Records what a command prints, so that a copy saved with `>` is not indexed as evidence for the list it restates."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Any

from harvester.outputs.guard import OutputGuard


def with_output_recorded(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def recorded(**options: Any) -> None:
        if sys.stdout.isatty():
            return command(**options)
        guard = OutputGuard(workspace=Path(options["workspace"]).expanduser())
        with guard.writing(sys.stdout) as watched, redirect_stdout(watched):
            return command(**options)

    return recorded
