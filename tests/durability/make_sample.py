"""Makes the sample of today's stored formats: python tests/durability/make_sample.py

Run it whenever a format's number goes up, and keep the older samples: every one must go on opening.
"""

import json
import random
import shutil
import sys
import tarfile
from pathlib import Path

from durability_kit import LABELLED, RULE, decisions, lists

from harvester import WebOptions, Workspace
from harvester.cli.app import run
from harvester.index.manifest import FORMAT
from harvester.kb.schema import MIGRATIONS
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
        steps = {name: list(map(str, steps)) for name, steps in decisions(workspace.folder).items()}
        (HOME / "expected.json").write_text(json.dumps({"decisions": steps, "lists": lists(workspace.folder)}))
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
