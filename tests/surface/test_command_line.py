"""The commands: what they print, where, and with which exit status."""

import json
import os
import subprocess
import sys

import pytest

from harvester.model.harvest import Completeness, Pattern, RelatedClass

COMMAND = [sys.executable, "-m", "harvester"]
TEAS = ["Assam", "Earl Grey|Earl Gray", "Sencha", "biscuits"]


def column(printed, heading):
    header, *rows = (line.split("\t") for line in printed.out.split("\n\n")[0].splitlines())
    return [row[header.index(heading)] for row in rows]


def test_show_prints_rows_and_what_was_learned(store, cli):
    store(
        TEAS,
        3,
        inferred_name="brews",
        subclasses=[RelatedClass("green teas", ("Sencha",))],
        rivals=[RelatedClass("snacks", ("biscuits",))],
        patterns=[Pattern("templates", "buy _", 0.9, 3)],
        completeness=Completeness(2, 1, 5),
        notes=["One seed is odd."],
    )
    printed = cli("show", "teas")
    assert column(printed, "member") == ["yes", "yes", "yes", "no"]
    assert column(printed, "volume") == ["0", "1", "2", "3"]
    for text in "brews", "└─ green teas: Sencha", "snacks: biscuits", "buy _", "likely 1 to 5", "One seed is odd.":
        assert text in printed.out
    assert column(cli("show", "teas", "-n", 2, "--page", 2), "name") == ["Sencha", "biscuits"]
    assert column(cli("show", "teas", "--only", "accepted", "--search", "gray"), "name") == ["Earl Grey"]
    store(TEAS)
    assert "too thin" in cli("show", "teas").out


def test_each_correction_shows_in_the_next_export(store, cli, tmp_path):
    store(TEAS, 3, patterns=[Pattern("templates", "buy _", 0.9, 3)])
    (tmp_path / "more.txt").write_text("Keemun\n")
    for arguments, expected in [
        (["mark", "teas", "sencha", "--reject"], "Assam,Earl Grey"),
        (["mark", "teas", "--file", "more.txt", "--accept"], "Assam,Earl Grey,Keemun"),
        (["split", "teas", "Earl Gray"], "Assam,Earl Grey,Earl Gray,Keemun"),
        (["merge", "teas", "Earl Gray", "Earl Grey"], "Assam,Earl Gray,Keemun"),
        (["rename", "teas", "Assam", "Assam Black"], "Assam Black,Earl Gray,Keemun"),
        (["cut", "teas", "0.7"], "Assam Black,Keemun"),
        (["undo", "teas"], "Assam Black,Earl Gray,Keemun"),
    ]:
        assert cli(*arguments).status == 0
        assert ",".join(cli("export", "teas").out.splitlines()) == expected
    cli("mute", "teas", "buy _")
    assert column(cli("show", "teas", "--patterns"), "state") == ["muted"]
    assert cli("drop", "teas").status == 2
    assert (cli("drop", "teas", "--force").status, cli("show", "teas").status) == (0, 1)


def test_marking_a_misspelt_name_offers_the_right_one(store, cli):
    store(TEAS)
    assert "Did you mean 'Sencha'?" in cli("mark", "teas", "Senca", "--reject").err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["index"], 2, "Nothing to index"),
        (["index", "missing"], 1, "no file or folder 'missing'"),
        (["index", "empty"], 1, "Found nothing to read in empty"),
        (["index", "-"], 1, "Found nothing to read in stdin"),
        (["index", "https://example.org"], 2, "harvester crawl"),
        (["index", "empty", "--language", "xx"], 2, "Choose from"),
        (["harvest"], 2, "Nothing to harvest"),
        (["harvest", "teas"], 1, "harvester index SOURCE"),
        (["harvest", "green", "teas"], 2, "needs quotes: 'green teas'"),
        (["harvest", "missing.toml"], 1, "missing.toml cannot be read"),
        (["harvest", "--seed-file", "missing.csv"], 1, "missing.csv"),
        (["harvest", "teas", "--exclusive"], 2, "two or more classes"),
        (["harvest", "teas", "--rounds", "0"], 2, "1 or more"),
        (["show", "tees"], 1, "no class 'tees'. Did you mean 'teas'?"),
        (["show", "teas", "-w", "nowhere"], 1, "Run `harvester harvest` first"),
        (["show", "teas", "--page", "0"], 2, "--page"),
        (["mark", "teas", "Assam"], 2, "exactly one of"),
        (["mark", "teas", "--accept"], 2, "at least one name"),
        (["cut", "teas", "high"], 2, "such as 0.8"),
        (["export", "teas", "-o", "no/folder.txt"], 1, "its folder exists"),
        (["export", "teas", "-o", "empty"], 1, "Is a directory"),
        (["evaluate", "teas", "missing.txt"], 1, "missing.txt"),
    ],
)
def test_bad_input_gets_one_message_and_the_right_status(store, cli, tmp_path, arguments, status, message):
    store(TEAS)
    (tmp_path / "empty").mkdir()
    printed = cli(*arguments)
    assert (printed.status, printed.out) == (status, "")
    assert message in printed.err


