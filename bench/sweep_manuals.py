"""Software manuals from Debian's packages, whose markup lists classes of identifiers in full."""

from __future__ import annotations

import re
import tomllib
import zlib
from pathlib import Path
from typing import Any

from bench.data import data_path

MANUALS: dict[str, dict[str, Any]] = tomllib.loads(
    (Path(__file__).with_name("classes") / "manuals.toml").read_text("utf-8")
)
_INVENTORY_HEADER = 4  # lines of a Sphinx inventory that are not compressed


def manual_pages(manual: str) -> list[Path]:
    return sorted({page for pattern in MANUALS[manual]["pages"] for page in _folder(manual).glob(pattern)})


def listed_members(manual: str, name: str) -> list[str]:
    listing = MANUALS[manual]["classes"][name]
    texts = map(_read, sorted(_folder(manual).glob(listing["files"])))
    return sorted({member for text in texts for member in re.findall(listing["member"], text, re.MULTILINE)})


def _folder(manual: str) -> Path:
    return data_path(f"debian/usr/share/doc/{MANUALS[manual]['folder']}")


def _read(path: Path) -> str:
    content = path.read_bytes()
    if path.suffix == ".inv":
        content = zlib.decompress(content.split(b"\n", _INVENTORY_HEADER)[-1])
    return content.decode(errors="replace")
