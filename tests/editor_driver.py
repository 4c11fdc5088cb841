"""Runs `segscore edit` as a subprocess, with a sample file and helpers for its page."""

import http.client
import json
import os
import re
import subprocess
from contextlib import contextmanager

from browser import launch_chromium
from processes import COMMAND

ALLOWED_URL_PREFIXES = ("http://127.0.0.1:", "data:", "file:", "chrome://crash")
VIEWPORT = {"width": 1280, "height": 720}
# Each is a source, a target, and what Trados says of the segment.
SAMPLE_SEGMENTS = [
    ("The kettle holds 2 litres.", "Der Wasserkocher fasst 5 Liter.", 'conf="Draft" origin="nmt"'),
    (
        'Press <g id="5">Start</g> to heat the water.<x id="6"/>',
        'Drücken Sie <g id="5">Stopp</g>, um das Wasser zu erhitzen.<x id="6"/>',
        'conf="Draft"',
    ),
    ("Made in Portugal.", "Hergestellt in Portugal.", 'conf="Draft" locked="true"'),
    ("The water is hot.", "Das Wasser ist heiß.", 'conf="Translated"'),
    ('Do <g id="7">not</g> open the lid.', "", ""),
    ("The lid is red.", "Der Deckel ist rot.", 'conf="Draft" percent="88"'),
]


def build_sdlxliff(job=SAMPLE_SEGMENTS, target_lang="de-DE"):
    units = "".join(
        f'<trans-unit id="u{n}"><source>{source}</source>\r\n'
        f'  <seg-source><mrk mtype="seg" mid="{n}">{source}</mrk></seg-source>\r\n'
        f'  <target><mrk mtype="seg" mid="{n}">{target}</mrk></target>\r\n'
        f'  <sdl:seg-defs><sdl:seg id="{n}"{status and " "}{status}/></sdl:seg-defs>'
        "</trans-unit>\r\n"
        for n, (source, target, status) in enumerate(job, 1)
    )
    return (
        '\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n<xliff version="1.2" '
        'xmlns="urn:oasis:names:tc:xliff:document:1.2" '
        'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0">'
        f'<file original="kettle.docx" datatype="x-docx" source-language="en-GB" '
        f"target-language='{target_lang}'><!-- kept --><body>\r\n{units}</body></file></xliff>"
    ).encode()


def build_xliff(units, target_lang="de"):
    """Each of `units` is a source, a target and, optionally, attributes and further elements."""
    body = "".join(
        f'<trans-unit id="{n}" {attributes}><source>{source}</source>'
        f"<target>{target}</target>{elements}</trans-unit>\n"
        for n, unit in enumerate(units, 1)
        for source, target, attributes, elements in [(*unit, "", "")[:4]]
    )
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file original="a" datatype="html" source-language="en" target-language="{target_lang}">'
        f"<body>\n{body}</body></file></xliff>"
    ).encode()


class EditorProcess:
    """Writes its journal and logs to a directory beside `file`."""

    def __init__(self, file, *arguments, command=COMMAND):
        self.file, self.state_directory = file, file.parent / "private"
        self._command = [*command, "edit", file, "--no-browser", *map(str, arguments)]
        self.start()

    def start(self):
        env = os.environ | {"SEGSCORE_EDITOR_DIR": str(self.state_directory)}
        self.process = subprocess.Popen(
            self._command, stderr=subprocess.PIPE, encoding="utf-8", env=env
        )
        self.log = ""
        for line in self.process.stderr:
            self.log += line
            if ready := re.search(r"http://127.0.0.1:(\d+)/#\w+/(\S+)", line):
                self.url, self.port, self.token = ready[0], int(ready[1]), ready[2]
                return
        raise AssertionError(f"the editor did not start:\n{self.log}")

    def stop(self, kill=False):
        if not self.process.stderr.closed:
            self.process.kill() if kill else self.process.terminate()
            self.log += self.process.communicate(timeout=60)[1]
        return self.process.returncode

    def request(self, path, body=None, **headers):
        """A POST with the token if there is a body, and otherwise a plain GET."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        if body is None:
            connection.request("GET", path, headers=headers)
        else:
            headers = {"Authorization": f"Bearer {self.token}"} | headers
            connection.request("POST", path, json.dumps(body), headers)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        return response.status, content.decode()


@contextmanager
def open_browser_context():
    """Yield a context for all the tests of a module, since a window takes seconds to open."""
    with launch_chromium() as browser:
        context = browser.new_context(viewport=VIEWPORT)
        context.set_default_timeout(60_000)
        yield context


@contextmanager
def reuse_tab(context):
    """Yield a blank tab of `context`. No tab may raise an error or load an external URL."""
    failures = []
    listeners = {
        "weberror": lambda error: failures.append(error.error),
        "request": lambda r: r.url.startswith(ALLOWED_URL_PREFIXES) or failures.append(r.url),
    }
    for event, listener in listeners.items():
        context.on(event, listener)
    try:
        yield context.pages[0] if context.pages else context.new_page()
    finally:
        for page in context.pages[1:]:
            page.close()
        for page in context.pages:
            page.unroute_all()
            page.goto("about:blank")
            page.set_viewport_size(VIEWPORT)
        context.clear_permissions()
        for event, listener in listeners.items():
            context.remove_listener(event, listener)
    assert not failures


def load_editor(page, editor):
    page.goto(editor.url)
    page.wait_for_selector(".row.active")
    return page


def open_page(context, editor):
    return load_editor(context.new_page(), editor)


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def locate_cell(page, id, name="target"):
    return page.locator(f'.row[data-id="{id}"] .{name}')


def get_displayed_target(page, id):
    """A target as the page shows it, with tags as <1>, </1> and <2/>."""
    return locate_cell(page, id).evaluate(
        """cell => [...cell.childNodes].map(({ textContent, dataset: { kind, label: n } = {} }) =>
            ({ open: `<${n}>`, close: `</${n}>`, empty: `<${n}/>` })[kind] ?? textContent)
            .join("")"""
    )


def get_highlighted_texts(page, id, layer):
    return page.evaluate(
        """([id, layer]) => [...CSS.highlights.get(layer)]
            .filter(range => range.startContainer.parentElement.closest(".row").dataset.id === id)
            .map(String).sort()""",
        [str(id), layer],
    )


def select_text(page, id, words, offset=None):
    """Select `words` in a target, or put the caret `offset` characters into them."""
    locate_cell(page, id).evaluate(
        """(cell, [words, at]) => {
            cell.focus();
            const node = [...cell.childNodes].find(node => node.data?.includes(words));
            const start = node.data.indexOf(words);
            const [from, to] = [start + (at ?? 0), start + (at ?? words.length)];
            getSelection().setBaseAndExtent(node, from, node, to);
        }""",
        [words, offset],
    )
