"""Where dropped files may land, which folders the page may read, and how its messages are worded."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harvester import Workspace
from harvester.inspection.terms import read_names, write_names
from harvester.kb.names import tidy_names
from harvester.readers.limits import LARGEST_FILE
from harvester.review import create_app, folders, uploads
from harvester.review.wording import reword

TEXT = "We sell teas such as Assam, Sencha and Longjing."


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """The page may read `home`, and not `outside`."""
    for name in "home/notes", "home/.private", "outside":
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.txt").write_text(TEXT)
    monkeypatch.chdir(tmp_path / "home")
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    return Workspace()


@pytest.fixture
def client(workspace):
    client = create_app(workspace, "open-sesame").test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "token open-sesame"
    return client


def upload(client, path, content=TEXT, kind="application/octet-stream", **more):
    body = json.dumps({"paths": [path], "sizes": [len(content)]}) + "\n" + content
    return client.post("/api/upload", data=body, content_type=kind, **more)


def outcome(client, call, **body):
    return json.loads(client.post(f"/api/{call}", json=body).text.splitlines()[-1])


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "path",
    ["", "..", "../a.txt", "a/../../a.txt", "a//b.txt", "./a.txt", "a/.. /b.txt", ".git/a", "a" * 300, "a/" * 40],
)
def test_a_path_that_does_not_go_plainly_down_is_refused(client, tmp_path, path):
    before = files_in(tmp_path)
    assert dict(upload(client, path).json["skipped"]).keys() == {path}
    assert files_in(tmp_path) == before


def test_a_copy_never_lands_outside_its_folder(client, workspace, tmp_path):
    before, copies = files_in(tmp_path), workspace.folder / "dropped-files"
    assert upload(client, str(tmp_path / "outside/b.txt")).json["skipped"]
    assert upload(client, "C:\\a\x00.txt").json["skipped"] == []
    (copies / "link").symlink_to(tmp_path / "outside")
    assert "by a link" in upload(client, "link/b.txt").json["skipped"][0][1]
    assert "by a link" in outcome(client, "discard", dropped=["link"])["error"]
    assert "not the path" in outcome(client, "index", dropped=["../../notes"])["error"]
    assert upload(client, "form.txt", kind="text/plain").status_code == 415
    assert files_in(tmp_path) == before | {copies / "C__a_.txt"}


def test_files_that_fail_in_a_batch_do_not_spoil_the_others(client, workspace):
    listed = {"paths": ["a.txt", ".hidden", "a.txt/b.txt", "c.txt", "cut short.txt"], "sizes": [1, 2, 3, 4, 5]}
    sent = client.post(
        "/api/upload", data=f"{json.dumps(listed)}\n12233344445", content_type="application/octet-stream"
    )
    assert [path for path, _ in sent.json["skipped"]] == [".hidden", "a.txt/b.txt", "cut short.txt"]
    copies = files_in(workspace.folder / "dropped-files")
    assert {copy.name: copy.read_text() for copy in copies} == {"a.txt": "1", "c.txt": "4444"}


def test_what_is_past_a_limit_is_refused_before_it_is_sent(client):
    sizes = {"a.txt": 9, "big.pdf": LARGEST_FILE + 1, "app/node_modules/b.md": 9, ".DS_Store": 9}
    skipped = dict(outcome(client, "plan-upload", paths=list(sizes), sizes=list(sizes.values())))
    assert skipped.keys() == sizes.keys() - {"a.txt"} and "limit of 512 MB" in skipped["big.pdf"]
    for count, size in (uploads.MOST_FILES + 1, 1), (9, LARGEST_FILE):
        refusal = outcome(client, "plan-upload", paths=[f"{n}.txt" for n in range(count)], sizes=[size] * count)
        assert "One drop may hold 20,000 files and 4,096 MB" in refusal["error"]
    assert upload(client, "big.pdf", environ_overrides={"CONTENT_LENGTH": str(2 * LARGEST_FILE)}).status_code == 413


def test_forgetting_deletes_copies_and_never_the_users_files(client, workspace):
    assert [upload(client, "drop/a.txt").json["replaced"] for _ in range(2)] == [0, 1]
    upload(client, "empty.txt", "")
    assert outcome(client, "index", dropped=["drop", "empty.txt"], paths=["notes"])["done"]["documents"] == 2
    sources = outcome(client, "documents")["sources"]
    assert {Path(source["path"]).name for source in sources if not source["is_copy"]} == {"notes"}
    outcome(client, "forget", paths=[source["path"] for source in sources])
    assert workspace.indexed() == [] and files_in(workspace.folder / "dropped-files") == set()
    assert Path("notes/a.txt").read_text() == TEXT


@pytest.mark.parametrize("path", ["..", "../outside", "notes/../../outside", ".private", "way-out"])
def test_only_open_folders_under_the_roots_are_listed_or_read(client, workspace, tmp_path, path):
    Path("way-out").symlink_to(tmp_path / "outside")
    assert outcome(client, "folder", path=".")["folders"] == [str(Path.cwd() / "notes")]
    assert "reads only folders inside" in outcome(client, "folder", path=path)["error"]
    assert "reads only folders inside" in outcome(client, "index", paths=[path])["error"]
    assert workspace.indexed() == []


def test_a_folder_with_a_link_out_or_too_many_files_is_refused(client, workspace, tmp_path, monkeypatch):
    Path("notes/b.txt").symlink_to(tmp_path / "outside/a.txt")
    assert "b.txt is a link" in outcome(client, "index", paths=["notes"])["error"]
    monkeypatch.setattr(folders, "MOST_FILES", 1)
    assert "holds over 1 files" in outcome(client, "index", paths=["notes"])["error"]
    assert workspace.indexed() == []


def test_the_reader_opens_no_file_and_a_known_source_can_be_read_again(client, workspace, tmp_path):
    workspace.index(tmp_path / "outside")
    workspace.harvest("teas")
    assert "Assam" not in outcome(client, "read", **{"class": "teas"}, source=str(Path.cwd() / "notes/a.txt"))["error"]
    assert outcome(client, "index", paths=[str(tmp_path / "outside")])["done"]["files_unchanged"] == 1


def test_a_harvest_that_is_stopped_at_the_last_moment_saves_nothing(workspace):
    workspace.index("notes")
    with pytest.raises(ZeroDivisionError):
        workspace.harvest("teas", before_save=lambda: 1 / 0)
    assert list(workspace) == []


@pytest.mark.parametrize(
    ("typed", "names", "warned"),
    [
        ("gold, silver, copper", ("gold", "silver", "copper"), False),
        ("gold; silver\r\n\ncopper,", ("gold", "silver", "copper"), False),
        ('"gold","silver"', ("gold", "silver"), False),
        ("1,2-dichloroethane", ("1,2-dichloroethane",), False),
        ("Washington, D.C.", ("Washington", "D.C."), True),
        ('"Washington, D.C."', ("Washington, D.C.",), False),
    ],
)
def test_typed_names_are_split_as_meant(typed, names, warned):
    read = read_names(typed)
    assert (read.names, bool(read.warnings)) == (names, warned)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text('ab ,;"“”、', max_size=7), max_size=3))
def test_a_form_gives_back_the_names_that_it_was_filled_with(names):
    assert read_names(write_names(tidy_names(names))).names == tidy_names(names)


@pytest.mark.parametrize(
    ("message", "worded"),
    [
        ("You rejected it; `harvester mark --clear` takes that back.", "You rejected it."),
        ("It has 0.20, below the cut. `harvester mark --accept` takes it in.", "It has 0.20, below the cut."),
        ("Give a class name, some seeds (--seed), or both.", "Give a class name, some seeds, or both."),
        (
            "it has no text; choose one with --text-field",
            "it has no text; choose one with the reading option “text field”",
        ),
        ("Mark more rows and run `harvester rerank`, or ask for less.", "Mark more rows and rerank, or ask for less."),
        ("The seed '--force' does not occur.", "The seed '--force' does not occur."),
        ("a is damaged. Run `harvester check --repair`.", "a is damaged. Run `harvester check --repair`."),
    ],
)
def test_advice_for_the_command_line_is_reworded(message, worded):
    assert reword(message) == worded
