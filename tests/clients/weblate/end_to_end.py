"""The check in real Weblate, through its pages. `run` starts this, in Weblate's own environment."""

# ruff: noqa: E402

import importlib.util
import itertools
import signal
from pathlib import Path

import django
import processes
import pytest
from lxml import html

django.setup()

from celery.contrib.testing.worker import start_worker
from django.conf import settings
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client, override_settings
from weblate.auth.models import User
from weblate.trans.models import Component, Project, Unit
from weblate.utils.celery import app
from weblate.vcs.git import LocalRepository

from segscore_weblate import http_client as daemon_calls

# This environment has no segscore, so the daemon comes from the one on the PATH.
processes.COMMAND[:] = ["segscore"]

SOURCE = '🙂 The <g id="1">box</g> contains 12 red apples &amp; pears.'
CORRECT_TARGET = '🙂 Die <g id="1">Kiste</g> enthält 12 rote Äpfel &amp; Birnen.'
WRONG_TARGET = CORRECT_TARGET.replace("12", "75")
CORRECT_PAIR = ("The water is cold.", "Das Wasser ist kalt.")
component_numbers = itertools.count()


def build_xliff(*pairs):
    units = "".join(
        f'<trans-unit id="{i}"><source>{source}</source>'
        f'<target state="translated">{target}</target></trans-unit>'
        for i, (source, target) in enumerate(pairs)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>'
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        '<file original="a" source-language="en" target-language="de" datatype="plaintext">'
        f"<body>{units}</body></file></xliff>"
    )


def start_daemon(*arguments):
    return processes.Daemon("--token", settings.SEGSCORE_TOKEN, *arguments)


@pytest.fixture(scope="module", autouse=True)
def daemon():
    with start_daemon() as daemon, override_settings(SEGSCORE_URL=daemon.url):
        yield daemon


@pytest.fixture(scope="module")
def client():
    call_command("migrate", verbosity=0)
    client = Client(SERVER_NAME=settings.SITE_DOMAIN)
    client.force_login(User.objects.create_superuser("translator", "translator@example.com", "x"))
    return client


class ImportedComponent:
    """A file imported from a repository, with access to its translation pages."""

    def __init__(self, client, content, file_format):
        cache.clear()
        self.client = client
        slug = f"job{next(component_numbers)}"
        component = Component(
            project=Project.objects.create(name=slug, slug=slug, web="https://example.com"),
            name="Manual",
            slug="manual",
            vcs="local",
            repo="local:",
            branch="main",
            filemask=f"*.{file_format}",
            file_format=file_format,
            new_lang="none",
        )
        LocalRepository.from_files(component.full_path, {f"de.{file_format}": content.encode()})
        component.save()
        self.path = f"{slug}/manual/de"
        self.units = Unit.objects.filter(
            translation__component=component, translation__language__code="de"
        ).order_by("position")

    def list_flagged_positions(self):
        found = self.client.get(f"/api/translations/{self.path}/units/?q=check:segscore").json()
        return sorted(unit["position"] for unit in found["results"])

    def fetch_page(self, position=1):
        response = self.client.get(self.units.get(position=position).get_absolute_url())
        return html.fromstring(response.content.decode())

    def fetch_panel(self, position=1):
        (panel,) = self.fetch_page(position).xpath(
            "//div[h5[contains(., 'Estimated quality')]]/p[1]"
        )
        return panel

    def save_target(self, target):
        (form,) = self.fetch_page().xpath("//form[contains(@class, 'translation-form')]")
        fields = dict(form.form_values()) | {"target_0": target}
        assert self.client.post(form.action, fields).status_code == 302
        assert self.units[0].target == target


@pytest.fixture
def import_component(client):
    return lambda content, file_format="xliff": ImportedComponent(client, content, file_format)


def list_marked_texts(panel):
    return [mark.text for mark in panel.iter("mark")]


def test_the_check_installs_without_the_engine():
    assert not any(map(importlib.util.find_spec, ("segscore", "onnxruntime")))
    assert Path(daemon_calls.__file__).parent.parent.name == "site-packages"


def test_a_wrong_translation_is_flagged_on_import_and_clears_when_corrected(import_component):
    imported_file = import_component(
        build_xliff((SOURCE, WRONG_TARGET), CORRECT_PAIR, ("Not translated yet.", ""))
    )
    assert imported_file.list_flagged_positions() == [1]
    panel = imported_file.fetch_panel()
    assert int(panel.text_content().split("/100")[0]) < 40
    assert "75" in list_marked_texts(panel)
    assert "Critical number" in panel.text_content()
    assert "🙂 Die Kiste enthält 75 rote Äpfel & Birnen." in panel.text_content()

    imported_file.save_target(CORRECT_TARGET)
    assert imported_file.list_flagged_positions() == []
    assert int(imported_file.fetch_panel().text_content().split("/100")[0]) >= 64
    imported_file.save_target(WRONG_TARGET)
    assert imported_file.list_flagged_positions() == [1]
    source_page = imported_file.client.get(imported_file.units[0].source_unit.get_absolute_url())
    assert "/100</strong>" not in source_page.text


