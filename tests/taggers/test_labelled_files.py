"""Files of labelled text, as people save them."""

import pytest

from harvester.model.errors import SourceError
from harvester.sequence.states import Span
from harvester.taggers.choices import Format
from harvester.taggers.formats import read_labelled
from harvester.taggers.text import Gap
from harvester.text.language import load_language

WORDS = ["Zoë", "Lund", "Bo", "#", "Ur"]
SPANS = [Span(0, 2, "PER"), Span(2, 3, "PER"), Span(4, 5, "LOC")]
IOB2 = ["B-PER", "I-PER", "B-PER", "O", "B-LOC"]


@pytest.fixture
def read(tmp_path):
    def read(text, format=None, encoding="utf-8"):
        (tmp_path / "data.txt").write_bytes(text.encode(encoding))
        return read_labelled(tmp_path / "data.txt", load_language("en"), format)

    return read


def conll(row="{word} {tag}\n", tags=IOB2):
    return "".join(row.format(word=w, tag=t, at=at) for at, (w, t) in enumerate(zip(WORDS, tags, strict=True), 1))


@pytest.mark.parametrize(
    "text",
    [
        conll(),
        conll(tags=["I-PER", "I-PER", "B-PER", "O", "I-LOC"]),
        conll(tags=["B-PER", "L-PER", "U-PER", "O", "U-LOC"]),
        conll(tags=["B-PER", "E-PER", "S-PER", "O", "S-LOC"]),
        "-DOCSTART- -X- O O\n\n" + conll("{word} NN I-NP {tag}\n"),
        "# newdoc id = 1\n# text = Zoë\n" + conll("{at}\t{word}\t{tag}\t-\t-\n"),
        "\n \n" + conll("{word}\t{tag} \r\n") + "\t\r\n",
        "\ufeff" + conll("{word}  {tag}\r").strip(),
    ],
)
def test_every_style_of_conll_reads_alike(read, text):
    assert [(block.tokens, block.spans) for block in read(text)] == [(WORDS, SPANS)]


def test_utf_16_and_document_marks(read):
    blocks = read(f"-DOCSTART- O\n\n{conll()}\n{conll()}\n-DOCSTART- O\n\n{conll()}", encoding="utf-16")
    assert [(block.document, block.tokens) for block in blocks] == [(1, WORDS), (1, WORDS), (2, WORDS)]


def test_inline_tags_are_cut_by_our_tokeniser(read):
    first, second = read("<author> A. Lee, +L+ </author> in <title>R&amp;D &lt;b&gt;</title><note></note>\n\nno tags\n")
    assert first.tokens == ["A", ".", "Lee", ",", "in", "R&D", "<", "b", ">"]
    assert first.spans == [Span(0, 4, "author"), Span(5, 9, "title")]
    assert first.gaps[3:5] == [Gap.NONE, Gap.LINE]
    assert (second.tokens, second.spans) == (["no", "tags"], [])


def test_labelled_lines_keep_their_spaces(read):
    [block] = read("title\t  Stock\nblank\ndata\ta\t1\ndata\tb   2\n", Format.LINES)
    assert block.tokens == ["  Stock", "", "a\t1", "b   2"]
    assert block.spans == [Span(0, 1, "title"), Span(1, 2, "blank"), Span(2, 4, "data")]


@pytest.mark.parametrize(
    ("text", "format", "message"),
    [
        (conll() + "\nRome\n", None, "line 7: expected a token"),
        (conll() + "Rome LOC\n", None, "line 6: .*'Rome LOC'"),
        ("<a> x </a>\n<a> y\n", None, "line 2: <a> is never closed"),
        ("<a> x <b> y </b> </a>\n", None, "line 1: <b> stands inside <a>"),
        ("\nx </a>\n", None, "line 2: </a> closes nothing"),
        ("title\tx\nno label here\n", Format.LINES, "line 2: expected a label"),
        ("Only some prose.\n", None, "neither CoNLL tags"),
        ("", None, "is empty"),
    ],
)
def test_malformed_data_is_named_with_its_line(read, text, format, message):
    with pytest.raises(SourceError, match=rf"data\.txt.*{message}"):
        read(text, format)
