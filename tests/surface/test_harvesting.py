"""Whole harvests through `Workspace`, on the example corpus."""

import io
import shutil

import pandas as pd
import pytest

from harvester import ClassSpec, RuleError, SourceError, Standing, UsageError, Workspace, WorkspaceError

SEEDS = ["Tarn Blue", "Wexcombe"]
DRINKS = "Our menu has teas such as Assam, Sencha and Keemun."


def members(result):
    return [row.name for row in result.accepted]


def test_the_example_class_is_found_with_evidence(valley, examples):
    result = valley.harvest(examples / "cheeses.toml")
    scores = valley.evaluate("cheeses", examples / "all-cheeses.txt")
    assert scores.average_precision > 0.8
    assert scores.f_beta > 0.7
    assert all(row.evidence for row in result.accepted)
    assert list(result.to_frame()["name"]) == [row.name for row in result.candidates]


def test_an_unsaved_harvest_is_the_same_and_ignores_the_knowledge_base(valley):
    unsaved = valley.harvest("cheeses", SEEDS, save=False)
    assert [path.name for path in valley.folder.iterdir()] == ["index"]
    saved = valley.harvest("cheeses", SEEDS)
    assert [(row.name, row.confidence, row.accepted, row.evidence) for row in saved.candidates] == [
        (row.name, row.confidence, row.accepted, row.evidence) for row in unsaved.candidates
    ]
    (valley.folder / "knowledge.sqlite").write_text("not even readable" * 20)
    assert members(valley.harvest("cheeses", SEEDS, save=False)) == members(unsaved)


def test_marks_and_evidence_outlive_reindexing_and_the_source_files(workspace, examples, tmp_path):
    pages = shutil.copytree(examples / "valley", tmp_path / "pages")
    workspace.harvest("cheeses", SEEDS, sources=pages)
    workspace["cheeses"].mark("Pellam", "reject")
    shutil.rmtree(workspace.folder / "index")
    again = workspace.harvest("cheeses", SEEDS, sources=pages)
    assert "Pellam" not in members(again)
    shutil.rmtree(pages)
    pages.mkdir()
    workspace.index(pages)
    assert workspace.status().sources == []
    assert "Greywether" in workspace.why("cheeses", "greywether").evidence[0].text


def test_marks_teach_the_next_ranking(valley):
    def confidence(result):
        return next(row.confidence for row in result.candidates if row.name == "Amber Knap")

    before = valley.harvest("cheeses", SEEDS)
    valley["cheeses"].mark(["Foxglove Dry", "Pomeroy Red", "Windfall Sharp", "Long Orchard"], "accept")
    after = valley.rerank("cheeses")
    assert confidence(after) > confidence(before)
    assert after.spec == before.spec
    assert after.changes.moved


def test_the_queue_skips_what_is_marked(valley):
    valley.harvest("cheeses", SEEDS)
    first = [row.name for row in valley.queue("cheeses", 3)]
    valley["cheeses"].mark(first, "reject")
    second = [row.name for row in valley.queue("cheeses", 3)]
    assert len({*first, *second} - set(SEEDS)) == 6


def test_why_tells_an_unseen_name_from_a_negative_and_a_word_passed_by(valley):
    valley.harvest("cheeses", SEEDS, ["Orrinford"])
    unseen, negative = valley.why("cheeses", "Greyweather"), valley.why("cheeses", "orrinford")
    assert (unseen.standing, unseen.evidence) == (Standing.ABSENT, [])
    assert "Greywether" in unseen.reason
    assert negative.standing == Standing.REJECTED
    seen = valley.why("cheeses", "ended all this")
    assert (seen.standing, seen.evidence[0].text) == (Standing.ABSENT, "The railway nearly ended all this.")


