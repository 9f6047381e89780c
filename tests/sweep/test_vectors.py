import random

import numpy as np
import pytest

from harvester.vectors import load_vectors
from harvester.vectors.class_nouns import english_noun
from harvester.vectors.pieces import PieceTrie


@pytest.mark.parametrize(
    "words", [("violin", "Cello", "river"), ("Montag", "Freitag", "Hamburg"), ("北京", "上海", "电影")]
)
def test_words_of_one_kind_are_nearer_than_words_of_two(words):
    word, kindred, other = load_vectors().embed(words)
    assert word @ kindred > word @ other + 0.2


def test_a_vector_depends_on_its_own_text_alone():
    draw = random.Random(1)
    texts = ["".join(draw.choices("abcé Ñ_-\n\t河川9\ud800😀", k=draw.randrange(12))) for _ in range(200)]
    vectors = load_vectors()
    together = vectors.embed(texts)
    assert np.allclose(together, np.vstack([vectors.embed([text]) for text in texts]), atol=1e-6)
    assert set(np.linalg.norm(together, axis=1).round(3)) == {0, 1}


def test_the_longest_piece_wins_and_unknown_characters_are_passed_over():
    pieces = ["oat", "oatcake", "##cake", "##s", "s", "-"]
    owners, found = PieceTrie.of(pieces).split(["Oatcakes", "", "oat-s ?oats"])
    assert owners.tolist() == [0, 0, 2, 2, 2, 2, 2]
    assert [pieces[piece] for piece in found] == ["oatcake", "##s", "oat", "-", "s", "oat", "##s"]


@pytest.mark.parametrize(
    ("word", "noun"),
    [("Krankheiten", "disease"), ("ciudades", "city"), ("BEDRIJVEN", "company"), ("Zxqvbn", None), ("", None)],
)
def test_the_noun_of_a_class_is_put_into_english(word, noun):
    assert english_noun(word) == noun
