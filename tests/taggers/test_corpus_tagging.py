"""Tagging many files, and large ones."""

import gzip
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import docx
import pytest

from harvester.model.errors import SourceError
from harvester.taggers.corpus import tag_files
from harvester.taggers.files import train_on_files
from harvester.taggers.tagger import Tagger


@pytest.fixture(scope="module")
def entities():
    return Tagger.load("entities")


@pytest.fixture
def small_chunks(monkeypatch):
    """So that small files count as large."""

    def shrink():
        monkeypatch.setattr("harvester.taggers.inputs.CHUNK_BYTES", 300)
        monkeypatch.setattr("harvester.taggers.corpus.CHUNK_BYTES", 300)

    return shrink


def names(blocks):
    return [(block.source, block.number, mention.text) for block in blocks for mention in block.mentions]


def test_folders_and_archives_are_read_in_order_and_faults_are_named(entities, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/.hidden.txt").write_text("We moved to Rome.")
    (tmp_path / "in/deep/a.txt").write_text("We moved to Oslo.", "utf-16")
    (tmp_path / "in/b.jsonl.gz").write_bytes(gzip.compress(b'{"text": "We moved to Lima."}\n{"size": 1}\n{\n'))
    (tmp_path / "in/c.txt.gz").write_bytes(gzip.compress(b"We moved to Cairo.")[:-4])
    (tmp_path / "in/d.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    letter = docx.Document()
    letter.add_paragraph("We moved to Paris.")
    letter.save(tmp_path / "in/e.docx")
    page = b"<p>We moved to Berlin.</p>"
    (tmp_path / "in/f.warc").write_bytes(
        b"WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: http://a.example/\r\nContent-Type: text/html\r\n"
        b"Content-Length: %d\r\n\r\n%s\r\n\r\n" % (len(page), page)
    )
    with zipfile.ZipFile("more.zip", "w") as archive:
        archive.writestr("page.html", "<h1>A trip</h1><p>We moved to Lisbon.</p>")
        archive.writestr("words.conll", "We\nmoved\nto\nMadrid\n.\n")
        archive.write("in/e.docx", "e.docx")
    skips = []
    assert names(tag_files(entities, ["more.zip", "in"], on_skip=skips.append)) == [
        ("more.zip/page.html", 2, "Lisbon"),
        ("more.zip/words.conll", 1, "Madrid"),
        ("more.zip/e.docx", 1, "Paris"),
        ("in/b.jsonl.gz#1", 1, "Lima"),
        ("in/c.txt.gz", 1, "Cairo"),
        ("in/e.docx", 1, "Paris"),
        ("http://a.example/", 1, "Berlin"),
        ("in/deep/a.txt", 1, "Oslo"),
    ]
    assert [skipped.source for skipped in skips] == ["in/b.jsonl.gz#2", "in/b.jsonl.gz#3", "in/c.txt.gz", "in/d.png"]
    with pytest.warns(UserWarning, match="d.png"), pytest.raises(SourceError, match="no text to tag"):
        list(tag_files(entities, "in/d.png"))


@pytest.mark.parametrize("choice", [["--model", "entities"], ["--class", "cheeses", "--json"]])
def test_any_number_of_workers_prints_the_same(cli, valley, examples, small_chunks, choice):
    valley.harvest("cheeses")
    whole = cli("tag", examples / "valley", *choice)
    small_chunks()
    assert "Greywether" in whole.out
    assert cli("tag", examples / "valley", *choice, "--workers", 2) == whole


def test_a_stream_is_read_only_as_far_as_it_is_tagged(entities, monkeypatch):
    line = json.dumps({"text": "We moved to Oslo.", "unread": "." * 10_000}).encode() + b"\n"
    stream = io.BytesIO(line * 4000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert next(tag_files(entities, "-", workers=1)).source == "stdin#1"
    assert stream.tell() < len(line) * 1000


@pytest.mark.parametrize("mark", ["", "-DOCSTART- O\n\n"])
@pytest.mark.parametrize("layout", [[], ["--json"]])
def test_a_long_conll_file_is_cut_without_a_trace(cli, tmp_path, small_chunks, mark, layout):
    sentences = "Marta B-PER\nVelling I-PER\nleft O\n\nWe O\nlike O\nVelling B-PER\n\n"
    (tmp_path / "long.txt").write_text((mark + sentences) * 40)
    command = ["tag", "long.txt", "--model", "entities", "--workers", 1, *layout]
    whole = cli(*command)
    small_chunks()
    assert whole.out.count("Velling") >= 40
    assert cli(*command) == whole


@pytest.mark.parametrize(("within", "between"), [(" ", "\n"), ("\n", "\n\n")])
def test_records_keep_their_numbers_in_a_long_packed_file(tmp_path, references, small_chunks, within, between):
    (tmp_path / "train.txt").write_text("\n".join(references(20)))
    records = [f"B. Quill.{within}On the tides of mars. {year}." for year in range(1900, 1965)]
    (tmp_path / "new.txt").write_text(between.join(records), newline="\r\n")
    with tarfile.open(tmp_path / "new.tgz", "w:gz") as archive:
        archive.add(tmp_path / "new.txt", "new.txt")
    small_chunks()
    blocks = tag_files(train_on_files([tmp_path / "train.txt"]), tmp_path / "new.tgz", workers=1)
    assert [(block.number, block.text) for block in blocks] == list(enumerate(records, 1))


def test_a_report_is_one_block(tmp_path, stock_report):
    (tmp_path / "report.txt").write_text(stock_report, "utf-8-sig", newline="\r\n")
    [block] = tag_files(Tagger.load("report-lines"), tmp_path)
    assert block.text == stock_report
    assert any(mention.label == "data" and "Spelt" in mention.text for mention in block.mentions)


def test_the_output_is_not_read_back_as_input(tmp_path):
    (tmp_path / "a.txt").write_text("We moved to Oslo.")
    with (tmp_path / "names.txt").open("w") as output:
        command = [sys.executable, "-m", "harvester", "tag", ".", "--model", "entities"]
        ran = subprocess.run(command, cwd=tmp_path, stdout=output, stderr=subprocess.PIPE, text=True, check=True)
    assert "names.txt: it is where the output goes" in ran.stderr


def test_a_class_tagger_keeps_its_list_when_saved_and_judges_each_document_alone(valley, tmp_path):
    valley.harvest("cheeses")
    valley.tagger("cheeses").save(tmp_path / "model")
    listed = {row.name: row.confidence for row in valley.load("cheeses").accepted}["Greywether"]
    found = Tagger.load(tmp_path / "model").tag(["Buy some Greywether.", "buy some greywether"])
    assert [[mention.confidence for mention in mentions] for mentions in found] == [[listed], [listed]]
