"""Parses a segment into branches: what a user sees for each plural form and select key."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice

from segscore.languages import get_primary_language
from segscore.messages import delimited, icu, plural_rules
from segscore.messages.choices import (
    Choice,
    ChoiceTree,
    Option,
    Selection,
    SyntaxFault,
    iter_paths,
    resolve_choices,
)
from segscore.messages.dates import find_date_lexer, is_letter_pattern
from segscore.messages.directives import get_dialect_names, is_printf_dialect, list_lexers
from segscore.messages.mapped_text import MappedText
from segscore.messages.markup import list_entity_edits, list_markup_lexers
from segscore.messages.placeholders import (
    Lexer,
    find_apple_substitutions,
    list_other_lexers,
    list_percent_lexers,
)
from segscore.messages.plural_rules import PluralForm
from segscore.messages.tokens import FILLER, Token, overwrite_tokens
from segscore.results import Range
from segscore.segments import Code, Segment

# A message with more branches, or more text in all of them, is read as one text.
MAX_BRANCHES = 300
MAX_EXPANDED_CHARACTERS = 1_000_000

_SYNTAX_CHARACTER = re.compile(r"[%{}$<&@\[*~`|\\]|[:!][a-z]|__")
_FLUENT_SELECT = re.compile(r"\{\s*[$\-A-Z][^{}\n]{0,100}->\s*\n\s*\*?\[")
_ICU_REMNANT = re.compile(r"\b(?:plural|select(?:ordinal)?)\s*[,，、،]|\b(?:one|other)\s*[{｛]")
_COUNT_NAME = re.compile(r"count|num|total|amount|quantity|\bn\b|^%1$|^\$1$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class BranchText:
    """One side of a branch, with entities decoded. All offsets are into `mapped.text`."""

    mapped: MappedText
    # Sorted by start. A tag may contain placeholders.
    tokens: Sequence[Token]
    codes: tuple[Code, ...]


@dataclass(frozen=True, slots=True)
class Branch:
    source: BranchText
    target: BranchText
    # The source's form for most counts. It is `source` itself outside a plural.
    general_source: BranchText
    plural_form: PluralForm | None = None
    # The keys of the placeholders that may show the count, the most likely one first.
    count_keys: Sequence[str] = ()
    # Whether this is the default of a choice by gender.
    is_gender_neutral: bool = False

    def shows_count(self, side: BranchText) -> bool:
        return any(token.key in self.count_keys for token in side.tokens)


@dataclass(frozen=True, slots=True)
class Message:
    """`branches` is empty for plain prose, which has no syntax on either side."""

    segment: Segment
    branches: Sequence[Branch] = ()
    source_tree: ChoiceTree = field(default_factory=ChoiceTree)
    target_tree: ChoiceTree = field(default_factory=ChoiceTree)
    # The keys of the tokens and the ids of the codes in any branch of the source.
    source_keys: frozenset[str] = frozenset()


def is_gettext(segment: Segment) -> bool:
    return segment.datatype == "po"


def has_plural_forms(segment: Segment) -> bool:
    """Whether `segment` holds all the forms of a PO or Qt plural entry."""
    if segment.plural_category:
        return False
    return bool(segment.plural_sources) or any(map(delimited.is_form_code, segment.source_codes))


def parse_message(segment: Segment) -> Message:
    if _is_plain(segment):
        return Message(segment)
    source_tree, target_tree = _parse_trees(segment)
    builder = _BranchBuilder(segment, source_tree, target_tree)
    branches = list(builder.iter_branches())
    return Message(segment, branches, source_tree, target_tree, builder.collect_source_keys())


def _is_plain(segment: Segment) -> bool:
    return not (
        _SYNTAX_CHARACTER.search(segment.source)
        or _SYNTAX_CHARACTER.search(segment.target)
        or "fluent-format" in segment.format_flags
        or segment.plural_category
        or segment.source_protected
        or has_plural_forms(segment)
        or (is_gettext(segment) and "\n" in segment.source + segment.target)
        or is_letter_pattern(segment.source)
    )


def _parse_trees(segment: Segment) -> tuple[ChoiceTree, ChoiceTree]:
    source, target, flags = segment.source, segment.target, segment.format_flags
    if has_plural_forms(segment):
        trees = (
            delimited.parse_forms(source, segment.source_codes),
            delimited.parse_forms(target, segment.target_codes),
        )
    elif not (source.strip() and target.strip()):
        return ChoiceTree(), ChoiceTree()
    elif "fluent-format" in flags or any(map(_FLUENT_SELECT.search, (source, target))):
        from segscore.messages.fluent import parse_fluent

        trees = parse_fluent(source), parse_fluent(target)
    elif "icu-message-format" in flags or any(map(icu.CHOICE_PATTERN.search, (source, target))):
        trees = icu.parse_icu(source), icu.parse_icu(target)
        if trees[0].choices and not trees[1].choices and (word := _ICU_REMNANT.search(target)):
            message = "The plural or select syntax is damaged here."
            trees[1].faults.insert(0, SyntaxFault(Range(*word.span()), message))
    elif delimited.has_embedded_forms(source) or delimited.has_embedded_forms(target):
        trees = delimited.parse_embedded_forms(source), delimited.parse_embedded_forms(target)
    elif delimited.has_pipe_forms(source):
        trees = delimited.parse_pipe_forms(source), delimited.parse_pipe_forms(target)
    else:
        return ChoiceTree(), ChoiceTree()
    if _exceeds_limits(trees[0], source) or _exceeds_limits(trees[1], target):
        return ChoiceTree(), ChoiceTree()
    # A source that does not parse is no evidence of the syntax.
    if trees[0].faults:
        trees[1].faults.clear()
    return trees


def _exceeds_limits(tree: ChoiceTree, text: str) -> bool:
    path_count = len(list(islice(iter_paths(tree.choices), MAX_BRANCHES + 1)))
    return path_count > MAX_BRANCHES or path_count * len(text) > MAX_EXPANDED_CHARACTERS


def _list_segment_lexers(segment: Segment) -> list[Lexer]:
    """Return the lexers to run in order. Each sees FILLER in place of the earlier tokens."""
    source, target = "\n".join((segment.source, *segment.plural_sources)), segment.target
    flags = segment.format_flags
    dialect_names = get_dialect_names(flags)
    lexers = list_lexers(dialect_names)
    if "objc" in dialect_names:
        lexers.insert(0, find_apple_substitutions)
    if any(name.startswith("kde") for name in dialect_names):
        lexers.insert(0, _find_kde_scripts)
    is_printf = any(map(is_printf_dialect, dialect_names))
    date_lexer = (
        None if is_printf else find_date_lexer(source, is_declared="strftime-format" in flags)
    )
    if date_lexer:
        lexers.append(date_lexer)
    elif not is_printf and ("%" in source or "%" in target):
        excluded = (flag[3:].removesuffix("-format") for flag in flags if flag.startswith("no-"))
        has_printf = not dialect_names and not any(map(is_printf_dialect, excluded))
        language = get_primary_language(segment.source_lang)
        lexers += list_percent_lexers(source, language, has_printf=has_printf)
    # Where the file declares a syntax, text that resembles another one is translatable.
    if not dialect_names or ("{" in source and "perl-brace" not in dialect_names):
        lexers += list_other_lexers(source, target)
    return lexers + list_markup_lexers(source, target)


def _find_kde_scripts(text: str) -> Iterator[Token]:
    """KDE's translators may append a scripted variant of the text after "|/|"."""
    if (start := text.find("|/|")) >= 0:
        yield Token(start, len(text), "escape", rendering="")


