"""Paging through mentions, and reading their documents."""

import json

import pytest

from harvester import Evidence, WorkspaceError


def at_place(document):
    place = document.place
    return document.passages[place.passage - document.offset].text[place.start : place.end]


def test_why_pages_through_every_mention_once(cli, workspace, teas):
    pages = [workspace.mentions("teas", "assam", offset=offset, limit=2) for offset in (0, 2, 4, 6)]
    assert [(len(page.mentions), page.total, page.documents) for page in pages] == [(n, 5, 3) for n in (2, 2, 1, 0)]
    places = [(mention.source[-1], mention.place) for page in pages for mention in page.mentions]
    assert places == [("2", 0), ("2", 2), ("2", 5), ("3", 3), ("4", 8)]
    printed = cli("why", "teas", "Assam", "--mentions", "-n", 2, "--page", 2)
    assert "“Upper Assam grows Assam.”" in printed.out
    assert "Mentions 3 to 4 of 5, in 3 documents; --page 3 has more." in printed.err
    assert json.loads(cli("why", "teas", "Zoë", "--mentions", "--json").out)["first_seen"]["run"] == 1
    assert "No mentions here, of 0" in cli("why", "teas", "Keemun", "--mentions").err


def test_a_document_is_read_with_its_members_marked(workspace, teas):
    mention = workspace.mentions("teas", "Assam").mentions[-1]
    document = workspace.read(mention.source, "teas", at=mention.place)
    (passage,) = document.passages
    assert [(passage.text[span.start : span.end], span.name) for span in passage.spans] == [
        ("Earl-Grey", "Earl Grey"),
        ("Assam", "Assam"),
    ]
    assert (at_place(document), document.fields["shop"]) == ("Assam", "part 10")
    assert workspace.read(mention.source, at=Evidence("", "Gone.", "rule", 0, 4)).place is None
    with pytest.raises(WorkspaceError, match="no document"):
        workspace.read(__file__)


def test_every_quotation_of_a_harvest_has_its_place(valley):
    for row in valley.harvest("cheeses").accepted:
        for quote in (*row.evidence, *valley.mentions("cheeses", row.id, limit=3).mentions):
            document = valley.read(quote.source, "cheeses", at=quote, limit=3)
            assert at_place(document) == quote.text[quote.start : quote.end]
            assert len(document.passages) == min(3, document.total)


def test_a_long_log_is_read_as_one_document(workspace, store, tmp_path, monkeypatch):
    monkeypatch.setattr("harvester.index.reading._QUERIES_AT_ONCE", 2)
    (tmp_path / "log.txt").write_text("assam tea\nbuy cups\nbuy pots\nbuy assam\ncheap assam\n")
    workspace.index(queries="log.txt", language="en")
    store(["Assam"])
    page = workspace.mentions("teas", "Assam")
    assert [workspace.read(each.source, at=each).place.passage for each in page.mentions] == [0, 3, 4]
    assert (page.documents, workspace.count("teas").values.tolist()) == (1, [["Assam", 1, 3]])


def test_empty_columns_are_left_out(cli, workspace, store):
    store(["Assam"])
    assert cli("show", "teas").out.splitlines()[0] == "rank\tname\tconfidence\tmember\thits"
