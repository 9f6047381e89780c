"""The look-up arrays that are derived from a segment's tables.

Each key's postings are sorted by a priority that depends on the text alone. The first few are therefore a random
sample, and the same one wherever segments divide.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from harvester.arrays import Ints, Keys, directory_of, mix, offsets_of, run_starts, with_sentinel
from harvester.index.schema import POSITION_BITS, Arrays
from harvester.model.document import Layout
from harvester.text import traits as t
from harvester.text.readings import EXACT, NATURAL

_BLOCK = 1 << 18  # rows handled at a time, to stay in the cache
PRIORITY_BITS = 12


def derive(tables: Arrays) -> Arrays:
    starts = tables["passages.start"]
    opens = np.zeros(-(-len(tables["tokens.spelling"]) // 64) * 64, bool)
    opens[starts] = True
    bitmap = np.packbits(opens, bitorder="little").view(np.uint64)
    derived: Arrays = {"opens.bits": bitmap, "opens.before": offsets_of(np.bitwise_count(bitmap))[:-1].astype(np.int32)}
    priorities = np.empty(len(tables["tokens.spelling"]), np.uint16)
    for block in _blocks(len(priorities)):
        positions = np.arange(block.start, block.stop)
        passages = passage_at(derived, positions)
        priorities[block] = priority(stable_ids(tables["passages.salt"][passages], positions - starts[passages]))
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(job, tables, priorities) for job in (_word_postings, _term_postings)]
        jobs += [pool.submit(_pair_postings, tables), pool.submit(_document_postings, tables)]
        for job in jobs:
            derived |= job.result()
    for lookup in ("words", "terms", "subjects", "hinted"):
        keys = derived[f"{lookup}.keys"] = with_sentinel(derived[f"{lookup}.keys"])
        derived[f"{lookup}.directory"] = directory_of(keys)
    return derived


def passage_at(segment: Arrays, positions: Ints) -> Ints:
    """Count the passages that open at or before each position."""
    block = positions >> 6
    up_to = segment["opens.bits"][block] << (63 - (positions & 63)).astype(np.uint64)
    return np.asarray(segment["opens.before"][block].astype(np.int64) + np.bitwise_count(up_to) - 1)


def stable_ids(salts: Keys, offsets: Ints) -> Keys:
    return mix(salts + offsets.astype(np.uint64))


def priority(ids: Keys) -> Ints:
    return (ids >> np.uint64(64 - PRIORITY_BITS)).astype(np.int64)


def variant_of(bits: Ints) -> Ints:
    """0 to 3: whether a token has a capital, and whether it is plural."""
    return np.asarray((bits & (t.CAPITAL | t.PLURAL)) // t.CAPITAL)


def pair_buckets(first: Keys, second: Keys, buckets: int) -> Ints:
    mixed: Keys = first * np.uint64(0x9E3779B97F4A7C15) + second * np.uint64(0xD6E8FEB86659FD93)
    return (mixed >> np.uint64(65 - buckets.bit_length())).astype(np.int64)


def _blocks(size: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]


def _sort_rows(packed: Keys, keys: int) -> tuple[Ints, Ints]:
    """From values that hold a key, a priority and a row: where each key starts, and the rows in order."""
    packed.sort()
    edges = np.arange(keys, dtype=np.uint64) << np.uint64(PRIORITY_BITS + POSITION_BITS)
    offsets = np.append(np.searchsorted(packed, edges), len(packed)).astype(np.int32)
    packed &= np.uint64((1 << POSITION_BITS) - 1)
    return offsets, packed.astype(np.int32)


def _pack(keys: Ints, priorities: Ints | int, block: slice) -> Keys:
    ranked = keys.astype(np.int64) << PRIORITY_BITS | priorities
    return np.asarray(ranked << POSITION_BITS | np.arange(block.start, block.stop)).view(np.uint64)


def _word_postings(tables: Arrays, priorities: Ints) -> Arrays:
    variants = tables["spellings.word"] + variant_of(tables["spellings.traits"]).astype(np.uint64)
    keys, key_of = np.unique(variants, return_inverse=True)
    packed = np.empty(len(priorities), np.uint64)
    for block in _blocks(len(packed)):
        packed[block] = _pack(key_of[tables["tokens.spelling"][block]], priorities[block], block)
    offsets, rows = _sort_rows(packed, len(keys))
    return {"words.keys": keys, "words.offsets": offsets, "words.rows": rows}


def _pair_postings(tables: Arrays) -> Arrays:
    spellings = tables["tokens.spelling"]
    buckets = 1 << max((len(spellings) // 8).bit_length(), 1)
    packed = np.empty(max(len(spellings) - 1, 0), np.uint64)
    for block in _blocks(len(packed)):
        words = tables["spellings.word"][spellings[block.start : block.stop + 1]]
        packed[block] = _pack(pair_buckets(words[:-1], words[1:], buckets), 0, block)
    offsets, rows = _sort_rows(packed, buckets)
    return {"pairs.offsets": offsets, "pairs.rows": rows}


def _term_postings(tables: Arrays, priorities: Ints) -> Arrays:
    keys, key_of = np.unique(tables["items.key"], return_inverse=True)
    packed = _pack(key_of, priorities[tables["items.start"]], slice(0, len(key_of)))
    offsets, rows = _sort_rows(packed, len(keys))
    fits, layouts = tables["items.fit"], tables["groups.layout"][tables["items.group"]]
    whole = ((fits == EXACT) | (fits == NATURAL)) & (layouts != Layout.LONE)
    counted = {"exact": fits == EXACT, "listed": whole, "coordinated": whole & (layouts == Layout.COORDINATION)}
    counts = {f"terms.{name}": np.bincount(key_of[where], minlength=len(keys)) for name, where in counted.items()}
    return {"terms.keys": keys, "terms.offsets": offsets, "terms.rows": rows} | {
        name: count.astype(np.int32) for name, count in counts.items()
    }


def _document_postings(tables: Arrays) -> Arrays:
    derived: Arrays = {}
    for name, keys in (("subjects", tables["documents.subject"]), ("hinted", tables["hints.key"])):
        rows = np.argsort(keys).astype(np.int32)
        firsts = np.flatnonzero(run_starts(keys[rows]))
        offsets = np.append(firsts, len(rows)).astype(np.int32)
        derived |= {f"{name}.keys": keys[rows[firsts]], f"{name}.offsets": offsets, f"{name}.rows": rows}
    return derived
