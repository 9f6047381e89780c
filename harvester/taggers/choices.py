"""What a user chooses among. Nothing heavy is imported, so that the command line starts quickly."""

from enum import StrEnum


class Kind(StrEnum):
    CRF = "crf"
    HMM = "hmm"


class Task(StrEnum):
    NAMES = "names"  # a few short spans in sentences
    FIELDS = "fields"  # records cut into parts, such as references and addresses
    LINES = "lines"  # a label for each line of a report


class Format(StrEnum):
    CONLL = "conll"  # a token on each line, and then its tag
    INLINE = "inline"  # a record on each line: <author> A. Lee. </author> <title> ...
    LINES = "lines"  # a label, a tab, and a line of a report
