"""Kill commands at random moments, and see that nothing is lost: python -m bench.kills [--count N] [--seed N]

Three kills in four wait for a randomly chosen change on disk, since most of a short command's life is spent on
imports. The others strike at a random time. Ctrl-C goes to the whole process group, as from a terminal. `kill -9` goes
to the command alone, so its workers have to notice by themselves. It needs POSIX, and no data but `examples/`
and the sample workspaces of the tests.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from itertools import cycle, islice, product
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.figures import at_most, note
from bench.tables import print_table
from harvester import HarvesterError, Workspace
from harvester.cli.app import run

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
FIRST_FORMAT = EXAMPLES.parent / "tests/durability/samples/index1-knowledge1-model1.tar.xz"
SIGNALS = {signal.SIGKILL: "kill -9", signal.SIGINT: "Ctrl-C"}
SEEDS = ["Tarn Blue", "Wexcombe"]
HARVEST = ["harvest", "cheeses", *(f"--seed={seed}" for seed in SEEDS)]
PATIENCE = 20  # seconds for a killed command and its workers to be gone
ONCE_ONLY = ("forget", "unalias", "unlabel", "restore")  # run again after a whole run, they refuse or go back
DRAWS = 8  # kill points to try until one lands before the command ends


def write_pages(folder: Path, numbers: range, edition: int = 0, paragraphs: int = 8) -> Path:
    """Made-up pages, each of which adds its own cheese to the class."""
    folder.mkdir(exist_ok=True)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    words = ["".join(pair) for pair in product(syllables, repeat=2)]
    for number in numbers:
        chance = random.Random(f"{number} {edition}")
        prose = "".join(f"<p>The {' '.join(chance.choices(words, k=60))}.</p>" for _ in range(paragraphs))
        name = "".join(chance.choices(syllables, k=3)).title()
        news = f"<p>They sell cheeses such as {chance.choice(SEEDS)} and {name}.</p>"
        (folder / f"{number}.html").write_text(f"<title>Shop {number}</title>{news}{prose}")
    return folder


# Each of these sets up a workspace, and returns the command to kill. `home` holds the sources, and `out` the exports.


def first_index(space: Workspace, home: Path, out: Path) -> list[object]:
    return ["index", write_pages(home / "pages", range(80)), "--queries", EXAMPLES / "searches.tsv"]


def first_index_with_workers(space: Workspace, home: Path, out: Path) -> list[object]:
    return ["index", write_pages(home / "pages", range(70), paragraphs=200), "--workers", 2]


def index_of_changed_and_deleted_files(space: Workspace, home: Path, out: Path) -> list[object]:
    space.index(pages := write_pages(home / "pages", range(80)))
    _harvest_and_mark(space)
    write_pages(pages, range(70, 90), edition=1, paragraphs=9)
    for number in range(10):
        (pages / f"{number}.html").unlink()
    return ["index", pages]


def index_with_compaction(space: Workspace, home: Path, out: Path) -> list[object]:
    """Two small runs, and then enough pages for the writer to join whatever segments they left."""
    space.index(pages := write_pages(home / "pages", range(60)))
    space.index(write_pages(pages, range(60, 65)))
    _harvest_and_mark(space)
    return ["index", write_pages(pages, range(65, 130))]


def index_after_a_small_change(space: Workspace, home: Path, out: Path) -> list[object]:
    """Small enough for the postings and the lexicon to be revised, and not derived anew."""
    space.index(pages := write_pages(home / "pages", range(80)))
    _harvest_and_mark(space)
    (pages / "0.html").unlink()
    return ["index", write_pages(pages, range(1, 2), edition=1, paragraphs=9)]


def index_of_a_large_file(space: Workspace, home: Path, out: Path) -> list[object]:
    """More than one batch, so that a second run continues from a checkpoint."""
    notice = "<p>" + "Nevertheless, everything was otherwise. " * 50
    texts = [page.read_text() + notice * 30 for page in sorted(write_pages(home / "pages", range(80)).iterdir())]
    (records := home / "pages.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    return ["index", records, "--workers", 1]


def forget_a_page(space: Workspace, home: Path, out: Path) -> list[object]:
    """It changes the index, and then the saved list, which loses the page's cheese."""
    space.index(pages := write_pages(home / "pages", range(80)))
    _harvest_and_mark(space)
    return ["forget", pages / "0.html"]


