"""Compare a Chinese discount, which states the share to pay, with a percentage: 八折 is 20% off."""

import re
from dataclasses import replace
from decimal import Decimal

from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.results import Highlight, Range

_DISCOUNT = re.compile(
    r"(?<![\d.十第波])(?:([1-9一二三四五六七八九])[.点點]?([0-9一二三四五六七八九])?) ?折"
    r"(?![叠疊线線页頁算合伞傘])|半[价價]"
)
_HAN_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
_PERCENTAGE = re.compile(
    r"(?<![\d.,])(?P<number>\d{1,2})\s?(?:[%％]|(?i:per ?cent|prozent)\b)(?P<share> of\b)?"
)


def _parse_paid_percentage(discount: re.Match[str]) -> Decimal:
    digits = f"{discount[1]}{discount[2] or 0}" if discount[1] else "50"
    return Decimal(digits.translate(_HAN_DIGITS))


def _is_equivalent(discount: re.Match[str], percentage: re.Match[str]) -> bool:
    paid, number = _parse_paid_percentage(discount), int(percentage["number"])
    return number == 100 - paid or (number == paid and bool(percentage["share"]))


def check_discounts(
    source: SegmentText, target: SegmentText
) -> tuple[list[Highlight], SegmentText, SegmentText]:
    """Return the highlights, and `source` and `target` with the compared discounts masked."""
    if not any(mark in source.text or mark in target.text for mark in "折半"):
        return [], source, target
    is_target_chinese = bool(_DISCOUNT.search(target.text))
    chinese, other = (target, source) if is_target_chinese else (source, target)
    discounts = list(_DISCOUNT.finditer(chinese.text))[:MAX_FINDINGS]
    if not discounts or _DISCOUNT.search(other.text):
        return [], source, target
    # A percentage that both sides have is not the discount.
    copied = {match["number"] for match in _PERCENTAGE.finditer(chinese.text)}
    percentages = [m for m in _PERCENTAGE.finditer(other.text) if m["number"] not in copied]
    pairs, unmatched, highlights = [], [], []
    for discount in discounts:
        if percentage := next((p for p in percentages if _is_equivalent(discount, p)), None):
            percentages.remove(percentage)
            pairs.append((discount, percentage))
        else:
            unmatched.append(discount)
    if len(unmatched) == len(percentages) == 1:
        pairs.append((unmatched[0], percentages[0]))
        highlights.append(_create_highlight(*pairs[-1], target, is_target_chinese))
    chinese = chinese.mask_spans([Range(*discount.span()) for discount, _ in pairs])
    other = other.mask_spans([Range(*percentage.span()) for _, percentage in pairs])
    return (highlights, other, chinese) if is_target_chinese else (highlights, chinese, other)


def _create_highlight(
    discount: re.Match[str],
    percentage: re.Match[str],
    target: SegmentText,
    is_target_chinese: bool,
) -> Highlight:
    reduction = 100 - _parse_paid_percentage(discount)
    spans = Range(*discount.span()), Range(*percentage.span("number"))
    span, link = spans if is_target_chinese else spans[::-1]
    message = f"“{discount[0]}” is {reduction}% off, not {percentage['number']}%."
    suggestion = f"{Decimal(100 - int(percentage['number'])) / 10}折"
    highlight = target.create_highlight(span, "critical", "number", 0.8, message, link)
    if percentage["share"]:
        return highlight
    return replace(highlight, suggestion=suggestion if is_target_chinese else str(reduction))
