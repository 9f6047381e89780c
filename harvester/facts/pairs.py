"""Grows a relation from seed pairs. The harvesting loop finds the subjects, and the pairs judge their providers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from harvester.arrays import Floats, Keys, Mask, best_by, locate, max_by, pair_keys, pick, sum_by, top
from harvester.facts.claims import CERTAIN, Claims
from harvester.facts.pair_patterns import PatternLearner
from harvester.facts.providers import COLUMN, FIELD, RULE, Provider, field_provider
from harvester.facts.results import Pair, Relation
from harvester.facts.sources import Sources
from harvester.facts.subjects import Subjects
from harvester.index import Index
from harvester.loop import run_harvest
from harvester.model.errors import UsageError
from harvester.model.harvest import Harvest, Pattern
from harvester.model.request import ClassSpec
from harvester.ranking.cut import cut
from harvester.text.tokens import Phrase, name_phrase, phrase_keys

SeedPairs = Mapping[str, str] | Iterable[str | tuple[str, str]]
Harvester = Callable[[ClassSpec], Harvest]

_HARVESTS, _ROUNDS = 2, 3
_MANY_SEEDS = 20  # from which all patterns are learned at once
_LEADERS = 20  # subjects that seed the next harvest
_SPARE_SUBJECTS = 250  # candidates below the harvest's cut, which a good value may yet vouch for
_FIELDS = 40  # field names of infoboxes that are tried
_EXAMPLES, _TRUSTED = 80, 0.7  # from how many pairs new patterns are learned, and how sure they must be
_CHANCE = 0.35  # a provider no more precise than this counts for nothing
_LUCKY = 0.7  # agreements that a provider has by luck
_ERROR_COST = 2  # agreements that one error undoes
_RIVAL_VALUE = 0.3  # of an error, for another value where a subject may have several
_RULE_PRIOR = 1.5  # the agreements that a rule's stated precision is worth
_SURE_MEMBER, _LEAST_DOUBT = 0.3, 0.001
_VOUCHING = 40  # the most by which providers multiply a subject's odds of belonging
_LEAST_SHOWN, _LEAST_SHOWN_PRECISION = 0.1, 0.3  # of a pair, and of a pattern


def read_pairs(seeds: SeedPairs) -> list[tuple[str, str]]:
    """From a mapping, pairs, or strings such as "Assam: India"."""
    given = seeds.items() if isinstance(seeds, Mapping) else [seeds] if isinstance(seeds, str) else seeds
    pairs = set()
    for seed in given:
        parts = seed.split(": " if ": " in seed else ":") if isinstance(seed, str) else seed
        if len(parts) != 2 or not all(isinstance(part, str) and part.strip() for part in parts):
            raise UsageError(f"Cannot read the pair {seed!r}. Write a subject, one colon and its value: 'Tea: Leaf'.")
        pairs.add((parts[0].strip(), parts[1].strip()))
    if len({subject for subject, _ in pairs}) < 2:
        raise UsageError("One pair does not show which relation is meant. Give pairs for two subjects or more.")
    return sorted(pairs)


class _Belief:
    """How far some providers, and the pairs that they give, are to be trusted."""

    def __init__(self, claims: Claims, seeds: list[tuple[int, Phrase]], membership: Floats, keys: Keys) -> None:
        self.claims, self._membership = claims, membership
        self._seeded = np.isin(claims.subjects, [subject for subject, _ in seeds])
        self._exclusive = len({subject for subject, _ in seeds}) == len(seeds)
        self.is_seed: Mask = np.zeros(len(claims), bool)
        for (subject, _), key in zip(seeds, phrase_keys([value for _, value in seeds]), strict=True):
            self.is_seed |= (claims.subjects == subject) & (claims.values == key)
        # A value is written as the seeds' are: as a name, a figure or in lower case.
        self._apt = np.isin(claims.shapes, claims.shapes[self.is_seed])[claims.pairs]
        self.strengths = np.zeros(len(claims.pairs))
        for _ in range(_ROUNDS):
            self.precisions = self._judge()
            # Providers that are right by chance, as "Y, X" is of a place's best-known town, err together.
            self.strengths = claims.strengths(np.maximum(self.precisions - _CHANCE, 0) / (1 - _CHANCE)) * self._apt
        self.stated = claims.confidence(self.strengths, exclusive=self._exclusive) * ~(self._seeded & self._exclusive)
        self.confidence = np.where(self.is_seed, 1.0, self.stated * self._belonging()[claims.subjects])
        misread = self._misread(keys)
        self.confidence, self.is_misread = self.confidence * (1 - misread), misread > 0

    def _misread(self, keys: Keys) -> Floats:
        """A subject that is a likelier pair's value comes of reading a list one place out, unless the seeds chain."""
        claims = self.claims
        own = keys[claims.subjects]
        if np.isin(claims.values[self.is_seed], own[self.is_seed]).any():
            return np.zeros(len(claims))
        values, same = np.unique(claims.values, return_inverse=True)
        as_value = pick(max_by(same, self.confidence, len(values)), locate(values, own))
        return np.asarray(as_value * (as_value > self.confidence))

    def _judge(self) -> Floats:
        """A provider is right as often as it agrees with the seeds, and with what the other documents say."""
        claims, count = self.claims, len(self.claims.providers)
        subjects, seed = claims.places.owners, self.is_seed[claims.pairs]
        documents = claims.corpus.document_at(claims.places.starts)
        same_page = np.unique(pair_keys(claims.pairs, documents), return_inverse=True)[1]
        totals = sum_by(claims.pairs, self.strengths, len(claims))
        elsewhere = np.maximum(totals[claims.pairs] - sum_by(same_page, self.strengths, 0)[same_page], 0)
        right = np.where(seed, 1.0, (1 - np.exp(-elsewhere)) ** 2)
        best = max_by(claims.subjects, np.where(self.is_seed, CERTAIN, totals), len(self._membership))[subjects]
        wrong = (1 - np.exp(-best)) ** 2 * (1 - right) * (~seed & (best > totals[claims.pairs]))
        wrong *= self._apt * (1.0 if self._exclusive else _RIVAL_VALUE)
        # One agreement is mostly luck, since providers are chosen for it, and an error counts double.
        rights, wrongs = sum_by(claims.origins, right, count), sum_by(claims.origins, wrong, count)
        learned = np.maximum(rights - _LUCKY, 0) / (rights + _ERROR_COST * wrongs + 1 - _LUCKY)
        priors = np.array([provider.precision for provider in claims.providers])
        kinds = np.array([provider.kind for provider in claims.providers])
        # A rule names the relation, so it is believed until it errs. A column is likelier right than a run of words.
        ruled = (rights + _RULE_PRIOR * priors) / (rights + _ERROR_COST * wrongs + _RULE_PRIOR)
        return np.asarray(np.where(kinds == RULE, ruled, learned * (1 + priors * (1 - learned) / 2)))

    def _belonging(self) -> Floats:
        """A doubtful member of the class gains from providers that give values to sure members alone."""
        claims, member = self.claims, self._membership
        subjects, count = claims.places.owners, len(claims.providers)
        purity = sum_by(claims.origins, member[subjects] > _SURE_MEMBER, count) / (
            sum_by(claims.origins, None, count) + 1
        )
        vouched = max_by(subjects, (purity * self.precisions)[claims.origins], len(member))
        odds = member / (1 + _LEAST_DOUBT - member) * (1 + _VOUCHING * vouched**2)
        return np.asarray(odds / (1 + odds))


