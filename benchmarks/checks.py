"""False alarms, detection of injected errors, and cost of all the exact checks.

    python benchmarks/checks.py PO_DIRECTORY [--dictionaries DIRECTORY] [--split dev] [--list N]

PO_DIRECTORY has a directory of PO files for each language. NTREX is read from $SEGSCORE_SHARED
(default ../shared). Spelling is measured apart, with the Hunspell files in `--dictionaries`.

`--fraction` reads the first part of each file. The rules were developed on the dev split, except
one exemption for a Hebrew abbreviation mark. An injected error is caught by a finding of any
severity. An injection that changes no value or word, or only the region, is not counted.
"""

import argparse
import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from random import Random

from babel import Locale
from check_corruptions import CORRUPTIONS

from segscore import Scorer
from segscore.checks import run_checks
from segscore.checks.consistency import ConsistencyChecker
from segscore.checks.dictionaries import ENVIRONMENT_VARIABLE, load_dictionaries
from segscore.checks.glossary import Glossary, Term
from segscore.checks.segment_text import SegmentText
from segscore.documents import Document
from segscore.results import Result
from segscore.scoring.postprocessing.scores import build_unscored_result
from segscore.scoring.preprocessing.normalization import NormalizedSegment
from segscore.segments import Segment
from segscore_models.data.example import Split
from segscore_models.data.parallel import read_ntrex

SHARED_DIRECTORY = Path(os.environ.get("SEGSCORE_SHARED", "../shared"))
MAIN_LANGUAGES = (
    *("arb", "ces", "deu", "fin", "fra", "heb", "hin", "ind", "ita", "jpn"),
    *("kor", "nld", "pol", "por-BR", "rus", "spa", "tha", "tur", "ukr", "zho-CN"),
)
MAX_INJECTED_ERRORS, MIN_INJECTED_ERRORS = 500, 20
TIMED_SEGMENTS, SPELLING_SEGMENTS = 300, 10_000


def read_news(split: Split) -> dict[str, list[Segment]]:
    return {
        name: [
            Segment(*pair, "en", name if "-" in name else text.language, file=name)
            for pair in zip(text.english, text.lines, strict=True)
        ]
        for name, text in read_ntrex(SHARED_DIRECTORY / "data", split).items()
    }


def read_software_strings(directory: Path) -> list[Segment]:
    return [
        segment
        for path in sorted(directory.glob("*/*.po"))
        for segment in Document(path, "", "en", path.parent.name).segments()
        if segment.target.strip() and segment.state != "draft"
    ]


def sample_files(segments: Iterable[Segment], fraction: float) -> list[Segment]:
    """Return the first `fraction` of each file, so that consistency is still checked."""
    files = (list(group) for _, group in groupby(segments, key=lambda segment: segment.file))
    return [segment for file in files for segment in file[: round(fraction * len(file))]]


def check_segments(segments: Iterable[Segment]) -> Iterator[Result]:
    """Run the checks as the engine does, without the network."""
    for segment in map(NormalizedSegment, segments):
        result = build_unscored_result(segment.segment, "")
        yield segment.restore_result(replace(result, highlights=tuple(run_checks(segment.segment))))


