"""Every difference between a returned lane and what was sent is merged or reported."""

import os
import random
from dataclasses import replace

import pytest
from documents.samples import edit_content, make_document, read_segments
from routing.jobs import RISKS, RoutedFiles, RoutedJob, save_without_marker
from routing.simulation import DOCUMENTS, TABLES, apply_steps, edit_table

from segscore.documents import Change
from segscore.documents.units import read_units
from segscore.errors import InputError

SEED_COUNT = int(os.environ.get("SEGSCORE_MERGE_SEEDS", "8"))
LOSSLESS_STEPS = ("reorder", "renumber_ids", "renumber_tags", "reindent")
# Each seed has one of these in its edit lane.
FAULTS = (None, "split", "join", "wipe", None, "twice", "partial", None)


def make_edit(segment, word, rng):
    """A random change of wording, spacing or tags."""
    text, codes = segment.target, segment.target_codes
    candidates = [
        (f"{text.rstrip()} {word}".strip(), codes),
        (text.replace(" ", "\xa0", 1), codes),
        (text.rstrip(), codes),
        (text if codes else text.replace("  ", " "), codes),
        (text, tuple(replace(code, offset=n + 1) for n, code in enumerate(segment.source_codes))),
        (text, ()),
    ]
    changes = [candidate for candidate in candidates if candidate != (text, codes)]
    return Change(*rng.choice(changes), rng.choice([None, "translated"]))


def make_edits(job, lane, word, rng):
    pairs = zip(job.segments, job.job.segments, strict=True)
    return {
        s.id: make_edit(s, word, rng) for s, r in pairs if r.lane == lane and rng.random() < 0.6
    }


def list_units(content):
    return [unit.segments for unit in read_units(make_document(content)) if unit.segments]


def strip_layout(text):
    return text.translate(dict.fromkeys(b" \n"))


def flatten_sides(sides):
    """The (text, codes) pairs as one, independent of segment boundaries."""
    text, positions = "", []
    for side, codes in sides:
        positions += [(len(text + strip_layout(side[: c.offset])), c.kind, c.id) for c in codes]
        text += strip_layout(side)
    return text, positions


def check_unit(old, new, segment_ids, deliveries, reported):
    """The merged unit holds only its own old targets or edits, and no edit is lost unreported."""
    assert flatten_sides((s.source, s.source_codes) for s in new) == flatten_sides(
        (s.source, s.source_codes) for s in old
    )
    found = [(s.target, s.target_codes) for s in new]
    originals = [(s.target, s.target_codes) for s in old]
    edits = [
        [(d[name].target, d[name].target_codes) for d in deliveries if name in d]
        for name in segment_ids
    ]
    if len(old) != len(new):
        expected = [(own or [side])[0] for side, own in zip(originals, edits, strict=True)]
        if flatten_sides(found) != flatten_sides(expected):
            lost = [text for own in edits for text, _ in own]
            assert reported
            assert all(strip_layout(text) in reported + flatten_sides(found)[0] for text in lost)
        return
    assert [s.source for s in new] == [s.source for s in old]
    for side, original, own in zip(found, originals, edits, strict=True):
        assert side in (original, *own)
        assert all(edit == side or strip_layout(edit[0]) in reported for edit in own)


@pytest.mark.parametrize("seed", range(SEED_COUNT))
@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_difference_is_merged_or_reported(name, seed):
    rng, fault = random.Random(f"{name} {seed}"), FAULTS[seed % len(FAULTS)]
    job = RoutedJob(DOCUMENTS[name], ["edit", "senior", *rng.choices(["senior", "edit"], k=9)])
    old_units = list_units(DOCUMENTS[name])
    unit_indices = [index for index, unit in enumerate(old_units) for _ in unit]
    routed = list(zip(unit_indices, job.job.segments, strict=True))
    own_indices = sorted({index for index, entry in routed if entry.lane == "edit"})
    sent, job.files, deliveries, is_ambiguous = job.files, {}, {}, False
    for number, lane in enumerate(["senior", "edit", *["edit"] * (fault == "twice")]):
        edits = make_edits(job, lane, f"neu<&{number}", rng)
        steps = {step: () for step in LOSSLESS_STEPS if rng.random() < 0.5}
        if lane == "edit" and fault == "wipe":
            wiped = [0, *rng.sample(own_indices, rng.randint(0, len(own_indices) - 1))]
            edits = {e.id: edits[e.id] for i, e in routed if e.id in edits and i not in wiped}
            # The last unit has no translation to wipe.
            wiped = [index for index in wiped if old_units[index][0].target]
            steps = {"wipe": (wiped, rng.random() < 0.5), **steps}
        elif lane == "edit" and fault == "partial":
            steps = {"drop": (rng.choice(own_indices),), **steps}
        elif lane == "edit" and fault in ("split", "join"):
            steps = {fault: (), **steps}
        is_ambiguous |= "reorder" in steps and ("renumber_ids" in steps or "without-ids" in name)
        content = apply_steps(edit_content(sent[lane], edits), steps, rng)
        job.files[f"{lane} {number}"] = rng.choice([bytes, save_without_marker])(content)
        deliveries[number] = edits

    if fault == "partial":
        with pytest.raises(InputError, match="edit has come back without the segments"):
            job.merge_lanes()
        return
    if fault == "wipe":
        try:
            job.merge_lanes()
        except InputError as error:
            assert "came back wiped" in str(error)
    merged, report = job.merge_lanes(trust=fault == "wipe")

    reported = strip_layout("".join(conflict.target for conflict in report.conflicts))
    for index, (old, new) in enumerate(zip(old_units, list_units(merged), strict=True)):
        segment_ids = [entry.id for unit_index, entry in routed if unit_index == index]
        check_unit(old, new, segment_ids, deliveries.values(), reported)
    texts = [{i: (c.target, c.target_codes) for i, c in d.items()} for d in deliveries.values()]
    if fault == "wipe" or (fault == "twice" and texts[1] != texts[2]):
        assert report.conflicts
    elif fault is None:
        assert {c.reason for c in report.conflicts} <= (
            {"ambiguous_source"} if is_ambiguous else set()
        )
    if "cdata" in name:
        assert b"&lt;" not in merged


