"""The commands, the manual and the exports."""

import json
import re
import shlex
import shutil

import pandas as pd
import pytest


@pytest.fixture
def lights(workspace, store, examples):
    workspace.index(examples / "lighthouses")
    store(["Gannet Head", "Corrin Point", "Widow Rock", "Maiden Stack"], accepted=3, name="lighthouses")
    return workspace


def test_the_manual_runs(cli, examples, tmp_path, capsys):
    shutil.copytree(examples / "lighthouses", tmp_path / "examples/lighthouses")
    text = (examples.parent / "docs/facts.md").read_text("utf-8")
    shell, python = (re.search(rf"^```{kind}\n(.*?)^```", text, re.M | re.S)[1] for kind in ("sh", "python"))
    printed = [cli(*shlex.split(line, comments=True)[1:]) for line in shell.splitlines()]
    assert {each.status for each in printed} == {0}
    assert "Puffin Ledge\tBrannock" in printed[-3].out and "When was Gannet Head rebuilt?\n1931" in printed[-1].out
    exec(python, {})
    assert "Rosa Quill" in capsys.readouterr().out
    islands, *related = re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)[1].splitlines()
    cli(*shlex.split(islands)[1:])
    assert all("Puffin Ledge\tBrannock" in cli(*shlex.split(line, comments=True)[1:]).out for line in related)


def test_the_table_shows_accepted_members_and_conflicts(cli, lights):
    printed = cli("facts", "lighthouses", "-a", "height", "-a", "colour")
    header, gannet, *others = printed.out.splitlines()
    assert (header, others) == ("member\theight\tcolour", ["Corrin Point\t21 m\t", "Widow Rock\t29 m\t"])
    assert re.fullmatch(r"Gannet Head\t34 m \(0\.\d\d\) \| 31 m \(0\.\d\d\)\t", gannet)
    assert "No values were found for: colour." in printed.err
    cells = json.loads(cli("facts", "lighthouses", "--json").out)["cells"]
    assert cells["Widow Rock"]["keeper"][0]["evidence"][0]["source"].endswith("pilot-notes.txt")


def test_a_formula_stays_text_in_the_csv(cli, workspace, store, html_table):
    workspace.index_texts([html_table(["Tea", "Grade"], ["Assam", "=A1+B1"], ["Sencha", "Fine"])])
    store(["Assam", "Sencha"])
    assert cli("facts", "teas", "-o", "teas.csv").status == 0
    assert pd.read_csv("teas.csv")["value"].tolist() == ["'=A1+B1", "Fine"]
    assert cli("facts", "teas", "-o", "teas.tsv").status == 0
    assert pd.read_csv("teas.tsv", sep="\t").equals(pd.read_csv("teas.csv"))
    assert cli("facts", "teas", "-o", "teas.xlsx").status == 2


def test_the_wide_export_has_a_row_for_each_member(cli, workspace, store, html_table):
    workspace.index_texts([html_table(["Tea", "Grade", "Origin"], ["Assam", "=A1", "India"], ["Sencha", "Fine", ""])])
    store(["Assam", "Sencha", "Oolong"])
    for _ in range(2):  # it replaces its own earlier output
        assert cli("facts", "teas", "-a", "grade", "-a", "origin", "-a", "@x", "--wide", "-o", "teas.csv").status == 0
    assert pd.read_csv("teas.csv", keep_default_na=False).to_dict("list") == {
        "member": ["Assam", "Sencha", "Oolong"],
        "grade": ["'=A1", "Fine", ""],
        "origin": ["India", "", ""],
        "'@x": ["", "", ""],
    }


def test_relations_to_another_class(cli, lights, store):
    store(["Skarra", "Ulsta", "Oban"], name="islands")
    printed = cli("facts", "lighthouses", "--to", "islands")
    assert printed.out == "member\tisland\nGannet Head\tSkarra\nCorrin Point\t\nWidow Rock\tUlsta\n"


def test_a_list_question_follows_the_marks_of_a_saved_class(cli, lights):
    cli("mark", "lighthouses", "Widow Rock", "--reject")
    [reply] = json.loads(cli("ask", "Which lighthouses sound a foghorn?", "--json").out)
    assert [value["text"] for value in reply["answers"]] == ["Gannet Head"]


def test_not_knowing_is_no_failure(cli, lights):
    printed = cli("ask", "Who", "painted", "Zorblat?")
    assert (printed.status, printed.out) == (0, "I don't know.\n")
    assert cli("ask", "Why was Gannet Head rebuilt?").out.startswith("I cannot tell. It asks for an explanation.")


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (["facts", "piers"], 1, "piers"),
        (["facts", "lighthouses", "-n", "0"], 2, "from 1 to 100"),
        (["facts", "lighthouses", "--long", "--wide"], 2, "either"),
        (["facts", "lighthouses", "--to", "piers"], 1, "piers"),
        (["facts", "lighthouses", "--to", "lighthouses", "--model", "absent.npz"], 1, "absent.npz"),
        (["relate", "Gannet Head", "Skarra"], 2, "one colon"),
        (["ask", "Who?", "-w", "elsewhere"], 1, "harvester index"),
    ],
)
def test_mistakes_are_explained(cli, lights, arguments, status, advice):
    printed = cli(*arguments)
    assert printed.status == status and advice in printed.err
