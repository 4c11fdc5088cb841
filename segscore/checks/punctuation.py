"""Check the punctuation of a target against its source, by the target language's conventions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import regex

from segscore.checks.surface_text import MASK, SurfaceText
from segscore.results import Highlight

_STOP, _QUESTION, _EXCLAMATION = "a full stop", "a question mark", "an exclamation mark"
_COLON, _ELLIPSIS, _SEMICOLON, _COMMA = "a colon", "an ellipsis", "a semicolon", "a comma"
# The first mark of each kind is its default form.
_MARKS = {
    _STOP: ".。．｡।॥۔።։။។៕෴།᠃᱾꯫",
    _QUESTION: "?？؟፧\u037e‽",
    _EXCLAMATION: "!！",
    _COLON: ":：፦፥៖",
    _ELLIPSIS: "…⋯",
    _SEMICOLON: ";；؛፤",
    _COMMA: ",，、،፣၊",
}
_KIND_BY_MARK = {mark: kind for kind, marks in _MARKS.items() for mark in marks}
# The marks that a language writes in place of the ASCII ones.
_LOCAL_MARKS: dict[str, Mapping[int, int | str]] = {
    **dict.fromkeys(("zh", "yue"), str.maketrans(".?!:;,", "。？！：；，")),
    "ja": str.maketrans(".?!,", "。？！、"),
    **dict.fromkeys(("ar", "fa", "ps", "ckb", "ug", "sd"), str.maketrans("?;,", "؟؛،")),
    "ur": str.maketrans(".?;,", "۔؟؛،"),
    **dict.fromkeys(("hi", "bn", "as", "ne", "pa", "or", "sa", "mai"), str.maketrans(".", "।")),
    **dict.fromkeys(("am", "ti"), str.maketrans(".;,", "።፤፣")),
    "el": str.maketrans("?;", ";·"),
    "hy": str.maketrans(".?!", "։։։"),
    "km": str.maketrans(".:", "។៖"),
    "my": str.maketrans(".?,", "။။၊"),
    "fr": str.maketrans({":": "\xa0:", "?": "\u202f?", "!": "\u202f!", ";": "\u202f;"}),
}
# ASCII characters that are typed for a mark of another kind.
_LOCAL_KINDS = {
    "el": {";": _QUESTION, "·": _SEMICOLON, "\u0387": _SEMICOLON},
    "hy": {":": _STOP, "՝": _COLON, "`": _COLON, "․": _COLON},
    **{language: {"|": _STOP} for language in ("hi", "bn", "ne", "pa", "or")},
}
_OPTIONAL_STOP_LANGUAGES = ("th", "lo", "bo", "dz")
# Their style guides end a whole sentence with a full stop, where English messages omit it.
_OBLIGATORY_STOP_LANGUAGES = ("de", "ja", "ko", "tr", "zh")
_MIN_SENTENCE_WORDS = 5
# These mark a question with a particle or inside a word, and may end it with a full stop.
_QUESTION_AS_STOP_LANGUAGES = ("hy", "my", "km", *_OPTIONAL_STOP_LANGUAGES)
_JAPANESE_QUESTION = re.compile("(?:[かのねう]|かな|かい)[。．]")

# Searched in reverse: closing quotes and brackets, markup and a mnemonic follow the end mark.
_TRAILER = regex.compile(
    r"(?r)(?:\s[:;]-?[()]"
    r"|[\s\p{Cf}\p{Pe}\p{Pf}\p{Pi}\p{So}\ufe0f\"'*_]|\([&_]\w\)|</\w+>|<br ?/?>|\\n)*"
)
_ABBREVIATION = regex.compile(
    r"(?r)(?:(?<![\p{L}\p{M}])(?:\p{Lu}|[\p{L}\p{M}]{1,3}\. ?[\p{L}\p{M}]{1,3}"
    r"|(?i:etc|usw|itd|itp|atd|osv|jne|enz|ecc|stb|vb|vs|inc|ltd|corp|jr|sr|bzw|гг?|др|руб)))\."
)
_SHORT_WORD_OR_ORDINAL = regex.compile(r"(?r)(?<![\p{L}\p{M}])(?:[\p{L}\p{M}]{1,4}|\d)\.")
_DOUBLED_MARK = re.compile(
    r"(?:,[,.]|\.\.|;;|::|،،|!\.|\?\.)(?<![.,;:!?]..)(?![.,;:!?/\\\w])"
    r"|(?:。。|，，|、、)(?<![。，、]..)(?![。，、])"
)
_LEADING_MARK = re.compile(r"\s*(?:([•·▪●◦‣※*・])|(…|\.\.\.))")
_ASCII_MARK_PATTERNS = {
    "zh": re.compile(r"(?<=[\u4e00-\u9fff])(?:[,;?!]|\.(?![.\w]))"),
    **dict.fromkeys(("ar", "fa", "ur"), re.compile(r"(?<=[\u0621-\u06d3])\?")),
}


@dataclass(frozen=True, slots=True)
class _EndMark:
    """`kind` is empty, and `start` equals `end`, if the text ends without a mark."""

    kind: str
    start: int
    end: int


def check_punctuation(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    yield from _check_end_mark(source, target)
    yield from _check_leading_mark(source, target)
    for match in _DOUBLED_MARK.finditer(target.text):
        middle = match.start() + 1
        if match[0] not in source.text and not target.has_code(middle, middle):
            message = f"Doubled punctuation: “{match[0]}”."
            mark = match[0][-1] if match[0][0] == "," else match[0][0]
            yield target.create_finding(match.span(), "punctuation", message, mark)
    if ascii_mark := _ASCII_MARK_PATTERNS.get(target.language):
        for match in ascii_mark.finditer(target.text):
            mark = match[0].translate(_LOCAL_MARKS[target.language])
            message = f"This language writes “{mark}” for “{match[0]}”."
            yield target.create_finding(match.span(), "punctuation", message, mark)
    if target.language == "es":
        for mark, inverted in ("?¿", "!¡"):
            closing = re.search(rf"(?<=[\w»”){MASK}])\{mark}(?![\w=])", target.text)
            if closing and inverted not in target.text:
                message = f"Spanish opens with “{inverted}” what it closes with “{mark}”."
                yield target.create_finding(closing.span(), "punctuation", message)


def _find_end_mark(side: SurfaceText) -> _EndMark:
    trailer = _TRAILER.match(side.unmasked)
    end = trailer.start() if trailer else len(side.text)
    text = side.text[:end]
    if text.endswith(("...", "。。。", "・・・")):
        return _EndMark(_ELLIPSIS, len(text.rstrip(".。・")), end)
    if text.endswith(("?!", "？！")):
        return _EndMark(_QUESTION, end - 2, end)
    kind = _LOCAL_KINDS.get(side.language, {}).get(text[-1:]) or _KIND_BY_MARK.get(text[-1:])
    if kind:
        return _EndMark(kind, end - 1, end)
    end = len(side.text.rstrip())
    return _EndMark("", end, end)


def _check_end_mark(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    expected, actual = _find_end_mark(source), _find_end_mark(target)
    if expected.kind == actual.kind or _is_accepted_change(source, expected, target, actual):
        return
    if not expected.kind:
        message = f"The target ends with {actual.kind}, but the source does not."
    elif not actual.kind:
        message = f"The source ends with {expected.kind}, but the target does not."
    else:
        message = f"The source ends with {expected.kind}, but the target with {actual.kind}."
    start, mark = actual.start, ""
    if expected.kind == _ELLIPSIS:
        mark = "..." if source.text[expected.start] == "." else "…"
    elif expected.kind:
        mark = _MARKS[expected.kind][0].translate(_LOCAL_MARKS.get(target.language, {}))
    if actual.kind:
        start = len(target.text[:start].rstrip(" \xa0\u202f"))
    if not target.text[:start].strip():
        return
    yield target.create_finding((start, actual.end), "punctuation", message, mark)


def _is_accepted_change(
    source: SurfaceText, expected: _EndMark, target: SurfaceText, actual: _EndMark
) -> bool:
    kinds, languages = {expected.kind, actual.kind}, {source.language, target.language}
    # These languages may omit a question mark, but do not write a Latin full stop for it.
    is_latin_stop = target.text[actual.start : actual.end] == "."
    if expected.kind == _QUESTION and is_latin_stop and target.language in _OPTIONAL_STOP_LANGUAGES:
        return bool(_ABBREVIATION.match(target.text, 0, actual.end))
    if languages.intersection(_OPTIONAL_STOP_LANGUAGES) and kinds - {""} <= {_STOP, _QUESTION}:
        return True
    if kinds == {_STOP, _QUESTION} and (
        languages.intersection(_QUESTION_AS_STOP_LANGUAGES)
        or any(
            _JAPANESE_QUESTION.search(side.text, max(0, mark.start - 2), mark.end)
            for side, mark in ((source, expected), (target, actual))
        )
    ):
        return True
    # Instructions and greetings take an exclamation mark or a comma in many languages.
    if kinds == {_STOP, _EXCLAMATION}:
        return actual.kind == _EXCLAMATION or bool(languages & {"de", "hy", "ja", "my"})
    if _COMMA in kinds and kinds <= {"", _COMMA, _COLON, _EXCLAMATION, _SEMICOLON}:
        return bool(expected.kind)
    if kinds == {_STOP, _COLON} and languages & {"ja", "hy", "ko"}:
        return True
    # Word order can move a quoted question or exclamation away from the end.
    for side, mark, other in ((source, expected, target), (target, actual, source)):
        is_quoted = mark.kind not in ("", _STOP) and side.text[mark.end :].strip()
        if is_quoted and any(character in other.text for character in _MARKS[mark.kind]):
            return True
    if expected.kind == _STOP and not actual.kind:
        is_label = len(source.text.split()) == 1 and len(source.text) <= 4
        return is_label or bool(_ABBREVIATION.match(source.text, 0, expected.end))
    if actual.kind == _STOP and not expected.kind:
        is_sentence = len(source.text.split()) >= _MIN_SENTENCE_WORDS
        if is_sentence and target.language in _OBLIGATORY_STOP_LANGUAGES:
            return True
        return bool(_SHORT_WORD_OR_ORDINAL.match(target.text, 0, actual.end))
    return False


def _check_leading_mark(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    text = target.text.lstrip()
    start = len(target.text) - len(text)
    expected = _LEADING_MARK.match(source.text)
    if expected and text[0].isalnum() and expected[0].strip() not in text:
        mark = expected[0].strip()
        message = f"The source starts with “{mark}”, but the target does not."
        spacing = " " if source.text.startswith(" ", expected.end()) else ""
        yield target.create_finding(
            (start, start + 1), "punctuation", message, mark + spacing + text[0]
        )
    elif text[0] in ".,;:。，、" and source.text.lstrip()[:1].isalnum() and text[1:2] in " ":
        message = f"The target starts with “{text[0]}”, but the source does not."
        end = len(target.text) - len(text[1:].lstrip())
        yield target.create_finding((start, end), "punctuation", message, "")
