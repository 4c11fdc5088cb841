import re
from dataclasses import replace

import pytest

from segscore.checks import run_checks
from segscore.documents import Document
from segscore.segments import Code, Segment

RULES = {
    "de": "n != 1",
    "ru": "n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2",
    "sl": "n==1 ? 0 : n==2 ? 1 : 2",
}
COUNTED = ("%d key", "%d keys")
SPELLED = ("One key", "%d keys")


@pytest.mark.parametrize(
    ("language", "sources", "forms", "expected"),
    [
        ("ru", SPELLED, ["%d ключ", "%d ключа", "%d ключей"], []),
        ("de", SPELLED, ["%d Taste", "%d Tasten"], []),
        ("de", SPELLED, ["Eine Taste", "%d Tasten"], []),
        ("de", COUNTED, ["Eine Taste", "%d Tasten"], []),
        ("de", ("One key in %s", "%d keys in %s"), ["%d Taste in %s", "%2$s: %1$d Tasten"], []),
        ("de", ("%1: one key", "%1: %2 keys"), ["%1: eine Taste", "%1: %2 Tasten"], []),
        ("de", ("{n} key", "{n} keys"), ["Eine Taste", "{n} Tasten"], []),
        # The file's own rule decides, and its second form is only for 2.
        ("sl", COUNTED, ["%d tipka", "Dve tipki", "%d tipk"], []),
        # The first form serves 21 as well.
        ("ru", COUNTED, ["Один ключ", "%d ключа", "%d ключей"], [("source", 0)]),
        ("de", SPELLED, ["%d Taste", "Tasten"], [("source", 8)]),
        ("de", SPELLED, ["%s Taste", "%d Tasten"], [("target", 0)]),
        ("de", ("%d key: %s", "%d keys: %s"), ["%d Taste", "%d Tasten: %s"], [("source", 8)]),
    ],
)
def test_each_form_has_the_placeholders_that_it_needs(language, sources, forms, expected):
    rule = f"nplurals={len(forms)}; plural={RULES[language]};"
    lines = [
        'msgid ""',
        rf'msgstr "Language: {language}\nPlural-Forms: {rule}\n"',
        "",
        f'msgid "{sources[0]}"',
        f'msgid_plural "{sources[1]}"',
        *(f'msgstr[{number}] "{form}"' for number, form in enumerate(forms)),
    ]
    (segment,) = Document("\n".join(lines).encode()).segments()
    assert [(h.side, h.start) for h in run_checks(segment) if h.category == "tag"] == expected


@pytest.mark.parametrize(
    ("rule", "form_count", "expected"),
    [
        ("nplurals=2; plural=n != 1;", 2, []),
        ("nplurals=2; plural=n != 1;", 3, ["The entry has 3 plural forms, but needs 2."]),
        ("nplurals=2; plural=n;", 2, ["The file's Plural-Forms header is invalid."]),
        ("", 2, ["The file's Plural-Forms header is missing."]),
    ],
)
def test_an_entry_agrees_with_its_header(rule, form_count, expected):
    text = f'msgid ""\nmsgstr "Plural-Forms: {rule}\\n"\n\nmsgid "Key"\nmsgid_plural "Keys"\n'
    text += "".join(f'msgstr[{index}] "Taste"\n' for index in range(form_count))
    (segment,) = Document(text.encode()).segments()
    assert [h.message for h in run_checks(segment) if h.category == "tag"] == expected


ICU = "{n, plural, one {# key} other {# keys}}"
GENDER = "{g, select, female {her key} male {his key} other {their key}}"
ROLE = "{r, select, admin {All keys} guest {No keys} other {Some keys}}"
FLUENT = "{ $n ->\n  [one] One key\n *[other] { $n } keys\n}"


def format_icu(options):
    return f"{{n, plural, {options}}}"


