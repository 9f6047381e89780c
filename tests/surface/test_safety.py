"""No file of the user's is overwritten, nothing private leaks, and harvester does not read its own output."""

import io
import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from harvester import UsageError, Workspace
from harvester.exporters import FORMATS

SEEDS = ["Tarn Blue", "Wexcombe"]
WRITERS = {
    "export": ["export", "cheeses", "--format", "csv"],
    "bare list": ["export", "cheeses", "--format", "txt"],
    "annotate": ["annotate", "cheeses", "searches.tsv"],
    "facts": ["facts", "cheeses", "-n", 1],
    "dedupe": ["dedupe", "names.txt"],
    "train": ["train", "labelled.conll", "--lexicon", "names.txt"],
}


@pytest.fixture
def project(workspace, examples, tmp_path):
    """A harvested class, with its sources beside the workspace."""
    shutil.copytree(examples / "valley", "valley")
    shutil.copy(examples / "searches.tsv", ".")
    Path("names.txt").write_text("Pellam\nKestle\n")
    Path("labelled.conll").write_text("We O\nlike O\nPellam B-CHEESE\n\n" * 3)
    workspace.index("valley", queries="searches.tsv")
    workspace.harvest("cheeses", SEEDS, rounds=1)
    return workspace


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def sources(workspace, name="cheeses"):
    workspace.export(name, out := io.StringIO(), "jsonl", all=True)
    return {quote["source"] for line in out.getvalue().splitlines() for quote in json.loads(line)["evidence"]}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_command_replaces_its_own_output_and_no_other_file(project, cli, writer):
    Path("link.csv").symlink_to("valley/history.txt")
    Path("notes.csv").write_text("my,notes\n")
    inputs = [word for word in map(str, WRITERS[writer]) if Path(word).is_file()]
    never = ["searches.tsv", "valley/../valley/index.html", "link.csv", ".harvester/index/manifest.json", *inputs]
    for file, *options in [["notes.csv"], *([each, "--force"] for each in never)]:
        before = Path(file).read_bytes()
        assert cli(*WRITERS[writer], "-o", file, *options).status == 2, file
        assert Path(file).read_bytes() == before
    assert cli(*WRITERS[writer], "-o", "notes.csv", "--force").status == 0
    project["cheeses"].cut(1)
    Path("names.txt").write_text("Thrupp\n")
    assert cli(*WRITERS[writer], "-o", "notes.csv").status == 0


@pytest.mark.parametrize("name", FORMATS)
def test_a_workspace_made_afresh_replaces_the_last_ones_export(project, name):
    project.export("cheeses", "list.out", name)
    shutil.rmtree(project.folder)
    project.index("valley", queries="searches.tsv")
    project.harvest("cheeses", SEEDS, rounds=1)
    project["cheeses"].mark("Pellam", "reject")
    assert project.export("cheeses", "list.out", name).rows


def test_a_list_of_the_same_names_that_the_user_made_is_not_taken_for_an_export(project):
    Path("gold.txt").write_text("\n".join(sorted(row.name for row in project.load("cheeses").accepted)))
    with pytest.raises(UsageError, match="--force"):
        project.export("cheeses", "gold.txt")


def test_a_gazetteer_keeps_its_other_entries_and_lists(store, workspace):
    store(["Assam"])
    store(["Oslo"], name="city")
    write({"gate/city.lst": "Paris\n"})
    own = "city.lst:location:city\r\nteas.lst:drink\r\ncafé.lst:place".encode("cp1252")
    Path("gate/lists.def").write_bytes(own)
    with pytest.raises(UsageError, match=r"city\.lst"):
        workspace.export(None, "gate", "gate")
    assert sorted(file.name for file in Path("gate").iterdir()) == ["city.lst", "lists.def"]
    store(["Mocha"], name="coffees")
    for _ in range(2):
        workspace.export(["teas", "coffees"], "gate", "gate")
    assert Path("gate/lists.def").read_bytes() == own + b"\ncoffees.lst:coffees\n"


def test_harvesters_own_output_is_no_evidence(project, cli):
    for file in "names.txt", "labelled.conll":
        Path(file).unlink()
    for name, kind in FORMATS.items():
        project.export("cheeses", f"{name}{kind.suffix}", name, all=True)
    cli(*WRITERS["facts"], "-o", "facts.csv")
    cli(*WRITERS["annotate"], "-o", "annotated.tsv")
    printed = {
        "piped.txt": ["export", "cheeses"],
        "shown.tsv": ["show", "cheeses"],
        "s.json": ["show", "cheeses", "--json"],
    }
    write({file: cli(*command).out for file, command in printed.items()})
    Path("txt.txt").rename("valley/moved.txt")
    shutil.make_archive("sent", "zip", ".", "csv.csv")
    shutil.copytree(project.folder, "other-workspace")
    before = sum(source.documents for source in project.status().sources)
    project.index(".")
    assert sum(source.documents for source in project.status().sources) == before
    assert cli("audit", "cheeses", "csv.csv").status == 0  # as a list of names, it is still read


