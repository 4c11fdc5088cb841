"""Recognize the name or symbol of a unit or currency in a language."""

import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex
from babel import Locale

from segscore.checks.locales import find_locale, parse_language
from segscore.checks.quantities.currencies import (
    CENT,
    iter_currency_names,
    list_currencies,
    list_currency_signs,
)
from segscore.checks.quantities.folding import find_unfolded_length
from segscore.checks.quantities.phrases import PER_WORDS, RATE_SYMBOLS, UNIT_NAMES
from segscore.checks.quantities.units import PREFIXED_UNITS, SI_PREFIXES, UNITS, Unit
from segscore.checks.segment_text import UNSPACED_SCRIPTS, fold_text

MAX_NAME_LENGTH = 40
_UNSPACED = regex.compile(rf"[{UNSPACED_SCRIPTS}\p{{Hangul}}]")
_ENDING = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}\p{{Hangul}}]]*", regex.V1)
_WORD_CHARACTER = regex.compile(r"\w")
_MAX_ENDING_LENGTH = 2
# Longer names are words: their case is not significant, and they may be inflected.
_MAX_SYMBOL_LENGTH = 3
# CLDR abbreviates units to these letters, which are more often words.
_WORD_LETTERS = frozenset("aeioyийم")
# Any other single character is ambiguous.
_RELIABLE_CHARACTERS = frozenset("glLmhAVWΩгмлчАВ%‰٪")
# Names that are often something else. They conflict only with a unit of their own dimension.
_AMBIGUOUS_NAMES = frozenset({
    "in", "mi", "ha", "um", "us", "ng", "val", "die", "gr", "pc", "Ft", "Fr", "PS", "CV", "об",
    "second", *"分日安兆度도",
})  # fmt: skip
_INTERNATIONAL_SYMBOLS = frozenset(
    unicodedata.normalize("NFKC", symbol) for unit in UNITS.values() for symbol in unit.symbols
)
_AMBIGUOUS_DIMENSIONS = ("tablet", "occurrence", "angle", "revolution", "typography")

# A unit, and the denominator that its name implies, as in "mph".
_Meaning = tuple[Unit, Unit | None]


@dataclass(frozen=True, slots=True)
class UnitMatch:
    start: int
    end: int
    # Every unit that the name may denote.
    units: frozenset[Unit]
    is_symbol: bool = True
    # False if the name may be an ordinary word, such as "in".
    is_reliable: bool = True
    implied_denominators: frozenset[Unit] = frozenset()


