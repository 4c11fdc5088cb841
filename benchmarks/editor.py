"""The editor's latency from a keystroke to its score, and its frame times.

python benchmarks/editor.py [PAUSES]

Needs the `dev` extra, and Chromium on PATH. Each of the PAUSES, 100 by default, takes 0.6 s: four
keys at `KEY_DELAY_MS`, then a fifth whose score is timed.
"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from browser import launch_chromium
from editor_driver import EditorProcess, build_sdlxliff

SEGMENT_COUNT = 20_000
KEY_DELAY_MS = 120
SCROLL_FRAME_COUNT = 300
JOB = [
    (
        'Close the <g id="1">inlet valve</g> before you open the pressure chamber, and wait until '
        "the green light on the front panel has stopped flashing.",
        'Schließen Sie das <g id="1">Einlassventil</g>, bevor Sie die Druckkammer öffnen, und '
        "warten Sie, bis die grüne Leuchte an der Vorderseite nicht mehr blinkt.",
        'conf="Draft"',
    ),
    ("The tank holds 12 litres.", "Der Tank fasst 21 Liter.", 'conf="Draft"'),
    (
        "Replace the seal once a year, or sooner if you notice water under the housing.",
        "Ersetzen Sie die Dichtung einmal im Jahr oder früher, wenn Sie Wasser unter dem Gehäuse "
        "bemerken.",
        'conf="Draft"',
    ),
    ("Care and cleaning", "Pflege und Reinigung", 'conf="Draft"'),
]

# Times the interval from the last keydown event to the frame that shows the new text's score.
LATENCY_SCRIPT = """() => {
    addEventListener("keydown", event => { window.keydownTime = event.timeStamp; }, true);
    window.waitForScore = () => new Promise(resolve => {
        const check = () => {
            const scored = document.querySelector(".active .score").dataset.grade;
            if (scored) resolve(performance.now() - window.keydownTime);
            else requestAnimationFrame(check);
        };
        requestAnimationFrame(check);
    });
}"""
FRAME_SCRIPT = """() => {
    const times = [performance.now()];
    let frame;
    const record = () => {
        times.push(performance.now());
        frame = requestAnimationFrame(record);
    };
    frame = requestAnimationFrame(record);
    window.stopRecording = () => {
        cancelAnimationFrame(frame);
        return times.slice(1).map((time, index) => time - times[index]);
    };
}"""
SCROLL_SCRIPT = """async ([frames, pixels]) => {
    const grid = document.getElementById("grid");
    const times = [];
    grid.scrollTop = 0;
    while (times.length <= frames) {
        times.push(await new Promise(requestAnimationFrame));
        grid.scrollTop += pixels ?? grid.scrollHeight / frames;
    }
    return times.slice(1).map((time, index) => time - times[index]);
}"""


def measure_score_latencies(page: Page, count: int) -> list[float]:
    """Type a new word into each of `count` segments, so that no score is cached."""
    page.evaluate(LATENCY_SCRIPT)
    times = []
    for number in range(count):
        word = "".join("aeinrstulk"[int(digit)] for digit in f"{number:03}")
        page.keyboard.press("End")
        page.keyboard.type(f" {word}", delay=KEY_DELAY_MS)
        page.keyboard.down("n")
        times.append(page.evaluate("waitForScore()"))
        page.keyboard.up("n")
        page.keyboard.press("Enter")
    return times


def measure_batch_frames(page: Page, key: str, hint: str) -> list[float]:
    """Press `key`, and return the frame times until the server has journalled its edits."""
    page.evaluate(FRAME_SCRIPT)
    page.keyboard.press(key)
    expect(page.locator("#hint")).to_contain_text(hint)
    # The page sends a save only after all its edits.
    with page.expect_request("**/editor/save", timeout=120_000):
        page.keyboard.press("Control+s")
    times = page.evaluate("stopRecording()")
    expect(page.locator("#saving")).to_contain_text("Saved", timeout=300_000)
    return times


def print_timings(name: str, times: list[float]) -> None:
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"| {name} | {statistics.median(times):.0f} | {p95:.0f} | {max(times):.0f} |")


def main() -> None:
    # Each row appears when it is measured, also through a pipe.
    sys.stdout.reconfigure(line_buffering=True)
    with TemporaryDirectory() as directory, launch_chromium() as browser:
        file = Path(directory, "job.sdlxliff")
        file.write_bytes(build_sdlxliff(JOB * (SEGMENT_COUNT // len(JOB))))
        editor = EditorProcess(file)
        try:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            started = time.perf_counter()
            page.goto(editor.url)
            page.wait_for_selector(".row.active")
            print(
                f"The page shows {SEGMENT_COUNT:,} segments "
                f"after {time.perf_counter() - started:.1f} s."
            )
            expect(page.locator("#totals")).to_contain_text("editing left")
            expect(page.locator("#activity")).to_be_empty()
            print("\n| Milliseconds | Median | 95th percentile | Longest |\n|---|--:|--:|--:|")
            count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
            print_timings(
                "Last key to score, debounce included", measure_score_latencies(page, count)
            )
            for name, pixels in (("scrolling 100 px a frame", 100), ("dragging end to end", None)):
                print_timings(
                    f"Frame, {name}", page.evaluate(SCROLL_SCRIPT, [SCROLL_FRAME_COUNT, pixels])
                )
            page.keyboard.press("Control+h")
            page.fill("[name=search]", "er")
            page.fill("[name=replacement]", "ER")
            # Three of the job's four targets match.
            for name, key, hint in (
                ("replacing in 15,000 segments", "Control+Enter", "Replaced"),
                ("undoing that", "Control+z", "Undid"),
            ):
                print_timings(f"Frame, {name}", measure_batch_frames(page, key, hint))
        finally:
            editor.stop(kill=True)


if __name__ == "__main__":
    main()
