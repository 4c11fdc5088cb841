"""Adjusts the score of an acceptable source copy: a name, a code, "OK" or a shared word.

The network does not receive the target language, so it predicts an error for nearly
every copy. The pair does not show whether "Name" or "Face ID" needs translating.
"""

from collections.abc import Sequence

from segscore.checks.segment_text import SegmentText
from segscore.checks.untranslated import is_copy
from segscore.languages import get_primary_language
from segscore.results import Highlight, Result
from segscore.scoring.postprocessing.highlights import WordPredictions
from segscore.segments import Segment

# Both are below a typical real translation, so that a copy does not outscore one.
MIN_COPY_QUALITY = 0.8
SUSPICIOUS_COPY_QUALITY = 0.7
MAX_COPY_HTER = 0.1
MAX_COPY_RISK = 0.2
_MAX_REJECTED_QUALITY = 0.5


def is_same_language(pair: Segment | Result) -> bool:
    return get_primary_language(pair.source_lang) == get_primary_language(pair.target_lang) != ""


def is_acceptable_copy(
    result: Result, findings: Sequence[Highlight], words: WordPredictions, has_same_words: bool
) -> bool:
    if any(finding.category in ("untranslated", "language") for finding in findings):
        return False
    # Within one language, a variant spelling ("color" to "colour") counts as a copy.
    if has_same_words or (is_same_language(result) and words.is_predicted_copy()):
        return True
    source = SegmentText("source", result.source, result.source_lang)
    target = SegmentText("target", result.target, result.target_lang)
    return result.source.strip() == result.target.strip() or is_copy(source, target)


def is_probable_name(result: Result, words: WordPredictions, quality: float) -> bool:
    """Whether `result` is a copy that the network takes for a name, whatever the checks found."""
    is_copied = result.source.strip() == result.target.strip()
    return is_copied and quality > _MAX_REJECTED_QUALITY and not words.is_predicted_copy()


def adjust_copy_score(
    result: Result, quality: float, has_syntax: bool
) -> tuple[float, list[Highlight]]:
    """Return an acceptable copy's quality, and a hint for several words of low `quality`."""
    words = [word for word in result.target.split() if word.isalpha()]
    if has_syntax or len(words) < 2 or quality > _MAX_REJECTED_QUALITY or is_same_language(result):
        return max(quality, MIN_COPY_QUALITY), []
    message = "The target is the same as the source. Is that intended?"
    hint = Highlight("target", 0, len(result.target), "minor", "untranslated", 0.5, message)
    return SUSPICIOUS_COPY_QUALITY, [hint]
