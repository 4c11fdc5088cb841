"""Placeholders whose syntax the file does not declare.

Forms that also occur in prose, such as "$1", "@name" and "%1", are recognized in the target only
if the source uses them.

Besides printf, Apple, Qt, Python, shell and Fluent, the syntaxes are `{name}`, `{{name}}`,
`%name%`, `:name`, `@name` and `$1`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from segscore.messages.directives import GENERIC
from segscore.messages.tokens import Token

Lexer = Callable[[str], Iterable[Token]]

_NAME = r"[^\W\d][\w.\-]{0,60}"
_APPLE = re.compile(r"%(?:(?P<position>[1-9][0-9]?)\$)?#@(?P<name>\w{1,60})@")
# "%20" in a URL, and the percentages "50%ige", "%5e" (Turkish) and "%20ko" (Basque).
_PERCENT = re.compile(
    r"(?P<url>://[^\s%]{1,200}(?:%[0-9A-Fa-f]{2}[^\s%]{0,200})+)"
    r"|%%|%(?=[0-9]+\$|\()|(?<!\d)%(?![1-9]\d*(?:\.\d+)?(?!l[dlu])[a-z]{2}|I[^'du]|I[du][a-z])"
)
_BRACES = re.compile(
    r"\{\{\{?-?\s*(?P<mustache>[^{}\n]{1,100}?)\s*\}\}\}?|\{%[^{}\n]{1,200}%\}"
    rf"|\{{\s*(?:[A-Z]+\(\s*)?(?P<variable>\${_NAME})(?:[,)][^{{}}\n]{{0,100}})?\s*\}}"
    rf"|\{{\s*(?P<term>-{_NAME})(?:\([^{{}}\n]{{0,100}}\))?\s*\}}"
    r'|\{\s*"(?P<literal>[^"\n]{0,60})"\s*\}'
    rf"|(?P<sign>[$%]?)\{{\s?(?P<argument>\d{{1,3}}|{_NAME}(?:\[\w+\])?|)\s?"
    r"(?:[:!][^{}\n]{0,40}|,\s*(?P<type>[^\W\d]*)\s*(?:,\s*(?P<style>[^{}\n]{0,60})|[^{}\n]{0,40}))?\}"
)
_ICU_TYPES = ("number", "date", "time", "spellout", "ordinal", "duration")
_ICU_STYLES = ("short", "medium", "long", "full", "integer", "currency", "percent")
_ICU_ARGUMENT = re.compile(rf"\{{\s*\w+\s*,\s*(?:{'|'.join(_ICU_TYPES)})\b")
_DATE_SKELETON = re.compile(r"[GyYuQMLwWdDEecahHkKmsSzZ]+")
_UNAMBIGUOUS = re.compile(
    rf"\$t?\({_NAME}\)|\$[A-Z][A-Z_\d]{{1,40}}\$|<%[=\-]?[^<>%]{{1,100}}%>|%<\w{{1,60}}>[sdf]"
)
# Not two directives in a row, like "%s-%s" or "%ldx%ld".
_PERCENT_NAME = re.compile(
    r"(?<!(?<!\w)%)%(?!l{1,2}[dux]%)[^\W\d][\w.\-]{1,60}\w%(?![sd@]|\(\w+\)[sd]|\d\$|\.\d|l{1,2}[dux])|%(?:id|[A-Z]{2})%"
)
_NUMBERED = re.compile(r"%L?(?P<key>[1-9][0-9]?|n(?![a-z]))(?![\d$]|[.,]\d|l{0,2}[sdiuxXfc]\b)")
_DRUPAL = re.compile(r"(?<![A-Za-z0-9%])%[^\W\d_][\w\-]{2,40}\w")
# Drupal names that also read as "%s" or "%d" followed by a word.
_DRUPAL_NAME = re.compile(
    r"%(?:[abeghjkm-rtvwy][a-z_]{3,}|[a-z]+_[a-z_]+"
    r"|site|size|status|subject|source|date|directory|domain|description|file(?:name)?|field"
    r"|format|user(?:name)?|count|command|code|category|label|link|language|limit|item|index)\b"
)
_DOLLAR_NUMBER = re.compile(r"\$[1-9](?!\d|[.,]\d)")
_PRICE = re.compile(
    r"\$\d\s?(?:[kmb]n?\b|[mb]illion|trillion|/|(?:a|an|per|each|off|bill|coin|fee)\b)|\$\d\d"
    r"|\$\d[.,]\d|[A-Z]\$\d|\b(?:cost|price|pay|paid|worth|spen[dt]|donat|dollar|sold|buy|bought)"
    r"|\b(?:only|just|about|than|under|over|every) \$\d",
    re.IGNORECASE,
)
# Each pair recognizes the syntax in a source, and then its placeholders in either side.
_AMBIGUOUS = [
    (re.compile(in_source), re.compile(in_either))
    for in_source, in_either in (
        (r"(?<![\w$])\$[A-Za-z_]\w", r"(?<!\$)\$(?:[A-Za-z_][A-Za-z0-9_À-ž]*|[^\W\d]+)"),
        (r"(?<![^\s(\"'“>`]):[a-z][a-z_]+\b", r"(?<![A-Za-z0-9:]):[A-Za-z][A-Za-z0-9_À-ž]+"),
        (r"(?<![^\s(\"'“>`])@[a-z][a-z_]+\b", r"(?<![A-Za-z0-9])@[A-Za-z][A-Za-z0-9_À-ž]+"),
        (r"(?<![^\s(\"'“>`])![a-z][a-z_]{2,}\b", r"(?<![A-Za-z0-9])![A-Za-z][A-Za-z0-9_À-ž]+"),
        (r"__[A-Z][A-Z_]+__", r"__[^\W_]\w{0,60}?__"),
    )
]


def _find_matches(pattern: re.Pattern[str], is_ambiguous: bool, text: str) -> Iterator[Token]:
    for match in pattern.finditer(text):
        key = "".join(match[0].split())
        yield Token(*match.span(), "placeholder", key, is_ambiguous=is_ambiguous)


def _find_percent_names(source_names: set[str], text: str) -> Iterator[Token]:
    """A suffix may follow one of `source_names`, as in the genitive "%name%s"."""
    for match in re.finditer(r"%[^\W\d][\w.\-]{1,61}%", text):
        if match[0] in source_names or _PERCENT_NAME.match(text, match.start()):
            yield Token(*match.span(), "placeholder", match[0])


def _find_numbered(text: str) -> Iterator[Token]:
    for match in _NUMBERED.finditer(text):
        yield Token(*match.span(), "placeholder", f"%{match['key']}")


def _find_printf(text: str) -> Iterator[Token]:
    positions, end = count(1), 0
    for percent in _PERCENT.finditer(text):
        if percent["url"] or percent.start() < end:
            continue
        if match := _APPLE.match(text, percent.start()):
            key = f"%{match['position'] or next(positions)}$#@{match['name']}@"
            yield Token(*match.span(), "placeholder", key)
        elif match := GENERIC.match_directive(text, percent.start()):
            token = GENERIC.build_token(match, positions)
            yield replace(token, kind="placeholder") if token.is_argument else token
        end = match.end() if match else end


def _find_braces(signs: str, has_icu_types: bool, text: str) -> Iterator[Token]:
    """`signs` are those of "$" and "%" that belong to a placeholder which they precede."""
    positions = count()
    for match in _BRACES.finditer(text):
        start, end = match.span()
        if match["literal"] is not None:
            yield Token(start, end, "escape", rendering=match["literal"])
        elif match["argument"] is None:
            name = match["variable"] or match["term"]
            # Options and filters after the name may be localized.
            mustache = match["mustache"] and re.split("[,|]", match["mustache"])[0]
            key = f"{{{name}}}" if name else "".join(f"{{{{{mustache or match[0]}}}}}".split())
            yield Token(start, end, "placeholder", key, is_ambiguous=bool(match["term"]))
        elif has_icu_types or not _is_synopsis(match):
            sign = match["sign"] if match["sign"] in signs else ""
            yield Token(
                start + len(match["sign"]) - len(sign),
                end,
                "placeholder",
                f"{sign}{{{match['argument'] or next(positions)}}}",
                is_numeric=match["type"] == "number",
                error=_find_icu_keyword_error(match) if has_icu_types else "",
            )


def _is_synopsis(match: re.Match[str]) -> bool:
    """Whether `match` is a command's "{translatable-option-name}" or "{list,of,values}"."""
    if match["type"]:
        return match["type"] not in _ICU_TYPES and not match["argument"].isdecimal()
    return match["argument"].count("-") > 1 and not match[0].endswith(" }")


