"""The look-up arrays that are derived from a segment's tables.

Each key's postings are sorted by a priority that depends on the text alone. The first few are therefore a random
sample, and the same one wherever segments divide. A posting is the leading bits of its priority, then its row.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from harvester.arrays import (
    Ints,
    Keys,
    directory_of,
    distinct,
    mask_of,
    mix,
    offsets_of,
    run_starts,
    sorted_set,
    spread,
    with_sentinel,
)
from harvester.index.schema import MARK_BITS, POSITION_BITS, Arrays, row_count
from harvester.index.variants import variant_of
from harvester.model.document import Layout
from harvester.model.errors import SourceError
from harvester.text.readings import EXACT, NATURAL
from harvester.text.tokens import sum_words
from harvester.workers.threads import in_threads

PRIORITY_BITS = 12
LEVEL_BITS = 32 - POSITION_BITS  # of a priority, that fit in a posting
TAIL_BYTES = 4
MOST_POSTINGS = 16_384  # kept for one word: samples are smaller, and phrases are found by their pairs
FEWEST_POSTINGS = 15_360  # that are left of those when documents are dropped, or they are derived anew
TERM_COUNTS = ("exact", "listed", "coordinated")
MINOR_COLUMNS = ("documents.subject", "hints.key", "spellings.text", "spellings.text_size", "text.byte")
_BLOCK = 1 << 16  # rows handled at a time, to stay in the cache
_TOKENS_TO_A_BUCKET = 8
_ONE = 0x3F80  # the leading half of 1.0 as a float
_KEY_SHIFT = np.uint64(PRIORITY_BITS + POSITION_BITS)


def derive(tables: Arrays, is_log: bool = False) -> Arrays:
    if max(row_count(tables, "tokens"), row_count(tables, "items")) > 1 << POSITION_BITS:
        raise SourceError("A document lists more names than one segment can hold. Split the largest files.")
    derived = openings(tables["passages.start"], row_count(tables, "tokens"))
    known = tables | {"tokens.priority": _priorities(tables)}
    jobs = [_word_postings, _term_postings, _pair_postings, minor_lookups, *([_volumes] if is_log else [])]
    for lookups in in_threads(lambda job: job(known), jobs):
        derived |= lookups
    return derived


def openings(starts: Ints, tokens: int) -> Arrays:
    """A bit for each token that opens a passage, and running counts of them."""
    opens = mask_of(starts, -(-tokens // 64) * 64)
    bitmap = np.packbits(opens, bitorder="little").view(np.uint64)
    return {"opens.bits": bitmap, "opens.before": offsets_of(np.bitwise_count(bitmap))[:-1].astype(np.int32)}


def minor_lookups(tables: Arrays) -> Arrays:
    """Those that need only the `MINOR_COLUMNS`."""
    return _document_postings(tables) | _tails(tables)


def _keyed(lookup: str, keys: Keys) -> Arrays:
    keys = with_sentinel(keys)
    return {f"{lookup}.keys": keys, f"{lookup}.directory": directory_of(keys)}


def words_at(segment: Arrays, positions: Ints) -> Keys:
    return segment["spellings.word"].take(segment["tokens.code"].take(positions) >> MARK_BITS)


def passage_at(segment: Arrays, positions: Ints) -> Ints:
    """Count the passages that open at or before each position."""
    block = positions >> 6
    up_to = segment["opens.bits"].take(block) << (~positions & 63).astype(np.uint64)
    return np.asarray(segment["opens.before"].take(block) + np.bitwise_count(up_to) - np.int64(1))


def stable_ids(segment: Arrays, positions: Ints) -> Keys:
    """An id for each position that depends only on the text, and orders positions at random."""
    passages = passage_at(segment, positions)
    offsets = positions - segment["passages.start"].take(passages)
    return mix(segment["passages.salt"].take(passages) + offsets.astype(np.uint64))


def priority(ids: Keys) -> Ints:
    """The leading bits of an id as a float. They are finest near zero, where a sample of a common word ends."""
    floats = (ids >> np.uint64(33)).astype(np.int32).astype(np.float32)
    return np.asarray(np.maximum((floats.view(np.int32) >> 16) - _ONE, 0))


def split_postings(postings: Ints) -> tuple[Ints, Ints]:
    """Their rows, and the leading bits of their priorities."""
    wide = postings.astype(np.int64)
    return wide & (1 << POSITION_BITS) - 1, wide >> POSITION_BITS


def pair_buckets(first: Keys, second: Keys, buckets: int) -> Ints:
    mixed: Keys = first * np.uint64(0x9E3779B97F4A7C15) + second * np.uint64(0xD6E8FEB86659FD93)
    return (mixed >> np.uint64(65 - buckets.bit_length())).view(np.int64)


def _blocks(size: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]


def _priorities(tables: Arrays) -> Ints:
    """Of every token. Going through whole passages is quicker than looking each one up."""
    priorities = np.empty(len(tables["tokens.code"]), np.int16)
    starts = np.append(tables["passages.start"], np.int64(len(priorities)))
    edges = sorted_set(np.searchsorted(starts, np.arange(0, len(priorities), _BLOCK)), np.array([len(starts) - 1]))

    def fill(passages: tuple[int, int]) -> None:
        first, last = passages
        salts = tables["passages.salt"][first:last] - starts[first:last].astype(np.uint64)
        ids = salts.repeat(np.diff(starts[first : last + 1])) + np.arange(starts[first], starts[last], dtype=np.uint64)
        priorities[starts[first] : starts[last]] = priority(mix(ids))

    in_threads(fill, pairwise(edges.tolist()))
    return priorities


def _pack(keys: Ints, priorities: Ints, rows: Ints) -> Keys:
    """One value that sorts by key and then by priority, and ends in its row."""
    packed = keys << PRIORITY_BITS
    packed |= priorities
    packed <<= POSITION_BITS
    packed |= rows
    return packed.view(np.uint64)


def _sort_by_key(packed: Keys, keys: int) -> Ints:
    """Sort in place, and return where each key starts."""
    packed.sort()
    return np.append(np.searchsorted(packed, np.arange(keys, dtype=np.uint64) << _KEY_SHIFT), len(packed))


def _postings_of(*stretches: Keys) -> Ints:
    postings, filled = np.empty(sum(map(len, stretches)), np.uint32), 0
    for packed in (stretch[block] for stretch in stretches for block in _blocks(len(stretch))):
        levels = (packed >> np.uint64(PRIORITY_BITS - LEVEL_BITS)).astype(np.uint32) >> POSITION_BITS
        postings[filled : filled + len(packed)] = (
            levels << POSITION_BITS | packed.astype(np.uint32) & (1 << POSITION_BITS) - 1
        )
        filled += len(packed)
    return postings


def _word_postings(tables: Arrays) -> Arrays:
    variants = tables["spellings.word"] + variant_of(tables["spellings.traits"]).astype(np.uint64)
    keys, _, key_of = distinct(variants)
    packed = np.empty(len(tables["tokens.code"]), np.uint64)
    for block in _blocks(len(packed)):
        words = key_of.take(tables["tokens.code"][block] >> MARK_BITS)
        packed[block] = _pack(words, tables["tokens.priority"][block], np.arange(block.start, block.stop))
    totals = _sort_by_key(packed, len(keys))
    counts = np.diff(totals)
    common = np.flatnonzero(counts > MOST_POSTINGS)
    kept = zip([0, *totals[common + 1]], [*totals[common] + MOST_POSTINGS, len(packed)], strict=True)
    return {
        **_keyed("words", keys),
        "words.totals": totals.astype(np.int32),
        "words.offsets": offsets_of(np.minimum(counts, MOST_POSTINGS)).astype(np.int32),
        "words.rows": _postings_of(*(packed[start:end] for start, end in kept)),
    }


def _pair_postings(tables: Arrays) -> Arrays:
    codes = tables["tokens.code"]
    buckets = 1 << max((len(codes) // _TOKENS_TO_A_BUCKET).bit_length(), 1)
    packed, filled = np.empty(len(codes), np.uint64), 0
    for block in _blocks(len(codes) - 1):
        words = tables["spellings.word"].take(codes[block.start : block.stop + 1] >> MARK_BITS)
        unbroken = words != 0
        at = np.flatnonzero(unbroken[:-1] & unbroken[1:])
        own = pair_buckets(words[:-1], words[1:], buckets)
        packed[filled : filled + len(at)] = _pack(
            own, tables["tokens.priority"][block], np.arange(block.start, block.stop)
        ).take(at)
        filled += len(at)
    offsets = _sort_by_key(packed[:filled], buckets)
    return {"pairs.offsets": offsets.astype(np.int32), "pairs.rows": _postings_of(packed[:filled])}


def _term_postings(tables: Arrays) -> Arrays:
    count = len(tables["items.start"])
    names = np.empty(count, np.uint64)
    for block in _blocks(count):
        starts, lengths = (tables[f"items.{column}"][block].astype(np.int64) for column in ("start", "length"))
        names[block] = sum_words(words_at(tables, spread(starts, lengths)[0]), lengths)
    keys, _, key_of = distinct(names)
    packed = _pack(key_of, tables["tokens.priority"].take(tables["items.start"]), np.arange(count))
    offsets = _sort_by_key(packed, len(keys)).astype(np.int32)
    fits, layouts = tables["items.fit"], np.repeat(tables["groups.layout"], tables["groups.items"])
    whole = ((fits == EXACT) | (fits == NATURAL)) & (layouts != Layout.LONE)
    counted = dict(zip(TERM_COUNTS, (fits == EXACT, whole, whole & (layouts == Layout.COORDINATION)), strict=True))
    counts = {f"terms.{name}": np.bincount(key_of[where], minlength=len(keys) + 1) for name, where in counted.items()}
    return _keyed("terms", keys) | {"terms.offsets": offsets, "terms.rows": _postings_of(packed)} | counts


def _document_postings(tables: Arrays) -> Arrays:
    derived: Arrays = {}
    for name, keys in (("subjects", tables["documents.subject"]), ("hinted", tables["hints.key"])):
        rows = np.argsort(keys).astype(np.uint32)
        firsts = np.flatnonzero(run_starts(keys[rows]))
        offsets = np.append(firsts, len(rows)).astype(np.int32)
        derived |= _keyed(name, keys[rows[firsts]]) | {f"{name}.offsets": offsets, f"{name}.rows": rows}
    return derived


def _tails(tables: Arrays) -> Arrays:
    """The last bytes of each spelling, as one number."""
    ends = tables["spellings.text"] + tables["spellings.text_size"]
    tails = np.zeros(len(ends), np.uint32)
    for back in range(TAIL_BYTES, 0, -1):
        tails = tails << 8 | tables["text.byte"].take(ends - back, mode="clip")
    return {"spellings.tail": tails}


def _volumes(tables: Arrays) -> Arrays:
    """For each word of a log, the summed weight of the queries that hold it."""
    keys, _, key_of = distinct(tables["spellings.word"])
    totals, starts = np.zeros(len(keys), np.int64), tables["passages.start"]
    for block in _blocks(len(starts)):
        positions, queries = spread(starts[block].astype(np.int64), tables["passages.length"][block])
        pairs = np.sort(key_of.take(tables["tokens.code"].take(positions) >> MARK_BITS) << 32 | queries)
        pairs = pairs[run_starts(pairs)]
        np.add.at(totals, pairs >> 32, tables["passages.weight"][block].astype(np.int64)[pairs & (1 << 32) - 1])
    return _keyed("volumes", keys) | {"volumes.totals": offsets_of(totals)}