def test_exclusive_classes_share_no_member_even_after_a_rerank(valley):
    specs = [ClassSpec("cheeses", seeds=tuple(SEEDS)), ClassSpec("hard cheeses", seeds=("Dunmarrow", "Greywether"))]
    loose = [set(members(result)) for result in valley.harvest_together(specs, save=False)]
    assert loose[0] & loose[1]
    cheeses, hard = valley.harvest_together(specs, exclusive=True)
    assert not set(members(cheeses)) & set(members(hard))
    assert not set(members(valley.rerank("cheeses"))) & set(members(hard))


def test_the_index_is_reopened_when_another_workspace_object_changes_it(workspace):
    workspace.index_texts(["Nothing to see here."])
    assert workspace.harvest("teas", save=False).accepted == []
    Workspace(workspace.folder).index_texts([DRINKS])
    assert "Keemun" in [row.name for row in workspace.harvest("teas", save=False).candidates]


def test_strings_and_streams_add_up_and_are_never_doubled(workspace):
    report = workspace.index_texts(pd.Series([DRINKS, None]))
    assert (report.documents, [skipped.source for skipped in report.skipped]) == (1, ["texts#2"])
    workspace.index_texts(["A second batch."])
    workspace.index_texts([DRINKS])
    workspace.index_stream(io.BytesIO(b"Piped in."))
    assert {source.path: source.documents for source in workspace.status().sources} == {"stdin": 1, "texts": 2}


def test_rule_files_come_from_the_argument_and_from_the_workspace(valley, tmp_path):
    (tmp_path / "given.toml").write_text("[[rule")
    with pytest.raises(RuleError, match=r"given\.toml"):
        valley.harvest("cheeses", rules="given.toml")
    (valley.folder / "rules").mkdir()
    (tmp_path / "given.toml").rename(valley.folder / "rules/kept.toml")
    with pytest.raises(RuleError, match=r"kept\.toml"):
        valley.harvest("cheeses")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'name = "teas"\nseed = ["Assam"]', "unknown key 'seed'. Did you mean 'seeds'"),
        (b'seeds = "Assam"', "seeds must be a list"),
        (b"seeds = [7]", "seeds must be a list of texts"),
        (b'name = ["teas"]', "name must be text"),
        ("name = “teas”".encode(), "line 1.*straight quotes"),
        ('name = "thés"'.encode("cp1252"), "Save it as UTF-8"),
        (b'negatives = ["spoon"]', "describes no class"),
    ],
)
def test_a_broken_class_file_is_named_with_the_fix(workspace, tmp_path, content, message):
    (tmp_path / "teas.toml").write_bytes(content)
    with pytest.raises(RuleError, match=rf"teas\.toml.*{message}"):
        workspace.harvest("teas.toml")


def test_a_class_file_saved_on_windows_joins_with_further_seeds(valley, tmp_path):
    (tmp_path / "c.toml").write_bytes(b'\xef\xbb\xbfname = "cheeses"\r\nseeds = [" Pellam ", ""]\r\n')
    assert valley.harvest("c.toml", "Tarn Blue").spec == ClassSpec("cheeses", seeds=("Pellam", "Tarn Blue"))


def test_calls_that_cannot_work_say_why_and_make_no_workspace(workspace):
    with pytest.raises(WorkspaceError, match="holds no documents"):
        workspace.harvest("teas")
    with pytest.raises(UsageError, match="both a seed and a negative"):
        workspace.harvest("teas", ["Assam"], ["assam"])
    with pytest.raises(UsageError, match="seeds="):
        workspace.harvest(["Assam", "Sencha"])
    with pytest.raises(TypeError, match="seed"):
        workspace.harvest("teas", seed=["Assam"])
    with pytest.raises(SourceError, match="no file or folder"):
        workspace.index("missing")
    assert not workspace.folder.exists()


def test_a_notebook_shows_names_and_evidence_as_text(store, workspace):
    store(["<script>|A&B"])
    html = workspace.load("teas")._repr_html_()
    assert "We like <mark>&lt;script&gt;</mark>." in html
    assert "<script>" not in html
