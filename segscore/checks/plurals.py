"""Check the structure of a message: its syntax, plural categories and select keys.

A target may have other categories and genders than its source, and a form for fewer than five
numbers may spell out its count. A PO entry follows the file's plural rule, or else the language's;
if neither fits, any form may omit the count.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from segscore.checks.locales import get_language_name
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.messages import plural_rules
from segscore.messages.choices import GENDER_KEY, Choice, Option, iter_choices
from segscore.messages.parser import Message, find_counterpart, has_plural_forms, is_gettext
from segscore.messages.plural_rules import CATEGORIES
from segscore.results import Highlight, Range, Severity

# CLDR gives these a singular, but a noun after a numeral does not change.
_LANGUAGES_WITHOUT_AGREEMENT = ("tr", "az", "hu", "fa", "ka", "kk", "ky", "uz", "mn", "bn", "eu")
# Each language decides whether it selects on a Fluent term's attribute or on PLATFORM().
_LOCAL_SELECTOR = re.compile(r"-|[A-Z]+\(")
_APOSTROPHE_BEFORE_ARGUMENT = re.compile(r"(?<=[^\W\d_])'(?=\{\w|#)")


def check_structure(message: Message) -> list[Highlight]:
    """Check what no single branch shows. Offsets are into `message.segment`."""
    checker = _StructureChecker(message)
    return list(dict.fromkeys(checker.iter_highlights()))[:MAX_FINDINGS]


class _StructureChecker:
    def __init__(self, message: Message) -> None:
        self._message, self._segment = message, message.segment
        self._source = SegmentText("source", self._segment.source, self._segment.source_lang)
        self._target = SegmentText("target", self._segment.target, self._segment.target_lang)

    def _flag(
        self, span: Range | None, severity: Severity, text: str, suggestion: str | None = None
    ) -> Highlight:
        confidence = 0.5 if severity == "minor" else 0.95
        highlight = self._target.create_highlight(span, severity, "tag", confidence, text)
        return replace(highlight, suggestion=suggestion)

    def iter_highlights(self) -> Iterator[Highlight]:
        if not self._segment.target.strip():
            return
        if faults := self._message.target_tree.faults:
            yield self._flag(faults[0].span, "critical", faults[0].message)
            return
        sources = list(iter_choices(self._message.source_tree.choices))
        targets = list(iter_choices(self._message.target_tree.choices))
        if has_plural_forms(self._segment):
            if targets:
                yield from self._check_entry_forms(sources[0], targets[0])
            return
        for choice in targets:
            original = find_counterpart(choice, sources)
            if choice.kind == "indexed":
                yield from self._check_delimited_forms(choice, original)
            else:
                yield from self._check_variable(choice, original, sources, targets)
                yield from self._check_options(choice, original, sources)
        yield from self._check_lost_choices(sources, targets)
        yield from self._check_apostrophes(targets)

    def _check_entry_forms(self, original: Choice, choice: Choice) -> Iterator[Highlight]:
        rule, form_count = self._segment.plural_rule, len(choice.options)
        forms = plural_rules.parse_plural_rule(rule)
        if is_gettext(self._segment) and not forms:
            problem = "is invalid" if rule else "is missing"
            yield self._flag(None, "major", f"The file's Plural-Forms header {problem}.")
        elif form_count != (expected := len(forms) or len(original.options)):
            text = f"The entry has {form_count} plural forms, but needs {expected}."
            yield self._flag(None, "major", text)

    def _check_delimited_forms(
        self, choice: Choice, original: Choice | None
    ) -> Iterator[Highlight]:
        # MediaWiki and Java repeat the last form. Symfony fails if a form is missing.
        if choice.variable or not original:
            return
        labels = [[key for key in c.keys if not key.isdecimal()] for c in (original, choice)]
        expected = len(plural_rules.get_usual_forms(self._target.language))
        if labels[0] and not labels[1] and len(choice.options) > 1:
            yield self._flag(None, "major", "The source's intervals are missing from the target.")
        elif not labels[1] and len(choice.options) < expected:
            text = f"The target has {len(choice.options)} plural forms, but needs {expected}."
            is_optional = self._target.language in _LANGUAGES_WITHOUT_AGREEMENT
            yield self._flag(None, "minor" if is_optional else "major", text)

    def _check_variable(
        self, choice: Choice, original: Choice | None, sources: list[Choice], targets: list[Choice]
    ) -> Iterator[Highlight]:
        if original:
            if original.offset != choice.offset:
                text = f"The source has offset:{original.offset}, not offset:{choice.offset}."
                yield self._flag(choice.header, "major", text)
            if {original.kind, choice.kind} == {"plural", "ordinal"}:
                text = "One side has a plural here, and the other an ordinal."
                yield self._flag(choice.header, "major", text)
            return
        is_argument = not _LOCAL_SELECTOR.match(choice.variable) and choice.kind != "attributes"
        # The messages that use a Fluent term pass its parameters, so each language has its own.
        is_term = "fluent-format" in self._segment.format_flags and self._segment.key[:1] == "-"
        if (
            is_argument
            and not is_term
            and f"{{{choice.variable}}}" not in self._message.source_keys
        ):
            lost = [c.variable for c in sources if not find_counterpart(c, targets)]
            text = f"The source has no variable “{choice.variable}”."
            is_gender = not lost and choice.is_gender
            suggestion = lost[0] if len(lost) == 1 else None
            yield self._flag(choice.header, "minor" if is_gender else "critical", text, suggestion)

    def _check_options(
        self, choice: Choice, original: Choice | None, sources: list[Choice]
    ) -> Iterator[Highlight]:
        seen_keys = set()
        for option in choice.options:
            if option.key in seen_keys:
                yield self._flag(option.key_range, "critical", f"“{option.key}” occurs twice.")
            seen_keys.add(option.key)
        needs_default = original is None or original.default.is_default
        lacks_default = (
            choice.kind != "attributes" and needs_default and not choice.default.is_default
        )
        if (original or choice).is_plural:
            highlights = list(self._check_plural_keys(choice, original, lacks_default))
        else:
            keys = [key for c in sources if c.variable == choice.variable for key in c.keys]
            highlights = list(self._check_select_keys(choice, original, keys))
        yield from highlights
        if lacks_default and all(highlight.severity != "critical" for highlight in highlights):
            yield self._flag(choice.header, "critical", "The required branch “other” is missing.")

    def _check_plural_keys(
        self, choice: Choice, original: Choice | None, lacks_default: bool
    ) -> Iterator[Highlight]:
        keys, language = choice.keys, self._target.language
        invalid = [o for o in choice.options if not _is_plural_key(o)]
        for option in invalid:
            text = f"“{option.key}” is no plural category. Keywords are not translated."
            suggestion = "other" if lacks_default and option is choice.options[-1] else None
            yield self._flag(option.key_range, "critical", text, suggestion)
        counts = plural_rules.get_category_counts(language, choice.kind == "ordinal")
        if invalid or lacks_default or not counts:
            return
        name = get_language_name(language)
        for option in choice.options:
            if option.key in CATEGORIES and option.key not in counts:
                yield self._flag(option.key_range, "minor", f"{name} never uses “{option.key}”.")
        # The default branch can be worded for one category that has no branch of its own.
        # A count of 0 is not required: French has it in "one", which "=1" usually replaces.
        unserved = [
            category
            for category in CATEGORIES
            if (category not in keys or category == choice.default.key)
            and any(f"={count}" not in keys for count in counts.get(category, ()) if count)
        ]
        missing = [category for category in unserved if category not in keys]
        if len(unserved) > 1 and not choice.offset and language not in _LANGUAGES_WITHOUT_AGREEMENT:
            body = choice.default.body
            # "Files: 5" is right for every count.
            is_neutral = re.search(r"[:：(]\s*[#{]", self._target.text[body.start : body.end])
            is_optional = set(missing) <= {"zero", "two"} or choice.kind == "ordinal"
            is_minor = is_neutral or is_optional or (original and len(original.options) == 1)
            text = f"{name} also needs a branch for {', '.join(f'“{key}”' for key in missing)}."
            yield self._flag(choice.header, "minor" if is_minor else "major", text)
        if original and "=0" in original.keys and not {"=0", "zero"} & set(keys):
            yield self._flag(choice.header, "minor", "The source also has a branch for 0.")

    def _check_select_keys(
        self, choice: Choice, original: Choice | None, source_keys: list[str]
    ) -> Iterator[Highlight]:
        if original is None:
            return
        missing = [option for option in original.options if option.key not in choice.keys]
        added = [o for o in choice.options if o.key not in (*source_keys, "other")]
        if not missing:
            return
        for option in added:
            text = f"The source has no key “{option.key}”. Keys are not translated."
            index = choice.options.index(option)
            is_aligned = len(choice.options) == len(original.options) and (
                original.options[index] in missing
            )
            suggestion = original.options[index].key.lstrip(".") if is_aligned else None
            yield self._flag(option.key_range, "critical", text, suggestion)
        if not added:
            yield from self._flag_lost_options(original, missing)

    def _flag_lost_options(self, original: Choice, options: list[Option]) -> Iterator[Highlight]:
        def get_text(option: Option) -> str:
            return self._source.text[option.body.start : option.body.end]

        # A language may distinguish fewer genders than the source does.
        for option in options:
            is_default = option.is_default or get_text(option) == get_text(original.default)
            if original.kind == "attributes" or not (
                is_default or GENDER_KEY.fullmatch(option.key)
            ):
                text = f"The target has no branch for “{option.key}”."
                yield self._source.create_highlight(option.key_range, "major", "tag", 0.8, text)

    def _check_lost_choices(
        self, sources: list[Choice], targets: list[Choice]
    ) -> Iterator[Highlight]:
        # A renamed variable is already reported.
        if any(not find_counterpart(choice, sources) for choice in targets):
            return
        language = self._target.language
        has_agreement = language not in _LANGUAGES_WITHOUT_AGREEMENT and (
            len(plural_rules.get_category_counts(language, False)) > 1
        )
        for choice in sources:
            if find_counterpart(choice, targets) or _LOCAL_SELECTOR.match(choice.variable):
                continue
            if not choice.is_plural:
                yield from self._flag_lost_options(choice, choice.options)
            elif has_agreement and choice.kind != "ordinal" and len(choice.options) > 1:
                text = "The source has plural forms here, and the target has none."
                is_neutral = re.search(r"[:：(]\s*[{$]", self._target.text)
                severity: Severity = "minor" if is_neutral else "major"
                yield self._source.create_highlight(choice.header, severity, "tag", 0.7, text)

    def _check_apostrophes(self, targets: list[Choice]) -> Iterator[Highlight]:
        """In ICU, an apostrophe before a brace quotes it. Angular and Flutter do not do that."""
        is_icu = any(
            choice.kind != "indexed" and choice.variable.isidentifier() for choice in targets
        )
        is_angular = any(choice.variable.startswith("VAR_") for choice in targets)
        if not is_icu or is_angular or self._segment.datatype == "arb" or "'{" in self._source.text:
            return
        for match in _APOSTROPHE_BEFORE_ARGUMENT.finditer(self._target.text):
            text = "ICU reads this apostrophe as a quote, and shows the placeholder as text."
            yield self._flag(Range(*match.span()), "major", text, "’")


def _is_plural_key(option: Option) -> bool:
    return option.key in CATEGORIES or bool(re.fullmatch(r"=-?[0-9]+(?:\.[0-9]+)?", option.key))
