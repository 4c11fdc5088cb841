"""False alarms, detection of injected errors, and cost of the quantity and address checks.

    python benchmarks/quantities.py PO_DIRECTORY [--split dev] [--list]

PO_DIRECTORY has a directory of PO files for each language. NTREX is read from $SEGSCORE_SHARED
(default ../shared). `--list` prints each flagged translation and each missed error.

For twelve rare kinds of error, a quantity with CLDR's symbols is appended to both sides, which is
easier to check than free wording.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from random import Random

import regex
from babel.numbers import format_decimal
from babel.units import format_unit
from checks import MAIN_LANGUAGES, read_news, read_software_strings

from segscore.checks import run_checks
from segscore.checks.addresses import check_addresses, find_addresses
from segscore.checks.locales import find_locale
from segscore.checks.quantities.check import check_quantities
from segscore.checks.segment_text import SegmentText
from segscore.results import Highlight
from segscore.segments import Segment

INJECTED_ERROR_COUNT = 300
_NUMBER = r"(?<![\w.,\-%$])\d+(?![.,]?\d)"
# Not the 億 of "1億4200万", without which the value is the same.
_MULTIPLIER = (
    r"(?<=\d)\s?(?:mil+i[oóaj]|milj|milh|milyon|млн|милли|мільй|juta)\w*"
    r"|(?<=\d)[万億亿억](?! ?\d)"
)
# Kind: pattern that the source must match, pattern to replace in the target, and replacement.
REPLACEMENTS: dict[str, tuple[str, str, Callable[[str], str]]] = {
    "digit changed": ("", _NUMBER, lambda n: n[:-1] + str((int(n[-1]) + 3) % 10)),
    "number times ten": ("", r"(?=[1-9])" + _NUMBER, lambda n: n + "0"),
    "multiplier lost": (r"\d ?(?:[mb]illion)", _MULTIPLIER, lambda _: ""),
    "currency changed": (r"[$£]\d", r"[$£]|USD|GBP", lambda _: "€"),
    "% as ‰": (r"\d(?:%| per ?cent)", r"(?<=(?<![%\d])\d+\s?)%", lambda _: "‰"),
}
# Kind: source, correct target and wrong target. {n}, {m} and {x} are numbers in the local format,
# {copied} is {x} in the English format, and a name such as {mass-milligram} is CLDR's unit symbol.
INSERTIONS = {
    "comparator reversed": ("< {n} ml", "< {n} {volume-milliliter}", "> {n} {volume-milliliter}"),
    "denominator lost": (
        "{n} mg/kg",
        "{n} {mass-milligram}/{mass-kilogram}",
        "{n} {mass-milligram}",
    ),
    "denominator changed": (
        "{n} ml/h",
        "{n} {volume-milliliter}/{duration-hour}",
        "{n} {volume-milliliter}/{duration-minute}",
    ),
    "prefix changed": ("{n} mW", "{n} {power-milliwatt}", "{n} {power-megawatt}"),
    "unit changed": ("{n} psi", "{n} psi", "{n} {pressure-bar}"),
    "currency code changed": ("CHF {x}", "{x} CHF", "{x} EUR"),
    "DC as AC": ("{n} V DC", "{n} {electric-volt} DC", "{n} {electric-volt} AC"),
    "± lost": ("±{n} mm", "±{n} {length-millimeter}", "{n} {length-millimeter}"),
    "fraction changed": ("{m}¼", "{m}¼", "{m}¾"),
    "separator copied": ("{x} kg", "{x} {mass-kilogram}", "{copied} {mass-kilogram}"),
    "numbers exchanged": (
        "{n} mg, {m} ml",
        "{n} {mass-milligram}, {m} {volume-milliliter}",
        "{m} {mass-milligram}, {n} {volume-milliliter}",
    ),
    "identifier changed": ("KX-{m}0B", "KX-{m}0B", "KX-{m}0D"),
}


def find_major_highlights(segment: Segment) -> list[Highlight]:
    highlights = run_checks(segment)
    return [h for h in highlights if h.category in ("number", "url") and h.severity != "minor"]


def report_false_alarms(name: str, segments: Sequence[Segment], is_listed: bool) -> None:
    # Only a segment with a digit or an address can be flagged.
    pattern = regex.compile(r"[\d\p{No}@]|://|www\.")
    candidates = (s for s in segments if pattern.search(s.source + s.target))
    flagged = [(s, highlights) for s in candidates if (highlights := find_major_highlights(s))]
    print(f"  {name}: {len(flagged)} of {len(segments):,}, {len(flagged) / len(segments):.3%}")
    for segment, highlights in flagged if is_listed else ():
        print(f"    {highlights[0].message}\t{segment.source!r}\t{segment.target!r}")


def iter_replacements(kind: str, segments: Sequence[Segment]) -> Iterator[tuple[Segment, Segment]]:
    """Yield segments, each with a copy in whose target one match is replaced."""
    source_pattern, pattern, change = REPLACEMENTS[kind]
    for segment in segments:
        match = regex.search(pattern, segment.target)
        if match and regex.search(source_pattern or rf"\b{match[0]}\b", segment.source):
            before, after = segment.target[: match.start()], segment.target[match.end() :]
            yield segment, replace(segment, target=before + change(match[0]) + after)


def fill_template(template: str, language: str, numbers: dict[str, Decimal]) -> str:
    locale = find_locale(language)

    def format_field(match: regex.Match[str]) -> str:
        if match[1] == "copied":
            return format_decimal(numbers["x"], locale="en")
        if match[1] in numbers:
            return format_decimal(numbers[match[1]], locale=locale)
        return format_unit(5, match[1], "short", locale=locale).replace("5", "").strip()

    return regex.sub(r"\{([\w-]+)\}", format_field, template)


def iter_insertions(kind: str, segments: Sequence[Segment]) -> Iterator[tuple[Segment, Segment]]:
    """Yield segments with a quantity appended, correct in one copy and wrong in the other."""
    rng = Random(0)
    for segment in segments:
        numbers = {
            "n": Decimal(rng.randint(130, 999)) / rng.choice((1, 10)),
            "m": Decimal(rng.randint(2, 12)),
            "x": Decimal(rng.randint(1001, 99_999)),
        }
        source, correct, wrong = (
            fill_template(template, language, numbers)
            for template, language in zip(
                INSERTIONS[kind], ("en", segment.target_lang, segment.target_lang), strict=True
            )
        )
        if correct != wrong:
            extended = replace(segment, source=f"{segment.source} ({source})")
            yield (
                replace(extended, target=f"{segment.target} ({correct})"),
                replace(extended, target=f"{segment.target} ({wrong})"),
            )


def report_detection(kind: str, pairs: Iterator[tuple[Segment, Segment]], is_listed: bool) -> None:
    """An error is detected only if its correct counterpart passes."""
    sample = list(islice(pairs, INJECTED_ERROR_COUNT))
    missed = [
        wrong
        for correct, wrong in sample
        if find_major_highlights(correct) or not find_major_highlights(wrong)
    ]
    print(f"  {kind}: {1 - len(missed) / max(1, len(sample)):.1%} of {len(sample)}")
    for segment in missed if is_listed else ():
        print(f"    {segment.source!r}\t{segment.target!r}")


def report_cpu_time(name: str, segments: Sequence[Segment]) -> None:
    """The segments have been checked before, so the languages' vocabularies are loaded."""
    start = time.process_time()
    for segment in segments:
        source = SegmentText("source", segment.source, segment.source_lang)
        target = SegmentText("target", segment.target, segment.target_lang)
        check_addresses(source, find_addresses(source), target, find_addresses(target))
        check_quantities(source, target)
    print(f"  {name}: {(time.process_time() - start) / len(segments) * 1000:.3f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("po_directory", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--list", action="store_true")
    arguments = parser.parse_args()
    by_name = read_news(arguments.split)
    news = list(chain.from_iterable(by_name[name] for name in MAIN_LANGUAGES))
    corpora = {"news": news, "software": read_software_strings(arguments.po_directory)}

    print("Human translations with a major or critical highlight")
    for name, segments in corpora.items():
        report_false_alarms(name, segments, arguments.list)
    print("CPU time per segment")
    for name, segments in corpora.items():
        report_cpu_time(name, segments)
    print("Injected errors detected")
    rng = Random(0)
    mixed = news + rng.sample(corpora["software"], min(len(news), len(corpora["software"])))
    rng.shuffle(mixed)
    for kind in REPLACEMENTS:
        report_detection(kind, iter_replacements(kind, mixed), arguments.list)
    for kind in INSERTIONS:
        report_detection(kind, iter_insertions(kind, mixed), arguments.list)


if __name__ == "__main__":
    main()
