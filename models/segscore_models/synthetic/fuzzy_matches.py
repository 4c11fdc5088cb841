"""Fuzzy matches left unedited: a source, with the translation of one that differs by a word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from random import Random

from segscore_models.data.example import ErrorSpan, Example
from segscore_models.synthetic.aligned_pair import AlignedPair, SegmentedSentence
from segscore_models.synthetic.corruption import make_clean_example

# Changing one of these words may leave the translation right.
_WEAK_WORDS = {"a", "an", "the", "your", "this", "please", "chrome", "chromium", "google"}
_MAX_WORDS, _MAX_GROUP_SIZE, _MAX_TARGET_CHANGES = 30, 12, 2
_STEM_LETTERS = 4


def _group_similar_sources(sources: Sequence[str]) -> list[list[tuple[str, str]]]:
    """Group the English `sources` that differ in one word. Each member comes with that word."""
    groups = defaultdict(list)
    for source in sources:
        words = re.findall(r"[\w'’]+", source.lower())
        for index, word in enumerate(words if 2 <= len(words) <= _MAX_WORDS else ()):
            if word not in _WEAK_WORDS and not word.isdigit():
                groups[(*words[:index], "", *words[index + 1 :])].append((word, source))
    return [group for group in groups.values() if 2 <= len(group) <= _MAX_GROUP_SIZE]


def _find_changed_spans(
    sentence: SegmentedSentence, other: SegmentedSentence
) -> tuple[ErrorSpan, ...]:
    """Return the runs of words in `sentence` that `other` lacks."""
    first, second = ([s.get_word(i).lower() for i in range(len(s))] for s in (sentence, other))
    return tuple(
        ErrorSpan(*sentence.get_range(range(start, end)), True, "mistranslation")
        for tag, start, end, _, _ in SequenceMatcher(
            None, first, second, autojunk=False
        ).get_opcodes()
        if tag in ("replace", "delete")
    )


def generate_fuzzy_matches(
    strings: Sequence[Example], attempt_count: int, random: Random
) -> Iterator[Example]:
    """Yield a correct translation and then its fuzzy match, from English UI `strings`."""
    targets = {(string.source, string.target_lang): string.target for string in strings}
    groups = _group_similar_sources(sorted({string.source for string in strings}))
    for _ in range(attempt_count if groups else 0):
        language = random.choice(strings).target_lang
        words, sources = zip(*random.sample(random.choice(groups), 2), strict=True)
        if words[0][:_STEM_LETTERS] == words[1][:_STEM_LETTERS] or not all(
            (source, language) in targets for source in sources
        ):
            continue
        source, other_source = (SegmentedSentence.from_text(text, "en") for text in sources)
        target, other_target = (
            SegmentedSentence.from_text(targets[text, language], language) for text in sources
        )
        spans = _find_changed_spans(other_target, target)
        if 0 < len(spans) <= _MAX_TARGET_CHANGES:
            changed = sum(span.end - span.start for span in spans) / len(other_target.text)
            yield (correct := make_clean_example(AlignedPair(source, target, frozenset())))
            yield replace(
                correct,
                group="synthetic/fuzzy_match",
                target=other_target.text,
                quality=0.52 * (1 - 0.7 * changed),
                hter=max(changed, 0.1),
                has_major=1.0,
                source_spans=_find_changed_spans(source, other_source),
                target_spans=spans,
            )
