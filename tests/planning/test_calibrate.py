import json
import urllib.request
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from documents.samples import build_workbook, build_zip
from hypothesis import given, settings
from hypothesis import strategies as st
from processes import run_segscore

from segscore import InputError, Segment
from segscore.documents import Document
from segscore.planning.calibrating import CalibrateOptions, Timing, calibrate, read_timings
from segscore.planning.calibrating.regression import (
    TimingSamples,
    estimate_no_break_probabilities,
    fit_profile,
)
from segscore.planning.effort_estimate import EffortEstimate
from segscore.planning.profiles import get_default_profile, read_profile, write_profile
from segscore.results import as_dict
from segscore_web.time_log import EditingTimeLog


def simulate_timings(pace, count=400, editors=(1,), quality=0.0):
    rng = np.random.default_rng(0)
    shifts, sizes = rng.normal(0, 0.5, count), rng.normal(0, 0.5, count)
    estimates = [
        EffortEstimate(50 * np.exp(q + n), (n, q, 0)) for q, n in zip(shifts, sizes, strict=True)
    ]
    editor_factors = np.resize(editors, count) * np.exp(quality * shifts)
    actual = (
        pace * editor_factors * [w.seconds for w in estimates] * rng.lognormal(-0.18, 0.6, count)
    )
    return TimingSamples.from_estimates(
        actual, estimates, 16 * np.exp(sizes), list(map(str, np.resize(editors, count)))
    )


def fit_rows(rows):
    return fit_profile(rows, estimate_no_break_probabilities(rows))


@pytest.mark.parametrize("pace", [0.4, 1, 3])
def test_the_pace_is_the_mean_and_is_robust_to_breaks(pace):
    rows = simulate_timings(pace)
    assert fit_rows(rows).pace == pytest.approx(pace, rel=0.1)
    rows.actual[::20] += np.linspace(600, 3600, 20)
    profile = fit_rows(rows)
    assert profile.pace == pytest.approx(pace, rel=0.12) and 370 < profile.segments < 388


def test_a_profile_learns_how_much_poor_output_slows_this_editor():
    assert fit_rows(simulate_timings(1, quality=0.5)).quality == pytest.approx(0.5, abs=0.15)


def test_more_rows_narrow_the_interval_and_an_uneven_team_widens_it():
    few, many, team = (
        simulate_timings(1, 25),
        simulate_timings(1),
        simulate_timings(1, editors=(0.5, 1, 1.5)),
    )
    assert fit_rows(many).spread < fit_rows(few).spread < fit_rows(team).spread


def read_rows(content, name="times.csv"):
    content = content.encode() if isinstance(content, str) else content
    return [
        (t.segment.source, t.segment.target, t.segment.editing_seconds, t.draft_unknown)
        for t in read_timings(Document(content, name))
    ]


@pytest.mark.parametrize(
    "content",
    [
        "source,MT,seconds\nOne,Eins,62.5\nTwo,Zwei,\nSix,Sechs,0\n",
        "Times in May\n\nSOURCE;Target;MT;Editing Time (s)\r\nOne;Ein;Eins;62,5\r\n;;;\r\n",
        "en\tde\tPost-edited\ttime_ms\nOne\tEins\tEin\t62500\n".encode("utf-16"),
        "Time,Source,Raw MT,Duration\n2026-01-01,One,Eins,1:02.5\n",
        '{"source": "One", "mt": "Eins", "editing_seconds": 62.5}\n',
        build_workbook(["May"], ["Source", "MT", "Time"], ["One", "Eins", timedelta(seconds=62.5)]),
    ],
    ids=["plain", "german", "milliseconds", "clock", "json", "workbook"],
)
def test_a_table_of_times_is_read_as_people_save_it(content):
    assert read_rows(content) == [("One", "Eins", 62.5, False)]


@pytest.mark.parametrize("cell", ["1,250.5", "1.250,5", "1\u202f250,5", "20:50.5", "1250.5 s"])
def test_a_long_time_may_be_written_in_any_clear_way(cell):
    assert read_rows(f"source\tseconds\nOne\t{cell}\n")[0][2] == 1250.5


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("hours", "0,05"),
        ("Time (h)", "0.05"),
        ("Time (hh:mm)", "0:03"),
        ("Time (h:mm:ss)", "3:00"),
        ("Time (h:mm:ss)", "180"),
        ("Time (mm:ss)", "3:00"),
        ("duration", "2m 60s"),
        ("duration", "0h 3min"),
    ],
)
def test_hours_and_spelt_times(heading, cell):
    assert read_rows(f"source\t{heading}\nOne\t{cell}\n")[0][2] == 180


