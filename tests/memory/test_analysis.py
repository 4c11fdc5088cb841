"""Quotes with a memory, near repetitions, and the files of a job's directory."""

import io
import json
import zipfile
from dataclasses import replace

import docx
import grpc
import pytest
from browser import launch_chromium
from openpyxl import load_workbook
from stub_engine import StubEngine
from typer.testing import CliRunner

from segscore import InputError, Segment
from segscore.documents import Document
from segscore.memory import TranslationMemory
from segscore.planning.calibrating import calibrate
from segscore.planning.inputs import iter_job_segments
from segscore.planning.profiles import read_profile, write_profile
from segscore.planning.quoting import QuoteOptions, quote
from segscore.results import as_dict
from segscore.v1 import quoting_pb2
from segscore.v1.quality_pb2_grpc import QualityStub
from segscore_cli import options
from segscore_cli.main import app
from segscore_exporters.quotes import write_quote

VALVE = "Close the blue valve before you open the pressure chamber."
SCREW = "Tighten the left screw of the housing to {} Nm."
UNITS = [("Safety", "Sicherheit"), (VALVE, "Schließen Sie das Ventil."), ("Care", "Pflege")]
LISTED = QuoteOptions("45", "EUR", list_segments=True)
EXPECTED_BANDS = [
    ("a", "Safety", "match 100%", 100),
    ("a", VALVE, "context match", 101),
    ("a", VALVE.replace("blue", "red"), "match 85-94%", 90),
    ("a", SCREW.format(10), "from scratch", None),
    ("a", SCREW.format(12), "internal match 95-99%", 99),
    ("a", SCREW.format(10), "repetition", None),
    ("b", SCREW.format(10), "repetition", None),
    ("b", VALVE.replace("blue valve", "old tap"), "match 75-84%", 80),
    ("b", SCREW.format(9).replace("left", "right"), "internal match 85-94%", 90),
]
JOB = [Segment(source, "", "en", "de", file=file) for file, source, *_ in EXPECTED_BANDS]


@pytest.fixture
def with_memory(write_tmx):
    with TranslationMemory(write_tmx(UNITS)) as memory:
        yield replace(LISTED, memory=memory)


@pytest.fixture
def run_quote(monkeypatch):
    monkeypatch.setattr(options, "_open_base_engine", lambda *_: StubEngine())

    def run(*arguments):
        arguments = ["quote", *map(str, arguments), "-f", "json", "--segments"]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout), result.stderr

    return run


def write_bytes(format, quoted):
    write_quote(format, quoted, out := io.BytesIO())
    return out


def test_the_analysis_reads_like_a_cat_tools(with_memory):
    quoted = quote(StubEngine(), JOB, with_memory)
    assert [(s.file, s.source, s.band, s.match_percent) for s in quoted.segments] == EXPECTED_BANDS
    assert [(row.category, row.segment_count, row.words) for row in quoted.analysis] == [
        ("locked", 0, 0),
        ("context match", 1, 10),
        ("repetition", 1, 10),
        ("cross-file repetition", 1, 10),
        ("match 100%", 1, 1),
        ("match 95-99%", 0, 0),
        ("match 85-94%", 1, 10),
        ("match 75-84%", 1, 10),
        ("internal match 95-99%", 1, 10),
        ("internal match 85-94%", 1, 10),
        ("new", 1, 10),
    ]
    for file in quoted.files:
        assert sum(r.words for r in quoted.analysis_by_file if r.file == file.name) == file.words
    book = load_workbook(write_bytes("xlsx", quoted))
    assert [cell.value for cell in book["Analysis"][3]] == ["Context match", 1, 10, 12.35]
    assert [cell.value for cell in book["Analysis by file"][2]][:2] == ["a", "Context match"]


def test_the_higher_of_the_files_rate_and_the_memorys_counts(with_memory):
    fuzzy = JOB[2]
    for fields, expected in [
        ({"match_percent": 100}, "match 100%"),
        ({"match_percent": 76}, "match 85-94%"),
        ({"match_percent": 100, "origin": "mt"}, "match 85-94%"),
        ({"locked": True}, "locked"),
    ]:
        assert (
            quote(StubEngine(), [replace(fuzzy, **fields)], with_memory).bands[0].name == expected
        )


def test_the_grid_sets_the_lowest_match(with_memory):
    job = [Segment(VALVE.replace("Close the blue valve", "Shut a red tap"), "")]
    assert quote(StubEngine(), job, with_memory).bands[0].name == "from scratch"
    lower = replace(with_memory, grid={"50": 90})
    assert quote(StubEngine(), job, lower).bands[0].name == "match 50-74%"


def test_a_fuzzy_match_never_costs_more_than_the_mt(with_memory):
    job = [replace(JOB[7], target="Schließen Sie den alten Hahn.")]
    plain, matched = (quote(StubEngine(), job, o).segments[0] for o in (LISTED, with_memory))
    assert (matched.band, matched.seconds) == ("match 75-84%", plain.seconds)


def test_a_copy_of_the_source_is_priced_as_untranslated():
    def price(target, target_lang="de"):
        (segment,) = quote(StubEngine(), [(VALVE, target, "en-US", target_lang)], LISTED).segments
        return segment.band, segment.seconds

    assert price(f"{VALVE} ") == price("") and price("")[0] == "from scratch"
    assert price(VALVE, "en-GB")[0] == "standard"


