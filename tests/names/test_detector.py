"""The name detector, on sentences that it was not trained on."""

import numpy as np
import pytest

from harvester.names.detector import CERTAIN, KINDS, SHIPPED, Detector, load_detector
from harvester.names.network import Network, spacing_of
from harvester.names.spans import STATES, likely_spans, passage_lattice
from harvester.sequence.lattice import IMPOSSIBLE, Lattice, Posterior
from harvester.text import traits as t
from harvester.text.language import load_language
from harvester.text.vocabulary import tokenise


def read(text, language="en"):
    """Each reading's text, with its probability and kind."""
    tokens = tokenise([text], load_language(language))
    pieces = [
        ("" if bits & t.GLUED else " ") + tokens.spellings[form]
        for form, bits in zip(tokens.forms, tokens.traits, strict=True)
    ]
    return {
        "".join(pieces[start : start + length]).strip(): (probability / CERTAIN, KINDS[kinds.argmax()])
        for start, length, probability, kinds in zip(*load_detector().find(tokens), strict=True)
    }


@pytest.mark.parametrize(
    ("language", "text", "name", "rival"),
    [
        ("en", "Trade Minister Oswin Tarrowby resigned.", "Oswin Tarrowby", "Minister Oswin Tarrowby"),
        ("en", "The shipping company Velmora cut its fleet.", "Velmora", "company Velmora"),
        ("en", "We met Ilse Brandvold and Tomas Quillon.", "Ilse Brandvold", "Ilse Brandvold and Tomas Quillon"),
        ("en", "She studied at the University of Dunmarrow.", "University of Dunmarrow", "Dunmarrow"),
        ("en", "Two patients developed Harlow's disease.", "Harlow's disease", "Harlow"),
        ("en", "2 cups barley flour", "barley flour", "cups barley flour"),
        ("en", "Set QUEUE_DIR before you start.", "QUEUE_DIR", "Set QUEUE_DIR"),
        ("en", "films starring maria velasco", "maria velasco", "starring maria velasco"),
        ("de", "Gestern sprach Bürgermeister Jonas Hallweg in Kiel.", "Jonas Hallweg", "Bürgermeister Jonas Hallweg"),
        ("es", "Ayer visitó la Universidad de Valdemora.", "Universidad de Valdemora", "Valdemora"),
        ("fr", "Ils vendent vers l'Islande et l'Estonie.", "Estonie", "l'Estonie"),
        ("ja", "ミカン、バナナ、メロンなどの果物を売る。", "メロン", "メロンなどの果物"),
        ("zh", "他昨天看了《雨后的山谷》。", "雨后的山谷", "山谷"),
    ],
)
def test_the_whole_name_beats_its_rival(language, text, name, rival):
    found = read(text, language)
    assert found[name][0] > max(0.3, found.get(rival, [0])[0])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("She recorded Nobody Sleeps in the Orchard that winter.", "Nobody Sleeps in the Orchard"),
        ('It opens with "We Were Never There" and ends quietly.', "We Were Never There"),
        ("Pay as you go", "Pay as you go"),
        ("The role needs some budget planning.", "budget planning"),
    ],
)
def test_an_unlikely_name_stays_possible(text, name):
    assert name in read(text)


def test_kinds_are_told_apart():
    found = read("Anna Lindqvist left Norvex Corp. for a village near Lisbon, where she caught malaria.")
    assert [found[name][1] for name in ("Anna Lindqvist", "Lisbon", "Norvex Corp.", "malaria")] == list(KINDS)
    found = read("王小明去年在上海加入了中国建设银行。", "zh")
    assert [found[name][1] for name in ("王小明", "上海", "中国建设银行")] == list(KINDS[:3])


@pytest.mark.parametrize("text", ["", "and so it was", "... !"])
def test_function_words_and_marks_are_no_names(text):
    assert all(probability < 0.1 for probability, _ in read(text).values())


