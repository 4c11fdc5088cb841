"""Tokenizing a source or target into text, inline codes and annotation markers."""

import re
from typing import Literal, NamedTuple

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.markup import Element, Markup, get_local_name
from segscore.segments import Code, CodeKind

MAX_DEPTH = 100

# Elements whose content is the original format's own markup, or nothing.
_OPAQUE_CODE_KINDS: dict[str, CodeKind] = {
    **dict.fromkeys(("x", "ph", "ut", "it", "sub"), "empty"),
    **dict.fromkeys(("bx", "bpt", "sc"), "open"),
    **dict.fromkeys(("ex", "ept", "ec"), "close"),
}
_POSITION_CODE_KINDS: dict[str | None, CodeKind] = {
    **dict.fromkeys(("open", "begin"), "open"),
    **dict.fromkeys(("close", "end"), "close"),
}
# Phrase writes codes as text: {1} alone, and {2>…<2} or {b>…<b} in pairs.
_PHRASE_CODE = re.compile(r"\{(\d+|j)\}|\{(\d+|[biu_^]+)>|<(\d+|[biu_^]+)\}")
_PHRASE_KINDS: tuple[CodeKind, ...] = ("empty", "open", "close")
_WORD = re.compile(r"[^\W_]+")


class _TooDeepError(Exception):
    pass


class InlineToken(NamedTuple):
    """Text if it has `text` and no `code`; a marker if it has neither."""

    element: Element
    # Which part of `element` the token represents.
    component: Literal["text", "tail", "start", "end", "whole"]
    text: str = ""
    code: tuple[CodeKind, str] | None = None

    def get_span(self, markup: Markup) -> tuple[int, int]:
        """Return the offsets in `markup` of a tag, or the empty span at the start of text."""
        start, inner_start, inner_end, end = markup.spans[self.element]
        return {
            "text": (inner_start, inner_start),
            "tail": (end, end),
            "start": (start, inner_start),
            "end": (inner_end, end),
            "whole": (start, end),
        }[self.component]


def is_segment_mark(element: Element) -> bool:
    return element.get("mtype") == "seg" and get_local_name(element) == "mrk"


def _is_deleted(marker: Element) -> bool:
    kind = marker.get("mtype")
    return (
        kind == "x-sdl-deleted"
        or kind == "x-sdl-feedback-deleted"
        or (marker.get("{MQXliff}tctype") == "del")
    )


class _InlineTokenizer:
    def __init__(self, is_phrase: bool) -> None:
        self._is_phrase = is_phrase
        self._unnamed_counts: dict[str, int] = {}
        self._tmx_pairs: dict[str, str] = {}

    def _tokenize_text(
        self, element: Element, component: Literal["text", "tail"], text: str
    ) -> list[InlineToken]:
        if not self._is_phrase:
            return [InlineToken(element, component, text)]
        tokens, position = [], 0
        for match in _PHRASE_CODE.finditer(text):
            group = match.lastindex or 0
            if match.start() > position:
                tokens.append(InlineToken(element, component, text[position : match.start()]))
            code = _PHRASE_KINDS[group - 1], match[group]
            tokens.append(InlineToken(element, component, match[0], code))
            position = match.end()
        if position < len(text):
            tokens.append(InlineToken(element, component, text[position:]))
        return tokens

    def _get_code_id(self, element: Element, name: str) -> str:
        get = element.get
        if pair := get("i"):
            # TMX pairs bpt with ept by `i`, and the two languages by `x`.
            return self._tmx_pairs.setdefault(pair, get("x") or pair)
        paired = get("rid") if _OPAQUE_CODE_KINDS.get(name, "empty") != "empty" else None
        if explicit_id := paired or get("startRef") or get("id") or get("x"):
            return explicit_id
        self._unnamed_counts[name] = self._unnamed_counts.get(name, 0) + 1
        return f"{name}{self._unnamed_counts[name]}"

    def tokenize_element(self, parent: Element, tokens: list[InlineToken], depth: int = 0) -> None:
        """Append the tokens inside `parent` to `tokens`."""
        if depth > MAX_DEPTH:
            raise _TooDeepError(parent.sourceline)
        if text := parent.text:
            tokens += self._tokenize_text(parent, "text", text)
        for child in parent:
            name = get_local_name(child)
            if name in _OPAQUE_CODE_KINDS:
                kind = _POSITION_CODE_KINDS.get(child.get("pos"), _OPAQUE_CODE_KINDS[name])
                code = kind, self._get_code_id(child, name)
                tokens.append(InlineToken(child, "whole", "", code))
            elif name == "cp":
                tokens.append(InlineToken(child, "whole", _decode_code_point(child.get("hex", ""))))
            elif name in ("sm", "em") or (
                name == "mrk" and (_is_empty(child) or _is_deleted(child))
            ):
                tokens.append(InlineToken(child, "whole"))
            elif name not in ("g", "pc", "hi") and _is_empty(child):
                code = "empty", self._get_code_id(child, name)
                tokens.append(InlineToken(child, "whole", "", code))
            else:
                pair = None if name == "mrk" else self._get_code_id(child, name)
                tokens.append(InlineToken(child, "start", "", ("open", pair) if pair else None))
                self.tokenize_element(child, tokens, depth + 1)
                tokens.append(InlineToken(child, "end", "", ("close", pair) if pair else None))
            if tail := child.tail:
                tokens += self._tokenize_text(child, "tail", tail)


