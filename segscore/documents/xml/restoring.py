"""Restoring the original's tag ids, white space and CDATA sections in XML from another tool."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from segscore.documents.renumbering import SideCodes, pair_codes, restore_id
from segscore.documents.xml.inline import InlineToken, tokenize_inline
from segscore.documents.xml.markup import NOT_TAGS, TAG_REST, Element, get_local_name
from segscore.segments import Segment

XML_SPACE = " \t\r\n"
NATIVE_CODE_NAMES = ("ph", "bpt", "ept", "it", "ut")
_ID_ATTRIBUTES = ("id", "rid", "startRef", "x", "i")
_TEXT_COMPONENTS = ("text", "tail")
_CDATA_START = "<![CDATA["
_MARKUP = re.compile(rf"({NOT_TAGS}|<{TAG_REST})", re.DOTALL)
_NATIVE_START_TAG = re.compile(rf"<(?:[^\s:>]+:)?(?:{'|'.join(NATIVE_CODE_NAMES)})(?:\s.*)?(?<!/)>")

# Maps an attribute name ("" for Phrase's textual codes) to its original values, by tool value.
type IdMap = dict[str, dict[str, str]]


def _get_key(token: InlineToken) -> tuple[str, str]:
    return token.code or ("", "")


def list_code_tokens(sides: Iterable[Element | None], is_phrase: bool) -> list[InlineToken]:
    return [token for side in sides for token in tokenize_inline(side, is_phrase) if token.code]


def build_id_map(
    comparisons: Iterable[tuple[SideCodes[InlineToken], SideCodes[InlineToken]]],
) -> IdMap:
    """Each comparison holds the original's codes and a copy's. Later ones take precedence."""
    id_map: IdMap = defaultdict(dict)
    for old, new in (pair for sides in comparisons for pair in pair_codes(*sides, _get_key)):
        old_id, new_id = _get_key(old)[1], _get_key(new)[1]
        if new.component in _TEXT_COMPONENTS:
            id_map[""][new_id] = old_id
            continue
        for name in _ID_ATTRIBUTES:
            if (value := new.element.get(name)) is None:
                continue
            if value == new_id:
                id_map[name][value] = old_id
            elif get_local_name(old.element) == get_local_name(new.element):
                id_map[name][value] = old.element.get(name, value)
    return id_map


def _restore_attributes(tokens: Sequence[InlineToken], id_map: IdMap) -> None:
    for element in {token.element for token in tokens if token.component not in _TEXT_COMPONENTS}:
        for name, original_ids in id_map.items():
            if name and (value := element.get(name)) is not None:
                element.set(name, restore_id(value, original_ids))


def restore_unit_ids(original: Element, copy: Element) -> None:
    """Give the unit `copy`, whose segmentation differs, the unit id and tag ids of `original`."""
    if unit_id := original.get("id"):
        copy.set("id", unit_id)
    unit_map: IdMap = {}
    for name in ("{*}source", "{*}seg-source"):
        old, new = (list_code_tokens(unit.iter(name), False) for unit in (original, copy))
        unit_map = build_id_map([(SideCodes(old, ()), SideCodes(new, ()))]) or unit_map
        # Tag by tag, because a tool may restart its numbering in each segment.
        for old_tag, new_tag in pair_codes(SideCodes(old, ()), SideCodes(new, ()), _get_key):
            if new_tag.component != "end" and get_local_name(old_tag.element) == get_local_name(
                new_tag.element
            ):
                for attribute in _ID_ATTRIBUTES:
                    if (value := old_tag.element.get(attribute)) is not None:
                        new_tag.element.set(attribute, value)
    _restore_attributes(list_code_tokens(copy.iter("{*}target"), False), unit_map)


def restore_target(target: Element, expected: Segment, id_map: IdMap, is_phrase: bool) -> None:
    """Apply `id_map` to `target` and give it the white space of `expected.target`.

    Markers, such as comment ranges and tracked changes, stay on their words.
    """
    tokens = tokenize_inline(target, is_phrase)
    _restore_attributes([token for token in tokens if token.code], id_map)
    text = expected.target
    if not id_map.get("") and text == "".join([token.text for token in tokens if not token.code]):
        return
    for token in tokens:
        if token.component in _TEXT_COMPONENTS:
            setattr(token.element, token.component, None)
    offsets = [code.offset for code in reversed(expected.target_codes)]
    node, position = (target, "text"), 0

    def append_text(content: str) -> None:
        setattr(*node, (getattr(*node) or "") + content or None)

    def skip_space(start: int) -> int:
        """The end of the white space at `start`, but not beyond the next code."""
        limit = offsets[-1] if offsets else len(text)
        while start < limit and text[start] in XML_SPACE:
            start += 1
        return start

    for token in tokens:
        end, is_text = position, token.component in _TEXT_COMPONENTS
        if is_text:
            node = token.element, token.component
        if token.code:
            end = skip_space(end)
            del offsets[-1:]
        else:
            for _ in (character for character in token.text if character not in XML_SPACE):
                while text[end] in XML_SPACE:
                    end += 1
                end += 1
            if token.text.endswith(tuple(XML_SPACE)):
                end = skip_space(end)
        # A `cp` element holds its character itself.
        append_text(text[position : end - (not is_text and bool(token.text) and end > position)])
        position = end
        if not is_text:
            node = token.element, "text" if token.component == "start" else "tail"
        elif token.code:
            code_id = token.code[1]
            append_text(token.text.replace(code_id, restore_id(code_id, id_map.get("", {}))))
    append_text(text[position:])


def _wrap_in_cdata(escaped: str, encoding: str) -> str:
    """A carriage return, or a character that `encoding` lacks, needs a character reference."""
    sections = []
    for run in escaped.split("&#13;"):
        text = html.unescape(run).replace("]]>", f"]]]]>{_CDATA_START}>")
        characters = (c if c.encode(encoding, "ignore") else f"]]>{c}{_CDATA_START}" for c in text)
        sections.append(f"{_CDATA_START}{''.join(characters)}]]>" if text else "")
    return "&#13;".join(sections)


def restore_cdata(xml: str, original_xml: str, encoding: str) -> str:
    """Write text, and the content of native codes, as CDATA if `original_xml` does."""
    if _CDATA_START not in original_xml:
        return xml
    tags = ["", *_MARKUP.findall(original_xml)]
    contexts = {
        bool(_NATIVE_START_TAG.match(tags[index - 1]))
        for index, tag in enumerate(tags)
        if tag.startswith(_CDATA_START)
    }
    fragments = ["", *_MARKUP.split(xml)]
    for index in range(1, len(fragments), 2):
        is_native = bool(_NATIVE_START_TAG.match(fragments[index - 1]))
        if fragments[index].strip() and is_native in contexts:
            fragments[index] = _wrap_in_cdata(fragments[index], encoding)
    return "".join(fragments)
