"""Deciding whether an unconfirmed copy of a source is a name that an editor restored."""

import regex

from segscore.checks import run_checks
from segscore.languages import get_primary_language
from segscore.segments import Segment

# A word in lower case, title case or capitals. "iPhone" and "MP3" are not.
_PLAIN_WORD = regex.compile(r"\b(?:\p{Lu}?[\p{Ll}\p{Lo}\p{M}]{2,}|\p{Lu}{2,})\b")
# A name is about as frequent in other languages as in its own. In Zipf units.
_MAX_NAME_FREQUENCY_GAP = 0.6
# The second language rules out false friends such as "Gift" and "Hat".
_REFERENCE_LANGUAGES = ("fr", "de", "es")


def is_flagged_copy(segment: Segment) -> bool:
    return any(h.category == "untranslated" and h.severity != "minor" for h in run_checks(segment))


def is_name(segment: Segment) -> bool:
    """Whether each word in the source of `segment` is a code, or is common across languages."""
    from segscore.checks.common_words import load_common_words

    source_language = get_primary_language(segment.source_lang)
    languages = [source_language if load_common_words(source_language) else "en"]
    languages += filter(load_common_words, [get_primary_language(segment.target_lang)])
    languages.append(next(code for code in _REFERENCE_LANGUAGES if code not in languages))
    source_zipfs, *other_zipfs = map(load_common_words, languages)
    return all(
        word in zipfs and source_zipfs.get(word, 0) - zipfs[word] <= _MAX_NAME_FREQUENCY_GAP
        for word in map(str.casefold, _PLAIN_WORD.findall(segment.source))
        for zipfs in other_zipfs
    )
