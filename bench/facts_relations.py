"""Relations from labelled text, with no article on both sides: python -m bench.facts_relations"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from bench.data import labelled_set
from bench.figures import at_least, note
from bench.tables import print_table
from harvester.facts.relations import Paragraph, RelationModel, SubjectPage
from harvester.taggers.scoring import Counts
from harvester.text.spelling import hash_text

_TARGET = 61.4


def read_articles() -> list[SubjectPage]:
    """The published split divides articles, so both files are pooled."""
    paragraphs: dict[str, dict[str, Paragraph]] = defaultdict(dict)
    for path in sorted(labelled_set("culotta-wikipedia").glob("wikipedia.*")):
        for record in f"\n{path.read_text('utf-8', 'replace')}".split("\nurl=")[1:]:
            url, _, markup = record.partition("\n")
            subject = unquote(url.strip().rpartition("/wiki/")[2]).replace("_", " ")
            paragraphs[subject] |= {each.text: each for each in SubjectPage.from_html(markup, subject).paragraphs}
    return [SubjectPage(subject, list(found.values()), subject) for subject, found in sorted(paragraphs.items())]


def split(pages: Sequence[SubjectPage]) -> tuple[list[SubjectPage], list[SubjectPage]]:
    """70% for training and 30% for testing, by a hash of the title."""
    is_test = {page.subject: hash_text(page.subject) % 10 >= 7 for page in pages}
    return [page for page in pages if not is_test[page.subject]], [page for page in pages if is_test[page.subject]]


def measure(model: RelationModel, pages: Sequence[SubjectPage]) -> Counts:
    """Over mentions, as in the paper. Inferred statements have no mention, and are not judged."""
    wanted = {
        (page.subject, paragraph.text, entity.start, entity.relation)
        for page in pages
        for paragraph in page.paragraphs
        for entity in paragraph.entities
        if entity.relation
    }
    found = {(s.subject, s.evidence.text, s.evidence.start, s.relation) for s in model.extract(pages) if s.evidence}
    return Counts(len(wanted & found), len(found), len(wanted))


def main() -> None:
    training, test = split(read_articles())
    note(f"{len(training)} articles for training, {len(test)} for testing")
    counts = [measure(RelationModel.train(training, paths=paths), test) for paths in (True, False)]
    cells = [at_least(100 * (each.f1 or 0), _TARGET, ".1f") for each in counts]
    print_table(("`culotta-wikipedia`", "with paths", "without", "target"), [("relation F1", *cells, str(_TARGET))])


if __name__ == "__main__":
    main()
