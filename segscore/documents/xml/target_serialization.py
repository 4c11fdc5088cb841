"""Serializing a new target as XML, with the file's own tags for its codes."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from segscore.documents.change import Change, ChangeError
from segscore.documents.xml.code_matching import CodeMatcher
from segscore.documents.xml.inline import InlineToken, is_segment_mark, tokenize_inline
from segscore.documents.xml.markup import NOT_XML, Element, Markup, escape_text
from segscore.segments import CodeKind

_NOT_XML = re.compile(NOT_XML)
_Key = str | tuple[CodeKind, str]


class _Atom(NamedTuple):
    """One character, code or marker. `paired_element` is the element it opens or closes."""

    key: _Key
    xml: str
    paired_element: Element | None = None
    is_opening: bool = False


def _build_tag_atom(markup: Markup, token: InlineToken) -> _Atom:
    key = token.code or ""
    if token.component in ("start", "end"):
        is_opening = token.component == "start"
        return _Atom(key, markup.get_tags(token.element)[not is_opening], token.element, is_opening)
    if token.component == "whole":
        return _Atom(key, markup.text[slice(*token.get_span(markup))])
    return _Atom(key, escape_text(token.text))


def _is_well_nested(atoms: list[_Atom]) -> bool:
    open_elements: list[Element] = []
    for atom in atoms:
        if atom.paired_element is not None:
            if atom.is_opening:
                open_elements.append(atom.paired_element)
            elif not open_elements or open_elements.pop() is not atom.paired_element:
                return False
    return not open_elements


@lru_cache(maxsize=8192)
def _build_character_atom(character: str, uses_crlf: bool, code_point_tag: str) -> _Atom:
    if character == "\n" and uses_crlf:
        return _Atom(character, "\r\n")
    if not _NOT_XML.match(character):
        return _Atom(character, escape_text(character))
    if not code_point_tag:
        raise ChangeError(f"this format cannot hold the character U+{ord(character):04X}")
    return _Atom(character, f'<{code_point_tag} hex="{ord(character):04X}"/>')


def _transfer_markers(markup: Markup, old: list[InlineToken], new: list[_Atom]) -> list[_Atom]:
    """Insert the markers of `old`, such as comment ranges, into `new` at the same words."""
    keys: list[_Key] = []
    markers: list[tuple[int, _Atom]] = []
    for token in old:
        if token.code or token.text:
            keys += [token.code] if token.code else list(token.text)
        else:
            markers.append((len(keys), _build_tag_atom(markup, token)))
    if not markers:
        return new
    matcher = SequenceMatcher(None, keys, [atom.key for atom in new], autojunk=False)
    new_indices = {0: 0}
    for opcode, start, end, new_start, new_end in matcher.get_opcodes():
        new_indices |= {
            index: new_start + (index - start) * (opcode == "equal")
            for index in range(start + 1, end)
        }
        if end > start:
            new_indices.setdefault(start, new_start)
            new_indices[end] = new_end

    def insert_markers(kept: list[tuple[int, _Atom]]) -> list[_Atom]:
        atoms = list(new)
        for index, marker in reversed(kept):
            atoms.insert(new_indices[index], marker)
        return atoms

    if _is_well_nested(atoms := insert_markers(markers)):
        return atoms
    # A marker would cross a pair of codes, so the markers enclose the whole target.
    enclosing = [
        m.paired_element for _, m in markers if m.paired_element is not None and m.is_opening
    ]
    return [
        *(_Atom("", markup.get_tags(element)[0]) for element in enclosing),
        *insert_markers(
            [(index, marker) for index, marker in markers if marker.paired_element is None]
        ),
        *(_Atom("", markup.get_tags(element)[1]) for element in reversed(enclosing)),
    ]


def _is_segment_mark(token: InlineToken) -> bool:
    return token.component not in ("text", "tail") and is_segment_mark(token.element)


def serialize_target(
    markup: Markup,
    source: Element,
    target: Element | None,
    change: Change,
    *,
    is_phrase: bool = False,
    code_point_tag: str = "",
    match_codes: CodeMatcher | None = None,
) -> str:
    source_tokens, old = tokenize_inline(source, is_phrase), tokenize_inline(target, is_phrase)
    if match_codes:
        old = match_codes(source_tokens, old)
    start = end = ""
    if any(map(_is_segment_mark, old)) and markup.element.find("{*}seg-source") is not None:
        # These markers do not cover the whole target, and could hide a part of the new one.
        old = [token for token in old if not _is_segment_mark(token)]
        start, end = markup.get_tags(source) if is_segment_mark(source) else ("", "")
    atoms_by_code: dict[_Key, list[_Atom]] = {}
    for tokens in (source_tokens, old):
        side = defaultdict(list)
        for token in tokens:
            if token.code:
                side[token.code].append(_build_tag_atom(markup, token))
        for key, tags in side.items():
            atoms_by_code[key] = tags + atoms_by_code.get(key, [])[len(tags) :]
    text, uses_crlf = change.target or "", "\r\n" in markup.text
    atoms: list[_Atom] = []
    position = 0
    for code in change.target_codes:
        if not position <= code.offset <= len(text):
            raise ChangeError(
                "the codes are out of order or beyond the end of the target: "
                f"code {code.id} has offset {code.offset}, expected {position} to {len(text)}"
            )
        if not (tags := atoms_by_code.get((code.kind, code.id), [])):
            raise ChangeError(f"code {code.id} is in neither the source nor the old target")
        atoms += [
            _build_character_atom(c, uses_crlf, code_point_tag)
            for c in text[position : code.offset]
        ]
        atoms.append(tags.pop(0) if len(tags) > 1 else tags[0])
        position = code.offset
    atoms += [_build_character_atom(c, uses_crlf, code_point_tag) for c in text[position:]]
    if not _is_well_nested(atoms):
        raise ChangeError("paired codes must open before they close, and must not cross")
    return start + "".join(atom.xml for atom in _transfer_markers(markup, old, atoms)) + end
