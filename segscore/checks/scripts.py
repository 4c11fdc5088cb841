"""Check that a target is in the script that its language code names.

Traditional characters in Simplified Chinese, or Cyrillic in `sr-Latn`, are major. Isolated Chinese
characters of the other script are minor.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from segscore.checks.surface_text import SurfaceText
from segscore.languages import normalize_language_code
from segscore.results import Highlight, Severity

_SIMPLIFIED_SUBTAGS = {"hans", "chs", "cn", "sg", "my"}
_TRADITIONAL_SUBTAGS = {"hant", "cht", "tw", "hk", "mo"}
_HAN_RUN = re.compile("[\u3400-\u9fff]+")
# For each OpenCC configuration: the national character set of its output, and the message.
_CONVERSIONS = {
    "t2s": ("gb2312", "Traditional characters in a Simplified Chinese target."),
    "s2tw": ("cp950", "Simplified characters in a Traditional Chinese target."),
    "s2hk": ("cp950", "Simplified characters in a Traditional Chinese target."),
}
_ALPHABETS = {
    "latn": ("Latin", re.compile("[a-zA-Z]+")),
    "cyrl": ("Cyrillic", re.compile("[Ѐ-ӿ]+")),
}


@lru_cache(maxsize=256)
def _get_subtags(language_code: str) -> list[str]:
    return re.split("[-@]", normalize_language_code(language_code).replace("@latin", "-latn"))[1:]


def _select_configuration(subtags: list[str]) -> str:
    """A script subtag precedes the region, and so takes precedence: "zh-Hans-HK"."""
    for subtag in subtags:
        if subtag in _SIMPLIFIED_SUBTAGS:
            return "t2s"
        if subtag in _TRADITIONAL_SUBTAGS:
            return "s2hk" if {"hk", "mo"}.intersection(subtags) else "s2tw"
    return ""


@cache
def _load_converter(configuration: str) -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC(configuration).convert
    return convert


def check_script(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    subtags = _get_subtags(target.language_code)
    if target.language in ("zh", "yue"):
        if configuration := _select_configuration(subtags):
            yield from _check_chinese(source, target, configuration)
    elif subtags and subtags[0] in _ALPHABETS:
        yield from _check_alphabet(source, target, subtags[0])


def _check_chinese(
    source: SurfaceText, target: SurfaceText, configuration: str
) -> Iterator[Highlight]:
    encoding, message = _CONVERSIONS[configuration]
    han = "".join(_HAN_RUN.findall(target.text))
    # OpenCC alone also converts characters that are correct in both scripts, such as 后 and 台.
    encodable = han.encode(encoding, "ignore").decode(encoding)
    if len(encodable) == len(han):
        return
    convert = _load_converter(configuration)
    wrong = {
        character for character in set(han) - set(encodable) if convert(character) != character
    }
    # A name or a quotation may keep the source's characters, unless the source is Chinese too.
    if source.language not in ("zh", "yue"):
        wrong -= set(source.text)
    runs = [run for run in _HAN_RUN.finditer(target.text) if wrong.intersection(run[0])]
    if runs:
        start, end = runs[0].start(), runs[-1].end()
        converted = _HAN_RUN.sub(lambda run: convert(run[0]), target.unmasked[start:end])
        is_isolated = len(wrong) == 1 and len(han) > 8
        severity: Severity = "minor" if is_isolated else "major"
        yield target.create_finding((start, end), "script", message, converted, severity)


def _check_alphabet(source: SurfaceText, target: SurfaceText, script: str) -> Iterator[Highlight]:
    name, expected = _ALPHABETS[script]
    _, other = _ALPHABETS["cyrl" if script == "latn" else "latn"]
    if expected.search(target.text):
        return
    source_text = source.text.lower()
    matches = [
        match for match in other.finditer(target.text) if match[0].lower() not in source_text
    ]
    if any(len(match[0]) > 3 and not match[0].isupper() for match in matches):
        message = f"The language code {target.language_code} requires {name} script."
        span = (matches[0].start(), matches[-1].end())
        yield target.create_finding(span, "script", message, None, "major")
