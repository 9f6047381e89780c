"""Trusting and muting sources, moving rows between classes, and editing a class's terms."""

import shutil
import sqlite3
from contextlib import closing

import pytest
import zstandard

from harvester import UsageError, Workspace, WorkspaceError
from harvester.outputs.recognition import OWN_OUTPUT

TEAS = ["Assam", "Sencha", "Keemun", "Gyokuro", "Nilgiri"]
CAKES = ["Parkin", "Simnel", "Lardy", "Dundee"]
SLOT = '<code class="tea">_</code>'


def page(title, body):
    return f"<html><title>{title}</title><body><h1>{title}</h1>{body}</body></html>"


def bullets(names):
    return f"<ul>{''.join(f'<li>{name}</li>' for name in names)}</ul>"


def menu(names):
    return page("Menu", bullets(names))


def order_form(names, opening):
    options = "".join(f"{opening.format(number)}{name}</option>" for number, name in enumerate(names))
    return page("Order", f"<p>Assam is stronger than Sencha or {names[-1]}.</p><select>{options}</select>")


@pytest.fixture(scope="module")
def _shop(tmp_path_factory):
    home = tmp_path_factory.mktemp("shop")
    (pages := home / "pages").mkdir()
    for name, text in {
        "teas": page("Teas", bullets(TEAS)),
        "menu": menu([*TEAS[:3], *CAKES]),
        "order": order_form([*TEAS[:2], "Bovril", "Oxo"], '<option data-k="{}" >'),
        "notes": page("Notes", "".join(f'<p>Brew <code class="tea">{name}</code> gently.</p>' for name in TEAS[:3])),
        "rare": page("Rare", '<p>Ask for <code class="tea">Bancha</code> or <code class="tea">Kukicha</code>.</p>'),
    }.items():
        (pages / f"{name}.html").write_text(text)
    Workspace(home / "work").index(pages)
    Workspace(home / "work").harvest("teas", TEAS[:2])
    return home


@pytest.fixture
def shop(workspace, _shop):
    shutil.copytree(_shop / "work", workspace.folder)
    return workspace


def members(result):
    return {row.name for row in result.accepted}


def the_menu(shop):
    return next(source for source in shop["teas"].sources(row="Parkin", kind="list").sources)


def test_every_source_is_listed_with_what_it_found(shop, cli):
    source = the_menu(shop)
    assert (source.names, source.document.endswith("menu.html")) == ((*TEAS[:3], *CAKES), True)
    assert {"list", "wrapper"} <= set(shop["teas"].sources(limit=1).kinds)
    assert source.id in cli("sources", "teas", "--search", "menu").out
    assert all(name in cli("sources", "teas", source.id).out for name in CAKES)
    with pytest.raises(UsageError, match=r"no 'lsit' source. It has: .*list"):
        shop["teas"].sources(kind="lsit")


def test_a_muted_list_stays_off_when_it_is_copied(shop, tmp_path):
    assert set(CAKES) <= members(shop.load("teas"))
    shop["teas"].mute(the_menu(shop).id)
    assert members(shop.rerank("teas")) & {*TEAS, *CAKES} == set(TEAS)
    (tmp_path / "copy.html").write_text(page("Copy", bullets([*TEAS[:3], *CAKES])))
    shop.index(tmp_path / "copy.html")
    assert not members(shop.rerank("teas")) & set(CAKES)
    assert the_menu(shop).state == "muted"
    shop["teas"].mute(the_menu(shop).id, muted=False)
    assert set(CAKES) <= members(shop.rerank("teas"))


def test_a_muted_list_is_known_again_with_another_item(workspace, tmp_path):
    (tmp_path / "teas.html").write_text(page("Teas", bullets(TEAS)))
    (edited := tmp_path / "menu.html").write_text(menu([*TEAS[:3], *CAKES]))
    workspace.harvest("teas", TEAS[:2], sources=[tmp_path / "teas.html", edited])
    workspace["teas"].mute(the_menu(workspace).id)
    edited.write_text(menu([*TEAS[:3], *CAKES, "Bakewell"]))
    workspace.index(edited)
    assert members(workspace.rerank("teas")) == set(TEAS)