def _find_icu_keyword_error(match: re.Match[str]) -> str:
    type_name, style = match["type"], (match["style"] or "").strip()
    if type_name and type_name not in _ICU_TYPES:
        return f"“{type_name}” is no argument type. Keywords are not translated."
    if style.isalpha() and style not in _ICU_STYLES and not _DATE_SKELETON.fullmatch(style):
        return f"“{style}” is no argument style. Keywords are not translated."
    return ""


def _has_dollar_numbers(source: str, target: str) -> bool:
    """Whether "$1" in `source` is an argument and not a price."""
    numbers = set(_DOLLAR_NUMBER.findall(source))
    if "$1" not in numbers or len(numbers) != int(max(numbers)[1]):
        return False
    return not _PRICE.search(source) and not re.search(r"(?<![$\d])(?<!\$ )1(?!\d)", target)


def _is_percentage(source: str, language: str) -> bool:
    """Turkish and some other languages write one per cent as "%1"."""
    from babel import Locale, UnknownLocaleError

    if "%n" in source:
        return False
    try:
        return str(Locale.parse(language).percent_formats[None].pattern).startswith("%")
    except UnknownLocaleError, ValueError:
        return False


def list_percent_lexers(source: str, source_language: str, *, has_printf: bool) -> list[Lexer]:
    """Return the lexers for the placeholders in `source` that start with a percent sign."""
    lexers: list[Lexer] = []
    if names := set(_PERCENT_NAME.findall(source)):
        lexers.append(partial(_find_percent_names, names))
    elif _DRUPAL_NAME.search(source) and not re.search(r"%[sd]\b", source):
        lexers.append(partial(_find_matches, _DRUPAL, True))
    has_numbered = any(match["key"] in ("1", "n") for match in _NUMBERED.finditer(source))
    if has_numbered and not _is_percentage(source, source_language):
        lexers.append(_find_numbered)
    return [*lexers, _find_printf] if has_printf else lexers


