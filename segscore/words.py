"""Word boundaries, so that a highlight never splits a word."""

from collections.abc import Callable
from functools import cache, partial

import regex

from segscore.languages import get_primary_language

# Scripts written without spaces. With no dictionary at hand, Japanese breaks where the script
# changes, and the South-East Asian scripts between syllables.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=Complex_Context}"
_HAS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_RUNS = regex.compile(
    rf"(?P<han>[\p{{Han}}][\p{{Han}}\p{{M}}]*)"
    rf"|(?P<whole>\p{{Hiragana}}[\p{{Hiragana}}\p{{M}}ー]*|[\p{{Katakana}}ー][\p{{Katakana}}\p{{M}}ーﾞﾟｰ]*"
    rf"|[เ-ไເ-ໄ]?(?=\p{{Line_Break=Complex_Context}})\X[ะาๅະາ]?)"
    rf"|[^{_UNSPACED}]+"
)
_NO_BREAK = regex.compile(
    r"[\p{M}\p{Emoji_Modifier}\u200c\u200d\U000e0020-\U000e007f]|(?<=[\u200c\u200d])"
    r"|(?<=[\p{L}\p{M}])[\u00ad\u2060]\p{L}|(?<=[\p{L}\p{M}][\u00ad\u2060])\p{L}"
    rf"|(?<=[\p{{L}}\p{{M}}])(?<![{_UNSPACED}])(?![{_UNSPACED}])\p{{L}}"
)
_REGIONAL_INDICATOR = regex.compile(r"\p{Regional_Indicator}")
# Words that Moses leaves whole, and that are no context for its rules: each has only letters, and
# follows a letter or a digit and one space.
_PLAIN_WORDS = regex.compile(r"(?<=[\p{L}\p{M}\p{N}])(?: [\p{L}\p{M}]++(?![^ ]))++")


@cache
def _load_moses_tokenizer(language: str) -> Callable[[str], list[str]]:
    from sacremoses import MosesTokenizer

    # Moses counts CJK punctuation as letters in these languages; it only sees their other runs.
    spaced = "en" if language in ("zh", "ja", "ko", "cjk") else language
    return partial(MosesTokenizer(spaced).tokenize, escape=False)


@cache
def _load_chinese_tokenizer() -> Callable[[str], list[str]]:
    from segscore.chinese import create_jieba_tokenizer

    cut: Callable[[str], list[str]] = create_jieba_tokenizer().lcut
    return cut


def _has_unspaced_script(text: str) -> bool:
    return not text.isascii() and bool(_HAS_UNSPACED.search(text))


def _split_words(text: str, language: str) -> list[str]:
    moses = _load_moses_tokenizer(language if len(language) == 2 else "en")
    if not _has_unspaced_script(text):
        return moses(text)
    chinese = language != "ja" and not _KANA.search(text)
    words: list[str] = []
    for run in _RUNS.finditer(text):
        if run.lastgroup == "han" and chinese:
            words += _load_chinese_tokenizer()(run[0])
        else:
            words += [run[0]] if run.lastgroup else moses(run[0])
    return words


def find_word_ranges(text: str, language: str) -> list[tuple[int, int]]:
    """Return the start and end of each word and punctuation mark in `text`, in order."""
    if _has_unspaced_script(text):
        return _find_token_ranges(text, language)
    # Moses's time grows with the text's length, so it reads the text without the plain words.
    ranges: list[tuple[int, int]] = []

    def extract_plain_words(match: regex.Match[str]) -> str:
        start = match.start() + 1
        for word in match[0].split():
            ranges.append((start, start + len(word)))
            start += len(word) + 1
        return " " * len(match[0])

    remainder = _PLAIN_WORDS.sub(extract_plain_words, text)
    return sorted(ranges + _find_token_ranges(remainder, language))


def _find_token_ranges(text: str, language: str) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    position = 0
    for word in _split_words(text, get_primary_language(language)):
        start = text.find(word, position)
        if start < 0:
            # Moses dropped a control character from inside this word.
            found = regex.compile(r"\p{Cc}*".join(map(regex.escape, word))).search(text, position)
            if not found:
                continue
            start, word = found.start(), found[0]
        end = start + len(word)
        if ranges and start == position and _is_inside_word(text, ranges[-1]):
            start = ranges.pop()[0]
        ranges.append((start, end))
        position = end
    return ranges


def _is_inside_word(text: str, previous: tuple[int, int]) -> bool:
    """Whether Moses split a word after `previous`, at an unknown letter, mark or joiner."""
    end = previous[1]
    return bool(
        _NO_BREAK.match(text, end)
        or (_REGIONAL_INDICATOR.match(text, end) and _REGIONAL_INDICATOR.fullmatch(text, *previous))
    )
