"""The feature sets of Avramidis's table 1, on the shared features."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from segscore.ranking.features import LOWER_CASE_START, SPACING_ERROR, FeatureRow
from segscore.ranking.pseudo_reference_metrics import compute_pseudo_reference_metrics
from segscore.segments import Segment
from segscore.terms.word_frequencies import get_word_frequencies
from segscore_models.data import parallel
from segscore_models.features import (
    QUEST,
    Columns,
    Corpus,
    Pairs,
    TextSide,
    apply_to_target,
    extract,
    frequencies,
    surface,
    syntax,
)
from segscore_models.features.alignment import compute_translation_probability
from segscore_models.features.compose import Feature, compute_mean, transpose_rows
from segscore_models.ranking import grammar
from segscore_models.ranking.judgements import JudgedBatch

_NTREX_NAMES = {"de": "deu", "es": "spa", "fr": "fra"}
# The corpus is too small to say which words exist, so general frequencies do.
_UNKNOWN_BELOW_ZIPF = 1.5


def _find_unknown_indices(side: TextSide) -> list[list[int]]:
    zipf = get_word_frequencies(side.language).get_zipf
    return [
        [
            i
            for i, token in enumerate(tokens)
            if token.isalpha() and zipf(token) < _UNKNOWN_BELOW_ZIPF
        ]
        for tokens in side.tokens
    ]


def _compute_basic_counts(side: TextSide) -> Columns:
    return {
        "unknown": [len(indices) for indices in side.get_or_compute(_find_unknown_indices)],
        "commas": [tokens.count(",") for tokens in side.tokens],
        "dots": [tokens.count(".") for tokens in side.tokens],
    }


def _compute_augmented_counts(side: TextSide) -> Columns:
    rows = []
    for text, tokens, unknown in zip(
        side.texts, side.tokens, side.get_or_compute(_find_unknown_indices), strict=True
    ):
        first, last = min(unknown, default=0), max(unknown, default=0)
        rows.append(
            {
                "numbers": sum(token[0].isdigit() for token in tokens),
                "not_alphabetic": sum(not token.isalpha() for token in tokens),
                "first_unknown": first,
                "last_unknown": last,
                "first_unknown_share": first / max(len(tokens), 1),
                "last_unknown_share": last / max(len(tokens), 1),
                "unknown_position": compute_mean(unknown),
                "unknown_position_spread": float(np.std(unknown or [0])),
                "spacing_slips": len(SPACING_ERROR.findall(text)),
                "lower_case_start": bool(LOWER_CASE_START.match(text)),
            }
        )
    return transpose_rows(rows)


def _compute_reverse_probability(pairs: Pairs) -> Columns:
    texts, lexicon = (
        zip(pairs.target.tokens, pairs.source.tokens, strict=True),
        pairs.target.lexicon,
    )
    return {"reverse_log_probability": [lexicon.compute_log_probability(*pair) for pair in texts]}


BASIC_FEATURES: tuple[Feature, ...] = (
    *QUEST,
    *map(
        apply_to_target,
        (
            _compute_basic_counts,
            grammar.count_verb_phrases,
            syntax.measure_tree_shape,
            frequencies.score_tag_sequences,
        ),
    ),
)
AUGMENTED_FEATURES: tuple[Feature, ...] = (
    *BASIC_FEATURES,
    *map(
        apply_to_target,
        (_compute_augmented_counts, surface.compute_token_length, frequencies.compute_perplexity),
    ),
    *map(
        apply_to_target,
        (grammar.extract_node_features, grammar.count_rules, syntax.count_parts_of_speech),
    ),
    compute_translation_probability,
    _compute_reverse_probability,
    grammar.count_aligned_nodes,
)


def load_news_corpus(data: Path, direction: str) -> Corpus:
    source, target = direction.split("-")
    name = _NTREX_NAMES[target if source == "en" else source]
    texts = [parallel.read_ntrex(data, split)[name] for split in parallel.NTREX_SPLITS]
    pairs = (pair for text in texts for pair in zip(text.english, text.lines, strict=True))
    step = 1 if source == "en" else -1
    return Corpus([Segment(pair[::step][0], pair[::step][1], source, target) for pair in pairs])


def extract_paper_features(
    batches: Sequence[JudgedBatch], corpus: Corpus
) -> tuple[list[list[FeatureRow]], list[str]]:
    """The augmented set for each batch's distinct targets, and the names of the basic set."""
    pairs = Pairs([segment for batch in batches for segment in batch.build_segments()], corpus)
    columns = extract(AUGMENTED_FEATURES, pairs)
    rows = (
        dict(zip(columns, row, strict=True)) for row in np.array([*columns.values()]).T.tolist()
    )
    tokens, batch_rows = iter(pairs.target.tokens), []
    for batch in batches:
        reference_metrics = compute_pseudo_reference_metrics(
            list(islice(tokens, len(batch.distinct)))
        )
        batch_rows.append([next(rows) | agreement for agreement in reference_metrics])
    return batch_rows, [*extract(BASIC_FEATURES, pairs), "contrast_meteor"]
