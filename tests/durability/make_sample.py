"""Makes the sample of today's stored formats: python tests/durability/make_sample.py

Run it whenever a format's number goes up, and keep the older samples: every one must go on opening.
"""

import json
import random
import shutil
import sys
import tarfile
from pathlib import Path

from durability_kit import LABELLED, RULE, decisions, holdings, lists

from harvester import WebOptions, Workspace
from harvester.cli.app import run
from harvester.index.manifest import FORMAT
from harvester.kb.schema import MIGRATIONS
from harvester.readers import ReadOptions
from harvester.sequence.storage import VERSION
from harvester.web.cache import Cache
from harvester.web.messages import Answer

SAMPLES = Path(__file__).with_name("samples")
CURRENT = SAMPLES / f"index{FORMAT}-knowledge{len(MIGRATIONS)}-model{VERSION}.tar.xz"
# A workspace stores the paths of its sources. This one says nothing of the machine or of who ran the script.
HOME = Path("/tmp/sample-project")
CHEESES = ["Tarn Blue", "Wexcombe", "Pellam", "Greywether", "Rushlight", "Quarrender", "Hollin Gold"]
PROSE = (
    "The dairy makes cheeses such as Tarn Blue, Wexcombe and Pellam. Greywether, also known as Old Grey, is a cheese. "
    "We stock cheeses ranging from Nethercote. Snacks such as oatcakes and pickles go well with Wexcombe."
)
CIDERS = ["Foxglove Dry", "Pomeroy Red", "Orrin Gold", "Crabtree Still", "Yarlington"]
NEWS = {  # by how their made-up names begin
    "Cra": "The inn pours ciders such as {1} and {0}.",
    "Pi": "A pint of {0} is drier than {1}, and keeps for longer.",
    "Thor": "Heavy rain flooded the streets of {0} overnight, and the bridge was closed.",
    "Anna Ve": "The jury heard that {0} had left her home before dawn.",
}


def write_sources():
    (HOME / "pages").mkdir()
    for number, shop in enumerate(["Market", "Dairy", "Inn"]):
        items = "".join(f'<li class="cheese"><b>{name}</b>: sold by weight</li>' for name in CHEESES[: 5 + number])
        page = f"<title>{shop} cheeses</title><h1>Cheeses</h1><ul>{items}</ul><p>Visit the {shop} on day {number}.</p>"
        (HOME / f"pages/{shop.lower()}.html").write_text(page)
    (HOME / "pages/notes.txt").write_text(PROSE)
    queries = [f"{form.format(name.lower())}\t{len(name)}" for name in CHEESES for form in ("buy {}", "{} recipe")]
    (HOME / "searches.tsv").write_text("\n".join(["query\tcount", *queries]))
    (HOME / "names.txt").write_text("\n".join(CHEESES))
    (HOME / "ranges.toml").write_text(RULE)
    (HOME / "labelled.conll").write_text(LABELLED)


def fill(workspace):
    workspace.index(HOME / "pages", queries=HOME / "searches.tsv")
    workspace.index_texts(["Guests asked for cheeses such as Little Sorrel and Pellam."], "reviews")
    Cache(workspace.folder / "web", WebOptions(contact="")).put(Answer("https://example.org/", 200, body=b"Cheeses"))
    workspace.harvest(None, ["oatcakes", "pickles"])
    result = workspace.harvest("cheeses", CHEESES[:2], ["oatcakes"], rules=HOME / "ranges.toml")
    cheeses = workspace["cheeses"]
    cheeses.mark(["Abbot's Thumb", "Rushlight"], "accept")
    cheeses.mark(["Little Sorrel", "Pellam"], "reject")
    cheeses.mark("Pellam", "clear")
    cheeses.merge("Quarrender", ["Hollin Gold", "Rushlight"])
    cheeses.split("Rushlight")
    cheeses.rename("Wexcombe", "Wexcombe Vintage")
    cheeses.cut(0.4)
    cheeses.mute(result.patterns[-1].text)
    cheeses.mute(result.patterns[-1].text, muted=False)
    cheeses.mute("buy _")
    cheeses.mark("Tarn Blue", "reject")
    cheeses.undo()
    cheeses.trust(cheeses.sources(kind="list").sources[0].id)
    cheeses.move("pickles", "preserves")
    workspace.harvest("drinks", ["cider"])
    workspace["drinks"].delete()


