"""`Markup`: a parsed element and its original text, into which changes are spliced."""

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lxml import etree

from segscore.documents.document_stream import UnwritableError

type Element = etree._Element

NOT_TAGS = r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>"
TAG_REST = r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
_TAG = re.compile(rf"{NOT_TAGS}|<(/?){TAG_REST}", re.DOTALL)
_ROOT_TAG = re.compile(rf"{NOT_TAGS}|(<(?:[^\s<>:]+:)?xliff\s{TAG_REST})", re.DOTALL)
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_CHARACTER = re.compile(r"<!\[CDATA\[|<!--.*?-->|<\?.*?\?>|&([^;]+);|\r\n|.", re.DOTALL)
_CDATA_CHARACTER = re.compile(r"\]\]>|\r\n|.", re.DOTALL)


def get_local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def get_line(element: Element) -> int:
    """Return the 1-based line of the start tag of `element`, or 0 if it was not parsed."""
    return element.sourceline or 0  # type: ignore[return-value]


def qualify_sibling_name(element: Element, name: str) -> str:
    """Return `name` with the namespace prefix of `element`."""
    return f"{element.prefix}:{name}" if element.prefix else name


def qualify_name(element: Element, namespace: str, name: str) -> str:
    """Return `name` with the prefix that is bound to `namespace` at `element`."""
    for prefix, uri in element.nsmap.items():
        if prefix and uri == namespace:
            return f"{prefix}:{name}"
    cause = f"no prefix is bound to the CAT tool's namespace {namespace}"
    raise UnwritableError(cause, element.sourceline)


def insert_after_root_tag(head: str, inserted: str) -> str:
    """Return `head`, the start of an XLIFF file, with `inserted` after the root's start tag."""
    end = next(match.end() for match in _ROOT_TAG.finditer(head) if match[1])
    return head[:end] + inserted + head[end:]


