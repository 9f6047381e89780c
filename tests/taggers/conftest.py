"""Made-up text for the taggers to learn from."""

import random

import pytest

from harvester.sequence.lattice import Lattice, Posterior, restrict
from harvester.sequence.states import Span
from harvester.taggers.text import Block

SYLLABLES = ["ka", "lo", "mir", "ven", "tu", "sa", "dor", "pel", "ni", "gar", "bo", "rel", "fen", "zi"]


def invent(draw):
    return "".join(draw.choices(SYLLABLES, k=3)).title()


@pytest.fixture(scope="session")
def sentences():
    """People and places that only their context tells apart. Each seed gives other names."""

    def make(count, seed=0):
        draw, blocks = random.Random(seed), []
        for number in range(count):
            person = [invent(draw) for _ in range(draw.randint(1, 2))]
            tokens = ["Yesterday", "doctor", *person, draw.choice(["flew", "walked"]), "to", invent(draw), "."]
            spans = [Span(2, 2 + len(person), "PER"), Span(len(tokens) - 2, len(tokens) - 1, "LOC")]
            blocks.append(Block(tokens, spans, document=number))
        return blocks

    return make


@pytest.fixture(scope="session")
def references():
    def make(count, seed=0):
        draw = random.Random(seed)
        return [
            f"<author> {draw.choice('ABC')}. {invent(draw)}. </author> <title> On the {invent(draw).lower()} of "
            f"{invent(draw).lower()}. </title> <date> {draw.randint(1950, 2020)}. </date>"
            for _ in range(count)
        ]

    return make


@pytest.fixture(scope="session")
def stock_report():
    return """\
The mill had a good year, and the board thanks everyone who worked
through the wet harvest to bring the grain in on time.

Grain Bought and Milled, by Kind: 2030-2031
-----------------------------------------------------------
Kind                Bought         Milled          Stored
-----------------------------------------------------------
Spelt                1,204          1,100             104
Emmer 1/               310            290              20
Black oats              88             80               8
Einkorn                 45             41               4
-----------------------------------------------------------
1/ Includes seed corn.

Next year the mill will open on Sundays, if the river allows it and
enough people can be found to work the sluice.
"""


@pytest.fixture(scope="session")
def log_likelihood():
    def of_labels(chain, seen, allowed):
        labelled = Posterior(Lattice(seen.starts), restrict(chain.scores(seen), allowed), chain.transitions)
        return labelled.log_total - chain.posterior(seen).log_total

    return of_labels
