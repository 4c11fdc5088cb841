"""Fluent's select expressions and attributes, parsed by fluent.syntax."""

from bisect import bisect_left

from fluent.syntax import FluentParser, ast

from segscore.messages.choices import Choice, ChoiceKind, ChoiceTree, Option, SyntaxFault
from segscore.messages.plural_rules import CATEGORIES
from segscore.results import Range

_PREFIX = "m = "


def parse_fluent(text: str) -> ChoiceTree:
    """Parse `text` as the value and attributes of one message."""
    try:
        return _Converter(text).convert_message()
    except RecursionError:
        return ChoiceTree(faults=[SyntaxFault(Range(0, len(text)), "Braces are nested too deep.")])


class _Converter:
    def __init__(self, text: str) -> None:
        self._text = text
        # Continuation lines must be indented. An attribute cannot start on the first line.
        self._prefix = _PREFIX + "\n " * text.lstrip(" ").startswith(".")
        self._resource = self._prefix + text.replace("\n", "\n ")
        newlines = [offset for offset, character in enumerate(text) if character == "\n"]
        self._indents = [offset + index + 1 for index, offset in enumerate(newlines)]

    def _get_range(self, node: ast.SyntaxNode) -> Range:
        """Return the range of `node` in the original text, without trailing whitespace."""
        assert node.span
        offsets = (
            max(offset - len(self._prefix), 0) for offset in (node.span.start, node.span.end)
        )
        start, end = (offset - bisect_left(self._indents, offset) for offset in offsets)
        return Range(start, start + len(self._text[start:end].rstrip()))

    def convert_message(self) -> ChoiceTree:
        entries = FluentParser().parse(self._resource).body
        for entry in entries:
            if isinstance(entry, ast.Junk):
                annotation = entry.annotations[0]
                # The error may be at the end of the text, or on whitespace.
                end = len(self._text[: self._get_range(annotation).start + 1].rstrip())
                span = Range(end - 1, end) if end else Range(0, len(self._text))
                message = f"The Fluent syntax is invalid. {annotation.message}."
                return ChoiceTree(faults=[SyntaxFault(span, message)])
        (entry,) = entries
        assert isinstance(entry, ast.Message)
        if not entry.attributes:
            return ChoiceTree(self._convert_pattern(entry.value) if entry.value else [])
        options = [self._convert_option(f".{a.id.name}", a.id, a.value) for a in entry.attributes]
        if entry.value:
            options.insert(0, self._convert_option("value", entry.value, entry.value))
        whole = Range(0, len(self._text))
        return ChoiceTree([Choice("attributes", "", whole, whole, options)])

    def _convert_option(self, key: str, key_node: ast.SyntaxNode, value: ast.Pattern) -> Option:
        ranges = self._get_range(key_node), self._get_range(value)
        return Option(key, *ranges, self._convert_pattern(value))

    def _convert_pattern(self, pattern: ast.Pattern) -> list[Choice]:
        return [
            self._convert_select(element, element.expression)
            for element in pattern.elements
            if isinstance(element, ast.Placeable)
            and isinstance(element.expression, ast.SelectExpression)
        ]

    def _convert_select(self, placeable: ast.Placeable, select: ast.SelectExpression) -> Choice:
        options = []
        for variant in select.variants:
            key = variant.key
            name = key.name if isinstance(key, ast.Identifier) else f"={key.value}"
            options.append(self._convert_option(name, key, variant.value))
            options[-1].is_default = variant.default
        selector, header = select.selector, self._get_range(select.selector)
        variable = self._text[header.start : header.end]
        is_ordinal = "ordinal" in variable
        if isinstance(selector, ast.FunctionReference) and selector.arguments.positional:
            argument = self._get_range(selector.arguments.positional[0])
            variable = self._text[argument.start : argument.end]
        kind: ChoiceKind = "select"
        if all(option.key in CATEGORIES or option.key.startswith("=") for option in options):
            kind = "ordinal" if is_ordinal else "plural"
        return Choice(kind, variable, self._get_range(placeable), header, options)
