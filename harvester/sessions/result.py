"""A harvest as the Python API returns it."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape

from harvester.kb.records import Changes
from harvester.model.harvest import Candidate, Harvest
from harvester.model.report import IndexReport

_NOTEBOOK_ROWS = 25


@dataclass(repr=False)
class Result(Harvest):
    """A `Harvest`, and what running it changed. Once saved, its candidates are `Row`s with the marks applied."""

    changes: Changes | None = None  # since the harvest before, if this class had one
    indexed: IndexReport | None = None  # what was read or fetched for this harvest

    def __repr__(self) -> str:
        leaders = ", ".join(candidate.name for candidate in self.accepted[:5])
        return f"<Result {self.name!r}: {len(self.accepted)} of {len(self.candidates)} accepted [{leaders}]>"

    def _repr_html_(self) -> str:
        rows = "".join(map(_html_row, self.candidates[:_NOTEBOOK_ROWS]))
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        more = len(self.candidates) - _NOTEBOOK_ROWS
        return (
            # Notebooks would otherwise typeset whatever stands between two dollar signs.
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{escape(self.name)}</b>: {len(self.accepted)} accepted of {len(self.candidates)}</p>{notes}"
            "<table><thead><tr><th>name</th><th>confidence</th><th>accepted</th><th>evidence</th></tr></thead>"
            f"<tbody>{rows}</tbody></table>"
            + (f"<p>{more} more rows: see <code>to_frame()</code>.</p>" if more > 0 else "")
            + "</div>"
        )


def _html_row(candidate: Candidate) -> str:
    quote = "".join(
        f"{escape(first.text[: first.start])}<mark>{escape(first.text[first.start : first.end])}</mark>"
        f"{escape(first.text[first.end :])}"
        for first in candidate.evidence[:1]
    )
    aliases = f" <small>({escape(', '.join(candidate.aliases))})</small>" if candidate.aliases else ""
    return (
        f'<tr><td style="text-align:left">{escape(candidate.name)}{aliases}</td><td>{candidate.confidence:.2f}</td>'
        f'<td>{"✓" * candidate.accepted}</td><td style="text-align:left">{quote}</td></tr>'
    )
