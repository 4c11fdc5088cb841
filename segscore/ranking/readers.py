"""Read candidate sets from several copies of a job, or from one file with candidates.

In XLIFF 1, the candidates are the target and each `alt-trans` in its language that is not rejected,
named by `origin` or `tool-id`. In XLIFF 2, they are the target and each match for a whole segment
that is not a reference, named by `origin` or `type`. The target's system is named "target". A fuzzy
match is scored against the segment's source, not its own.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from operator import or_

from segscore.documents import Document, ParallelText
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.json_lines import iter_json_records
from segscore.documents.xml.alternatives import read_alternatives
from segscore.errors import InputError
from segscore.languages import get_primary_language
from segscore.ranking.candidates import (
    CandidateSet,
    build_candidate,
    make_names_distinct,
    to_candidate_set,
)
from segscore.ranking.segment_matching import KeyedSegment, match_segments, read_keyed_segments
from segscore.segments import Segment

RankingInput = Document | ParallelText


def read_contests(jobs: Sequence[RankingInput]) -> list[CandidateSet]:
    """Read the candidate sets of `jobs`, in the order of the first file.

    Bad input raises `InputError`.
    """
    if len(jobs) > 1:
        return list(_merge_copies(jobs))
    candidate_sets = (
        list(_read_embedded_candidates(jobs[0])) if jobs and isinstance(jobs[0], Document) else []
    )
    if not any(len(candidate_set.candidates) > 1 for candidate_set in candidate_sets):
        raise InputError(
            "no segment has two translations: give several files of one job, an XLIFF file with "
            'alt-trans or matches, or JSON Lines with "candidates"'
        )
    return candidate_sets


def _read_embedded_candidates(document: Document) -> Iterator[CandidateSet]:
    if detect_format(document.get_stream()) == "json":
        yield from _read_json_candidates(document.get_stream())
        return
    alternatives_by_part = (
        read_alternatives(part) for part in document.iter_streams() if detect_format(part) == "xml"
    )
    alternatives_by_segment = chain.from_iterable(alternatives_by_part)
    for segment in document.segments():
        others = next(alternatives_by_segment, [])
        own = [("target", segment)] if segment.target.strip() else []
        yield CandidateSet(
            segment, tuple(build_candidate(s, name, segment) for name, s in own + others)
        )


def _read_json_candidates(part: DocumentStream) -> Iterator[CandidateSet]:
    for number, (line, record) in enumerate(iter_json_records(part), 1):
        fields = record.items() if isinstance(record, dict) else ()
        try:
            candidate_set = to_candidate_set({key.strip().lower(): value for key, value in fields})
        except InputError as error:
            raise part.make_error(str(error) if line else f"item {number}: {error}", line) from None
        input_segment = candidate_set.segment
        segment = replace(
            input_segment,
            id=input_segment.id or str(number),
            file=part.name,
            source_lang=input_segment.source_lang or part.source_lang,
            target_lang=input_segment.target_lang or part.target_lang,
        )
        yield CandidateSet(segment, candidate_set.candidates)


def _check_same_sources(jobs: Sequence[RankingInput], copies: Sequence[list[KeyedSegment]]) -> None:
    counts = [Counter(o.source for o in copy if o.source) for copy in copies]
    required = reduce(or_, counts)
    for job, count in zip(jobs, counts, strict=True):
        if missing := required - count:
            example = next(
                o.segment
                for copy, copy_count in zip(copies, counts, strict=True)
                for o in copy
                if copy_count[o.source] > count[o.source]
            )
            raise InputError(
                f"{job.name} is not the same job: it lacks {missing.total():,} of the other "
                f"files' sources, such as segment {example.id} of {example.file}"
            )


def _merge_copies(jobs: Sequence[RankingInput]) -> Iterator[CandidateSet]:
    copies = [read_keyed_segments(job) for job in jobs]
    _check_same_sources(jobs, copies)
    names = make_names_distinct(job.name for job in jobs)
    counterparts = [match_segments(copies[0], copy) for copy in copies[1:]]
    for occurrence, *others in zip(copies[0], *counterparts, strict=True):
        first = occurrence.segment
        if not occurrence.source:
            others = [other or replace(first, target="", target_codes=()) for other in others]
        paired = list(zip([first, *others], names, strict=True))
        versions = [version for version, _ in paired if version]
        # A copy that lost the tags on both sides must still be checked against them.
        reference_copy = max(versions, key=lambda s: (len(s.source_codes), s.source))
        segment = replace(
            first,
            source=reference_copy.source,
            source_codes=reference_copy.source_codes,
            source_lang=_resolve_language(versions, "source_lang"),
            target_lang=_resolve_language(versions, "target_lang"),
            do_not_translate=any(version.do_not_translate for version in versions),
        )
        candidates = (build_candidate(s, name, segment) for s, name in paired if s)
        warnings = (
            f"{name} is left out where a source repeats: its ids and its order both differ."
            for version, name in paired
            if version is None
        )
        yield CandidateSet(segment, tuple(candidates), tuple(warnings))


def _resolve_language(versions: Sequence[Segment], field: str) -> str:
    stated = {getattr(version, field): version.file for version in versions}
    stated.pop("", None)
    if len(set(map(get_primary_language, stated))) > 1:
        description = ", ".join(f"{code} in {file}" for code, file in stated.items())
        raise InputError(f"the files are not in the same languages: {description}")
    return str(max(stated, default=""))
