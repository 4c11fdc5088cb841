import io
import json
import urllib.error
import urllib.request
from base64 import b64encode
from dataclasses import replace
from decimal import Decimal

import pytest
from browser import launch_chromium
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from processes import run_segscore

from segscore import InputError, Segment
from segscore.planning.discount_schedule import DiscountSchedule, parse_grid
from segscore.planning.profiles import get_default_profile
from segscore.planning.quoting import QuoteOptions, quote
from segscore.planning.quoting.money import apportion, parse_rate
from segscore_exporters.quotes import write_quote

LID = Segment(
    "Do not open the lid while it is hot.", "Öffnen Sie den heißen Deckel nicht.", "en", "de"
)
EUROS = QuoteOptions("45.50", "eur", list_segments=True)


def make_numbered_segment(number, **fields):
    return replace(LID, source=f"Do not open lid {number} while it is hot.", **fields)


@pytest.fixture(scope="module")
def quoted(scorer, example):
    odd = '=<b>"&.xlf'
    job = [
        example,
        replace(LID, file=odd),
        replace(LID, file=odd),
        replace(LID, source="=1+1 <script>", target="", file=odd),
        make_numbered_segment(1, match_percent=100, file=odd),
        Segment("水沸腾时不要打开盖子。", "", "zh", "en", file="c.xlf"),
    ]
    return quote(scorer, job, EUROS)


def test_the_grid_sorts_as_cat_tools_do():
    grid = DiscountSchedule(parse_grid("Repetitions=20%, 50-74=90"))
    expected = [
        (replace(LID, locked=True), "locked"),
        (LID, None),
        (replace(LID, source=f" {LID.source}", target="", file="other"), "repetition"),
        (replace(LID, target_lang="fr"), None),
        (replace(LID, match_percent=100), "match 100%"),
        (replace(LID, match_percent=90), "repetition"),
        (make_numbered_segment(1, match_percent=102), "context match"),
        (make_numbered_segment(2, match_percent=99.5), "match 95-99%"),
        (make_numbered_segment(3, match_percent=50), "match 50-74%"),
        (make_numbered_segment(4, match_percent=49), None),
        (make_numbered_segment(5, match_percent=100, origin="mt"), None),
        (make_numbered_segment(6, do_not_translate=True), "do not translate"),
    ]
    assert [grid.assign_band(segment) for segment, _ in expected] == [band for _, band in expected]
    assert (grid.percents["repetition"], grid.percents["match 50-74%"]) == (20, 90)


def test_each_band_is_priced_by_its_own_rule(scorer):
    empty = replace(LID, target="")
    job = [empty, LID, replace(LID, match_percent=100), replace(LID, locked=True), ("", "")]
    result = quote(scorer, job, replace(EUROS, grid={"100": 50}))
    new, repeated, matched, locked = (segment.seconds for segment in result.segments)
    assert (repeated, matched, locked) == pytest.approx((new / 4, new / 2, 0), abs=0.1)
    assert (result.words, result.weighted_words) == (36, 16)
    (waiting,) = quote(scorer, [empty], replace(EUROS, expect_mt=True)).segments
    (edited,) = quote(scorer, [LID], EUROS).segments
    assert waiting.band == "awaiting MT" and waiting.seconds < new
    assert edited.seconds == scorer.score([LID])[0].seconds


def test_lines_add_up_to_the_cent(quoted):
    assert quoted.currency == "EUR" and quoted.hours_low < quoted.hours < quoted.hours_high
    assert abs(quoted.price - quoted.hours * Decimal("45.50")) <= Decimal("0.005")
    assert float(quoted.hours) == pytest.approx(
        sum(segment.seconds for segment in quoted.segments) / 3600, abs=0.005
    )
    for lines in (quoted.files, quoted.bands):
        for name in ("hours", "price", "flat_hours", "words", "segment_count", "characters"):
            assert sum(getattr(line, name) for line in lines) == getattr(quoted, name)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 10**12), st.lists(st.floats(0, 1e9), min_size=1, max_size=12).filter(any))
def test_apportioning_preserves_the_total_and_the_proportions(cents, weights):
    cent = Decimal("0.01")
    parts = apportion(cents * cent, weights, cent)
    assert sum(parts) == cents * cent
    for part, weight in zip(parts, weights, strict=True):
        assert abs(float(part / cent) - cents * (weight / sum(weights))) <= 1.001


def test_a_long_job_stays_uncertain_until_the_editor_is_known(scorer):
    job = [make_numbered_segment(n, match_percent=80) for n in range(3000)]
    known = replace(get_default_profile(), name="ana", pace=2, centre=0, spread=0.05)
    uncalibrated, calibrated = (
        quote(scorer, job, QuoteOptions(4500, "JPY", p, internal_matches=False))
        for p in (None, known)
    )
    assert (
        uncalibrated.hours_high / uncalibrated.hours_low > 2
        and calibrated.hours_high / calibrated.hours_low < 1.2
    )
    assert float(calibrated.hours / uncalibrated.hours) == pytest.approx(2, rel=0.01)
    assert (
        calibrated.price == calibrated.price.to_integral()
        and "." not in calibrated.to_dict()["price"]
    )
    assert float(uncalibrated.flat_hours) == pytest.approx(3000 * 9 * 0.8 / 700, abs=0.01)


