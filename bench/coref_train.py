"""Retrains the coreference model on open data: python -m bench.coref_train [syntax] [pairs] [prune] [--data FOLDER]"""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from bench import coref_data as data
from bench.coref import Trial, development_trials
from bench.data import parse_with_data
from harvester.arrays import offsets_of, spread
from harvester.coref import syntax as s
from harvester.coref.discourse import Discourse
from harvester.coref.documents import MODEL_FILE, describe_mentions
from harvester.coref.lexicon import load_lexicon
from harvester.coref.mentions import Mentions
from harvester.coref.pairs import Pairs, blocks, find_pairs, pair_features
from harvester.learning import sigmoid
from harvester.learning.hashed import HashedNetwork, load_hashed_networks, one_hot, save_hashed_networks
from harvester.learning.hashed_training import HashedTrainer, Part, new_hashed_network
from harvester.learning.linear import choice_loss
from harvester.text.language import load_language

MODEL = load_lexicon("en").folder / MODEL_FILE
_STAGES = ("syntax", "pairs", "prune")
ALONE, UNKNOWN = -1, -2  # in place of a cluster
_EAGERNESS = 0.25  # added to the log odds of every link; chosen on the development sets
_PASSES = 4
_CLASS_RATE, _EDGE_RATE, _PAIR_RATE = 0.06, 0.04, 0.025
_AFFINITY_SHARE = 0.3  # of the loss, for the second output, which judges each pair alone
_RULED_OUT = -6  # log odds
_CLEAR_GAIN = 0.015  # two fits differ by about 0.01 through chance alone
_SNIPPET_COPIES = 2  # they are few, and the only pronouns in encyclopaedic prose
Networks = dict[str, HashedNetwork]


def discourse(documents: list[data.Labelled] | list[data.Snippet]) -> Discourse:
    return Discourse([document.sentences for document in documents], load_language())


def annealed(rate: float, progress: float) -> float:
    """It falls to nothing over the second half of training."""
    return rate * min(1, 2 * (1 - progress))


