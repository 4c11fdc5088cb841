"""The codes, signs and names of currencies, from CLDR."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import regex
from babel import Locale
from babel.core import get_global

from segscore.checks.quantities.units import Unit
from segscore.checks.segment_text import fold_text

CENT = Unit("cent", "currency", 0.01, ("¢",))
# Signs and abbreviations that CLDR's English data lacks, or that several currencies share.
_SHARED_SIGNS = {
    "£": "GBP EGP GIP FKP LBP SYP", "¥": "JPY CNY", "₽": "RUB", "₺": "TRY", "₴": "UAH", "฿": "THB",
    "₦": "NGN", "₸": "KZT", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "kr": "SEK NOK DKK ISK",
    "Fr": "CHF", "SFr": "CHF", "TL": "TRY", "RMB": "CNY", "Rs": "INR PKR LKR NPR", "US$": "USD",
    "$US": "USD", "$ US": "USD", "C$": "CAD", "$ CA": "CAD", "AU$": "AUD", "S$": "SGD",
    "руб": "RUB BYN", "грн": "UAH", "долл": "USD", "元": "CNY TWD USD", "円": "JPY", "원": "KRW",
    "ドル": "USD CAD AUD", "달러": "USD CAD AUD", "镑": "GBP",
    "鎊": "GBP", "美金": "USD", "法郎": "CHF", "克朗": "SEK NOK DKK CZK", "卢布": "RUB",
}  # fmt: skip
_WORD = regex.compile(r"[\p{L}\p{M}]{3,}")


@cache
def list_currencies() -> dict[str, Unit]:
    """Return the currencies that are legal tender in some territory, by ISO 4217 code."""
    return {
        code: Unit(code, "currency", 1, (code,))
        for history in get_global("territory_currencies").values()
        for code, _, end_date, is_tender in history
        if is_tender and end_date is None
    }


@cache
def list_currency_signs() -> dict[str, set[Unit]]:
    """Map each language-independent sign or code to the currencies that it may denote."""
    english, currencies = Locale("en"), list_currencies()
    signs: dict[str, set[Unit]] = defaultdict(set)
    for code, unit in currencies.items():
        signs[code].add(unit)
        signs[english.currency_symbols.get(code, code)].add(unit)
        if english.currencies.get(code, "").endswith(("Dollar", "Peso", "Real")):
            signs["$"].add(unit)
    for sign, codes in _SHARED_SIGNS.items():
        signs[sign].update(currencies[code] for code in codes.split())
    return dict(signs)


def iter_currency_names(locale: Locale) -> Iterator[tuple[str, Unit]]:
    """Yield each currency's names in `locale`, and their head nouns: "Swiss francs", "francs"."""
    plurals = locale._data["currency_names_plural"]
    canadian, australian = (_WORD.findall(locale.currencies.get(c, "")) for c in ("CAD", "AUD"))
    head_index = 0 if canadian[:1] == australian[:1] else -1
    for code, unit in list_currencies().items():
        for name in {locale.currencies.get(code, ""), *plurals.get(code, {}).values()}:
            yield name, unit
            if words := _WORD.findall(fold_text(name)):
                yield words[head_index], unit
                if code == "USD":
                    # This name often has its own word order: "доллар США", "US-Dollar".
                    yield from ((word, unit) for word in words if word[:2] in ("do", "до"))