def test_a_passage_is_read_alike_in_any_batch(examples):
    english, draw = load_language(), np.random.default_rng(0)
    passages = [*(examples / "valley" / "newsletter.txt").read_text("utf-8").splitlines(), "Oslo " * 5000, "", "x"]
    passages += ["Paris met Hilton.", "Hilton met Paris.", "paris met hilton.", "Paris met Hilton ."]  # no copies
    shuffled = draw.permutation(passages * 3).tolist()
    tokens = tokenise(shuffled, english)
    together = Detector(Network.load(SHIPPED)).find(tokens)
    alone = {passage: load_detector().find(tokenise([passage], english)) for passage in passages}
    parts = [alone[p]._replace(starts=alone[p].starts + at) for p, at in zip(shuffled, tokens.starts, strict=False)]
    for column, expected in zip(together, zip(*parts, strict=True), strict=True):
        assert np.array_equal(column, np.concatenate(expected))


def test_scores_are_those_of_the_network_applied_to_one_passage_at_a_time(examples):
    network = Network.load(SHIPPED)
    tokens = tokenise((examples / "valley" / "newsletter.txt").read_text("utf-8").splitlines() * 15, load_language())
    codes = network.encode(tokens.spellings, tokens.spelling_traits)
    scores, spacing = network.scores(codes, tokens.forms, tokens.traits), spacing_of(tokens.traits)
    assert scores.shape[1] > 2500  # several blocks

    def layer(rows, weights, bias):
        padded = np.pad(rows, [(len(weights) // 2,) * 2, (0, 0)])
        summed = bias + sum(padded[at : at + len(rows)] @ own for at, own in enumerate(weights))
        return np.rint(np.maximum(summed, 0) * 64) / 64

    for start, end in zip(tokens.starts, tokens.starts[1:] - 1, strict=False):
        hidden = layer(codes[tokens.forms[start:end]] / 64, network.windows, network.spacings[spacing[start:end]])
        for weights, bias in zip(network.layers, network.biases, strict=True):
            hidden += layer(hidden, weights, bias)
        assert np.array_equal(scores[:, start:end].T, hidden @ network.outputs + network.output_biases)


@pytest.mark.parametrize("seed", range(5))
def test_span_probabilities_are_those_of_the_general_lattice(seed):
    draw = np.random.default_rng(seed)
    lengths = draw.integers(1, 9, 6)
    is_break = np.isin(np.arange((lengths + 1).sum()), (lengths + 1).cumsum() - 1)
    scores = draw.normal(0, 2, (len(STATES), len(is_break))).astype(np.float32)
    found = likely_spans(passage_lattice(is_break), scores, is_break, 0.01)

    edges = np.append(0, lengths.cumsum())
    general = Posterior(Lattice(edges), scores.T[~is_break], np.where(STATES.permitted, 0.0, IMPOSSIBLE))
    spans = [
        (a, b)
        for first, n in zip(edges, lengths, strict=False)
        for b in range(first, first + n + 1)
        for a in range(first, b)
    ]
    starts, ends = np.array(spans).T
    exact = general.span_probabilities(starts, ends, STATES.of_spans(starts, ends, 0 * starts), STATES.joins)
    positions = np.flatnonzero(~is_break)
    expected = {(positions[a], b - a): p for (a, b), p in zip(spans, exact, strict=True) if p >= 0.01}
    assert {(start, length): p for start, length, p in zip(*found, strict=True)} == pytest.approx(expected, abs=1e-5)


def test_what_was_read_before_changes_nothing():
    """Python stores "i1" and this Korean letter as the same two bytes, and gives them the same `hash`."""
    earlier, tokens = (tokenise([text], load_language()) for text in ("i1", "\u3169"))
    fresh, used = (Detector(Network.load(SHIPPED)) for _ in range(2))
    used.find(earlier)
    assert all(map(np.array_equal, used.find(tokens), fresh.find(tokens)))
