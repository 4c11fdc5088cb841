"""Word and phrase alignment features, from the corpus's translation tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segscore_models.features import ngrams
from segscore_models.features.compose import Columns, compute_mean, transpose_rows
from segscore_models.features.pairs import Pairs

MAX_PHRASE_TOKENS = 3
MIN_LINK_PROBABILITY = 0.01
# Among equally likely words, prefer the one at the same relative position in its sentence.
_DIAGONAL_TENSION = 2.0


@dataclass(frozen=True, slots=True)
class TokenLinks:
    # The source tokens that have a link, the target token of each, and its probability.
    source: NDArray[np.intp]
    target: NDArray[np.intp]
    probability: NDArray[np.float64]

    @property
    def links(self) -> dict[int, int]:
        return dict(zip(self.source.tolist(), self.target.tolist(), strict=True))


def _iter_token_pairs(pairs: Pairs) -> Iterator[tuple[list[str], list[str]]]:
    return zip(pairs.source.tokens, pairs.target.tokens, strict=True)


def align_tokens(pairs: Pairs) -> list[TokenLinks]:
    """Link two tokens of each of `pairs` if each is the other's likeliest under IBM model 1."""
    forward, backward, found = pairs.source.lexicon, pairs.target.lexicon, []
    for source, target in _iter_token_pairs(pairs):
        both = (
            forward.get_probabilities(source, target) * backward.get_probabilities(target, source).T
        )
        probability, rows = np.sqrt(both), np.arange(len(source) if target else 0)
        offset = np.linspace(0, 1, len(source))[:, None] - np.linspace(0, 1, len(target))
        fit = probability * np.exp(-_DIAGONAL_TENSION * np.abs(offset))
        best = fit.argmax(axis=1) if fit.size else rows
        mutual = fit.argmax(axis=0)[best] == rows if fit.size else rows == 0
        kept = mutual & (probability[rows, best] >= MIN_LINK_PROBABILITY)
        found.append(TokenLinks(rows[kept], best[kept], probability[rows, best][kept]))
    return found


def score_word_alignment(pairs: Pairs) -> Columns:
    return transpose_rows(
        [
            {
                "word_alignment_precision": len(found.source) / max(len(source), 1),
                "word_alignment_recall": len(found.source) / max(len(target), 1),
                "word_alignment_log_probability": np.log10(found.probability).sum(),
            }
            for found, (source, target) in zip(
                pairs.get_or_compute(align_tokens), _iter_token_pairs(pairs), strict=True
            )
        ]
    )


def compute_translation_probability(pairs: Pairs) -> Columns:
    lexicon = pairs.source.lexicon
    return {
        "translation_log_probability": [
            lexicon.compute_log_probability(*t) for t in _iter_token_pairs(pairs)
        ]
    }


def compute_lexicon_coverage(pairs: Pairs) -> Columns:
    """Return the fraction of target tokens that the lexicon lists for some source token."""
    tables = (pairs.source.lexicon.get_probabilities(*texts) for texts in _iter_token_pairs(pairs))
    return {"lexicon_coverage": [compute_mean(t.max(axis=0, initial=0) >= 0.1) for t in tables]}


def _list_phrase_spans(length: int) -> list[slice]:
    sizes = range(1, MAX_PHRASE_TOKENS + 1)
    return [slice(i, i + size) for size in sizes for i in range(length - size + 1)]


def _hash_phrases(tokens: Sequence[str], spans: Sequence[slice]) -> ngrams.Keys:
    return ngrams.hash_words(" ".join(tokens[span]) for span in spans)


def _count_phrases(pairs: Pairs) -> ngrams.Arrays:
    """Count the phrase pairs in `pairs` that start and end on links, with no outside link."""
    sources, targets = [], []
    for found, (source, target) in zip(
        pairs.get_or_compute(align_tokens), _iter_token_pairs(pairs), strict=True
    ):
        links, linked, source_spans, target_spans = found.links, set(found.target.tolist()), [], []
        for span in _list_phrase_spans(len(source)):
            if span.start in links and span.stop - 1 in links:
                reached = [links[i] for i in range(span.start, span.stop) if i in links]
                cover = range(min(reached), max(reached) + 1)
                if len(cover) <= MAX_PHRASE_TOKENS and len(linked.intersection(cover)) == len(
                    reached
                ):
                    source_spans.append(span)
                    target_spans.append(slice(cover.start, cover.stop))
        sources.append(_hash_phrases(source, source_spans))
        targets.append(_hash_phrases(target, target_spans))
    first, second = np.concatenate(sources), np.concatenate(targets)
    return ngrams.count_keys("pair", ngrams.combine_keys(first, second)) | ngrams.count_keys(
        "source", first
    )


def score_phrase_alignment(pairs: Pairs) -> Columns:
    table, rows = pairs.corpus.get_table("phrases", lambda: _count_phrases(pairs.corpus.human)), []
    for source, target in _iter_token_pairs(pairs):
        source_keys, target_keys = (
            _hash_phrases(tokens, _list_phrase_spans(len(tokens))) for tokens in (source, target)
        )
        # Deduplicate first: long texts repeat phrases, and few of them are in the table.
        known, repeats = np.unique(
            source_keys[ngrams.look_up(table, "source", source_keys) > 0], False, True
        )
        unique_target_keys, target_indices = np.unique(target_keys, return_inverse=True)
        counts = ngrams.look_up(
            table, "pair", ngrams.combine_keys(known[:, None], unique_target_keys)
        )
        best = (counts.max(axis=1, initial=0) / ngrams.look_up(table, "source", known))[repeats]
        covered = counts.sum(axis=0)[target_indices] > 0
        rows.append(
            {
                "phrase_alignment_precision": np.count_nonzero(best) / max(len(source), 1),
                "phrase_alignment_recall": covered.sum() / max(len(target), 1),
                "phrase_alignment_log_probability": np.log10(best[best > 0]).sum(),
            }
        )
    return transpose_rows(rows)
