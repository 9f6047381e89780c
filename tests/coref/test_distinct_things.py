"""`dedupe --distinct` deletes what it merges, so things that are nearly alike must stay apart."""

import random

import pytest

from harvester.coref.records import resolve_records

SLIPS = [
    ("Potassium chlorate", "Potassium chlorite"),
    ("Sodium hydrogen phosphate", "Sodium hydrogen phosphite"),
    ("Methanol solution", "Ethanol solution"),
    ("Gabriel Marchetti", "Gabriela Marchetti"),
    ("Francis Underwood", "Frances Underwood"),
    ("Peter Anderson", "Peter Andersen"),
    ("Peter William", "Peter Williams"),
    ("Hepatitis A vaccine for adults", "Hepatitis B vaccine for adults"),
]
NUMBERS = [
    ("2.5 ml", "25 ml"),
    (".5 ml", "5 ml"),
    ("2,5 ml", "25 ml"),
    ("1/4 inch", "14 inch"),
    ("-40 degrees", "40 degrees"),
    ("Version 1.2", "Version 2.1"),
    ("Panel 30 x 60", "Panel 60 x 30"),
    ("Stainless steel countersunk wood screws, box of 100", "Stainless steel countersunk wood screws, box of 1,000"),
]
OTHER_WORDS = [
    ("Magnesium sulfate", "Magnesium lauryl sulfate"),
    ("National Society for the Treatment of Hypertension", "National Society for the Treatment of Hypotension"),
    ("Desert Rose", "Dessert Rose"),
]


def clusters(*columns, **options):
    return resolve_records(columns, **options).clusters.tolist()


@pytest.mark.parametrize(("one", "other"), SLIPS + NUMBERS + OTHER_WORDS)
def test_two_names_stay_apart(one, other):
    assert clusters([one, other]) == [0, 1]


@pytest.mark.parametrize(("one", "other"), SLIPS + NUMBERS)
def test_a_common_name_does_not_swallow_a_rare_one(one, other):
    assert clusters([one] * 5 + [other]) == [0] * 5 + [1]
    assert clusters([other] * 5 + [one]) == [0] * 5 + [1]


@pytest.mark.parametrize(("one", "other"), SLIPS + NUMBERS)
def test_a_shared_town_does_not_make_two_records_one(one, other):
    assert clusters([one, other, "Zinc", "Tom Hay"], ["Oslo", "Oslo", "Pune", "Pune"]) == [0, 1, 2, 3]


@pytest.mark.parametrize(("one", "other"), NUMBERS)
def test_different_numbers_stay_apart_in_any_column_at_any_threshold(one, other):
    assert clusters([one, other], threshold=0.01) == [0, 1]
    names, others = ["Warfarin", "Warfarin", "Zinc", "Iron", "Neon"], ["1 ml"] * 3
    if one.count(" ") == 1:
        assert clusters(names, [one, other, *others], threshold=0.01)[:2] == [0, 1]


def test_random_quantities_merge_only_with_themselves():
    draw = random.Random(0)
    amounts = [f"{draw.randrange(1, 300) / draw.choice([1, 10, 100]):g}" for _ in range(300)]
    listed = [f"Lisinopril tablets {amount}{draw.choice(['mg', ' mg', ' MG'])}" for amount in amounts]
    found = clusters(listed)
    assert len(set(zip(found, amounts, strict=True))) == len(set(found)) == len(set(amounts))


def test_a_slip_is_merged_on_further_evidence():
    assert clusters(["Harbour Freight", "Harbour Frieght"]) == [0, 1]
    assert clusters(["Harbour Freight"] * 3 + ["Harbour Frieght"]) == [0] * 4
    assert clusters(["Northern Institute of Technology", "Northern Institute of Technolgy"]) == [0, 0]
    names, phones = ["Sara Lind", "Sarah Lind", "Tom Hay", "Bo Ek"], ["555 0142 77"] * 2 + ["555 0199 10", ""]
    assert clusters(names, phones) == [0, 0, 1, 2]


def test_the_threshold_works_on_a_plain_list():
    listed = ["Harbour Freight", "Harbour Frieght", "General Motors", "GM", "GENERAL MOTORS"]
    assert clusters(listed, threshold=0.4) == [0, 0, 1, 1, 1]
    assert clusters(listed) == [0, 1, 2, 2, 2]
    assert clusters(listed, threshold=0.9) == [0, 1, 2, 3, 2]


def test_a_body_joins_its_one_place():
    assert clusters(["Lorne College", "Lorne College, Varne"]) == [0, 0]
    assert clusters(["Lorne College", "Lorne College, Varne", "Lorne College, Ulsta"]) == [0, 1, 2]
    assert clusters(["Virginia University", "Virginia State University"]) == [0, 1]
