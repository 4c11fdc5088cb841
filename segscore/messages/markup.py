"""Markup written in the text: HTML and XML, entities, shortcodes, Markdown and escapes."""

import html
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from html.entities import html5

from segscore.messages.mapped_text import Edit
from segscore.messages.placeholders import Lexer
from segscore.messages.tokens import FILLER, Token

_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|(?P<name>[A-Za-z][\w.\-]{1,60}));")
_ENTITY_NAMES = "amp|nbsp|lt|gt|quot|apos|hellip|[mn]dash|[lr]aquo|[lr][sd]quo|#[0-9]{2,5}"
_BROKEN_ENTITY = re.compile(
    rf"&(?: (?P<spaced>{_ENTITY_NAMES}) ?;"
    rf"|(?P<unclosed>{_ENTITY_NAMES})(?: ;|；|(?![\w;=])))"
)
_TAG = re.compile(
    r"<(?P<closing>/?)(?P<name>[^\W\d][\w:\-]{0,30}|\d{1,2})"
    rf"(?P<attributes>\s[^<>={FILLER}]{{0,60}}[={FILLER}][^<>]{{0,1000}}?)?\s?(?P<empty>/?)>"
)
_SHORTCODE = re.compile(
    r"\[(?P<closing>/?)(?P<name>[^\W\d][\w\-]{0,30})"
    r"(?P<attributes>(?:\s[\w\-]{1,30})?=[^\[\]]{1,500}?)?\s?(?P<empty>/?)\](?!\()"
)
_QUOTES = "\"'„“”‘’«»「」＂"
_QUOTATION_MARK = re.compile(f"[{_QUOTES}]")
_ATTRIBUTE = re.compile(
    r"(?P<name>[\w:\-]{1,40})\s?=\s?"
    rf"(?:\"(?P<double>[^\"]*)\"|'(?P<single>[^']*)'|(?P<bare>[^\s>\]{_QUOTES}]+))"
)
_TYPOGRAPHIC_VALUE = re.compile(rf"=\s?[{_QUOTES}]\s?([^{_QUOTES}]*?)\s?[{_QUOTES}]")
_TRANSLATABLE_ATTRIBUTE = re.compile(
    r"alt|title|placeholder|(?:aria-)?label|value|content|summary|caption|text|example|dir|.*lang"
)
_CLOSING_TAG = re.compile(r"</([\w:\-]{1,31})\s?>")
_SHORTCODE_NAME = re.compile(r"\[/([\w\-]{1,31})\]|\[([a-z_\-]{2,31}) [a-z_\-]{1,30}=[\"']")
# These are tags even if nothing closes them, unlike the translatable "<none>".
_KNOWN_ELEMENTS = ("br", "hr", "p", "li", "wbr", "b", "i", "em", "strong")
_BLOCK_ELEMENT = re.compile(r"br|hr|nl|p|para|li|item|[ou]l|d[dlt]|div|t[dhr]|h[1-6]|title")
_LINK = re.compile(
    r"(?P<open>!?\[)(?:[^\[\]\n]|\[[^\[\]\n]{0,100}\]){0,300}+"
    r"(?P<close>\]\((?P<destination>(?:[^\s()]|\([^\s()]{0,100}\)){1,500}+)"
    r"(?: \"[^\"]{0,200}\")?\))"
)
_BROKEN_LINK = re.compile(
    r"(?:[\]】］]\s*[(（]\s*)(?P<destination>[^\s()（）]{1,500})\s*[)）]"
    r"|[\[【［](?=[^\[\]]{1,300}[】］]\s*[(（])"
)
_EMPHASIS = re.compile(r"(?<![*/])\*\*(?![*/])|(?<!~)~~(?!~)|(?<!_)__(?!_)")
_EMPHASIZED = re.compile(
    r"(?<![\w*])(\*\*|~~|__(?=\w+ ))[^\s*~](?:[^*~\n]{0,300}[^\s*~])?\1(?![*~])"
)
_ASTERISK = re.compile(r"\*(?=\S)|(?<=\S)\*")
_REFERENCE_LINK = re.compile(
    r"(?<![A-Za-z0-9\]])(?P<open>\[)[^\[\]|\-][^\[\]|]{1,300}(?P<close>\]\[\w[\w\-]{0,60}\])"
)
_ITALIC = re.compile(r"(?<![\w*])\*(?=\w)[^*\n]{1,300}(?<=[\w.!?])\*(?![\w*])")
# Not GNU's `quotation' marks.
_CODE_SPAN = re.compile(r"(?<!`)`[^`'\n]{1,200}`(?!`)")
_FILE_FILTER = re.compile(r"[(|] ?\*\.\w")
_FILE_PATTERN = re.compile(r"\*\.(?:[A-Za-z0-9]{1,20}|\w{1,20})")
_ESCAPE = re.compile(r"\\[nt]")
# A terminal's control sequence. Its ESC is the character itself, or an escape for it.
_ANSI_SEQUENCE = re.compile(
    rf"(?:\x1b|\\(?:0?33|[eE]|x1[bB]|u001[bB]))\[[0-9;:?{FILLER}]{{0,60}}[A-Za-z]"
)
_WINDOWS_PATH = re.compile(r"[A-Za-z%]:?\\[A-Za-mo-su-z]|\b[A-Z]:\\|\\\\")