@pytest.mark.parametrize("header", ["source,target", "Source,Translation", "en,de"])
def test_a_target_column_is_not_assumed_to_be_raw_mt(header):
    rows = read_rows(f"{header},seconds\nOne,Eins,5\nTwo,,9\n")
    assert rows == [("One", "Eins", 5, True), ("Two", "", 9, False)]


def test_a_table_needs_no_target():
    assert read_rows("source,minutes\nOne,1.5\n") == [("One", "", 90, True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source,target\nOne,Eins\n", '"seconds" column'),
        ("id,mt,seconds\n1,Eins,4\n", '"source" and'),
        ("source,target,seconds\nOne,Eins,soon\n", "line 2: cannot read the time"),
        ("source,target,seconds\nOne,Eins,-4\n", "line 2: cannot read the time"),
        ("source;target;seconds\nOne;Eins;1,250\n", "thousands or a fraction"),
        ("source,target,seconds,minutes\nOne,Eins,60,1\n", "several columns"),
        ("source,target,risk,hter,seconds\nOne,Eins,0.1,0.1,4\n", "these are estimates"),
        ('{"version": 2, "visit": "a"}\n', "another version"),
    ],
)
def test_an_invalid_table_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_rows(content)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("0123456789.,:e-+ minsa", max_size=8))
def test_any_cell_is_a_positive_time_or_a_clear_error(cell):
    try:
        assert read_rows(f"source\tseconds\nOne\t{cell}\n")[0][2] > 0
    except InputError as error:
        assert str(error).startswith("times.csv")


def test_the_editors_visits_add_up_from_the_first_text(tmp_path):
    def make_visit(name, id, target, edited, seconds, confirmed):
        texts = {"source": f"Source {id}", "target": target, "edited": edited}
        rest = {"started": "", "source_lang": "en", "target_lang": "de", "keystrokes": 1}
        return (
            {"visit": name, "id": id, "editing_seconds": seconds, "confirmed": confirmed}
            | texts
            | rest
        )

    log = EditingTimeLog(tmp_path, "job.xlf")
    log.add_visits(
        [
            make_visit("a", "1", "MT", "Half", 10, False),
            make_visit("b", "2", "Seen", "Seen", 3, False),
        ]
    )
    log.add_visits(
        [
            make_visit("c", "1", "Half", "Done", 5.5, True),
            make_visit("d", "3", "Fine", "Fine", 4, True),
        ]
    )
    content = log.path.read_bytes() * 2 + b'{"version": 1, "fi'
    assert read_rows(content, "times.jsonl") == [
        ("Source 1", "MT", 15.5, False),
        ("Source 3", "Fine", 4, False),
    ]


def build_xliff(namespace, units):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" {namespace} version="1.2">'
        f'<file source-language="en" target-language="de"><body>{units}</body></file></xliff>'
    )


def test_phrase_keeps_the_machines_draft():
    unit = (
        '<trans-unit id="1"><source>One</source><target>Eins</target>'
        '<alt-trans origin="machine-trans"><target>Man</target></alt-trans>'
        "<m:editing-stats><m:editing-time>7500</m:editing-time></m:editing-stats></trans-unit>"
    )
    content = build_xliff('xmlns:m="http://www.memsource.com/mxlf/2.0"', unit)
    assert read_rows(content, "job.mxliff") == [("One", "Man", 7.5, False)]


@pytest.fixture(scope="module")
def timed(scorer):
    """Segments that took twice their estimate, one of them with a 40-minute break."""
    pairs = [
        Segment(
            f"Open valve {n} slowly.",
            f"Öffnen Sie {'Banane' if n % 2 else 'Ventil'} {n}.",
            "en",
            "de",
        )
        for n in range(24)
    ]
    times = [2 * result.seconds for result in scorer.stream(pairs)]
    times[5] += 2400
    return [replace(s, editing_seconds=t) for s, t in zip(pairs, times, strict=True)]


def test_memoq_needs_the_file_from_before_editing(scorer, timed):
    units = "".join(
        f'<trans-unit id="{n}"><source>{s.source}</source><target>Fertig</target>'
        f'<mq:commitinfos><mq:commitinfo editingtime="{s.editing_seconds * 1000:.0f}"/>'
        "</mq:commitinfos></trans-unit>"
        for n, s in enumerate(timed)
    )
    done = Document(build_xliff('xmlns:mq="MQXliff"', units).encode(), "job.mqxliff")
    alone, paired = calibrate(scorer, done), calibrate(scorer, done, CalibrateOptions("", timed))
    assert "from the source alone" in alone.warnings[0] and not paired.warnings
    assert paired.after.segment < 0.01 < alone.after.segment