def escape_text(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("\r", "&#13;")


def _quote_attribute(value: str) -> str:
    return '"' + escape_text(value).replace('"', "&quot;").replace("\n", "&#10;") + '"'


def format_start_tag(name: str, attributes: Mapping[str, str]) -> str:
    formatted = [f" {key}={_quote_attribute(value)}" for key, value in attributes.items()]
    return f"<{name}{''.join(formatted)}>"


def format_element(name: str, attributes: Mapping[str, str], content: str | None = None) -> str:
    start = format_start_tag(name, attributes)
    return f"{start[:-1]}/>" if content is None else f"{start}{content}</{name}>"


def _match_attribute(tag: str, name: str) -> re.Match[str] | None:
    return next((match for match in _ATTRIBUTE.finditer(tag) if match[1] == name), None)


def find_attribute(tag: str, name: str) -> str | None:
    """The unescaped value of the attribute `name` in the text of a start tag."""
    match = _match_attribute(tag, name)
    return html.unescape(match[2][1:-1]) if match else None


def replace_attribute(tag: str, name: str, value: str | None) -> str:
    """Replace the attribute `name` if the start tag has it. A `value` of None removes it."""
    if not (match := _match_attribute(tag, name)):
        return tag
    attribute = "" if value is None else f" {name}={_quote_attribute(value)}"
    return tag[: match.start()] + attribute + tag[match.end() :]


class ElementSpan(NamedTuple):
    """The offsets of an element. In an empty-element tag, both inner offsets equal `end`."""

    start: int
    inner_start: int
    inner_end: int
    end: int

    @property
    def is_self_closing(self) -> bool:
        return self.inner_end == self.end


@dataclass
class NewElement:
    """An element that can be changed until it is written."""

    name: str
    indent: str
    attributes: dict[str, str] = field(default_factory=dict)
    content: str = ""


class Markup:
    """Offsets are into the original text, however many changes have been made."""

    def __init__(
        self,
        element: Element,
        text: str,
        entities: Mapping[str, int],
        postprocess: Callable[[Element, str], str] = lambda element, rendered: rendered,
    ) -> None:
        """`render` passes `element` and its changed text through `postprocess`."""
        self._postprocess = postprocess
        self.element = element
        self.text = text
        self._entities = entities
        self._splices: list[tuple[int, int, str]] = []
        self._attributes: dict[tuple[Element, str], str | None] = {}
        self._created: dict[int, NewElement] = {}

    @cached_property
    def spans(self) -> dict[Element, ElementSpan]:
        spans, open_elements = {}, []
        elements = self.element.iter()
        for tag in _TAG.finditer(self.text):
            if tag[1] == "":
                start, end = tag.span()
                if self.text[end - 2] == "/":
                    spans[next(elements)] = ElementSpan(start, end, end, end)
                else:
                    open_elements.append((next(elements), start, end))
            elif tag[1]:
                element, start, end = open_elements.pop()
                spans[element] = ElementSpan(start, end, *tag.span())
        return spans

    def get_tags(self, element: Element) -> tuple[str, str]:
        """Return the original start and end tags of `element`, expanding an empty one."""
        span = self.spans[element]
        start = self.text[span.start : span.inner_start]
        if span.is_self_closing:
            return f"{start[:-2]}>", f"</{qualify_sibling_name(element, get_local_name(element))}>"
        return start, self.text[span.inner_end : span.end]

    def locate_character(self, start: int, index: int) -> tuple[int, int, bool]:
        """Return the offsets of character `index` after `start`, and whether it is in CDATA."""
        plain = self.text[start : start + index + 1]
        if "&" not in plain and "<" not in plain and "\r" not in plain:
            return start + index, start + index + 1, False
        in_cdata = False
        while match := (_CDATA_CHARACTER if in_cdata else _CHARACTER).match(self.text, start):
            start = match.end()
            if match[0] in ("<![CDATA[", "]]>"):
                in_cdata = not in_cdata
            elif in_cdata:
                index -= 1
            elif match[0][0] != "<":
                index -= self._entities.get(match[1], 1)
            if index < 0:
                return match.start(), start, in_cdata
        raise IndexError(index)

    def replace(self, start: int, end: int, text: str = "") -> None:
        self._splices.append((start, end, text))

    def insert(self, position: int, text: str) -> None:
        """Insertions at one position keep the order in which they were made."""
        self.replace(position, position, text)

    def create_after(self, element: Element, name: str) -> NewElement:
        """Create a sibling after `element`, on its own line if `element` is.

        A second call for the same `element` returns the same sibling.
        """
        span = self.spans[element]
        if span.end not in self._created:
            before = self.text[: span.start]
            indent = before[len(before.rstrip()) :]
            self._created[span.end] = NewElement(qualify_sibling_name(element, name), indent)
        return self._created[span.end]

    def remove_element(self, element: Element) -> None:
        span = self.spans[element]
        self.replace(span.start, span.end)

    def set_content(self, element: Element | NewElement, content: str) -> None:
        if isinstance(element, NewElement):
            element.content = content
        elif (span := self.spans[element]).is_self_closing:
            self.replace(span.end - 2, span.end, f">{content}{self.get_tags(element)[1]}")
        else:
            self.replace(span.inner_start, span.inner_end, content)

    def append_content(self, element: Element, content: str) -> None:
        if self.spans[element].is_self_closing:
            self.set_content(element, content)
        else:
            self.insert(self.spans[element].inner_end, content)

    def set_attribute(self, element: Element | NewElement, name: str, value: str | None) -> None:
        """Set an attribute, named with its prefix, or remove it with None."""
        if isinstance(element, NewElement):
            element.attributes |= {} if value is None else {name: value}
        else:
            self._attributes[element, name] = value

    def _splice_attribute(self, element: Element, name: str, value: str | None) -> None:
        position = (
            self.spans[element].start
            + 1
            + len(qualify_sibling_name(element, get_local_name(element)))
        )
        while match := _ATTRIBUTE.match(self.text, position):
            if match[1] == name:
                if value is None:
                    self.replace(*match.span())
                elif value != match[2][1:-1]:
                    self.replace(
                        match.start(2) + 1, match.end(2) - 1, _quote_attribute(value)[1:-1]
                    )
                return
            position = match.end()
        if value is not None:
            self.insert(position, f" {name}={_quote_attribute(value)}")

    def render(self) -> str:
        """Return the text with all changes applied. Call it only once."""
        for (element, name), value in self._attributes.items():
            self._splice_attribute(element, name, value)
        # Before other insertions at the same offset: a new target must follow its source.
        self._splices[:0] = [
            (offset, offset, new.indent + format_element(new.name, new.attributes, new.content))
            for offset, new in self._created.items()
        ]
        fragments, position = [], 0
        for start, end, text in sorted(self._splices, key=lambda splice: splice[:2]):
            # A splice inside a removed range is discarded.
            if start >= position:
                fragments += [self.text[position:start], text]
                position = end
        rendered = "".join([*fragments, self.text[position:]])
        return self._postprocess(self.element, rendered) if fragments else rendered
