"""Regenerates the figures in docs/benchmarks.md: python -m bench [NAME...]

In that page, each block between `<!-- python -m bench.NAME ... -->` and `<!-- end -->` is what the command printed.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "benchmarks.md"
_OPENING = re.compile(r"^<!-- python -m bench\.(.+) -->$", re.M)


def regenerate(command: str) -> bool:
    start = time.monotonic()
    module, *arguments = command.split()
    ran = subprocess.run(
        [sys.executable, "-m", f"bench.{module}", *arguments], cwd=PAGE.parents[1], stdout=subprocess.PIPE, text=True
    )
    print(f"{command}: {'failed' if ran.returncode else 'done'} after {time.monotonic() - start:.0f} s", flush=True)
    if not ran.returncode:
        before, opening, rest = PAGE.read_text("utf-8").partition(f"<!-- python -m bench.{command} -->\n")
        PAGE.write_text(f"{before}{opening}\n{ran.stdout.strip()}\n\n{rest[rest.index('<!-- end -->') :]}", "utf-8")
    return not ran.returncode


def main() -> None:
    commands = _OPENING.findall(PAGE.read_text("utf-8"))
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The blocks: {'; '.join(commands)}.")
    parser.add_argument("names", nargs="*", help="a block's command, or its first words; all blocks by default")
    names = parser.parse_args().names
    chosen = [each for each in commands if not names or any(f"{each} ".startswith(f"{name} ") for name in names)]
    if not chosen:
        parser.error("no block has such a command")
    failures = [command for command in chosen if not regenerate(command)]
    sys.exit(f"Left as they were: {'; '.join(failures)}." if failures else 0)


if __name__ == "__main__":
    main()
