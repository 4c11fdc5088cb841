import pytest
from documents.samples import (
    PO,
    TMX,
    WRITABLE,
    annotate_content,
    build_tmx,
    build_tu,
    build_unit,
    build_xliff1,
    build_zip,
    read_segments,
    read_text_pairs,
    strip_annotations,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.documents import packages
from segscore.errors import InputError


def build_tmx_with_entities(declarations, text):
    return build_tmx(build_tu("en", text, "de", "b"), doctype=f"<!DOCTYPE tmx [{declarations}]>")


ENTITY_EXPANSION = '<!ENTITY e0 "ha">' + "".join(
    f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)
)
CASES = {
    "line 5: malformed XML: an end tag does not match": build_xliff1(build_unit("<secret>", "b")),
    "line 5: malformed XML: a bare &": build_xliff1(build_unit("R&secret", "b")),
    "line 5: malformed XML: .*no-break space or": build_xliff1(build_unit('<x\xa0id="1"/>', "b")),
    "line 5: malformed XML: .*no-break space in": build_xliff1(build_unit('<x id="1"\xa0/>', "b")),
    "line 7: escaped bytes are not valid UTF-8": PO.replace("Otwórz", r"secret\363"),
    "line 5: malformed XML: a control character": build_xliff1(build_unit("secret\x01", "b")),
    "line 5: malformed XML: an undeclared": build_xliff1(build_unit("&secret;", "b")),
    "line 3: malformed XML: an undeclared": build_tmx(build_tu("en", "&secret;", "de", "b")),
    "line 3: malformed XML: the file ends": TMX[: TMX.index("Shut")],
    "line 5: not valid UTF-8": build_xliff1(build_unit("secret é", "b")).encode("latin-1"),
    "line 5: a trans-unit has no source": build_xliff1('<trans-unit id="1"/>'),
    "nested deeper than the limit": build_xliff1(
        build_unit('<g id="1">' * 150 + "</g>" * 150, "b")
    ),
    "nesting beyond the limits": build_xliff1("<group>" * 3000 + "</group>" * 3000),
    "entities or nesting": build_tmx_with_entities(ENTITY_EXPANSION, "&e9;"),
    "an entity holds markup": build_tmx_with_entities('<!ENTITY e "<ph/>">', "&e;"),
    "unknown encoding": '<?xml version="1.0" encoding="none"?><xliff/>',
    "neither XLIFF nor TMX": "<html/>",
    "the file is empty": "\n",
    "line 3: not valid JSON": '{"source": "a", "target": "b"}\n\n{"source": secret}',
    'line 1: "target" must be text': '{"source": "secret", "target": 3}',
    "line 11: not valid PO": PO.replace('msgstr "Otwórz "', 'msgstr "secret'),
    "archive is damaged": build_zip({"a.xlf": TMX})[:60],
    "holds no XLIFF": build_zip({"inner.zip": build_zip({"a.xlf": TMX})}),
    "workbook is damaged": build_zip({"xl/workbook.xml": "secret"}),
    "not a translation file": b"\x89PNG\r\n\x1a\n\0\0",
}


@pytest.mark.parametrize("message", CASES)
def test_the_message_has_the_file_and_cause_but_no_text(message):
    with pytest.raises(InputError, match=f"^job.*{message}") as error_info:
        read_segments(CASES[message], "job")
    assert "secret" not in str(error_info.value)
    with pytest.raises(InputError):
        annotate_content(CASES[message])


def test_other_files_are_never_loaded(tmp_path):
    (tmp_path / "text").write_text("private")
    (tmp_path / "a.dtd").write_text('<!ENTITY e "private">')
    for content in (
        build_tmx_with_entities(f'<!ENTITY e SYSTEM "{(tmp_path / "text").as_uri()}">', "&e;"),
        build_tmx(
            build_tu("en", "&e;"),
            doctype=f'<!DOCTYPE tmx SYSTEM "{(tmp_path / "a.dtd").as_uri()}">',
        ),
        build_tmx_with_entities(
            f'<!ENTITY % p SYSTEM "{(tmp_path / "a.dtd").as_uri()}">%p;', "&e;"
        ),
    ):
        with pytest.raises(InputError, match="external entity"):
            read_segments(content)


def test_a_short_entity_is_text():
    assert read_text_pairs(build_tmx_with_entities('<!ENTITY nbsp "&#160;">', "5&nbsp;m")) == [
        ("5\xa0m", "b")
    ]


def test_an_archive_over_the_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(packages, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="over the limit"):
        read_segments(build_zip({"a.xlf": TMX}))


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.sampled_from([*(text.encode() for text in WRITABLE.values()), build_zip({"a.tmx": TMX})]),
    st.integers(0, 900),
    st.integers(0, 12),
    st.binary(max_size=3),
)
def test_a_corrupt_file_is_rejected_or_round_trips(content, offset, length, noise):
    offset %= len(content)
    corrupted = content[:offset] + noise + content[offset + length :]
    try:
        segments, annotated_content = read_segments(corrupted), annotate_content(corrupted)
    except InputError as error:
        assert str(error).startswith("sample")
    else:
        assert read_segments(strip_annotations(annotated_content)) == segments
