"""Ctrl-C: unwind quietly, wherever it strikes. Stopping dead is safe too, as the workspace survives any crash."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable
from types import FrameType

INTERRUPTED = 130


def run_interruptibly(action: Callable[[], int]) -> int:
    """The action's exit status, or `INTERRUPTED`. It takes over the process's handling of Ctrl-C for good."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as for a script's background job
        return action()
    sys.unraisablehook = _raise_again
    try:
        signal.signal(signal.SIGINT, _unwind)
        status = action()
        signal.signal(signal.SIGINT, _stop_dead)
    except BaseException:
        if _was_interrupted():  # on its way up, the interrupt may have been turned into any other error
            return INTERRUPTED
        raise
    return status


def _unwind(_number: int, frame: FrameType | None) -> None:
    signal.signal(signal.SIGINT, _stop_dead)  # for a user who will not wait for the tidying up
    # Within an import it could come out as an ImportError, which a caller might take for a bad file.
    importer = None
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            importer = frame.f_back
        frame = frame.f_back
    if importer is None:
        raise KeyboardInterrupt
    _interrupt_on_resuming(importer)


def _stop_dead(_number: int, _frame: FrameType | None) -> None:
    os._exit(INTERRUPTED)


def _was_interrupted() -> bool:
    return signal.getsignal(signal.SIGINT) is _stop_dead


def _raise_again(lost: sys.UnraisableHookArgs) -> None:
    """Python prints and drops what is raised in a finaliser."""
    if lost.exc_type is KeyboardInterrupt:
        _interrupt_on_resuming(sys._getframe(1))
    elif not _was_interrupted():  # after which objects that were left half made fail in their finalisers
        sys.__unraisablehook__(lost)


def _interrupt_on_resuming(frame: FrameType) -> None:
    """Set a breakpoint on the frame's next line, as a debugger would."""

    def interrupt(*_: object) -> None:
        raise KeyboardInterrupt

    frame.f_trace = interrupt
    sys.settrace(lambda *_: None)
