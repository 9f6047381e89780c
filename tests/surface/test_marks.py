"""A mark is about one thing, and only the user changes it."""

import random
import shutil
from itertools import product

import pytest

from harvester import HarvesterError, Workspace, WorkspaceError

SEEDS = ["Tarn Blue", "Wexcombe"]


def marks(stored):
    return {row.id: (row.name, row.mark) for row in stored.rows(only="marked").rows}


def table(stored):
    return {row.spellings: row.mark for row in stored.rows().rows}


def test_a_mark_does_not_spread_to_an_alias_that_becomes_a_row(store):
    coins = store(["Orlish crown|Orlish"])
    coins.mark("Orlish crown", "accept")
    store(["Orlish", "Orlish crown"])
    assert table(coins) == {("Orlish",): None, ("Orlish crown",): "accept"}


def test_a_marked_row_keeps_its_name_and_id_when_a_harvest_prefers_another(store):
    coins = store(["Orlish", "Orlish crown"])
    before = coins.mark("Orlish crown", "accept")[0]
    after = store(["Orlish|Orlish crown"]).find("Orlish crown")
    assert (after.name, after.id, after.mark) == (before.name, before.id, "accept")


@pytest.mark.parametrize("merged", ["Orlish crown|Orlish money", "Orlish money|Orlish crown"])
@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_marked_rows_stay_apart_when_a_harvest_merges_them(store, merged, verdict):
    coins = store(["Orlish crown", "Orlish money"])
    coins.mark("Orlish crown", "accept")
    coins.mark("Orlish money", verdict)
    before = marks(coins)
    assert marks(store([merged])) == before
    assert [quote.text for quote in coins.evidence("Orlish money")] == ["We like Orlish money."]


def test_a_rejected_row_swallows_no_member_and_lets_no_alias_back_in(store):
    coins = store(["Orlish crown", "Orlish money|OM"])
    coins.mark("Orlish money", "reject")
    store(["Orlish money|Orlish crown", "OM"])
    assert table(coins) == {("Orlish crown",): None, ("Orlish money", "OM"): "reject"}
    assert coins.find("Orlish crown").accepted


def test_a_name_is_marked_in_either_number_but_a_look_alike_is_another_name(store):
    foods = store(["oatcake", "William", "Acme 1.5"])
    foods.mark(["oatcakes", "Williams", "Acme 15"], "reject")
    assert sorted(name for name, _ in marks(foods).values()) == ["Acme 15", "Williams", "oatcake"]


def test_the_engine_agrees_on_what_one_name_is(valley):
    valley.harvest("cheeses", SEEDS)
    valley["cheeses"].mark("oatcakes", "accept")
    valley["cheeses"].mark("Pellams", "reject")
    members = [row.name for row in valley.rerank("cheeses").accepted]
    assert (sum("oatcake" in name for name in members), "Pellam" in members) == (1, True)


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        (None, "reject", None),
        ("accept", "reject", "accept"),
        ("reject", "accept", "accept"),
        (None, "accept", "accept"),
    ],
)
def test_merging_with_a_rejected_duplicate_keeps_the_member(store, cli, first, second, merged):
    teas = store(["Longjing", "Dragon Well"])
    for name, verdict in ("Longjing", first), ("Dragon Well", second):
        teas.mark(name, verdict or "clear")
    printed = cli("merge", "teas", "Longjing", "Dragon Well")
    assert ("unlike" in printed.err) == ("reject" in (first, second))
    for stored in teas, store(["Dragon Well", "Longjing"]):
        assert [(row.name, row.mark, row.accepted) for row in stored.rows().rows] == [("Longjing", merged, True)]


def test_a_mark_wins_over_a_seed_or_a_negative_and_says_so(valley):
    valley.harvest("cheeses", SEEDS, rounds=1)
    valley["cheeses"].mark("Thrupp", "accept")
    valley["cheeses"].mark("Kestle", "reject")
    result = valley.harvest("cheeses", [*SEEDS, "kestle"], ["Thrupp"], rounds=1)
    assert {"Thrupp", "Kestle"} & {row.name for row in result.accepted} == {"Thrupp"}
    assert result.notes[0].startswith("You rejected 'kestle', and that mark wins over the seed.")
    assert result.notes[1].startswith("You accepted 'Thrupp', and that mark wins over the negative")
    valley["cheeses"].mark("Kestle", "clear")
    assert valley.rerank("cheeses").candidates and valley["cheeses"].find("Kestle").seed


def test_harvesting_again_keeps_the_seeds_and_negatives_or_names_those_replaced(valley):
    first = valley.harvest("cheeses", SEEDS, ["Thrupp"], rounds=1)
    assert valley.harvest("cheeses", rounds=1).spec == first.spec
    changed = valley.harvest("cheeses", ["Wexcombe", "Thrupp"], rounds=1)
    assert (changed.spec.seeds, changed.spec.negatives) == (("Wexcombe", "Thrupp"), ())
    assert "The new seeds replace 'Tarn Blue'" in changed.notes[-1]
    assert valley.harvest("cheeses", fresh=True, rounds=1).spec.seeds == ()


