"""The editor's tools in Chromium, with a real daemon. Most tests share one job, a directory."""

import re
import sys
from zipfile import ZipFile

import pytest
from editor_driver import (
    EditorProcess,
    build_sdlxliff,
    build_xliff,
    get_displayed_target,
    get_highlighted_texts,
    load_editor,
    locate_cell,
    open_browser_context,
    open_page,
    press_keys,
    reuse_tab,
    select_text,
)
from playwright.sync_api import expect
from processes import run_segscore

from segscore.documents import Document
from segscore.project import find_project

VALVE = 'Close <g id="{0}">valve 4</g> first.', 'Zuerst <g id="{0}">Hahn 4</g> zumachen.'
FILES = {
    "arabic.xlf": build_xliff(
        [
            ("Open %@ now", "افتح %@ الآن"),
            ("The filters", "المُرشِّحات"),
            ("Clean the filters", "نظف المرشحات"),
        ],
        "ar",
    ),
    "context.xlf": build_xliff(
        [
            (
                'Drain the boiler before <x id="1" equiv-text="{day}"/> every single week.',
                "",
                'maxwidth="20" size-unit="char"',
                "<note>Shown on the &lt;b&gt;display</note>",
            ),
            ("Hello {name}", "Hallo {nome}"),
        ]
    ),
    "decisions.xlf": build_xliff(
        [
            ("The jug holds 3 litres.", "Der Krug fasst 8 Liter."),
            (
                "Use 11 g, 22 g, 33 g, 44 g, 55 g, 66 g or 77 g.",
                "Nimm 12 g, 23 g, 34 g, 45 g, 56 g, 67 g oder 78 g.",
            ),
        ]
    ),
    "locked.sdlxliff": build_sdlxliff([("Wait 2 hours.", "Warte 9 Stunden.", 'locked="true"')]),
    "more/repeats.sdlxliff": build_sdlxliff(
        [
            (VALVE[0].format(number), VALVE[1].format(number), f'conf="{state}"')
            for number, state in enumerate(["Draft", "Draft", "Draft", "Translated"], 5)
        ],
        "de",
    ),
    "replace.xlf": build_xliff(
        [
            ("A small pump", 'Eine <g id="1">kleine</g> Pumpe, eine pumpe'),
            ("Pump housing {pumpe}", "Pumpengehäuse {pumpe}"),
            ("Pump", "😀 Pümpe"),
        ]
    ),
    "states.sdlxliff": build_sdlxliff(
        [
            ("Already done.", "Schon fertig.", 'conf="ApprovedSignOff"'),
            ("Nice: www.a.example/schon", "Schön: www.a.example/schon", 'conf="Draft"'),
            ("Descale the filter.", "", ""),
        ],
        "de",
    ),
    "tags.xlf": build_xliff(
        [
            (
                'Ask <x id="1"/> about <x id="2"/> today.',
                'Frage <x id="1"/> heute nach <x id="2"/>.',
            )
        ]
    ),
}
MEMORY = (
    '<tmx version="1.4"><header srclang="en"/><body><tu>'
    '<tuv xml:lang="en"><seg>Drain the boiler before <ph x="9"/> every single month.</seg></tuv>'
    '<tuv xml:lang="de"><seg>Kessel jeden Monat vor <ph x="9"/> leeren.</seg></tuv>'
    "</tu></body></tmx>"
)


@pytest.fixture(scope="module")
def context():
    with open_browser_context() as context:
        yield context


@pytest.fixture(scope="module")
def editor(daemon, tmp_path_factory):
    root = tmp_path_factory.mktemp("editor")
    for name, content in (FILES | {"prices.csv": b"source,target\nYes,Ja\n"}).items():
        (root / "job" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "job" / name).write_bytes(content)
    (root / "memory.tmx").write_text(MEMORY)
    (root / "terms.csv").write_text("en,de\nboiler,Heizkessel\n")
    references = "--tm", root / "memory.tmx", "--glossary", root / "terms.csv"
    editor = EditorProcess(root / "job", "--server", daemon.address, *references)
    yield editor
    editor.stop(kill=True)


@pytest.fixture
def tab(context):
    with reuse_tab(context) as tab:
        yield tab


@pytest.fixture
def page(tab, editor):
    return load_editor(tab, editor)


@pytest.fixture
def module_page(tab, editor):
    """A document that can import the page's modules, and loads no job."""
    tab.goto(f"http://127.0.0.1:{editor.port}/icon.svg")
    return tab


def go_to_segment(page, id):
    press_keys(page, "Control+f")
    page.keyboard.insert_text(id)
    press_keys(page, "Enter")
    expect(locate_cell(page, id)).to_be_focused()


