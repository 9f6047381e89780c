"""The manual's commands and code run as they are written."""

import re
import shlex
import shutil
from importlib import import_module
from itertools import chain
from pathlib import Path

import pytest

import harvester
from harvester.cli.app import COMMANDS
from harvester.cli.reference import reference
from harvester.exporters import FORMATS


@pytest.fixture
def blocks(examples, tmp_path):
    """A page's code blocks in one language, to be run beside a copy of the examples."""
    shutil.copytree(examples, tmp_path / "examples")

    def read(page, language):
        text = (examples.parent / page).read_text("utf-8")
        found = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
        assert found
        return found

    return read


def test_the_command_reference_is_current(examples):
    stored = (examples.parent / "docs/commands.md").read_text("utf-8")
    assert stored == reference(), "Run: python -m harvester.cli.reference > docs/commands.md"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_examples_that_use_its_own_options(cli, command):
    options, _, examples = cli(command, "--help").out.partition("Examples:")
    assert f"harvester {command}" in examples
    assert set(re.findall(r" (--?[a-z-]+)", examples)) <= set(re.findall(r" (--?[a-z-]+)", options))


def test_the_tutorial_runs(cli, blocks, tmp_path):
    for line in "".join(blocks("docs/tutorial.md", "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert (program, cli(*arguments).status) == ("harvester", 0), line
    assert "Greywether" in (tmp_path / "cheeses.csv").read_text("utf-8")


def test_the_python_page_runs(workspace, blocks, capsys):
    exec("".join(blocks("docs/python.md", "python")), {})
    assert "Greywether" in capsys.readouterr().out


def test_every_export_format_is_described(examples):
    text = (examples.parent / "docs/exports.md").read_text("utf-8")
    assert [name for name in FORMATS if f"| `{name}` |" not in text] == []


def test_type_checkers_are_told_of_every_public_name():
    stub = Path(harvester.__file__).with_suffix(".pyi").read_text("utf-8")
    declared = {
        name: getattr(import_module(module), name) for module, name in re.findall(r"from (\S+) import (\w+)", stub)
    }
    assert declared == {name: getattr(harvester, name) for name in harvester.__all__}


def test_every_link_in_the_manual_leads_somewhere(examples):
    def prose(page):
        return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)

    def anchors(page):
        headings = re.findall(r"^#+ (.*)", prose(page), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in chain(*map(examples.parent.glob, ("*.md", "docs/*.md", "examples/*.md", "bench/*/*.md"))):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_command_is_explained_outside_the_reference(examples):
    pages = [page for page in examples.parent.glob("docs/*.md") if page.name != "commands.md"]
    text = "".join(page.read_text("utf-8") for page in pages)
    assert [name for name in COMMANDS if not re.search(rf"(`|harvester ){name}\b", text)] == []


def test_help_shows_arguments_as_they_are_typed(cli):
    printed = cli("merge", "--help").out
    assert printed.startswith("Usage: harvester merge [OPTIONS] CLASS NAME OTHER...\n") and "<str>" not in printed
