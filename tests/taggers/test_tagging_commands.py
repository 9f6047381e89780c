"""The commands that train, apply and score taggers."""

import json
import re
import shutil

import pytest

from harvester.readers.plain import parse_plain
from harvester.taggers.formats import tags_of_spans


def as_conll(blocks):
    rows = (zip(block.tokens, tags_of_spans(block.spans, len(block.tokens)), strict=True) for block in blocks)
    return "\n".join("".join(f"{token} {tag}\n" for token, tag in each) for each in rows)


def test_a_conll_file_is_learned_scored_and_printed_with_one_more_column(cli, tmp_path, sentences):
    (tmp_path / "train.txt").write_text(as_conll(sentences(40)))
    (tmp_path / "test.txt").write_text(test := as_conll(sentences(5, seed=1)))
    assert "names with 2 labels (LOC, PER)" in cli("train", "train.txt", "--induce", "-o", "model").err
    assert cli("tag", "test.txt", "--model", "model").out == re.sub(r" (\S+)\n", r" \1 \1\n", test)
    assert "(all)\t1.0000\t1.0000\t1.0000\t10\t10\t10" in cli("score", "test.txt", "--model", "model").out


@pytest.mark.parametrize("options", [[], ["--kind", "hmm", "--unlabelled", "new.txt"]])
def test_fields_are_printed_as_records(cli, tmp_path, references, options):
    (tmp_path / "train.txt").write_text("\n".join(references(40)))
    (tmp_path / "new.txt").write_text("B. Quill. On the tides of mars. 1987.\nA. Reed. On the use of salt. 2001.\n")
    cli("train", "train.txt", "-o", "model", *options)
    first, _ = map(json.loads, cli("tag", "new.txt", "--model", "model", "--records").out.splitlines())
    assert first["fields"] == {"author": ["B. Quill."], "title": ["On the tides of mars."], "date": ["1987."]}


def test_any_document_is_tagged_by_passage(cli):
    page = b"<html><body><h1>A trip</h1><p>We moved to <b>Lisbon</b> in spring.</p></body></html>"
    [span] = map(json.loads, cli("tag", "-", "--model", "entities", "--json", stdin=page).out.splitlines())
    assert [span[key] for key in ("block", "start", "end", "text", "label")] == [2, 12, 18, "Lisbon", "LOC"]


def test_a_class_is_refined_saved_and_marked_in_new_text(cli, valley):
    assert cli("harvest", "cheeses", "--refine").status == 0
    cli("mark", "cheeses", "Greywether", "--accept")
    assert cli("refine", "cheeses").status == 0
    assert "tagger" in valley.rerank("cheeses").accepted[0].scores
    assert "\tcheeses\t" in cli("tag", "-", "--class", "cheeses", stdin=b"Buy some Greywether.").out


def test_a_report_is_read_as_columns(stock_report):
    document = parse_plain(stock_report, "report.txt")
    [table] = document.tables
    assert [document.passages[row[0][0]].text for row in table.rows] == [
        "Kind",
        "Spelt",
        "Emmer",
        "Black oats",
        "Einkorn",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("tag data.txt", 2, "either --model or --class"),
        ("tag data.txt --model data.txt", 1, "not a tagger model"),
        ("tag absent.txt --model entities", 1, "no file or folder"),
        ("train data.txt -o data.txt", 2, "would replace the input"),
        ("train data.txt -o model --kind hmm --induce", 2, "for CRFs"),
        ("train data.txt -o model --unlabelled data.txt", 2, "Only an HMM"),
        ("train data.txt -o model --language xx", 2, "Choose from"),
    ],
)
def test_wrong_use_is_explained(cli, tmp_path, arguments, status, message):
    (tmp_path / "data.txt").write_text("Ur B-LOC\n")
    printed = cli(*arguments.split())
    assert (printed.status, message in printed.err) == (status, True)


def test_the_manual_runs(cli, examples, tmp_path, capsys):
    shutil.copytree(examples, tmp_path / "examples")
    page = (examples.parent / "docs/taggers.md").read_text("utf-8")
    for line in re.findall(r"^harvester (.*)", page, re.M):
        assert cli(*line.split()).status == 0, line
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    assert "Marta Velling PER 0 13" in capsys.readouterr().out
