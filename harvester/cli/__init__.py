"""The command line. This module imports next to nothing, so that Ctrl-C is handled from the first moment."""

import sys

from harvester.cli.interrupts import run_interruptibly


def main() -> None:
    sys.exit(run_interruptibly(_run))


def _run() -> int:
    from harvester.cli.process import tuned_for

    with tuned_for("".join(sys.argv[1:2])):
        from harvester.cli.app import run

        return run(sys.argv[1:])
