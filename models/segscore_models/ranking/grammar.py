"""The paper's grammatical features. Nodes and rules are read off dependencies, not a PCFG."""

from bisect import bisect_right
from collections import Counter
from itertools import product

import numpy as np

from segscore_models.features import Columns, Pairs, TextSide
from segscore_models.features.alignment import align_tokens
from segscore_models.features.compose import compute_mean, transpose_rows
from segscore_models.features.parsing import Parse

# A word represents the phrase that it heads.
_PHRASE_KIND_BY_TAG = {
    "NOUN": "np",
    "PROPN": "np",
    "PRON": "np",
    "VERB": "vp",
    "AUX": "vp",
    "ADP": "pp",
}
_PHRASE_KINDS = ("np", "vp", "pp")
_RULES = [
    *product(["np"], ("det", "amod", "nmod", "case", "compound", "acl"), ("before", "after")),
    *product(["vp"], ("nsubj", "dobj", "aux", "ccomp", "xcomp", "dep"), ("before", "after")),
]


def _compute_depths_and_heights(parse: Parse) -> tuple[list[int], list[int]]:
    depths, heights = [], [0] * len(parse.heads)
    for word in range(len(parse.heads)):
        depth = 0
        while parse.heads[word] != word:
            word, depth = parse.heads[word], depth + 1
            heights[word] = max(heights[word], depth)
        depths.append(depth)
    return depths, heights


def _describe_nodes(parse: Parse) -> dict[str, float]:
    depths, heights = map(np.array, _compute_depths_and_heights(parse))
    row: dict[str, float] = {}
    for kind in _PHRASE_KINDS:
        indices = np.flatnonzero([_PHRASE_KIND_BY_TAG.get(tag) == kind for tag in parse.tags])
        row[f"{kind}_count"] = len(indices)
        row[f"{kind}_position"] = compute_mean(indices)
        row[f"{kind}_position_spread"] = indices.std() if len(indices) else 0
        row[f"{kind}_from_start"] = int(indices.min(initial=len(parse.tags)))
        row[f"{kind}_from_end"] = len(parse.tags) - int(indices.max(initial=0))
        for name, values in (("depth", depths[indices]), ("height", heights[indices])):
            row[f"{kind}_{name}"] = compute_mean(values)
            row[f"{kind}_most_{name}"] = int(values.max(initial=0))
    return row


def extract_node_features(side: TextSide) -> Columns:
    return transpose_rows([_describe_nodes(parse) for parse in side.parses])


def count_verb_phrases(side: TextSide) -> Columns:
    return {"vp_count": side.get_or_compute(extract_node_features)["vp_count"]}


def count_rules(side: TextSide) -> Columns:
    """Count the rules in `side`: a head, a dependent's relation, and their order."""
    counts = [
        Counter(
            (
                _PHRASE_KIND_BY_TAG.get(parse.tags[head]),
                relation,
                "before" if word < head else "after",
            )
            for word, (head, relation) in enumerate(zip(parse.heads, parse.relations, strict=True))
        )
        for parse in side.parses
    ]
    return {"_".join(rule): [count[rule] for count in counts] for rule in _RULES}


def _map_tokens_to_parse(side: TextSide) -> list[list[int]]:
    """Return, for each token of `side`, the index of the parser's word it starts in."""
    return [
        [bisect_right(parse.starts, start) - 1 for start, _ in ranges]
        for parse, ranges in zip(side.parses, side.ranges, strict=True)
    ]


def count_aligned_nodes(pairs: Pairs) -> Columns:
    """Count phrases whose heads IBM model 1 links, and those with the same relation."""
    rows = []
    parses = zip(pairs.source.parses, pairs.target.parses, strict=True)
    words = zip(_map_tokens_to_parse(pairs.source), _map_tokens_to_parse(pairs.target), strict=True)
    items = zip(pairs.get_or_compute(align_tokens), parses, words, strict=True)
    for alignment, (source, target), (source_words, target_words) in items:
        linked = [(source_words[i], target_words[j]) for i, j in alignment.links.items()]
        row: dict[str, float] = {}
        for kind in _PHRASE_KINDS:
            same = [
                (i, j)
                for i, j in linked
                if _PHRASE_KIND_BY_TAG.get(source.tags[i])
                == kind
                == _PHRASE_KIND_BY_TAG.get(target.tags[j])
            ]
            row[f"aligned_{kind}"] = len(same)
            row[f"aligned_{kind}_rules"] = sum(
                source.relations[i] == target.relations[j] for i, j in same
            )
            row[f"aligned_{kind}_from_end"] = compute_mean([len(target.tags) - j for _, j in same])
        rows.append(row)
    return transpose_rows(rows)