def _build_text(
    text: str,
    codes: Sequence[Code],
    known_tokens: Sequence[Token],
    lexers: Sequence[Lexer],
    ranges: Sequence[Range],
) -> BranchText:
    """Join `ranges` of `text`. `codes` and `known_tokens` have offsets into `text`."""
    mapped = MappedText.from_ranges(text, ranges)
    remaining = mapped.text
    if "&" in remaining and (edits := list_entity_edits(remaining)):
        # A character that was escaped is not syntax.
        escaped = ((start, end, re.sub(r"[!-~]", FILLER, new)) for start, end, new in edits)
        mapped, remaining = mapped.apply_edits(edits), mapped.apply_edits(escaped).text
    locate = mapped.map_from_original
    tokens = [
        replace(token, start=start, end=end)
        for token in known_tokens
        if (start := locate(token.start)) < (end := locate(token.end))
    ]
    new_tokens = tokens
    for lexer in lexers:
        remaining = overwrite_tokens(remaining, new_tokens) if new_tokens else remaining
        new_tokens = list(lexer(remaining))
        tokens = tokens + new_tokens
    branch_codes = tuple(
        replace(code, offset=locate(code.offset))
        for code in codes
        if any(span.start <= min(max(code.offset, 0), len(text)) <= span.end for span in ranges)
    )
    return BranchText(mapped, sorted(tokens, key=lambda t: (t.start, -t.end)), branch_codes)


