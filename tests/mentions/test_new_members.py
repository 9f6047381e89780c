"""What a run of indexing brought, and what it may do to a list."""

import json
from dataclasses import replace

import pytest

from harvester import Candidate, UsageError
from harvester.loop import run_harvest

NAMES = [f"Tea{number}x" for number in range(300)]


@pytest.fixture
def finds(monkeypatch):
    """Sets what the next harvests find, so that a list can jump as those of large corpora do."""

    def set_list(names, accepted, step=0.001):
        rows = [Candidate(name, 1 - rank * step, rank < accepted, hits=1) for rank, name in enumerate(names)]
        monkeypatch.setattr(
            "harvester.loop.run_harvest", lambda *given, **more: replace(run_harvest(*given, **more), candidates=rows)
        )

    return set_list


@pytest.fixture
def grown(workspace, write_posts, finds):
    """A class of 290, and then 2% more documents, which bring Keemun."""
    workspace.index(write_posts([{"text": f"We drink {name} today."} for name in NAMES]), language="en")
    finds(NAMES, 290)
    workspace.harvest("teas")
    workspace.index(write_posts([{"text": f"We drink Keemun on day {day}."} for day in range(6)], "more.jsonl"))
    return workspace


def test_a_real_rerank_reports_the_member_that_new_text_brought(cli, workspace, tmp_path):
    (tmp_path / "notes.txt").write_text("We sell teas such as Assam, Sencha and Keemun.\n")
    cli("harvest", "teas", "--from", "notes.txt")
    # The edited file is a new document, but its old names are not new.
    (tmp_path / "notes.txt").write_text(
        "We sell teas such as Assam, Sencha and Keemun.\n\nTeas such as Nilgiri sell.\n"
    )
    cli("index", "notes.txt")
    before = cli("show", "teas", "--only", "new")
    assert before.out == "" and "`harvester rerank`" in before.err
    assert "New in the documents: Nilgiri." in cli("rerank", "teas").err
    assert "New in" not in cli("rerank", "teas").err
    assert cli("export", "teas", "--only", "new").out == "Nilgiri\n"
    assert [row.name for row in workspace["teas"].rows(only="new").rows] == ["Nilgiri"]
    _, row = cli("show", "teas", "--only", "new").out.splitlines()
    assert "Nilgiri" in row and "run 2 (" in row and row.endswith("notes.txt")
    (seen,) = json.loads(cli("show", "teas", "--only", "new", "--json").out)["first_seen"]
    assert seen["mention"]["text"] == "Teas such as Nilgiri sell."
    assert [len(workspace.new_members("teas", since)) for since in (1, "2", "2001-01-01", "2999-01-01")] == [4, 1, 4, 0]
    for since in (3, "soon"):
        with pytest.raises(UsageError):
            workspace.new_members("teas", since)


def test_a_new_name_below_the_cut_is_pointed_out(cli, grown, finds):
    finds([*NAMES, "Keemun"], 290)
    grown.rerank("teas")
    assert "led by Keemun. --since 2 --only unaccepted" in cli("show", "teas", "--only", "new").err
    assert "Keemun" in cli("show", "teas", "--since", 2, "--only", "unaccepted").out
    assert [cli("export", "teas", "--only", "new", *more).out for more in ([], ["--all"])] == ["", "Keemun\n"]


def test_new_names_are_told_from_those_that_crossed_the_cut(grown, finds):
    finds(["Keemun", *NAMES], 292)
    changes = grown.rerank("teas").changes
    assert (changes.new, changes.promoted, changes.vanished) == (("Keemun",), (NAMES[290],), ())


@pytest.mark.parametrize("cut", [None, 0.7105])
def test_a_little_more_text_drops_only_the_least_likely_few(grown, finds, cut):
    grown["teas"].cut(cut)
    finds([*NAMES[:100], *NAMES[290:], *(f"Junk{n}x" for n in range(180)), *NAMES[100:280]], 100)
    result = grown.rerank("teas")
    assert result.changes.vanished == tuple(NAMES[288:290])
    assert set(result.history.kept) == set(NAMES[100:288])
    assert "--fresh" in grown.why("teas", NAMES[285]).reason
    assert grown.rerank("teas").changes.vanished == ()
    assert len(grown.rerank("teas", fresh=True).changes.vanished) == 188


def test_no_member_is_kept_against_a_mark_new_seeds_or_a_forgotten_source(grown, finds):
    finds(NAMES, 100)
    grown["teas"].mark(NAMES[150], "reject")
    assert NAMES[150] not in {row.name for row in grown.rerank("teas").accepted}
    assert len(grown.harvest("teas", [NAMES[0]]).accepted) == 100
    grown["teas"].restore()
    grown.forget("more.jsonl")
    assert len(grown.rerank("teas").accepted) == 100


def answer_the_queue(workspace, members):
    for row in workspace.queue("teas", 20):
        workspace["teas"].mark(row.name, "accept" if row.name in members else "reject")


@pytest.fixture
def graded(workspace, write_posts, finds):
    """A class of 200 whose confidences fall to nothing, and a function that indexes 2% more documents."""
    workspace.index(write_posts([{"text": f"We drink {name} today."} for name in NAMES]), language="en")
    finds(NAMES, 200, step=0.003)
    workspace.harvest("teas")
    return lambda: workspace.index(write_posts([{"text": f"We drink on day {n}."} for n in range(6)], "more.jsonl"))


@pytest.mark.parametrize("cut", [None, 0.5])
def test_a_list_that_marks_corrected_stays_as_steady_as_any(workspace, graded, finds, cut):
    answer_the_queue(workspace, NAMES[:160])
    workspace["teas"].cut(cut)
    before = workspace.rerank("teas").accepted
    graded()
    finds([*NAMES[100:200], *NAMES[:100], *NAMES[200:]], 200, step=0.003)
    assert len(workspace.rerank("teas").changes.vanished) <= 0.01 * len(before)
    assert workspace.rerank("teas").changes.vanished == ()
    assert len(workspace.rerank("teas", fresh=True).changes.vanished) > 5


def test_new_marks_still_teach_the_rerank_that_follows_new_documents(workspace, graded):
    answer_the_queue(workspace, NAMES[:100])
    graded()
    assert len(workspace.rerank("teas").changes.vanished) > 10


def test_a_member_whose_text_is_gone_is_not_kept(grown, finds, write_posts):
    grown.index(write_posts([{"text": f"We drink {name} today."} for name in NAMES[1:]]))
    finds(NAMES[1:], 289)
    assert grown.rerank("teas").changes.vanished == (NAMES[0],)
