"""Drives real OmegaT on Xvfb: xdotool sends keys, and the probe plugin reports UI state."""

import os
import runpy
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs

from processes import wait_until
from translate.storage.pypo import pofile

from segscore_cli.omegat import install_plugin

INSTALLER = Path(__file__).parents[3] / "clients" / "omegat" / "install.py"
install = SimpleNamespace(**runpy.run_path(str(INSTALLER)))
JAR = install.DEBIAN_JAR
TIMEOUT_SECONDS = 90
PROGRAMS = ("java", "javac", "Xvfb", "xdotool", "openbox")
MISSING_PROGRAMS = [name for name in PROGRAMS if not shutil.which(name)]
MISSING_PROGRAMS += [] if JAR.exists() else ["omegat"]

PREFERENCES = """<?xml version="1.0" encoding="UTF-8" ?>
<omegat><preference version="1.0">
<project_files_show_on_load>false</project_files_show_on_load>
<automatically_check_version>false</automatically_check_version>
<source_font_size>15</source_font_size>
<screen_x>0</screen_x><screen_y>0</screen_y>
<screen_width>1100</screen_width><screen_height>680</screen_height>
</preference></omegat>"""
PROJECT = """<omegat><project version="1.0">
<source_dir>__DEFAULT__</source_dir><target_dir>__DEFAULT__</target_dir>
<tm_dir>__DEFAULT__</tm_dir><glossary_dir>__DEFAULT__</glossary_dir>
<dictionary_dir>__DEFAULT__</dictionary_dir>
<source_lang>EN-US</source_lang><target_lang>DE-DE</target_lang>
<sentence_seg>false</sentence_seg><support_default_translations>true</support_default_translations>
</project></omegat>"""


def prepare_project(directory, files, settings):
    """Install both plugins in `directory`, with a PO project. `files` maps names to pairs."""
    plugins = directory / "config" / "plugins"
    install_plugin(plugins.parent)
    manifest = "Manifest-Version: 1.0\nOmegaT-Plugins: Probe\n"
    install.build_jar(JAR, Path(__file__).parent / "probe", manifest, plugins / "probe.jar")
    (directory / "config" / "omegat.prefs").write_text(PREFERENCES)
    (directory / "config" / "segscore.properties").write_text(settings)
    for name in ("source", "target", "tm", "glossary", "dictionary", "omegat"):
        (directory / "project" / name).mkdir(parents=True)
    (directory / "project" / "omegat.project").write_text(PROJECT)
    for name, pairs in files.items():
        store = pofile(noheader=True)
        for source, target in pairs:
            store.addsourceunit(source).target = target
        (directory / "project" / "source" / name).write_bytes(bytes(store))


@contextmanager
def _run_process(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class OmegaT:
    def __init__(self, directory, *java_options):
        self.directory = directory
        self.java_options = java_options

    def __enter__(self):
        with ExitStack() as stack:
            screen = stack.enter_context(
                _run_process(["Xvfb", "-displayfd", "1", "-screen", "0", "1100x680x24"])
            )
            display = f":{screen.stdout.readline().strip()}"
            self.env = os.environ | {"DISPLAY": display, "LC_ALL": "C.UTF-8"}
            command = ["java", "-XX:TieredStopAtLevel=1", *self.java_options, "-jar", JAR]
            command += [f"--config-dir={self.directory / 'config'}", "--no-team"]
            command += ["--disable-project-locking", self.directory / "project"]
            log = stack.enter_context((self.directory / "errors.log").open("a"))
            # Without a window manager, no window gets the keyboard.
            stack.enter_context(_run_process(["openbox"], stderr=log, env=self.env))
            self.process = stack.enter_context(
                _run_process(command, stdin=subprocess.PIPE, stderr=log, env=self.env)
            )
            self.wait_for_state(lambda state: state.pane and state.focus == "EditorTextArea3")
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self.stack.close()

    def read_state(self, menu_item=""):
        print(menu_item, file=self.process.stdin, flush=True)
        line = next((line for line in self.process.stdout if line.startswith("probe ")), None)
        assert line is not None, f"OmegaT has ended:\n{self.read_error_log()}"
        fields = parse_qs(line[6:].strip(), keep_blank_values=True)
        return SimpleNamespace(
            **{name: fields.get(name, [""])[0] for name in ("entry", "target", "pane", "focus")},
            labels=fields.get("labels", []),
            underlines=list(zip(fields.get("words", []), fields.get("tooltips", []), strict=True)),
        )

    def close_project_and_quit(self):
        self.read_state("Close")
        self.wait_for_state(lambda state: not state.pane and not state.underlines)
        # No response is awaited, since OmegaT may exit first.
        print("Quit", file=self.process.stdin, flush=True)
        assert self.process.wait(TIMEOUT_SECONDS) == 0

    def wait_for_state(self, predicate):
        """Return the first UI state for which `predicate` is true."""
        states = []

        def poll_state():
            states.append(self.read_state())
            return predicate(states[-1])

        try:
            wait_until(poll_state, TIMEOUT_SECONDS, 0.1)
        except AssertionError as error:
            error.add_note(f"last UI state: {states[-1:]}")
            raise
        return states[-1]

    def wait_for_focus(self, component):
        self.wait_for_state(lambda state: state.focus == component)

    def read_error_log(self):
        return (self.directory / "errors.log").read_text()

    def run_command(self, *command):
        subprocess.run(command, env=self.env, check=True)

    def press_keys(self, *keys):
        self.run_command("xdotool", "key", *keys)

    def type_text(self, text):
        self.run_command("xdotool", "type", "--delay", "5", "--", text)
