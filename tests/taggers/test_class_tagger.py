"""`tag --class`: listed members, new ones, and the model that is kept."""

import random
from itertools import product

import pytest

from harvester import Candidate, ClassSpec, Harvest
from harvester.index import Index
from harvester.index.update import add_documents
from harvester.model.document import Document, Passage
from harvester.model.errors import WorkspaceError
from harvester.model.harvest import Stop
from harvester.refining import class_tagger
from harvester.sequence.storage import Stored, save_model
from harvester.taggers.tagger import Tagger

SYLLABLES = [
    "ba",
    "del",
    "fi",
    "gor",
    "ha",
    "ken",
    "lo",
    "mir",
    "nu",
    "pel",
    "ro",
    "sam",
    "ti",
    "vun",
    "wo",
    "zel",
    "ja",
]
NAMES = ["".join(parts).title() for parts in product(SYLLABLES, repeat=3)]
random.Random(0).shuffle(NAMES)
BOATS, TOWNS, UNSEEN = NAMES[:2200], NAMES[2200:4400], NAMES[4400:4500]
OF_BOATS = ["We sailed {} across the bay.", "The crew of {} hoisted sail.", "They moored {} at dusk."]
OF_TOWNS = ["We drove to {} for bread.", "The mayor of {} spoke well.", "They live in {} these days."]


def harvest_of(names):
    return Harvest("boats", ClassSpec("boats"), [Candidate(name, 0.9, True) for name in names], Stop.NOTHING_NEW)


def index_of(folder, lines):
    add_documents(folder, "logs", [Document("log", [Passage(line) for line in lines])])
    return Index(folder)


def logs(boats, towns):
    draw = random.Random(0)
    return [
        draw.choice(lines).format(name) for names, lines in ((boats, OF_BOATS), (towns, OF_TOWNS)) for name in names
    ]


def marked(tagger, text):
    return [mention.text for mention in next(tagger.tag(text))]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("index"), logs(BOATS[:40], TOWNS[:40]))


def test_a_class_of_thousands_finds_unseen_members(tmp_path):
    tagger = class_tagger(index_of(tmp_path, logs(BOATS, TOWNS)), harvest_of(BOATS[:2000]))
    found = set(marked(tagger, " ".join(logs(UNSEEN[:50], UNSEEN[50:]))))
    assert len(found & set(UNSEEN[:50])) >= 48
    assert found <= set(UNSEEN[:50])


def test_a_bare_list_marks_its_members_and_nothing_else(cli, tmp_path):
    (tmp_path / "tools.html").write_text("<h2>Editors</h2><ul><li>Vim<li>Kate<li>Emacs<li>Nano<li>Helix</ul>", "utf-8")
    assert cli("harvest", "editors", "--from", "tools.html").status == 0
    printed = cli("tag", "-", "--class", "editors", stdin=b"My friend, Rosa, has a desk. They like it. He uses Vim.")
    assert [line.split("\t")[-1] for line in printed.out.splitlines()[1:]] == ["Vim"]


def test_pronouns_and_marks_are_no_members_even_where_members_stand_or_are_spelled_alike(small):
    tagger = class_tagger(small, harvest_of([*BOATS[:40], "It", "US", "."]))
    text = "We sailed her across the bay. They moored . at dusk. It rained on us. The crew of US hoisted sail."
    assert marked(tagger, text) == ["US"]


def test_a_member_within_a_longer_name_is_left_alone(small):
    tagger = class_tagger(small, harvest_of(["York"]))
    assert marked(tagger, "She writes for the New York Times, and lives in York.") == ["York"]


def test_a_class_with_no_members_is_refused(small):
    with pytest.raises(WorkspaceError, match="no accepted members"):
        class_tagger(small, harvest_of([]))


def test_the_model_is_kept_until_the_class_or_the_index_changes(tmp_path):
    index, kept = index_of(tmp_path / "index", logs(BOATS[:40], TOWNS[:40])), tmp_path / "taggers"
    text = OF_BOATS[0].format(UNSEEN[0])

    def written(index, members):
        assert marked(class_tagger(index, harvest_of(members), folder=kept), text) == UNSEEN[:1]
        [file] = kept.iterdir()
        return file.stat().st_ino, file.read_bytes()

    first = written(index, BOATS[:40])
    assert written(index, BOATS[:40]) == first
    second = written(index, BOATS[:39])
    assert second != first
    assert written(index_of(tmp_path / "index", logs(BOATS[:40], TOWNS[:60])), BOATS[:39]) != second
    next(kept.iterdir()).write_bytes(b"damaged")
    assert written(index, BOATS[:40])[1] != b"damaged"


def test_a_saved_class_tagger_marks_the_same(small, tmp_path):
    tagger, text = class_tagger(small, harvest_of(BOATS[:40])), " ".join(logs(BOATS[35:45], TOWNS[35:45]))
    tagger.save(tmp_path / "boats.npz")
    assert list(Tagger.load(tmp_path / "boats.npz").tag(text)) == list(tagger.tag(text))
    assert marked(tagger, text) == BOATS[35:45]


def test_a_class_tagger_that_holds_a_crf_still_loads(tmp_path):
    chain, about, arrays = Tagger.load("entities").stored()
    save_model(Stored(chain, {**about, "members": {"brie": 0.8}, "rejected": ["Paris"]}, arrays), tmp_path / "old.npz")
    assert marked(Tagger.load(tmp_path / "old.npz"), "We ate brie in Paris and in Lisbon.") == ["brie", "Lisbon"]