def grow_relation(
    index: Index, seeds: SeedPairs, name: str | None = None, harvest: Harvester | None = None
) -> Relation:
    """If two seeds share a subject, a subject may have several values. Otherwise its values compete.

    Subjects with sure values seed a second harvest, since a few seeds often suggest too narrow a class.
    """
    given = read_pairs(seeds)
    harvest = harvest or partial(run_harvest, index)
    leaders = [subject for subject, _ in given]
    for _ in range(_HARVESTS):
        found = harvest(ClassSpec(seeds=tuple(dict.fromkeys(leaders))))
        cases = {_case(member.name) for member in found.candidates if member.seed}
        alike = [member for member in found.candidates if _case(member.name) in cases]
        alike = alike[: len(found.accepted) + _SPARE_SUBJECTS]
        sources = Sources(Subjects(index, [(member.name, *member.aliases) for member in alike]), [name] if name else [])
        growth = Growth(sources, np.array([member.confidence for member in alike]), given, name)
        if not (more := growth.leaders()):
            break
        leaders = [subject for subject, _ in given] + more
    return growth.relation()


def _case(name: str) -> tuple[bool, bool]:
    """Subjects are written as the seeds are, which leaves out codes and stray phrases."""
    return name[:1].isupper(), name.isupper()


class Growth:
    """Rounds of learning patterns from sure pairs, and pairs from good providers, over one list of subjects."""

    def __init__(self, sources: Sources, membership: Floats, given: list[tuple[str, str]], name: str | None) -> None:
        subjects = self._subjects = sources.subjects
        self._given = {pair: (subjects.number_of(pair[0]), name_phrase(pair[1], subjects.language)) for pair in given}
        self._seeds = [(subject, value) for subject, value in self._given.values() if subject >= 0 and value]
        self._membership = membership
        labels = [each.name for each in sources.attributes if FIELD in each.seen][:_FIELDS]
        labels = list(dict.fromkeys([*labels, *filter(None, [name])]))
        self._providers = [*sources.columns, *(field_provider(subjects, each, sources.fields(each)) for each in labels)]
        learner, examples = PatternLearner(subjects), self._seeds
        for number in range(_ROUNDS if len(examples) < _MANY_SEEDS else 1):
            self._believe(learner.learn(examples))
            if number == 0:
                self._name = name or _relation_name(self._belief)
                # Another field of the same pages is another attribute, though the seeds may have one value for both.
                if self._name and sources.fields(self._name):
                    self._providers = [each for each in self._providers if each.kind != FIELD]
                    self._providers.append(field_provider(subjects, self._name, sources.fields(self._name)))
                self._believe(sources.sentences.providers(self._name) if self._name else ())
            examples = list(dict.fromkeys(self._seeds + self._surest()))

    def _believe(self, providers: Iterable[Provider]) -> None:
        self._providers = [*self._providers, *providers]
        claims = Claims(self._subjects.corpus, self._providers)
        self._belief = _Belief(claims, self._seeds, self._membership, self._subjects.keys)

    def _surest(self) -> list[tuple[int, Phrase]]:
        belief, claims = self._belief, self._belief.claims
        sure = top((belief.stated >= _TRUSTED) * belief.confidence, _EXAMPLES)
        places = claims.places.where(best_by(claims.pairs, belief.strengths)[sure])
        return list(zip(places.owners.tolist(), claims.corpus.phrases(places.starts, places.ends), strict=True))

    def leaders(self) -> list[str]:
        """Subjects with sure values, drawn evenly from the likeliest member to the least."""
        subjects = np.unique(self._belief.claims.subjects[(self._belief.stated >= _TRUSTED) & ~self._belief.is_misread])
        return [self._subjects.names[subject] for subject in subjects[:: len(subjects) // _LEADERS + 1].tolist()]

    def relation(self) -> Relation:
        belief, claims = self._belief, self._belief.claims
        stated = set(zip(claims.subjects[belief.is_seed].tolist(), claims.values[belief.is_seed].tolist(), strict=True))
        notes = [
            _unseen(*pair)
            for pair, (subject, value) in self._given.items()
            if not value or (subject, int(phrase_keys([value])[0])) not in stated
        ]
        return Relation(self._name, _pairs(belief, self._subjects.names), _patterns(belief), notes)


def _unseen(subject: str, value: str) -> str:
    return f"No table, infobox or recurring phrase pairs {subject!r} with {value!r}. Check both spellings."


def _relation_name(belief: _Belief) -> str | None:
    """The heading of the column or field that gives most right pairs."""
    claims = belief.claims
    headed = [provider.kind in (COLUMN, FIELD) and provider.text[:1].isalpha() for provider in claims.providers]
    best = top(sum_by(claims.origins, None, len(headed)) * belief.precisions * (belief.precisions > 0.5) * headed, 1)
    return claims.providers[best[0]].text.lower() if len(best) else None


def _pairs(belief: _Belief, names: list[str]) -> list[Pair]:
    claims, confidence = belief.claims, belief.confidence
    rows = top(confidence * (confidence >= _LEAST_SHOWN), len(claims))
    values, seeds = claims.describe(rows, confidence, belief.strengths), int(belief.is_seed.sum())
    accepted = seeds + cut(confidence[rows[seeds:]])
    return [
        Pair(names[claims.subjects[row]], v.text, v.confidence, rank < accepted, bool(belief.is_seed[row]), v.evidence)
        for rank, (row, v) in enumerate(zip(rows.tolist(), values, strict=True))
    ]


def _patterns(belief: _Belief) -> list[Pattern]:
    providers: Sequence[Provider] = belief.claims.providers
    counts = np.bincount(belief.claims.origins, minlength=len(providers))
    return [
        Pattern(providers[row].kind, providers[row].text, round(float(belief.precisions[row]), 4), int(counts[row]))
        for row in top(
            counts * belief.precisions * (belief.precisions > _LEAST_SHOWN_PRECISION), len(providers)
        ).tolist()
    ]
