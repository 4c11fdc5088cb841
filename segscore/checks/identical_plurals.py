"""Check for a plural message whose forms all have the same translation."""

from segscore.checks.locales import parse_language
from segscore.checks.segment_text import SegmentText
from segscore.messages.parser import Message
from segscore.results import Highlight

# Languages in which a noun after a numeral keeps its singular form, or often does.
_INVARIANT_LANGUAGES = (
    *("", "az", "bn", "br", "cy", "eu", "fa", "fil", "ga", "gu", "hi", "hu", "hy", "id", "ja"),
    *("ka", "kk", "ko", "ky", "mn", "ms", "pa", "sv", "tg", "th", "tr", "ur", "uz", "vi", "zh"),
)


def check_identical_plurals(message: Message) -> list[Highlight]:
    forms = [branch for branch in message.branches if branch.plural_form]
    targets = {branch.target.mapped.text.strip() for branch in forms}
    sources = {branch.source.mapped.text.strip() for branch in forms}
    segment = message.segment
    if len(targets) != 1 or len(sources) < 2 or targets <= {"", *sources}:
        return []
    if parse_language(segment.target_lang) in _INVARIANT_LANGUAGES:
        return []
    target = SegmentText("target", segment.target, segment.target_lang)
    problem = "Every plural form has the same translation."
    return [target.create_highlight(None, "minor", "plural", 0.5, problem)]
