"""Critical errors, annotations and permissions in what routing and merging write."""

import json
import os
import re
import stat
from dataclasses import replace

import pytest
from documents.samples import (
    annotate_content,
    build_unit,
    build_xliff1,
    edit_content,
    make_result,
    read_segments,
    strip_annotations,
)
from processes import run_segscore
from routing.jobs import FORMATS, PARAGRAPH, PLAIN, RoutedJob, build_target

from segscore.documents import Change, Document
from segscore.planning.routing import JobFolder, write_folder

TORQUE = build_xliff1(
    build_unit("Apply 40 Nm.", "Mit 90 Nm anziehen.")
    + build_unit("Wait 12 minutes.", "12 Minuten warten.", 'id="2"')
)
FIX = {"1": Change("Mit 40 Nm anziehen.")}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [("1", "unreviewed")]),
        ({"1": Change(state="draft")}, [("1", "unreviewed")]),
        ({"1": Change(state="translated")}, []),
        (FIX, []),
        ({"1": Change("Mit 90 Nm festziehen.")}, []),
        ({"1": Change("Mit 70 Nm anziehen.")}, [("1", "introduced")]),
        (FIX | {"2": Change("21 Minuten warten.", state="final")}, [("2", "introduced")]),
    ],
)
def test_critical_errors_that_are_unreviewed_or_new_are_reported(changes, expected):
    job = RoutedJob(TORQUE, ["senior"])
    job.files["senior"] = edit_content(job.files["senior"], changes)
    assert [(s.id, s.reason) for s in job.merge_lanes()[1].critical_segments] == expected


def test_a_critical_highlight_of_the_network_stands_until_the_segment_is_confirmed():
    job = RoutedJob(PLAIN, ["senior"])
    first, *others = job.job.segments
    job.job = replace(job.job, segments=(replace(first, reason="critical"), *others))
    assert [(s.id, s.reason) for s in job.merge_lanes()[1].critical_segments] == [
        ("1", "unreviewed")
    ]
    job.files["senior"] = edit_content(job.files["senior"], {"1": Change(state="translated")})
    assert not job.merge_lanes()[1].critical_segments


def test_the_command_exits_with_1_on_a_critical_error(tmp_path):
    job, directory = RoutedJob(TORQUE, ["senior"]), tmp_path / "job"
    write_folder(job.original, job.job, directory)
    arguments = "merge", directory, "-o", tmp_path / "merged.xlf"
    done = run_segscore(*arguments)
    assert (done.returncode, "Critical: segment '1'" in done.stdout) == (1, True)
    allowed = run_segscore(*arguments, "--allow-critical", "--format", "json")
    assert allowed.returncode == 0
    assert [segment["id"] for segment in json.loads(allowed.stdout)["critical_segments"]] == ["1"]


def mask_generated_values(content):
    """Annotation ids and dates differ from run to run."""
    pattern = rb"5e65c04e-[\w-]+|segscore1-en[\w-]+|\d{4}-\d\d-\d\dT[^\"]*|\d+/\d+/\d{4} [\d:]+"
    return re.sub(pattern, b"", content)


@pytest.mark.parametrize(
    "name",
    [
        "xliff1",
        "trados-paragraph",
        "memoq",
        "phrase",
        "wordfast",
        "xliff2",
        "tmx",
        "po",
        "tmx-two-translations",
    ],
)
def test_our_comments_are_removed_from_changed_segments_only(name):
    job = RoutedJob(annotate_content(FORMATS[name].replace(b' m:locked="true"', b"")), ["edit"])
    first = job.segments[0]
    change = Change(*build_target(first, "Neu\n"))
    job.files["edit"] = edit_content(job.files["edit"], {first.id: change})
    merged = job.merge_lanes()[0]
    unannotated = strip_annotations(merged)
    assert read_segments(unannotated)[0].target == change.target
    results = iter(
        [replace(make_result(first, 99, []), score=None), *map(make_result, job.segments[1:])]
    )

    def get_result(segment):
        return replace(next(results), target=segment.target)

    expected = annotate_content(unannotated, get_result)
    assert mask_generated_values(merged) == mask_generated_values(expected)


def test_a_reply_to_our_comment_is_kept():
    job = RoutedJob(annotate_content(PARAGRAPH), ["edit"])
    job.replace_text("edit", "Zu.<", "Dicht.<")
    reply = b'<Comment user="Kim">Agreed.</Comment></Comments>'
    job.files["edit"] = job.files["edit"].replace(b"</Comments>", reply, 1)
    merged = job.merge_lanes()[0]
    assert b"<Comments>" + reply in merged
    assert set(re.findall(rb'cmt-def [^>]*id="(.*?)"', merged)) == set(
        re.findall(rb'sdl:cid="(.*?)"', merged)
    )


@pytest.mark.skipif(os.name != "posix", reason="POSIX modes")
@pytest.mark.parametrize(("mode", "expected"), [(0o600, 0o600), (0o440, 0o640), (0o777, 0o644)])
def test_a_jobs_files_are_no_more_readable_than_its_input(tmp_path, request, mode, expected):
    umask = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(umask))
    job, path, directory = (
        RoutedJob(PLAIN, ["senior", "edit"]),
        tmp_path / "a.xlf",
        tmp_path / "job",
    )
    path.write_text(PLAIN)
    path.chmod(mode)
    write_folder(Document(path), job.job, directory)
    merged, report = job.merge_lanes()
    JobFolder(directory).record_report(report)
    with JobFolder(directory).open_output(directory / "merged.xlf") as out:
        out.write(merged)
    modes = [stat.S_IMODE(p.stat().st_mode) for p in directory.rglob("*") if p.is_file()]
    assert modes == [expected] * 6


@pytest.mark.parametrize(
    ("source", "attributes", "changes", "expected"),
    [
        ("Stir.", "", {}, [("2", "untranslated")]),
        ("Stir.", "", {"2": Change(" ")}, [("2", "untranslated")]),
        ("Stir.", "", {"2": Change(state="translated")}, [("2", "untranslated")]),
        ("Stir.", "", {"2": Change("Umrühren.")}, []),
        ("Stir.", ' translate="no"', {}, []),
        ("...", "", {}, []),
    ],
)
def test_an_open_segment_without_a_target_is_reported(source, attributes, changes, expected):
    job = RoutedJob(
        build_xliff1(build_unit("Go.", "Los.") + build_unit(source, "", f'id="2"{attributes}')),
        ["edit"],
    )
    job.files["edit"] = edit_content(job.files["edit"], changes)
    assert [(s.id, s.reason) for s in job.merge_lanes()[1].critical_segments] == expected
