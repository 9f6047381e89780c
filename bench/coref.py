"""Measures document coreference on held-out data: python -m bench.coref [--dev]"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from bench import coref_data as data
from bench.figures import at_least, marked, note
from bench.tables import print_table
from harvester.arrays import Floats, Ints, best_by
from harvester.coref.clustering import connected_clusters, correlation_clusters
from harvester.coref.conll import Span
from harvester.coref.discourse import Discourse
from harvester.coref.documents import MODEL_FILE, Resolver, decode, describe_mentions
from harvester.coref.lexicon import load_lexicon
from harvester.coref.mentions import Mentions
from harvester.coref.options import Decoder
from harvester.coref.pairs import CONFLICT, Pairs, find_pairs, score_pairs
from harvester.coref.scoring import Score, conll_f1, score_documents
from harvester.learning.hashed import HashedNetwork, load_hashed_networks
from harvester.text.language import load_language


def best_first_clusters(count: int, left: Ints, right: Ints, affinities: Floats) -> Ints:
    """The baseline: link each item to its best earlier partner, if that is likelier than not."""
    earlier, later = np.minimum(left, right), np.maximum(left, right)
    likely = np.flatnonzero(affinities > 0)
    nearest_first = likely[np.argsort(-earlier[likely], kind="stable")]
    best = nearest_first[best_by(later[nearest_first], affinities[nearest_first])]
    return connected_clusters(count, earlier[best], later[best])


@dataclass
class Trial:
    """A set's mentions and pairs, ready to be scored under any pair model."""

    name: str
    mentions: Mentions
    pairs: Pairs
    judge: Callable[[Mentions, np.ndarray], float]

    def score(self, network: HashedNetwork, decoder: Decoder = Decoder.BEST_FIRST) -> float:
        scores = score_pairs(self.mentions, self.pairs, network)
        return self.judge(self.mentions, decode(self.mentions, self.pairs, *scores, decoder))


def responses(mentions: Mentions, clusters: np.ndarray, kept: np.ndarray) -> list[dict[Span, int]]:
    found: list[dict[Span, int]] = [{} for _ in mentions.text.document_starts[1:]]
    spans = mentions.text.count_spans(mentions.starts[kept], mentions.ends[kept])
    for document, span, cluster in zip(mentions.documents[kept], spans, clusters[kept], strict=True):
        found[document][span] = cluster
    return found


def chain_trial(name: str, documents: list, networks: Mapping[str, HashedNetwork], given: bool = False) -> Trial:
    keys = [document.clusters for document in documents]
    text = Discourse([document.sentences for document in documents], load_language())
    mentions = describe_mentions(text, networks, keys if given else None)

    def judge(mentions: Mentions, clusters: np.ndarray) -> float:
        found = responses(mentions, clusters, given | (np.bincount(clusters)[clusters] > 1))
        return conll_f1(score_documents(zip(keys, found, strict=True)))

    return Trial(name, mentions, find_pairs(mentions), judge)


def gap_trial(split: str, networks: Mapping[str, HashedNetwork]) -> Trial:
    """The resolver sees the snippet alone. It chooses a name if the pronoun's cluster has a mention headed in it."""
    snippets = data.gap(split)
    text = Discourse([snippet.sentences for snippet in snippets], load_language())
    mentions = describe_mentions(text, networks)
    pronouns, _ = text.place_spans([[(snippet.pronoun, snippet.pronoun + 1)] for snippet in snippets])
    starts, ends = text.place_spans([[span for span, _ in snippet.names] for snippet in snippets])
    truths = np.array([truth for snippet in snippets for _, truth in snippet.names])

    def judge(mentions: Mentions, clusters: np.ndarray) -> float:
        at = np.full(len(text), -1)
        at[mentions.heads] = clusters
        chosen = np.array(
            [c >= 0 and c in at[a:b] for a, b, c in zip(starts, ends, at[pronouns].repeat(2), strict=True)]
        )
        return Score((chosen & truths).sum(), truths.sum(), (chosen & truths).sum(), chosen.sum()).f1

    return Trial(f"GAP {split}", mentions, find_pairs(mentions), judge)


