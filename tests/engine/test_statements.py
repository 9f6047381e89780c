"""A plain statement counts as much among many other documents as alone."""

import shutil

import pytest

from harvester import Workspace

ORCHARD = """We planted fruits such as quince, medlar, damson and greengage.

Jam is made of quince, medlar and sloe.

Laptops such as Quince, Norvik, Altair and Brisco sold well.

He mended Quince, Norvik and Tessel machines."""
DYES = "<title>Workshop</title><h2>Mordants</h2><ul><li>alum<li>copperas<li>cream of tartar<li>tannic acid</ul>"


@pytest.fixture(params=["alone", "in a large workspace"])
def harvest_from(request, tmp_path):
    def harvest(file, text, name=None, seeds=(), **options):
        if request.param != "alone":
            shutil.copytree(request.getfixturevalue("large")["text"].folder, tmp_path / "work")
        (tmp_path / file).write_text(text, "utf-8")
        workspace = Workspace(tmp_path / "work")
        workspace.index([tmp_path / file], workers=1)
        return workspace.harvest(name, seeds, save=False, **options)

    return harvest


def accepted(harvest):
    return {row.name for row in harvest.accepted}


@pytest.mark.parametrize(
    ("file", "text", "name", "seeds", "members"),
    [
        ("a.html", DYES, "mordants", [], {"alum", "copperas", "cream of tartar", "tannic acid"}),
        (
            "a.txt",
            "We saw mills in dales such as Orm and Esk. Mills such as Thwaite still turn.",
            "mills",
            [],
            {"Thwaite"},
        ),
        ("a.txt", ORCHARD, None, ["quince", "medlar"], {"quince", "medlar", "damson", "greengage", "sloe"}),
        (
            "a.txt",
            "She sued insurers such as Norvik, AXL, Altair, First Mutual Life, eSure and QB.",
            "insurers",
            ["Norvik", "Altair"],
            {"Norvik", "AXL", "Altair", "First Mutual Life", "eSure", "QB"},
        ),
        (
            "a.txt",
            "They teach dialects such as Scheme, F#, C++, VB.NET and Elm.",
            "dialects",
            ["Scheme"],
            {"Scheme", "F#", "C++", "VB.NET", "Elm"},
        ),
    ],
)
def test_what_is_stated_is_accepted_and_nothing_else(harvest_from, file, text, name, seeds, members):
    assert accepted(harvest_from(file, text, name, seeds)) == members


def test_a_long_column_is_harvested_whole(harvest_from):
    names = [f"Zed{number}x" for number in range(8000)]
    table = "Alloy,Price\n" + "".join(f"{name},{number % 89}\n" for number, name in enumerate(names))
    assert accepted(harvest_from("stock.csv", table, "alloys", names[:2])) == set(names)


def test_a_list_of_new_members_counts_in_a_class_that_is_well_known(world, large, tmp_path):
    new = {"Upper Quaxe", "Wyx", "Jhelo", "Oxmere"}
    shutil.copytree(large["text"].folder, tmp_path / "work")
    (tmp_path / "a.html").write_text(f"<h2>Rivers</h2><ul>{''.join(f'<li>{name}' for name in sorted(new))}</ul>")
    workspace = Workspace(tmp_path / "work")
    workspace.index([tmp_path / "a.html"], workers=1)
    assert accepted(workspace.harvest("rivers", world.members["rivers"][:3], save=False)) > new


def test_no_quota_crowds_out_a_statement(tmp_path, monkeypatch):
    monkeypatch.setattr("harvester.loop.admission._within_quota", lambda state, findings, promise: [])
    (tmp_path / "a.html").write_text(DYES)
    workspace = Workspace(tmp_path / "work")
    workspace.index([tmp_path / "a.html"], workers=1)
    assert len(workspace.harvest("mordants", save=False).accepted) == 4


def test_a_statement_yields_to_what_is_well_known_of_its_names(world, large, tmp_path):
    cheeses = world.members["cheeses"][:5]
    shutil.copytree(large["text"].folder, tmp_path / "work")
    (tmp_path / "a.html").write_text(f"<h2>Rivers</h2><ul>{''.join(f'<li>{name}' for name in cheeses)}</ul>")
    workspace = Workspace(tmp_path / "work")
    workspace.index([tmp_path / "a.html"], workers=1)
    assert accepted(workspace.harvest("rivers", world.members["rivers"][:3], save=False)).isdisjoint(cheeses)


def test_a_lone_seed_of_two_senses_is_reported(harvest_from):
    [note] = harvest_from("a.txt", ORCHARD, None, ["quince"]).notes
    assert "two senses" in note
    assert note.index("medlar") < note.index("Norvik")


def test_a_lone_seed_of_one_sense_is_not(world, large):
    assert large["text"].harvest(None, world.members["rivers"][:1], save=False).notes == []


def test_a_language_without_rules_is_harvested_from_lists(workspace):
    workspace.index_texts(["Talot:\n* Aalto\n* Berg\n* Castrén\n* Dahl"], language="fi")
    assert accepted(workspace.harvest("talot", ["Aalto", "Berg"])) == {"Aalto", "Berg", "Castrén", "Dahl"}


def test_a_class_name_without_spaces_gains_none(workspace):
    workspace.index_texts(["我喜欢苹果、香蕉、葡萄等水果。"], language="zh")
    assert all("水 果" not in pattern.text for pattern in workspace.harvest("水果").patterns)
    assert any("水果" in pattern.text for pattern in workspace.harvest("水果").patterns)
