"""ICU MessageFormat's plural, select and selectordinal arguments.

The parser recovers from errors, so that the branches of a broken target are still scored.
"""

import re

from segscore.messages.choices import (
    MAX_DEPTH,
    Choice,
    ChoiceKind,
    ChoiceTree,
    Option,
    SyntaxFault,
)
from segscore.messages.tokens import Token
from segscore.results import Range

CHOICE_PATTERN = re.compile(r"\{\s*[\w.\-]{1,100}\s*,\s*(?:plural|select|selectordinal)\s*,")

_KINDS: dict[str, ChoiceKind] = {"plural": "plural", "selectordinal": "ordinal", "select": "select"}
_OPTION_KEY = r"(?P<key>[^\s{},]{1,100})\s*\{"
_HEADER = re.compile(
    r"\{\s*(?P<variable>[\w.\-]{1,100})\s*,\s*(?P<type>\w{1,30})\s*,"
    rf"(?:\s*offset\s*:\s*(?P<offset>[0-9]{{1,6}}))?(?=\s*{_OPTION_KEY})"
)
_OPTION = re.compile(rf"\s*{_OPTION_KEY}")
_CLOSE = re.compile(r"\s*\}")
_SPECIAL = re.compile(r"'[{}#]{1,2}'|''|&#\w{1,8};|[{}#]")


def parse_icu(text: str) -> ChoiceTree:
    parser = _Parser(text)
    parser.tree.choices = parser.parse_body(0, "")
    return parser.tree


class _Parser:
    def __init__(self, text: str) -> None:
        self.tree = ChoiceTree()
        self._text, self._position = text, 0

    def _add_fault(self, start: int, end: int, message: str) -> None:
        self.tree.faults.append(SyntaxFault(Range(start, end), message))

    def parse_body(self, depth: int, count_variable: str) -> list[Choice]:
        """Parse up to the brace that closes the current option, or to the end of the text."""
        choices = []
        open_braces: list[int] = []
        while match := _SPECIAL.search(self._text, self._position):
            start, self._position = match.span()
            if match[0].startswith("'"):
                literal = match[0][1:-1] or "'"
                self.tree.tokens.append(Token(*match.span(), "escape", rendering=literal))
            elif match[0] == "#" and count_variable and not open_braces:
                key = f"{{{count_variable}}}"
                self.tree.tokens.append(Token(*match.span(), "placeholder", key, is_numeric=True))
            elif match[0] == "{":
                if depth < MAX_DEPTH and (header := _HEADER.match(self._text, start)):
                    choices.append(self._parse_choice(header, depth + 1, count_variable))
                else:
                    open_braces.append(start)
            elif match[0] == "}":
                if open_braces:
                    open_braces.pop()
                elif depth:
                    self._position = start
                    return choices
                else:
                    self._add_fault(*match.span(), "This “}” closes nothing.")
        if open_braces:
            self._add_fault(open_braces[0], open_braces[0] + 1, "This “{” is not closed.")
        self._position = len(self._text)
        return choices

    def _parse_choice(self, header: re.Match[str], depth: int, count_variable: str) -> Choice:
        type_name, variable = header["type"], header["variable"]
        kind = _KINDS.get(type_name.lower(), "select")
        if type_name not in _KINDS:
            message = f"“{type_name}” must be “plural”, “select” or “selectordinal”."
            self._add_fault(*header.span("type"), message)
        self._position = header.end()
        options = []
        while match := _OPTION.match(self._text, self._position):
            self._position = match.end()
            choices = self.parse_body(depth, count_variable if kind == "select" else variable)
            key, body = match["key"], Range(match.end(), self._position)
            options.append(Option(key, Range(*match.span("key")), body, choices, key == "other"))
            self._position = min(self._position + 1, len(self._text))
        if close := _CLOSE.match(self._text, self._position):
            self._position = close.end()
        else:
            message = f"A brace is missing or misplaced in this {type_name}."
            self._add_fault(header.start(), header.end("type"), message)
        return Choice(
            kind,
            variable,
            Range(header.start(), self._position),
            Range(*header.span("variable")),
            options,
            int(header["offset"] or 0),
        )