class UnitLexicon:
    """The unit and currency names of the language `code`, and the international symbols."""

    def __init__(self, code: str) -> None:
        self.language = parse_language(code)
        # Folded name -> exact spelling, or "" for a word in any case -> meanings.
        self._meanings: dict[str, dict[str, set[_Meaning]]] = defaultdict(lambda: defaultdict(set))
        self._names_by_unit: dict[Unit, set[str]] = defaultdict(set)
        for unit in (*UNITS.values(), CENT):
            for symbol in unit.symbols:
                self._add_name(symbol, unit, is_symbol=True)
        for symbol, (numerator, denominator) in RATE_SYMBOLS.items():
            self._add_name(symbol, UNITS[numerator], UNITS[denominator], is_symbol=True)
        for sign, currencies in list_currency_signs().items():
            for currency in currencies:
                self._add_name(sign, currency, is_symbol=True)
        locale = find_locale(code) or Locale("en")
        for name, unit in (*_iter_cldr_names(locale), *iter_currency_names(locale)):
            if name.rstrip(".") not in _WORD_LETTERS:
                self._add_name(name, unit)
        for language in ("", locale.language):
            for unit_name, names in UNIT_NAMES.get(language, {}).items():
                for name in names.split("|"):
                    self._add_name(name, UNITS[unit_name])
        for name in list_cldr_names(locale, UNITS["pound"], "long"):
            self._add_name(name, list_currencies()["GBP"])
        self._add_name("cent", CENT)
        self._add_degree_scales()
        self._name_lengths: dict[str, list[int]] = defaultdict(list)
        for first, length in sorted({(n[0], len(n)) for n in self._meanings}, reverse=True):
            self._name_lengths[first].append(length)
        per_words = "|".join(_list_per_words(locale))
        self.per_word = regex.compile(rf" ?(?:{per_words})(?: |(?<=['\p{{Han}}]))")

    def _add_name(
        self, name: str, unit: Unit, denominator: Unit | None = None, *, is_symbol: bool = False
    ) -> None:
        name = unicodedata.normalize("NFKC", name).strip(" \u200e\u200f")
        # Without its full stop, a Thai abbreviation is the start of many words.
        name = name if _UNSPACED.match(name) else name.rstrip(".")
        if folded := fold_text(name):
            has_inner_capital = name[1:5] != name[1:5].lower() and len(name) <= 6
            is_word = len(name) > _MAX_SYMBOL_LENGTH and not (is_symbol or has_inner_capital)
            self._meanings[folded]["" if is_word else name].add((unit, denominator))
            self._names_by_unit[unit].add(folded)

    def _add_degree_scales(self) -> None:
        """Let "degrees" denote any scale, and "Celsius" stand alone."""
        for name in tuple(self._names_by_unit[UNITS["degree"]]):
            for meanings in self._meanings[name].values():
                meanings.update((UNITS[scale], None) for scale in ("celsius", "fahrenheit"))
        for scale in ("celsius", "fahrenheit"):
            self._add_name(scale, UNITS[scale])

    def match_unit(self, text: str, start: int) -> UnitMatch | None:
        """Return the longest unit name at offset `start` of `text`."""
        window = text[start : start + MAX_NAME_LENGTH]
        folded = fold_text(window)
        for length in self._name_lengths.get(folded[:1], ()):
            name = folded[:length]
            if len(name) < length or (spellings := self._meanings.get(name)) is None:
                continue
            ending = self._match_ending(name, folded)
            if ending is None:
                continue
            end = find_unfolded_length(window, folded, length + len(ending))
            spelling = unicodedata.normalize("NFKC", window[:end])
            if meanings := _select_meanings(spellings, spelling, ending):
                return _build_match(start, start + end, meanings, spelling, spellings)
        return None

    def _match_ending(self, name: str, folded: str) -> str | None:
        """Return the inflection after `name` in `folded`, or None if the word is another one."""
        if not _WORD_CHARACTER.match(name[-1]) or _UNSPACED.match(name[-1]):
            return ""
        match = _ENDING.match(folded, len(name))
        ending = match[0] if match else ""
        if not ending:
            # Not the "l" of "l'air".
            return None if len(name) == 1 and folded[1:2] == "'" else ""
        if len(name) <= _MAX_SYMBOL_LENGTH or len(ending) > _MAX_ENDING_LENGTH:
            return None
        return ending if self.language != "en" or ending == "s" else None

    def has_unit_name(self, folded_text: str, unit: Unit, *, words_only: bool = False) -> bool:
        """Whether `folded_text` contains a name of `unit`, in any inflection."""
        for name in self._names_by_unit[unit]:
            if len(name) > _MAX_SYMBOL_LENGTH or _UNSPACED.match(name):
                root = name[: max(4, len(name) - 1)]
                # Other languages form compounds, but there is no ounce in "announce".
                if root in folded_text and (
                    self.language != "en" or regex.search(rf"\b{regex.escape(root)}", folded_text)
                ):
                    return True
            elif name in folded_text and not (words_only and len(name) < _MAX_SYMBOL_LENGTH):
                pattern = rf"(?<![a-zа-я']){regex.escape(name)}(?![a-zа-я'])"
                if regex.search(pattern, folded_text):
                    return True
        return False


