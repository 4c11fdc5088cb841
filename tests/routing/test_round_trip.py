"""Route, edit, merge: nothing is lost, in every format that can be written."""

import pytest
from documents.samples import edit_content, read_members, read_segments
from documents.test_real_files import SCHEMAS, filter_accepting_validators, read_listing
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lxml import etree
from routing.jobs import (
    FORMATS,
    RISKS,
    RoutedJob,
    build_target,
    save_with_marker,
    save_without_marker,
)

from segscore.documents import Change
from segscore.errors import InputError

each_format = pytest.mark.parametrize("content", FORMATS.values(), ids=FORMATS)
# These have one lock and one state for several segments.
ONE_STATUS = [FORMATS[name] for name in FORMATS if name.endswith(("-lock", "-translations"))]
TOOLS = [bytes, save_with_marker, save_without_marker]


def list_invariant_fields(segments):
    return [(s.id, s.source, s.source_codes, s.locked, s.do_not_translate) for s in segments]


@each_format
@settings(derandomize=True, deadline=None, max_examples=15, database=None, phases=[Phase.generate])
@given(data=st.data())
def test_every_edit_is_merged_or_reported_and_nothing_else_changes(content, data):
    job = RoutedJob(content, data.draw(st.lists(st.sampled_from([*RISKS]), min_size=3, max_size=6)))
    made = {segment.id: {} for segment in job.segments}
    for lane, file in job.files.items():
        changes = {}
        for segment, routed in zip(job.segments, job.job.segments, strict=True):
            if data.draw(st.integers(0, 1 if routed.lane == lane else 4)) == 1:
                word = data.draw(st.text('a &<>"\\]\r\né😀語', max_size=3)) + f"{lane}\n"
                state = data.draw(st.sampled_from(["draft", "translated"]))
                changes[segment.id] = Change(*build_target(segment, word), state, locked=False)
                made[segment.id][lane] = changes[segment.id]
        job.files[lane] = data.draw(st.sampled_from(TOOLS))(edit_content(file, changes))

    merged, report = job.merge_lanes()

    assert list_invariant_fields(read_segments(merged)) == list_invariant_fields(job.segments)
    conflicts, outside = [], []
    for old, new, routed in zip(job.segments, read_segments(merged), job.job.segments, strict=True):
        edits = made[old.id]
        if not edits:
            assert (new.target, new.target_codes) == (old.target, old.target_codes)
            continue
        winner = next(lane for lane in (routed.lane, *RISKS) if lane in edits)
        assert (new.target, new.target_codes) == (edits[winner].target, edits[winner].target_codes)
        assert new.state == edits[winner].state or content in ONE_STATUS
        conflicts += [(old.id, lane, edits[lane].target) for lane in edits if lane != winner]
        outside += [old.id] * (winner != routed.lane)
    assert sorted((c.id, c.file, c.target) for c in report.conflicts) == sorted(conflicts)
    assert list(report.outside_lane) == outside
    assert report.edited == sum(map(bool, made.values()))
    assert b"segscore copy" not in merged
    assert b"ns0:" not in merged


@each_format
@pytest.mark.parametrize("tool", TOOLS)
def test_without_edits_the_original_comes_back_byte_for_byte(content, tool):
    job = RoutedJob(content, [*RISKS])
    job.files = {lane: tool(file) for lane, file in job.files.items()}
    merged, report = job.merge_lanes()
    assert merged == content
    assert list(report.untouched_lanes) == [lane for lane in job.files if lane != "publish"]


@each_format
def test_a_lane_has_the_whole_text_and_only_its_own_segments_open(content):
    job = RoutedJob(content, [*RISKS])
    for lane, file in job.files.items():
        for old, new, routed in zip(
            job.segments, read_segments(file), job.job.segments, strict=True
        ):
            assert (new.source, new.target, new.state) == (old.source, old.target, old.state)
            is_open = not (new.locked or new.do_not_translate)
            assert is_open == (routed.lane == lane) or (is_open and content in ONE_STATUS)


def test_real_files(shared):
    directory, merged_count = shared / "catfiles", 0
    validators = [etree.XMLSchema(file=directory / "schemas" / name) for name in SCHEMAS]
    validators += [etree.DTD(directory / "schemas/tmx" / f"tmx{n}.dtd") for n in (11, 14)]
    for row in read_listing(directory, "FILES.tsv"):
        path, content = row["path"], (directory / row["path"]).read_bytes()
        try:
            job = RoutedJob(content, [*RISKS])
        except InputError:
            assert row["why_not_in_EXPECTED"], path
            continue
        assert read_members(job.merge_lanes()[0]) == read_members(content), path
        pairs = list(zip(job.segments, job.job.segments, strict=True))[:30]
        changes = {
            s.id: Change(s.source + "!", s.source_codes, "translated")
            for s, routed in pairs
            if routed.lane in job.files
        }
        for lane, file in job.files.items():
            job.files[lane] = edit_content(
                file, {s.id: changes[s.id] for s, r in pairs if r.lane == lane}
            )
        merged, report = job.merge_lanes()
        assert read_segments(merged) == read_segments(edit_content(content, changes)), path
        assert not report.conflicts, path
        assert (
            filter_accepting_validators(
                schemas := filter_accepting_validators(validators, content), merged
            )
            == schemas
        ), path
        merged_count += 1
    assert merged_count > 120
