"""A CRF labels the entities on a subject's page, and paths through the graph imply more."""

import pytest

from harvester import SourceError
from harvester.facts.relations import RelationModel, SubjectPage
from harvester.taggers.tagger import SHIPPED

SURNAMES = [
    "Lorne",
    "Tace",
    "Quill",
    "Marsh",
    "Brandt",
    "Harrow",
    "Munro",
    "Ferrier",
    "Velling",
    "Sand",
    "Holt",
    "Rook",
]


def link(name, relation=""):
    return f'<a href="#" relation="{relation}">{name}</a>'


def family(surname, number, *, mentions_cousin=True):
    """Only the graph tells the cousin from the stranger: the words around them are the same."""
    father, aunt = f"Owen {surname}", f"Edda {surname}"
    cousin, stranger = (f"Tam {surname}{ending}" for ending in ("by", "ton")[:: 1 if number % 2 else -1])
    met = sorted([link(cousin, "cousin")] * mentions_cousin + [link(stranger)])
    texts = {
        f"Ada {surname}": [f"Her father was {link(father, 'father')}.", *(f"She often met {each}." for each in met)],
        father: [f"His sister was {link(aunt, 'sister')}."],
        aunt: [f"She had a son, {link(cousin, 'son')}."],
    }
    return [
        SubjectPage.from_html("<p>" + "<p>".join(parts), subject, "family.html") for subject, parts in texts.items()
    ]


@pytest.fixture(scope="module")
def training():
    return [page for number, surname in enumerate(SURNAMES) for page in family(surname, number)]


@pytest.fixture(scope="module")
def model(training):
    return RelationModel.train(training)


def cousin_confidence(model, number):
    found = {
        s.value: s.confidence for s in model.extract(family("Wick", number)) if s.relation == "cousin" and s.evidence
    }
    right, wrong = ("Tam Wickby", "Tam Wickton")[:: 1 if number % 2 else -1]
    return found.get(right, 0) - found.get(wrong, 0)


def test_paths_decide_what_words_cannot(model, training):
    plain = RelationModel.train(training, paths=False)
    assert min(cousin_confidence(model, number) for number in (0, 1)) > 0.4
    assert min(cousin_confidence(plain, number) for number in (0, 1)) < 0.1


def test_an_inferred_fact_is_marked_and_shows_its_path(model):
    found = model.extract(family("Wick", 1, mentions_cousin=False))
    [cousin] = [s for s in found if (s.subject, s.value) == ("Ada Wick", "Tam Wickby")]
    assert (cousin.relation, cousin.inferred, cousin.evidence) == ("cousin", True, None)
    assert [edge.relation for edge in cousin.path] == ["father", "sister", "son"]
    assert cousin.confidence <= min(edge.confidence for edge in cousin.path)


def test_plain_text_is_read_through_the_entity_tagger(model):
    [found] = model.extract([SubjectPage.from_text("Nell Gray", "Her father\nwas Peter Gray.", "nell.txt")])
    quote = found.evidence
    assert (found.relation, found.inferred, quote.text[quote.start : quote.end]) == ("father", False, "Peter Gray")
    assert model.extract([SubjectPage.from_text("Nell Gray", "")]) == []


def test_a_saved_model_gives_the_same_statements(model, tmp_path):
    model.save(tmp_path / "kin.npz")
    pages = family("Wick", 0)
    before, after = (
        {(s.subject, s.relation, s.value) for s in m.extract(pages)}
        for m in (model, RelationModel.load(tmp_path / "kin.npz"))
    )
    assert before == after


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_page_is_read_as_it_was_saved(tmp_path, encoding):
    markup = (
        "<title>Zoé</title>\r\n<p>Née à <a> </a><a title='Évry, France' relation=home><b> Évry</b></a>,\r\nvoilà.</p>"
    )
    (tmp_path / "page.html").write_bytes(markup.encode(encoding))
    page = SubjectPage.read(tmp_path / "page.html")
    [(text, [entity])] = page.paragraphs
    assert (page.subject, text[entity.start : entity.end], *entity[2:]) == ("Zoé", "Évry", "Évry, France", "home")


def test_bad_input_is_explained(tmp_path):
    with pytest.raises(SourceError, match="does not name its subject"):
        SubjectPage.from_html("<p>No title.</p>")
    with pytest.raises(SourceError, match="not a file"):
        SubjectPage.read(tmp_path)
    with pytest.raises(SourceError, match="label 0 relations"):
        RelationModel.train([SubjectPage.from_html(link("Tam"), "Ada")])
    with pytest.raises(SourceError, match="not a relation model"):
        RelationModel.load(SHIPPED["entities"])