def list_entity_edits(text: str) -> list[Edit]:
    """Return the edits that replace HTML's character references with their characters."""
    return [
        (*match.span(), html.unescape(match[0]))
        for match in _ENTITY.finditer(text)
        if not match["name"] or f"{match['name']};" in html5
    ]


def _find_custom_entities(text: str) -> Iterator[Token]:
    for match in _ENTITY.finditer(text):
        yield Token(*match.span(), "placeholder", match[0], is_ambiguous=True)


def _find_broken_entities(text: str) -> Iterator[Token]:
    for match in _BROKEN_ENTITY.finditer(text):
        entity = f"&{match['spaced'] or match['unclosed']};"
        error = f"The entity must be written “{entity}”."
        yield Token(
            *match.span(), "markup", "", html.unescape(entity), error=error, suggestion=entity
        )


def _find_tags(pattern: re.Pattern[str], names: Collection[str], text: str) -> Iterator[Token]:
    for match in pattern.finditer(text):
        name = match["name"].lower()
        has_attributes = "=" in (match["attributes"] or "") and pattern is _TAG
        if name in names or match["closing"] or match["empty"] or has_attributes:
            key = f"{match[0][0]}{match['closing']}{name}{match[0][-1]}"
            rendering = " " if _BLOCK_ELEMENT.fullmatch(name) else ""
            token = Token(*match.span(), "markup", key, rendering)
            yield _add_attributes(token, match[0]) if match["attributes"] else token


def _add_attributes(token: Token, tag: str) -> Token:
    attributes = set()
    for match in _ATTRIBUTE.finditer(tag):
        name, value = (
            match["name"].lower(),
            match["double"] or match["single"] or match["bare"] or "",
        )
        # The address check compares URLs, and the placeholder check compares placeholders.
        is_compared = not _TRANSLATABLE_ATTRIBUTE.fullmatch(name) and "://" not in value
        attributes.add((name, re.sub(rf"[\s;{FILLER}]+", "", value) if is_compared else ""))
    token = replace(token, attributes=frozenset(attributes))
    if not _QUOTATION_MARK.search(_ATTRIBUTE.sub("", tag)):
        return token
    repaired = _TYPOGRAPHIC_VALUE.sub(r'="\1"', tag)
    error = "An attribute's value needs a pair of straight quotation marks."
    is_repaired = repaired != tag and FILLER not in tag
    return replace(token, error=error, suggestion=repaired if is_repaired else None)


def _find_links(text: str) -> Iterator[Token]:
    for match in _LINK.finditer(text):
        yield Token(*match.span("open"), "escape", rendering="")
        # The address check compares URLs, and an anchor follows its translated heading.
        path = "" if "://" in match["destination"] else match["destination"].partition("#")[0]
        yield Token(*match.span("close"), "markup", f"]({re.sub(f'{FILLER}+', '', path)})", "")


