"""The tree of plural and select alternatives that every message syntax is parsed into."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from segscore.messages.tokens import Token
from segscore.results import Range

# Deeper choices are read as text.
MAX_DEPTH = 10
GENDER_KEY = re.compile(r"(?i:(?:fe)?male|masculine|feminine|neuter|neutral|common|unknown|[mfn])")

# "indexed" is a plural whose forms are identified by position, as in gettext. "attributes" are
# the parts of a Fluent message, which are all used.
ChoiceKind = Literal["plural", "ordinal", "indexed", "select", "attributes"]


@dataclass(eq=False, slots=True)
class Option:
    """One alternative. `key` is a plural category, a select key, or "=" and a number."""

    key: str
    key_range: Range
    body: Range
    choices: list[Choice] = field(default_factory=list)
    is_default: bool = False


@dataclass(eq=False, slots=True)
class Choice:
    kind: ChoiceKind
    variable: str
    span: Range
    # Where a finding about the whole choice is shown.
    header: Range
    options: list[Option]
    # ICU subtracts this from the count before it selects a plural category.
    offset: int = 0

    @property
    def keys(self) -> list[str]:
        return [option.key for option in self.options]

    @property
    def default(self) -> Option:
        return next((option for option in self.options if option.is_default), self.options[-1])

    @property
    def is_plural(self) -> bool:
        return self.kind in ("plural", "ordinal", "indexed")

    @property
    def is_gender(self) -> bool:
        return self.kind == "select" and any(map(GENDER_KEY.fullmatch, self.keys))

    def find_option(self, key: str) -> Option | None:
        return next((option for option in self.options if option.key == key), None)


@dataclass(frozen=True, slots=True)
class SyntaxFault:
    span: Range
    message: str
    suggestion: str | None = None


@dataclass(slots=True)
class ChoiceTree:
    """One side of a message. `tokens` are those that only the choice parser can recognize."""

    choices: list[Choice] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    faults: list[SyntaxFault] = field(default_factory=list)


Selection = dict[Choice, Option]


def iter_choices(choices: Sequence[Choice]) -> Iterator[Choice]:
    for choice in choices:
        yield choice
        for option in choice.options:
            yield from iter_choices(option.choices)


def iter_paths(choices: Sequence[Choice]) -> Iterator[Selection]:
    """Yield, for each innermost option, the options that lead to it."""
    for choice in choices:
        for option in choice.options:
            for path in iter_paths(option.choices) if option.choices else [{}]:
                yield {choice: option, **path}


def resolve_choices(
    choices: Sequence[Choice], span: Range, select: Callable[[Choice], Option]
) -> tuple[tuple[Range, ...], Selection]:
    """Return the ranges of `span` that a user sees if `select` decides each choice."""
    ranges: list[Range] = []
    selection: Selection = {}
    position = span.start
    for choice in choices:
        option = selection[choice] = select(choice)
        inner_ranges, inner_selection = resolve_choices(option.choices, option.body, select)
        ranges += [Range(position, choice.span.start), *inner_ranges]
        selection |= inner_selection
        position = choice.span.end
    return (*ranges, Range(position, span.end)), selection
