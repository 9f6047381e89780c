import io

import pandas as pd
import pytest

from harvester.coref.records import resolve_records
from harvester.coref.tables import dedupe_table
from harvester.model.errors import SourceError, UsageError

CONTACTS = """\
id,name,employer,city
1,Ann Lee,International Widget Machines,Oslo
2,"Lee, Ann",Big Green,Oslo
3,Tom Lee,Big Green,Oslo
4,José Müller,International Widget Machines,Malmö
5,Jose Muller,Big Green,Malmö
6,Priya Raman,Acme Inc.,Pune
7,P. Raman,Acme,Pune
8,Priya Nair,Acme,Pune
"""
PEOPLE = [0, 0, 1, 2, 2, 3, 3, 4]


def clusters(*columns, **options):
    return resolve_records(columns, **options).clusters.tolist()


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def test_a_list_of_names():
    groups = [
        ["General Motors", "GM", "General Motors Corp.", "GENERAL MOTORS CORPORATION"],
        ["Stratagems, Inc.", "STRATAGEMS INC"],
        ["Ada Lovelace", "Lovelace, Ada", "A. Lovelace", "Ada Lovlace"],
        *([name] for name in ("Niger", "Nigeria", "Henry IV", "Henry V", "C", "C++", "Guinea", "Guinea-Bissau")),
        *([name] for name in ("John Smith", "Jane Smith", "J. Smith", "", "")),
    ]
    listed = [name for group in groups for name in group]
    assert clusters(listed) == [number for number, group in enumerate(groups) for _ in group]


def test_linked_things_are_merged_by_the_records_that_share_them(saved):
    resolution = dedupe_table(saved(CONTACTS), linked=["employer"]).resolution
    assert resolution.clusters.tolist() == PEOPLE
    assert resolution.linked[2].tolist() == [0, 0, 0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(("year", "merged"), [("2019", True), ("n/a", True), ("", True), ("1987", False)])
def test_only_another_number_counts_against_a_match(year, merged):
    found = clusters(["Ann Lee", "Ann Lee", "Tom Hay"], ["Oslo", "Oslo", "Pune"], ["2019", year, "2001"])
    assert (found[0] == found[1]) is merged


def test_one_person_with_two_employers_does_not_merge_them():
    columns = [["Ann Lee", "Ann Lee", "Tom Hay", "Bo Ek"], ["Acme", "Zenith", "Zenith", "Acme"]]
    assert resolve_records(columns, linked=[1]).linked[1].tolist() == [0, 1, 1, 0]


def test_merged_things_are_evidence_for_their_records():
    names = ["Ann Lee", "Ann Lee", "Tom Hay", "Tom Hay", "Bo Ek", "Bo Ek", "Priya Raman", "P. Raman"]
    employers = ["Widget Machines", "Big Green"] * 4
    assert clusters(names, employers, threshold=0.7)[-2:] == [3, 4]
    assert clusters(names, employers, threshold=0.7, linked=[1])[-2:] == [3, 3]


@pytest.mark.parametrize("width", [1, 2])
def test_rows_of_one_source_are_never_merged(width):
    found = clusters(*[["Editorial notes"] * 3, ["Ann Lee"] * 3][:width], sources=["a", "a", "b"])
    assert found[0] != found[1] and found[2] in found[:2]


@pytest.mark.parametrize("columns", [[[]], [[], []], [["a"], ["b"]], [["", ""], ["", ""]], [["?", "!"]]])
def test_tables_with_nothing_to_merge(columns):
    assert clusters(*columns) == list(range(len(columns[0])))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CONTACTS.replace("\n", "\r\n"), "utf-8-sig"),
        (CONTACTS.replace(",", ";").replace("; ", ", "), "cp1252"),
        (CONTACTS.replace(",", "\t").replace("\t ", ", "), "utf-16"),
        ("Contacts in March\n\n" + CONTACTS + "\n,,,\n", "utf-8"),
    ],
)
def test_tables_as_people_save_them(saved, text, encoding):
    found = dedupe_table(saved(text, encoding=encoding))
    assert (found.compared, found.resolution.clusters.tolist()) == ([1, 2, 3], PEOPLE)
    assert found.columns[1][3] == "José Müller"


def test_a_list_without_a_header_loses_no_name(saved):
    rows = list(dedupe_table(saved("Acme\nNA\n007\nAcme Ltd\n", "names.txt")).rows(distinct=True))
    assert rows == [["column 1", "cluster"], ["Acme", "1"], ["NA", "2"], ["007", "3"]]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [("", {}, "no rows"), ("id,name\n", {}, "no rows"), (CONTACTS, {"linked": ["firm"]}, "--link one of.*employer")],
)
def test_refusals(saved, text, options, cause):
    with pytest.raises(SourceError, match=cause):
        dedupe_table(saved(text), **options)


@pytest.mark.parametrize(
    ("columns", "options", "advice"),
    [
        ([], {}, "list of columns"),
        (["Ann Lee", "Tom Lee"], {}, r"give \[names\]"),
        ([["Ann", "Tom"], ["Oslo"]], {}, "one length"),
        ([["Ann", "Tom"]], {"sources": ["a"]}, "one length"),
        ([["Ann", float("nan")]], {}, "fillna"),
        ([["Ann"], ["Oslo"]], {"linked": [2]}, "from 0 to 1"),
        ([["Ann"], ["Oslo"]], {"threshold": 55}, "between 0 and 1"),
    ],
)
def test_a_wrong_call_is_explained(columns, options, advice):
    with pytest.raises(UsageError, match=advice):
        resolve_records(columns, **options)


def test_pandas_columns_are_taken_by_position():
    frame = pd.read_csv(io.StringIO(CONTACTS), index_col="id")
    assert resolve_records([frame[name] for name in frame], linked=[1]).clusters.tolist() == PEOPLE


def test_one_heading_needs_no_list(tmp_path):
    (path := tmp_path / "contacts.csv").write_text(CONTACTS, "utf-8")
    assert dedupe_table(path, linked="employer").resolution.clusters.tolist() == PEOPLE


def test_every_sheet_of_a_workbook_is_read_or_reported(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "contacts.xlsx") as book:
        pd.DataFrame({"name": ["Ann Lee", "Tom Hay"], "city": "Oslo"}).to_excel(book, sheet_name="May", index=False)
        pd.DataFrame({"name": ["Lee, Ann"], "city": "Oslo"}).to_excel(book, sheet_name="June", index=False)
        pd.DataFrame({"item": ["Rope"], "colour": "red"}).to_excel(book, sheet_name="Stock", index=False)
    found = dedupe_table(path)
    assert found.resolution.clusters.tolist() == [0, 1, 0]
    assert ["item, colour" in skipped.source for skipped in found.skipped] == [True]
