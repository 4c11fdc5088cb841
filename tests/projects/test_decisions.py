import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import pytest
from stub_engine import StubEngine

from segscore import Code, InputError, Segment
from segscore.project import DECISIONS_FILE, DecisionStore, ProjectEngine, find_project
from segscore_client import Client

NUMBER = Segment("It holds 3 litres.", "Er fasst 8 Liter.", "en", "de", "1", "secret/job.xlf")
BANANA = Segment("Use a soft brush.", "Nehmen Sie eine Banane.", "en", "de", "2")


@pytest.fixture
def project(tmp_path):
    return find_project(tmp_path)


def score_segment(project, segment, base_score=90.0):
    return ProjectEngine(StubEngine(base_score), project).score([segment])[0]


def dismiss_all(project, segment):
    highlights = score_segment(project, segment).highlights
    return project.decisions.add_decisions((segment, h) for h in highlights)


def test_a_dismissal_lifts_the_cap_until_it_is_undone(project):
    before = score_segment(project, NUMBER)
    decisions = dismiss_all(project, NUMBER)
    after = score_segment(project, NUMBER)
    assert (after.score, after.risk, after.highlights) == (90, 0.03, ())
    assert after.dismissed == before.highlights
    assert not score_segment(project, NUMBER, 20.0).needs_attention()
    project.decisions.undo_decisions(decision.id for decision in decisions)
    assert score_segment(project, NUMBER) == before


def test_a_dismissed_network_highlight_clears_the_low_score(project):
    dismiss_all(project, BANANA)
    result = score_segment(project, BANANA)
    assert (result.score, result.risk, result.needs_attention()) == (64, 0.2, False)


def test_other_highlights_still_count(project):
    segment = replace(NUMBER, target="Er fasst 8 Banane.")
    predicted = next(h for h in score_segment(project, segment).highlights if h.from_network)
    project.decisions.dismiss_highlight(segment, predicted)
    result = score_segment(project, segment)
    assert {h.category for h in result.highlights} == {"number"}
    assert result.score < 44


def test_a_dismissed_minor_finding_does_not_excuse_a_low_score(project):
    segment = Segment("Open the lid.", "Öffnen Sie  den Deckel.", "en", "de")
    assert dismiss_all(project, segment)
    assert score_segment(project, segment, 30.0).score == 30


def test_a_dismissal_covers_another_models_highlight_on_the_same_words(project):
    (highlight,) = score_segment(project, BANANA).highlights
    decision = project.decisions.dismiss_highlight(BANANA, highlight)
    assert decision.covers(replace(highlight, start=highlight.start - 5, category="fluency"))
    assert not decision.covers(replace(highlight, start=0))
    assert not decision.covers(replace(highlight, from_network=False))


@pytest.mark.parametrize("segment", [NUMBER, BANANA, replace(NUMBER, target="", state="final")])
def test_an_accepted_segment_needs_no_attention(project, segment):
    assert score_segment(project, segment).needs_attention()
    project.decisions.accept_segment(segment)
    result = score_segment(project, segment)
    assert (result.accepted, result.highlights, result.needs_attention(100)) == (True, (), False)


TAGGED = replace(
    NUMBER, source_codes=(Code(3, "empty", "a"),), target_codes=(Code(3, "empty", "a"),)
)


@pytest.mark.parametrize(
    ("changes", "holds"),
    [
        ({"id": "9", "file": "next.po", "state": "final"}, True),
        ({"target_lang": "de_AT"}, True),
        ({"target_lang": ""}, True),
        (
            {"source_codes": (Code(3, "empty", "7"),), "target_codes": (Code(3, "empty", "7"),)},
            True,
        ),
        ({"target_codes": (Code(3, "empty", "7"),)}, False),
        ({"target_codes": ()}, False),
        ({"target": "Er fasst 9 Liter."}, False),
        ({"source": "It holds 4 litres."}, False),
        ({"target_lang": "nl"}, False),
        ({"max_length": 5}, False),
    ],
)
def test_a_decision_is_keyed_on_content(project, changes, holds):
    project.decisions.accept_segment(TAGGED)
    assert project.decisions.is_accepted(replace(TAGGED, **changes)) == holds


def test_a_decision_does_not_hold_for_another_region(project):
    project.decisions.accept_segment(replace(NUMBER, target_lang="de-DE"))
    assert not project.decisions.is_accepted(replace(NUMBER, target_lang="de-CH"))


def test_only_the_highlighted_words_are_stored(project):
    project.decisions.accept_segment(NUMBER)
    dismiss_all(project, BANANA)
    stored = project.decisions.path.read_text()
    assert [
        word for word in ("Banane", "Nehmen", "brush", "Liter", "secret") if word in stored
    ] == ["Banane"]


