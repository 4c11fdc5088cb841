"""Parsing, rounding and apportioning of decimal amounts.

Hours are rounded to hundredths, and a price to its currency's minor unit.
"""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from babel.numbers import get_currency_precision, is_currency

from segscore.errors import InputError

HUNDREDTH = Decimal("0.01")


def parse_rate(rate: Decimal | int | str) -> Decimal:
    if isinstance(rate, Decimal) and rate.is_finite() and 0 <= rate < 10**9:
        return rate
    text = str(rate).strip()
    # "4,500" and "4.500" are each thousands in one country and a fraction in another.
    if not re.fullmatch(r"[0-9]{1,9}([.,]([0-9]{1,2}|[0-9]{4}))?", text):
        raise InputError(
            "the rate must be an amount for one hour with no thousands separator, "
            f"such as 45 or 42.50, not {text[:40]!r}"
        )
    return Decimal(text.replace(",", "."))


def parse_currency(currency: str) -> str:
    code = currency.strip().upper()
    if code and not is_currency(code):
        raise InputError(f"{currency} is not an ISO 4217 currency code, such as EUR, USD or JPY")
    return code


def get_minor_unit(currency: str) -> Decimal:
    return Decimal(1).scaleb(-get_currency_precision(currency))


def round_to_unit(amount: Decimal | float, unit: Decimal, rounding: str = ROUND_HALF_UP) -> Decimal:
    return Decimal(amount).quantize(unit, rounding)


def apportion(total: Decimal, weights: Sequence[float], unit: Decimal) -> list[Decimal]:
    """Split `total` into multiples of `unit` by `weights`, with the largest remainder method."""
    units, weight_sum = int(total / unit), sum(map(Decimal, weights)) or 1
    exact = [units * Decimal(weight) / weight_sum for weight in weights]
    parts = list(map(int, exact))
    for i in sorted(range(len(parts)), key=lambda i: parts[i] - exact[i])[: units - sum(parts)]:
        parts[i] += 1
    return [part * unit for part in parts]
