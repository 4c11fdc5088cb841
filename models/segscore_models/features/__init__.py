"""Named features of translations, written once and composed into sets.

    corpus = Corpus(parallel_segments)
    columns = extract(QUEST, Pairs(segments, corpus))    # {"source_tokens": array, ...}

`Pairs` holds segments of one language pair, and each of its two `TextSide`s analyses its texts on
first use: `words`, `tokens` (lower case), `parses` (spaCy) and `vectors` (an Engine). So a set
needs spaCy, a corpus or an engine only if one of its features does, and says so if it is missing.

A `Feature` is a function of `Pairs`, and a `SideFeature` of one `TextSide`. Both return `Columns`:
for each name, one finite number for each segment, whatever other segments it is given with.
`apply_to_source`, `apply_to_target`, `of_both`, `compare_by_log_ratio` and `compare_by_distance`
turn the second into the first. A set is a tuple of features:

    def count_commas(side: TextSide) -> Columns:
        return {"commas": [words.count(",") for words in side.words]}

    CUSTOM_SET = (*QUEST, of_both(count_commas), compare_by_log_ratio(count_commas))

A `Corpus` builds n-gram models (`side.language_model`) and IBM-1 tables (`side.lexicon`) on first
use, and anything else through `Corpus.get_table`. It saves what it built, without its text.

Only numpy is imported until a feature needs more.
"""

from segscore_models.features.compose import (
    Columns,
    Feature,
    SideFeature,
    apply_to_source,
    apply_to_target,
    compare_by_distance,
    compare_by_log_ratio,
    extract,
    of_both,
)
from segscore_models.features.corpus import Corpus
from segscore_models.features.pairs import Pairs, TextSide
from segscore_models.features.quest import QUEST

__all__ = [
    "QUEST",
    "Columns",
    "Corpus",
    "Feature",
    "Pairs",
    "SideFeature",
    "TextSide",
    "apply_to_source",
    "apply_to_target",
    "compare_by_distance",
    "compare_by_log_ratio",
    "extract",
    "of_both",
]
