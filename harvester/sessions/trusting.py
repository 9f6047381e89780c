"""Trusts a source for all that it finds in the index, and not only on the few pages that a harvest reads."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from harvester.extractors.wrappers import WRAPPER, bracketed_anywhere
from harvester.index import Index
from harvester.kb.names import tidy
from harvester.kb.stored import StoredClass
from harvester.model.errors import WorkspaceError
from harvester.model.feedback import Source, pattern_id

_MARKUP_ROUND_A_SLOT = re.compile(r".*[<>=].*_.*[<>\"].*")


def trust_everywhere(stored: StoredClass, wanted: str, open_index: Callable[[], Index]) -> Source:
    """A wrapper may be one that no harvest has learned, such as `<code class="type">_</code>`."""
    try:
        source = stored.source(wanted)
    except WorkspaceError:
        if not _MARKUP_ROUND_A_SLOT.fullmatch(text := tidy(wanted)):
            raise
        source = Source(pattern_id(text), WRAPPER.name, text, "", ())
    if source.kind == WRAPPER.name:
        names = tuple(dict.fromkeys([*source.names, *bracketed_anywhere(open_index(), source.text)]))
        if not names:
            raise WorkspaceError(f"No indexed page has a name in {source.text!r}. Write it as the page's source does.")
        source = replace(source, names=names)
    stored.trust(source)
    return stored.source(source.id)