def test_index_reads_standard_input_and_names_what_it_skips(cli, tmp_path):
    records = b'{"title": "Not this one", "body": "Teas such as Assam and Sencha sell well."}\n'
    assert "1 document" in cli("index", "-", "--name", "posts", "--text-field", "body", stdin=records).out
    (tmp_path / "good.txt").write_text("Some words.")
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4 cut short")
    printed = cli("index", "good.txt", "bad.pdf", "--workers", 1)
    assert "1 skipped" in printed.out
    assert "bad.pdf" in printed.err
    assert "Assam" in column(cli("harvest", "teas"), "name")
    cli("forget", "posts", "bad.pdf")
    assert [source["path"] for source in json.loads(cli("status", "--json").out)["sources"]] == [
        str(tmp_path / "good.txt")
    ]


def test_seeds_and_negatives_come_from_files(valley, cli, tmp_path):
    (tmp_path / "yes.csv").write_text("maker;product\nMossgill;Tarn Blue\nOrrinford;Wexcombe\n")
    (tmp_path / "no.csv").write_text("maker;product\nBrackwater;Pellam\n")
    printed = cli("harvest", "--seed-file", "yes.csv", "--not-file", "no.csv", "--column", "product", "--json")
    result = json.loads(printed.out)
    assert (result["spec"]["seeds"], result["spec"]["negatives"]) == (["Tarn Blue", "Wexcombe"], ["Pellam"])
    assert "Pellam" not in cli("export", result["name"]).out.splitlines()


def test_an_unseen_seed_is_reported_and_a_rerun_says_what_changed(valley, cli):
    printed = cli("harvest", "cheeses", "-s", "Tarn Blue", "-s", "Wexcombe", "-s", "Atlantis")
    assert (printed.status, "Atlantis" in printed.err) == (0, True)
    again = cli("harvest", "cheeses", "-s", "Tarn Blue", "-s", "Wexcombe", "--not", "Pellam")
    assert "Pellam" in next(line for line in again.err.splitlines() if line.startswith("Vanished"))


def test_every_table_has_a_json_form(valley, cli, examples):
    def run(*arguments):
        return json.loads(cli(*arguments, "--json").out)

    assert run("index", examples / "valley")["files_unchanged"] == 8
    both = run("harvest", examples / "cheeses.toml", examples / "ciders.toml")
    assert [result["name"] for result in both] == ["cheeses", "ciders"]
    assert run("show", "cheeses", "-n", 2)["candidates"] == both[0]["candidates"][:2]
    assert run("rerank", "cheeses")["changes"] == {"appeared": [], "vanished": [], "moved": [], "new": []}
    assert run("why", "cheeses", "Pellam")["row"]["scores"]
    assert len(run("queue", "cheeses", "-n", 2)) == 2
    assert run("audit", "cheeses", examples / "old-list.txt")[0]["support"] == "supported"
    assert run("evaluate", "cheeses", examples / "all-cheeses.txt")["pearson"] is None
    assert [session["class_name"] for session in run("status")["sessions"]] == ["cheeses", "ciders", "cheeses"]


def test_output_does_not_depend_on_the_hash_seed_or_the_order_of_seeds(valley):
    def run(hash_seed, *seeds):
        arguments = [*COMMAND, "harvest", "cheeses", "--no-save", "-n", "0", *(f"--seed={seed}" for seed in seeds)]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.run(arguments, env=environment, capture_output=True, check=True).stdout

    assert run("1", "Pellam", "Tarn Blue") == run("2", "Tarn Blue", "Pellam") != b""


def test_reading_commands_load_no_numerical_library(store):
    store(TEAS)
    script = """
import sys
from harvester.cli.app import run
from harvester.exporters import FORMATS
exports = [["export", "teas", "-f", name] for name in FORMATS if name not in ("conll", "graphml")]
for arguments in ["--help"], ["show", "teas"], ["why", "teas", "Assam"], ["undo", "-h"], *exports:
    assert run(arguments) == 0, arguments
assert not {"numpy", "scipy", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)


def test_a_closed_pipe_ends_quietly(store):
    store([f"tea {number}" for number in range(1000)])
    arguments = [*COMMAND, "export", "teas", "-f", "jsonl"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_shell_completes_class_names(store):
    store(TEAS)
    asking = {"_HARVESTER_COMPLETE": "complete_bash", "COMP_WORDS": "harvester show t", "COMP_CWORD": "2"}
    assert subprocess.run(COMMAND, env=os.environ | asking, capture_output=True, text=True).stdout.split() == ["teas"]


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_styles_unless_no_color_and_never_the_corpus_s_own(store, no_color):
    pty = pytest.importorskip("pty")
    store(["[red]Assam\x1b[2J"])
    screen, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([*COMMAND, "show", "teas"], stdout=terminal, stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
    assert b"[red]Assam [2J" in shown
    assert (b"\x1b[" in shown) == (not no_color)
