"""The counts for which a plural form is shown, by CLDR's rules or by gettext's."""

import gettext
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from segscore.languages import get_primary_language
from segscore.messages.choices import Choice, Option

if TYPE_CHECKING:
    from babel import Locale

# CLDR's categories, each with a count that is typical of it in most languages.
CATEGORIES = {"zero": 0, "one": 1, "two": 2, "few": 3, "many": 11, "other": 5}
# A form that applies to fewer of _COUNTS may spell its count out. Both values are msgfmt's.
_MIN_FREQUENT_COUNTS = 5
_COUNTS = range(1001)
_RULE = re.compile(r"nplurals\s*=\s*(?P<form_count>[0-9]{1,2})\b.*?plural\s*=(?P<expression>[^;]+)")


@dataclass(frozen=True, slots=True)
class PluralForm:
    sample_count: int
    # Whether the form applies to so few counts that it need not show the count.
    may_omit_count: bool

    @classmethod
    def from_counts(cls, counts: Sequence[int]) -> PluralForm:
        is_singular = 1 in counts[:2] and CATEGORIES["other"] not in counts[:6]
        sample = 1 if is_singular else next((count for count in counts if count > 1), counts[0])
        return cls(sample, len(counts) < _MIN_FREQUENT_COUNTS)

    @classmethod
    def from_category(cls, category: str) -> PluralForm:
        """For a category that no known count selects, like Polish "other" for fractions."""
        sample = CATEGORIES.get(category, CATEGORIES["other"])
        return cls(sample, sample <= 2)


@lru_cache(maxsize=256)
def _find_locale(language_code: str) -> Locale | None:
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(get_primary_language(language_code))
    except UnknownLocaleError, ValueError:
        return None


@lru_cache(maxsize=256)
def get_category_counts(language_code: str, is_ordinal: bool) -> Mapping[str, Sequence[int]]:
    """Map each category of the language to its counts. Empty for an unknown language."""
    if not (locale := _find_locale(language_code)):
        return {}
    rule = locale.ordinal_form if is_ordinal else locale.plural_form
    counts: dict[str, list[int]] = {category: [] for category in (*rule.tags, "other")}
    for count in _COUNTS:
        counts[rule(count)].append(count)
    return counts


@lru_cache(maxsize=256)
def parse_plural_rule(rule: str) -> Sequence[Sequence[int]]:
    """Return the counts of each form of a `Plural-Forms` value, or () if it is invalid."""
    if not (match := _RULE.search(rule)):
        return ()
    counts: dict[int, list[int]] = defaultdict(list)
    try:
        select_form = gettext.c2py(match["expression"].strip())
        for count in _COUNTS:
            counts[select_form(count)].append(count)
    except ValueError, ArithmeticError, SyntaxError:
        return ()
    indices = range(int(match["form_count"]))
    return [counts[index] for index in indices] if counts.keys() <= set(indices) else ()


@lru_cache(maxsize=256)
def get_usual_forms(language_code: str) -> Sequence[Sequence[int]]:
    """Return the counts of each form in gettext's usual rule for the language."""
    from babel.messages.plurals import get_plural

    locale = _find_locale(language_code)
    return parse_plural_rule(get_plural(locale).plural_forms) if locale else ()


def describe_index(index: int, form_count: int, language_code: str, rule: str) -> PluralForm:
    """Describe form `index` of `form_count`, which is 0 if the other forms are not known."""
    forms = parse_plural_rule(rule) or get_usual_forms(language_code)
    if (form_count in (0, len(forms)) or parse_plural_rule(rule)) and index < len(forms):
        return PluralForm.from_counts(forms[index]) if forms[index] else PluralForm(5, True)
    if form_count == 1:
        return PluralForm.from_category("other")
    # With an unknown rule, any form may be for a single count.
    return PluralForm(1 if index == 0 else CATEGORIES["other"], True)


def describe_category(category: str, language_code: str) -> PluralForm:
    """Describe the form of `category` in a file that has a unit for each form."""
    counts = get_category_counts(language_code, False).get(category)
    return PluralForm.from_counts(counts) if counts else PluralForm.from_category(category)


def get_exact_count(option: Option) -> int | None:
    digits = option.key.removeprefix("=")
    is_exact = digits != option.key and digits.isdecimal() and len(digits) < 10
    return int(digits) if is_exact else None


def describe_option(choice: Choice, option: Option, language_code: str, rule: str) -> PluralForm:
    """Describe one `option` of the plural `choice`. The sample count is less its offset."""
    if (exact := get_exact_count(option)) is not None:
        return PluralForm(exact - choice.offset, True)
    if choice.kind == "indexed":
        if not option.key.isdecimal():
            return PluralForm(CATEGORIES["other"], option is not choice.default)
        form_count = sum(key.isdecimal() for key in choice.keys)
        return describe_index(int(option.key), form_count, language_code, rule)
    keys = set(choice.keys)
    counts = sorted(
        count
        for category, counts in get_category_counts(language_code, choice.kind == "ordinal").items()
        if category == option.key or (option is choice.default and category not in keys)
        # The first counts of a category are enough to tell whether it is frequent.
        for count in counts[: _MIN_FREQUENT_COUNTS + len(keys)]
        if f"={count + choice.offset}" not in keys
    )
    return PluralForm.from_counts(counts) if counts else PluralForm.from_category(option.key)


def select_option(choice: Choice, count: int, language_code: str) -> Option:
    """Return the option of the plural `choice` that is shown for `count`, less its offset."""
    if exact := choice.find_option(f"={count + choice.offset}"):
        return exact
    if choice.kind == "indexed":
        forms = get_usual_forms(language_code)
        key = next((str(index) for index, counts in enumerate(forms) if count in counts), "")
    else:
        categories = get_category_counts(language_code, choice.kind == "ordinal")
        key = next((category for category, counts in categories.items() if count in counts), "")
    return choice.find_option(key) or choice.default
