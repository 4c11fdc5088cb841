"""The editor in Chromium, with a real daemon and model."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from editor_driver import (
    SAMPLE_SEGMENTS,
    EditorProcess,
    build_sdlxliff,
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
from processes import Daemon

from segscore_web.address import EditorAddress

CURRENT_SCORE = re.compile(r"^[a-z]+$")


@pytest.fixture(scope="module")
def context():
    with open_browser_context() as context:
        yield context


@pytest.fixture
def start_editor(context, daemon, tmp_path):
    """Start an editor and open its page. Its port gives it a localStorage of its own."""
    editors = []

    def start_and_open(content=None, engine=("--server", daemon.address), name="job.sdlxliff"):
        (tmp_path / name).write_bytes(content or build_sdlxliff())
        editors.append(EditorProcess(tmp_path / name, *engine))
        return editors[-1], load_editor(tab, editors[-1])

    try:
        with reuse_tab(context) as tab:
            yield start_and_open
    finally:
        for editor in editors:
            editor.stop(kill=True)


def wait_for_score(page, id):
    """Wait for the score of the current text of row `id`, and return it."""
    expect(locate_cell(page, id, "score")).to_have_attribute("data-grade", CURRENT_SCORE)
    return int(locate_cell(page, id, "score").inner_text())


def replace_words(page, id, words, text):
    select_text(page, id, words)
    page.keyboard.type(text)


def save_document(page):
    page.keyboard.press("Control+s")
    expect(page.locator("#saving")).to_have_text("Saved in job.edited.sdlxliff")


def simulate_crash(page):
    with page.expect_event("crash"), pytest.raises(Exception, match=r"ERR_ABORTED|crashed"):
        page.goto("chrome://crash")
    page.close()


def test_a_wrong_translation_is_flagged_corrected_and_saved(start_editor, tmp_path):
    editor, page = start_editor(engine=())
    wrong = wait_for_score(page, 1)
    assert wrong < 40
    assert "5" in get_highlighted_texts(page, 1, "critical")
    x, y = page.evaluate(
        """() => [...CSS.highlights.get("critical")].filter(range => String(range) === "5")
            .map(range => range.getBoundingClientRect()).map(box => [box.x + 3, box.y + 9])[0]"""
    )
    page.mouse.move(x, y)
    expect(page.locator("#tip")).to_contain_text("critical number")
    assert "2" in get_highlighted_texts(page, 1, "linked")

    # Until the response arrives, highlights follow their words and the score is marked stale.
    pending_routes = []
    page.route("**/Score", lambda route: pending_routes.append(route))
    replace_words(page, 1, "Der", "Dieser")
    assert "5" in get_highlighted_texts(page, 1, "critical")
    expect(locate_cell(page, 1, "score.stale")).to_be_visible()
    replace_words(page, 1, "5", "2")
    assert not {"5", "2"} & set(get_highlighted_texts(page, 1, "critical"))
    replace_words(page, 1, "Dieser", "Der")
    page.unroute("**/Score")
    assert wait_for_score(page, 1) > wrong
    assert get_highlighted_texts(page, 1, "critical") == []

    page.keyboard.press("Control+Enter")
    expect(locate_cell(page, 2)).to_be_focused()
    replace_words(page, 2, "Stopp", "<Start> & los")
    page.keyboard.press("Control+Enter")
    expect(locate_cell(page, 5)).to_be_focused()
    page.keyboard.type("Den Deckel ")
    page.keyboard.press("F8")
    page.keyboard.type("nicht")
    page.keyboard.press("End")
    page.keyboard.type(" öffnen.")
    expect(page.locator("#totals")).to_contain_text(re.compile(r"3 of 5 confirmed.*editing left"))
    page.keyboard.press("ArrowDown")
    save_document(page)

    expected = [
        (
            SAMPLE_SEGMENTS[0][0],
            "Der Wasserkocher fasst 2 Liter.",
            'conf="Translated" origin="nmt"',
        ),
        (
            SAMPLE_SEGMENTS[1][0],
            SAMPLE_SEGMENTS[1][1].replace("Stopp", "&lt;Start&gt; &amp; los"),
            'conf="Translated"',
        ),
        *SAMPLE_SEGMENTS[2:4],
        (SAMPLE_SEGMENTS[4][0], 'Den Deckel <g id="7">nicht</g> öffnen.', 'conf="Draft"'),
        SAMPLE_SEGMENTS[5],
    ]
    saved = (tmp_path / "job.edited.sdlxliff").read_bytes()
    assert saved == build_sdlxliff(expected)
    assert editor.file.read_bytes() == build_sdlxliff()
    (times,) = editor.state_directory.glob("*/times.jsonl")
    visits = [json.loads(line) for line in times.read_text().splitlines()]
    assert [(v["id"], v["keystrokes"], v["confirmed"]) for v in visits[:3]] == [
        ("1", 11, True),
        ("2", 14, True),
        ("5", 25, False),
    ]
    assert (visits[0]["target"], visits[0]["edited"]) == (SAMPLE_SEGMENTS[0][1], expected[0][1])
    assert visits[0]["editing_seconds"] > 0
    assert editor.stop() == 0
    assert "Wasserkocher" not in editor.log


def test_tags_and_locked_rows_are_protected(start_editor):
    _, page = start_editor()
    keys = page.keyboard
    original_target = "Drücken Sie <1>Stopp</1>, um das Wasser zu erhitzen.<2/>"
    select_text(page, 2, "Stopp", offset=0)
    for key in ("Backspace", "Backspace", "Control+b"):
        keys.press(key)
    assert get_displayed_target(page, 2) == original_target.replace("Sie ", "Sie")
    keys.press("Control+z")
    assert get_displayed_target(page, 2) == original_target
    select_text(page, 2, "Stopp", offset=5)
    keys.press("ArrowRight")
    keys.type("!")
    assert get_displayed_target(page, 2) == original_target.replace("</1>", "</1>!")
    keys.press("Control+a")
    keys.type("Start 😀 drücken")
    assert get_displayed_target(page, 2) == "Start 😀 drücken<1></1><2/>"
    expect(page.locator("#issues")).to_contain_text("enclose nothing in the target")
    select_text(page, 2, "Start")
    keys.press("F8")
    assert get_displayed_target(page, 2) == "<1>Start</1> 😀 drücken<2/>"
    select_text(page, 2, "😀", offset=2)
    keys.press("Backspace")
    locate_cell(page, 2, "source .tag").last.click()
    assert get_displayed_target(page, 2) == "<1>Start</1> <2/> drücken"
    keys.press("Shift+F8")
    assert get_displayed_target(page, 2) == "<1>Start</1>  drücken"
    expect(page.locator("#issues")).to_contain_text(re.compile("(major|critical) tag"))

    page.context.grant_permissions(["clipboard-write"])
    page.evaluate(
        """navigator.clipboard.write([new ClipboardItem({
            "text/html": "<b>bold</b>", "text/plain": "<img src=x>\\u0007\\r\\n" })])"""
    )
    keys.press("Control+v")
    assert get_displayed_target(page, 2) == "<1>Start</1> <img src=x>\n drücken"
    assert page.locator("#grid img:not(.tag), #grid b").count() == 0
    keys.press("Control+Shift+s")
    assert get_displayed_target(page, 2) == "Press <1>Start</1> to heat the water.<2/>"

    keys.press("Enter")
    expect(locate_cell(page, 4)).to_be_focused()
    locate_cell(page, 3).click()
    expect(page.locator("#issues")).to_contain_text("locked")
    for key in ("x", "Delete", "Control+Shift+s", "Control+Enter"):
        keys.press(key)
    assert get_displayed_target(page, 3) == SAMPLE_SEGMENTS[2][1]
    expect(locate_cell(page, 3, "state")).to_have_attribute("title", "Locked")

    # Whatever is typed, pasted or moved, every tag is there once, and pairs stay nested.
    failures = page.evaluate(
        """async () => {
            const { extractRange, insertTag, isTag, pasteAtoms, replaceRange } =
                await import("./atoms.js");
            const [open, close] = ["open", "close"].map(kind => id => ({ kind, id }));
            const source = [open("a"), "x", open("b"), "y", close("b"), close("a"),
                { kind: "empty", id: "c" }, open("a"), "z", close("a")];
            let [atoms, seed, failureCount] = [source, 1, 0];
            const drawInt = n => (seed = seed * 16807 % 2147483647) % n;
            const listTags = atoms => atoms.filter(isTag).map(t => t.kind + t.id).sort().join();
            for (let step = 0; step < 3000; step++) {
                const drawSpan = () =>
                    [0, 1].map(() => drawInt(atoms.length + 1)).sort((a, b) => a - b);
                const index = drawInt(source.length);
                const copied = extractRange(atoms, ...drawSpan());
                atoms = (step % 3 === 0
                    ? pasteAtoms(atoms, ...drawSpan(), copied, source, drawInt(2))
                    : isTag(source[index]) ? insertTag(atoms, ...drawSpan(), source, index)
                    : replaceRange(atoms, ...drawSpan(), "é😀".repeat(drawInt(3))))?.atoms ?? atoms;
                const openIds = [];
                const nested = atoms.every(t => t.kind === "open" ? openIds.push(t.id)
                    : t.kind !== "close" || openIds.pop() === t.id);
                failureCount += !nested || listTags(atoms) !== listTags(source);
            }
            return failureCount;
        }"""
    )
    assert failures == 0


def test_cut_and_paste_move_tags_within_their_segment(start_editor):
    _, page = start_editor(
        build_sdlxliff(
            [
                (SAMPLE_SEGMENTS[1][0], 'Los <g id="5">Stopp</g><x id="6"/> da', ""),
                SAMPLE_SEGMENTS[5],
            ]
        )
    )
    press_keys(page, "Control+a", "Control+x")
    assert get_displayed_target(page, 1) == "<1></1><2/>"
    press_keys(page, "Control+v", "Control+a", "Control+c", "Control+v")
    assert get_displayed_target(page, 1) == "Los <1>Stopp</1><2/> da"
    select_text(page, 1, "Los ", offset=3)
    press_keys(page, "Shift+End", "Control+x", "Home", "Control+v")
    assert get_displayed_target(page, 1) == " <1>Stopp</1><2/> daLos"
    press_keys(page, "Control+v")
    assert get_displayed_target(page, 1) == " <1>Stopp</1><2/> da Stopp daLos"
    press_keys(page, "Enter", "Control+a", "Control+v")
    assert get_displayed_target(page, 2) == " Stopp da"


def test_restoring_the_saved_text_restores_the_saved_state(start_editor):
    job = [
        (*SAMPLE_SEGMENTS[0][:2], 'conf="ApprovedSignOff"'),
        SAMPLE_SEGMENTS[3],
        (SAMPLE_SEGMENTS[5][0], "", 'conf="Translated"'),
    ]
    editor, page = start_editor(build_sdlxliff(job))
    press_keys(page, "x")
    expect(locate_cell(page, 1, "state")).to_have_attribute("title", "Not confirmed")
    save_document(page)
    press_keys(page, "Control+z", "Control+Enter", "x")
    save_document(page)
    page.reload()
    select_text(page, 2, "x")
    press_keys(page, "Backspace")
    save_document(page)
    assert editor.file.with_name("job.edited.sdlxliff").read_bytes() == build_sdlxliff(job)

    expect(locate_cell(page, 3, "score")).to_have_text("!")
    page.select_option("[name=show]", "weak")
    page.select_option("[name=order]", "worst")
    expect(page.locator(".row").first).to_have_attribute("data-id", "3")


def test_rows_are_numbered_and_issues_are_sorted_by_severity(start_editor):
    units = "".join(
        f'<trans-unit id="{id}"><source>{source}</source><target>{target}</target></trans-unit>'
        for id, source, target in [
            ("lid.caption", *SAMPLE_SEGMENTS[5][:2]),
            ("wait.caption", "Wait 10 minutes.", '<g id="1">Warte</g> 40 Minuten.'),
        ]
    )
    file = f'<file source-language="en" target-language="de"><body>{units}</body></file>'
    _, page = start_editor(f'<xliff version="1.2">{file}</xliff>'.encode(), name="job.xlf")
    expect(page.locator(".number")).to_have_text(["1", "2"])
    page.fill("[name=search]", "2")
    press_keys(page, "Enter")
    expect(page.locator("#issues")).to_contain_text("ID wait.caption")
    expect(page.locator("#issues")).to_contain_text("minor tag")
    expect(page.locator("#issues li").first).to_contain_text("critical")


PLURALS = r"""msgid ""
msgstr "Content-Type: text/plain; charset=ISO-8859-1\nLanguage: de\n"

