import time

import pytest
from stub_engine import StubEngine

from segscore import InputError, Segment
from segscore.project import ProjectEngine, Settings, find_project, patterns, read_project


@pytest.fixture
def load_project(tmp_path):
    def load_project(text, encoding="utf-8"):
        (tmp_path / "segscore.toml").write_text(text, encoding)
        return find_project(tmp_path)

    return load_project


def score_pair(project, source, target, base_score=90.0, **fields):
    segment = Segment(source, target, "en", fields.pop("target_lang", "de"), **fields)
    return ProjectEngine(StubEngine(base_score), project).score([segment])[0]


def get_rule_words(result):
    rule_highlights = [h for h in result.highlights if h.category == "rule"]
    return [getattr(result, h.side)[h.start : h.end] for h in rule_highlights]


RULE = "[[rules]]\ntarget = 'a'\nmessage = 'm'\n"


@pytest.mark.parametrize(
    ("text", "line", "key", "problem"),
    [
        ("\nglosaries = []", 2, "glosaries", "did you mean 'glossaries'"),
        ("# server\nserver = 'daemon:1'", 2, "server", "is unknown"),
        ("output = 'x'", 1, "output", "is unknown"),
        ("\n\n[chekcs]\nnumber = 'off'", 3, "chekcs", "did you mean"),
        ("[checks]\ntag = 'off'\nnumbers = 'off'", 3, "checks.numbers", "did you mean 'number'"),
        ("checks.tag = 'low'", 1, "checks.tag", "must be"),
        ("[thresholds]\r\nweak_below = 101", 2, "thresholds.weak_below", "from 0 to 100"),
        ("[thresholds]\nfail_under = nan", 2, "thresholds.fail_under", "from 0 to 100"),
        ("[thresholds]\npublish_risk = 1", 2, "thresholds.publish_risk", "percentage"),
        ("[rates]\n\nrate = 'much'", 3, "rates.rate", "invalid"),
        ("[rates.grid]\n95 = 95\n300 = 5", 3, "rates.grid.300", "invalid"),
        ("memories = [\n'gone.tmx',\n]", 1, "memories", "is not a file"),
        ("format_version = 2\nnew = 1", 1, "format_version", "upgrade"),
        (f"{RULE}[checks]\n{RULE}severity = 'bad'", 8, "rules.severity", "must be"),
        (f"{RULE}[[rules]]\ntarget = 'b'", 4, "rules", "needs a 'message'"),
        (f"{RULE}source = '('", 4, "rules.source", "not a regular expression"),
        (f'{RULE}source = "\\bword"', 4, "rules.source", "single quotes"),
        (f"{RULE}not_in_source = '@1'", 4, "rules.not_in_source", "group @1"),
        (f"{RULE}source = '(a{{9999}}){{9999}}'", 4, "rules.source", "unrolled size"),
        (f"{RULE}source = '{'(' * 30}a{'+)' * 30}'", 4, "rules.source", "unrolled size"),
        ("\nmodel = fast", 2, "model", "Invalid value"),
        ('memories = ["C:\\memory.tmx"]', 1, "memories", "single quotes"),
    ],
)
def test_a_mistake_names_its_key_and_line(load_project, text, line, key, problem):
    with pytest.raises(InputError) as caught:
        load_project(text)
    assert f"segscore.toml, line {line}: {key!r}" in str(caught.value)
    assert problem in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encodings_are_read(load_project, encoding):
    assert load_project("do_not_translate = 'Müsli'", encoding).settings == Settings(
        do_not_translate=("Müsli",)
    )


@pytest.mark.parametrize("name", ["../other.csv", "link.csv", "links", "{outside}"])
def test_only_a_named_file_may_read_outside_its_directory(tmp_path, name):
    (outside := tmp_path / "other.csv").write_text("source,target\nlid,Deckel")
    (directory := tmp_path / "client").mkdir()
    (directory / "links").mkdir()
    (directory / "link.csv").symlink_to(outside)
    (directory / "links/link.csv").symlink_to(outside)
    (directory / "segscore.toml").write_text(f"memories = ['{name.format(outside=outside)}']")
    with pytest.raises(InputError, match="outside its directory"):
        find_project(directory)
    assert read_project(directory).settings.memories[0].exists()


def test_only_a_named_file_may_choose_a_model_directory(load_project, tmp_path):
    (tmp_path / "tuned").mkdir()
    with pytest.raises(InputError, match=r"'model'.*--project"):
        load_project("model = 'tuned'")
    assert read_project(tmp_path).settings.model == str(tmp_path / "tuned")


def test_the_nearest_settings_hold_and_projects_are_not_mixed(tmp_path):
    for name in ("a", "a/nested", "b"):
        (tmp_path / name / "job").mkdir(parents=True)
        (tmp_path / name / "segscore.toml").touch()
    found = find_project(tmp_path / "a/nested/job/file.xlf")
    assert found.settings_path == tmp_path / "a/nested/segscore.toml"
    for paths in ([tmp_path / "a/job", tmp_path / "b/job"], [tmp_path]):
        with pytest.raises(InputError, match="several projects"):
            find_project(paths)