def test_a_muted_wrapper_does_not_return_with_other_contexts(shop, tmp_path):
    def wrappers():
        return [each for each in shop["teas"].sources(search="</option>").sources if not each.state]

    shop["teas"].mute(muted := wrappers()[0].text)
    (other := tmp_path / "other.html").write_text(order_form([*TEAS[:2], "Horlicks", "Ovaltine"], '<option id="x" >'))
    shop.index(other)
    shop.rerank("teas")
    assert muted == '" >_</option>' and not wrappers()


def test_a_trusted_wrapper_accepts_its_slot_on_every_page_now_and_later(shop, cli, tmp_path):
    teas = shop["teas"]
    teas.mark("Kukicha", "reject")
    assert cli("trust", "teas", SLOT).status == 0
    assert (teas.find("Bancha").accepted, teas.find("Kukicha").accepted) == (True, False)
    (tmp_path / "new.html").write_text(page("New", '<p>Now also <code class="tea">Hojicha</code>.</p>'))
    shop.index(tmp_path / "new.html")
    assert members(shop.rerank("teas")) & {"Bancha", "Kukicha", "Hojicha"} == {"Bancha", "Hojicha"}
    assert "Hojicha" in teas.evidence("Hojicha")[0].text
    assert "trusted" in cli("mute", "teas", SLOT).err
    teas.mark("Keemun", "accept")
    cli("trust", "teas", SLOT, "--clear")
    assert {row.name for row in teas.rows(only="marked").rows} == {"Kukicha", "Keemun"}
    assert not members(shop.rerank("teas")) & {"Bancha", "Hojicha"}
    assert "No indexed page" in cli("trust", "teas", "<kbd>_</kbd>").err


@pytest.mark.parametrize("undone_in", ["teas", "cakes"])
def test_a_move_is_undone_on_both_sides_from_either(store, workspace, undone_in):
    teas, cakes = store([*TEAS, *CAKES]), store(["Eccles", "Parkin"], 1, name="cakes")
    for _ in range(2):  # as after a command whose fate is in doubt
        teas.move(CAKES, "Cakes")
    assert (members(workspace.load("teas")), members(workspace.load("cakes"))) == (set(TEAS), {"Eccles", *CAKES})
    assert str(workspace[undone_in].undo()).startswith("move Parkin")
    assert (teas.history(), cakes.history(), members(workspace.load("cakes"))) == ([], [], {"Eccles"})


def test_a_move_refuses_what_it_cannot_do_and_changes_nothing(store, workspace):
    teas = store(TEAS)
    for names, to in (["Assam", "Atlantis"], "cakes"), ("Assam", "Teas"), ("Assam", " "), ([], "cakes"):
        with pytest.raises((UsageError, WorkspaceError)):
            teas.move(names, to)
    assert (list(workspace), teas.history()) == (["teas"], [])


def test_a_class_takes_a_new_name_and_terms_and_keeps_its_marks(shop, store):
    shop["teas"].mark("Parkin", "reject")
    result = shop.edit("teas", new_name="leaf teas", seeds=["Keemun", "Nilgiri"], negatives=["Oxo"])
    assert (list(shop), result.spec.seeds, shop["leaf teas"].find("Parkin").mark) == (
        ["leaf teas"],
        ("Keemun", "Nilgiri"),
        "reject",
    )
    assert shop.edit("leaf teas", seeds=["Oxo"]).spec.negatives == ()
    shop["leaf teas"].restore(2)
    assert (shop.rerank("leaf teas", fresh=True).spec.seeds, list(shop)) == (tuple(TEAS[:2]), ["leaf teas"])
    store(CAKES, name="cakes")
    with pytest.raises(UsageError, match="class 'cakes' already"):
        shop.edit("leaf teas", new_name="Cakes")


def test_a_class_is_edited_on_the_command_line(shop, cli):
    def terms(*options):
        assert cli("edit", *options).status == 0
        (name,) = shop
        spec = shop[name].overview().request.spec
        return name, spec.seeds, spec.negatives

    assert terms("teas", "--name", "leaf teas", "--not", "Oxo") == ("leaf teas", tuple(TEAS[:2]), ("Oxo",))
    assert terms("leaf teas", "--seed", "Keemun", "--not", "") == ("leaf teas", ("Keemun",), ())
    assert cli("edit", "leaf teas").status == 2


