"""The recipes run as they are written, and give what they promise."""

import re
import shlex
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def cook(cli, examples, tmp_path):
    """Runs the blocks under a heading. Returns the variables of its Python, and its other blocks by language."""
    shutil.copytree(examples, tmp_path / "examples")

    def run(heading):
        recipe = (examples.parent / "docs/recipes.md").read_text("utf-8").split(f"## {heading}")[1].split("\n## ")[0]
        made = {}
        for language, code in re.findall(r"^```(\w+)\n(.*?)^```", recipe, re.M | re.S):
            if language == "sh":
                assert {cli(*shlex.split(line)[1:]).status for line in code.splitlines()} == {0}
            elif language == "python":
                exec(code, made)
            else:
                made[language] = code
        return made

    return run


def test_a_gazetteer_and_a_tagger_for_spacy(cook, capsys):
    nlp = cook("A gazetteer")["nlp"]
    assert "[('Tarn Blue', 'CHEESES')]" in capsys.readouterr().out
    with nlp.select_pipes(enable="ner"):
        assert "Quarrendon" in [entity.text for entity in nlp("They sell cheeses such as Pellam and Quarrendon.").ents]


def test_a_glossary_from_a_manual(cook):
    cook("A glossary")
    entries = Path("glossary.md").read_text("utf-8").splitlines()
    assert len(entries) == 4
    assert entries[2] == "- **soak_time**: How long the peak is held, in minutes."


def test_a_weekly_count_of_mentions(cook):
    promised = cook("A weekly count")["csv"]
    assert sorted(Path("weekly.csv").read_text("utf-8").splitlines()) == sorted(promised.splitlines())
    assert [line.split(",")[0] for line in Path("new-cheeses.csv").read_text("utf-8").splitlines()] == [
        "name",
        '"Marlpit"',
    ]
