"""Tables in plain text."""

import re

import pytest

from harvester.model.document import Document
from harvester.sequence.tables import TextTable, split_tables
from harvester.taggers.tagger import Tagger


def grid(table):
    document = Document("report")
    table.add_to(document)
    [added] = document.tables
    rows = [["".join(document.passages[at].text for at in cell) for cell in row] for row in added.rows]
    return document.passages[added.caption].text, added.header_rows, rows


@pytest.mark.parametrize(
    "restyle",
    [
        lambda row: row,
        lambda row: f"{row[:17]}|{row[18:]}",
        lambda row: f"{(row[:16].rstrip() + ' ').ljust(17, ' ' if 'Kind' in row else '.')}:{row[18:]}",
    ],
)
def test_a_table_becomes_columns_and_the_prose_stays(stock_report, restyle):
    before, table, after = split_tables(re.sub(r"(?m)^\w.* {4}.*", lambda row: restyle(row[0]), stock_report))
    assert before.strip().endswith("on time.")
    assert after.startswith("1/ Includes seed corn.")
    assert grid(table) == (
        "Grain Bought and Milled, by Kind: 2030-2031",
        1,
        [
            ["Kind", "Bought", "Milled", "Stored"],
            ["Spelt", "1,204", "1,100", "104"],
            ["Emmer", "310", "290", "20"],
            ["Black oats", "88", "80", "8"],
            ["Einkorn", "45", "41", "4"],
        ],
    )


def test_cells_may_be_words():
    rows = [
        ["Boat", "Rig", "Harbour"],
        ["Petrel", "yawl", "Old Quay"],
        ["Sea Pink", "ketch", "Saltby"],
        ["Tern", "sloop", "Wick"],
    ]
    lines = ["".join(f"{cell:14}" for cell in row).rstrip() for row in rows]
    text = "\n".join(["Boats of the Club", "=" * 40, lines[0], "=" * 40, *lines[1:], "=" * 40])
    [table] = [part for part in split_tables(text) if isinstance(part, TextTable)]
    assert grid(table)[2] == rows


def test_ordinary_text_comes_back_whole():
    text = "A heading\n---------------\n\nProse.  It has\ntwo spaces.\n\n   * one\n   * two\n   * three\n"
    assert list(split_tables(text)) == [text]


def test_the_shipped_model_labels_each_line(stock_report):
    [mentions] = Tagger.load("report-lines").tag(stock_report)
    labels = [mention.label for mention in mentions if mention.label not in ("blank", "rule")]
    assert labels == ["other", "title", "header", "data", "footnote", "other"]
