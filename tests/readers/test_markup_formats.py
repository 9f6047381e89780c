"""Notebooks, subtitles, reStructuredText and XML."""

import json

import pytest
from reader_kit import anchors, grid, lists, outline, read, read_one, refusal, save, texts

from harvester.model.document import Role

ROWS = [["town", "cheese"], ["Meaux", "Brie"], ["Gex", "Bleu"]]
LONG = " ".join(["The dairy sells Brie and Feta."] * 8)


@pytest.mark.parametrize(("name", "indent"), [("a.ipynb", 1), ("a.json", None), ("unnamed", 1)])
def test_a_notebook_gives_its_prose_and_results(tmp_path, name, indent):
    table = "<table>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in ROWS) + "</table>"
    outputs = [{"data": {"text/html": [table], "text/plain": "frame"}}, {"name": "stderr", "text": "Warning"}]
    cells = [
        {"cell_type": "markdown", "source": ["# Cheeses\n", "- Comté\n", "- Feta"]},
        {"cell_type": "code", "source": "x = 1", "outputs": [*outputs, {"name": "stdout", "text": ["Edam\n"]}]},
    ]
    notebook = {"cells": cells, "metadata": {"authors": [{"name": "Ann"}]}, "nbformat": 4}
    document = read_one(tmp_path, name, json.dumps(notebook, indent=indent))
    assert texts(document) == ["Cheeses", "Comté", "Feta", *(cell for row in ROWS for cell in row), "Edam"]
    assert (lists(document), grid(document), document.fields) == ([["Comté", "Feta"]], ROWS, {"author": "Ann"})


SRT = """1
00:00:01,000 --> 00:00:02,000
[BELL] We sell <i>cheeses</i> such as
Brie, Bleu de...

2
00:00:02,100 --> 00:00:03,000
...Gex and Comté.

3
00:00:03,100 --> 00:00:04,000
- Since when?
- ANN: Since 1990.
"""
VTT = """WEBVTT
Kind: captions

NOTE checked
twice

00:01.000 --> 00:02.000 align:start
<v Ann>We<00:00:01.100><c> sell</c><00:00:01.200><c> cheeses such as</c>

second cue
00:02.000 --> 00:03.000
We sell cheeses such as
Brie, Bleu de Gex and Comt&eacute;.

NOTE a pause

00:09.000 --> 00:10.000
Since when?

00:10.000 --> 00:11.000
&gt;&gt; Since 1990.
"""


@pytest.mark.parametrize(("name", "content"), [("a.srt", SRT), ("a.vtt", VTT), ("a", SRT), ("a", VTT)])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", " \r\n")])
def test_sentences_are_joined_across_cues(tmp_path, name, content, encoding, line_end):
    document = read_one(tmp_path, name, content.replace("\n", line_end).encode(encoding))
    assert texts(document) == ["We sell cheeses such as Brie, Bleu de Gex and Comté.", "Since when?", "Since 1990."]


RST = """Cheeses
=======

:Author: Ann

.. a remark

Soft
----

- `Brie <http://brie.test>`_
- :term:`Feta <feta-cheese>` [1]_

===== ======
town  cheese
===== ======
Meaux Brie
Gex   Bleu
===== ======

.. seealso:: Hard ones
   :class: wide

   Such as Comté_.

.. include:: {}
"""


def test_restructured_text_keeps_its_structure_and_includes_nothing(tmp_path):
    document = read_one(tmp_path, "a.rst", RST.format(save(tmp_path, "other.txt", "Private")))
    assert (texts(document, Role.TITLE), texts(document, Role.HEADING)) == (["Cheeses"], ["Soft"])
    assert (lists(document), grid(document), document.fields) == ([["Brie", "Feta"]], ROWS, {"author": "Ann"})
    assert texts(document)[-2:] == ["Hard ones", "Such as Comté."]
    assert ("Brie", "http://brie.test") in anchors(document)
    assert "a remark" not in texts(document)


def test_xml_prose_keeps_its_structure(tmp_path):
    rows = "".join(f"<row><entry>{a}</entry><entry>{b}</entry></row>" for a, b in ROWS)
    document = read_one(
        tmp_path,
        "a.xml",
        '<!DOCTYPE book SYSTEM "book.dtd" [<!ENTITY best "Brie">]>'
        "<book><title>Cheeses</title><section><title>Soft</title>"
        "<para>Try <name>&best;</name> and Comt&eacute;.</para><kinds><kind>Feta</kind><kind>Edam</kind></kinds>"
        f"<table>{rows}</table></section></book>",
    )
    assert texts(document)[:3] == ["Cheeses", "Soft", "Try Brie and Comté."]
    assert (texts(document, Role.HEADING), lists(document), grid(document)) == (["Soft"], [["Feta", "Edam"]], ROWS)


@pytest.mark.parametrize("record", ["<r><town>{}</town><cheese>{}</cheese></r>", '<r town="{}" cheese="{}"/>'])
def test_short_xml_records_are_a_table(tmp_path, record):
    assert grid(read_one(tmp_path, "a.xml", f"<all>{''.join(record.format(*row) for row in ROWS[1:])}</all>")) == ROWS


def test_each_long_xml_record_is_a_document_with_fields(tmp_path):
    item = "<item><title>{0}</title><link>http://a.test/{0}</link><pubDate>2020-05-01</pubDate><description>{1}</description></item>"
    items = "".join(item.format(title, f"<![CDATA[<p>{LONG}</p>]]>") for title in ("One", "Two"))
    one, two, rest = read(
        tmp_path, "a.rss", f"<?xml version='1.0'?><rss><channel><title>News</title>{items}</channel></rss>"
    )
    assert (texts(one)[0], texts(one)[-1], two.url, texts(rest)) == ("One", LONG, "http://a.test/Two", ["News"])
    assert two.fields["date"] == "2020-05-01"


def test_large_xml_is_read_in_pieces_and_nothing_is_lost(tmp_path):
    names = [f"{number} {'x' * 150}" for number in range(16_000)]
    pieces = outline(read(tmp_path, "a.xml", f"<all>{''.join(f'<n>{name}</n>' for name in names)}</all>"))
    assert len(pieces) == 2
    assert [text for piece in pieces for text in piece] == names


def test_xml_as_deep_as_the_limit_is_read(tmp_path):
    assert texts(read_one(tmp_path, "a.xml", "<a>" * 250 + "Brie" + "</a>" * 250)) == ["Brie"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", "<a>" * 300 + "</a>" * 300, "past a limit"),
        ("a.rst", "".join(f"{' ' * depth}x\n\n" for depth in range(400)), "nested too deeply"),
        ("a.rst", "a *b\n" * 20_000, "too much markup"),
        ("a.rst", "word " * 3000, "line of over"),
        ("a.srt", "Only words.", "no subtitles"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, name, content, cause):
    assert cause in refusal(tmp_path, name, content)


def test_xml_loads_no_other_file(tmp_path):
    other = save(tmp_path, "other.txt", "Private").as_uri()
    assert texts(read_one(tmp_path, "a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other}">]><a>Public&e;</a>')) == [
        "Public"
    ]
