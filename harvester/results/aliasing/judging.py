"""Weighs each pair of names. `python -m bench.aliases --fit` trains the two networks.

`alias` says whether both are proper spellings of one member. `same` says whether they are one thing, given that both
are members. Where the second holds and the first does not, as with "Orrish" and "Orrish crown", the weaker is a piece
or an overrun of the stronger, and no name at all.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Mask, top
from harvester.learning import Network, sigmoid
from harvester.ranking.statements import stated_confidence
from harvester.results.aliasing.pairs import Link
from harvester.results.aliasing.proposing import Proposal
from harvester.results.aliasing.signals import pair_signals
from harvester.results.aliasing.usage import Usage

NETWORKS = Path(__file__).with_name("networks.npz")

_SURE = 6.0  # the affinity of a link that settles the matter
_LEAST_SAME, _LEAST_ALIAS = 0.7, 0.6
_CONVINCING = 0.95
_LEAST_ALIAS_OF_MEMBERS = 0.2  # of two names that would both be exported in any case
_MEMBER, _CLEARLY_LIKELIER = 0.45, 0.1
_LEAST_LONG_FORM, _MOSTLY = 0.3, 0.6  # of its acronym's confidence; of its mentions
_LEAST_SHARED = 0.25  # of the mentions in which a short form stands alone
_LARGE_CLASS = 300  # members
_LEAST_CLAIM = 0.5  # to a short form that several members have a claim to


class Judgement(NamedTuple):
    affinities: Floats  # of each pair: positive where they are one thing
    is_convincing: Mask  # of each pair: the networks are sure enough to overrule a little evidence against it
    confidence: Floats  # of each name, lowered for pieces and overruns


def judge(proposal: Proposal, usage: Usage, networks: Mapping[str, Network]) -> Judgement:
    ranked, pairs, shorts, longs = proposal.ranked, proposal.pairs, proposal.shorts, proposal.longs
    affinities = np.array([_SURE * pair.link.is_sure for pair in pairs])
    affinities[_is_other_sense(proposal, usage)] = -np.inf
    if affinities.all():
        return Judgement(affinities, np.zeros(len(pairs), bool), ranked.confidence)
    signals = pair_signals(ranked, usage, pairs)
    alias, same = (sigmoid(networks[name].logits(signals)) for name in ("alias", "same"))
    weaker = np.where(ranked.confidence[shorts] < ranked.confidence[longs], shorts, longs)
    are_members = ranked.confidence[weaker] >= min(_MEMBER, ranked.boundary)
    # A member and the class's own noun, as in "Jilin province", is that member or nothing.
    same[proposal.are(Link.OPENS) & (signals["rest.label"] > signals["rest.capital"]) & (weaker == longs)] = 1
    is_qualifier = _is_qualifier(proposal, signals)
    same[is_qualifier] = 1
    is_same = (same >= _LEAST_SAME) & (affinities == 0)
    is_alias = is_same & (alias >= np.where(are_members, _LEAST_ALIAS_OF_MEMBERS, _LEAST_ALIAS))
    is_piece = proposal.are(Link.OPENS, Link.ENDS) & (usage.alone[shorts] == 0)
    is_piece |= is_qualifier | (proposal.are(Link.OPENS) & usage.is_modifier[shorts])
    is_alias &= _is_borne_out(proposal, signals) & ~is_piece & ~_is_shared_opening(proposal, signals)
    affinities[is_alias] = (same + alias)[is_alias]
    affinities[_is_second_best(proposal, affinities) & (same < _CONVINCING)] = 0

    alias[is_piece & (weaker == shorts)] = 0
    is_misread = is_same & (alias < _LEAST_ALIAS_OF_MEMBERS)
    ceilings = np.ones(len(ranked.table))
    np.minimum.at(ceilings, weaker[is_misread], (alias + (1 - same) * ranked.confidence[weaker])[is_misread])
    ceilings[np.append(shorts[affinities > 0], longs[affinities > 0])] = 1
    return Judgement(affinities, is_alias & (same >= _CONVINCING), _lowered(proposal, ceilings))


def _is_qualifier(proposal: Proposal, signals: Mapping[str, Floats]) -> Mask:
    """A proper name that opens a clearly likelier member, whose head is a common noun, only says which one that is."""
    shorts, longs = (proposal.ranked.confidence[rows] for rows in (proposal.shorts, proposal.longs))
    has_common_head = (signals["rest.capital"] == 0) & (signals["rest.label"] == 0) & (signals["rest.punctuation"] == 0)
    is_likelier = longs >= np.maximum(shorts + _CLEARLY_LIKELIER, _MOSTLY)
    return np.asarray(proposal.are(Link.OPENS) & (signals["short.capital"] > _MOSTLY) & has_common_head & is_likelier)


def _is_borne_out(proposal: Proposal, signals: Mapping[str, Floats]) -> Mask:
    """What each link needs, however sure the networks are."""
    confidence, seen = proposal.ranked.confidence, np.array([pair.seen for pair in proposal.pairs])
    is_used = signals["short in the long's documents"] >= _LEAST_SHARED
    is_member = confidence[proposal.shorts] >= _MEMBER
    is_undefined = ~np.isin(proposal.shorts, proposal.shorts[proposal.are(Link.DEFINED)])
    needs = {
        # It stands alone in the long form's documents, or is used as the members are.
        (Link.OPENS, Link.ENDS): (is_used | is_member) & (signals["rest.punctuation"] == 0),
        # In a large class many members have the same initials.
        (Link.INITIALS,): is_undefined & (is_used | (seen > 0) | (is_member & (confidence.sum() < _LARGE_CLASS))),
        # Brackets also hold examples, as in "hardwood (oak)".
        (Link.BRACKETED,): is_undefined & (seen > 1),
        # "The Lees" are not "Lee", nor is "window" "Windows".
        (Link.NUMBER,): (signals["long.person"] < _MOSTLY) & (signals["short.capital"] == signals["long.capital"]),
        (Link.ALIKE,): (signals["edits"] <= np.log1p(1)) | is_used | (signals["long.words"] == 0),
    }
    return np.select([proposal.are(*links) for links in needs], list(needs.values()), True)


def _is_second_best(proposal: Proposal, affinities: Floats) -> Mask:
    """A short form does not join two things: it has its likeliest long form, and any that are linked to that."""
    is_short = (affinities > 0) & proposal.are(Link.OPENS, Link.ENDS, Link.INITIALS, Link.SUFFIXED, Link.DEFINED)
    linked = {frozenset(pair[:2]) for pair in compress(proposal.pairs, affinities > 0)}
    best: dict[int, int] = {}
    is_second = np.zeros(len(affinities), bool)
    for number in top(np.where(is_short, affinities, 0), len(affinities)).tolist():
        short, long, link, _ = proposal.pairs[number]
        first = best.setdefault(short, long)
        is_second[number] = first != long and not link.is_sure and {first, long} not in linked
    return is_second


def _is_other_sense(proposal: Proposal, usage: Usage) -> Mask:
    """The long form of a listed acronym is no member's name, unless the acronym is mostly used where that is."""
    shorts, longs, confidence = proposal.shorts, proposal.longs, proposal.ranked.confidence
    is_doubted = proposal.are(Link.DEFINED) & (confidence[longs] < _LEAST_LONG_FORM * confidence[shorts])
    return np.asarray(is_doubted & (usage.shared_documents(shorts, longs) < _MOSTLY))


def _is_shared_opening(proposal: Proposal, signals: Mapping[str, Floats]) -> Mask:
    """A word that opens many members, as "DROP" does the commands, is not short for any one of them."""
    opens = proposal.are(Link.OPENS)
    return np.asarray(opens & (signals["share of claims"] < _LEAST_CLAIM) & (signals["other members"] > np.log1p(2)))


def _lowered(proposal: Proposal, ceilings: Floats) -> Floats:
    """What the user or a plain statement says stands, and so does all in a corpus too small for statistics."""
    ranked = proposal.ranked
    state, own = ranked.state, ranked.confidence
    lowered = own + state.trust * (np.minimum(own, ceilings) - own)
    lowered[list(state.given.verdicts)] = own[list(state.given.verdicts)]
    return np.asarray(
        np.maximum(lowered, np.minimum(own, stated_confidence(state, ranked.table, ranked.supports, lowered)))
    )