def development_trials(networks: Mapping[str, HashedNetwork]) -> list[Trial]:
    return [
        chain_trial("LitBank dev", data.litbank("dev"), networks, given=True),
        chain_trial("GUM dev", data.gum("dev"), networks),
        gap_trial("validation", networks),
    ]


def compare_decoders(split: str, networks: Mapping[str, HashedNetwork]) -> float:
    """The share of errors that correlation clustering saves, on the same affinities, among LitBank's proper names."""
    novels = data.litbank(split)
    trial = chain_trial("", novels, networks, given=True)
    m, (earlier, later, relations) = trial.mentions, trial.pairs
    spans = zip(m.documents, m.text.count_spans(m.starts, m.ends), strict=True)
    named = np.array([span in novels[document].names for document, span in spans])
    keys = [{span: cluster for span, cluster in novel.clusters.items() if span in novel.names} for novel in novels]
    affinities = np.where(relations == CONFLICT, -np.inf, score_pairs(m, trial.pairs, networks["pairs"])[1])
    rows = named[earlier] & named[later] & (earlier < later)
    errors = []
    for decoder in (best_first_clusters, correlation_clusters):
        clusters = decoder(len(m), earlier[rows], later[rows], affinities[rows])
        score = score_documents(zip(keys, responses(m, clusters, named), strict=True))["pairwise"]
        errors.append(score.errors)
    note(f"{named.sum()} names", f"{errors[0]:.0f} errors best-first", f"{errors[1]:.0f} by correlation")
    return 1 - errors[1] / errors[0]


def tokens_a_second() -> float:
    """From raw text, with the model loaded and no word seen before."""
    documents, resolver = data.wikicoref("all"), Resolver()
    texts = [" ".join(word for sentence in document.sentences for word in sentence) for document in documents]
    list(resolver.resolve(["It loads."]))
    start = time.process_time()
    list(resolver.resolve(texts))
    return sum(len(document.rows) for document in documents) / (time.process_time() - start)


def on_wikicoref(part: str, networks: Mapping[str, HashedNetwork]) -> list[tuple[str, ...]]:
    documents = data.wikicoref(part)
    keys, trial = [document.clusters for document in documents], chain_trial("", documents, networks)
    theirs = (document.clusters for document in data.wikicoref(part, "dcoref"))
    ours, peer = 100 * trial.score(networks["pairs"]), 100 * conll_f1(score_documents(zip(keys, theirs, strict=True)))
    everything = np.arange(len(trial.mentions))
    found = responses(trial.mentions, everything, everything)
    missed = np.mean([span not in own for key, own in zip(keys, found, strict=True) for span in key])
    return [
        ("WikiCoref from raw tokens, CoNLL F1", marked(f"{ours:.2f}", met=ours > peer), f"above `dcoref`, {peer:.2f}"),
        ("its mentions not found with exact boundaries", f"{missed:.0%}", ""),
    ]


def main() -> None:
    split = data.chosen_split(__doc__)
    rate, networks = tokens_a_second(), load_hashed_networks(load_lexicon("en").folder / MODEL_FILE)
    novels = data.litbank(split)
    litbank = 100 * chain_trial("", novels, networks, given=True).score(networks["pairs"])
    rows = [
        (f"LitBank, gold mentions, CoNLL F1 on {len(novels)} held-out excerpts", at_least(litbank, 70, ".1f"), "70")
    ]
    rows += on_wikicoref("dev" if split == "dev" else "all", networks)
    for part, target in [("test", 66.9)] * (split == "test") + [("validation", None)]:
        f1 = 100 * gap_trial(part, networks).score(networks["pairs"])
        rows.append((f"GAP {part} F1", at_least(f1, target, ".1f"), f"above {target}" if target else ""))
    for part, target in [("test", 0.2)] * (split == "test") + [("dev", None)]:
        saved = compare_decoders(part, networks)
        change = marked(f"{abs(saved):.0%} {'more' if saved < 0 else 'fewer'}", met=target is None or saved >= target)
        label = f"pairwise errors on LitBank's {part} names, correlation clustering against best-first"
        rows.append((label, change, f"{target:.0%} fewer" if target else ""))
    rows.append(("tokens a second, on one core", at_least(round(rate, -3), 50_000, ",.0f"), "50,000"))
    print_table(("documents", "reached", "target"), rows)


if __name__ == "__main__":
    main()