def list_targets(page, file, count):
    return [get_displayed_target(page, f"{file}/{number}") for number in range(1, count + 1)]


def test_find_and_replace(page):
    original = list_targets(page, "replace.xlf", 3)
    press_keys(page, "Control+h")
    page.keyboard.type("pumpe")
    expect(page.locator("#match-count")).to_have_text(
        "3 matches in targets. Skipping 1 in a placeholder, 1 with other diacritics."
    )
    assert get_highlighted_texts(page, "replace.xlf/3", "skipped") == ["Pümpe"]
    page.check("[name=replaceAnyMarks]")
    assert get_highlighted_texts(page, "replace.xlf/3", "match") == ["Pümpe"]
    page.check("[name=wholeWords]")
    expect(page.locator("#match-count")).to_have_text(
        "3 matches in targets. Skipping 1 in a placeholder."
    )
    page.fill("[name=replacement]", "Düse $&")
    press_keys(page, "Control+Enter")
    expect(page.locator("#hint")).to_have_text(
        "Replaced 3 matches in 2 segments. Left 1 in a placeholder."
    )
    assert list_targets(page, "replace.xlf", 3) == [
        "Eine <1>kleine</1> Düse $&, eine Düse $&",
        original[1],
        "😀 Düse $&",
    ]
    press_keys(page, "Control+z")
    assert list_targets(page, "replace.xlf", 3) == original
    page.check("[name=matchCase]")
    page.check("[name=matchMarks]")
    expect(page.locator("#match-count")).to_have_text(
        "1 match in targets. Skipping 1 in a placeholder."
    )

    page.fill("[name=search]", "Eine kleine Pumpe")
    page.fill("[name=replacement]", "Die winzige Düse")
    press_keys(page, "Enter")
    assert get_highlighted_texts(page, "replace.xlf/1", "current") == ["Eine kleine Pumpe"]
    press_keys(page, "Enter", "Escape")
    expect(locate_cell(page, "replace.xlf/1")).to_be_focused()
    assert get_displayed_target(page, "replace.xlf/1") == "Die <1>winzige</1> Düse, eine pumpe"


def test_replacing_reports_skipped_matches_and_lowered_states(page):
    press_keys(page, "Control+h")
    page.keyboard.insert_text("schon")
    page.fill("[name=replacement]", "Bereits")
    press_keys(page, "Control+Enter")
    expect(page.locator("#hint")).to_have_text(
        "Replaced 1 match in 1 segment. Left 1 with other diacritics, "
        "1 in a URL or email address. 1 confirmed segment is a draft again."
    )
    expected = ["Bereits fertig.", "Schön: www.a.example/schon"]
    assert list_targets(page, "states.sdlxliff", 2) == expected
    press_keys(page, "Control+z", "Escape")

    go_to_segment(page, "states.sdlxliff/1")
    press_keys(page, "Control+u", "Control+Enter")
    state = locate_cell(page, "states.sdlxliff/1").evaluate(
        "async cell => (await import('./row_view.js')).findRow(cell).segment.state"
    )
    assert state == "final"


def test_only_arabic_vowel_marks_are_ignored_in_replacing(module_page):
    cases = [
        ("schön", "SCHO\u0308N", False),
        ("علم", "عَلَـم", False),
        ("schön", "schon", True),
        ("ma", "ma\u0301", True),
        ("laska", "łaska", True),
        ("все", "всё", True),
        ("امل", "أمل", True),
    ]
    actual = module_page.evaluate(
        """async cases => {
            const { TextSearch } = await import("./search.js");
            return cases.map(([query, text]) => new TextSearch(query).hasOtherMarks(text));
        }""",
        cases,
    )
    assert actual == [expected for *_, expected in cases]


def test_a_pair_stays_around_its_unchanged_text(module_page):
    cases = [
        ("Wähle [Start], bitte", "Wähle Start", "Tippe auf Start", "Tippe auf [Start], bitte"),
        ("[Start] wählen", "Start wählen", "Auf Start tippen", "Auf [Start] tippen"),
        ("Wähle [Start]", "Wähle Start", "Start antippen", "[Start] antippen"),
        ("Wähle [Start nun]", "Wähle Start", "Tippe auf Start", "Tippe auf [Start nun]"),
        ("[開始]を押す", "開始を押す", "次に開始を選ぶ", "次に[開始]を選ぶ"),
        ("[Start]", "Start", "Start nun", "[Start nun]"),
    ]
    actual = module_page.evaluate(
        """async cases => {
            const { replaceRanges } = await import("./splicing.js");
            return cases.map(([marked, query, text]) => {
                const target = marked.replace("[", "").replace("]", "");
                const target_codes = [
                    { id: "1", kind: "open", offset: marked.indexOf("[") },
                    { id: "1", kind: "close", offset: marked.indexOf("]") - 1 },
                ];
                const start = target.indexOf(query);
                const ranges = [{ start, end: start + query.length }];
                const result = replaceRanges({ target, target_codes }, ranges, text);
                const [open, close] = result.target_codes.map(code => code.offset);
                return [...result.target].toSpliced(close, 0, "]").toSpliced(open, 0, "[").join("");
            });
        }""",
        cases,
    )
    assert actual == [expected for *_, expected in cases]