def test_an_import_is_scored_in_batches_and_only_once(import_component, monkeypatch):
    sizes, score = [], daemon_calls.score_segments

    def record_batch_size(options, segments, timeout_seconds):
        sizes.append(len(segments))
        return score(options, segments, timeout_seconds)

    monkeypatch.setattr(daemon_calls, "score_segments", record_batch_size)
    imported_file = import_component(
        build_xliff(*((f"Wait {n} days.", "Warten Sie 500 Tage.") for n in range(20, 90)))
    )
    assert imported_file.units.filter(check__name="segscore").count() == 70
    imported_file.units[0].translation.component.schedule_update_checks()
    assert sizes == [64, 6]


def test_an_uploaded_file_is_scored(import_component):
    imported_file = import_component(build_xliff((SOURCE, CORRECT_TARGET), CORRECT_PAIR))
    assert imported_file.list_flagged_positions() == []
    upload = SimpleUploadedFile(
        "de.xliff", build_xliff((SOURCE, WRONG_TARGET), CORRECT_PAIR).encode()
    )
    fields = {"file": upload, "method": "translate", "conflicts": "replace-translated"}
    fields |= {"author_name": "translator", "author_email": "translator@example.com"}
    assert (
        "updated: 1"
        in imported_file.client.post(f"/upload/{imported_file.path}/", fields, follow=True).text
    )
    assert imported_file.list_flagged_positions() == [1]


def test_each_plural_form_is_scored_and_markup_is_shown_as_text(import_component):
    imported_file = import_component(
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
        '"Plural-Forms: nplurals=2; plural=n != 1;\\n"\n\n'
        'msgid "The file is 30 days old."\nmsgid_plural "The files are 30 days old."\n'
        'msgstr[0] "Die Datei ist 30 Tage alt."\n'
        'msgstr[1] "Die Dateien sind <img src=x> 90 Tage alt."\n',
        "po",
    )
    assert imported_file.list_flagged_positions() == [1]
    panel = imported_file.fetch_panel()
    assert "90" in " ".join(list_marked_texts(panel))
    assert "<img src=x>" in panel.text_content().split("Form 2: ")[1]
    assert not panel.xpath(".//img")


def test_the_ignore_flag_and_the_threshold(import_component):
    imported_file = import_component(build_xliff((SOURCE, WRONG_TARGET), CORRECT_PAIR))
    component = imported_file.units[0].translation.component
    with override_settings(SEGSCORE_THRESHOLD=100):
        call_command("updatechecks", "--all")
    assert imported_file.list_flagged_positions() == [1, 2]
    component.check_flags = "ignore-segscore"
    component.save()
    assert imported_file.list_flagged_positions() == []


@pytest.mark.parametrize(
    "setting", [{"SEGSCORE_TOKEN": "wrong"}, {"SEGSCORE_URL": "8551"}, {"SEGSCORE_THRESHOLD": "64"}]
)
def test_a_bad_setting_is_named_and_stops_no_work(import_component, setting):
    with override_settings(**setting):
        imported_file = import_component(build_xliff((SOURCE, CORRECT_TARGET)))
        imported_file.save_target(WRONG_TARGET)
        assert (
            imported_file.fetch_panel()
            .text_content()
            .startswith(f"No score for now: {next(iter(setting))}")
        )


def test_a_suspended_daemon_blocks_no_edit_and_leaves_no_stale_score(import_component, daemon):
    imported_file = import_component(
        build_xliff((SOURCE, WRONG_TARGET), ("Wait 3 days.", "Warten Sie 8 Tage."))
    )
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        with override_settings(SEGSCORE_TIMEOUT_SECONDS=0.2):
            imported_file.save_target(CORRECT_TARGET)
            assert (
                imported_file.fetch_panel().text_content()
                == "No score for now: the daemon is slow to answer."
            )
            imported_file.units[0].translation.component.schedule_update_checks()
            assert imported_file.list_flagged_positions() == [2]
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    processes.wait_until(lambda: "/100" in imported_file.fetch_panel().text_content(), 90, 0.1)


def test_what_was_saved_without_a_daemon_is_scored_when_it_returns(import_component):
    imported_file = import_component(build_xliff((SOURCE, CORRECT_TARGET), CORRECT_PAIR))
    with start_daemon() as stopped_daemon:
        port = stopped_daemon.http_address.split(":")[1]
    app.conf.update(CELERY_TASK_ALWAYS_EAGER=False)
    with (
        override_settings(SEGSCORE_URL=stopped_daemon.url, CELERY_TASK_ALWAYS_EAGER=False),
        start_worker(app, perform_ping_check=False, shutdown_timeout=60),
    ):
        imported_file.save_target(WRONG_TARGET)
        assert (
            imported_file.fetch_panel().text_content()
            == "No score for now: the daemon does not answer."
        )
        assert imported_file.list_flagged_positions() == []
        with start_daemon("--http-port", port):
            assert processes.wait_until(imported_file.list_flagged_positions, 90, 0.1) == [1]
            processes.wait_until(
                lambda: "75" in list_marked_texts(imported_file.fetch_panel()), 90, 0.1
            )
    app.conf.update(CELERY_TASK_ALWAYS_EAGER=True)
