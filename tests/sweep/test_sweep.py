import shutil
from statistics import fmean

import pytest

from harvester import Workspace
from harvester.sweep import shortlist
from harvester.sweep.misreadings import stray_tokens
from harvester.text.language import Language


def harvest(workspace, news, kind, named=True, **options):
    return workspace.harvest(kind if named else None, news.members[kind][:3], save=False, **options)


def precision_and_recall(result, members):
    right = {row.name for row in result.accepted} & set(members)
    return len(right) / len(result.accepted), len(right) / len(members)


@pytest.fixture(scope="module")
def companies(newsroom, news):
    return harvest(newsroom, news, "companies")


@pytest.mark.parametrize("kind", ["companies", "people", "towns"])
@pytest.mark.parametrize("named", [True, False])
def test_a_class_of_hundreds_is_found_though_most_are_named_once(newsroom, news, kind, named):
    result, members = harvest(newsroom, news, kind, named), news.members[kind]
    precision, recall = precision_and_recall(result, members)
    assert fmean(row.name in members for row in result.candidates[: len(members)]) >= 0.95
    assert precision >= (0.9 if named else 0.85)
    assert recall >= 0.75


def test_it_is_the_sweep_that_finds_them(newsroom, news, companies):
    members = news.members["companies"]
    without = harvest(newsroom, news, "companies", without=["sweep"])
    assert precision_and_recall(companies, members)[1] > 1.5 * precision_and_recall(without, members)[1]


def test_a_lexicon_too_large_to_judge_whole_is_screened(newsroom, news, monkeypatch):
    monkeypatch.setattr(shortlist, "SMALL_LEXICON", 100)
    precision, recall = precision_and_recall(harvest(newsroom, news, "companies"), news.members["companies"])
    assert precision >= 0.9
    assert recall >= 0.6


def test_a_small_class_stays_small(newsroom, news):
    assert {row.name for row in harvest(newsroom, news, "ferries").accepted} == set(news.members["ferries"])


def test_a_class_that_is_not_there_gives_nothing(newsroom):
    result = newsroom.harvest("dinosaurs", save=False)
    assert result.accepted == []
    assert result.completeness is None


def test_every_row_is_quoted_and_a_swept_one_says_why(companies, news):
    assert all(row.evidence for row in companies.candidates)
    swept = [row for row in companies.accepted if row.evidence[0].extractor == "sweep"]
    assert swept
    for row in swept:
        quote = row.evidence[0]
        assert quote.text[quote.start : quote.end] in (row.name, *row.aliases)
        assert any(quote.text in story for story in news.stories)
        assert {"class model", "pmi", "text signature"} <= row.scores.keys()
    reasons = [row.evidence[0].pattern for row in swept]
    assert fmean("members do" in reason for reason in reasons) > 0.9
    nearest = [name for reason in reasons for name in reason.partition("most like ")[2].split(", ")]
    assert fmean(name in news.members["companies"] for name in nearest) > 0.9


def test_the_estimate_holds_the_number_of_members_left(companies, news):
    left = set(news.members["companies"]) - {row.name for row in companies.accepted}
    assert companies.completeness.low <= len(left) <= companies.completeness.high


def test_nothing_is_said_to_be_left_when_one_list_is_all_there_is(tmp_path, news):
    (tmp_path / "towns.csv").write_text("Town,Wards\n" + "\n".join(f"{name},3" for name in news.members["towns"]))
    result = Workspace(tmp_path / "work").harvest("towns", news.members["towns"][:2], sources=[tmp_path / "towns.csv"])
    assert len(result.accepted) == len(news.members["towns"])
    assert (result.completeness.unfound, result.completeness.low) == (0, 0)


def test_rejections_count_against_names_like_them(newsroom, news, companies):
    miners = [name for name in news.members["companies"][3:] if name.endswith("Mining")]
    after = newsroom.harvest("companies", news.members["companies"][:3], miners[:8], save=False)

    def mean_rank(result):
        ranks = {row.name: rank for rank, row in enumerate(result.candidates)}
        return fmean(ranks.get(name, len(ranks)) for name in miners[8:])

    assert mean_rank(after) > mean_rank(companies) + 50


def test_the_list_does_not_depend_on_how_the_documents_arrived(tmp_path, news, companies):
    workspace = Workspace(tmp_path)
    workspace.index_texts(news.stories[:40:-1])
    workspace.index_texts(news.stories[40::-1])
    again = harvest(workspace, news, "companies")
    assert [(row.name, row.confidence) for row in again.candidates] == [
        (row.name, row.confidence) for row in companies.candidates
    ]


def test_a_swept_class_is_saved_explained_and_keeps_its_marks(tmp_path, newsroom, news):
    workspace = Workspace(shutil.copytree(newsroom.folder, tmp_path / "work"))
    first = workspace.harvest("companies", news.members["companies"][:3])
    name = next(row.name for row in first.accepted if row.evidence[0].extractor == "sweep")
    assert "most like" in workspace["companies"].evidence(name)[0].pattern
    workspace["companies"].mark([name], "reject")
    again = workspace.rerank("companies")
    assert name not in {row.name for row in again.accepted}
    assert len(again.accepted) > 0.7 * len(first.accepted)