def test_an_empty_target_is_accepted_twice_and_editing_withdraws_that(page, editor):
    id, output = "states.sdlxliff/3", editor.file.with_name("job.edited")
    score = locate_cell(page, id, "score")
    go_to_segment(page, id)
    for key in ("Control", "Shift", "Enter", "Enter"):
        page.keyboard.down(key)
    for key in ("Enter", "Shift", "Control"):
        page.keyboard.up(key)
    expect(page.locator("#hint")).to_contain_text("Accept again")
    expect(score).to_have_text("!")
    press_keys(page, "Control+Shift+Enter")
    expect(score).to_have_text("OK")
    store, location = find_project([output]).decisions, ("states.sdlxliff", "3")
    assert location in [(d.file, d.segment_id) for d in store.list_decisions()]
    with page.expect_response(lambda r: r.url.endswith("/store") and "withdrawal" in r.json()):
        page.keyboard.insert_text("Filter entkalken.")
    assert location not in [(d.file, d.segment_id) for d in store.list_decisions()]
    press_keys(page, "Control+z")
    assert get_displayed_target(page, id) == ""
    expect(page.locator("#score-summary")).to_contain_text("Needs attention")
    expect(score).to_have_text("!")


def test_the_active_row_stays_visible_after_resizing(page):
    locate_cell(page, "more/repeats.sdlxliff/3").click()
    page.set_viewport_size({"width": 390, "height": 740})
    expect(page.locator(".row.active .target")).to_be_in_viewport()


def test_any_replacement_keeps_every_tag_in_order(module_page):
    failures = module_page.evaluate(
        """async () => {
            const { replaceRanges } = await import("./splicing.js");
            const { TextSearch } = await import("./search.js");
            let seed = 1;
            const drawInt = n => (seed = seed * 16807 % 2147483647) % n;
            const drawText = length =>
                Array.from({ length }, () => [..."ab 😀("][drawInt(5)]).join("");
            return Array.from({ length: 2000 }).flatMap(() => {
                const [target, query, text] = [12, 1 + drawInt(3), drawInt(5)].map(drawText);
                const offsets = [0, 1, 2, 3].map(() => drawInt(13)).sort((a, b) => a - b);
                const target_codes = offsets.map((offset, n) =>
                    ({ offset, kind: n % 2 ? "close" : "open", id: `${n >> 1}` }));
                const segment = { target, target_codes };
                const matches = new TextSearch(query).findMatches(segment, "target");
                const result = replaceRanges(segment, matches, text);
                const end = [...result.target].length;
                const bounds = [0, ...result.target_codes.map(code => code.offset), end];
                const isValid = result.target === target.replaceAll(query, text) &&
                    bounds.length === 6 && bounds.every((n, i) => !i || bounds[i - 1] <= n);
                return isValid ? [] : [[segment, query, text]];
            });
        }"""
    )
    assert failures == []