def get_layout(side):
    """The target of a segment or change, without the code ids, which differ between files."""
    return side.target, [(code.offset, code.kind) for code in side.target_codes]


def edit_lane_file(routed, file_job, lane, rng):
    """Edit one lane file of `routed`, and return its changes by segment index."""
    name, suffix = file_job.get_lane_file_name(lane), file_job.file.rpartition(".")[2]
    sent = list(make_document(routed.files[name], name).segments())
    is_generated = suffix in TABLES or file_job.context is not None
    indices = [int(s.id) - 1 if is_generated else index for index, s in enumerate(sent)]
    own = [i for i, entry in enumerate(file_job.segments) if entry.lane_name == lane]
    if file_job.context is not None:
        positions = range(len(file_job.segments))
        assert indices == [i for i in positions if min(abs(i - o) for o in own) <= file_job.context]
    chosen = [(i, s) for i, s in zip(indices, sent, strict=True) if i in own and rng.random() < 0.3]
    edits = {index: make_edit(s, f"neu<&{rng.randrange(1000)}", rng) for index, s in chosen}
    changes = {segment.id: edits[index] for index, segment in chosen}
    if suffix in TABLES:
        routed.files[name] = edit_table(routed.files[name], suffix, changes, rng)
    else:
        steps = {step: () for step in LOSSLESS_STEPS if rng.random() < 0.4}
        content = apply_steps(edit_content(routed.files[name], changes), steps, rng)
        routed.files[name] = rng.choice([bytes, save_without_marker])(content)
    return edits


@pytest.mark.parametrize("seed", range(SEED_COUNT * 3 // 2))
def test_the_invariant_holds_across_files_editors_repetitions_and_context(seed):
    rng, names = random.Random(seed), [*DOCUMENTS]
    # All documents have the same sources, so most segments are repetitions.
    contents = {
        f"{index}/manual.{name}": (DOCUMENTS | TABLES)[name]
        for index, name in enumerate(
            [names[seed % len(names)], rng.choice(names), rng.choice([*TABLES])]
        )
    }
    routed = RoutedFiles(
        contents,
        lambda segment: rng.choices([*RISKS.values()], [1, 6, 3])[0],
        publish_risk=0.05,
        editors=["ana", "Bo Li"],
        context=rng.choice([None, None, 0, 1]),
    )
    edits = {
        (job.file, index): change
        for job in routed.job.files
        for lane in job.used_lanes
        for index, change in edit_lane_file(routed, job, lane, rng).items()
    }

    merged = routed.merge_lanes()

    entries = {(j.file, i): e for j in routed.job.files for i, e in enumerate(j.segments)}
    originals = {(name, i): s for name in contents for i, s in enumerate(routed.segments[name])}
    results = {
        (name, index): segment
        for name, file in merged.items()
        for index, segment in enumerate(read_segments(file.content))
    }
    assert results.keys() == originals.keys()
    conflicts = [conflict for file in merged.values() for conflict in file.report.conflicts]
    assert {conflict.reason for conflict in conflicts} <= {"ambiguous_source"}
    reported = {strip_layout(conflict.target) for conflict in conflicts}
    applied = {key for key, edit in edits.items() if get_layout(edit) == get_layout(results[key])}
    propagated = {key for key, e in entries.items() if e.id in merged[key[0]].report.propagated}
    applied -= propagated
    for key, old in originals.items():
        new, entry = results[key], entries[key]
        assert (new.id, new.source, new.source_codes) == (old.id, old.source, old.source_codes)
        twins = [k for k, e in entries.items() if e.repetition == entry.repetition > 0]
        assert all(entries[twin].lane_name == entry.lane_name for twin in twins)
        leaders = [
            twin
            for twin in twins
            if twin in applied and get_layout(originals[twin]) == get_layout(old)
        ]
        if key in edits and key not in applied:
            assert strip_layout(edits[key].target) in reported
        if key in propagated:
            assert get_layout(new) == get_layout(results[leaders[0]])
        elif key not in applied:
            assert (new.target, new.target_codes) == (old.target, old.target_codes)
            assert not leaders or merged[key[0]].report.conflicts