@pytest.mark.parametrize("packing", ["folder", "zip", "gztar"])
def test_hidden_files_and_dependencies_are_not_read(workspace, packing):
    unread = [".env", ".git/config", "app/.cache/a.txt", "app/node_modules/x/README.md", "__MACOSX/a.txt"]
    write({f"site/{name}": "Passwords such as Hunter and Swordfish." for name in unread})
    write({"site/app/a.txt": "Teas such as Assam.", "site/vendor/list.txt": "Teas such as Sencha."})
    report = workspace.index("site" if packing == "folder" else shutil.make_archive("packed", packing, "site"))
    assert report.documents == 2
    assert [(Path(source).name, "dependencies" in why) for source, why in report.skipped] == [("node_modules", True)]


def test_a_folder_of_dependencies_is_known_by_its_contents_and_read_if_named(workspace):
    write({"site/env/pyvenv.cfg": "home = /usr", "site/env/a.txt": "Teas such as Assam.", "site/b.txt": "And Sencha."})
    assert workspace.index("site").documents == 1
    assert workspace.index("site/env").documents == 2


def test_an_archive_of_hidden_files_says_why_it_gives_nothing(cli):
    with zipfile.ZipFile("windows.zip", "w") as archive:
        archive.writestr("site\\.git\\config", "Passwords such as Hunter.")
    assert "only hidden" in cli("index", "windows.zip").err


def test_exports_name_sources_from_what_was_indexed(project, cli, tmp_path):
    write({"valley/pellam.html": "<title>Pellam</title><p>Pellam is a cheese, as are cheeses such as Kestle."})
    project.harvest("cheeses", sources="valley")
    assert {"index.html", "searches.tsv"} <= sources(project)
    assert project["cheeses"].find("Pellam").page
    for name in FORMATS:
        assert tmp_path.name not in cli("export", "cheeses", "--all", "--format", name).out, name
    cli("facts", "cheeses", "-o", "facts.csv")
    assert '.html"' in Path("facts.csv").read_text()
    assert tmp_path.name not in Path("facts.csv").read_text()
    write({"more/deep/a.txt": "Cheeses such as Zennor and Pellam.", "b.txt": "Cheeses such as Sorrel and Pellam."})
    with tarfile.open("pack.tar", "w") as archive:
        archive.add("b.txt", "in/b.txt")
    project.harvest("cheeses", sources=["more", "pack.tar"])
    assert {"valley/index.html", "more/deep/a.txt", "pack.tar/in/b.txt"} <= sources(project)


@pytest.mark.parametrize("fate", ["indexed", "deleted", "moved", "stream"])
def test_forgetting_a_source_erases_its_quotations(project, tmp_path, monkeypatch, fate):
    secret = "The zanzibar plan needs cheeses such as Zennor and Pellam."
    if fate == "stream":
        project.index_texts([secret], "drafts")
    else:
        write({"drafts/plan.txt": secret, "drafts/other.txt": "It rained."})
        project.index("drafts")
    project.rerank("cheeses")
    project["cheeses"].mark("Zennor", "accept")
    project.rerank("cheeses")
    assert b"zanzibar" in project.knowledge.database.path.read_bytes()
    if fate == "deleted":
        shutil.rmtree("drafts")
        Path("drafts").mkdir()
        project.index("drafts")
    elif fate == "moved":
        Path("archive").mkdir()
        project.index(Path("drafts").rename("archive/drafts"))
    project.forget("archive/drafts" if fate == "moved" else "drafts")
    for _ in range(2):
        assert b"zanzibar" not in project.knowledge.database.path.read_bytes()
        assert (project["cheeses"].find("Zennor").mark, project["cheeses"].evidence("Zennor")) == ("accept", [])
        assert project["cheeses"].evidence("Pellam")
        project["cheeses"].restore()
    assert Workspace().check() == []


def test_piped_tables_guard_formulas(store, cli):
    store(["=SUM(A1)|@alias", '"=1+1"', "-5", "-5+cmd"])
    rows = [line.split("\t") for line in cli("show", "teas").out.splitlines()[1:5]]
    assert [row[1] for row in rows] == ["'=SUM(A1)", '\'"=1+1"', "-5", "'-5+cmd"]
    assert rows[0][-1] == "'@alias"
    write({"=a.txt": "Anna Berg flew to Paris."})
    assert cli("tag", "=a.txt", "--model", "entities").out.splitlines()[1].startswith("'=a.txt\t")
