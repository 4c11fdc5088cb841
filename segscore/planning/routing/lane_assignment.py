"""Assigning segments to lanes by risk, highlights and the senior budget."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

from segscore.checks.glossary import Glossary
from segscore.errors import InputError
from segscore.planning.effort_estimate import EffortEstimate
from segscore.planning.profiles import Profile
from segscore.planning.routing.editors import validate_editor_names
from segscore.planning.routing.job import LANES, LOCKED, RoutedSegment
from segscore.planning.routing.repetitions import RepetitionKey
from segscore.results import Result
from segscore.segments import Segment

# Without a budget: where a major error is more likely than not.
SENIOR_RISK = 0.5
_MAX_LISTED_IDS = 10


@dataclass(frozen=True)
class RouteOptions:
    """Risks and `senior_share` range from 0 to 1. Every limit that is set applies."""

    # The highest risk that is published without review. Without it nothing is published.
    publish_risk: float | None = None
    senior_risk: float | None = None
    senior_share: float | None = None
    senior_hours: float | None = None
    glossary: Glossary | None = None
    # Whose pace the times are for; by default an average editor's.
    profile: Profile | None = None
    # The people who share the edit lane, and the senior lane.
    editors: Sequence[str] = ()
    senior_editors: Sequence[str] = ()
    # Lane files leave out all text beyond this many neighbours of their own segments.
    context: int | None = None
    # Route and merge each repetition by itself.
    separate_repetitions: bool = False

    def __post_init__(self) -> None:
        for name in ("publish_risk", "senior_risk", "senior_share"):
            if not 0 <= (value := getattr(self, name) or 0) <= 1:
                raise InputError(
                    f"the {name.replace('_', ' ')} must lie between 0% and 100%, "
                    f"not {100 * value:g}%"
                )
        if not 0 <= (self.senior_hours or 0) < math.inf:
            raise InputError(
                f"the senior hours must be a number from 0 up, not {self.senior_hours}"
            )
        if (self.context or 0) < 0:
            raise InputError(f"the context must be 0 or more segments, not {self.context}")
        validate_editor_names(self.editors)
        validate_editor_names(self.senior_editors)


def _estimate_seconds(result: Result, profile: Profile | None) -> float | None:
    """Estimate `result`'s time as a quote does: an empty target is translated from scratch."""
    if not result.source.strip() or (result.seconds and not profile):
        return result.seconds
    segment = Segment(result.source, result.target, result.source_lang)
    estimate = EffortEstimate.from_segment(segment, result, scratch=not result.target.strip())
    return round(profile.estimate_seconds(estimate) if profile else estimate.seconds, 1)


def _assign_initial_lane(result: Result, options: RouteOptions) -> RoutedSegment:
    """Return the lane of `result` before the senior budget is applied."""
    severities = {highlight.severity for highlight in result.highlights}
    critical = tuple(h for h in result.highlights if h.severity == "critical")
    if result.locked or result.skipped == "do_not_translate":
        lane, reason = LOCKED, "critical" if critical else ""
    elif result.accepted:
        lane, reason = "publish", "accepted"
    elif critical:
        lane, reason = "senior", "critical"
    elif result.risk is None:
        lane, reason = "edit", "unscored"
    elif options.publish_risk is None or result.risk > options.publish_risk:
        lane, reason = "edit", ""
    elif "major" in severities:
        lane, reason = "edit", "highlight"
    elif result.warnings:
        lane, reason = "edit", "warning"
    else:
        lane, reason = "publish", "accepted"
    seconds = None if lane == LOCKED else _estimate_seconds(result, options.profile)
    return RoutedSegment(result.id, lane, reason, result.risk, seconds, critical)


