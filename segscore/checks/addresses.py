"""Check that URLs and e-mail addresses are preserved."""

import re
from dataclasses import replace

from segscore.checks.literals import LiteralSpan, find_absent, highlight_differences
from segscore.checks.segment_text import SegmentText
from segscore.results import Highlight

# ASCII only: Chinese and Korean words follow an address with no space between.
_ADDRESS = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:https?|ftp)://(?:www\.)?|www\.)(?P<url>\w[\w\-.~:/?#@!$&*+,;=%]*)"
    r"|(?<![\w.+\-])(?P<email>[\w.+\-]{1,64}@[\w\-]+(?:\.[\w\-]+)*\.[a-z]{2,})",
    re.ASCII | re.IGNORECASE,
)

# RFC 2606 reserves "example" domains for documentation, and translators translate the word.
_EXAMPLE_WORDS = (
    "beispiel|exemple|ejemplo|exemplo|esempio|voorbeeld|exempel|eksempel|esimerkki|przyklad"
    "|priklad|primer|primjer|pelda|exemplu|ornek|contoh|vidu"
)
_SAMPLE_ADDRESS = re.compile(
    rf"(?:(?P<user>[^@/]+)@)?(?:[\w\-]+\.)*(?:example|(?P<translated>{_EXAMPLE_WORDS}))"
    r"(?:\.[a-z]{2,3}){1,2}(?P<path>[/?#:].*)?"
)
_SAMPLE_USER = re.compile(r"(?:your|user|first|last)?[._\-]?name|user|you|some|e?mail|john|jane")


def find_addresses(side: SegmentText) -> list[LiteralSpan]:
    if "@" not in side.text and "://" not in side.text and "www." not in side.text.lower():
        return []
    addresses = []
    for match in _ADDRESS.finditer(side.text):
        address = match["url"] or match["email"]
        stripped = address.rstrip(".,;:!?*-")
        addresses.append(
            LiteralSpan(
                match.start(),
                match.end() - len(address) + len(stripped),
                stripped.lower().rstrip("/"),
            )
        )
    return addresses


def check_addresses(
    source: SegmentText,
    source_addresses: list[LiteralSpan],
    target: SegmentText,
    target_addresses: list[LiteralSpan],
) -> list[Highlight]:
    if not source_addresses and not target_addresses:
        return []
    # "www.example.org" may become "example.org", which is not matched by `find_addresses`.
    missing = [
        old
        for old in find_absent(source_addresses, target_addresses)
        if not _contains_address(target, old.key)
    ]
    added = [
        new
        for new in find_absent(target_addresses, source_addresses)
        if not _contains_address(source, new.key)
    ]
    localised = {_strip_language_code(old.key, source) for old in missing} & {
        _strip_language_code(new.key, target) for new in added
    }
    missing = [old for old in missing if _strip_language_code(old.key, source) not in localised]
    added = [new for new in added if _strip_language_code(new.key, target) not in localised]
    for old in tuple(missing):
        if sample := next((new for new in added if _is_localized_sample(old.key, new.key)), None):
            missing.remove(old)
            added.remove(sample)
    # Translators add an address on purpose, such as their own in the credits.
    highlights = highlight_differences(
        source, missing, target, added, "major" if missing else "minor", "url", 0.7
    )
    return [
        replace(h, suggestion=source.text[h.links[0].start : h.links[0].end]) if h.links else h
        for h in highlights
    ]


def _is_localized_sample(original: str, address: str) -> bool:
    """Whether `address` localizes the sample address `original`, such as "name@example.com"."""
    old, new = _SAMPLE_ADDRESS.fullmatch(original), _SAMPLE_ADDRESS.fullmatch(address)
    if not old or not new or old["path"] != new["path"] or bool(old["user"]) != bool(new["user"]):
        return False
    return old["translated"] != new["translated"] or bool(_SAMPLE_USER.match(old["user"] or ""))


def _contains_address(side: SegmentText, address: str) -> bool:
    return bool(re.search(rf"{re.escape(address)}(?![./]?\w)", side.text, re.ASCII | re.IGNORECASE))


def _strip_language_code(address: str, side: SegmentText) -> str:
    """Remove `side`'s language from `address`, so that /en/help equals /de/help."""
    language = side.language or "[a-z]{2}"
    return re.sub(rf"^{language}\.|[/.=]{language}(?:[-_][a-z]{{2}})?(?![a-z0-9])", "", address)