@pytest.mark.parametrize("draft_count", [0, 5, 20])
def test_delivered_text_does_not_bias_the_next_estimate(scorer, timed, draft_count):
    segments = [replace(s, editing_seconds=60) for s in timed]
    timings = [Timing(segment) for segment in segments[:draft_count]]
    timings += [
        Timing(replace(s, target=f"Öffnen Sie Ventil {n} langsam."), "", draft_unknown=True)
        for n, s in enumerate(segments[draft_count:], draft_count)
    ]
    calibration = calibrate(scorer, timings)
    work = map(EffortEstimate.from_segment, segments, scorer.stream(segments), strict=True)
    assert sum(map(calibration.profile.estimate_seconds, work)) == pytest.approx(60 * 24, rel=0.05)
    assert (calibration.profile.quality == -1) == (draft_count < 20)


def test_times_are_read_from_a_package():
    unit = (
        '<trans-unit id="1"><source>One</source><target>Eins</target><mq:commitinfos>'
        '<mq:commitinfo editingtime="7500"/></mq:commitinfos></trans-unit>'
    )
    package = build_zip({"document.mqxliff": build_xliff('xmlns:mq="MQXliff"', unit)})
    assert read_rows(package, "job.mqxlz") == [("One", "Eins", 7.5, True)]


def test_a_second_copy_of_the_times_changes_nothing(scorer, timed):
    copied = [replace(segment, file="copy.csv") for segment in timed]
    assert calibrate(scorer, timed + copied) == calibrate(scorer, timed)


def test_too_few_rows_and_wrong_units_are_refused(scorer, timed):
    with pytest.raises(InputError, match="there are 12"):
        calibrate(scorer, timed[:12] * 3)
    with pytest.raises(InputError, match="not in seconds"):
        calibrate(scorer, [replace(s, editing_seconds=s.editing_seconds * 1000) for s in timed])


def test_a_named_profile_reaches_the_quote(scorer, daemon, timed, tmp_path):
    table, env = tmp_path / "times.csv", {"SEGSCORE_PROFILES": str(tmp_path / "profiles")}
    rows = (f"{s.source},{s.target},{s.editing_seconds},de\n" for s in timed)
    table.write_text("Source (en),MT,seconds,target_lang\n" + "".join(rows), "utf-8")
    server = "--server", daemon.address
    done = run_segscore("calibrate", table, "--name", "Ana", "-f", "json", *server, env=env)
    report = json.loads(done.stdout)
    assert report["breaks"] == 1 and report["profile"]["pace"] == pytest.approx(2, rel=0.01)
    assert report["after"]["total"] < 0.01 and report["before"]["total"] == pytest.approx(0.5)
    assert report == as_dict(calibrate(scorer, timed, CalibrateOptions("Ana")))

    request = json.dumps({"segments": list(map(as_dict, timed)), "name": "Ana"}).encode()
    with urllib.request.urlopen(f"{daemon.url}/segscore.v1.Quality/Calibrate", request) as response:
        assert json.load(response)["profile"]["pace"] == report["profile"]["pace"]

    # The sources differ only in a number.
    arguments = "--profile", "ana", "--no-internal-matches", "-f", "json"
    done = run_segscore("quote", table, *arguments, *server, env=env)
    real = sum(s.editing_seconds for s in timed) - 2400
    assert float(json.loads(done.stdout)["hours"]) == pytest.approx(real / 3600, abs=0.01)
    assert "valve" not in (tmp_path / "profiles" / "ana.json").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "newer"),
        ({"pace": -1}, "pace must be"),
        ({"spread": "x"}, "damaged"),
    ],
)
def test_a_bad_profile_is_refused(tmp_path, monkeypatch, change, message):
    monkeypatch.setenv("SEGSCORE_PROFILES", str(tmp_path))
    profile = replace(get_default_profile(), name="team")
    path = write_profile(profile)
    assert read_profile("Team") == profile
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        read_profile(path)
    with pytest.raises(InputError, match="saved are: team"):
        read_profile("other")
    with pytest.raises(InputError, match="a name of up to"):
        read_profile("../team")
