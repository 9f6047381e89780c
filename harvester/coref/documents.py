"""Coreference within documents: names, noun phrases and pronouns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, best_by
from harvester.coref.clustering import correlation_clusters
from harvester.coref.conll import Span
from harvester.coref.discourse import Discourse, Sentences, split_text
from harvester.coref.lexicon import load_lexicon
from harvester.coref.mentions import Form, Gender, Mentions
from harvester.coref.names import parse_name
from harvester.coref.options import Decoder
from harvester.coref.pairs import CONFLICT, Pairs, find_pairs, score_pairs
from harvester.coref.syntax import Kind, analyse, find_heads, find_spans
from harvester.learning.hashed import HashedNetwork, load_hashed_networks
from harvester.model.errors import SourceError, UsageError
from harvester.text.folding import fold_word
from harvester.text.language import DEFAULT_LANGUAGE, Language, load_language

MODEL_FILE = "model.npz"
LONGEST_TEXT = 5_000_000  # characters
_CHARACTERS_AT_ONCE = 200_000


class Mention(NamedTuple):
    start: int  # characters
    end: int
    text: str
    form: str  # name, nominal or pronoun
    kind: str  # person, place, organisation, time, object, event or abstract


class Reference(NamedTuple):
    """A mention that stands for a name given earlier in its text."""

    name: str
    text_number: int
    mention: Mention


def describe_mentions(
    text: Discourse, networks: Mapping[str, HashedNetwork], spans: Sequence[Iterable[Span]] | None = None
) -> Mentions:
    """The mentions at these spans of each document, or else those that the model finds."""
    syntax = analyse(text, networks)
    if spans is None:
        return Mentions(text, syntax, *find_spans(text, syntax, networks), given=False)
    starts, ends = text.place_spans(spans)
    return Mentions(text, syntax, starts, ends, find_heads(text, syntax.tags, starts, ends), given=True)


def decode(mentions: Mentions, pairs: Pairs, links: Floats, affinities: Floats, decoder: Decoder) -> Ints:
    """A cluster for each mention. Under either decoder, names that conflict stay apart, as do he and she."""
    count, conflicts = len(mentions), pairs.relations == CONFLICT
    a, b = pairs.antecedents, pairs.anaphors
    disagree = mentions.genders[a] * mentions.genders[b] == Gender.MALE * Gender.FEMALE
    conflicts |= disagree & mentions.is_pronoun[a] & mentions.is_pronoun[b]
    if decoder == Decoder.CORRELATION:
        return correlation_clusters(count, a, b, np.where(conflicts, -np.inf, affinities))
    links = np.where(conflicts | (disagree & mentions.is_pronoun[b]), -np.inf, links)
    best = best_by(b, links)
    # A chain of best links that joins two such mentions is cut at a weak point.
    rows = np.concatenate([best[links[best] > 0], np.flatnonzero(conflicts)])
    return correlation_clusters(count, a[rows], b[rows], links[rows])


class Resolver:
    """Time and memory are linear in the length of the input. A document's result does not depend on the others."""

    def __init__(self, language: Language | None = None, decoder: str = Decoder.BEST_FIRST) -> None:
        if decoder not in tuple(Decoder):
            raise UsageError(f"Unknown decoder {decoder!r}. Choose from: {', '.join(Decoder)}.")
        self._language, self._decoder = language or load_language(DEFAULT_LANGUAGE), Decoder(decoder)
        path = load_lexicon(self._language.code).folder / MODEL_FILE
        if not path.exists():
            raise UsageError(f"There is no coreference model for '{self._language.code}'. Use English text.")
        self._networks = load_hashed_networks(path)

    def resolve_tokens(
        self, documents: Sequence[Sentences], spans: Sequence[Iterable[Span]] | None = None
    ) -> list[dict[Span, int]]:
        """Each document's mentions and their clusters. Given `spans` are all kept; found ones, if they corefer."""
        results: list[dict[Span, int]] = [{} for _ in documents]
        for document, cluster, members in self._clusters(documents, spans, singletons=spans is not None):
            results[document].update((span, cluster) for span, _, _ in members)
        return results

    def resolve(self, texts: str | Iterable[str], *, singletons: bool = False) -> Iterator[list[list[Mention]]]:
        """For each text, its entities in order of appearance, each as its mentions. A possessive ending is left out."""
        for batch in _batches([texts] if isinstance(texts, str) else texts):
            split = split_text(batch, self._language)
            entities: list[list[list[Mention]]] = [[] for _ in batch]
            for document, _, members in self._clusters([each for each, _ in split], None, singletons):
                text, offsets, entity = batch[document], split[document][1], []
                for (first, last), form, kind in members:
                    start, end = offsets[first][0], offsets[last - 1][1]
                    ending = fold_word(text[offsets[last - 1][0] : end])
                    if last - first > 1 and (
                        ending in self._language.possessives or text[end - 2 : end] in ("s'", "s’")
                    ):
                        end = offsets[last - 2][1]
                    entity.append(Mention(start, end, text[start:end], _FORMS[form], _KINDS[kind]))
                entities[document].append(entity)
            yield from entities

    def later_mentions(self, texts: str | Iterable[str], names: str | Iterable[str]) -> Iterator[Reference]:
        """Pronouns, descriptions and short forms that refer back to these names.

        Join a document's passages with blank lines to follow references across them. An entity that bears two of the
        names is left out.
        """
        names = [names] if isinstance(names, str) else sorted(names, reverse=True)
        wanted = {self._name_key(name): name for name in names}
        for number, entities in enumerate(self.resolve(texts)):
            for entity in entities:
                named = [None if m.form == "pronoun" else wanted.get(self._name_key(m.text)) for m in entity]
                if len(found := set(filter(None, named))) == 1:
                    name = found.pop()
                    later = list(zip(entity, named, strict=True))[named.index(name) :]
                    yield from (Reference(name, number, mention) for mention, same in later if not same)

    def _name_key(self, name: str) -> tuple[str, ...]:
        """Without what follows a comma or bracket, which describes the name."""
        return parse_name(name.partition(",")[0].partition("(")[0], self._language).words

    def _clusters(
        self, documents: Sequence[Sentences], spans: Sequence[Iterable[Span]] | None, singletons: bool
    ) -> Iterator[tuple[int, int, list[tuple[Span, int, int]]]]:
        """Each cluster's document, its number there, and its mentions' spans, forms and kinds."""
        if not any(map(any, documents)):
            return
        text = Discourse(documents, self._language)
        mentions = describe_mentions(text, self._networks, spans)
        pairs = find_pairs(mentions)
        clusters = decode(mentions, pairs, *score_pairs(mentions, pairs, self._networks["pairs"]), self._decoder)
        grouped = defaultdict(list)
        described = zip(
            text.count_spans(mentions.starts, mentions.ends),
            mentions.forms.tolist(),
            mentions.kinds.tolist(),
            strict=True,
        )
        for document, cluster, mention in zip(mentions.documents.tolist(), clusters.tolist(), described, strict=True):
            grouped[document, cluster].append(mention)
        counts = [0] * len(documents)
        for (document, _), members in grouped.items():
            if singletons or len(members) > 1:
                yield document, counts[document], members
                counts[document] += 1


_FORMS, _KINDS = ([member.name.lower() for member in members] for members in (Form, Kind))


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        if len(text) > LONGEST_TEXT:
            raise SourceError(
                f"A document has {len(text):,} characters. Split it into parts of {LONGEST_TEXT:,} at most."
            )
        batch.append(text)
        if (size := size + len(text) + 1) > _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
