"""Rules that change one or two words. Each returns None if it does not apply to a pair."""

import re
from dataclasses import replace
from functools import partial
from itertools import combinations

from segscore_models.data.example import ErrorSpan, Example
from segscore_models.synthetic import english
from segscore_models.synthetic.aligned_pair import AlignedPair, SegmentedSentence
from segscore_models.synthetic.corruption import (
    CorruptionContext,
    ErrorRule,
    replace_target_range,
    swap_optional_sides,
)

STEM_LETTERS = 5
_MAX_ROLE_CANDIDATES = 14


def list_linked_words(pair: AlignedPair) -> list[int]:
    return sorted({j for _, j in pair.links})


def replace_word(pair: AlignedPair, index: int, text: str, quality: float) -> Example | None:
    word_range = pair.target.ranges[index]
    return replace_target_range(
        pair, word_range, text, "mistranslation", quality, pair.find_source_words([index])
    )


def inject_negation_error(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    if not (change := english.toggle_negation(pair.target.text)):
        return None
    start, end, text = change
    words = [j for j, (a, b) in enumerate(pair.target.ranges) if a < end and b > start]
    if not (linked := pair.find_source_words(words) or pair.find_source_words([words[-1] + 1])):
        return None
    return replace_target_range(pair, (start, end), text, "mistranslation", 0.35, linked)


def replace_with_alternative(
    kind: str, quality: float, pair: AlignedPair, context: CorruptionContext
) -> Example | None:
    options = {
        j: english.list_alternatives(kind, pair.target.get_word(j), pair.source.language)
        for j in list_linked_words(pair)
    }
    index = context.choose_index([j for j in options if options[j]])
    return (
        None
        if index is None
        else replace_word(pair, index, context.random.choice(options[index]), quality)
    )


def apply_to_english_side(
    rule: ErrorRule, pair: AlignedPair, context: CorruptionContext
) -> Example | None:
    if pair.target.language == "en":
        return rule(pair, context)
    return (
        swap_optional_sides(rule(pair.swap_sides(), context))
        if pair.source.language == "en"
        else None
    )


def inject_number_error(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    index = context.choose_index(
        [j for j in list_linked_words(pair) if re.search("[0-9]", pair.target.get_word(j))]
    )
    if index is None:
        return apply_to_english_side(
            partial(replace_with_alternative, "number", 0.45), pair, context
        )
    old = pair.target.get_word(index)
    offset = context.random.choice([digit.start() for digit in re.finditer("[0-9]", old)])
    new = context.random.choice([*"123456789", old[offset] + "0"])
    return replace_word(pair, index, old[:offset] + new + old[offset + 1 :], 0.45)


def _find_names(sentence: SegmentedSentence) -> list[int]:
    return [
        j
        for j in range(1, len(sentence))
        if re.fullmatch(r"\w{4,}", w := sentence.get_word(j)) and w.istitle()
    ]


def _find_translated_names(pair: AlignedPair) -> list[int]:
    """Return the indices of the target words that are linked to names in the source."""
    named = set(_find_names(pair.source))
    return sorted({j for i, j in pair.links if i in named and pair.target.is_content_word(j)})


def inject_entity_error(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    index = context.choose_index(_find_translated_names(pair))
    other = context.sample_sentence(pair.target)
    # In scripts without capitals, any content word replaces the name.
    new = context.choose_index(
        _find_names(other) or [j for j in range(len(other)) if other.is_content_word(j)]
    )
    return (
        None
        if index is None or new is None
        else replace_word(pair, index, other.get_word(new), 0.47)
    )


def _find_linked_content_words(pair: AlignedPair) -> list[int]:
    return [j for j in list_linked_words(pair) if pair.target.is_content_word(j)]


def inject_wrong_word(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    if (index := context.choose_index(_find_linked_content_words(pair))) is None:
        return None
    old = pair.target.get_word(index)
    # The same ending keeps the grammar plausible, so that only the meaning is wrong.
    best = max(
        (new for new in context.sample_content_words(pair.target, 12) if new[:2] != old[:2]),
        key=lambda new: (new.istitle() == old.istitle(), new[-2:] == old[-2:], new[-1] == old[-1]),
        default=old,
    )
    return replace_word(pair, index, best, 0.6)


def inject_related_word(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    """Replace a word by the nearest of a few hundred: related, but seldom a synonym."""
    if (index := context.choose_index(_find_linked_content_words(pair))) is None:
        return None
    old = pair.target.get_word(index)
    candidates = [
        new
        for new in context.sample_content_words(pair.target, 25)
        if new.istitle() == old.istitle() and not _has_common_stem(new.lower(), old.lower())
    ]
    old_vector = context.embed_word(old)
    best = max(candidates, key=lambda new: float(context.embed_word(new) @ old_vector), default=old)
    return replace_word(pair, index, best, 0.66)


def _has_common_stem(first: str, second: str) -> bool:
    stem = max(1, min(len(first), len(second)) // 2)
    return first[:stem] in second or second[:stem] in first


def _exchange_words(pair: AlignedPair, j: int, k: int) -> Example | None:
    """Exchange target word `j` with the later word `k`."""
    target = pair.target
    (start, first_end), (second_start, end) = target.ranges[j], target.ranges[k]
    text = target.get_word(k) + target.text[first_end:second_start] + target.get_word(j)
    sources = [*pair.find_source_words([j]), *pair.find_source_words([k])]
    example = replace_target_range(pair, (start, end), text, "mistranslation", 0, sources)
    ranges = (start, start + len(target.get_word(k))), (end - len(target.get_word(j)), end)
    spans = tuple(ErrorSpan(*word, True, "mistranslation") for word in ranges)
    return example and replace(example, quality=0.5, hter=2 / len(target), target_spans=spans)


def swap_roles(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    """Exchange the two most similar content words that are not members of one list."""
    target = pair.target
    options = [
        (j, k)
        for j, k in combinations(_find_linked_content_words(pair)[:_MAX_ROLE_CANDIDATES], 2)
        if any(map(target.is_content_word, range(j + 1, k)))
        and "," not in target.get_phrase([j, k])
        and target.get_word(j).istitle() == target.get_word(k).istitle()
        and not _has_common_stem(target.get_word(j).lower(), target.get_word(k).lower())
    ]

    def compute_similarity(option: tuple[int, int]) -> float:
        first, second = (context.embed_word(target.get_word(index)) for index in option)
        return float(first @ second)

    return _exchange_words(pair, *max(options, key=compute_similarity)) if options else None


def swap_names_or_numbers(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    """Swap two names or two numbers in the target of `pair`, which reverses their roles."""
    target = pair.target
    numbers = [j for j in list_linked_words(pair) if target.get_word(j)[0].isdigit()]
    options = [
        (j, k)
        for words in (_find_translated_names(pair), numbers)
        for j, k in combinations(words, 2)
        # Reordering the items of a list is not an error.
        if target.get_word(j) != target.get_word(k)
        and any(target.is_content_word(between) and between not in words for between in range(j, k))
    ]
    return _exchange_words(pair, *context.random.choice(options)) if options else None


def inject_inflection_error(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    """Replace a word by another form of it that occurs in the context's sentences."""
    forms = {
        word[:-2]: word
        for word in context.sample_content_words(pair.target, 60)
        if len(word) > STEM_LETTERS
    }
    options = [
        (j, new)
        for j in _find_linked_content_words(pair)
        for suffix_length in (1, 2, 3)
        if (new := forms.get((old := pair.target.get_word(j))[:-suffix_length], old)) != old
    ]
    if not options:
        return None
    word, new = context.random.choice(options)
    return replace_target_range(pair, pair.target.ranges[word], new, "fluency", 0.82, major=False)


def inject_typo(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    index = context.choose_index(
        [j for j in range(len(pair.target)) if len(pair.target.get_word(j)) > 5]
    )
    if index is None or not pair.target.is_content_word(index):
        return None
    old = pair.target.get_word(index)
    i = context.random.randrange(1, len(old) - 1)
    middle = context.random.choice([old[i + 1] + old[i], old[i + 1], old[i] * 2 + old[i + 1]])
    new = old[:i] + middle + old[i + 2 :]
    return replace_target_range(pair, pair.target.ranges[index], new, "fluency", 0.85, major=False)
