"""Agreement of a target with pseudo-references, and of a source with back-translations."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from segscore_models.features.compose import Columns, compute_mean, transpose_rows
from segscore_models.features.embeddings import compute_similarity
from segscore_models.features.ngrams import ORDER
from segscore_models.features.pairs import Pairs, TextSide

Ngram = tuple[str, ...]
# For each n-gram of a text, its count there and in the corpus.
NgramCounts = dict[Ngram, tuple[int, float]]
_RIBES_ALPHA = 0.25
# NIST's brevity penalty is 0.5 at a length ratio of 2/3.
_NIST_BETA = math.log(0.5) / math.log(2 / 3) ** 2


def _count_ngrams(side: TextSide) -> list[NgramCounts]:
    found: list[NgramCounts] = [{} for _ in side.tokens]
    for n in range(1, ORDER + 1):
        counts = side.language_model.get_counts(side.tokens, n)
        for grams, tokens, in_corpus in zip(found, side.tokens, counts, strict=True):
            for i, count in enumerate(in_corpus.tolist()):
                gram = tuple(tokens[i : i + n])
                grams[gram] = grams.get(gram, (0,))[0] + 1, count
    return found


def _compute_tfidf_cosine(
    first: NgramCounts, second: NgramCounts, corpus_word_count: float
) -> float:
    a, b = (
        {
            g: (1 + math.log(n)) * math.log((corpus_word_count + 2) / (corpus_count + 1))
            for g, (n, corpus_count) in x.items()
        }
        for x in (first, second)
    )
    lengths = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(weight * b.get(gram, 0) for gram, weight in a.items()) / (lengths or 1)


def _compute_nist(
    text: NgramCounts, reference: NgramCounts, corpus_word_count: float, length_ratio: float
) -> float:
    information, totals = np.zeros(ORDER), np.zeros(ORDER)
    for gram, (count, corpus_count) in text.items():
        context = text[gram[:-1]][1] if gram[:-1] else corpus_word_count
        matches = min(count, reference.get(gram, (0,))[0])
        information[len(gram) - 1] += matches * math.log2((context + 1) / (corpus_count + 1))
        totals[len(gram) - 1] += count
    brevity = math.exp(_NIST_BETA * math.log(min(length_ratio, 1)) ** 2) if length_ratio else 0
    return float((information / totals.clip(min=1)).sum() * brevity)


def compute_ribes(text: Sequence[str], reference: Sequence[str]) -> float:
    """Return the fraction of `text`'s word pairs in `reference` order, times precision^0.25."""
    word_indices: dict[str, list[int]] = {}
    for i, word in reversed(list(enumerate(reference))):
        word_indices.setdefault(word, []).append(i)
    order = np.array([word_indices[word].pop() for word in text if word_indices.get(word)])
    ascending = (order[:, None] < order)[np.triu_indices(len(order), 1)]
    return float(compute_mean(ascending) * (len(order) / max(len(text), 1)) ** _RIBES_ALPHA)


def _compute_distances(text: Sequence[str], reference: Sequence[str]) -> dict[str, float]:
    from spacy.matcher import levenshtein

    letters = {word: chr(0x10000 + i) for i, word in enumerate({*text, *reference})}
    word_edits = levenshtein(*("".join(map(letters.__getitem__, t)) for t in (text, reference)))
    a, b = " ".join(text), " ".join(reference)
    edits, shared = levenshtein(a, b), len(set(text) & set(reference))
    bigrams = [Counter(pairwise(t)) for t in (a, b)]
    both = (bigrams[0] + bigrams[1]).total()
    return {
        "levenshtein": edits,
        "levenshtein_by_shorter": edits / max(min(len(a), len(b)), 1),
        "levenshtein_by_longer": edits / max(len(a), len(b), 1),
        "sorensen": 1 - 2 * (bigrams[0] & bigrams[1]).total() / max(both, 1),
        "jaccard": 1 - shared / max(len({*text, *reference}), 1),
        "wer": word_edits / max(len(reference), 1),
        "ribes": compute_ribes(text, reference),
    }


def _compute_bleu(side: TextSide, references: Sequence[TextSide]) -> list[float]:
    from sacrebleu import BLEU

    bleu = BLEU(tokenize="none", effective_order=True)
    rows = zip(*(map(" ".join, s.tokens) for s in (side, *references)), strict=True)
    return [bleu.sentence_score(text, others).score for text, *others in rows]


def _compare_sides(side: TextSide, other: TextSide) -> Columns:
    corpus_word_count = side.language_model.word_count
    texts = zip(
        side.tokens,
        other.tokens,
        side.get_or_compute(_count_ngrams),
        other.get_or_compute(_count_ngrams),
        strict=True,
    )
    rows = [
        {
            **_compute_distances(text, reference),
            "tfidf_cosine": _compute_tfidf_cosine(a, b, corpus_word_count),
            "nist": _compute_nist(a, b, corpus_word_count, len(text) / max(len(reference), 1)),
        }
        for text, reference, a, b in texts
    ]
    return {
        **transpose_rows(rows),
        "embedding": compute_similarity(side, other),
        "bleu": _compute_bleu(side, [other]),
    }


def _compute_agreement(name: str, side: TextSide, others: Sequence[TextSide]) -> Columns:
    comparisons = [_compare_sides(side, other) for other in others]
    columns = {
        f"{name}_{i}_{n}": v for i, found in enumerate(comparisons, 1) for n, v in found.items()
    }
    if len(others) > 1:
        cosines = np.array([found["tfidf_cosine"] for found in comparisons])
        columns[f"{name}_tfidf_cosine"] = cosines.prod(axis=0) ** (1 / len(others))
        columns[f"{name}_bleu"] = _compute_bleu(side, others)
    return columns


def compare_pseudo_references(pairs: Pairs) -> Columns:
    return _compute_agreement("pseudo_reference", pairs.target, pairs.references)


def compare_back_translations(pairs: Pairs) -> Columns:
    return _compute_agreement("back_translation", pairs.source, pairs.back_translations)