def report_false_alarms(name: str, segments: Sequence[Segment], listed_count: int = 0) -> None:
    """Each file counts as a job. "minor" counts the segments that have any minor finding."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    flagged = defaultdict(list)
    for _, file_segments in groupby(segments, key=lambda segment: segment.file):
        for result in ConsistencyChecker().score_segments(file_segments, check_segments):
            severities = {"minor" if h.severity == "minor" else "major" for h in result.highlights}
            counts[result.target_lang].update({"all", *severities})
            for key, h in {
                (h.severity == "minor", h.category): h for h in result.highlights
            }.items():
                flagged[key].append((result, h))
    total = sum(counts.values(), Counter[str]())
    major, minor = (total[key] / len(segments) for key in ("major", "minor"))
    print(f"  {name}, {len(segments):,}: major or critical {major:.2%}, minor {minor:.2%}")
    for is_minor, severity in enumerate(("major", "minor")):
        rates = sorted(((c[severity] / c["all"], code) for code, c in counts.items()), reverse=True)
        sizes = sorted((len(items), key[1]) for key, items in flagged.items() if key[0] == is_minor)
        print(f"    {severity}:", ", ".join(f"{c} {n / len(segments):.2%}" for n, c in sizes[::-1]))
        print("      highest:", ", ".join(f"{code} {rate:.2%}" for rate, code in rates[:4]))
    for key in sorted(flagged):
        for result, h in Random(0).sample(flagged[key], min(listed_count, len(flagged[key]))):
            text = getattr(result, h.side)[h.start : h.end]
            print(f"    {h.severity} {h.category} {text[:30]!r}: {h.message}")
            print(f"      {result.target_lang} {result.source[:120]!r} {result.target[:120]!r}")


def count_findings(segment: Segment, category: str) -> Counter[str]:
    (result,) = check_segments([segment])
    return Counter(
        h.message for h in result.highlights if h.category == category or h.severity != "minor"
    )


def report_detection_rates(
    name: str, segments: Sequence[Segment], errors: Iterable[str], listed_count: int
) -> None:
    """An error is caught by a new finding that has its category, or is major or critical."""
    segments = [segment for segment in segments if not segment.target_codes]
    by_source = defaultdict(list)
    for segment in segments:
        by_source[segment.source].append(segment)
    for error in errors:
        (category, corrupt), rng = CORRUPTIONS[error], Random(0)
        injected_count, missed = 0, []
        for segment in rng.sample(segments, len(segments)):
            others = [s for s in by_source[segment.source] if s.target_lang != segment.target_lang]
            corrupted = corrupt(segment, rng.choice(others or [segment]), rng)
            if not corrupted or corrupted == segment or not corrupted.target.strip():
                continue
            if not count_findings(corrupted, category) - count_findings(segment, category):
                missed.append(corrupted)
            if (injected_count := injected_count + 1) == MAX_INJECTED_ERRORS:
                break
        if injected_count >= MIN_INJECTED_ERRORS:
            rate = 1 - len(missed) / injected_count
            print(f"  {name}, {error}: {rate:.1%} of {injected_count}")
            for segment in missed[:listed_count] if rate < 0.96 else ():
                print(
                    f"      {segment.target_lang} {segment.source[-80:]!r} {segment.target[-80:]!r}"
                )


def iter_country_terms(languages: set[str]) -> Iterator[Term]:
    """Yield a real glossary for `languages`: CLDR's names of the countries."""
    for language in sorted(languages):
        names = Locale.parse(language, sep="-").territories
        for code, english in Locale("en").territories.items():
            if code.isalpha() and code in names:
                yield Term(english, names[code], "en", language)


def report_terminology(segments: Sequence[Segment], glossary: Glossary) -> None:
    def is_flagged(segment: Segment) -> bool:
        return any(h.category == "terminology" for h in run_checks(segment, glossary))

    with_term, swapped = [], []
    for index, segment in enumerate(segments):
        source = SegmentText("source", segment.source, "en")
        if any(glossary.index.find_matches(source, segment.target_lang.partition("-")[0])):
            with_term.append(segment)
            # A distant sentence's translation simulates one that does not use the term.
            if (distant := segments[index - 300]).target_lang == segment.target_lang:
                swapped.append(replace(segment, target=distant.target))
    for name, group in (("as translated", with_term), ("term absent", swapped)):
        print(f"  {name}: {sum(map(is_flagged, group)) / len(group):.1%} of {len(group):,}")


def measure_check_time(segments: Sequence[Segment], glossary: Glossary | None = None) -> float:
    """Return the CPU milliseconds for a segment, after the language data is loaded."""
    for segment in {segment.target_lang: segment for segment in segments}.values():
        run_checks(segment, glossary)
    start = time.process_time()
    for segment in segments:
        run_checks(segment, glossary)
    return (time.process_time() - start) / len(segments) * 1000


