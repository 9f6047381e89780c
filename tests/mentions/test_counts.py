"""Counts of mentions by field and by date."""

import csv
import json
import random
import re
import shlex
from collections import Counter

import pytest

from harvester import UsageError
from harvester.mentions.dates import DateReader, Day


def test_all_spellings_count_and_no_words_count_twice(workspace, teas):
    assert workspace.count("teas").values.tolist() == [
        ["Assam", 3, 5],  # neither "assam" nor the one in "Upper Assam"
        ["Earl Grey", 2, 4],
        ["matcha", 1, 2],
        ["Upper Assam", 1, 1],
        ["Keemun", 0, 0],
    ]
    assert workspace.count("teas", names=["earl gray", "rare", "Zoe"]).values.tolist() == [
        ["Earl Grey", 2, 4],
        ["rare", 1, 1],
        ["Zoe", 1, 1],
    ]
    teas.mark("Upper Assam", "reject")
    assert workspace.count("teas").values.tolist()[0] == ["Assam", 3, 6]


def test_counts_by_a_stored_field_and_by_month(workspace, teas):
    frame = workspace.count("teas", "Author")
    assert list(frame.columns) == ["name", "author", "documents", "mentions"]
    assert frame.values.tolist()[:3] == [["Assam", "=Bo", 1, 3], ["Assam", "Ann", 1, 1], ["Assam", "", 1, 1]]
    wide = workspace.count("teas", "month", wide=True)
    assert list(wide.columns) == ["2021-03", "2021-04", "2021-05", "(no month)"]
    assert (wide.loc["Assam"].tolist(), wide.loc["Keemun"].sum()) == ([3, 0, 1, 1], 0)
    assert workspace.count("teas", "month", wide=True, measure="documents").loc["Assam"].tolist() == [1, 0, 1, 1]
    table = workspace.count_table("teas", "year")
    assert [(total.value, total.documents, total.mentions) for total in table.totals] == [("2021", 3, 10), ("", 1, 2)]
    assert "1 of 4 documents have no year" in table.notes[0]
    assert workspace.count("teas", "document")["document"][0] == "posts.jsonl#2"
    fields = {field.name: field.documents for field in workspace.fields()}
    assert (fields["week"], fields["shop"], "host" in fields) == (3, 1, False)


def test_the_command_writes_safe_csv_and_lists_the_fields(cli, workspace, teas, tmp_path):
    for _ in range(2):  # its own output is replaced
        assert cli("count", "teas", "--by", "author", "-o", "counts.csv").status == 0
    assert (tmp_path / "counts.csv").read_text().splitlines()[:2] == [
        "name,author,documents,mentions",
        '"Assam","\'=Bo",1,3',
    ]
    assert [skipped.source for skipped in workspace.index(tmp_path).skipped] == [str(tmp_path / "counts.csv")]
    wide = cli("count", "teas", "--by", "author", "--wide", "-o", "-").out
    assert list(csv.reader(wide.splitlines()))[:2] == [["name", "'=Bo", "Ann", "(no author)"], ["Assam", "3", "1", "1"]]
    assert cli("count", "teas", "--by", "week").out.splitlines()[1] == "Assam\t2021-W11\t1\t3"
    assert json.loads(cli("count", "teas", "--json").out)["counts"][0]["mentions"] == 5
    unknown = cli("count", "teas", "--by", "auther")
    assert unknown.status == 2 and "Did you mean 'author'" in unknown.err and "shop, document, host" in unknown.err
    assert "could be read as a date" in cli("count", "teas", "--by", "month", "--date-field", "author").err
    assert cli("count", "teas", "--wide").status == cli("count", "teas", "-o", "counts.xlsx").status == 2


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("Wed, 3 Mar 2021 23:30:00 -0800", Day(2021, 3, 3)),
        ("Wed Oct 10 20:19:24 +0000 2018", Day(2018, 10, 10)),
        ("26-FEB-1987 15:01:01.79", Day(1987, 2, 26)),
        ("Sept. 3rd, 2021 at 5pm", Day(2021, 9, 3)),
        ("3. März 2021", Day(2021, 3, 3)),
        ("2021年3月4日", Day(2021, 3, 4)),
        ("2021/04/03", Day(2021, 4, 3)),
        ("20210403", Day(2021, 4, 3)),
        ("1614729600000", Day(2021, 3, 3)),
        ("March 2021", Day(2021, 3)),
        ("2021", Day(2021)),
        ("2021-02-30", None),
        ("March 13", None),
        ("12:30", None),
        ("0001-01-01T00:00:00", None),
    ],
)
def test_dates_are_read_as_far_as_they_were_written(written, day):
    assert DateReader([written], "de").read(written) == day


def test_the_whole_column_tells_whether_the_day_comes_first():
    def month(*others, **options):
        reader = DateReader(["03/04/2021", *others], "en", **options)
        return reader.read("03/04/2021").month, bool(reader.notes)

    assert [month(), month("25/04/2021"), month("04/25/2021")] == [(3, True), (4, False), (3, False)]
    assert month(day_first=True) == (4, False)


def test_random_text_is_counted_as_a_scan_from_the_left_counts_it(workspace, store, write_posts, monkeypatch):
    for limit in ("postings.MOST_POSTINGS", "search.FEWEST_POSTINGS"):  # common words have more mentions than postings
        monkeypatch.setattr(f"harvester.index.{limit}", 20)
    draw, names = random.Random(3), ["Ash", "Ash Oak", "Ash Oak Elm", "Elm", "Yew", "Fir Fir"]
    words = ["Ash", "Oak", "Elm", "Fir", "ash", "and", ","] * 8 + ["Yew"]
    posts = [{"text": " ".join(draw.choices(words, k=40)), "plot": str(draw.randrange(3))} for _ in range(30)]
    workspace.index(write_posts(posts), language="en")
    store(names)
    longest_first = re.compile("|".join(sorted(names, key=len, reverse=True)))
    expected = Counter((name, post["plot"]) for post in posts for name in longest_first.findall(post["text"]))
    assert {(row.name, row.value): row.mentions for row in workspace.count_table("teas", "plot").counts} == expected


def test_a_workspace_without_dates_says_so(workspace, store):
    workspace.index_texts(["Assam is strong."])
    store(["Assam"])
    with pytest.raises(UsageError, match="No document has a date"):
        workspace.count("teas", "month")


def test_the_manual_page_runs(cli, workspace, examples, capsys):
    workspace.index(examples / "valley")
    workspace.harvest("cheeses")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (examples.parent / "docs/counting.md").read_text("utf-8"), re.M | re.S)
    for line in "".join(code for language, code in blocks if language == "sh").splitlines():
        assert cli(*shlex.split(line, comments=True)[1:]).status == 0, line
    exec(blocks[-1][1], {})
    assert "'Wexcombe'" in capsys.readouterr().out