def _list_protected_tokens(segment: Segment) -> tuple[list[Token], list[Token]]:
    """Return the protected text of each side. The target often has it without markers."""
    source, target = segment.source, segment.target
    source_tokens = [
        Token(span.start, span.end, "protected", text)
        for span in segment.source_protected
        if span.start >= 0 and (text := source[span.start : span.end].strip())
    ]
    target_tokens = [
        Token(span.start, span.end, "protected", text)
        for span in segment.target_protected
        if span.start >= 0 and (text := target[span.start : span.end].strip())
    ]
    unmarked = {token.key for token in source_tokens} - {token.key for token in target_tokens}
    for text in sorted(unmarked):
        if (start := target.find(text)) >= 0:
            target_tokens.append(Token(start, start + len(text), "protected", text))
    return source_tokens, target_tokens


class _BranchBuilder:
    def __init__(self, segment: Segment, source_tree: ChoiceTree, target_tree: ChoiceTree) -> None:
        self._segment, self._source_tree, self._target_tree = segment, source_tree, target_tree
        self._lexers = lexers = _list_segment_lexers(segment)
        source_codes, target_codes = segment.source_codes, segment.target_codes
        if has_plural_forms(segment):
            source_codes, target_codes = (
                tuple(code for code in codes if not delimited.is_form_code(code))
                for codes in (source_codes, target_codes)
            )
        source_tokens, target_tokens = _list_protected_tokens(segment)
        source_tokens += source_tree.tokens
        target_tokens += target_tree.tokens
        self._build_source = cache(
            partial(_build_text, segment.source, source_codes, source_tokens, lexers)
        )
        self._build_target = partial(
            _build_text, segment.target, target_codes, target_tokens, lexers
        )
        self._sibling_sources = [
            _build_text(text, (), (), lexers, [Range(0, len(text))])
            for text in segment.plural_sources
        ]

    def _resolve_source(self, select: Callable[[Choice], Option]) -> BranchText:
        whole = Range(0, len(self._segment.source))
        return self._build_source(resolve_choices(self._source_tree.choices, whole, select)[0])

    def collect_source_keys(self) -> frozenset[str]:
        paths = list(iter_paths(self._source_tree.choices)) or [{}]
        texts = [self._resolve_source(partial(_follow_path, path)) for path in paths]
        texts += self._sibling_sources
        keys = [token.key for text in texts for token in text.tokens]
        # The variable of a choice may be shown in the target although the source does not.
        keys += [f"{{{choice.variable}}}" for path in paths for choice in path]
        return frozenset(keys + [code.id for text in texts for code in text.codes])

    def iter_branches(self) -> Iterator[Branch]:
        """Yield enough branches to show each option of the target at least once."""
        choices, whole = self._target_tree.choices, Range(0, len(self._segment.target))
        paths = list(iter_paths(choices)) or [{}]
        resolved = dict(resolve_choices(choices, whole, partial(_follow_path, p)) for p in paths)
        for ranges, selection in resolved.items():
            yield self._build_branch(self._build_target(ranges), selection)

    def _build_branch(self, target: BranchText, selection: Selection) -> Branch:
        segment = self._segment
        forms = {
            choice: plural_rules.describe_option(
                choice, option, segment.target_lang, segment.plural_rule
            )
            for choice, option in selection.items()
            if choice.is_plural
        }
        source = self._resolve_source(partial(self._match_option, selection, forms))
        general = self._resolve_source(partial(self._match_option, selection, None))
        general = self._sibling_sources[-1] if self._sibling_sources else general
        is_gender_neutral = any(c.is_gender and o is c.default for c, o in selection.items())
        # Of several plurals, all but one are at their default.
        choice = next((c for c in forms if selection[c] is not c.default), next(iter(forms), None))
        if choice:
            form = forms[choice]
        elif (category := segment.plural_category).isdecimal() and len(category) < 3:
            form = plural_rules.describe_index(
                int(category), 0, segment.target_lang, segment.plural_rule
            )
        elif category:
            form = plural_rules.describe_category(category, segment.target_lang)
        else:
            return Branch(source, target, source, is_gender_neutral=is_gender_neutral)
        singular = self._sibling_sources[0] if self._sibling_sources else source
        keys = _list_count_keys(general, singular, choice.variable if choice else "")
        return Branch(source, target, general, form, keys)

    def _match_option(
        self, selection: Selection, forms: dict[Choice, PluralForm] | None, choice: Choice
    ) -> Option:
        """Return the option of the source's `choice` that corresponds to the target's `selection`.

        Without `forms`, a plural gives its general form.
        """
        counterpart = find_counterpart(choice, list(selection))
        if counterpart is None or (choice.is_plural and forms is None):
            return choice.default
        key = selection[counterpart].key
        is_aligned = choice.kind == "indexed" and (
            has_plural_forms(self._segment)
            or (choice.keys == counterpart.keys and len(choice.keys) != 2)
        )
        if forms and counterpart in forms and choice.is_plural and not is_aligned:
            count, language = forms[counterpart].sample_count, self._segment.source_lang or "en"
            return plural_rules.select_option(choice, count, language)
        return choice.find_option(key) or choice.default


