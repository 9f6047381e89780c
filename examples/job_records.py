"""Job pages to records: python examples/job_records.py examples/jobs > jobs.csv"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from harvester import ReadOptions, Workspace
from harvester.exporters.tables import as_text
from harvester.model.document import Document
from harvester.readers import read_documents
from harvester.taggers.tagger import Tagger

SEEDS = ["Data Analyst", "Field Engineer"]
CONTACT = re.compile(r"\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\+\d[\d ]{7,16}\d")
# Each field's labels, and the kind of name that stands in where a page labels nothing.
FIELDS = {"employer": ("employer|company", "ORG"), "location": ("location|where", "LOC")}


def read_texts(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        for page in read_documents(path, ReadOptions()):
            if isinstance(page, Document):
                yield page.source, "\n\n".join(passage.text for passage in page.passages)
            else:
                print(f"Skipped {page.source}: {page.reason}", file=sys.stderr)


def job_records(folder: Path) -> pd.DataFrame:
    """A record for each page that names a job and a way to apply."""
    with TemporaryDirectory() as scratch:
        jobs = Workspace(scratch).harvest("jobs", SEEDS, sources=[folder], save=False)
    titles = sorted((job.name for job in jobs.accepted), key=len, reverse=True)
    any_title = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, titles))})(?!\w)", re.IGNORECASE)
    tagger, records = Tagger.load("entities"), []
    for source, text in read_texts(folder):
        if (title := any_title.search(text)) and (contact := CONTACT.search(text)):
            record = {"title": title[0], "contact": contact[0], "source": source}
            [names] = tagger.tag(text)
            for field, (labels, kind) in FIELDS.items():
                labelled = re.search(rf"^(?:{labels})(?::\s+|\n\n)(.+)", text, re.IGNORECASE | re.MULTILINE)
                tagged = Counter(name.text for name in names if name.label == kind and not any_title.search(name.text))
                record[field] = labelled[1] if labelled else max(tagged, key=tagged.__getitem__, default="")
            records.append(record)
    return pd.DataFrame(records, columns=["title", "employer", "location", "contact", "source"])


if __name__ == "__main__":
    job_records(Path(sys.argv[1])).map(as_text).to_csv(sys.stdout, index=False)
