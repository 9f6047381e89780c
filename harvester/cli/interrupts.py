"""Ctrl-C: unwind quietly, wherever it strikes. Stopping dead is safe too, as the workspace survives any crash."""

from __future__ import annotations

import _thread
import os
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType

INTERRUPTED = 130
_RETRY_SECONDS = 0.02


def run_interruptibly(action: Callable[[], int]) -> int:
    """The action's exit status, or `INTERRUPTED`. It takes over the process's handling of Ctrl-C for good."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as for a script's background job
        return action()
    signal.signal(signal.SIGINT, _unwind)
    sys.unraisablehook = _raise_again
    try:
        status = action()
        signal.signal(signal.SIGINT, _stop_dead)
    except BaseException:
        # On its way up, the interrupt may have been turned into any other error.
        if signal.getsignal(signal.SIGINT) is _stop_dead:
            return INTERRUPTED
        raise
    return status


def _unwind(_number: int, frame: FrameType | None) -> None:
    if _is_importing(frame):
        # It would come out as an ImportError, which some caller might take for a missing extra or a bad file.
        _interrupt_soon()
        return
    signal.signal(signal.SIGINT, _stop_dead)  # for a user who will not wait for the tidying up
    raise KeyboardInterrupt


def _stop_dead(_number: int, _frame: FrameType | None) -> None:
    os._exit(INTERRUPTED)


def _raise_again(lost: sys.UnraisableHookArgs) -> None:
    """Python prints and drops what is raised in a finaliser."""
    if lost.exc_type is KeyboardInterrupt:
        signal.signal(signal.SIGINT, _unwind)
        _interrupt_soon()
    elif signal.getsignal(signal.SIGINT) is not _stop_dead:  # objects left half made fail in their finalisers
        sys.__unraisablehook__(lost)


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _interrupt_soon() -> None:
    def interrupt() -> None:
        time.sleep(_RETRY_SECONDS)
        if sys.platform == "win32":
            _thread.interrupt_main()
        else:  # a real signal also wakes a process that waits for input
            os.kill(os.getpid(), signal.SIGINT)

    _thread.start_new_thread(interrupt, ())  # `threading` takes locks that the interrupted code may hold