def _find_broken_links(destinations: Collection[str], text: str) -> Iterator[Token]:
    error = "A Markdown link is written [text](address), with ASCII brackets and no space."
    for match in _BROKEN_LINK.finditer(text):
        destination = match["destination"]
        if match[0] == "[":
            yield Token(*match.span(), "escape", rendering="")
        elif destination is None or destination in destinations or FILLER in destination:
            opening = text.rfind("[", 0, match.start())
            # `_BROKEN_LINK` has already matched the "[" before a full-width bracket.
            if match[0][0] == "]" and opening >= 0 and "]" not in text[opening : match.start()]:
                yield Token(opening, opening + 1, "escape", rendering="")
            suggestion = f"]({destination})" if destination else "["
            is_known = FILLER not in suggestion
            yield Token(
                *match.span(),
                "markup",
                "",
                "",
                error=error,
                suggestion=suggestion if is_known else None,
            )


def _find_delimiters(pattern: re.Pattern[str], text: str) -> Iterator[Token]:
    for match in pattern.finditer(text):
        yield Token(*match.span(), "markup", match[0], "")


def _find_emphasis(text: str) -> Iterator[Token]:
    """Find pairs of delimiters like "**", which must touch the words that they enclose."""
    tokens = list(_find_delimiters(_EMPHASIS, text))
    error = "Markdown shows this delimiter as text, because of the space inside it."
    for index, token in enumerate(tokens):
        inner_character = text[token.start - 1] if index % 2 else text[token.end : token.end + 1]
        is_broken = inner_character.isspace() and len(tokens) % 2 == 0
        yield replace(token, error=error) if is_broken else token


def _find_reference_links(text: str) -> Iterator[Token]:
    for match in _REFERENCE_LINK.finditer(text):
        yield Token(*match.span("open"), "escape", rendering="")
        yield Token(*match.span("close"), "markup", match["close"].lower(), "")


def _find_code_spans(text: str) -> Iterator[Token]:
    for match in _CODE_SPAN.finditer(text):
        if FILLER not in match[0]:
            yield Token(*match.span(), "protected", match[0][1:-1], is_ambiguous=True)


def _find_file_patterns(text: str) -> Iterator[Token]:
    for match in _FILE_PATTERN.finditer(text):
        yield Token(*match.span(), "protected", match[0], match[0])


def _find_escapes(text: str) -> Iterator[Token]:
    for match in _ESCAPE.finditer(text):
        yield Token(*match.span(), "markup", match[0], " ")


def find_ansi_sequences(text: str) -> Iterator[Token]:
    for match in _ANSI_SEQUENCE.finditer(text):
        yield Token(*match.span(), "markup", match[0].replace(FILLER, ""), "")


def list_markup_lexers(source: str, target: str) -> list[Lexer]:
    """Return the lexers for HTML, and for the other kinds of markup that `source` uses."""
    lexers: list[Lexer] = []
    both = f"{source}\n{target}"
    if "[" in both:
        lexers.append(find_ansi_sequences)
    if "&" in both:
        if any(m["name"] and f"{m['name']};" not in html5 for m in _ENTITY.finditer(source)):
            lexers.append(_find_custom_entities)
        lexers.append(_find_broken_entities)
    if "`" in source and _CODE_SPAN.search(source):
        lexers.append(_find_code_spans)
    if "*." in source and _FILE_FILTER.search(source):
        lexers.append(_find_file_patterns)
    if "<" in both:
        names = {*_KNOWN_ELEMENTS, *map(str.lower, _CLOSING_TAG.findall(both))}
        lexers.append(partial(_find_tags, _TAG, names))
    if "](" in source and (links := list(_LINK.finditer(source))):
        destinations = {link["destination"] for link in links}
        lexers += [_find_links, partial(_find_broken_links, destinations)]
    # A command's synopsis has "[OPTION][FILE]", whose words are translated.
    if "][" in source and (link := _REFERENCE_LINK.search(source)) and not link[0].isupper():
        lexers.append(_find_reference_links)
    if "[" in source and _SHORTCODE_NAME.search(source):
        names = {"".join(groups).lower() for groups in _SHORTCODE_NAME.findall(both)}
        lexers.append(partial(_find_tags, _SHORTCODE, names))
    if _EMPHASIZED.search(source):
        lexers.append(_find_emphasis)
    if "*" in source and _ITALIC.search(source):
        lexers.append(partial(_find_delimiters, _ASTERISK))
    if "\\" in source and _ESCAPE.search(source) and not _WINDOWS_PATH.search(source):
        lexers.append(_find_escapes)
    return lexers
