"""Check for a target that has no words or is a copy of the source.

A target without words is critical, except for cases such as "%d of %d" as "%d/%d". A copy is
critical from about three lower-case words, and major or minor for fewer; headings and capitals
count. Names, code, "OK", words of both languages, journal citations, en-US to en-GB and quotations
in a third language pass.
"""

from statistics import fmean, median

import regex

from segscore.checks.common_words import UNLISTED_ZIPF, load_common_words
from segscore.checks.glossary import Glossary
from segscore.checks.interface_words import is_english_verb, is_interface_word
from segscore.checks.language_id import are_confusable, identify_language
from segscore.checks.locales import get_default_script
from segscore.checks.segment_text import UNSPACED_SCRIPTS, SegmentText
from segscore.results import Highlight, Severity

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_CONTENT = regex.compile(r"[\p{L}\p{N}\p{So}\p{Sm}\p{Sc}&#%]")
_PLAIN_WORD = regex.compile(r"[\p{Pi}\p{Ps}\"'¿¡]*(\p{L}[\p{L}\p{M}'’\-]*)\p{P}*")
_UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
_CITATION = regex.compile(r"\bet al\b.*\b(?:19|20)\d\d[;:]", regex.DOTALL)
_HAN_SCRIPTS = ("Hans", "Hant", "Jpan")
# A menu of languages gives each in its own script.
_LANGUAGE_NAME = regex.compile(r"[文语語]\W*$|^ภาษา")
_ENGLISH_PARTICIPLE = regex.compile(r"[a-z]{4,}(?:ing|ed)")
_CODE_SYNTAX = regex.compile(r"[=@\\$]|--|\w[./:]\w|\w\(|\p{Ll}\p{Lu}")
_ACCELERATOR = regex.compile(r"[&_](?=\p{L})")
# A name is about as frequent in these languages as in its own, and an ordinary word is not.
_REFERENCE_LANGUAGES = ("de", "es", "pl", "en")
# Differences on the Zipf scale, where 1 is a factor of ten.
_ORDINARY_GAP, _FOREIGN_GAP, _CERTAIN_GAP = 0.9, 1.2, 1.5


def check_empty(source: SegmentText, target: SegmentText, raw_target: str) -> list[Highlight]:
    if _CONTENT.search(target.text) or not raw_target.strip():
        return []
    size = sum(len(word.encode()) for word in _LETTERS.findall(source.text))
    # "of" in "%d of %d" may well become a slash, and "and" a comma.
    if size < (4 if target.text == raw_target else 12):
        return []
    whole = SegmentText("target", raw_target, target.language_code)
    return [
        whole.create_highlight(
            None, "critical", "omission", 0.95, "The target has no words.", source.trim_span()
        )
    ]


def is_copy(source: SegmentText, target: SegmentText) -> bool:
    """Whether `source` and `target` are equal apart from case and non-letters."""
    # Fast paths: the first letter, or the first 30 characters, differ for nearly every translation.
    first, other = source.text[:1], target.text[:1]
    if first.isalpha() and other.isalpha() and first.casefold()[0] != other.casefold()[0]:
        return False
    starts = _extract_letters(source.text[:30]), _extract_letters(target.text[:30])
    if not (starts[0].startswith(starts[1]) or starts[1].startswith(starts[0])):
        return False
    return _extract_letters(source.text) == _extract_letters(target.text) != ""


def check_copy(
    source: SegmentText, target: SegmentText, glossary: Glossary | None = None
) -> list[Highlight]:
    expected = target.language
    if glossary and _has_only_preserved_terms(source, expected, glossary):
        return []
    if (expected and are_confusable(source.language, expected)) or _CITATION.search(
        source.text[:500]
    ):
        return []
    language = identify_language(source.text)
    # A quotation may be in the target language already, or in a third one.
    if language and source.language and not are_confusable(language, source.language):
        return []
    if expected and are_confusable(language, expected):
        return []
    severity = _get_copy_severity(source, target, is_prose=bool(language))
    if severity in (None, "minor") and source.text.split() == target.text.split():
        severity = _get_heading_severity(source, expected) or severity
        if severity is None and _is_interface_text(source, expected):
            severity = "minor"
    if severity is None:
        return []
    confidence = {"minor": 0.5, "major": 0.8, "critical": 0.95}[severity]
    message = "The target is a copy of the source."
    return [
        target.create_highlight(
            None, severity, "untranslated", confidence, message, source.trim_span()
        )
    ]


def _has_only_preserved_terms(source: SegmentText, language: str, glossary: Glossary) -> bool:
    matches = glossary.index.find_matches(source, language)
    preserved = [
        m for m in matches if any(t.source == t.target and not t.forbidden for t in m.terms)
    ]
    return not _LETTERS.search(source.mask_spans(preserved).text)


def _compute_frequency_gap(word: str, language: str, other_language: str) -> float:
    """Return how much more frequent `word` is in `language` than in `other_language`."""
    # A rare word is on no list, but its ending may show that it is English and not a name.
    is_participle = language == "en" and _ENGLISH_PARTICIPLE.fullmatch(word)
    zipf = load_common_words(language).get(word, UNLISTED_ZIPF)
    zipf = max(zipf, UNLISTED_ZIPF + _FOREIGN_GAP + 0.1) if is_participle else zipf
    return zipf - load_common_words(other_language).get(word, UNLISTED_ZIPF)


