"""A seeded corpus and query log about made-up things, large enough for the learned ranker to decide.

Each class has famous and obscure members. Some are only ever listed, some only named in prose, and lists, sentences
and queries also mix classes, as real ones do. No single kind of evidence finds a class whole or cleanly.
"""

import random
from pathlib import Path
from typing import NamedTuple

# A class's label, what is said of its members, and what is asked about them.
CLASSES = {
    "rivers": (["The {} flows into the sea.", "Barges sail down the {} in spring."], ["{} water level", "{} fishing"]),
    "villages": (["The bus to {} leaves at noon.", "She was born in {}."], ["hotels in {}", "{} weather"]),
    "minerals": (["Crystals of {} are mined here.", "The ore holds {} and rust."], ["{} hardness", "polished {}"]),
    "painters": (["A portrait by {} was sold.", "{} painted the ceiling."], ["{} exhibition", "prints by {}"]),
    "cheeses": (["Grate some {} over the dish.", "The {} ripens in caves."], ["{} recipe", "wine with {}"]),
    "airlines": (["{} cancelled nine flights.", "We flew home with {}."], ["{} check in", "{} baggage rules"]),
}
_COMMON_NOUNS = ("minerals", "cheeses")
_SAID_OF_ANY = ["We read about {} last week.", "Nobody had heard of {} then.", "The report mentions {} twice."]
_ASKED_OF_ANY = ["{} wiki", "{} pictures", "history of the {}"]
_COORDINATED = ["The guide compares {}.", "We made notes on {}.", "There are chapters on {}."]
_NOUNS = ["committee", "letter", "road", "visitor", "garden", "winter", "market", "plan", "school", "bridge", "meeting"]
_VERBS = ["changed", "followed", "was near", "delayed", "needed", "replaced", "surprised"]
_MENU = "<nav><ul><li>Home<li>About<li>Contact<li>Archive<li>Subscribe</ul></nav>"
_MEMBERS, _PAGES, _QUERIES = 48, 420, 5000


class World(NamedTuple):
    documents: Path
    log: Path
    members: dict[str, list[str]]  # the famous first


def write_world(folder, seed=0):
    draw = random.Random(seed)
    names = iter(_names(draw, _MEMBERS * len(CLASSES) + 400))
    members = {label: [_spell(next(names), label, draw) for _ in range(_MEMBERS)] for label in CLASSES}
    strangers = [name.title() if draw.random() < 0.7 else name for name in names]
    world = World(folder / "documents", folder / "log.tsv", members)
    world.documents.mkdir(parents=True)
    for number in range(_PAGES):
        (world.documents / f"{number}.html").write_text(_page(draw, number, members, strangers), "utf-8")
    for label, own in members.items():
        for name in draw.sample(own, 6):
            opening = f"{name} is a famous {label[:-1]} of the north. {draw.choice(CLASSES[label][0]).format(name)}"
            page = f"<title>{name} ({label[:-1]})</title><p>{opening} {_filler(draw)}</p>"
            (world.documents / f"{name}.html").write_text(page, "utf-8")
    queries = [_query(draw, members, strangers) for _ in range(_QUERIES)]
    world.log.write_text("query\n" + "\n".join(queries), "utf-8")
    return world


def _names(draw, count):
    names = {}
    while len(names) < count:
        syllables = (draw.choice("bdfgklmnprtvz") + draw.choice("aeiou") for _ in range(draw.randint(2, 3)))
        names["".join(syllables) + draw.choice(["n", "r", "l", "k", "th"])] = None
    return list(names)


def _spell(name, label, draw):
    if label in _COMMON_NOUNS:
        return name
    return f"{draw.choice(['Ada', 'Jon', 'Mira', 'Will'])} {name.title()}" if label == "painters" else name.title()


def _some(draw, names, count):
    """The famous more often."""
    return list(dict.fromkeys(draw.choices(names, [1 / (rank + 4) for rank in range(len(names))], k=count)))


def _joined(names):
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _page(draw, number, members, strangers):
    label = draw.choice(list(CLASSES))
    own, anything = members[label], [name for each in members.values() for name in each] + strangers
    # Past the famous few, every third member is never listed, and every third never stands in "A, B and C".
    listed, coordinated = ([name for rank, name in enumerate(own) if rank < 6 or rank % 3 != n] for n in (0, 1))

    def mixed(names, count):
        return _some(draw, names, count) + draw.sample(anything, draw.random() < 0.25)

    sentences = [draw.choice(CLASSES[label][0]).format(name) for name in _some(draw, own[: _MEMBERS // 2], 2)]
    sentences += [draw.choice(_SAID_OF_ANY).format(name) for name in draw.sample(anything, 3)]
    sentences += [_filler(draw) for _ in range(14)]
    if draw.random() < 0.5:
        sentences.append(draw.choice(_COORDINATED).format(_joined(mixed(coordinated, 4))))
    if draw.random() < 0.25:
        sentences.append(draw.choice(_COORDINATED).format(_joined(draw.sample(anything, 3))))
    if draw.random() < 0.1:
        sentences.append(f"Visitors ask about {label} such as {_joined(_some(draw, coordinated, 3))}.")
    draw.shuffle(sentences)
    blocks = [f"<p>{' '.join(sentences[start : start + 4])}</p>" for start in range(0, len(sentences), 4)]
    if draw.random() < 0.2:
        heading = label.title() if draw.random() < 0.3 else "See also"
        blocks.append(f"<h2>{heading}</h2><ul>{''.join(f'<li>{name}</li>' for name in mixed(listed, 9))}</ul>")
    if draw.random() < 0.15:
        names = [draw.choice(own[:6]), *draw.sample(anything, 6)]
        blocks.append(f"<h2>Most read</h2><ul>{''.join(f'<li>{name}</li>' for name in names)}</ul>")
    return f"<title>Notes {number}</title>{_MENU}{''.join(blocks)}"


def _filler(draw):
    words = draw.choices(_NOUNS, k=3)
    return f"Then the {words[0]} {draw.choice(_VERBS)} the {words[1]} of the {words[2]}."


def _query(draw, members, strangers):
    label = draw.choice(list(CLASSES))
    name = draw.choice(strangers) if draw.random() < 0.15 else _some(draw, members[label], 1)[0]
    is_generic = draw.random() < (0.9 if name in strangers else 0.3)
    return draw.choice(_ASKED_OF_ANY if is_generic else CLASSES[label][1]).format(name).lower()