def test_arabic_search_and_placeholders(page):
    page.fill("[name=search]", "المرشحات")
    expect(page.locator(".row")).to_have_count(2)
    assert get_highlighted_texts(page, "arabic.xlf/2", "match") == ["المُرشِّحات"]
    go_to_segment(page, "arabic.xlf/1")
    press_keys(page, "Control+End")
    page.keyboard.type(" %1$@!")
    assert get_displayed_target(page, "arabic.xlf/1") == "افتح %@ الآن %1$@!"
    left_edges = locate_cell(page, "arabic.xlf/1", "target .placeholder").first.evaluate(
        """({ firstChild: text }) => [0, 1].map(index => {
            const range = new Range();
            range.setStart(text, index);
            range.setEnd(text, index + 1);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert left_edges[0] < left_edges[1]


def test_repetitions(page):
    file = "more/repeats.sdlxliff"
    page.select_option("[name=show]", "repeated")
    expect(page.locator(".repetition")).to_have_text(["×4"] * 4)
    select_text(page, f"{file}/3", "Zuerst")
    page.keyboard.type("Erst")
    expect(page.locator(".repetition")).to_have_text(["≠4"] * 4)
    expect(page.locator("#issues")).to_contain_text("translated differently in segment")
    before = list_targets(page, file, 4)
    select_text(page, f"{file}/1", "Hahn")
    page.keyboard.type("Ventil")
    press_keys(page, "Control+Enter")
    expect(page.locator("#hint")).to_contain_text("Updated 1 repetition. Left 2 repetitions")
    updated = "Zuerst <1>Ventil 4</1> zumachen."
    assert list_targets(page, file, 4) == [updated, updated, *before[2:]]
    press_keys(page, "Control+z")
    assert list_targets(page, file, 4) == [updated, *before[1:]]
    press_keys(page, "Control+y")
    assert list_targets(page, file, 2) == [updated, updated]

    locate_cell(page, f"{file}/1").focus()
    press_keys(page, "Control+u")
    expect(locate_cell(page, f"{file}/1", "state")).to_have_attribute("title", "Not confirmed")
    locate_cell(page, f"{file}/3").focus()
    expect(locate_cell(page, f"{file}/3", "score")).to_have_attribute("data-grade", re.compile("."))
    page.click("#issues li:has-text('inconsistency') >> text=Dismiss")
    expect(locate_cell(page, f"{file}/3", "repetition")).to_have_text("×4")
    page.reload()
    page.select_option("[name=show]", "inconsistent")
    expect(page.locator(".row")).to_have_count(3)


def test_decisions(page, context, editor):
    other = open_page(context, editor)
    page.bring_to_front()
    go_to_segment(page, "decisions.xlf/1")
    number_issue = page.locator("#issues li", has_text="critical number")
    expect(number_issue).to_have_class("issue selected")
    press_keys(page, "Control+d")
    expect(page.locator("#issues")).to_contain_text("1 highlight dismissed")
    expect(page.locator("#score-summary")).not_to_contain_text("No issue found")
    expect(number_issue).to_have_count(0)
    press_keys(page, "Control+u")
    expect(number_issue).to_have_count(1)

    press_keys(page, "Control+Enter")
    expect(page.locator("#hint")).to_contain_text("still needs attention")
    press_keys(page, "Control+Shift+Enter")
    for tab in (page, other):
        expect(locate_cell(tab, "decisions.xlf/1", "score")).to_have_text("OK")
    other.close()
    page.keyboard.type("x")
    expect(number_issue).to_have_count(1)


def test_seven_reasons_are_visible_and_locked_rows_are_listed_apart(page):
    go_to_segment(page, "decisions.xlf/2")
    reasons = page.locator("#issues li", has_text="critical number")
    expect(reasons).to_have_count(7)
    expect(reasons.last).to_be_in_viewport(ratio=1)
    press_keys(page, "F2")
    expect(reasons.nth(1)).to_have_class("issue selected")

    page.fill("[name=search]", "")
    expect(page.locator("#totals")).to_contain_text("1 locked and flagged")
    expect(page.locator("#activity")).to_be_empty()
    page.select_option("[name=show]", "weak")
    expect(page.locator(".row.locked")).to_have_count(0)
    count = page.locator(".row").count()
    expect(page.locator("#totals")).to_contain_text(f" {count} need attention")
    page.select_option("[name=show]", "locked")
    expect(page.locator(".row")).to_have_count(1)


def test_context_is_shown_and_inserted_by_key(page):
    go_to_segment(page, "context.xlf/1")
    pane = page.locator("#details")
    for text in ("Shown on the <b>display", "0 of 20 characters", "{day}", "boiler → Heizkessel"):
        expect(pane).to_contain_text(text)
    expect(pane.locator("del, ins")).to_have_text(["month", "week"])
    press_keys(page, "Control+1")
    expect(pane.locator("#length .critical")).to_have_text("31 of 20 characters")
    select_text(page, "context.xlf/1", "Kessel")
    press_keys(page, "Control+2")
    expect(locate_cell(page, "context.xlf/1")).to_contain_text("Heizkessel")
    assert get_displayed_target(page, "context.xlf/1") == "Heizkessel jeden Monat vor <1/> leeren."
    press_keys(page, "Control+Shift+Digit1")
    assert get_displayed_target(page, "context.xlf/1") == "Heizkessel<1/> jeden Monat vor  leeren."

    go_to_segment(page, "context.xlf/2")
    expect(pane).to_contain_text("F9")
    press_keys(page, "F9")
    assert get_displayed_target(page, "context.xlf/2") == "Hallo {name}"


def test_standalone_tags_are_placed_again_after_retyping(page):
    id = "tags.xlf/1"
    go_to_segment(page, id)
    press_keys(page, "Control+a")
    page.keyboard.type("Bitte  zu  fragen.")
    expect(page.locator("#issues")).to_contain_text("belongs inside the text")
    press_keys(page, "Control+Enter")
    expect(page.locator("#hint")).to_contain_text("displaced tag")
    press_keys(page, "Control+a")
    for text in ("Bitte ", " zu "):
        page.keyboard.type(text)
        press_keys(page, "F8")
    page.keyboard.type(" fragen.")
    press_keys(page, "F8")
    assert get_displayed_target(page, id) == "Bitte <1/> zu <2/> fragen."
    expect(page.locator("#hint")).to_contain_text("Every tag is placed")


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 740})
    page.click("#open-replace")
    for selector in ("#save", "#replace-all", "#close-replace", "[name=order]", "#score-summary"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    overflowing = page.evaluate(
        """[...document.querySelectorAll("body, header, #grid, #details, footer")]
            .filter(element => element.scrollWidth > element.clientWidth).length"""
    )
    assert overflowing == 0


def test_a_directory_is_finished_by_keyboard_and_passes_the_gate(page, editor, daemon):
    expect(page.locator(".file-name:not(:empty)").first).to_have_text("arabic.xlf")
    assert "prices.csv: its format cannot be edited" in editor.log
    output = editor.file.with_name("job.edited")
    references = "--tm", output.with_name("memory.tmx"), "--glossary", output.with_name("terms.csv")
    totals = page.locator("#totals")
    expect(totals).to_contain_text("attention")
    expect(page.locator("#activity")).to_be_empty()
    press_keys(page, "F4")
    while "0 need attention" not in totals.inner_text().split(" · "):
        id = page.locator(".row.active").get_attribute("data-id")
        is_empty = not get_displayed_target(page, id)
        press_keys(page, *["Control+Shift+Enter"] * (2 if is_empty else 1))
        expect(locate_cell(page, id, "score")).to_have_text("OK")
    go_to_segment(page, "locked.sdlxliff/1")
    press_keys(page, "Control+Shift+Enter", "Control+s")
    expect(locate_cell(page, "locked.sdlxliff/1", "score")).to_have_text("OK")
    expect(page.locator("#saving")).to_have_text("Saved in job.edited")

    gate = run_segscore(
        "score", output, "--fail-under", 64, "--server", daemon.address, *references
    )
    assert gate.returncode == 0, gate.stdout + gate.stderr
    for name, content in FILES.items():
        assert (editor.file / name).read_bytes() == content
        assert len(list(Document(output / name).segments())) == content.count(b"<trans-unit")


def test_a_package_is_scored_while_typing_and_refined_by_another_model(tab, tiny, tmp_path):
    with ZipFile(tmp_path / "job.sdlppx", "w") as package:
        for name in ("a", "b"):
            package.writestr(f"de-DE/{name}.sdlxliff", build_sdlxliff([("Lid", "Deckel", "")]))
    launcher = (
        "import os; os.environ.pop('SEGSCORE_MODEL', None);"
        "from segscore.scoring.loading import registry as r;"
        f"r.DEFAULT_MODEL, r.TYPING_MODEL = r.FIRST_RELEASE, {str(tiny / 'model')!r};"
        "from segscore_cli.main import main; main()"
    )
    editor = EditorProcess(tmp_path / "job.sdlppx", command=[sys.executable, "-c", launcher])
    try:
        page, id = load_editor(tab, editor), "de-DE/a.sdlxliff/1"
        expect(page.locator(".file-name")).to_have_text(["de-DE/a.sdlxliff", "de-DE/b.sdlxliff"])
        expect(page.locator("#totals")).to_contain_text("attention")
        boxes, responses = [row.bounding_box() for row in page.locator(".row").all()], []
        page.on("response", lambda r: r.url.endswith("/Score") and responses.append(r))
        with page.expect_response(
            lambda r: r.url.endswith("/Score") and not r.request.post_data_json.get("typing")
        ):
            page.keyboard.insert_text("Der ")
        typed, refined = (response.json()["results"][0] for response in responses[:2])
        assert responses[0].request.post_data_json["typing"]
        assert typed["model"] != refined["model"]
        score = locate_cell(page, id, "score:not(.provisional)")
        expect(score).to_have_text(str(int(refined["score"])))
        assert [row.bounding_box() for row in page.locator(".row").all()] == boxes
        page.close()
    finally:
        editor.stop(kill=True)
