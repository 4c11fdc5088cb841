"""An XML file as a stream of units, in constant memory."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import Any, Literal

from lxml import etree

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.locked_content import LockUnits, is_lock_unit
from segscore.documents.xml.markup import NOT_TAGS, TAG_REST, Element, Markup

MAX_ENTITY_CHARACTERS = 1000

# libxml2's own messages may quote the text.
_ERROR_MESSAGES = {
    "ERR_TAG_NAME_MISMATCH": "an end tag does not match its start tag",
    "ERR_TAG_NOT_FINISHED": "the file ends before all its elements do",
    "ERR_DOCUMENT_END": "the file is truncated, or has content after its root element",
    "ERR_NAME_REQUIRED": "a bare & or <, or a no-break space or other stray character in a tag",
    "ERR_SPACE_REQUIRED": "a tag lacks a space, or has a no-break space instead",
    "ERR_ENTITYREF_SEMICOL_MISSING": "a bare &, which must be written &amp;",
    "ERR_UNDECLARED_ENTITY": "an undeclared or external entity",
    "WAR_UNDECLARED_ENTITY": "an undeclared or external entity",
    "ERR_INVALID_CHAR": "a control character that XML does not allow",
    "ERR_GT_REQUIRED": "a tag is not closed",
    "ERR_RESERVED_XML_NAME": "the XML declaration is not at the very start",
    "ERR_RESOURCE_LIMIT": "entities or nesting beyond the limits",
    "NS_ERR_UNDEFINED_NAMESPACE": "a namespace prefix is not declared",
}


class _EmptyResolver(etree.Resolver):
    """Without this, `collect_ids=False` makes libxml2 load the DTD whatever `load_dtd` says."""

    def resolve(self, system_url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string("", context)  # type: ignore[call-arg]


def _iter_parsed_elements(
    stream: DocumentStream,
    chunks: Iterable[str],
    event: Literal["start", "end"],
    tags: Sequence[str] | None,
) -> Iterator[Element]:
    parser: Any = etree.XMLPullParser(
        [event],
        tag=tags,
        encoding="utf-8",
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        # Trados embeds the whole source file as one text node.
        huge_tree=True,
    )
    parser.resolvers.add(_EmptyResolver())

    def check_error_log() -> None:
        # lxml continues after some errors, such as an unknown entity, and would drop the text.
        for entry in parser.feed_error_log:
            if entry.level >= etree.ErrorLevels.ERROR or entry.type_name in _ERROR_MESSAGES:
                name = entry.type_name
                cause = _ERROR_MESSAGES.get(
                    name, name.partition("ERR_")[2].replace("_", " ").lower()
                )
                raise stream.make_error(f"malformed XML: {cause}", entry.line)

    try:
        for chunk in chunks:
            parser.feed(chunk.encode())
            check_error_log()
            yield from (element for _, element in parser.read_events())
        parser.close()
    except etree.XMLSyntaxError as error:
        check_error_log()
        raise stream.make_error("malformed XML: the file is truncated", error.lineno) from None
    yield from (element for _, element in parser.read_events())


def find_first_element(stream: DocumentStream, name: str = "*") -> Element | None:
    """Return the root, or the first element called `name`, with its attributes."""
    return next(_iter_parsed_elements(stream, stream.iter_text(), "start", [f"{{*}}{name}"]), None)


def get_entity_lengths(stream: DocumentStream, element: Element) -> dict[str, int]:
    """Return the length of each declared entity, which must be short plain text."""
    declared: Any = element.getroottree().docinfo.internalDTD
    values = {e.name: e.content or "" for e in declared.iterentities()} if declared else {}
    if any(
        len(text) > MAX_ENTITY_CHARACTERS or re.search("[<&]", text) for text in values.values()
    ):
        limit = f"{MAX_ENTITY_CHARACTERS:,} characters"
        raise stream.make_error(f"an entity holds markup, other entities or over {limit}")
    return {name: len(text) for name, text in values.items()}


def _iter_all_units(
    stream: DocumentStream, names: Sequence[str], chunks: Iterable[str] | None = None
) -> Iterator[Element]:
    """Yield each outermost element with one of `names`.

    Its ancestors stay in the tree, and the elements before it are freed.
    """
    tags = [f"{{*}}{name}" for name in names]
    suffixes = tuple(f"}}{name}" for name in names)
    previous_parent = None
    for unit in _iter_parsed_elements(stream, chunks or stream.iter_text(), "end", tags):
        if (parent := unit.getparent()) is not None and parent is previous_parent:
            # The ancestors were examined, and their earlier siblings freed, for the previous unit.
            yield unit
            while unit.getprevious() is not None:
                del parent[0]
            continue
        ancestors = list(unit.iterancestors())
        if any(ancestor.tag.endswith(suffixes) or ancestor.tag in names for ancestor in ancestors):
            continue
        previous_parent = parent
        yield unit
        for child, parent in zip([unit, *ancestors], ancestors, strict=False):
            while child.getprevious() is not None:
                del parent[0]


def iter_units(stream: DocumentStream, names: Sequence[str]) -> Iterator[Element]:
    """As `_iter_all_units`, without Trados's lock units, which are the content of inline tags."""
    return filterfalse(is_lock_unit, _iter_all_units(stream, names))


def get_lock_units(stream: DocumentStream) -> LockUnits:
    return LockUnits(lambda: _iter_all_units(stream, ["trans-unit"]))


def iter_fragments(stream: DocumentStream, names: Sequence[str]) -> Iterator[str | Markup]:
    """Yield the whole text: each of `iter_units` as `Markup`, and the text between as `str`.

    lxml reports no offsets. But once it has parsed a unit, that unit is complete and well
    formed in the text read so far, and a scan for its tags finds it.
    """
    boundary = re.compile(
        rf"{NOT_TAGS}|<(/?)(?:[^\s<>:/]++:)?(?:{'|'.join(names)})(?=[\s/>]){TAG_REST}", re.DOTALL
    )
    unscanned: list[str] = []

    def iter_buffered_chunks() -> Iterator[str]:
        for chunk in stream.iter_text():
            unscanned.append(chunk)
            yield chunk

    text, position, entities = "", 0, None
    lock_units = get_lock_units(stream)
    between: list[str] = []
    for unit in _iter_all_units(stream, names, iter_buffered_chunks()):
        if entities is None:
            entities = get_entity_lengths(stream, unit)
        if unscanned:
            text, position = "".join([text[position:], *unscanned]), 0
            unscanned.clear()
        start = depth = 0
        for tag in boundary.finditer(text, position):
            if tag[1] is not None:
                start = start if depth else tag.start()
                depth += -1 if tag[1] else not tag[0].endswith("/>")
                if not depth:
                    break
        between.append(text[position:start])
        position = tag.end()
        if is_lock_unit(unit):
            between.append(text[start:position])
            continue
        yield "".join(between)
        between.clear()
        yield Markup(unit, text[start:position], entities, lock_units.resolve_references)
    yield "".join([*between, text[position:], *unscanned])


def rewrite_units(
    stream: DocumentStream, names: Sequence[str], visit: Callable[[Markup], None]
) -> Iterator[str]:
    """Yield the text of `stream`, with the changes that `visit` makes to each unit."""
    for fragment in iter_fragments(stream, names):
        if isinstance(fragment, str):
            yield fragment
        else:
            visit(fragment)
            yield fragment.render()
