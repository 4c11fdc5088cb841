from dataclasses import replace

import pytest
from documents.samples import make_document, make_highlight
from hypothesis import given, settings
from hypothesis import strategies as st
from routing.jobs import FORMATS, PLAIN, RoutedJob, make_result

from segscore import InputError, Segment
from segscore.planning.profiles import get_default_profile
from segscore.planning.routing import RouteOptions, assign_lanes, build_job, lane_files

MAJOR = make_highlight("target", 0, 1)
CRITICAL = replace(MAJOR, severity="critical")


def make_result_with_risk(risk, **fields):
    return replace(make_result(Segment("Two words", "b", id="7"), risk), **fields)


def get_lane_initials(results, **options):
    return "".join(routed.lane[0] for routed in assign_lanes(results, RouteOptions(**options)))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "eeses"),
        ({"publish_risk": 0.1}, "ppses"),
        ({"senior_risk": 0.3}, "eesss"),
        ({"senior_share": 0.2}, "eeees"),
        ({"senior_share": 0.6}, "eesss"),
        ({"senior_share": 0.6, "senior_risk": 0.8}, "eeees"),
        ({"senior_share": 0}, "eeeee"),
        ({"senior_hours": 2.5 / 60}, "eeses"),
        ({"senior_hours": 1, "senior_share": 0.2}, "eeees"),
    ],
)
def test_thresholds_and_budgets(options, expected):
    assert (
        get_lane_initials(map(make_result_with_risk, [0.0, 0.1, 0.5, 0.3, 0.9]), **options)
        == expected
    )
    assert get_lane_initials([], **options) == ""


def test_critical_highlights_use_the_budget_first_and_may_exceed_it():
    results = [
        make_result_with_risk(0.01, highlights=(CRITICAL,)),
        make_result_with_risk(0.9),
        make_result_with_risk(0.8),
        make_result_with_risk(0.7),
    ]
    assert get_lane_initials(results, senior_share=0.5, publish_risk=0.5) == "ssee"
    job = build_job(make_document(PLAIN), results, RouteOptions(senior_share=0, senior_hours=0))
    assert [total.segments for total in job.lanes] == [1, 3, 0, 0]
    assert [w.rpartition(" over ")[2] for w in job.warnings] == [
        "its share, by this many segments: 1.",
        "its hours, by 0.02.",
    ]


def test_a_slower_profile_fits_fewer_segments_in_the_budget():
    slow = replace(get_default_profile(), pace=2)
    assert (
        get_lane_initials(
            map(make_result_with_risk, [0.9, 0.8, 0.7]), senior_hours=2.5 / 60, profile=slow
        )
        == "see"
    )


def test_a_segment_longer_than_the_budget_leaves_it_to_the_others():
    assert (
        get_lane_initials(
            [make_result_with_risk(0.9, seconds=4000), make_result_with_risk(0.2)], senior_hours=1
        )
        == "es"
    )


def test_what_the_risk_does_not_cover_is_never_published():
    unpublishable = [
        make_result_with_risk(None),
        make_result_with_risk(0.01, highlights=(MAJOR,)),
        make_result_with_risk(0.01, warnings=("Unknown language.",)),
    ]
    results = [
        *unpublishable,
        make_result_with_risk(0.04),
        make_result_with_risk(0.03),
        make_result_with_risk(0.9, locked=True, highlights=(CRITICAL,)),
    ]
    assert get_lane_initials(results, publish_risk=0.05) == "eeeppl"
    job = build_job(make_document(PLAIN), results, RouteOptions(publish_risk=0.05))
    assert job.expected_errors_let_through == 0.07
    assert (job.lanes[2].words, job.lanes[2].seconds) == (4, 120)
    assert "Locked in the file, but with a critical highlight: 7." in job.warnings


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), max_size=20), st.floats(0, 1))
def test_the_senior_lane_is_the_riskiest_within_its_budget(segments, fraction):
    results = [
        make_result_with_risk(risk, highlights=(CRITICAL,) * critical)
        for risk, critical in segments
    ]
    routed = assign_lanes(results, RouteOptions(senior_share=fraction))
    senior = [r for r in routed if r.lane == "senior"]
    assert len(senior) == max(int(round(fraction * len(routed), 6)), sum(c for _, c in segments))
    left = max((r.risk for r in routed if r.lane != "senior"), default=0)
    assert all(r.risk >= left for r in senior if r.reason != "critical")
    assert "publish" not in {r.lane for r in routed}


@pytest.mark.parametrize(
    "options", [{"publish_risk": 5}, {"senior_share": float("nan")}, {"senior_hours": -1}]
)
def test_impossible_limits_are_refused(options):
    with pytest.raises(InputError, match="must"):
        RouteOptions(**options)


@pytest.mark.parametrize(
    ("name", "count"), [("trados-paragraph", 0), ("memoq", 0), ("xliff2", 3), ("po", 2), ("tmx", 3)]
)
def test_locks_that_tools_may_ignore_are_counted(name, count):
    job = RoutedJob(FORMATS[name], ["senior", "edit"])
    assert next(lane_files(job.original, job.job)).unprotected == count