def list_other_lexers(source: str, target: str) -> list[Lexer]:
    """Return the lexers for braces, and for the other syntaxes that `source` uses."""
    lexers: list[Lexer] = []
    if "{" in source or "{" in target:
        # "${price}" may become "{price} $": the sign is then text on both sides.
        signs = "".join(
            sign
            for sign in "$%"
            if f"{sign}{{" in source and not re.search(rf"\}}\s?\{sign}(?!\{{)", target)
        )
        lexers.append(partial(_find_braces, signs, bool(_ICU_ARGUMENT.search(source))))
    if _UNAMBIGUOUS.search(source) or _UNAMBIGUOUS.search(target):
        lexers.append(partial(_find_matches, _UNAMBIGUOUS, False))
    if "$1" in source and _has_dollar_numbers(source, target):
        lexers.append(partial(_find_matches, _DOLLAR_NUMBER, False))
    patterns = [pattern for detector, pattern in _AMBIGUOUS if detector.search(source)]
    return lexers + [partial(_find_matches, pattern, True) for pattern in patterns]


def find_apple_substitutions(text: str) -> Iterator[Token]:
    """Find "%#@name@" for `objc-format`, which would read it as "%#@" and a word."""
    for match in re.finditer(r"(?<=#@)\w{1,60}@", text):
        yield Token(*match.span(), "placeholder", match[0], rendering="")