def _get_heading_severity(source: SegmentText, target_language: str) -> Severity | None:
    """Rate a copy whose case does not tell words from names, by the frequencies of its words."""
    if {get_default_script(source.language), get_default_script(target_language)} <= {
        *_HAN_SCRIPTS
    }:
        # Chinese and Japanese write many names and terms alike.
        return None
    text = _ACCELERATOR.sub("", source.text)
    tokens = [token for token in text.split() if _LETTERS.search(token)]
    words = [match[1] for token in tokens if (match := _PLAIN_WORD.fullmatch(token))]
    if not words or 2 * len(words) < len(tokens) or (len(words) == 1 and len(words[0]) < 3):
        return None
    # A name has no accelerator, placeholder or end mark, and no lower-case word.
    is_message = (
        text != source.text
        or bool(source.masks)
        or text.rstrip().endswith((".", ":", "?", "!", "…"))
        or any(word.islower() for word in words[1:])
    )
    # A lower-case word may be a keyword, and a lone one in capitals a parameter or a key.
    is_parameter = len(words) == 1 and text.isupper()
    is_uncertain = len(words) < len(tokens) or words[0].islower() or len(text) < 4 or is_parameter
    language = source.language or "en"
    # The reference languages have no words in other scripts, not even names.
    if get_default_script(language) != "Latn":
        return None
    references = [code for code in _REFERENCE_LANGUAGES if code != language][:3]
    words = [word.casefold() for word in words]
    gaps = [median(_compute_frequency_gap(w, language, code) for code in references) for w in words]
    foreign_gap = max(
        min(gap, _compute_frequency_gap(word, language, target_language))
        for word, gap in zip(words, gaps, strict=True)
    )
    ordinary_count = sum(gap >= _ORDINARY_GAP for gap in gaps)
    if foreign_gap < (_CERTAIN_GAP if is_uncertain else _FOREIGN_GAP):
        # A menu item is rarely a name, and another script would not borrow its spelling.
        is_other_script = get_default_script(target_language) not in ("", "Latn")
        is_menu_item = text != source.text and text.istitle() and len(text) > 3
        return "minor" if is_menu_item and (is_other_script or foreign_gap >= 0.6) else None
    if not is_message and 3 * ordinary_count < 2 * len(words):
        return None
    is_certain = ordinary_count == len(words) and min(fmean(gaps), foreign_gap) >= _CERTAIN_GAP
    return "major" if is_certain and not is_uncertain else "minor"


def _is_interface_text(source: SegmentText, target_language: str) -> bool:
    """Whether `source` has only English interface words, and `target_language` lacks one."""
    text = _ACCELERATOR.sub("", source.text)
    if source.language != "en" or not target_language or _CODE_SYNTAX.search(text):
        return False
    # Capitals are acronyms or parameters.
    words = [word.casefold() for word in _LETTERS.findall(text) if not word.isupper()]
    terms = [word for word in words if is_interface_word(word)]
    if terms or len(words) == 1:
        terms += [word for word in words if len(word) > 3 and is_english_verb(word)]
    if any(word not in terms and len(word) > 3 for word in words):
        return False
    if get_default_script(target_language) not in ("", "Latn"):
        return bool(terms)
    # A word that the target language has borrowed is about as frequent there as in English.
    target_zipfs = load_common_words(target_language)
    return bool(target_zipfs) and any(
        word not in target_zipfs
        or _compute_frequency_gap(word, "en", target_language) >= _ORDINARY_GAP
        for word in terms
    )


def _extract_letters(text: str) -> str:
    return "".join(_LETTERS.findall(text)).casefold()


def _get_copy_severity(source: SegmentText, target: SegmentText, is_prose: bool) -> Severity | None:
    """Rate a copy by its lower-case words. None if it may be a name or a code."""
    scripts = get_default_script(source.language), get_default_script(target.language)
    other_script = all(scripts) and scripts[0] != scripts[1]
    if unspaced := len(_UNSPACED.findall(source.text)):
        if unspaced >= 10:
            return "critical"
        if other_script and scripts[1] not in _HAN_SCRIPTS:
            return "major"
        # Chinese and Japanese share names and short terms, and either may be an unknown language.
        is_phrase = unspaced >= (7 if scripts[1] else 4) and not _LANGUAGE_NAME.search(source.text)
        return "major" if is_phrase else None
    tokens = [token for token in source.text.split() if _LETTERS.search(token)]
    words = [match[1] for token in tokens if (match := _PLAIN_WORD.fullmatch(token))]
    if len(words) < 0.7 * len(tokens):
        return None
    # Short ones are the particles of names: "Rio de Janeiro", "Ludwig van Beethoven".
    # A run of one letter is a unit or part of a date pattern: "h", "yyyy".
    lower_case_words = [w for w in words if w == w.lower() and (len(set(w)) > 1 or w == "a")]
    weight = sum(1 if len(word) > 3 else 0.5 for word in lower_case_words)
    if weight >= 3:
        return "critical"
    # "long integer" as "Long Integer": someone chose to keep these words.
    if source.text.split() != target.text.split() and len(words) < 4:
        return None
    # A warning in capitals shows no case to tell its words from names.
    is_all_caps = source.text.isupper() and len(words) >= 5
    if weight >= 2 or is_all_caps or (is_prose and len(words) >= 7):
        return "major"
    if other_script and scripts[0] != "Latn" and not source.text.isascii():
        return "major"
    if weight >= 1 and len(words) >= 2:
        return "major" if other_script or len(words) >= 3 else "minor"
    return None
