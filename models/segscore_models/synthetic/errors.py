"""The registry of error injection rules, and the phrase- and sentence-level rules."""

from dataclasses import replace
from functools import partial

from segscore_models.data.example import Example
from segscore_models.synthetic import lexical_errors, word_errors
from segscore_models.synthetic.aligned_pair import AlignedPair
from segscore_models.synthetic.corruption import (
    CorruptionContext,
    ErrorRule,
    replace_target_range,
    swap_optional_sides,
)


def inject_omission(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    words = context.sample_word_range(pair.target, 1, max(2, len(pair.target) // 2))
    if context.random.random() < 0.35:
        last = len(pair.target) - (not pair.target.text[-1].isalnum())
        words = range(max(last - len(words), 1), last)
    omitted = pair.find_source_words(words)
    if not any(map(pair.source.is_content_word, omitted)):
        return None
    return replace_target_range(pair, pair.target.get_range(words), "", "omission", 0.66, omitted)


def inject_addition(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    if context.random.random() < 0.5:
        return swap_optional_sides(inject_omission(pair.swap_sides(), context))
    other = context.sample_sentence(pair.target)
    words = context.sample_word_range(other, 2, 12)
    if not any(map(other.is_content_word, words)):
        return None
    _, end = context.random.choice([*pair.target.ranges, *pair.target.ranges[-2:] * 5])
    space = " " if " " in other.text.strip() else ""
    return replace_target_range(pair, (end, end), space + other.get_phrase(words), "addition", 0.66)


def inject_untranslated_phrase(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    words = context.sample_word_range(pair.target, 1, 7)
    kept = pair.find_source_words(words)
    plain = [pair.source.get_word(i) for i in kept if pair.source.is_content_word(i)]
    if not any(
        not word[0].isupper() and word[:4] not in pair.target.text.lower() for word in plain
    ):
        return None
    text = " ".join(map(pair.source.get_word, kept))
    return replace_target_range(pair, pair.target.get_range(words), text, "untranslated", 0.62)


def shuffle_words(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    if len(words := context.sample_word_range(pair.target, 4, 14)) < 4:
        return None
    space = " " if " " in pair.target.get_phrase(words) else ""
    text = space.join(map(pair.target.get_word, context.random.sample(words, len(words))))
    example = replace_target_range(pair, pair.target.get_range(words), text, "fluency", 0.6)
    # No word is lost, so the quality is higher than the changed fraction alone would give.
    return example and replace(example, quality=0.15 + 0.8 * (example.quality or 0))


def replace_with_unrelated_sentence(
    pair: AlignedPair, context: CorruptionContext
) -> Example | None:
    candidates = [context.sample_sentence(pair.target) for _ in range(3)]
    other = min(candidates, key=lambda sentence: abs(len(sentence) - len(pair.target)))
    full_range = (0, len(pair.target.text))
    return replace_target_range(
        pair, full_range, other.text, "mistranslation", 0, range(len(pair.source))
    )


def copy_source(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    source, target = pair.source, pair.target.text.lower()
    # A copy is no error if it consists of names and words common to both languages.
    kept = [
        source.get_word(i).lower()[:4] in target
        for i in range(len(source))
        if source.is_content_word(i)
    ]
    if 3 * sum(kept) >= len(kept):
        return None
    return replace_target_range(pair, (0, len(pair.target.text)), source.text, "untranslated", 0)


def inject_repetition(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    words = context.sample_word_range(pair.target, 1, 5)
    if not any(map(pair.target.is_content_word, words)):
        return None
    _, end = pair.target.get_range(words)
    space, times = " " if " " in pair.target.text else "", context.random.choice([1, 1, 2, 3])
    text = (space + pair.target.get_phrase(words)) * times
    major = len(words) * times > 2
    return replace_target_range(
        pair, (end, end), text, "addition", 0.7 if major else 0.82, major=major
    )


def _apply_to_either_side(
    rule: ErrorRule, pair: AlignedPair, context: CorruptionContext
) -> Example | None:
    """Apply `rule` to a random side. A changed source leaves the target fluent but wrong."""
    if context.random.random() < 0.4:
        return swap_optional_sides(rule(pair.swap_sides(), context))
    return rule(pair, context)


def _create_table_rule(kind: str, quality: float) -> ErrorRule:
    return partial(
        word_errors.apply_to_english_side,
        partial(word_errors.replace_with_alternative, kind, quality),
    )


def _create_wordnet_rule(relation: str, quality: float) -> ErrorRule:
    rule = partial(lexical_errors.replace_through_wordnet, relation, quality)
    return partial(word_errors.apply_to_english_side, rule)


ERROR_RULES: dict[str, ErrorRule] = {
    "omission": inject_omission,
    "addition": inject_addition,
    "negation": partial(word_errors.apply_to_english_side, word_errors.inject_negation_error),
    "antonym": _create_table_rule("antonym", 0.4),
    "pronoun": _create_table_rule("pronoun", 0.55),
    "logic": _create_table_rule("logic", 0.58),
    "number": word_errors.inject_number_error,
    "entity": word_errors.inject_entity_error,
    "exchanged": word_errors.swap_names_or_numbers,
    "wrong_word": word_errors.inject_wrong_word,
    "related_word": partial(_apply_to_either_side, word_errors.inject_related_word),
    "untranslated": inject_untranslated_phrase,
    "word_order": shuffle_words,
    "repetition": inject_repetition,
    "unrelated": replace_with_unrelated_sentence,
    "copy": copy_source,
    "inflection": word_errors.inject_inflection_error,
    "typo": word_errors.inject_typo,
    "wordnet_antonym": _create_wordnet_rule("antonym", 0.42),
    "wordnet_sister": _create_wordnet_rule("sister", 0.58),
    "target_antonym": partial(lexical_errors.replace_through_lexicon, "antonym", 0.4),
    "target_sister": partial(lexical_errors.replace_through_lexicon, "sister", 0.55),
    "target_quantity": partial(lexical_errors.replace_through_lexicon, "number", 0.45),
    "target_logic": partial(lexical_errors.replace_through_lexicon, "logic", 0.58),
    "dropped_negation": lexical_errors.drop_negation,
    "added_negation": lambda pair, context: swap_optional_sides(
        lexical_errors.drop_negation(pair.swap_sides(), context)
    ),
    "dropped_word": lexical_errors.drop_word,
    "swapped_roles": partial(_apply_to_either_side, word_errors.swap_roles),
}
# The rules that make each of `outputs.KINDS`.
_RULES_BY_KIND = {
    "negation": ("negation", "dropped_negation", "added_negation"),
    "opposite": ("antonym", "wordnet_antonym", "target_antonym"),
    "term": ("wordnet_sister", "target_sister"),
    "name": ("entity",),
    "quantity": ("number", "target_quantity"),
    "roles": ("exchanged", "swapped_roles"),
    "other": ("pronoun", "wrong_word", "related_word", "unrelated", "logic", "target_logic"),
}
_KINDS = {rule: kind for kind, rules in _RULES_BY_KIND.items() for rule in rules}


def apply_error_rule(kind: str, pair: AlignedPair, context: CorruptionContext) -> Example | None:
    if not (example := ERROR_RULES[kind](pair, context)):
        return None
    source_spans, target_spans = (
        tuple(replace(span, kind=_KINDS.get(kind)) for span in spans or ())
        for spans in (example.source_spans, example.target_spans)
    )
    group = f"synthetic/{kind}"
    return replace(example, group=group, source_spans=source_spans, target_spans=target_spans)