def test_concurrent_writers_lose_nothing(tmp_path):
    def accept_segments(writer):
        store = DecisionStore(tmp_path / DECISIONS_FILE)
        for number in range(5):
            store.accept_segment(Segment(str(writer), str(number)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(accept_segments, range(4)))
    assert len(DecisionStore(tmp_path / DECISIONS_FILE).list_decisions()) == 20
    assert {path.name for path in tmp_path.iterdir()} == {DECISIONS_FILE, ".gitattributes"}


@pytest.mark.parametrize("seed", range(3))
def test_any_union_of_past_versions_equals_the_latest(project, seed):
    random, store, lines, expected = Random(seed), project.decisions, [], set()
    for _ in range(20):
        decision = store.accept_segment(Segment("a", str(random.randrange(5))))
        expected.add(decision.id)
        lines += store.path.read_bytes().splitlines()
        if random.random() < 0.4:
            store.undo_decisions([decision.id])
            expected.remove(decision.id)
            lines += store.path.read_bytes().splitlines()
    lines += [b"<<<<<<< HEAD", b"=======", b">>>>>>> other", b""]
    store.path.write_bytes(b"\r\n".join(random.sample(lines, len(lines))))
    assert {decision.id for decision in store.list_decisions()} == expected


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_branches_merge_without_conflict(project, tmp_path):
    def run_git(*arguments):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True)

    store = project.decisions
    first = store.accept_segment(NUMBER)
    run_git("init", "-b", "main")
    run_git("add", ".")
    run_git("commit", "-m", "base")
    run_git("branch", "other")
    store.undo_decisions([first.id])
    second = store.accept_segment(BANANA)
    run_git("commit", "-am", "main")
    run_git("switch", "other")
    third = store.accept_segment(TAGGED)
    run_git("commit", "-am", "other")
    run_git("merge", "main", "-m", "merge")
    assert set(store.list_decisions()) == {second, third}


@pytest.mark.parametrize(
    ("line", "problem"),
    [("{", "line 2, is damaged"), ('{"format_version": 2}', "line 2, was written by a newer")],
)
def test_an_unreadable_line_is_named_and_kept(project, line, problem):
    store = project.decisions
    store.accept_segment(NUMBER)
    store.path.write_text(content := store.path.read_text() + line)
    with pytest.raises(InputError, match=problem):
        store.accept_segment(BANANA)
    assert store.path.read_text() == content


@pytest.mark.parametrize("name", [DECISIONS_FILE, ".gitattributes"])
def test_a_link_cannot_redirect_a_write(tmp_path, name):
    (outside := tmp_path / "outside").touch()
    (directory := tmp_path / "client").mkdir()
    (directory / name).symlink_to(outside)
    with pytest.raises(InputError, match="must be a regular file"):
        find_project(directory).decisions.accept_segment(NUMBER)
    assert outside.read_bytes() == b""


def test_a_jobs_own_decisions_hold_from_a_parent_directory(tmp_path):
    (job := tmp_path / "job").mkdir()
    decision = find_project(job).decisions.accept_segment(NUMBER)
    (tmp_path / "segscore.toml").touch()
    assert find_project(job).decisions.is_accepted(NUMBER)
    find_project(tmp_path).decisions.undo_decisions([decision.id])
    assert DecisionStore(job / DECISIONS_FILE).list_decisions() == []


def test_a_daemon_gives_identical_results(scorer, daemon, tmp_path):
    settings = "checks.whitespace = 'major'\n[[rules]]\nmessage = 'm'\ntarget = 'Deckel'"
    (tmp_path / "segscore.toml").write_text(settings)
    project = find_project(tmp_path)
    segments = [NUMBER, BANANA, Segment("Open the lid.", "Öffnen Sie  den Deckel.", "en", "de")]
    (before,) = scorer.score([NUMBER])
    project.decisions.add_decisions([*((NUMBER, h) for h in before.highlights), (BANANA, None)])
    results = ProjectEngine(scorer, project).score(segments)
    with ProjectEngine(Client(daemon.address), project) as engine:
        assert engine.score(segments) == results
    assert [result.needs_attention() for result in results] == [False, False, True]
    assert results[0].seconds < before.seconds


def test_adapt_labels_only_the_networks_false_alarms(project):
    from segscore_models.adapting.decisions import DecidedSegments, label_decisions

    dismiss_all(project, NUMBER)
    dismiss_all(project, BANANA)
    project.decisions.accept_segment(accepted := replace(BANANA, target="Eine Banane."))
    segments = [NUMBER, BANANA, BANANA, accepted, replace(BANANA, target="Die Banane.")]
    examples = label_decisions(DecidedSegments(project.decisions, segments), StubEngine())
    assert [(e.target, e.quality, e.hter, e.has_major, e.target_spans) for e in examples] == [
        (BANANA.target, 0.64, None, 0.2, ()),
        (accepted.target, 0.95, 0, 0, ()),
    ]
