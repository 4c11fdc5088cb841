"""How often the language of a target under 40 bytes is flagged, when right and when wrong.

    python benchmarks/languages.py

Reads the public data in $SEGSCORE_SHARED (default ../shared).
"""

import random
from collections.abc import Sequence
from dataclasses import replace

from checks import MAIN_LANGUAGES, SHARED_DIRECTORY

from segscore.checks import run_checks
from segscore.documents import Document
from segscore.segments import Segment
from segscore_models.data.parallel import read_ntrex

SHORT_BYTES = 40
CATEGORIES = ("language", "untranslated")


def truncate_text(text: str) -> str:
    """Return the leading words of `text` that fit in `SHORT_BYTES`."""
    prefix = text.encode()[:SHORT_BYTES].decode(errors="ignore")
    return prefix.rpartition(" ")[0] or prefix[:-1]


def is_flagged(segment: Segment) -> bool:
    return any(h.category in CATEGORIES and h.severity != "minor" for h in run_checks(segment))


def report_short_targets(name: str, segments: Sequence[Segment]) -> None:
    rng = random.Random(0)
    right = [s for s in segments if len(s.target.encode()) < SHORT_BYTES and s.target != s.source]
    languages = sorted({segment.target_lang for segment in right})
    wrong = [
        replace(s, target_lang=rng.choice([code for code in languages if code != s.target_lang]))
        for s in right
    ]
    for label, group in (("right language", right), ("another language", wrong)):
        print(f"{name}, {label}: {sum(map(is_flagged, group)) / len(group):.2%} of {len(group):,}")


def main() -> None:
    texts = read_ntrex(SHARED_DIRECTORY / "data", "test")
    openings = [
        Segment(truncate_text(source), truncate_text(target), "en", texts[name].language)
        for name in MAIN_LANGUAGES
        for source, target in zip(texts[name].english, texts[name].lines, strict=True)
    ]
    report_short_targets("First words of news", openings[::2])
    files = sorted((SHARED_DIRECTORY / "catfiles" / "xcode-focusios").glob("*.xliff"))
    strings = [s for path in files for s in Document(path).segments() if s.target.strip()]
    report_short_targets("Xcode strings", strings)


if __name__ == "__main__":
    main()
