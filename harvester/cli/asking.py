"""Commands that go from a list to a table, and answer questions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.exporting import destination
from harvester.cli.output import count_of, heading, line, print_json, print_quote, print_table, say, say_progress
from harvester.facts.results import Fact, FactTable, Value
from harvester.model.errors import UsageError
from harvester.workspace import DEFAULT_FOLDER, Workspace

_RIVAL = 0.05  # a conflicting value is shown in its cell from this confidence


def facts(
    class_name: o.Class,
    attributes: Annotated[
        list[str] | None, Option("--attribute", "-a", metavar="NAME", help="Fill this column, and discover none.")
    ] = None,
    count: Annotated[int, Option("--count", "-n", metavar="N", help="How many attributes to discover.")] = 10,
    to: Annotated[
        str | None, Option("--to", metavar="CLASS", help="Fill relations, whose values are members of this class.")
    ] = None,
    pairs: Annotated[
        list[str] | None,
        Option("--pair", metavar="PAIR", help="Fill the relation that two or more of these show: 'Member: Value'."),
    ] = None,
    model: Annotated[
        Path | None, Option("--model", metavar="FILE", help="With --to, add the relations that this model reads.")
    ] = None,
    long: Annotated[bool, Option("--long", help="A row for each value, with its confidence and evidence.")] = False,
    wide: Annotated[bool, Option("--wide", help="A row for each member, with its likeliest values alone.")] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write CSV or TSV, with the rows of --long unless --wide."),
    ] = None,
    force: o.Force = False,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Discover a class's attributes, and fill them in for its members.

    A cell is blank unless the documents state a value of the attribute's type. Where they conflict, it shows each value
    with its confidence.

    Examples:
      harvester facts teas
      harvester facts teas -a origin -a "brewing time" --long
      harvester facts teas --wide -o teas-facts.csv
      harvester facts teas --to countries
    """
    if long and wide:
        raise UsageError("A table is either --long or --wide. Give one of them.")
    opened = Workspace(workspace)
    table = opened.facts(class_name, attributes or (), count=count, to=to, pairs=pairs or None, model=model)
    names = [attribute.name for attribute in table.attributes]
    if output:
        written = opened.export_facts(table, destination(output), wide=wide, force=force)
        say_progress(f"Exported {count_of(written, 'member' if wide else 'value')} to {output}.")
    elif as_json:
        print_json({"attributes": table.attributes, "cells": table.cells})
    elif long:
        print_table(Fact._fields, (fact._replace(confidence=round(fact.confidence, 2)) for fact in table.facts()))
    else:
        print_table(["member", *names], table.rows() if wide else _with_rivals(table))
    if not table.members:
        say("The class has no accepted member. Accept some with `harvester mark`.", "yellow")
    elif not names and to:
        say(f"Nothing that recurs relates the members to those of {to}. Show a relation with --pair.", "yellow")
    elif not names:
        say("No two members share a heading, infobox label, phrase or query. Name an attribute with -a.", "yellow")
    elif empty := [name for name in names if not any(name in row for row in table.cells.values())]:
        say(f"No values were found for: {', '.join(empty)}.", "yellow")


def _with_rivals(table: FactTable) -> Iterator[list[str]]:
    for member, *texts in table.rows():
        cells = zip(table.attributes, texts, strict=True)
        yield [member, *(text if each.several else _cell(table[member, each.name]) for each, text in cells)]


def _cell(values: list[Value]) -> str:
    shown = [value for rank, value in enumerate(values) if rank == 0 or value.confidence >= _RIVAL]
    if len(shown) == 1 and shown[0].confidence >= 0.5:
        return shown[0].text
    return " | ".join(f"{value.text} ({value.confidence:.2f})" for value in shown)


def relate(
    pairs: Annotated[list[str], Argument(metavar="PAIR...", help="Two or more, each as 'Subject: Value'.")],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="What the value is of its subject; inferred unless given.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Add the pairs that were not accepted.")] = False,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Find more pairs that are related as a few given ones are.

    Examples:
      harvester relate "Assam: India" "Sencha: Japan" "Longjing: China"
      harvester relate "Assam: India" "Sencha: Japan" --name origin --all
    """
    relation = Workspace(workspace).relate(pairs, name)
    shown = relation.pairs if everything else relation.accepted
    if as_json:
        print_json(replace(relation, pairs=shown))
    else:
        print_table(
            ("subject", relation.name or "value", "confidence", "accepted", "evidence", "source"),
            (
                (
                    p.subject,
                    p.value,
                    f"{p.confidence:.2f}",
                    "yes" * p.accepted,
                    p.evidence[0].text,
                    p.evidence[0].source,
                )
                for p in shown
            ),
        )
    for note in relation.notes:
        say(note, "yellow")


def ask(
    question: Annotated[list[str], Argument(metavar="QUESTION", help="In English.")],
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Answer a question from the indexed documents, with a quotation for each answer.

    It may ask for a list, a fact or a definition, or join several such questions.

    Examples:
      harvester ask "Which teas grow in Kenya?"
      harvester ask "Who founded the estate, and when was she born?"
      harvester ask "What is oolong?" --json
    """
    replies = Workspace(workspace).ask(" ".join(question))
    if as_json:
        print_json(replies)
        return
    for reply in replies:
        if len(replies) > 1:
            heading(reply.question)
        _print_answers(reply.answers)
        if reply.reason:
            line(f"I cannot tell. {reply.reason} I can look up a list, a fact or a definition.", "yellow")
        elif not reply.answers:
            line("I don't know." + " The nearest guess:" * bool(reply.guesses), "yellow")
            _print_answers(reply.guesses[:1])


def _print_answers(values: Iterable[Value]) -> None:
    for value in values:
        line(f"{value.text} ({value.confidence:.2f})", "bold")
        print_quote(value.evidence[0])