def test_the_daemon_prices_the_matches_that_segments_carry(scorer, daemon, with_memory):
    segments = list(map(as_dict, with_memory.memory.attach_best_matches(JOB)))
    with grpc.insecure_channel(daemon.address) as channel:
        for is_on in (None, False):
            request = quoting_pb2.QuoteRequest(
                segments=segments,
                rate="45",
                currency="EUR",
                list_segments=True,
                internal_matches=is_on,
            )
            expected = quote(scorer, JOB, replace(with_memory, internal_matches=is_on is None))
            response = QualityStub(channel).Quote(request)
            assert response == quoting_pb2.QuoteResponse(**expected.to_dict())
    assert not any("internal" in band.name for band in response.bands)


def test_a_memory_in_the_jobs_directory_is_not_work(run_quote, write_tmx, write_xliff, tmp_path):
    tmx = write_tmx(UNITS)
    assert run_quote(tmp_path)[0]["segment_count"] == 3
    write_xliff([(VALVE, "")])
    write_tmx([("Untranslated", ""), ("Copied text", "Copied text")], "work.tmx")
    quoted, messages = run_quote(tmp_path)
    assert quoted["segment_count"] == 3 and f"{tmx} is not in the quote" in messages
    from_library = quote(StubEngine(), tmp_path)
    assert from_library.segment_count == 3 and "client.tmx is not in" in from_library.warnings[0]
    quoted, messages = run_quote(tmp_path, "--tm", tmx)
    assert [s["band"] for s in quoted["segments"]] == ["match 100%", *["from scratch"] * 2]
    assert "Warning" not in messages
    assert run_quote(tmp_path, tmx)[0]["segment_count"] == 6
    assert "its own --tm" in run_quote("--tm", tmx, write_tmx(UNITS, "second.tmx"))[1]


def write_word_file(path):
    document = docx.Document()
    document.add_heading("Safety")
    document.add_paragraph("Ask Dr. Lee first. It holds 1.7 litres! 水开了。请小心。")
    document.add_table(1, 2).cell(0, 1).text = "In a cell"
    document.sections[0].footer.paragraphs[0].text = "In the footer"
    document.save(path)
    return path


def test_a_word_file_is_split_into_sentences(tmp_path):
    with zipfile.ZipFile(path := write_word_file(tmp_path / "manual.docx"), "a") as archive:
        paragraph = "<p><ins><r><t>Kept</t></r></ins><del><r><t> gone</t></r></del></p>"
        archive.writestr("word/footnotes.xml", f"<footnotes>{paragraph}</footnotes>")
    content = path.read_bytes()
    assert [segment.source for segment in iter_job_segments(Document(content))] == [
        *("Safety", "Ask Dr. Lee first.", "It holds 1.7 litres!", "水开了。", "请小心。"),
        *("In a cell", "In the footer", "Kept"),
    ]
    with pytest.raises(InputError, match=r"cut\.docx"):
        list(iter_job_segments(Document(content[:2000], "cut.docx")))


def test_a_directorys_word_files_are_quoted_once(run_quote, write_tmx, write_xliff, tmp_path):
    for name in ("manual.docx", "~$manual.docx"):
        write_word_file(tmp_path / name)
    quoted, messages = run_quote(tmp_path, "--tm", write_tmx(UNITS))
    assert quoted["segment_count"] == 7 and quoted["segments"][0]["band"] == "match 100%"
    assert "Warning" not in messages
    write_xliff([(VALVE, "")], "manual.docx.sdlxliff")
    quoted, messages = run_quote(tmp_path)
    assert quoted["segment_count"] == 1 and "manual.docx." in messages


def test_a_profile_for_other_languages_says_so(tmp_path):
    timed = [
        Segment(SCREW.format(n), "Ziehen Sie.", "en-US", "de", editing_seconds=8 + n % 5)
        for n in range(25)
    ]
    path = write_profile(calibrate(StubEngine(), timed).profile, tmp_path / "ana.json")

    def is_warned(target_lang):
        job, settings = [(VALVE, "", "en", target_lang)], QuoteOptions(profile=read_profile(path))
        return any("learnt for en-de" in w for w in quote(StubEngine(), job, settings).warnings)

    assert [is_warned(code) for code in ("ja", "de-AT", "")] == [True, False, False]
    stored = json.loads(path.read_text())
    del stored["language_pairs"]
    path.write_text(json.dumps(stored))
    assert not is_warned("ja")


def test_a_profile_is_not_learnt_from_near_repetitions():
    new = [
        Segment(f"Use {c * 3} {c * 4}.", "Los.", editing_seconds=10) for c in "abcdefghijklmnopqrst"
    ]
    near = [Segment(SCREW.format(n), "Los.", editing_seconds=1 if n else 10) for n in range(30)]
    result = calibrate(StubEngine(), new + near)
    assert result.left_to_grid == 29 and result.profile.pace == pytest.approx(1, rel=0.05)


def test_the_page_fits_a_phone(with_memory):
    name = "Bedienungsanleitung_Wasserkocher_2027_final_v3.docx.sdlxliff"
    job = [*JOB, Segment("水沸腾时不要打开盖子。" * 500, "", file=name)]
    quoted = quote(StubEngine(), job, replace(with_memory, rate="65000", currency="IDR"))
    with launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.set_content(write_bytes("html", quoted).getvalue().decode())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.locator("td", has_text=name).bounding_box()["width"] > 300
        assert page.locator(".total td", has_text=f"{quoted.price:,}").first.is_visible()
