"""Which units a memory offers, and the life of its index on disk."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from segscore import InputError, Segment
from segscore.memory import TranslationMemory

LID = [("Open the lid.", "Öffne den Deckel.")]


def look_up(paths, languages=("en", "de"), source="Open the lid."):
    """Return the matches' targets, and the messages."""
    messages = []
    with TranslationMemory(paths, messages.append) as memory:
        return [m.target for m in memory.find_matches((source, "", *languages))], messages


def read_cache(directory):
    return b"".join(file.read_bytes() for file in directory.rglob("*") if file.is_file())


def test_a_memory_is_indexed_once_however_its_languages_are_spelt(write_tmx):
    path = write_tmx(LID)
    assert look_up(path) == (["Öffne den Deckel."], [f"Indexing {path}."])
    os.utime(path)
    for languages in (("en", "de"), ("EN_us", "de-DE"), ("", "")):
        assert look_up(path, languages) == (["Öffne den Deckel."], [])


def test_a_change_is_noticed_even_with_the_same_size_and_time(write_tmx, index_directory):
    status = (path := write_tmx(LID)).stat()
    look_up(path)
    write_tmx([("Open the lid.", "Öffne den Dackel.")])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert look_up(path)[0] == ["Öffne den Dackel."]
    assert b"Deckel" not in read_cache(index_directory)


def test_an_open_memory_follows_its_file(write_tmx):
    with TranslationMemory(write_tmx(LID)) as memory:
        assert memory.find_matches(LID[0])[0].target == "Öffne den Deckel."
        write_tmx([("Open the lid.", "Deckel auf!")])
        assert memory.find_matches(LID[0])[0].target == "Deckel auf!"


def test_the_index_is_private_and_does_not_outlive_its_memory(write_tmx, index_directory):
    look_up(path := write_tmx(LID))
    assert b"Deckel" in read_cache(index_directory)
    if sys.platform != "win32":
        (database,) = index_directory.rglob("*.sqlite")
        assert [p.stat().st_mode & 0o077 for p in (index_directory, database)] == [0, 0]
    path.unlink()
    look_up(write_tmx([("Yes", "Ja")], "other.tmx"))
    assert b"Deckel" not in read_cache(index_directory)


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("units.sqlite", lambda content: content[:5000]),
        ("units.sqlite", lambda content: bytes(len(content))),
        ("*.term", lambda content: b""),
        ("meta.json", lambda content: bytes(len(content))),
        ("index.json", lambda content: content[:-1]),
        ("index.json", lambda content: content.replace(b'version": 1', b'version": 2')),
    ],
)
def test_a_damaged_or_newer_index_is_rebuilt(write_tmx, index_directory, pattern, damage):
    expected = look_up(path := write_tmx(LID), source="Open the lid now.")
    (file,) = index_directory.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert look_up(path, source="Open the lid now.") == expected


def test_concurrent_users_build_one_index(write_tmx):
    with ThreadPoolExecutor(4) as pool:
        targets, messages = zip(*pool.map(look_up, [write_tmx(LID)] * 4), strict=True)
    assert targets == (["Öffne den Deckel."],) * 4 and sum(map(len, messages)) == 1


def test_the_segments_languages_select_the_units(write_tmx):
    path = write_tmx([(*LID[0], "Ouvre le couvercle.")], languages=("en", "de", "fr"))
    assert look_up(path, ("en", "fr-CA"))[0] == ["Ouvre le couvercle."]
    assert look_up(path, ("de", "en"), "Öffne den Deckel.")[0] == ["Open the lid."]
    targets, messages = look_up(path, ("en", "it"))
    assert not targets and messages[-1].endswith("has no approved translations for en to it.")
    with pytest.raises(InputError, match="choose one with --target-lang"):
        look_up(path, ("", ""))


def test_a_directory_of_any_bilingual_files_offers_only_approved_units(write_xliff, tmp_path):
    source = LID[0][0]
    units = [
        (source, "Fertig.", 'state="final"'),
        (source, "Entwurf.", 'state="needs-review-translation"'),
        (source, "Maschine.", 'state-qualifier="mt-suggestion"'),
        (source, ""),
    ]
    write_xliff(units, "a.xlf")
    write_xliff([(source, "Ouvre.")], "b.xlf", "fr")
    (tmp_path / "c.csv").write_text(f"English,German\n{source},Tabelle.\n")
    (tmp_path / "d.csv").write_text(f"English,French\n{source},Tableau.\n")
    (tmp_path / "e.po").write_text(
        f'msgid "{source}"\nmsgstr "Katalog."\n\n'
        f'#, fuzzy\nmsgctxt "x"\nmsgid "{source}"\nmsgstr "Unklar."\n'
    )
    assert look_up(tmp_path)[0] == ["Fertig.", "Tabelle.", "Katalog."]


def test_a_file_does_not_approve_itself(write_tmx):
    path = write_tmx(LID)
    with TranslationMemory(path) as memory:
        own, other = memory.attach_matches(Segment(*LID[0], file=f) for f in (str(path), "job"))
    assert own.memory_match is None and other.memory_match.percent == 100


def test_a_bad_memory_is_an_error_every_time(write_tmx, tmp_path):
    with pytest.raises(InputError, match=r"absent\.tmx"):
        TranslationMemory(tmp_path / "absent.tmx")
    path = write_tmx(LID * 3)
    path.write_bytes(path.read_bytes()[:-40])
    for _ in range(2):
        with pytest.raises(InputError, match=r"client\.tmx.*malformed XML"):
            look_up(path)


def test_a_memory_for_another_target_region_is_ignored(write_tmx):
    path = write_tmx(LID, languages=("en-US", "de-DE"))
    assert look_up(path, ("en-GB", "de"))[0] == ["Öffne den Deckel."]
    assert look_up(path, ("en-US", "de-CH"))[0] == []


def test_each_region_in_one_memory_serves_its_own_jobs(write_tmx):
    path = write_tmx([(*LID[0], "Mach den Deckel auf.")], languages=("en", "de-DE", "de-CH"))
    assert look_up(path, ("en", "de_CH"))[0] == ["Mach den Deckel auf."]


def test_indexing_and_a_missing_pair_are_each_reported_once(write_tmx):
    messages = []
    with TranslationMemory(write_tmx(LID), messages.append) as memory:
        for languages in (("en-US", "de-DE"), ("en-US", "fr-FR"), ("en", "fr")):
            memory.find_matches(("Open the lid.", "", *languages))
    assert [message.split()[0] for message in messages] == ["Indexing", "Warning:"]
