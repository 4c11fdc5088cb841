"""Pages of contrast items with a known number of serious meaning errors."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

from segscore.segments import Segment
from segscore_models.data.contrast import read_triples
from segscore_models.data.example import Split

# The five targets from English that have the most items.
TARGET_LANGUAGES = ("de", "es", "fr", "ja", "zh")
PAGE_SENTENCE_COUNT = 14
# The number of correct, free and wrong translations in each kind of page.
PAGE_KINDS = {
    "plain": (14, 0, 0),
    "free": (0, 14, 0),
    "one wrong": (7, 6, 1),
    "most wrong": (3, 2, 9),
    "all wrong": (0, 0, 14),
}


def read_segment_triples(split: Split) -> dict[str, list[list[Segment]]]:
    """Return each item's correct, free and wrong segment, by target language."""
    triples = defaultdict(list)
    for triple in read_triples(split):
        if triple[0].source_lang == "en" and triple[0].target_lang in TARGET_LANGUAGES:
            triples[triple[0].target_lang].append([example.segment for example in triple])
    return dict(sorted(triples.items()))


def generate_contrast_pages(split: Split, count: int) -> Iterator[tuple[str, str, list[Segment]]]:
    """Yield `count` random pages of each of `PAGE_KINDS` per language, with these two names."""
    rng = Random(0)
    for language, triples in read_segment_triples(split).items():
        for _ in range(count):
            sampled = rng.sample(triples, PAGE_SENTENCE_COUNT)
            for kind, counts in PAGE_KINDS.items():
                variants = [variant for variant, n in enumerate(counts) for _ in range(n)]
                yield language, kind, [t[v] for t, v in zip(sampled, variants, strict=True)]