def _is_empty(element: Element) -> bool:
    return not element.text and not len(element)


def _decode_code_point(digits: str) -> str:
    try:
        return re.sub("[\ud800-\udfff]", "\ufffd", chr(int(digits, 16)))
    except ValueError, OverflowError:
        return "\ufffd"


def tokenize_inline(element: Element | None, is_phrase: bool = False) -> list[InlineToken]:
    tokens: list[InlineToken] = []
    if element is not None:
        _InlineTokenizer(is_phrase).tokenize_element(element, tokens)
    return tokens


def list_unsegmented_words(element: Element | None) -> list[str]:
    """List the words of the XLIFF 1 side `element` outside its `mrk mtype="seg"` elements."""
    words: list[str] = []
    pending = [] if element is None else [element]
    while pending:
        parent = pending.pop()
        words += _WORD.findall(parent.text or "")
        for child in parent:
            words += _WORD.findall(child.tail or "")
            if not (
                is_segment_mark(child)
                or get_local_name(child) in _OPAQUE_CODE_KINDS
                or _is_deleted(child)
            ):
                pending.append(child)
    return words


def _read_sub_text(code: Element) -> str:
    """Return the text of the `sub` elements in `code`, a line for each."""
    flows = (tokenize_inline(sub) for sub in code.iter("{*}sub"))
    return "\n".join("".join([t.text for t in tokens if not t.code]) for tokens in flows)


def _build_code(offset: int, token: InlineToken, copy_ids: set[str]) -> Code:
    """`copy_ids` collects the ids of copies, because an `ec` does not repeat `copyOf`."""
    assert token.code
    element, (kind, code_id) = token.element, token.code
    if element.get("copyOf"):
        copy_ids.add(code_id)
    sub_text = _read_sub_text(element) if token.component == "whole" and len(element) else ""
    return Code(offset, kind, code_id, sub_text, code_id in copy_ids)


def extract_text_and_codes(
    stream: DocumentStream, element: Element | None, is_phrase: bool = False
) -> tuple[str, tuple[Code, ...]]:
    if element is not None and not len(element) and not is_phrase:
        return element.text or "", ()
    texts, codes, length = [], [], 0
    copy_ids: set[str] = set()
    try:
        for token in tokenize_inline(element, is_phrase):
            if token.code:
                codes.append(_build_code(length, token, copy_ids))
            else:
                texts.append(token.text)
                length += len(token.text)
    except _TooDeepError as error:
        cause = f"inline tags are nested deeper than the limit of {MAX_DEPTH}"
        raise stream.make_error(cause, *error.args) from None
    return "".join(texts), tuple(codes)