def test_the_new_decisions_are_rebuilt_from_the_ledger_alone(shop):
    shop["teas"].mute(the_menu(shop).id)
    shop.trust("teas", SLOT)
    shop["teas"].move(CAKES[:2], "cakes")
    shop["teas"].move("Oxo", "stock")
    shop["stock"].undo()
    shop.edit("teas", new_name="leaf teas")
    assert shop.check() == []
    before = {name: shop[name].history() for name in shop}
    shop.knowledge.database.path.unlink()
    assert all(damage.repaired for damage in shop.check(repair=True))
    assert {name: shop[name].history() for name in shop} == before
    assert {each.state for each in shop["leaf teas"].sources(limit=2).sources} == {"muted", "trusted"}
    shop["leaf teas"].undo()
    assert shop["cakes"].history() == []


def stored_text(workspace):
    """All that the knowledge base and its spare copy hold, unpacked and in lower case."""
    with closing(sqlite3.connect(workspace.knowledge.database.path)) as database:
        sql = "SELECT list FROM earlier_lists UNION ALL SELECT value FROM bases WHERE part = 'sources'"
        packed = [zstandard.decompress(value) for (value,) in database.execute(sql)]
    files = [(workspace.folder / name).read_bytes() for name in ("knowledge.sqlite", "decisions.log")]
    return b"\n".join([*packed, *files]).lower()


def test_nothing_of_a_forgotten_page_stays_but_what_the_user_marked(shop, tmp_path):
    items = [f'<b class="hushslot">{name}</b>' for name in (*TEAS[:4], "Hushleaf", "Marked Leaf")]
    body = f"<h2>Hushcaption</h2>{bullets(items)}<h2>Hushother</h2>{bullets([*TEAS[:2], 'Hushcake', 'Hushbun'])}"
    (secret := tmp_path / "hushfile.html").write_text(page("Hushtitle", f"{body}<p>We stock Keemun (HUSHKMN).</p>"))
    shop.index(secret)
    assert "Hushleaf" in {row.name for row in shop.rerank("teas").accepted}
    teas = shop["teas"]
    teas.mark("Marked Leaf", "accept")
    teas.mute(muted := teas.sources(search="Hushother").sources[0].id)
    shop.rerank("teas")
    assert b"hush" in stored_text(shop)

    assert shop.forget(secret).notes == ["teas lost 1 member that no other source mentions."]
    assert b"hush" not in stored_text(shop)
    assert (teas.find("Marked Leaf").mark, teas.source(muted).state) == ("accept", "muted")
    assert shop.check() == []
    teas.restore()
    assert {*TEAS, "Marked Leaf"} <= {row.name for row in shop.rerank("teas").accepted}


def test_forgetting_a_page_erases_its_lists(shop, _shop):
    shop.forget(_shop / "pages" / "menu.html")
    assert not shop["teas"].sources(search="menu").sources
    assert shop["teas"].sources(row="Nilgiri").sources


def test_more_text_keeps_no_member_of_a_source_that_is_no_longer_trusted(shop):
    shop.trust("teas", SLOT)
    assert "Kukicha" in {row.name for row in shop.rerank("teas").accepted}
    shop["teas"].trust(SLOT, trusted=False)
    shop.index_texts(["It rained."])
    assert "Kukicha" not in shop.rerank("teas").history.kept


@pytest.mark.parametrize(
    "command",
    [
        "sources teas",
        "groups teas",
        "count teas --by document --wide",
        "count teas --json",
        "facts teas -a origin",
        "facts teas -a origin --wide",
        "why teas Assam",
    ],
)
def test_what_a_command_printed_is_no_evidence(shop, cli, tmp_path, command):
    (saved := tmp_path / "saved").mkdir()
    (saved / "table.tsv").write_text(cli(*command.split()).out, "utf-8")
    (saved / "note.txt").write_text("It rained.")
    assert [each.reason for each in shop.index(saved).skipped] == [OWN_OUTPUT]