def test_settings_in_a_subdirectory_do_not_apply_to_its_siblings(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/segscore.toml").touch()
    (tmp_path / "a/job.csv").touch()
    assert find_project(tmp_path).settings_path == tmp_path / "a/segscore.toml"
    (tmp_path / "other.csv").touch()
    with pytest.raises(InputError, match=r"other\.csv does not"):
        find_project(tmp_path)


@pytest.mark.parametrize(
    ("keys", "source", "target", "expected"),
    [
        (r"target = '\bdu\b'", "You go, you see.", "Wenn du gehst, siehst du.", ["du", "du"]),
        (r"target = '\bdu\b'", "You go.", "Du gehst.", []),
        ("target = 'du'\nignore_case = true", "You go.", "Du gehst.", ["Du"]),
        ("target = 'geh'\ntarget_lang = 'fr'", "You go.", "Du gehst.", []),
        ("target = 'geh'\ntarget_lang = 'German'", "You go.", "Du gehst.", ["gehst"]),
        ("source = 'lid'\ntarget = 'Kappe'", "The lid.", "Die Kappe.", ["Kappe"]),
        ("source = 'lid'\ntarget = 'Kappe'", "The cap.", "Die Kappe.", []),
        ("source = 'lid'\nnot_in_target = 'Deckel'", "The lid.", "Die Kappe.", ["lid"]),
        ("source = 'lid'\nnot_in_target = 'Deckel'", "The lid.", "Der Deckel.", []),
        ("target = 'Bitte'\nnot_in_source = 'Please'", "Go.", "Bitte gehen.", ["Bitte"]),
        ("source = '(X[A-Z])'\nnot_in_target = '@1'", "XA or XB", "XA oder XC", ["XB"]),
        (r"target = ' (?=%)'", "It is 5%", "Es sind 5 %", ["5 %"]),
        (r"target = '(?<!\.)$'", "It is", "Es ist", ["ist"]),
    ],
)
def test_rules(load_project, keys, source, target, expected):
    result = score_pair(load_project(f"[[rules]]\nmessage = 'm'\n{keys}"), source, target)
    assert get_rule_words(result) == expected
    assert result.needs_attention() == bool(expected)
    assert (result.score < 64) == bool(expected)


def test_a_suggestion_covers_the_whole_word(load_project):
    project = load_project("[[rules]]\nmessage = 'm'\ntarget = 'ß'\nsuggestion = 'ss'")
    (highlight,) = score_pair(project, "The street.", "Die Straße.").highlights
    assert highlight.suggestion == "Strasse"


def test_a_backtracking_pattern_times_out(load_project, monkeypatch):
    monkeypatch.setattr(patterns, "TIMEOUT_SECONDS", 0.05)
    project = load_project("[[rules]]\nmessage = 'slow'\ntarget = '^(a|aa)+$'")
    with pytest.raises(InputError, match=r"rule 1 .*'slow'.* timed out on segment '7'"):
        score_pair(project, "Text", "a" * 80 + "!", id="7")
    assert get_rule_words(score_pair(project, "Text", "aa")) == ["aa"]


def test_a_pattern_that_is_slow_on_every_text_times_out(monkeypatch):
    clock = iter(range(100))
    monkeypatch.setattr(time, "thread_time", lambda: 0.3 * next(clock))
    pattern = patterns.Pattern("a", ignore_case=False)
    assert all(pattern.find_matches("a") for _ in range(3))
    with pytest.raises(TimeoutError):
        pattern.find_matches("a")


WRONG_NUMBER = "It holds 3 litres.", "Er fasst 8 Liter."


@pytest.mark.parametrize(
    ("level", "base_score", "expected_score", "needs_attention"),
    [("off", 90.0, 90, False), ("off", 30.0, 64, False), ("minor", 90.0, 87.3, False)],
)
def test_a_check_level_lifts_the_cap(
    load_project, level, base_score, expected_score, needs_attention
):
    assert score_pair(load_project(""), *WRONG_NUMBER).score < 44
    result = score_pair(load_project(f"checks.number = '{level}'"), *WRONG_NUMBER, base_score)
    assert (result.score, result.needs_attention()) == (expected_score, needs_attention)
    assert result.risk == 0.03
    assert "|project:" in result.model


def test_a_check_that_the_network_cannot_see_does_not_excuse_its_low_score(load_project):
    project = load_project("checks.length = 'off'")
    assert score_pair(project, "Open it", "Öffnen Sie es", 90.0, max_length=3).score == 90
    assert score_pair(project, "Open it", "Öffnen Sie es", 30.0, max_length=3).score == 30


def test_no_check_level_hides_an_empty_plural_form(load_project, tmp_path):
    (path := tmp_path / "job.po").write_text(
        'msgid "One file"\nmsgid_plural "Many files"\nmsgstr[0] "Eine Datei"\nmsgstr[1] ""\n'
    )
    engine = ProjectEngine(StubEngine(), load_project("checks.omission = 'off'"))
    assert next(engine.score_document(path)).is_untranslated


def test_a_regraded_check_caps_the_score(load_project):
    pair = "Open the lid.", "Öffnen Sie  den Deckel."
    assert not score_pair(load_project(""), *pair).needs_attention()
    assert score_pair(load_project("checks.whitespace = 'critical'"), *pair).score < 44


def test_glossaries_names_and_threshold(load_project, tmp_path):
    (tmp_path / "terms.csv").write_text("source,target\nlid,Deckel")
    project = load_project(
        "glossaries = ['terms.csv']\ndo_not_translate = ['Blue Fox']\nthresholds.weak_below = 95"
    )
    result = score_pair(project, "Open the Blue Fox lid.", "Öffnen Sie die Blaufuchs-Kappe.")
    assert {h.category for h in result.highlights} == {"terminology", "name"}
    clean = score_pair(project, "Open the lid.", "Öffnen Sie den Deckel.")
    assert clean.needs_attention()
    assert not clean.needs_attention(64)