def find_counterpart(choice: Choice, candidates: Sequence[Choice]) -> Choice | None:
    """Return the one of the other side's `candidates` that decides on the same variable."""
    return next((other for other in candidates if other.variable == choice.variable), None)


def _follow_path(path: Selection, choice: Choice) -> Option:
    """Decide `choice` as `path` decides its variable, or else by default."""
    if choice in path:
        return path[choice]
    counterpart = find_counterpart(choice, list(path))
    return (counterpart and choice.find_option(path[counterpart].key)) or choice.default


def _list_count_keys(general: BranchText, singular: BranchText, variable: str) -> list[str]:
    arguments = [token for token in general.tokens if token.is_argument]
    singular_keys = {token.key for token in singular.tokens}
    criteria: list[Callable[[Token], object]] = [
        lambda token: token.key in (variable, f"{{{variable}}}"),
        lambda token: token.key not in singular_keys and re.fullmatch(r"[%$][0-9]+", token.key),
        lambda token: token.is_numeric or _COUNT_NAME.search(token.key),
        lambda token: token.key not in singular_keys,
        lambda _: not variable or len(arguments) == 1,
    ]
    matches = next(filter(None, (list(filter(test, arguments)) for test in criteria)), [])
    return [token.key for token in sorted(matches, key=lambda token: token.key in singular_keys)]
