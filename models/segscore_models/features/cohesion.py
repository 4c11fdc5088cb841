"""Cohesion and coherence features, within and between sentences."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import resources
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from segscore_models.features import ngrams
from segscore_models.features.compose import Columns, compute_mean, transpose_rows
from segscore_models.features.frequencies import flag_stop_words
from segscore_models.features.pairs import TextSide
from segscore_models.features.parsing import Parse
from segscore_models.features.syntax import CONTENT_TAGS, NOUN_TAGS, compute_rates, list_phrases

_MAX_CONNECTIVE_WORDS = 3
_PARENT_KINDS = {
    "reason": "causal",
    "result": "causal",
    "condition": "logical",
    "opposition": "logical",
}
_CONJUNCTIONS = {"CCONJ": "coordinator", "SCONJ": "subordinator"}
# The co-occurrence window, in tokens.
_WINDOW_TOKENS = 5


@cache
def _load_connectives(language: str) -> dict[str, str]:
    text = resources.files(__package__).joinpath("connectives.toml").read_text("utf-8")
    kinds = tomllib.loads(text).get(language, {})
    return {phrase: kind for kind, phrases in kinds.items() for phrase in phrases.split(", ")}


def count_connectives(side: TextSide) -> Columns:
    """Count connectives by kind. A language without a list gets only the two tagged kinds."""
    kinds = _load_connectives(side.language)

    def find_connectives(parse: Parse) -> Iterator[str]:
        yield from (_CONJUNCTIONS[tag] for tag in parse.tags if tag in _CONJUNCTIONS)
        words, openings = [w.lower() for w in parse.words], {s.start for s in parse.sentences}
        for i in range(len(words)):
            phrases = (" ".join(words[i : i + n]) for n in range(_MAX_CONNECTIVE_WORDS, 0, -1))
            if kind := next((kinds[phrase] for phrase in phrases if phrase in kinds), None):
                yield from (kind, _PARENT_KINDS.get(kind, ""))
                if kind != "demonstrative":
                    yield from ("any", "linking" if i in openings else "")

    listed = [*kinds.values(), *_PARENT_KINDS.values(), "any", "linking"] if kinds else []
    return compute_rates(side, "connective", [*_CONJUNCTIONS.values(), *listed], find_connectives)


def _list_words_with_tags(parse: Parse, tags: Sequence[str]) -> list[str]:
    return [word.lower() for word, tag in zip(parse.words, parse.tags, strict=True) if tag in tags]


def _measure_parse_reference(parse: Parse) -> dict[str, float]:
    pronouns, nouns = (
        _list_words_with_tags(parse, ["PRON"]),
        _list_words_with_tags(parse, NOUN_TAGS),
    )
    content = _list_words_with_tags(parse, CONTENT_TAGS)
    return {
        "argument_variety": len({*pronouns, *nouns}) / max(len(pronouns + nouns), 1),
        "pronouns_per_noun": len(pronouns) / max(len(nouns), 1),
        "pronouns_per_noun_phrase": len(pronouns) / max(list_phrases(parse).count("noun"), 1),
        "content_repetition": (len(content) - len(set(content))) / max(len(parse.words), 1),
    }


def measure_referential_cohesion(side: TextSide) -> Columns:
    return transpose_rows([_measure_parse_reference(parse) for parse in side.parses])


def _compute_cosine(a: NDArray[np.floating], b: NDArray[np.floating]) -> float:
    return float(a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-12))


def _measure_parse_coherence(
    parse: Parse, vectors: Sequence[NDArray[np.floating]]
) -> dict[str, float]:
    bags = [Counter(w.lower() for w in parse.words[s.start : s.stop]) for s in parse.sentences]
    vocabulary = sorted(set().union(*bags))
    counts = [np.array([bag[word] for word in vocabulary], float) for bag in bags]
    row = {
        "adjacent_overlap": compute_mean(
            [(a & b).total() / (a + b).total() for a, b in pairwise(bags)]
        ),
        "semantic_cohesion": compute_mean(
            [a @ b for i, a in enumerate(vectors) for b in vectors[:i]]
        ),
    }
    for name, rows in (("words", counts), ("vector", vectors)):
        row[f"adjacent_{name}_cosine"] = compute_mean(
            [1 - _compute_cosine(a, b) for a, b in pairwise(rows)]
        )
        centred = [vector - vector.mean() for vector in rows]
        row[f"adjacent_{name}_correlation"] = compute_mean(
            [1 - _compute_cosine(*two) for two in pairwise(centred)]
        )
    return row


def measure_coherence(side: TextSide) -> Columns:
    """Compare the sentences of each text of `side`. A single sentence gives 0."""
    texts = []
    for text, parse in zip(side.texts, side.parses, strict=True):
        starts = [*(parse.starts[sentence.start] for sentence in parse.sentences), len(text)]
        texts.append([text[a:b] for a, b in pairwise(starts)] if len(parse.sentences) > 1 else [])
    sentences = [sentence for text in texts for sentence in text]
    vectors = iter(side.pairs.engine.embed(sentences) if sentences else np.empty((0, 0)))
    each = ([next(vectors) for _ in text] for text in texts)
    return transpose_rows(
        [_measure_parse_coherence(*text) for text in zip(side.parses, each, strict=True)]
    )


def _list_cooccurrences(side: TextSide) -> list[tuple[ngrams.Keys, ngrams.Keys]]:
    """Return, for each text of `side`, the pairs of content words within `_WINDOW_TOKENS`."""
    found = []
    for tokens, stops in zip(side.tokens, side.get_or_compute(flag_stop_words), strict=True):
        indices, keys = np.flatnonzero(~stops), ngrams.hash_words(tokens)
        gaps = indices - indices[:, None]
        first, second = (
            keys[indices[i]] for i in np.nonzero((gaps > 0) & (gaps <= _WINDOW_TOKENS))
        )
        found.append((np.minimum(first, second), np.maximum(first, second)))
    return found


def measure_lexical_tightness(side: TextSide) -> Columns:
    """The mean positive pointwise mutual information of neighbouring content words."""

    def count_cooccurrences() -> ngrams.Arrays:
        first, second = map(
            np.concatenate, zip(*_list_cooccurrences(side.corpus_side), strict=True)
        )
        together = ngrams.count_keys("together", ngrams.combine_keys(first, second))
        return together | ngrams.count_keys("alone", np.concatenate([first, second]))

    table = side.pairs.corpus.get_table(f"{side.name}_neighbours", count_cooccurrences)
    total, values = table["alone"].sum(dtype=float), []
    for first, second in _list_cooccurrences(side):
        together = ngrams.look_up(table, "together", ngrams.combine_keys(first, second))
        marginal_product = ngrams.look_up(table, "alone", first) * ngrams.look_up(
            table, "alone", second
        )
        values.append(
            compute_mean(np.log2((together * total / marginal_product.clip(min=1)).clip(min=1)))
        )
    return {"lexical_tightness": values}