def migration_by_index(space: Workspace, home: Path, out: Path) -> list[object]:
    _of_the_first_release(space)
    return ["index", write_pages(home / "pages", range(10))]


def migration_by_mark(space: Workspace, home: Path, out: Path) -> list[object]:
    _of_the_first_release(space)
    return ["mark", "cheeses", "Greywether", "--reject"]


def first_harvest(space: Workspace, home: Path, out: Path) -> list[object]:
    space.index(EXAMPLES / "valley")
    return [*HARVEST]


def harvest_of_a_marked_class(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    return [*HARVEST, "--not", "Pellam"]


def refine(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    return ["refine", "cheeses"]


def mark(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    return ["mark", "cheeses", *(row.name for row in space["cheeses"].rows(offset=30, limit=200).rows), "--reject"]


def rerank_after_marks(space: Workspace, home: Path, out: Path) -> list[object]:
    """With enough text, the stored rows are scored again and nothing is harvested."""
    space.index([EXAMPLES / "valley", write_pages(home / "pages", range(80), paragraphs=20)])
    space.harvest("cheeses", SEEDS)
    space["cheeses"].mark("Pellam", "reject")
    return ["rerank", "cheeses"]


def move_to_a_new_class(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    return ["move", "cheeses", *(row.name for row in space["cheeses"].rows(offset=30, limit=200).rows), "--to", "rest"]


def trust_a_list(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    return ["trust", "cheeses", space["cheeses"].sources(kind="list").sources[0].id]


def delete_an_alias(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    space["cheeses"].merge("Quarrender", "Hollin Gold")
    return ["unalias", "cheeses", "Hollin Gold"]


def drop_an_inferred_name(space: Workspace, home: Path, out: Path) -> list[object]:
    space.index(EXAMPLES / "valley")
    result = space.harvest(None, SEEDS)
    return ["unlabel", next(iter(space)), result.name]


def restore_a_list(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    space.harvest("cheeses", SEEDS, ["Pellam"])
    return ["restore", "cheeses"]


def export_to_a_file(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    space.export("cheeses", out / "cheeses.jsonl")
    return ["export", "cheeses", "--all", "-o", out / "cheeses.jsonl"]


def export_to_a_folder(space: Workspace, home: Path, out: Path) -> list[object]:
    _marked_valley(space)
    space.export(None, out, "gate")
    space.harvest(EXAMPLES / "ciders.toml")
    return ["export", "--all", "--format", "gate", "-o", out]


def _of_the_first_release(space: Workspace) -> None:
    with tarfile.open(FIRST_FORMAT) as archive:
        for member in archive:
            if member.name.startswith("./.harvester/") and (file := archive.extractfile(member)):
                path = space.folder / member.name.removeprefix("./.harvester/")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.read())


def _marked_valley(space: Workspace) -> None:
    space.index(EXAMPLES / "valley")
    _harvest_and_mark(space)


def _harvest_and_mark(space: Workspace) -> None:
    space.harvest("cheeses", SEEDS)
    space["cheeses"].mark(["Foxglove Dry", "Pomeroy Red"], "reject")
    space["cheeses"].mark("Abbot's Thumb", "accept")


Setup = Callable[[Workspace, Path, Path], list[object]]
SETUPS: list[Setup] = [
    first_index,
    first_index_with_workers,
    index_of_changed_and_deleted_files,
    index_with_compaction,
    index_after_a_small_change,
    index_of_a_large_file,
    forget_a_page,
    migration_by_index,
    migration_by_mark,
    first_harvest,
    harvest_of_a_marked_class,
    refine,
    mark,
    rerank_after_marks,
    move_to_a_new_class,
    trust_a_list,
    delete_an_alias,
    drop_an_inferred_name,
    restore_a_list,
    export_to_a_file,
    export_to_a_folder,
]


class State(NamedTuple):
    """All that a user can see."""

    decisions: dict[str, object]
    lists: str
    files: dict[str, bytes]  # exported, with any litter beside them
    sources: object
    found: object  # by a new harvest, where the command changes the index


class Kill(NamedTuple):
    landed: bool  # before the command ended by itself
    after_first_write: bool
    failures: list[str]


class Scene:
    """A command, the folder as it finds it, and what it makes of that if it is left alone."""

    def __init__(self, setup: Setup, home: Path) -> None:
        self._folder, self._start = home / "run", home / "start"
        self._workspace, self._out = self._folder / "workspace", self._folder / "out"
        self._out.mkdir(parents=True)
        command = setup(Workspace(self._workspace), home, self._out)
        self._arguments = [*map(str, command), "-w", str(self._workspace)]
        self.command = self._arguments[0]
        shutil.copytree(self._folder, self._start)
        self._before = self._state()
        self._first_write: float | None = None  # in the command's processor time
        self._reset()  # looking at an old workspace has migrated it
        with self._launch() as process:
            started = time.perf_counter()
            self._changes = sum(self._watch(process)) or 1
            self._seconds = time.perf_counter() - started
            if process.wait():
                raise RuntimeError(f"{self._arguments} fails even when left alone: {process.communicate()[1]}")
        self._after, self._size = self._state(), _size(self._folder)
        if self._after == self._before:
            raise RuntimeError(f"{self._arguments} changes nothing, so killing it would prove nothing")

    def _reset(self) -> None:
        shutil.rmtree(self._folder)
        shutil.copytree(self._start, self._folder)

    def kill(self, number: signal.Signals, chance: random.Random) -> Kill:
        self._reset()
        at_change, at_time = chance.randint(1, self._changes), chance.uniform(_boot_seconds(), self._seconds)
        is_timed, seen = chance.random() < 0.25, 0
        with self._launch() as process:
            deadline = time.perf_counter() + at_time
            for changed in self._watch(process):
                seen += changed
                if time.perf_counter() > deadline if is_timed else seen >= at_change:
                    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
                    break
            try:
                out, err = process.communicate(timeout=PATIENCE)  # the pipes close when the last worker has gone
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return Kill(True, seen > 0, ["it, or one of its workers, kept running"])
        # A shell reports death by Ctrl-C as 130 too. That is how Python ends while it is shutting down anyway.
        failures = [] if process.returncode in (0, 128 + number, -number) else [f"exit status {process.returncode}"]
        if number == signal.SIGINT and any(sign in err for sign in ("Traceback", "Error", "Exception", "Warning")):
            failures.append(f"it printed:\n{err}")
        try:
            failures += self.judge(acknowledged=bool(out) or not process.returncode)
        except HarvesterError as error:
            failures.append(f"the workspace does not open: {error}")
        return Kill(process.returncode != 0, seen > 0, failures)

    def judge(self, *, acknowledged: bool) -> Iterator[str]:
        """What is wrong with the folder as a run left it, and after the command has been run again."""
        left = self._state(harvest=False)
        if self._workspace.exists():
            yield from (f"damage: {damage}" for damage in Workspace(self._workspace).check())
        allowed = [self._after] if acknowledged else [self._before, self._after]
        if (left.decisions, left.lists) not in [(state.decisions, state.lists) for state in allowed]:
            yield "marks or lists are lost, or half written"
        for name in self._after.files:
            if left.files.get(name) not in [state.files.get(name) for state in allowed]:
                yield f"{name} is neither the old file nor the new"
        if self.command not in ONCE_ONLY or left != self._after._replace(found=None):
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as err:
                status = run(self._arguments)
            if status:
                yield f"running it again fails: {err.getvalue()}"
        for part, again, alone in zip(State._fields, self._state(), self._after, strict=True):
            if again != alone:
                yield f"running it again gives other {part} than one whole run"
        if _size(self._folder) > 1.2 * self._size:
            yield f"litter stays: {_size(self._folder):,} bytes against {self._size:,}"

    def _state(self, *, harvest: bool = True) -> State:
        space, lists = Workspace(self._workspace), io.StringIO()
        if list(space):
            space.export(None, lists, "jsonl", all=True)
        sources, found = space.status().sources, None
        if harvest and sources and self.command in ("index", "forget"):
            found = [(row, row.evidence) for row in space.harvest("cheeses", SEEDS, save=False, rounds=1).accepted]
        files = {file.name: file.read_bytes() for file in self._out.iterdir()}
        return State({name: space[name].history() for name in space}, lists.getvalue(), files, sources, found)

    def _launch(self) -> subprocess.Popen[str]:
        self._unchanged = _listing(self._folder)
        return subprocess.Popen(
            [sys.executable, "-u", "-m", "harvester", *self._arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job would ignore it
        )

    def _watch(self, process: subprocess.Popen[str]) -> Iterator[bool]:
        """Whether the folder has changed, at each look while the process lives."""
        last, clock, is_starting = self._unchanged, psutil.Process(process.pid), bool(self._first_write)
        while process.poll() is None:
            now = _listing(self._folder)
            if now != last and self._first_write is None:
                self._first_write = sum(clock.cpu_times()[:2])
            yield now != last
            last = now
            # Looking closely costs as much as the command does, so that waits until it is about to write.
            is_starting = is_starting and sum(clock.cpu_times()[:2]) < 0.7 * (self._first_write or 0)
            time.sleep(0.01 if is_starting else 0.0005)


def _listing(folder: Path) -> set[tuple[str, int, int]]:
    found = set()
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                status = os.lstat(path := f"{parent}/{name}")
                found.add((path, status.st_size, status.st_mtime_ns))
    return found


def _size(folder: Path) -> int:
    return sum(size for _, size, _ in _listing(folder))


@cache
def _boot_seconds() -> float:
    """Until Python has started, no program of ours can keep it from printing a traceback."""
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import runpy, harvester.cli"], check=True)
    return 2 * (time.perf_counter() - started)


def kill_until_it_lands(scene: Scene, number: signal.Signals, chance: random.Random) -> Iterator[Kill]:
    for _ in range(DRAWS):
        yield (kill := scene.kill(number, chance))
        if kill.landed:
            return
    yield Kill(False, False, ["no signal stopped it"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="kills that must land")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[""], help="keep the cases with one of these in their name")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    cases = product([setup for setup in SETUPS if any(part in setup.__name__ for part in options.only)], SIGNALS)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        scene_of = cache(lambda setup: Scene(setup, Path(scratch, setup.__name__)))
        for setup, number in islice(cycle(cases), options.count):
            scene = scene_of(setup)
            for kill in kill_until_it_lands(scene, number, chance):
                counts[f"`{scene.command}`"].update(
                    {SIGNALS[number] if kill.landed else "late": 1},
                    writing=int(kill.landed and kill.after_first_write),
                    failed=int(bool(kill.failures)),
                )
                for failure in kill.failures:
                    note(setup.__name__, SIGNALS[number], failure)
    counts["all"] = sum(counts.values(), Counter[str]())
    rows = [
        (name, *(row[how] for how in SIGNALS.values()), row["writing"], row["late"], at_most(row["failed"], 0, "d"), 0)
        for name, row in counts.items()
    ]
    print_table(("", *SIGNALS.values(), "of those, after its first write", "came too late", "failures", "target"), rows)


if __name__ == "__main__":
    main()