def test_an_earlier_list_comes_back_with_its_seeds_and_the_later_marks(store, cli, workspace):
    teas = store(["Assam", "Sencha", "kettle"], 2, seeds=["Assam"])
    first = [(row.id, row.name, row.confidence, row.evidence) for row in teas.rows().rows]
    store(["Mocha"], seeds=["Mocha"])
    store(["kettle", "teapot"], seeds=["teapot"]).mark("kettle", "reject")
    assert cli("restore", "teas", "--steps", 2).out == "Restored teas, with 2 members.\n"
    assert [(row.id, row.name, row.confidence, row.evidence) for row in teas.rows().rows] == first
    assert (teas.overview().request.spec.seeds, teas.find("kettle").mark) == (("Assam",), "reject")
    teas.restore()
    assert [row.name for row in teas.rows().rows] == ["teapot", "kettle"]
    with pytest.raises(WorkspaceError, match="Choose from 1 to 2"):
        teas.restore(3)
    assert workspace.check() == []


def follow_a_user(stored, rerun, chance, steps):
    """Takes random steps, and checks after each that the marked rows are those that the user left."""
    expected, undone = {}, []
    for _ in range(steps):
        rows = stored.rows(order="rank").rows
        pool = rows[:12] + [row for row in rows if row.aliases or row.mark][:20]
        row, other = chance.choice(pool), chance.choice(pool)
        step = chance.choice(["mark"] * 4 + ["merge", "split", "rename", "undo", "rerun", "rerun", "restore"])
        before, decisions = dict(expected), len(stored.history())
        try:
            if step == "mark":
                verdict = chance.choice(["accept", "accept", "reject", "reject", "clear"])
                stored.mark(chance.choice(row.spellings), verdict)
                expected[row.id] = row.name, None if verdict == "clear" else verdict
            elif step == "merge":
                stored.merge(row.name, other.name)
                expected.pop(other.id, None)
                expected[row.id] = row.name, "accept" if other.mark == "accept" else row.mark
            elif step == "split":
                stored.split(row.spellings[-1])
            elif step == "rename":
                name = chance.choice([row.spellings[-1], f"{row.name} II"])
                stored.rename(row.name, name)
                expected[row.id] = name, row.mark
            elif step == "undo":
                stored.undo()
                expected = undone.pop()
            else:
                rerun() if step == "rerun" else stored.restore()
        except HarvesterError:
            assert step not in ("mark", "rerun")
        if len(stored.history()) > decisions:
            undone.append(before)
        assert marks(stored) == {row_id: said for row_id, said in expected.items() if said[1]}, step
        rows = stored.rows().rows
        spellings = [spelling for row in rows for spelling in row.spellings]
        assert (len(set(spellings)), len({row.id for row in rows})) == (len(spellings), len(rows))


@pytest.mark.parametrize("seed", range(6))
def test_marks_stay_put_however_later_lists_group_and_spell_the_names(store, workspace, seed):
    chance = random.Random(seed)
    names = ["Assam", "Assam tea", "Keemun", "Qimen", "Sencha", "oolong", "Wulong", "Puer", "kettle", "Earl Grey"]

    def rerun():
        groups = {}
        for name in chance.sample(names, 8):
            groups.setdefault(chance.randrange(6), []).append(name)
        return store(["|".join(group) for group in groups.values()], 3)

    follow_a_user(rerun(), rerun, chance, 60)
    assert workspace.check() == []


@pytest.fixture(scope="module")
def _money_pages(tmp_path_factory):
    """Enough text for the learned ranker, about coins that each go by several names."""
    chance, folder = random.Random(0), tmp_path_factory.mktemp("money")
    words = ["".join(parts) for parts in product("bdgklmnprtv", "aeiou", "lmnr", ["do", "ka", "vi"])]
    lands = [word.title() + "an" for word in chance.sample(words, 24)]
    coins = [f"{land} {chance.choice(['crown', 'mark', 'florin'])}" for land in lands]
    frames = [
        "Dealers sold currencies such as the {}, the {} and the {}.",
        "The {} fell against the {} and the {}.",
        "They held the {}, the {}, the {} and other currencies.",
    ]

    def mention():
        coin = chance.choice(coins)
        land = coin.split()[0]
        return chance.choice([coin, coin, coin, f"{coin}s", land, f"{land} currency", f"{land} unit"])

    def page():
        prose = (" ".join(chance.choices(words, k=12)).capitalize() + "." for _ in range(20))
        return " ".join([*prose, *(frame.format(mention(), mention(), mention()) for frame in frames)])

    workspace = Workspace(folder)
    assert workspace.index_texts(page() for _ in range(260)).tokens > 70_000
    workspace.harvest("currencies", coins[:2], rounds=2)
    return folder


def test_a_corrected_row_keeps_its_other_spellings(workspace):
    workspace.index_texts([f"We bake cakes such as parkin, {name} and simnel." for name in ("oat cake", "oatcake")])
    workspace.harvest("cakes")
    row = workspace["cakes"].find("oatcake")
    workspace["cakes"].rename(row.name, "bannock")
    workspace.rerank("cakes")
    assert {*workspace["cakes"].find("bannock").aliases} == {*row.spellings} == {"oat cake", "oatcake"}


def test_marks_stay_put_through_reranks_by_the_learned_ranker(workspace, _money_pages):
    shutil.copytree(_money_pages, workspace.folder)
    follow_a_user(workspace["currencies"], lambda: workspace.rerank("currencies"), random.Random(1), 50)
    assert workspace.check() == []
