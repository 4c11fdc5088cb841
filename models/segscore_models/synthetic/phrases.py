"""Extract short strings like labels and headings, which the labelled datasets lack."""

from collections.abc import Iterator
from random import Random

from segscore_models.synthetic.aligned_pair import AlignedPair, SegmentedSentence

MAX_PHRASE_WORDS = 6
_TEMPLATES = ["{}"] * 12 + ["{}…", "{}:", "{}?", "{}!", "{} %@", "%s {}", "{}: %1$s", "{} ({{0}})"]
_CASES = ["sentence"] * 13 + ["title"] * 6 + ["upper"]


def _find_consistent_phrases(pair: AlignedPair) -> Iterator[tuple[range, range]]:
    """Yield source and target word ranges of `pair` that are linked only to each other."""
    source, target, swapped = pair.source, pair.target, pair.swap_sides()
    linked = {i for i, _ in pair.links}
    ends = [i for i in sorted(linked) if source.is_content_word(i)]
    for first in ends:
        for last in (i for i in ends if first <= i < first + MAX_PHRASE_WORDS):
            words = range(first, last + 1)
            translations = swapped.find_source_words(words)
            target_words = range(translations[0], translations[-1] + 1)
            if (
                set(pair.find_source_words(target_words)) <= set(words)
                and len(target_words) <= len(words) + 2
                and all(i in linked for i in words if source.is_content_word(i))
                and any(map(target.is_content_word, target_words))
                and all(source.get_word(i)[0].isalnum() for i in words)
                and all(target.get_word(j)[0].isalnum() for j in target_words)
            ):
                yield words, target_words


def _extract_phrase(
    sentence: SegmentedSentence, words: range, template: str, case: str
) -> SegmentedSentence:
    text = sentence.get_phrase(words)
    styled = text[0].upper() + text[1:]
    if case == "upper":
        styled = text.upper()
    elif case == "title" and sentence.language == "en":
        styled = text.title()
    shift = template.index("{") - sentence.ranges[words[0]][0]
    return SegmentedSentence(
        template.format(styled if len(styled) == len(text) else text),
        sentence.language,
        [(start + shift, end + shift) for start, end in map(sentence.ranges.__getitem__, words)],
    )


def sample_phrase_pair(pair: AlignedPair, random: Random) -> AlignedPair | None:
    if not (options := list(_find_consistent_phrases(pair))):
        return None
    (words, target_words), *_ = random.choices(options, [len(words) for words, _ in options])
    template, case = random.choice(_TEMPLATES), random.choice(_CASES)
    links = {
        (i - words[0], j - target_words[0])
        for i, j in pair.links
        if i in words and j in target_words
    }
    source, target = (
        _extract_phrase(pair.source, words, template, case),
        _extract_phrase(pair.target, target_words, template, case),
    )
    return AlignedPair(source, target, frozenset(links))
