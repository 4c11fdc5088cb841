"""Removing inserted markers and child elements so that the surrounding bytes are restored."""

from collections.abc import Iterable

from segscore.documents.xml.markup import Element, Markup

LEAVE_CDATA, ENTER_CDATA = "]]>", "<![CDATA["
# White space before the ">" of an end tag is insignificant in XML. It records that the original
# file had the container without children, and in which form.
WAS_OPEN, WAS_SELF_CLOSING = " >", "\t>"


def unwrap_element(markup: Markup, element: Element) -> None:
    """Remove the tags of `element` and keep its content."""
    span, text = markup.spans[element], markup.text
    for start, end in ((span.start, span.inner_start), (span.inner_end, span.end)):
        splits_cdata = text.endswith(LEAVE_CDATA, 0, start) and text.startswith(ENTER_CDATA, end)
        if start < end:
            markup.replace(
                start - splits_cdata * len(LEAVE_CDATA), end + splits_cdata * len(ENTER_CDATA)
            )


def remove_children(markup: Markup, container: Element, children: Iterable[Element]) -> bool:
    """Undo `add_children`. Return True if `container` is now empty and was added by segscore."""
    removed = list(children)
    for child in removed:
        markup.remove_element(child)
    if not removed or len(removed) < len(container):
        return False
    span, end_tag = markup.spans[container], markup.get_tags(container)[1]
    if end_tag.endswith(WAS_SELF_CLOSING):
        markup.replace(span.inner_start - 1, span.end, "/>")
    elif end_tag.endswith(WAS_OPEN):
        markup.replace(span.end - len(WAS_OPEN), span.end, ">")
    else:
        return True
    return False
