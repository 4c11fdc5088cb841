"""Score segments and build the feature matrices for the grader's linear models."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from segscore.engine import Engine
from segscore.grading.features import (
    ERROR_FEATURES,
    SEGMENT_FEATURES,
    STYLE_FEATURES,
    PeerTranslation,
    build_peer_translation,
    extract_error_features,
    extract_segment_features,
)
from segscore.grading.peer_features import AGREEMENT_FEATURES, MAX_PEERS, compute_agreement_features
from segscore.grading.records import GradeOptions
from segscore.languages import get_primary_language
from segscore.results import Result
from segscore.segments import Segment

# Called with a stage label, the completed count and the total count.
ProgressCallback = Callable[[str, int, int], None]

COMPARISON_FEATURES = (*SEGMENT_FEATURES, *STYLE_FEATURES, *AGREEMENT_FEATURES)
MIN_PEERS = 4
# A sentence that scores this or less has failed, as has one with a critical finding of a check.
# It is not used as a reference, and peer comparison cannot raise its marks.
FAILED_SCORE = 40.0


@dataclass(frozen=True)
class FeatureMatrix:
    """One row per segment, with zeros where there is no score or no comparison."""

    results: list[Result]
    segment_features: NDArray[np.float64]
    error_features: NDArray[np.float64]
    comparison_features: NDArray[np.float64]
    peer_counts: NDArray[np.int64]
    # The compared rows of each language pair.
    cohorts: list[list[int]]

    def drop_comparisons(self) -> FeatureMatrix:
        """Return a copy in which no segment is compared with its peers."""
        return replace(self, cohorts=[])


def _get_source_key(pair: Segment | Result) -> tuple[str, str, str]:
    languages = get_primary_language(pair.source_lang), get_primary_language(pair.target_lang)
    return *languages, " ".join(pair.source.split())


def _extract_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def build_feature_matrix(
    engine: Engine,
    segments: Sequence[Segment],
    options: GradeOptions,
    report: ProgressCallback | None = None,
) -> FeatureMatrix:
    translations = defaultdict(set)
    for segment in segments if options.compare else ():
        translations[_get_source_key(segment)].add(segment.target)
    results: list[Result] = []
    segment_features = np.zeros((len(segments), len(SEGMENT_FEATURES)))
    error_features = np.zeros((len(segments), len(ERROR_FEATURES)))
    groups: dict[tuple[str, str, str], dict[int, PeerTranslation]] = defaultdict(dict)
    for row, result in enumerate(
        engine.stream(segments, attention=True, glossary=options.glossary)
    ):
        if result.score is not None:
            segment_features[row] = extract_segment_features(result)
            error_features[row] = extract_error_features(result)
            if (
                result.score > FAILED_SCORE
                and len(translations[_get_source_key(result)]) > MIN_PEERS
            ):
                groups[_get_source_key(result)][row] = build_peer_translation(result)
        results.append(replace(result, attention=()))
        if report:
            report("Grading", row + 1, len(segments))

    comparison_features, peer_counts = (
        np.zeros((len(segments), len(COMPARISON_FEATURES))),
        np.zeros(len(segments), np.int64),
    )
    cohorts: dict[tuple[str, str], list[int]] = defaultdict(list)
    for key, group in groups.items():
        # Deduplicate, so that copied translations are not references for each other.
        ordered = sorted(
            group.values(), key=lambda translation: (translation.text, translation.score)
        )
        distinct = {_extract_letters(translation.text): translation for translation in ordered}
        if len(distinct) > MIN_PEERS:
            rows = dict(
                zip(distinct, compute_agreement_features(list(distinct.values())), strict=True)
            )
            for row, translation in group.items():
                comparison_features[row] = (
                    *segment_features[row],
                    *translation.style,
                    *rows[_extract_letters(translation.text)],
                )
                peer_counts[row] = min(len(distinct) - 1, MAX_PEERS)
            cohorts[key[:2]] += group
    return FeatureMatrix(
        results,
        segment_features,
        error_features,
        comparison_features,
        peer_counts,
        list(cohorts.values()),
    )