def test_what_cannot_be_scored_is_still_priced(scorer):
    result = quote(scorer, [("word " * 30_000, "Wort " * 30_000)])
    assert result.hours > 5 and result.price is None and "could not be scored" in result.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"rate": rate}, "the rate") for rate in ("-1", "NaN", "4,500", "1e3", "", 0.1 + 0.2)),
        ({"currency": "EURO"}, "ISO 4217"),
        ({"grid": {"fuzzy": 50}}, "no band"),
        ({"grid": {"100": 0.25}}, "percentage"),
        ({"words_per_hour": float("nan")}, "words per hour"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        QuoteOptions(**options)


def export_quote(format, quoted):
    out = io.BytesIO()
    write_quote(format, quoted, out)
    return out


def test_the_workbook_holds_numbers_and_no_formulas(quoted):
    book = load_workbook(export_quote("xlsx", quoted))
    assert book.sheetnames == ["Summary", "Files", "Bands", "Segments"]
    assert [c.value for c in book["Summary"][2]] == [
        "Estimate",
        *map(float, (quoted.hours, quoted.price)),
    ]
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "=1+1 <script>" in [cell.value for cell in cells]
    assert all(cell.data_type != "f" for cell in cells)


def test_the_clients_page_fits_one_sheet_and_omits_private_data(quoted):
    files = tuple(replace(f, name=f"/home/ana/rival/{f.name.split('/')[-1]}") for f in quoted.files)
    with launch_chromium() as browser:
        page = browser.new_page()
        page.set_content(
            export_quote("html", replace(quoted, files=files, profile="ana")).getvalue().decode()
        )
        text, pdf = page.inner_text("body"), page.pdf(format="A4")
    assert f"{quoted.price} EUR" in text and '=<b>"&.xlf' in text and b"/Count 1\n" in pdf
    assert "ana" not in text.split() and "rival" not in text and "lid" not in text


def post_quote(daemon, request):
    url = f"{daemon.url}/segscore.v1.Quality/Quote"
    with urllib.request.urlopen(url, json.dumps(request).encode()) as response:
        return json.load(response)


def test_command_library_and_daemon_agree(scorer, daemon, example):
    arguments = "--rate", "45,50", "--currency", "EUR", "--segments", "--server", daemon.address
    done = run_segscore("quote", example, example, *arguments, "-f", "json")
    expected = quote(scorer, example, EUROS).to_dict()
    assert json.loads(done.stdout) == expected and expected["segment_count"] == 8
    document = {"content": b64encode(example.read_bytes()).decode(), "name": str(example)}
    request = {"documents": [document], "rate": "45.50", "currency": "EUR", "list_segments": True}
    response = post_quote(daemon, request)
    assert all(response[name] == expected[name] for name in ("price", "hours_high", "difficulty"))
    assert [s["seconds"] for s in response["segments"]] == [
        s["seconds"] for s in expected["segments"]
    ]
    for bad in ({}, request | {"profile": {}}, request | {"rate": "free"}):
        with pytest.raises(urllib.error.HTTPError, match="400"):
            post_quote(daemon, bad)


def test_a_text_with_no_translation_has_a_time_and_a_difficulty(daemon, tmp_path):
    (tmp_path / "leaflet.txt").write_text(
        "Welcome, and thank you.\n\nKeep it dry, cool and dark.\n"
    )
    done = run_segscore("quote", tmp_path / "leaflet.txt", "--segments", "--server", daemon.address)
    lines = done.stdout.splitlines()
    assert "Difficulty" in lines[0] and "From scratch" in lines[2] and "Keep it dry" in lines[2]
    assert any(line.startswith("leaflet.txt") and "%)" in line for line in lines)


def test_skipped_files_in_a_directory_are_listed(daemon, example, tmp_path):
    for name in ("a.xlf", "b.txt", "c.pdf", "~$c.pdf"):
        (tmp_path / name).write_bytes(example.read_bytes())
    done = run_segscore("quote", tmp_path, "--server", daemon.address)
    assert f"not in the quote: {tmp_path / 'b.txt'}, {tmp_path / 'c.pdf'}. " in done.stderr


def test_a_grid_and_a_rate_as_people_and_programs_write_them():
    assert parse_grid("repetition=12,5,100=7,5%; 95=40,85=60") == {
        "repetition": 12.5,
        "100": 7.5,
        "95": 40,
        "85": 60,
    }
    assert DiscountSchedule({100: 20}).percents["match 100%"] == 20
    assert parse_rate(Decimal("42.500")) == Decimal("42.5")


def test_one_bad_file_stops_the_quote(example, tmp_path):
    (tmp_path / "cut.xlf").write_bytes(example.read_bytes()[:900])
    done = run_segscore("quote", example, tmp_path / "cut.xlf", "-o", tmp_path / "quote.html")
    assert done.returncode == 2 and "cut.xlf" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "quote.html").exists()