def class_slope(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of cross-entropy. A label of -1 is unknown."""
    shares = softmax(scores, axis=1)
    shares[np.arange(len(labels)), labels] -= 1
    return shares * (labels >= 0)[:, None]


def fit_classes(network: HashedNetwork, slots: np.ndarray, labels: list[tuple[slice, np.ndarray]], passes: int) -> None:
    trainer = HashedTrainer(network, dropout=0.25)
    batches = [rows for _ in range(passes) for rows in trainer.batches(len(slots), 256)]
    for done, rows in enumerate(batches):
        trainer.step(
            [Part(slots[rows])],
            lambda scores, rows=rows: np.hstack([class_slope(scores[:, at], known[rows]) for at, known in labels]),
            annealed(_CLASS_RATE, done / len(batches)),
        )


def gold_heads(text: Discourse, tags: np.ndarray, labels: list[dict]) -> tuple[np.ndarray, ...]:
    """Starts, ends, heads and labels. Of mentions with one head, the shortest is kept."""
    starts, ends = text.place_spans(labels)
    heads, values = s.find_heads(text, tags, starts, ends), np.array([v for each in labels for v in each.values()])
    order = np.argsort(ends - starts, kind="stable")
    kept = order[np.unique(heads[order], return_index=True)[1]]
    return starts[kept], ends[kept], heads[kept], values[kept]


def train_syntax() -> Networks:
    parsed, novels = data.gum("train"), data.litbank("train")
    documents = parsed + novels + data.redocred()
    text = discourse(documents)
    networks = {
        "tags": new_hashed_network(15, 32, len(s.Tag)),
        "heads": new_hashed_network(15, 32, 48, s.ROLES.stop),
        "starts": new_hashed_network(13, 24, 16, 1),
        "ends": new_hashed_network(13, 32, 24, 1),
    }
    rows = text.places[: text.first_places[len(parsed)]]
    known = np.concatenate([document.tags for document in parsed])
    fit_classes(networks["tags"], networks["tags"].slots(s.tag_features(text))[rows], [(slice(None), known)], 8)
    tags = s.find_tags(text, networks["tags"])
    best_tags = tags.copy()
    best_tags[rows] = known

    is_head, kinds, roles = np.full((3, len(text)), -1)
    starts, ends, heads, kinds_of = gold_heads(text, best_tags, [document.kinds for document in documents])
    is_head[rows], kinds[heads] = np.isin(rows, heads), kinds_of
    _, _, with_role, roles_of = gold_heads(text, best_tags, [document.roles for document in parsed])
    roles[with_role] = roles_of
    rows = np.union1d(rows, heads)
    labels = [(s.IS_HEAD, is_head[rows]), (s.KINDS, kinds[rows]), (s.ROLES, roles[rows])]
    fit_classes(networks["heads"], networks["heads"].slots(s.head_features(text, tags))[rows], labels, 6)

    syntax, whole = s.analyse(text, networks), text.documents[heads] < len(parsed) + len(novels)
    lasts = np.maximum(ends - 1 - (best_tags[ends - 1] == s.Tag.POSSESSIVE), heads)
    for side, name, gold in ((-1, "starts", starts), (1, "ends", lasts)):
        edges, owners, features = s.edge_choices(text, syntax, heads[whole], side)
        fit_choices(networks[name], networks[name].slots(features), owners, edges == gold[whole][owners])
    return networks


def fit_choices(network: HashedNetwork, slots: np.ndarray, owners: np.ndarray, right: np.ndarray) -> None:
    counts, trainer = np.bincount(owners), HashedTrainer(network, dropout=0.2)
    firsts, usable = offsets_of(counts), np.flatnonzero((np.bincount(owners, right) > 0) & (counts > 1))
    batches = [usable[batch] for _ in range(5) for batch in trainer.batches(len(usable), 64)]
    for done, batch in enumerate(batches):
        rows, groups = spread(firsts[batch], counts[batch])
        trainer.step(
            [Part(slots[rows])],
            lambda scores, rows=rows, groups=groups: choice_loss(scores[:, 0], groups, right[rows])[1][:, None],
            annealed(_EDGE_RATE, done / len(batches)),
        )


class Examples(NamedTuple):
    as_antecedent: np.ndarray  # slots, for each mention
    as_anaphor: np.ndarray
    slots: np.ndarray  # for each pair
    antecedents: np.ndarray
    anaphors: np.ndarray
    corefer: np.ndarray
    easy: np.ndarray


def examples_of(network: HashedNetwork, mentions: Mentions, clusters: np.ndarray, asked: np.ndarray) -> Examples:
    pairs = find_pairs(mentions)
    pairs = Pairs(*(column[asked[pairs.anaphors] & (clusters[pairs.antecedents] != UNKNOWN)] for column in pairs))
    corefer = (clusters[pairs.antecedents] == clusters[pairs.anaphors]) & (clusters[pairs.anaphors] >= 0)
    # A name or noun phrase learns from a pronoun only where it has no fuller antecedent.
    fuller = corefer & ~mentions.is_pronoun[pairs.antecedents]
    has_fuller = (np.bincount(pairs.anaphors, fuller, len(mentions)) > 0) & ~mentions.is_pronoun
    slots = np.vstack([network.slots(pair_features(mentions, part)) for part in blocks(pairs)])
    sides = (network.slots(mentions.features(side)) for side in ("antecedent", "anaphor"))
    return Examples(
        *sides, slots, pairs.antecedents, pairs.anaphors, corefer, np.where(has_fuller[pairs.anaphors], fuller, corefer)
    )


def clusters_by_head(mentions: Mentions, documents: list[data.Labelled], otherwise: int) -> np.ndarray:
    _, ends, heads, clusters = gold_heads(mentions.text, mentions.tags, [document.clusters for document in documents])
    single = (mentions.tags[heads + 1] != s.Tag.CONJUNCTION) | (ends <= heads + 2)
    at_token = np.full(len(mentions.text), otherwise)
    at_token[heads[single]] = clusters[single]
    spans = zip(
        mentions.documents, mentions.text.count_spans(mentions.starts, mentions.ends), mentions.heads, strict=True
    )
    return np.array([documents[document].clusters.get(span, at_token[head]) for document, span, head in spans])


def gather(networks: Networks) -> Examples:
    network, found = networks["pairs"], []

    novels = data.litbank("train")
    mentions = describe_mentions(discourse(novels), networks, [novel.clusters for novel in novels])
    spans = zip(mentions.documents, mentions.text.count_spans(mentions.starts, mentions.ends), strict=True)
    clusters = np.array([novels[document].clusters[span] for document, span in spans])
    found.append(examples_of(network, mentions, clusters, clusters != UNKNOWN))

    # Annotation schemes differ on generic mentions, so the model sees GUM under both of its schemes.
    parsed = data.gum("train")
    wider = [replace(document, clusters=document.entities) for document in parsed]
    for documents, otherwise in ((parsed + wider, ALONE), (data.redocred(), UNKNOWN)):
        mentions = describe_mentions(discourse(documents), networks)
        clusters = clusters_by_head(mentions, documents, otherwise)
        found.append(examples_of(network, mentions, clusters, clusters != UNKNOWN))
    found.append(examples_of(network, mentions, *subject_clusters(mentions, clusters)))

    snippets = [snippet for snippet in data.gap("development") if any(truth for _, truth in snippet.names)]
    mentions = describe_mentions(discourse(snippets), networks)
    found += [examples_of(network, mentions, *snippet_clusters(mentions, snippets))] * _SNIPPET_COPIES

    bases = offsets_of(np.array([len(each.as_anaphor) for each in found]))
    found = [
        e._replace(antecedents=e.antecedents + base, anaphors=e.anaphors + base)
        for e, base in zip(found, bases, strict=False)
    ]
    return Examples(*(np.ascontiguousarray(np.concatenate(columns)) for columns in zip(*found, strict=True)))


def subject_clusters(m: Mentions, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels by rule, for encyclopaedia introductions in which only names are marked.

    "The band" is the article's subject if that was defined as a band, and so is a pronoun that opens a sentence.
    """
    subject, opens = clusters[m.firsts], m.text.is_break[m.starts - 1]
    defined = (m.head_words > 0) & (m.head_words & ~m.descriptions[m.firsts] == 0)
    classed = (m.noun_classes > 0) & (m.noun_classes == np.where(m.kinds[m.firsts] == s.Kind.ORGANISATION, 1, -1))
    is_person = m.kinds[m.firsts] == s.Kind.PERSON
    pronoun = np.where(is_person, m.text.is_a("he", "she")[m.heads], m.text.is_a("it")[m.heads])
    asked = m.is_definite & ~m.is_plural & (defined | (classed & opens)) | (pronoun & opens)
    asked &= (subject >= 0) & m.is_name[m.firsts] & (m.sentences > m.sentences[m.firsts])
    return np.where(asked, subject, clusters), asked


def snippet_clusters(mentions: Mentions, snippets: list[data.Snippet]) -> tuple[np.ndarray, np.ndarray]:
    """Only the pronoun is asked about. Names that could be other mentions of its referent are left unknown."""
    text, heads = mentions.text, mentions.heads
    pronouns, _ = text.place_spans([[(snippet.pronoun, snippet.pronoun + 1)] for snippet in snippets])
    starts, ends = text.place_spans([[span for span, truth in snippet.names if truth][:1] for snippet in snippets])
    starts, ends, pronouns = (column[mentions.documents] for column in (starts, ends, pronouns))
    right = (starts <= heads) & (heads < ends)
    alike = (text.stems[heads] == text.stems[starts]) | (text.stems[heads] == text.stems[ends - 1])
    alike |= text.stems[mentions.name_starts] == text.stems[starts]
    asked = (heads == pronouns) & (np.bincount(mentions.documents, right) > 0)[mentions.documents]
    unknown = mentions.is_pronoun & (text.classes[heads] & text.classes[pronouns] > 0)
    return np.where(right | asked | alike, 0, np.where(unknown, UNKNOWN, ALONE)), asked


def train_pairs(networks: Networks, pruned: frozenset[str] = frozenset()) -> None:
    network = networks["pairs"] = replace(new_hashed_network(13, 48, 32, 2), pruned=pruned)
    examples, trainer = gather(networks), HashedTrainer(network, dropout=0.15)
    selected = np.arange(len(examples.anaphors))
    for number in range(_PASSES):
        asked, firsts, counts = np.unique(examples.anaphors[selected], return_index=True, return_counts=True)
        batches = trainer.batches(len(asked), 128)
        for place, batch in enumerate(batches):
            rows, owners = spread(firsts[batch], counts[batch])
            rate = annealed(_PAIR_RATE, (number + place / len(batches)) / _PASSES)
            fit_pairs(trainer, examples, selected[rows], asked[batch], owners, rate)
        if number % 3 == 1:
            selected = hard_examples(network, examples)
    network.layers[-1].biases[0] += _EAGERNESS


def fit_pairs(
    trainer: HashedTrainer, examples: Examples, rows: np.ndarray, asked: np.ndarray, owners: np.ndarray, rate: float
) -> None:
    corefer, easy = examples.corefer[rows], examples.easy[rows]

    def slope_of(scores: np.ndarray) -> np.ndarray:
        _, links = choice_loss(np.where(corefer & ~easy, -np.inf, scores[:, 0]), owners, easy, may_abstain=True)
        return np.column_stack([links, _AFFINITY_SHARE * (sigmoid(scores[:, 1]) - corefer)])

    own = np.hstack([examples.slots[rows], examples.as_antecedent[examples.antecedents[rows]]])
    trainer.step([Part(own), Part(examples.as_anaphor[asked], owners)], slope_of, rate)


def hard_examples(network: HashedNetwork, examples: Examples) -> np.ndarray:
    """Every positive pair, and the negative ones that are not yet ruled out."""

    def embed(slots: np.ndarray) -> np.ndarray:
        return one_hot(slots, len(network.table)) @ network.table

    as_antecedent, as_anaphor, kept = embed(examples.as_antecedent), embed(examples.as_anaphor), []
    for rows in np.array_split(np.arange(len(examples.anaphors)), 200):
        hidden = (
            embed(examples.slots[rows])
            + as_antecedent[examples.antecedents[rows]]
            + as_anaphor[examples.anaphors[rows]]
        )
        kept.append(rows[examples.corefer[rows] | (network.finish(hidden).max(axis=1) > _RULED_OUT)])
    return np.concatenate(kept)


def prune(networks: Networks, trials: list[Trial]) -> None:
    """Fit again without the features whose loss helps every development set, and keep the better model."""

    def quality(network: HashedNetwork) -> np.ndarray:
        return np.array([trial.score(network) for trial in trials])

    whole = networks["pairs"]
    before = quality(whole)
    names = pair_features(trials[0].mentions, trials[0].pairs)
    doubted = frozenset(n for n in names if (quality(replace(whole, pruned=frozenset([n]))) > before).all())
    if doubted:
        train_pairs(networks, doubted)
        if quality(networks["pairs"]).mean() < before.mean() + _CLEAR_GAIN:
            networks["pairs"] = whole
    print(f"doubted {sorted(doubted)}; pruned {sorted(networks['pairs'].pruned)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", help=f"of {', '.join(_STAGES)}; all unless given")
    stages = parse_with_data(parser).stages or _STAGES
    if not set(stages) <= set(_STAGES):
        parser.error(f"the stages are {', '.join(_STAGES)}")
    networks = dict(load_hashed_networks(MODEL)) if MODEL.exists() else {}
    if "syntax" in stages:
        networks |= train_syntax()
        save_hashed_networks(networks, MODEL)
    if "pairs" in stages:
        train_pairs(networks)
    trials = development_trials(networks)
    if "prune" in stages:
        prune(networks, trials)
    save_hashed_networks(networks, MODEL)
    print({trial.name: f"{trial.score(networks['pairs']):.4f}" for trial in trials})


if __name__ == "__main__":
    main()