msgid "One lid"
msgid_plural "Many lids"
msgstr[0] ""
msgstr[1] ""

msgid "Price"
msgstr "Preis"
"""


def test_an_empty_plural_is_saved_and_an_unwritable_edit_is_marked(start_editor):
    editor, page = start_editor(PLURALS.encode(), name="job.po")
    page.keyboard.type("Ein Deckel")
    press_keys(page, "Control+Enter")
    expect(page.locator("#hint")).to_contain_text("plural form is empty")
    press_keys(page, "Control+End")
    page.keyboard.type("Viele Deckel")
    press_keys(page, "Control+Enter")
    page.keyboard.insert_text("€")
    press_keys(page, "Control+s")
    expect(locate_cell(page, 2, "refusal")).to_contain_text("lacks a character")
    expected = PLURALS.replace('0] ""', '0] "Ein Deckel"').replace('1] ""', '1] "Viele Deckel"')
    assert editor.file.with_name("job.edited.po").read_text("latin-1") == expected

    assert editor.stop() == 2
    editor.start()
    page = open_page(page.context, editor)
    expect(locate_cell(page, 2, "refusal")).to_contain_text("lacks a character")
    select_text(page, 2, "€")
    press_keys(page, "Backspace")
    expect(locate_cell(page, 2, "refusal")).to_be_hidden()
    expect(page.locator("#saving")).to_have_text("Saved in job.edited.po")


def test_input_method_composition_is_not_interrupted(start_editor):
    job = [('Press <g id="1">Start</g> 2 times.', '<g id="1">x</g>を3回押します。', "")]
    _, page = start_editor(build_sdlxliff(job, "ja-JP"))
    ime = page.context.new_cdp_session(page)

    def compose(*stages):
        for text in stages:
            caret = {"selectionStart": len(text), "selectionEnd": len(text)}
            ime.send("Input.imeSetComposition", {"text": text, **caret})

    replace_words(page, 1, "x", "S")
    compose("か", "かい")
    # The score of the earlier keystroke arrives, and is painted, in mid-composition.
    assert wait_for_score(page, 1) < 40
    page.keyboard.press("Control+Enter")
    compose("かいし", "開始")
    ime.send("Input.insertText", {"text": "開始"})
    assert get_displayed_target(page, 1) == "<1>S開始</1>を3回押します。"
    expect(locate_cell(page, 1, "state")).to_have_attribute("title", "Not confirmed")

    page.keyboard.press("Control+a")
    compose("に", "2回")
    ime.send("Input.insertText", {"text": "2回"})
    compose("あ", "")
    assert get_displayed_target(page, 1) == "<1>2回</1>"
    save_document(page)
    page.reload()
    assert get_displayed_target(page, 1) == "<1>2回</1>"


def test_the_browser_is_started_without_the_token_on_its_command_line(start_editor):
    editor, page = start_editor()
    redirect_page = EditorAddress(next(editor.state_directory.iterdir())).write_redirect_page()
    assert editor.token not in redirect_page.as_uri()
    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(editor.url.removesuffix(editor.token))
    expect(page.locator("#problem")).to_contain_text("Open the address")
    assert page.locator(".row").count() == 0
    page.goto(redirect_page.as_uri())
    expect(locate_cell(page, 1)).to_have_text(SAMPLE_SEGMENTS[0][1])
    assert editor.token not in page.url


def test_untranslated_segments_need_attention_and_time(start_editor):
    _, page = start_editor(
        build_sdlxliff([("Rinse the filter under running water once a month.", "", "")] * 9)
    )
    expected = r"9 need attention · about [1-9]\d* min of editing left · 9 to translate"
    expect(page.locator("#totals")).to_contain_text(re.compile(expected))


def test_right_to_left(start_editor, tmp_path):
    _, page = start_editor(
        build_sdlxliff([("Aqua holds 2 litres.", "Aqua מכיל 5 ליטר", "")], "he-IL")
    )
    expect(locate_cell(page, 1)).to_have_css("direction", "rtl")
    expect(locate_cell(page, 1, "source")).to_have_css("direction", "ltr")
    assert wait_for_score(page, 1) < 40
    assert "5" in get_highlighted_texts(page, 1, "critical")
    replace_words(page, 1, "5", "2")
    select_text(page, 1, "ליטר", offset=2)
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type("ים.")
    wait_for_score(page, 1)
    assert "2" not in get_highlighted_texts(page, 1, "critical")
    save_document(page)
    assert "Aqua מכיל 2 ליטרים." in (tmp_path / "job.edited.sdlxliff").read_text("utf-8")


def test_no_edit_is_lost_when_the_tab_or_the_editor_is_killed(start_editor):
    editor, page = start_editor()
    context = page.context
    replace_words(page, 6, "rot", "blau")
    simulate_crash(page)
    page = open_page(context, editor)
    assert get_displayed_target(page, 6) == "Der Deckel ist blau."

    editor.stop(kill=True)
    expect(page.locator("#saving")).to_contain_text("Not connected")
    replace_words(page, 1, "5", "2")
    expect(locate_cell(page, 1, "score")).to_have_text("…")

    # Another server that binds the port meanwhile gets neither the token nor any text.
    received_requests = []

    class RecordingHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            received_requests.append((self.command, self.headers["Authorization"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n[1]")

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", editor.port), RecordingHandler) as other_server:
        threading.Thread(target=other_server.serve_forever, args=[0.05]).start()
        try:
            expect(page.locator("#problem")).to_contain_text("Open the address")
        finally:
            other_server.shutdown()
    assert set(received_requests) == {("GET", None)}

    editor.start()
    assert "recovered: 1" in editor.log
    wait_for_score(page, 1)
    expect(page.locator("#saving")).to_contain_text("Edits kept")

    editor.stop(kill=True)
    replace_words(page, 4, "heiß", "warm")
    simulate_crash(page)
    editor.start()
    page = open_page(context, editor)
    expected = ["Der Wasserkocher fasst 2 Liter.", "Das Wasser ist warm.", "Der Deckel ist blau."]
    assert [get_displayed_target(page, id) for id in (1, 4, 6)] == expected
    expect(page.locator("#aside")).to_be_hidden()
    assert editor.stop() == 0
    saved = editor.file.with_name("job.edited.sdlxliff").read_text("utf-8")
    assert all(text in saved for text in expected)


def test_editing_continues_while_the_daemon_is_down(start_editor):
    with Daemon() as first:
        editor, page = start_editor(engine=("--server", first.address))
        assert wait_for_score(page, 1) < 40
        first.process.kill()
    replace_words(page, 1, "5", "2")
    expect(page.locator("#activity")).to_contain_text("No scores")
    expect(locate_cell(page, 1, "score")).to_have_text("…")
    save_document(page)
    with Daemon("--port", first.address.rpartition(":")[2]):
        wait_for_score(page, 1)
        assert get_highlighted_texts(page, 1, "critical") == []
        expect(page.locator("#activity")).to_be_empty()
    editor.stop()
    assert "failed" not in editor.log


def test_changes_on_disk_and_in_another_tab_are_merged(start_editor):
    editor, page = start_editor()
    replace_words(page, 1, "5", "2")
    replace_words(page, 6, "rot", "blau")
    expect(open_page(page.context, editor).locator(".row").first).to_contain_text("fasst 2 Liter")
    page.bring_to_front()
    editor.file.write_bytes(build_sdlxliff()[:300])
    expect(page.locator("#problem")).to_contain_text("cannot be read")
    editor.file.write_bytes(
        build_sdlxliff().replace(b"ist hei", b"ist sehr hei").replace(b"rot.", b"lila.")
    )
    expect(page.locator("#notice")).to_contain_text("changed on disk")
    expect(locate_cell(page, 4)).to_have_text("Das Wasser ist sehr heiß.")
    assert get_displayed_target(page, 6) == "Der Deckel ist blau."
    page.click("#aside summary")
    expect(page.locator("#aside li")).to_contain_text("Der Deckel ist lila.")
    other = page.context.pages[1]
    select_text(other, 6, "Deckel", offset=6)
    page.click("text=Use this")
    expect(page.locator("#aside li")).to_contain_text(["Der Deckel ist blau."])
    expect(page.locator("#aside li")).to_have_count(1)
    expect(locate_cell(other, 6)).to_have_text("Der Deckel ist lila.")
    assert other.evaluate("getSelection().focusOffset") == len("Der Deckel")
    save_document(page)
    saved = editor.file.with_name("job.edited.sdlxliff").read_bytes()
    assert saved == editor.file.read_bytes().replace(b"fasst 5", b"fasst 2")


def test_a_big_file_scrolls_sorts_and_filters(start_editor):
    job = [SAMPLE_SEGMENTS[5], SAMPLE_SEGMENTS[3]] * 10_000
    job[12_344] = SAMPLE_SEGMENTS[0]
    _, page = start_editor(build_sdlxliff(job))
    expect(page.locator("#totals")).to_contain_text("10,000 of 20,000 confirmed")
    expect(page.locator("#activity")).to_be_empty()
    page.evaluate("document.getElementById('grid').scrollTop = 1e9")
    expect(locate_cell(page, 20_000)).to_be_in_viewport()
    assert page.locator(".row").count() < 100
    assert page.locator("#grid > *").count() < 50
    page.keyboard.type("Ja! ")
    assert get_displayed_target(page, 1) == "Ja! Der Deckel ist rot."
    expect(locate_cell(page, 1)).to_be_in_viewport()
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+f")
    page.keyboard.type("12345\n")
    expect(locate_cell(page, 12_345)).to_be_focused()
    worst = wait_for_score(page, 12_345)
    page.fill("[name=search]", "")
    expect(page.locator(".row.active .number")).to_have_text("12345")
    expect(locate_cell(page, 12_345)).to_be_in_viewport()
    page.select_option("[name=order]", "worst")
    expect(page.locator(".row").first).to_have_attribute("data-id", "12345")
    page.fill("[name=below]", str(worst + 1))
    expect(page.locator(".row")).to_have_count(1)
    page.click("#name")
    page.keyboard.press("F4")
    replace_words(page, 12_345, "5", "2")
    page.click("#update")
    expect(page.locator(".row")).to_have_count(0)


def test_a_replacement_in_many_time_slices_and_requests_is_atomic(start_editor):
    original = build_sdlxliff([SAMPLE_SEGMENTS[5]] * 600)
    editor, page = start_editor(original)
    output = editor.file.with_name("job.edited.sdlxliff")
    press_keys(page, "Control+h")
    page.keyboard.type("rot")
    page.fill("[name=replacement]", "blau")
    # With this clock, a time slice ends after each chunk of rows.
    page.evaluate("() => { let time = 0; performance.now = () => time += 1000; }")
    hint_before_saving = page.evaluate(
        """() => {
            const pressKey = key => document.activeElement.dispatchEvent(
                new KeyboardEvent("keydown", { key, ctrlKey: true, bubbles: true }));
            pressKey("Enter");
            const hint = document.getElementById("hint").textContent;
            pressKey("s");
            return hint;
        }"""
    )
    assert hint_before_saving == ""
    expect(page.locator("#saving")).to_have_text("Saved in job.edited.sdlxliff")
    assert output.read_bytes() == original.replace(b"rot.", b"blau.")

    press_keys(page, "Control+z")
    expect(page.locator("#hint")).to_have_text("Undid the replacement in 600 segments.")
    expect(page.locator("#match-count")).to_have_text("600 matches in targets")
    save_document(page)
    assert output.read_bytes() == original
