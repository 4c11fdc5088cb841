"""The 39 features of Pighin et al., "The UPC Submission to the WMT 2012 Shared Task"."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from segscore_models.features import ngrams
from segscore_models.features.alignment import align_tokens
from segscore_models.features.compose import Columns, transpose_rows
from segscore_models.features.frequencies import flag_stop_words
from segscore_models.features.pairs import Pairs
from segscore_models.features.parsing import require_extra

Sequences = list[list[str]]
_FORMS = ("word", "root", "suffix")


@cache
def _load_stemmer(language: str) -> Callable[[str], str]:
    """Return the stemmer for `language`. The fallback removes the last character."""
    require_extra("snowballstemmer")
    import snowballstemmer
    from babel import Locale

    name = Locale("en").languages.get(language, "").lower().partition(" ")[0]
    if name in snowballstemmer.algorithms():
        return lru_cache(1 << 16)(snowballstemmer.stemmer(name).stemWord)
    return lambda word: word[:-1] or word


def _list_word_forms(pairs: Pairs) -> dict[str, Sequences]:
    stem, words = _load_stemmer(pairs.target.language), pairs.target.tokens
    return {
        "word": words,
        "root": [[stem(word) for word in text] for text in words],
        "suffix": [[f"-{word[len(stem(word)) :]}" for word in text] for text in words],
    }


def _project_source_words(pairs: Pairs) -> list[dict[int, int]]:
    """Map, for each of `pairs`, each aligned word of the source parse to its target token."""
    found = []
    source = pairs.source
    for parse, ranges, aligned in zip(
        source.parses, source.ranges, pairs.get_or_compute(align_tokens), strict=True
    ):
        starts, links = [start for start, _ in ranges], aligned.links
        tokens = (bisect_right(starts, start) - 1 for start in parse.starts)
        found.append({word: links[token] for word, token in enumerate(tokens) if token in links})
    return found


def _iter_projected_edges(pairs: Pairs, form: str) -> Iterator[ngrams.Keys]:
    """Each source dependency, as its relation and the target words at its two ends."""
    texts = pairs.get_or_compute(_list_word_forms)[form]
    for parse, projection, text in zip(
        pairs.source.parses, pairs.get_or_compute(_project_source_words), texts, strict=True
    ):
        yield ngrams.hash_words(
            f"{parse.relations[word]} {text[projection[head]]} {text[projection[word]]}"
            for word, head in enumerate(parse.heads)
            if word != head and word in projection and head in projection
        )


def _count_edges(pairs: Pairs, form: str) -> ngrams.Arrays:
    corpus = pairs.corpus
    table: ngrams.Arrays = {}
    for name, part in (("machine", corpus.machine), ("human", corpus.human)):
        table |= ngrams.count_keys(name, np.concatenate(list(_iter_projected_edges(part, form))))
    return table


def _compute_edge_features(table: ngrams.Arrays, edges: ngrams.Keys) -> dict[str, float]:
    """Summarize `edges`, sorted by the fraction of their occurrences in human translations."""
    human, machine = (ngrams.look_up(table, name, edges) for name in ("human", "machine"))
    seen = human + machine > 0
    human_fractions = np.sort(human[seen] / (human + machine)[seen])
    quarter, half, count = (
        -(-len(human_fractions) // 4),
        -(-len(human_fractions) // 2),
        max(len(edges), 1),
    )
    return {
        "coverage": len(human_fractions) / count,
        "machine": (1 - human_fractions).sum() / count,
        "machine_q1": (1 - human_fractions[:quarter]).sum() / count,
        "machine_q12": (1 - human_fractions[:half]).sum() / count,
        "human_q34": human_fractions[::-1][:half].sum() / count,
        "human_q4": human_fractions[::-1][:quarter].sum() / count,
    }


def score_projected_dependencies(pairs: Pairs) -> Columns:
    columns: dict[str, ArrayLike] = {}
    for form in _FORMS:
        table = pairs.corpus.get_table(f"edges_{form}", partial(_count_edges, pairs, form))
        found = transpose_rows(
            [_compute_edge_features(table, edges) for edges in _iter_projected_edges(pairs, form)]
        )
        columns |= {f"projected_{form}_{name}": values for name, values in found.items()}
    return columns


def _build_sequences(pairs: Pairs) -> dict[str, Sequences]:
    forms, stops = (
        pairs.get_or_compute(_list_word_forms),
        pairs.target.get_or_compute(flag_stop_words),
    )
    tags = []
    for parse, projection, text in zip(
        pairs.source.parses, pairs.get_or_compute(_project_source_words), forms["word"], strict=True
    ):
        tag_at = {token: parse.tags[word] for word, token in projection.items()}
        tags.append([tag_at.get(token, "NONE") for token in range(len(text))])
    sequences = dict(forms)
    for name, others in (("root", forms["root"]), ("suffix", forms["suffix"]), ("tag", tags)):
        sequences[f"stop_{name}"] = [
            [word if stop else other for word, stop, other in zip(*text, strict=True)]
            for text in zip(forms["word"], stops, others, strict=True)
        ]
    runs = (
        groupby(zip(*text, strict=True), lambda w: w[1])
        for text in zip(forms["word"], stops, strict=True)
    )
    sequences["stop_chain"] = [
        [" ".join(word for word, _ in run) for stop, run in text if stop] for text in runs
    ]
    return sequences


def _get_corpus_sequences(pairs: Pairs, part: str, kind: str) -> Sequences:
    return (pairs.corpus.human if part == "human" else pairs.corpus.machine).get_or_compute(
        _build_sequences
    )[kind]


def score_sequences(pairs: Pairs) -> Columns:
    columns: dict[str, ArrayLike] = {}
    for kind, texts in pairs.get_or_compute(_build_sequences).items():
        machine, human = (
            pairs.corpus.get_language_model(
                f"{part}_{kind}", partial(_get_corpus_sequences, pairs, part, kind)
            ).compute_perplexities(texts)
            for part in ("machine", "human")
        )
        values = {"machine": machine, "human": human, "ratio": machine / human}
        columns |= {f"sequence_{kind}_{name}": column for name, column in values.items()}
    return columns