def test_a_few_stories_give_their_members_though_no_rule_or_list_names_any(tmp_path, news):
    stories = [story for story in news.stories if "ferries" not in story][:110]
    named = [name for name in news.members["companies"] if any(name in story for story in stories)]
    workspace = Workspace(tmp_path)
    workspace.index_texts(stories)
    precision, recall = precision_and_recall(workspace.harvest("companies", named[:3], save=False), named)
    assert precision >= 0.85
    assert recall >= 0.3


def test_a_name_alone_leads_to_members_that_no_rule_names(newsroom, news):
    result = newsroom.harvest("town", labels=["village"], save=False)
    leading = {row.name for row in result.candidates[:100]}
    assert len(leading & set(news.members["towns"])) > 80


def test_brackets_round_a_name_and_its_trade_alone_are_no_members(tmp_path, news):
    firms = news.members["companies"]
    stories = list(news.stories)
    for name in firms[3:200:4]:
        stories = [story.replace(f" {name} ", f" <{name}> ", 1) for story in stories]
    workspace = Workspace(tmp_path)
    workspace.index_texts(stories)
    accepted = {row.name for row in workspace.harvest("companies", firms[:3], save=False).accepted}
    assert not {name for name in accepted if set(name) & set("<>")}
    assert not accepted & {"Ltd", "Holdings", "Group"}
    assert len(accepted & set(firms[3:200:4])) >= 8


@pytest.mark.parametrize(
    ("name", "stray"),
    [
        ("Orrin Ltd <ORN>", (0, 3)),
        ("Orrin Ltd (ORN", (0, 2)),
        ("Orrin Ltd <", (0, 1)),
        ("<Orrin Ltd>", (1, 1)),
        ("Orrin)", (0, 1)),
        ("Orrin (North) Ltd", (0, 0)),
        ("count(x)", (0, 0)),
    ],
)
def test_brackets_at_the_ends_of_a_name_are_told_from_its_own(name, stray):
    assert stray_tokens(name, Language("en")) == stray


def test_a_class_is_found_by_a_name_that_the_text_never_uses(newsroom, news):
    assert not any("town" in story.lower() for story in news.stories)
    precision, recall = precision_and_recall(newsroom.harvest("towns", save=False), news.members["towns"])
    assert precision >= 0.9
    assert recall >= 0.4


def test_a_description_of_a_member_is_no_member(tmp_path, news):
    origins = ["Danish", "Dutch", "French", "Polish", "Swiss", "Irish", "Greek", "German", "Italian", "Indian"]
    speakers = news.members["people"][:80]
    stories = [f"{origins[n % 10]} politician {name} spoke at the rally." for n, name in enumerate(speakers)]
    stories += [f"She married a {origin} politician, who was elected to parliament." for origin in origins]
    workspace = Workspace(tmp_path)
    workspace.index_texts([*news.stories, *stories])
    accepted = {row.name for row in workspace.harvest("politicians", save=False).accepted}
    assert not {name for name in accepted if "politician" in name}
    assert len(accepted & set(speakers)) >= 60


def test_rare_names_follow_the_well_known_ones_that_end_like_them(tmp_path, news):
    firms = [f"{name.split()[0]}ra Industries" for name in news.members["companies"][:150]]
    trade = ["{} said its quarterly profit rose.", "Shares in {} fell.", "Analysts expect {} to raise its dividend."]
    stories = [sentence.format(name) for name in firms[:120] for sentence in trade]
    stories += [f"Heavy rain flooded the streets of {name} overnight." for name in firms[120:]]
    workspace = Workspace(tmp_path)
    workspace.index_texts([*news.stories, *stories])
    accepted = {row.name for row in workspace.harvest("companies", news.members["companies"][:3], save=False).accepted}
    assert len(accepted & set(firms[120:])) >= 24


@pytest.mark.parametrize("name", ["villages of Peru", "streets of Lima", "markets of Peru"])
def test_mentions_of_a_noun_do_not_vouch_for_a_narrower_class(newsroom, name):
    assert newsroom.harvest(name, save=False).accepted == []


def test_the_word_model_tells_members_that_are_named_once_from_other_names(companies, news):
    once = {row.name: row.scores.get("word model", 0) for row in companies.candidates if row.hits == 1}
    firms, towns = ([once[name] for name in news.members[kind] if name in once] for kind in ("companies", "towns"))
    assert fmean(firms) > 0.7 > 0.2 > fmean(towns)


def test_a_class_name_in_another_language_leads_to_its_members(tmp_path, news):
    sentences = {
        "people": ["Der Richter befragte {}.", "{} dankte ihren Eltern für die Hilfe.", "Das sagte {}."],
        "towns": ["Der Zug fährt nicht mehr nach {}.", "In {} regnete es die ganze Nacht.", "Sie wohnt bei {}."],
    }
    stories = [
        each[n % 3].format(name) for kind, each in sentences.items() for n, name in enumerate(news.members[kind])
    ]
    stories += [f"Im Jahr {year} wuchsen die Orte." for year in range(1990, 1998)]
    workspace = Workspace(tmp_path)
    workspace.index_texts(stories)
    leading = {row.name for row in workspace.harvest("Orte", save=False).candidates[:100]}
    assert len(leading & set(news.members["towns"])) > 80
