#!/usr/bin/env python3
"""Set up .venv beside this file if need be, then run something in it.

python3 run.py demo           harvest a class from the files in examples/
python3 run.py test [ARGS]    run the tests; ARGS go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments: str) -> None:
    if status := subprocess.call([str(PYTHON), *arguments], cwd=ROOT):
        sys.exit(status)


def install(target: str) -> None:
    """Install once for each state of pyproject.toml, so that later runs are quick and offline."""
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{ROOT} {target}".encode()).hexdigest()
    stamp = VENV / f"installed-{state[:16]}"
    if stamp.exists():
        return
    print(f"Installing into {VENV} ...", file=sys.stderr)
    venv.create(VENV, with_pip=True)
    python("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target)
    stamp.touch()


def main() -> None:
    task, arguments = "".join(sys.argv[1:2]), sys.argv[2:]
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before pip can check the version
        sys.exit("harvester needs Python 3.11 or later. Run this script with a newer Python.")
    if task == "demo":
        install(".")
        workspace = ["-w", ".harvester/demo"]
        python("-m", "harvester", "index", "examples/valley", "--queries", "examples/searches.tsv", *workspace)
        python("-m", "harvester", "harvest", "examples/cheeses.toml", *workspace)
        python("-m", "harvester", "why", "cheeses", "Greywether", *workspace)
    elif task == "test":
        install(".[dev]")
        python("-m", "pytest", *arguments)
    else:
        print(__doc__, file=sys.stderr)
        sys.exit(0 if task in ("-h", "--help") else 2)


if __name__ == "__main__":
    main()