def _compute_remaining_budget(
    segments: Sequence[RoutedSegment], options: RouteOptions
) -> tuple[float, float]:
    """Return the senior lane's remaining segments and seconds, after the critical `segments`."""
    critical = [segment for segment in segments if segment.lane == "senior"]
    slot_count = seconds = math.inf
    if options.senior_share is not None:
        scored_count = sum(s.lane != LOCKED and s.reason != "unscored" for s in segments)
        slot_count = math.floor(round(options.senior_share * scored_count, 6))
    if options.senior_hours is not None:
        seconds = options.senior_hours * 3600
    return slot_count - len(critical), seconds - sum(segment.seconds or 0 for segment in critical)


def _join_repetitions(
    segments: list[RoutedSegment], targets: dict[int, Hashable], number: int
) -> None:
    """Move the `segments` indexed by `targets` to their highest lane, as repetition `number`."""
    lane, seen = min((segments[index].lane for index in targets), key=LANES.index), set()
    for index, target in targets.items():
        segment = segments[index]
        segments[index] = replace(
            segment,
            lane=lane,
            reason=segment.reason if segment.lane == lane else "repetition",
            # It follows the edit to the first occurrence with its target.
            seconds=0.0 if target in seen else segment.seconds,
            repetition=number,
        )
        seen.add(target)


def _fill_senior_lane(
    segments: list[RoutedSegment], groups: Iterable[list[int]], options: RouteOptions
) -> None:
    """Move the riskiest `groups`, each a list of indices into `segments`, to the senior lane."""
    slot_count, seconds = _compute_remaining_budget(segments, options)
    unlimited = math.isinf(min(slot_count, seconds))
    min_risk = options.senior_risk if options.senior_risk is not None else SENIOR_RISK * unlimited
    candidates = []
    for group in groups:
        members = [segments[index] for index in group]
        risk = max((member.risk for member in members if member.risk is not None), default=-1)
        cost = sum(member.seconds or 0 for member in members)
        # A segment that a reviewer accepted has no risk.
        is_eligible = members[0].lane == "edit" or (members[0].lane == "publish" and risk > 0)
        # One segment that is longer than the whole budget must not leave it unused.
        if is_eligible and risk >= min_risk and cost <= seconds:
            candidates.append((-risk, group, cost))
    for negative_risk, group, cost in sorted(candidates):
        if len(group) > slot_count or cost > seconds:
            if len(group) == 1:
                break
            continue
        slot_count, seconds = slot_count - len(group), seconds - cost
        for index in group:
            reason = "risk" if segments[index].risk == -negative_risk else "repetition"
            segments[index] = replace(segments[index], lane="senior", reason=reason)


def assign_lanes(
    results: Iterable[Result], options: RouteOptions, keys: Iterable[RepetitionKey | None] = ()
) -> list[RoutedSegment]:
    """Route `results`: critical highlights use the senior budget first, then the highest risks.

    `keys` has an item for each result. Results with the same source key go to one lane.
    """
    segments: list[RoutedSegment] = []
    groups: dict[Hashable, dict[int, Hashable]] = defaultdict(dict)
    for index, (result, key) in enumerate(zip(results, chain(keys, repeat(None)), strict=False)):
        segments.append(_assign_initial_lane(result, options))
        if key and segments[index].lane != LOCKED and not result.accepted:
            groups[key.source][index] = key.target
        else:
            groups[index][index] = None
    for number, targets in enumerate((g for g in groups.values() if len(g) > 1), 1):
        _join_repetitions(segments, targets, number)
    _fill_senior_lane(segments, map(list, groups.values()), options)
    return segments


def format_ids(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _MAX_LISTED_IDS:,} more" if len(ids) > _MAX_LISTED_IDS else ""
    return ", ".join(ids[:_MAX_LISTED_IDS]) + more


def iter_budget_warnings(segments: Sequence[RoutedSegment], options: RouteOptions) -> Iterator[str]:
    slot_count, seconds = _compute_remaining_budget(segments, options)
    over = "Critical highlights alone take the senior lane over its"
    if slot_count < 0:
        yield f"{over} share, by this many segments: {-slot_count:,}."
    if round(seconds, 6) < 0:
        yield f"{over} hours, by {math.ceil(-seconds / 36) / 100:.2f}."
