"""Extract a job's source terms and find their translations.

A candidate is one to five words that cross no punctuation and have a content word at each end.
Chinese is segmented by jieba. Repeated segments count once, and those in another language not at
all. Each candidate gets the ten statistics of Yuan's "Human Translation Quality Estimation",
chapter 4 (`THESIS_STATISTICS`), and others for its length, case and position in its phrase. In a
language that wordfreq lacks, a word's length substitutes for its rarity.

The default score, `compute_termhood`, is fitted on no labels. Its rules were revised after looking
at its results on ACTER's corruption, dressage and wind-energy corpora; no constant was searched
for. A `Forest` replaces it, with the threshold that has the best out-of-bag F1.

A term's translation is the target words that are its mutual nearest neighbours in the encoder or,
for a rare word, the unaligned words beside the translations of its neighbours. Only segments that
hold a term are scored. Those that score below 24, or whose target copies the source, give no
translation. A translation's inflections, compounds and shortenings count as that translation.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from segscore.checks.segment_text import fold_text
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.languages import normalize_language_code
from segscore.results import GRADES
from segscore.scoring.preprocessing.normalization import NormalizedSegment
from segscore.segments import Pair, Segment, as_segment
from segscore.terms.candidates import TermCandidates
from segscore.terms.extraction import ExtractedTerm, TermOccurrence, extract_terms
from segscore.terms.forest import Forest
from segscore.terms.term_translations import AlignedOccurrence, TermTranslation, group_translations
from segscore.terms.word_alignment import AlignedPhrase, TermAligner
from segscore.terms.word_frequencies import get_word_frequencies

# The statistics need the whole job in memory.
MAX_CHARACTERS = 10_000_000

ProgressCallback = Callable[[str, int, int], None]


@dataclass(frozen=True, slots=True)
class TermOptions:
    min_score: float = 0.5
    min_count: int = 1
    # The maximum number of terms for each language pair, or None for all.
    limit: int | None = None
    forest: Forest | None = None

    def __post_init__(self) -> None:
        if not 0 < self.min_score <= 1:
            raise InputError(f"min_score must be above 0 and at most 1, not {self.min_score}")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"limit must be at least 1, not {self.limit}")


@dataclass(frozen=True, slots=True)
class FoundTerm:
    source: str
    # The most frequent translation, or "" if none is clear.
    target: str
    source_lang: str
    target_lang: str
    score: float
    count: int
    inconsistent: bool
    renderings: tuple[TermTranslation, ...]
    warnings: tuple[str, ...] = ()


def group_by_language_pair(pairs: Iterable[Pair]) -> list[list[Segment]]:
    """Group the translatable `pairs` by language pair, as plain text with an id each."""
    jobs: dict[tuple[str, str], list[Segment]] = defaultdict(list)
    characters = 0
    for number, input_segment in enumerate(map(as_segment, pairs), 1):
        characters += len(input_segment.source)
        if characters > MAX_CHARACTERS:
            raise InputError(f"the source is over the limit of {MAX_CHARACTERS:,} characters")
        if not input_segment.do_not_translate:
            segment = NormalizedSegment(input_segment).segment
            plain = replace(
                segment, id=input_segment.id or str(number), source_codes=(), target_codes=()
            )
            jobs[
                normalize_language_code(input_segment.source_lang),
                normalize_language_code(input_segment.target_lang),
            ].append(plain)
    return list(jobs.values())


def is_translated(segment: Segment) -> bool:
    """Whether the target is neither empty nor the source, which many tools prefill."""
    return segment.target.strip() not in ("", segment.source.strip())


def find_terms(
    engine: Engine | None, pairs: Iterable[Pair], options: TermOptions | None = None
) -> list[FoundTerm]:
    """Return the terms of `pairs`, the most important first for each language pair.

    If `engine` is None, the terms have no translations.
    """
    return find_terms_in_jobs(
        engine, group_by_language_pair(pairs), options or TermOptions(), lambda *_: None
    )


def find_terms_in_jobs(
    engine: Engine | None, jobs: list[list[Segment]], options: TermOptions, report: ProgressCallback
) -> list[FoundTerm]:
    terms: list[FoundTerm] = []
    language_warnings: list[str] = []
    for job in jobs:
        candidates = TermCandidates((segment.source for segment in job), job[0].source_lang)
        terms += _find_job_terms(engine, job, candidates, options, report)
        language_warnings += _get_language_warnings(candidates)
    # With no term to carry the warning, it would look as if the job had none.
    if language_warnings and not terms:
        raise InputError(f"no term was found. {language_warnings[0]}")
    return terms


def _find_job_terms(
    engine: Engine | None,
    job: list[Segment],
    candidates: TermCandidates,
    options: TermOptions,
    report: ProgressCallback,
) -> Iterator[FoundTerm]:
    repeats = Counter(segment.source for segment in job)
    counted = [
        (term, count)
        for term in extract_terms(candidates, options.min_score, options.forest)
        if (count := sum(repeats[occurrence.text] for occurrence in term.occurrences))
        >= options.min_count
    ]
    counted.sort(
        key=lambda t: (-t[0].score * math.log(1 + len(t[0].occurrences)), t[0].canonical_form)
    )
    counted = counted[: options.limit]

    translated = list(filter(is_translated, job))
    target = get_word_frequencies(job[0].target_lang, (segment.target for segment in translated))
    occurrences = _index_occurrences([term for term, _ in counted])
    segments_with_terms = [segment for segment in translated if segment.source in occurrences]
    canonical_forms = [term.canonical_form for term, _ in counted]
    uses: dict[int, list[AlignedOccurrence]] = defaultdict(list)
    results = engine.stream(segments_with_terms, attention=True) if engine else ()
    for completed_count, (result, segment) in enumerate(
        zip(results, segments_with_terms, strict=False), 1
    ):
        report("Pairing terms", completed_count, len(segments_with_terms))
        # Word alignments are meaningless in an unrelated target.
        if (result.score or 0) < GRADES["deficient"]:
            continue
        alignment, folded = (
            TermAligner(result, candidates.general, target),
            fold_text(segment.target),
        )
        for number, occurrence in occurrences[segment.source]:
            # A nested occurrence is aligned as part of the longer term.
            aligned = (
                AlignedPhrase()
                if occurrence.is_nested
                else alignment.align_span(occurrence.start, occurrence.end)
            )
            is_listed_form = occurrence.end - occurrence.start == len(canonical_forms[number])
            uses[number].append(AlignedOccurrence(segment, folded, *aligned, is_listed_form))

    languages = (
        job[0].source_lang or candidates.general.language,
        job[0].target_lang or target.language,
    )
    unlisted = (
        ()
        if candidates.general.has_word_list
        else (_format_word_list_warning(candidates.general.language),)
    )
    warnings = (*unlisted, *_get_language_warnings(candidates))
    for number, (term, count) in enumerate(counted):
        translations = group_translations(uses[number])
        main_translation = translations[0].target if translations else ""
        score = round(term.score, 4)
        yield FoundTerm(
            canonical_forms[number],
            main_translation,
            *languages,
            score,
            count,
            len(translations) > 1,
            translations,
            warnings,
        )


def _index_occurrences(terms: list[ExtractedTerm]) -> dict[str, list[tuple[int, TermOccurrence]]]:
    """Map each source text to the index and occurrence of each of `terms` in it."""
    occurrences = defaultdict(list)
    for number, term in enumerate(terms):
        for occurrence in term.occurrences:
            occurrences[occurrence.text].append((number, occurrence))
    return dict(occurrences)


def _get_language_warnings(candidates: TermCandidates) -> tuple[str, ...]:
    note = f"Most of the source is not in {candidates.general.language}, and was passed over."
    return (note,) if candidates.is_mostly_foreign else ()


def _format_word_list_warning(language: str) -> str:
    cause = f"There is no word list for {language}" if language else "The language is unknown"
    return f"{cause}, so terms were judged by the length of their words."
