"""Marks on a class of hundreds: what they move, what they measure, and what they leave alone."""

import shutil

import pytest

from harvester import UsageError, Workspace

NAME = "companies"


@pytest.fixture(scope="module")
def _harvested(tmp_path_factory, newsroom, news):
    folder = shutil.copytree(newsroom.folder, tmp_path_factory.mktemp("marked") / "work")
    Workspace(folder).harvest(NAME, news.members[NAME][:3])
    return folder


@pytest.fixture
def work(workspace, _harvested):
    shutil.copytree(_harvested, workspace.folder)
    return workspace


def members(result):
    return {row.name for row in result.accepted}


def standing(result):
    return [(row.name, row.confidence, row.accepted) for row in result.candidates]


def answer(work, rows, is_right):
    for verdict, wanted in ("accept", True), ("reject", False):
        if names := [row.name for row in rows if is_right(row.name) == wanted]:
            work[NAME].mark(names, verdict)


def is_wanted(name):
    """A narrower class than the harvest takes the seeds to mean."""
    return name.endswith(("Holdings", "Industries", "Systems", "Group", "Ltd"))


def test_marks_that_agree_with_the_list_change_nothing_else(work):
    first = work.load(NAME)
    work[NAME].mark([row.name for row in first.accepted[3:35]], "accept")
    work[NAME].mark([row.name for row in first.candidates[-5:]], "reject")
    assert members(work.rerank(NAME)) == members(first)


def test_picked_rejections_lower_their_like_and_leave_the_size_alone(work):
    first = work.load(NAME)
    mines = [row.name for row in first.accepted if row.name.endswith("Mining") and not row.seed]
    work[NAME].mark(mines[:5], "reject")
    after = {row.name: row.confidence for row in work.rerank(NAME).candidates}

    def doubt_grew(names):
        return sum(1 - after[name] for name in names) / sum(1 - earlier[name] for name in names)

    earlier = {row.name: row.confidence for row in first.accepted if not row.seed}
    assert doubt_grew(mines[5:]) > 1.1 * doubt_grew(earlier.keys() - set(mines))
    assert work[NAME].overview().counts.accepted > 0.85 * len(first.accepted)


def test_only_fair_answers_to_the_queue_move_the_cut_or_measure(work):
    size, asked = len(work.load(NAME).accepted), work.queue(NAME, 24)
    work[NAME].mark([row.name for row in asked[::3]], "reject")
    assert (work.precision(NAME), len(work.rerank(NAME).accepted) > 0.8 * size) == (None, True)
    work[NAME].undo()
    work[NAME].restore()
    work[NAME].mark([row.name for row in asked], "reject")
    assert len(work.rerank(NAME).accepted) < 0.6 * size


def test_a_quick_rerank_runs_no_round_and_gives_what_a_new_harvest_would(work):
    first = {row.name: row.confidence for row in work.load(NAME).candidates}
    answer(work, work.queue(NAME, 12), is_wanted)
    rounds = []
    quick = work.rerank(NAME, on_round=rounds.append)
    moved = max((row for row in quick.candidates if not row.mark), key=lambda r: abs(r.confidence - first[r.name]))
    assert not rounds
    assert f"Your marks on other rows moved it from {first[moved.name]:.2f}" in work.why(NAME, moved.name).reason
    assert standing(work.rerank(NAME)) == standing(quick)
    assert standing(work.rerank(NAME, fresh=True, on_round=rounds.append)) == standing(quick)
    assert rounds and work.check() == []


def test_the_sample_measures_precision_and_places_a_cut(work, cli):
    def actual():
        names = members(work.load(NAME))
        return sum(map(is_wanted, names)) / len(names)

    assert "queue --sample" in cli("cut", NAME, "--precision", 0.9).err
    answer(work, work.queue(NAME, 80, sample=True), is_wanted)
    for _ in range(2):  # before a rerank, and after it
        measured = work.precision(NAME)
        # A 90% interval misses one draw in ten, so the truth need only lie near it.
        assert measured.low - 0.05 <= actual() <= measured.high + 0.05
        assert measured.high < measured.low + 0.4
        work.rerank(NAME)
    assert "Measured precision" in cli("cut", NAME, "--precision", 0.85).err
    assert actual() == pytest.approx(0.85, abs=0.1)
    with pytest.raises(UsageError, match="between 0 and 1"):
        work.cut_at_precision(NAME, 90)


def test_a_cut_by_precision_means_the_same_after_a_rerank(work):
    answer(work, work.queue(NAME, 40, sample=True), is_wanted)
    work.cut_at_precision(NAME, 0.7)
    assert members(work.load(NAME)) == members(work.rerank(NAME))


def test_a_skipped_question_is_not_asked_again(work):
    skipped, *others = work.queue(NAME, 10)
    answer(work, others, is_wanted)
    work.rerank(NAME)
    assert skipped.name not in {row.name for row in work.queue(NAME, 60)}


def test_a_name_that_the_user_adds_gets_a_row_with_evidence(work):
    first = work.load(NAME)
    assert work[NAME].mark("merger was called", "accept")[0].rank is None
    after = work.rerank(NAME)
    assert "merger was called" in work[NAME].find("merger was called").evidence[0].text
    assert len(members(after) ^ members(first)) < 0.05 * len(first.accepted)


def test_a_group_moves_to_its_own_class_in_one_step(work, cli, news):
    before, groups = standing(work.load(NAME)), work.groups(NAME, 50)
    kinds = [{name for name in news.members if row.name in news.members[name]} for row in groups[0].rows]
    assert len(set().union(*kinds)) <= 1 < len(groups)
    assert len({row.id for group in groups for row in group.rows}) == sum(len(group.rows) for group in groups)
    assert cli("move", NAME, "--group", groups[0].id, "--to", "others").status == 0
    assert members(work.load("others")) == {row.name for row in groups[0].rows}
    assert "no group" in cli("mark", NAME, "--group", groups[0].id, "--accept").err
    assert cli("mark", NAME, "--group", groups[1].id, "--reject").status == 0
    assert work[NAME].overview().counts.marked == len(groups[0].rows) + len(groups[1].rows)
    work[NAME].undo()
    work[NAME].undo()
    assert (list(work), standing(work.load(NAME))) == ([NAME], before)


def test_marks_teach_the_harvest_itself_where_it_found_next_to_nothing(workspace, newsroom, news):
    shutil.copytree(newsroom.folder, workspace.folder)
    assert not workspace.harvest("vessels").accepted
    workspace["vessels"].mark(news.members["ferries"][:2], "accept")
    result = workspace.rerank("vessels")
    assert members(result) >= set(news.members["ferries"])
    assert "learned from 2 of your marks" in result.notes[-1]
