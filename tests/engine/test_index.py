"""The index: exact counts, updates, and results that do not depend on how it is divided."""

import json
import os
import random
import subprocess
import sys
import tarfile
from collections import Counter

import pytest

from harvester import Workspace
from harvester.index import Index
from harvester.index.postings import MOST_POSTINGS
from harvester.index.search import Matches
from harvester.index.update import add_documents, forget_sources, update_index
from harvester.loop import run_harvest
from harvester.model.errors import SourceError, UsageError
from harvester.model.request import ClassSpec, Feedback, Settings
from harvester.readers.plain import parse_plain
from harvester.text.tokens import to_phrase
from harvester.workers import Workers

WORDS = ["red", "blue", "fox", "owl", "the", "of", "ran"]


def write(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return folder


@pytest.mark.parametrize("segment_tokens", [10**6, 60])
def test_hits_are_exact(tmp_path, segment_tokens):
    draw = random.Random(1)
    texts = [draw.choices(WORDS, k=draw.randint(1, 50)) for _ in range(12)]
    for number, words in enumerate(texts):
        pages = write(tmp_path / "pages", **{f"p{number}": " ".join(words)})
        update_index(tmp_path / "index", [pages], [], segment_tokens=segment_tokens)
    counts = Counter(
        " ".join(words[at : at + n]) for words in texts for n in (1, 2, 3, 5) for at in range(len(words) - n + 1)
    )
    index = Index(tmp_path / "index")
    for phrase in [*draw.sample(sorted(counts), 60), "owl owl owl owl owl", "heron", "red heron"]:
        assert index.hits(phrase) == counts[phrase], phrase


def test_hits_ignore_case_but_not_number(tmp_path):
    update_index(tmp_path / "index", [write(tmp_path / "pages", a="Red kites fly. A red kite flew. Kite!")], [])
    index = Index(tmp_path / "index")
    assert [index.hits(phrase) for phrase in ("red kite", "RED KITES", "kite", "kites", "fly a", "")] == [
        1,
        1,
        2,
        1,
        0,
        0,
    ]


def test_a_second_run_reads_only_changes_and_forgets_what_is_gone(tmp_path):
    pages = write(tmp_path / "pages", a="The heron stands.", b="The egret wades.", c="The bittern booms.")
    folder = tmp_path / "index"
    assert update_index(folder, [pages], []).files_read == 3
    version = Index(folder).version
    assert update_index(folder, [pages], []).files_unchanged == 3
    assert Index(folder).version == version

    write(pages, b="The spoonbill sweeps the water.", d="The crane dances.")
    (pages / "c.txt").unlink()
    report = update_index(folder, [pages], [])
    assert (report.files_read, report.files_unchanged, report.files_forgotten) == (2, 1, 1)
    index = Index(folder)
    assert [index.hits(bird) for bird in ("heron", "egret", "bittern", "spoonbill", "crane")] == [1, 0, 0, 1, 1]
    assert index.quote("heron")[0].source.endswith("a.txt")
    assert not any(b"bittern" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_missing_source_changes_nothing(tmp_path):
    pages = write(tmp_path / "pages", a="The heron stands.")
    update_index(tmp_path / "index", [pages], [])
    pages.rename(tmp_path / "unmounted")
    with pytest.raises(SourceError, match="no file or folder"):
        update_index(tmp_path / "index", [pages], [])
    assert Index(tmp_path / "index").hits("heron") == 1
    forget_sources(tmp_path / "index", [str(pages)])
    assert Index(tmp_path / "index").is_empty
    with pytest.raises(UsageError, match="not in the index"):
        forget_sources(tmp_path / "index", [str(pages)])


def test_skipped_files_are_named_on_every_run(tmp_path):
    pages = write(tmp_path / "pages", a="The heron stands.", empty="")
    for _ in range(2):
        assert [skipped.source for skipped in update_index(tmp_path / "index", [pages], []).skipped] == [
            str(pages / "empty.txt")
        ]


def test_the_workspace_is_not_indexed_into_itself(tmp_path):
    workspace = Workspace(write(tmp_path / "pages", a="The heron stands.") / "work")
    workspace.index([tmp_path / "pages"])
    report = workspace.index([tmp_path / "pages"])
    assert (report.files_read, report.files_unchanged, report.skipped) == (0, 1, [])


def test_added_documents_replace_their_namesakes_and_are_compacted(tmp_path):
    for number in range(30):
        add_documents(tmp_path, "feed", [parse_plain(f"Heron number {number} stands.", f"item-{number % 20}")])
    index = Index(tmp_path)
    assert (index.hits("heron"), index.hits("number 3"), index.hits("number 23")) == (20, 0, 1)
    assert index.sources()[0].documents == 20
    assert len(index.documents.segments) <= 3


def test_a_language_is_kept_from_the_first_call(tmp_path):
    add_documents(tmp_path, "feed", [], language="es")
    assert Index(tmp_path).language.code == "es"


def test_an_open_index_outlives_a_rewrite(tmp_path):
    pages = write(tmp_path / "pages", a="The heron stands.")
    update_index(tmp_path / "index", [pages], [])
    before = Index(tmp_path / "index")
    update_index(tmp_path / "index", [write(pages, a="The egret wades in.")], [])
    assert (before.hits("heron"), Index(tmp_path / "index").hits("heron")) == (1, 0)


def test_tables_links_and_source_are_kept(tmp_path):
    markup = "<table><tr><th>Bird<th>Call<tr><td><a href='/b'>Bittern</a><td>boom</table>"
    (tmp_path / "page.html").write_text(markup)
    update_index(tmp_path / "index", [tmp_path / "page.html"], [])
    corpus = Index(tmp_path / "index").documents
    about = corpus.about(0)
    assert (about["links"], about["tables"]) == ([[2, "Bittern", "/b"]], [[[[[0], [1]], [[2], [3]]], 1, -1]])
    assert corpus.markup(0) == markup


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    """Pages about two invented classes: enough text for the learned ranker, and for every sample to be cut short."""
    draw, folder = random.Random(7), tmp_path_factory.mktemp("invented")

    def words(count, ending=""):
        return [
            "".join(draw.choices(["ba", "ko", "mi", "ru", "ze", "ta", "lo", "vi"], k=3)) + ending for _ in range(count)
        ]

    filler = words(300)
    classes = {
        "gliders": sorted({w.title() for w in words(40, "x")}),
        "towns": sorted({w.title() for w in words(60, "n")}),
    }
    for page in range(90):
        label = draw.choice(sorted(classes))
        blocks = [f"<title>{draw.choice(classes[label])}</title>"]
        for _ in range(20):
            a, b, c, *rest = draw.sample(classes[label], 8)
            prose = " ".join(word if draw.random() < 0.6 else "the" for word in draw.choices(filler, k=35))
            listed = f"<h2>{label}</h2><ul>{''.join(f'<li>{name}</li>' for name in rest)}</ul>"
            blocks += [f"<p>{prose}. There are {label} such as {a}, {b} and {c}.</p>", listed * (draw.random() < 0.2)]
        for copy in range(1 + (page % 30 == 0)):
            (folder / f"{page}-{copy}.html").write_text("".join(blocks))
    return folder, classes


def fingerprint(harvest):
    return [
        (row.name, row.confidence, row.accepted, row.aliases, row.scores, row.evidence) for row in harvest.candidates
    ]


def test_results_do_not_depend_on_segments_or_order(tmp_path, invented):
    folder, classes = invented
    update_index(tmp_path / "whole", [folder], [])
    files = random.Random(3).sample(sorted(folder.iterdir()), 93)
    for start in range(0, len(files), 16):
        update_index(tmp_path / "parts", files[start : start + 16], [], segment_tokens=25_000)
    whole, parts = Index(tmp_path / "whole"), Index(tmp_path / "parts")
    assert len(whole.documents.segments) == 1 < len(parts.documents.segments)
    seeds = tuple(classes["gliders"][:3])
    for name, given in ((None, seeds), ("gliders", seeds), ("gliders", ())):
        harvest = run_harvest(whole, ClassSpec(name, seeds=given))
        assert fingerprint(harvest) == fingerprint(run_harvest(parts, ClassSpec(name, seeds=given[::-1])))
        assert {row.name for row in harvest.accepted} == set(classes["gliders"])
        assert harvest.name == "gliders"


def test_one_accepted_row_does_not_take_over_a_class_grown_from_its_name(tmp_path, invented):
    folder, classes = invented
    update_index(tmp_path, [folder], [])
    spec, feedback = ClassSpec("gliders"), Feedback((classes["gliders"][0],))
    first_round = run_harvest(
        Index(tmp_path), spec, feedback=feedback, settings=Settings(rounds=1, without=frozenset({"sweep"}))
    )
    assert not any("text signature" in row.scores for row in first_round.candidates)  # nothing is compared with it yet
    whole = run_harvest(Index(tmp_path), spec, feedback=feedback)
    assert {row.name for row in whole.accepted} == set(classes["gliders"])


def test_results_do_not_depend_on_the_hash_seed(tmp_path, invented):
    folder, classes = invented
    script = (
        "import sys; from harvester import Workspace; w = Workspace(sys.argv[1]); w.index([sys.argv[2]]);"
        "print([(c, c.evidence) for c in w.harvest(seeds=sys.argv[3:], save=False).candidates])"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", script, tmp_path / seed, folder, *classes["towns"][:3]],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(printed) == 1


def test_workers_build_the_same_index_and_take_a_very_long_line(tmp_path):
    pages = write(
        tmp_path / "pages", long="The heron stands in the reeds, " * 170_000, short="Birds such as Rook and Jay."
    )
    for workers in (1, 2):
        update_index(tmp_path / str(workers), [pages], [], workers=Workers(workers))
        index = Index(tmp_path / str(workers))
        assert index.hits("in the reeds") == 170_000
        assert {row.name for row in run_harvest(index, ClassSpec("birds")).accepted} == {"Rook", "Jay"}


def test_a_few_pages_do_not_drown_a_large_log(tmp_path):
    draw = random.Random(5)
    words = sorted({"".join(draw.choices(["ba", "ko", "mi", "ru", "ze", "ta", "lo"], k=4)) for _ in range(900)})
    drugs, others = words[::40], [word for place, word in enumerate(words) if place % 40]
    templates = ["{} side effects", "{} dosage for children", "can you drink on {}", "generic {} price", "{} overdose"]
    queries = [template.format(drug) for drug in drugs for template in draw.sample(templates, 4)]
    queries += [" ".join(draw.sample(others, 3)) for _ in range(1500)]
    (tmp_path / "log.tsv").write_text("".join(f"{query}\t2\n" for query in queries))
    spec, found = ClassSpec(seeds=tuple(drugs[:4])), []
    for pages in ([], [write(tmp_path / "pages", about="We are a small shop, and open at nine.")]):
        update_index(tmp_path / "index", pages, [tmp_path / "log.tsv"])
        found.append({row.name for row in run_harvest(Index(tmp_path / "index"), spec).accepted if row.evidence})
    assert set(spec.seeds) < found[0] == found[1] <= set(drugs)


@pytest.mark.parametrize("name", ["birds.jsonl", "birds.tar.gz"])
def test_workers_share_one_large_file(tmp_path, monkeypatch, name):
    monkeypatch.setattr("harvester.index.ingest._POOL_BYTES", 0)
    monkeypatch.setattr("harvester.index.ingest._SHARE_BYTES", 100)
    records = [json.dumps({"text": f"Heron number {number} stands."}) for number in range(41)]
    (tmp_path / "birds.jsonl").write_text("\n".join([*records, "{broken"]))
    with tarfile.open(tmp_path / "birds.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "birds.jsonl", "birds.jsonl")
        for page in sorted(write(tmp_path / "pages", a="One egret.", b="Two egrets, one egret.", c="").iterdir()):
            archive.add(page, page.name.replace("a.txt", "a.html"))
    reports = [update_index(tmp_path / str(n), [tmp_path / name], [], workers=Workers(n)) for n in (1, 3)]
    assert reports[0] == reports[1] and len(reports[0].skipped) == (1 if name == "birds.jsonl" else 2)
    alone, shared = Index(tmp_path / "1"), Index(tmp_path / "3")
    assert (shared.hits("heron number"), shared.hits("egret")) == (41, alone.hits("egret"))
    assert shared.sources() == alone.sources()


def test_a_common_word_is_counted_and_sampled_alike_in_any_layout(tmp_path):
    draw = random.Random(2)
    texts = {f"p{n}": "\n\n".join(" ".join(draw.choices(WORDS[:2], k=30)) + "." for _ in range(250)) for n in range(6)}
    pages = write(tmp_path / "pages", **texts)
    update_index(tmp_path / "whole", [pages], [])
    for page in pages.iterdir():
        update_index(tmp_path / "parts", [page], [], segment_tokens=10_000)
    whole, parts = Index(tmp_path / "whole"), Index(tmp_path / "parts")
    assert whole.hits("red") == parts.hits("red") == sum(text.count("red") for text in texts.values()) > MOST_POSTINGS
    for text in ("red", "red blue", "blue blue red"):
        for limit in (1, 40, 6000):
            samples = [
                index.documents.stable_ids(
                    Matches(index.documents, [to_phrase(text, index.language)]).sample(limit).rows
                )
                for index in (whole, parts)
            ]
            assert samples[0].tolist() == samples[1].tolist()
            assert 0.9 * min(limit, whole.hits(text)) <= len(samples[0]) <= limit


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8_stay_apart(tmp_path):
    names = [os.fsdecode(name.encode("cp1251")) for name in ("дом", "кот")]
    pages = write(tmp_path / "pages", **dict(zip(names, ["heron", "egret"], strict=True)))
    update_index(tmp_path / "index", [pages], [])
    update_index(tmp_path / "index", [write(pages, **{names[0]: "two herons"})], [])
    assert [Index(tmp_path / "index").hits(bird) for bird in ("heron", "herons", "egret")] == [0, 1, 1]


def test_pages_of_little_text_fill_segments_too(tmp_path, monkeypatch):
    monkeypatch.setattr("harvester.index.ingest._TASK_BYTES", 1)
    for number in range(4):
        noise = random.Random(number).randbytes(100_000).hex()
        (tmp_path / f"{number}.html").write_text(f"<script>{noise}</script><p>A heron.")
    update_index(tmp_path / "index", sorted(tmp_path.glob("*.html")), [], segment_tokens=9_000)
    index = Index(tmp_path / "index")
    assert (index.hits("heron"), len(index.documents.segments)) == (4, 2)
