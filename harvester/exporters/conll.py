"""The corpus's sentences labelled with the members, in the four columns of CoNLL-2003 with IOB2 tags."""

from __future__ import annotations

from typing import TextIO

from harvester.exporters.common import Export
from harvester.kb.names import name_key

SENTENCES_PER_NAME = 20


def write(export: Export, out: TextIO) -> None:
    claims = sorted(
        (row.accepted, row.confidence, label, spelling)
        for label, listing in export.labelled()
        for row, spellings in export.telling_spellings(listing)
        for spelling in spellings
    )
    label_of = {name_key(spelling): label for *_, label, spelling in claims}  # the surest class wins a shared name
    out.write("-DOCSTART- -X- -X- O\n\n")
    if not claims:
        return
    index = export.open_index()
    spellings = sorted({spelling for *_, spelling in claims})
    for tokens, spans in index.sentences_with(spellings, SENTENCES_PER_NAME):
        tags = ["O"] * len(tokens)
        for start, end in spans:
            words = tokens[start:end]
            singular = [*words[:-1], index.language.singular(words[-1].lower())]
            label = label_of.get(name_key(" ".join(words))) or label_of.get(name_key(" ".join(singular)))
            if label is None:
                break  # a sentence with a name left untagged would teach a tagger to miss it
            tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
        else:
            out.writelines(f"{token} -X- -X- {tag}\n" for token, tag in zip(tokens, tags, strict=True))
            out.write("\n")