@pytest.mark.parametrize(
    ("language", "source", "target", "expected"),
    [
        ("de", ICU, format_icu("one {Eine Taste} other {# Tasten}"), []),
        ("de", ICU, format_icu("=1 {1 Taste} other {{n} Tasten}"), []),
        ("ja", ICU, "キー{n}個", []),
        ("tr", ICU, format_icu("other {# tuş}"), []),
        ("pl", ICU, format_icu("one {# klucz} few {# klucze} other {# kluczy}"), []),
        ("de", "{n} keys", format_icu("one {# Taste} other {# Tasten}"), []),
        ("pl", ICU, format_icu("one {# klucz} other {# kluczy}"), ["major n"]),
        ("ru", ICU, format_icu("one {Ключ} few {# ключа} other {# ключей}"), ["critical #"]),
        ("de", ICU, "{n} Tasten", ["major n"]),
        ("de", ICU, format_icu("one {# Taste} few {# Tasten} other {# Tasten}"), ["minor few"]),
        ("de", ICU, format_icu("one {# Taste} sonst {# Tasten}"), ["critical sonst -> other"]),
        ("de", ICU, format_icu("one {# Taste}"), ["critical n"]),
        ("de", ICU, format_icu("one {# Taste} one {# Taste} other {# Tasten}"), ["critical one"]),
        ("de", ICU, format_icu("offset:1 one {# Taste} other {# Tasten}"), ["major n"]),
        ("de", ICU, format_icu("one {# Taste other {# Tasten}"), ["critical {n, plural"]),
        ("de", ICU, "{z, plural, one {# Taste} other {# Tasten}}", ["critical z -> n"]),
        ("de", ICU, "{n, Mehrzahl, one {# Taste} other {# Tasten}}", ["critical Mehrzahl"]),
        ("zh", ICU, "{n，plural，other {# 个键}}", ["critical plural，"]),
        ("fr", ICU, format_icu("one {d'{n} clé} other {# clés}"), ["major ' -> ’"]),
        ("tr", GENDER, "onun tuşu", []),
        (
            "de",
            GENDER,
            "{g, select, frau {ihr} male {sein} other {ihr}}",
            ["critical frau -> female"],
        ),
        ("de", ROLE, "{r, select, admin {Alle Tasten} other {Einige Tasten}}", ["major guest"]),
        ("de", FLUENT, "{ $n ->\n  [one] { $n } Taste\n *[other] { $n } Tasten\n}", []),
        ("de", FLUENT, "{ $n ->\n  [eins] Taste\n *[other] { $n } Tasten\n}", ["critical eins"]),
        ("de", FLUENT, "{ $n ->\n  [one] Taste\n *[other] Tasten\n}", ["critical { $n }"]),
        ("de", FLUENT, "{ $n ->\n  [one] Taste\n [other] { $n } Tasten\n}", ["critical }"]),
        ("ru", "One key|%count% keys", "%count% ключ|%count% ключа|%count% ключей", []),
        (
            "ru",
            "One key|%count% keys",
            "%count% ключ|%count% ключа",
            ["major %count% ключ|%count% ключа"],
        ),
        ("de", "{0} No keys|[1,*] :count keys", "{0} Keine Tasten|[1,*] :count Tasten", []),
        (
            "de",
            "no keys | one key | {count} keys",
            "keine Tasten | eine Taste | {count} Tasten",
            [],
        ),
        ("de", "$1 {{PLURAL:$1|key|keys}}", "{{PLURAL:$1|Eine Taste|$1 Tasten}}", []),
        ("de", "{0,choice,0#no keys|1<{0} keys}", "{0,choice,0#keine Tasten|1<{0} Tasten}", []),
    ],
)
def test_choices(language, source, target, expected):
    segment = Segment(source, target, "en", language)
    assert [
        f"{h.severity} {getattr(segment, h.side)[h.start : h.end]}"
        + (f" -> {h.suggestion}" if h.suggestion else "")
        for h in run_checks(segment)
        if h.category == "tag"
    ] == expected


@pytest.mark.parametrize(
    ("language", "category", "source", "target", "is_flagged"),
    [
        ("ar", "two", "%d keys", "مفتاحان", False),
        ("ar", "few", "%d keys", "مفاتيح", True),
        ("ru", "0", "1 key", "%d ключ", False),
        ("ru", "one", "One key", "Один ключ", True),
    ],
)
def test_a_form_in_its_own_unit(language, category, source, target, is_flagged):
    fields = {"plural_category": category, "plural_sources": (source, "%d keys")}
    assert bool(run_checks(Segment(source, target, "en", language, **fields))) == is_flagged


def test_other_checks_read_each_branch():
    source = format_icu("one {# pack of 20 mg} other {# packs of 20 mg}")
    target = format_icu("one {# Packung mit 20 mg} other {# Packungen mit 200 mg}")
    (highlight,) = run_checks(Segment(source, target, "en", "de"))
    assert (highlight.category, highlight.start) == ("number", target.index("200"))
    assert highlight.links[0].start == source.rindex("20")


def test_each_branch_may_repeat_an_inline_code():
    def list_codes(text):
        return tuple(Code(m.end(), "empty", "INTERPOLATION") for m in re.finditer(r"\{(?= )", text))

    source = format_icu("one {a key} other { keys}")
    target = format_icu("one { klucz} few { klucze} many { kluczy} other { klucza}")
    segment = Segment(source, target, "en", "pl", source_codes=list_codes(source))
    codes = list_codes(target)
    assert run_checks(replace(segment, target_codes=codes)) == []
    highlights = run_checks(replace(segment, target_codes=codes[:-1]))
    assert [(h.severity, h.category) for h in highlights] == [("major", "tag")]