def report_cost(corpora: dict[str, list[Segment]], countries: list[Term]) -> None:
    with Scorer("labse-qe", device="cpu", threads=1) as scorer:
        for name, segments in corpora.items():
            sample = Random(0).sample(segments, 2 * TIMED_SEGMENTS)
            scorer.score(sample[TIMED_SEGMENTS:])
            start = time.process_time()
            scorer.score(sample[:TIMED_SEGMENTS])
            total = (time.process_time() - start) / TIMED_SEGMENTS * 1000
            checks = measure_check_time(sample[:TIMED_SEGMENTS])
            model = total - checks
            print(f"  {name}: {checks:.2f} ms, {checks / model:.1%} of the model's {model:.1f} ms")
    german = [segment for segment in corpora["news"] if segment.target_lang == "de"]
    words = sorted({word for s in german for word in re.findall(r"[a-z]{4,}", s.source)})
    rng = Random(0)
    phrases = [Term(" ".join(rng.sample(words, 2)), "x") for _ in range(50_000 - len(countries))]
    milliseconds = measure_check_time(corpora["news"][::20], Glossary(countries + phrases))
    print(f"  news with 50,000 terms: {milliseconds:.2f} ms")
    source, target = (
        " ".join(getattr(s, side) for s in german * 3) for side in ("source", "target")
    )
    for size in (10_000, 100_000):
        milliseconds = measure_check_time([Segment(source[:size], target[:size], "en", "de")])
        print(f"  {size:,} characters: {milliseconds:.0f} ms")


def main() -> None:
    parts = ("alarms", "detection", "spelling", "terminology", "cost")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("po_directory", type=Path)
    parser.add_argument("--dictionaries", default="", help="a directory of Hunspell files")
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="of NTREX")
    parser.add_argument("--list", type=int, default=0, help="examples to print of each kind")
    parser.add_argument("--fraction", type=float, default=1, help="of each file, for alarms")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    os.environ[ENVIRONMENT_VARIABLE] = ""

    by_name = read_news(arguments.split)
    news = list(chain.from_iterable(by_name.pop(name) for name in MAIN_LANGUAGES))
    corpora = {"news": news, "software": read_software_strings(arguments.po_directory)}
    languages = {segment.target_lang.replace("por", "pt").replace("zho", "zh") for segment in news}
    countries = list(iter_country_terms(languages))
    if "alarms" in arguments.parts:
        print("Human translations flagged")
        reversed_news = [
            Segment(s.target, s.source, s.target_lang, "en", file=s.file) for s in news
        ]
        unlabeled = [Segment(s.source, s.target, file=s.file) for s in news]
        others = [segment for segments in by_name.values() for segment in segments[::8]]
        for name, segments in (
            *corpora.items(),
            ("news into English", reversed_news[::3]),
            ("news without language codes", unlabeled[::3]),
            (f"news, {len(by_name)} other translations", others),
        ):
            report_false_alarms(name, sample_files(segments, arguments.fraction), arguments.list)
    if "detection" in arguments.parts:
        print("Injected errors caught")
        errors = [error for error, (category, _) in CORRUPTIONS.items() if category != "spelling"]
        for name, segments in corpora.items():
            report_detection_rates(name, segments, errors, arguments.list)
    if "terminology" in arguments.parts:
        print("Segments that name a country, flagged against a glossary of countries")
        report_terminology(news, Glossary(countries))
    if "cost" in arguments.parts:
        print("CPU time of the checks for a segment")
        report_cost(corpora, countries)
    if "spelling" in arguments.parts and arguments.dictionaries:
        print("With spelling, in the languages that have a dictionary")
        os.environ[ENVIRONMENT_VARIABLE] = arguments.dictionaries
        for name, segments in corpora.items():
            segments = [segment for segment in segments if load_dictionaries(segment.target_lang)]
            segments = segments[:: len(segments) // SPELLING_SEGMENTS + 1]
            report_false_alarms(name, segments)
            report_detection_rates(name, segments, ["letters swapped"], arguments.list)
            print(f"  {name}: {measure_check_time(Random(1).sample(segments, 1000)):.2f} ms")


if __name__ == "__main__":
    main()
