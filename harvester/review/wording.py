"""The library's messages give advice for the command line. On the page, they name its own controls or say nothing."""

from __future__ import annotations

import re

_READING_OPTION = r"--(text-field|encoding|query-column|count-column|language)\b"
_REWORDINGS = [
    (r"(?:Add some with|Run) `harvester index.*", "Add some under Documents."),
    (r"that `harvester queue --sample` lists", "under Check"),
    (r"run `harvester rerank`", "rerank"),
    (r"If another field holds it, give that as --date-field\.", ""),
    (r"--all adds the other candidates\.", ""),
    (r"--fresh leaves them out\.", ""),
    (r" \(--(?:seed|not|queries)\)", ""),
    (rf"\bgive {_READING_OPTION} (?=one of|none|\d)", r"set the reading option “\1” to "),
    (rf"(?<=with |give ){_READING_OPTION}", r"the reading option “\1”"),
    (r"(?<=“text|query|count)-(?=field”|column”)", " "),
    # Repair is the one remedy that only the command line has.
    (r"; `harvester (?!check)[^`]*`[^.]*", ""),
    (r"(?:^|(?<=[.?] ))[^.?`]*`(?:harvester (?!check)[^`]*|restore)`[^.]*\.", ""),
]


def reword(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    return re.sub(" {2,}", " ", message).strip()