def write_posts(path, month, chance):
    """Enough made-up prose for a sweep, with a date and a field on each record."""

    def sentence():
        start, form = chance.choice(list(NEWS.items()))
        return form.format(
            start + chance.choice("bdlmr") + chance.choice(["ano", "ette", "ick"]), chance.choice(CIDERS)
        )

    def post(day):
        text = " ".join(sentence() for _ in range(5))
        return json.dumps({"body": text, "date": f"2024-{month:02}-{day:02}", "author": chance.choice("AB")})

    path.write_text("\n".join(map(post, range(1, 26))))


def fill_cellar(workspace):
    """All that the first formats could not store: fields, runs, earlier lists, bases, answers and more decisions."""
    chance, posts = random.Random(0), HOME / "posts"
    posts.mkdir()
    for month in (1, 2, 3):
        write_posts(posts / f"{month}.jsonl", month, chance)
    workspace.index(posts, options=ReadOptions(text_field="body"))
    workspace.harvest(None, CIDERS[:3])
    (unnamed,) = workspace
    workspace[unnamed].unlabel(workspace.load(unnamed).name)
    workspace.harvest("ciders", CIDERS[:2])
    write_posts(posts / "4.jsonl", 4, chance)
    workspace.index(posts)
    workspace.forget(posts / "1.jsonl")
    workspace.harvest("ciders", CIDERS[:3], labels=["apple wines"])

    ciders = workspace["ciders"]
    for number, row in enumerate(workspace.queue("ciders", 12)):
        ciders.mark(row.name, "accept" if number % 3 else "reject")
    workspace.rerank("ciders")
    rest = [row.name for row in ciders.rows(offset=20, limit=30).rows if not row.mark and not row.seed]
    ciders.merge(rest[0], rest[1:3])
    ciders.unalias(rest[1])
    ciders.move(rest[3], "perries")
    ciders.move(rest[4], "perries")
    ciders.trust(source := ciders.sources().sources[0].id)
    ciders.trust(source, trusted=False)

    workspace.discover()
    workspace.tagger("ciders")
    workspace.export("ciders", posts / "ciders.txt")


def train_models():
    """Word clusters need more text than the sample should hold, so they come from a workspace that is not kept."""
    chance, words = random.Random(0), [f"{start}{end}" for start in PROSE.split() for end in ("", *"aeiklmnorst")]
    Workspace(scratch := HOME / "scratch").index_texts(" ".join(chance.choices(words, k=100)) for _ in range(300))
    for kind, *features in ["hmm"], ["crf", "--lexicon", HOME / "names.txt", "--clusters"]:
        options = ["--kind", kind, *features, "-o", HOME / f"{kind}.model", "-w", scratch]
        assert run(["train", str(HOME / "labelled.conll"), *map(str, options)]) == 0
    shutil.rmtree(scratch)


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main():
    HOME.mkdir()  # fails rather than take over a folder that is there
    try:
        write_sources()
        fill(workspace := Workspace(HOME / ".harvester"))
        train_models()
        fill_cellar(cellar := Workspace(HOME / "cellar"))
        steps = {name: list(map(str, steps)) for name, steps in decisions(workspace.folder).items()}
        expected = {"decisions": steps, "lists": lists(workspace.folder), "cellar": holdings(cellar.folder)}
        (HOME / "expected.json").write_text(json.dumps(expected))
        private = [str(path).encode() for path in (Path.home(), Path(sys.prefix), SAMPLES.resolve().parents[2])]
        for file in filter(Path.is_file, HOME.rglob("*")):
            assert not any(path + b"/" in file.read_bytes() for path in private), f"{file} names this machine"
        SAMPLES.mkdir(exist_ok=True)
        with tarfile.open(CURRENT, "w:xz") as archive:
            archive.add(HOME, ".", filter=anonymous)
    finally:
        shutil.rmtree(HOME)
    print(f"Wrote {CURRENT} ({CURRENT.stat().st_size:,} bytes).")


if __name__ == "__main__":
    main()
