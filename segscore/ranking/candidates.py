"""The input of ranking: a source segment and its candidate translations."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from segscore.errors import InputError
from segscore.segments import Code, Segment, State, as_segment

# Ranking compares every pair, so its cost is quadratic.
MAX_CANDIDATES = 64


@dataclass(frozen=True, slots=True)
class Candidate:
    target: str
    # The engine, vendor or file that it came from. If empty, its 1-based index is used.
    system: str = ""
    target_codes: tuple[Code, ...] = ()
    state: State = ""


@dataclass(frozen=True, slots=True)
class CandidateSet:
    """The `candidates` for one `segment`. The segment's own target is ignored."""

    segment: Segment
    candidates: tuple[Candidate, ...]
    # Passed on to the ranking.
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.candidates) > MAX_CANDIDATES:
            count = len(self.candidates)
            raise InputError(f"a segment has {count:,} candidates; the limit is {MAX_CANDIDATES}")

    def build_segment(self, candidate: Candidate) -> Segment:
        return replace(self.segment, target=candidate.target, target_codes=candidate.target_codes)

    @property
    def systems(self) -> tuple[str, ...]:
        return make_names_distinct(c.system or str(n) for n, c in enumerate(self.candidates, 1))


CandidateSetLike = CandidateSet | tuple[str, Sequence[str]] | Mapping[str, object]


def make_names_distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Return `names` with a number appended to each repeat."""
    distinct: dict[str, None] = {}
    repeat_counts: Counter[str] = Counter()
    for name in names:
        numbered = name
        while numbered in distinct:
            repeat_counts[name] += 1
            numbered = f"{name} ({repeat_counts[name] + 1})"
        distinct[numbered] = None
    return tuple(distinct)


def _parse_string_list(entry: Mapping[str, object], name: str) -> list[str]:
    values = entry.get(name)
    if not isinstance(values, list | tuple) or not all(isinstance(t, str | None) for t in values):
        raise InputError(f'"{name}" must be a list of strings')
    return [as_segment((text, "")).source for text in values]


def to_candidate_set(entry: CandidateSetLike) -> CandidateSet:
    """Accept `(source, candidates)`, or a segment's mapping with `candidates` and any `systems`."""
    if isinstance(entry, CandidateSet):
        return entry
    if isinstance(entry, tuple | list) and len(entry) == 2:
        entry = {"source": entry[0], "candidates": entry[1]}
    if not isinstance(entry, Mapping) or not {"source", "candidates"} <= entry.keys():
        raise InputError('ranking needs a "source" and "candidates", or several files of one job')
    targets = _parse_string_list(entry, "candidates")
    systems = _parse_string_list(entry, "systems") if entry.get("systems") else [""] * len(targets)
    if len(systems) != len(targets):
        raise InputError(
            '"systems" must have one name for each of the "candidates": '
            f"it has {len(systems)} for {len(targets)}"
        )
    segment = as_segment({**entry, "target": ""})
    return CandidateSet(segment, tuple(map(Candidate, targets, systems, strict=True)))


def build_candidate(copy: Segment, system: str, segment: Segment) -> Candidate:
    """Build a candidate from `copy`, mapping its code ids to those of `segment`.

    The tool that wrote `copy` may have renumbered the codes.
    """
    copy_codes, segment_codes = copy.source_codes, segment.source_codes
    ids = {}
    if [code.kind for code in copy_codes] == [code.kind for code in segment_codes]:
        ids = {
            (old.kind, old.id): new.id for old, new in zip(copy_codes, segment_codes, strict=True)
        }
    codes = (replace(code, id=ids.get((code.kind, code.id), code.id)) for code in copy.target_codes)
    return Candidate(copy.target, system, tuple(codes), copy.state)