def _select_meanings(
    spellings: dict[str, set[_Meaning]], spelling: str, ending: str
) -> set[_Meaning]:
    """Prefer the exact `spelling`, which distinguishes mW from MW, to other capitalizations."""
    words = spellings.get("", set())
    if spelling in spellings:
        return spellings[spelling] | words
    # "of" is not "ºF", which NFKC writes as "oF".
    if (len(spelling) == 1 and spelling.isalpha()) or spelling == "of":
        return set()
    return words | {
        meaning
        for known, meanings in spellings.items()
        for meaning in meanings
        # In lower case, currency codes such as ALL and TRY are words.
        if not (meaning[0].name == known and known not in ("USD", "EUR", "GBP", "CHF"))
        and not (ending and known.isascii())
    }


def _build_match(
    start: int, end: int, meanings: set[_Meaning], spelling: str, known_spellings: Container[str]
) -> UnitMatch:
    units = frozenset(unit for unit, _ in meanings)
    is_symbol = "" not in known_spellings
    # "ma" and "на" are more often words than mA and нА.
    is_ambiguous = spelling in _AMBIGUOUS_NAMES or (is_symbol and spelling not in known_spellings)
    if len(spelling) == 1 and spelling < "\u3000" and unicodedata.category(spelling) != "Sc":
        is_ambiguous = spelling not in _RELIABLE_CHARACTERS
    is_reliable = not is_ambiguous and not any(
        unit.dimension in _AMBIGUOUS_DIMENSIONS or (unit.dimension == "currency" and not is_symbol)
        for unit in units
    )
    has_denominator = all(denominator for _, denominator in meanings)
    denominators = frozenset(unit for _, unit in meanings if unit and has_denominator)
    return UnitMatch(start, end, units, is_symbol, is_reliable, denominators)


def is_international_symbol(text: str) -> bool:
    return unicodedata.normalize("NFKC", text) in _INTERNATIONAL_SYMBOLS


def list_cldr_names(locale: Locale, unit: Unit, width: str, plural_form: str = "") -> list[str]:
    """Return the "long" or "short" names of `unit` in `locale`, that of `plural_form` first."""
    patterns = locale._data["unit_patterns"].get(_map_cldr_keys().get(unit.name), {}).get(width, {})
    names = [
        pattern.replace("{0}", "").strip()
        for form, pattern in sorted(patterns.items(), key=lambda item: item[0] != plural_form)
        if form != "per" and pattern.startswith("{0}")
    ]
    if names or unit.name not in PREFIXED_UNITS:
        return list(dict.fromkeys(names))
    base_name, prefix = PREFIXED_UNITS[unit.name]
    prefix_patterns = locale._data["compound_unit_patterns"].get(f"10p{SI_PREFIXES[prefix][1]}", {})
    pattern = prefix_patterns.get(width, {}).get("prefix")
    base_names = list_cldr_names(locale, UNITS[base_name], width, plural_form) if pattern else []
    return [pattern.format(name.lower() if width == "long" else name) for name in base_names]


@lru_cache(maxsize=1)
def _map_cldr_keys() -> dict[str, str]:
    """Map "gram" to "mass-gram". Babel has no public accessor for a locale's unit patterns."""
    return {key.partition("-")[2]: key for key in Locale("en")._data["unit_patterns"]}


def _iter_cldr_names(locale: Locale) -> Iterator[tuple[str, Unit]]:
    for unit in UNITS.values():
        for width in ("long", "short"):
            for name in list_cldr_names(locale, unit, width):
                # "1st" is not a weight, and "12 pt" is not a volume.
                if name not in ("st", "pt", "ac"):
                    yield name, unit


def _list_per_words(locale: Locale) -> list[str]:
    pattern = locale._data["compound_unit_patterns"]["per"]["long"]["compound"]
    infix = fold_text(pattern.partition("{0}")[2].partition("{1}")[0]).strip(" /")
    return list(filter(None, ["per", regex.escape(infix), PER_WORDS.get(locale.language, "")]))


@lru_cache(maxsize=64)
def load_unit_lexicon(code: str) -> UnitLexicon:
    return UnitLexicon(code)
