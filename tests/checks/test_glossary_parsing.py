import pytest

from segscore.checks.glossary import Term, read_glossary
from segscore.errors import InputError

TBX2 = """<martif type="TBX" xml:lang="en"><text><body><termEntry>
<langSet xml:lang="en"><tig><term>key</term></tig></langSet>
<langSet xml:lang="de"><ntig><termGrp><term>Schlüssel</term></termGrp></ntig>
<tig><term>Taste</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>
</tig></langSet></termEntry></body></text></martif>"""
TBX3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="urn:min" xml:lang="en"><text><body>
<conceptEntry><langSec xml:lang="EN"><termSec><term> key </term></termSec></langSec>
<langSec xml:lang="de"><termSec><term>Schl<hi>ü</hi>ssel</term></termSec><termSec><term>Taste</term>
<min:administrativeStatus>supersededTerm-admn-sts</min:administrativeStatus></termSec></langSec>
</conceptEntry></body></text></tbx>"""
FORWARD = [Term("key", "Schlüssel", "en", "de"), Term("key", "Taste", "en", "de", forbidden=True)]
BACKWARD = [Term("Schlüssel", "key", "de", "en"), Term("Taste", "key", "de", "en")]
PLAIN = [Term("key", "Schlüssel")]


def parse_terms(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "terms"
    path.write_bytes(content.encode(encoding))
    return list(read_glossary(path).terms)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (TBX2, FORWARD + BACKWARD),
        (TBX3, FORWARD + BACKWARD),
        ("source,target\nkey,Schlüssel\nlock,\n", PLAIN),
        ("Our terms\r\n\r\nTarget term;Note;SOURCE TERM\r\n Schlüssel ;a, b;key\r\n;;\r\n", PLAIN),
        ("Term,Translation\nkey,Schlüssel", PLAIN),
        ("# Glossary\nbolt\tRiegel\ta comment\n", [Term("bolt", "Riegel")]),
        ("bolt,Riegel\n", [Term("bolt", "Riegel")]),
        ("English\tGerman\tStatus\nkey\tSchlüssel\tpreferred\nkey\tTaste\tForbidden\n", FORWARD),
        ("en,de,forbidden\nkey,Schlüssel,no\nkey,Taste,TRUE\n", FORWARD),
        ("id,en,fr,de\n1,key,,Schlüssel\n", [FORWARD[0], BACKWARD[0]]),
    ],
)
def test_supported_glossary_formats(tmp_path, content, encoding, expected):
    assert parse_terms(tmp_path, content, encoding) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("source,target\n", "no term with a translation"),
        ("one,two,three\n", "needs a header"),
        ("source,target\nkey,Schlüssel\n", "line 2: not valid UTF-8"),
        ("source,target\nkey, spare,Ersatz\n", "line 2: more cells than columns"),
        ('source,target\n"key,Taste\nlock,Schloss\n', "quotation mark"),
        ("<html/>", "not a TBX glossary"),
        ("<martif><text>", "malformed XML"),
        ('{"source": "key"}', "must be a TBX, CSV or TSV file"),
    ],
)
def test_a_bad_glossary_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        parse_terms(tmp_path, content, "cp1252")


@pytest.mark.parametrize(
    "content",
    [
        "en,status\nbolt,preferred\n",
        "English,Notes\nbolt,on doors only\n",
        "Comment;de-DE\non doors only;Riegel\n",
        "English (US)\tOwner\tDate\nbolt\tAna\tMay\n",
        "Term,Definition\nbolt,a sliding bar\n",
        "Word,Part of speech\nbolt,noun\n",
        "Benennung;Anmerkung\nRiegel;nur an Türen\n",
        "source,status\nbolt,preferred\n",
        "bolt,preferred\nlatch,forbidden\n",
        "en,id\nbolt,1\nlatch,2\n",
    ],
)
def test_a_glossary_without_a_target_column_is_rejected(tmp_path, content):
    with pytest.raises(InputError, match="no target column"):
        parse_terms(tmp_path, content)


@pytest.mark.parametrize(
    "pair", [("status", "Status"), ("comment", "Bemerkungstext"), ("polish", "polieren")]
)
def test_a_first_term_that_resembles_a_heading_is_a_term(tmp_path, pair):
    assert parse_terms(tmp_path, ",".join(pair)) == [Term(*pair)]


def test_a_missing_glossary(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_glossary(tmp_path / "absent.tbx")


def test_terms_that_look_like_language_codes_are_not_a_header(tmp_path):
    (tmp_path / "terms.tsv").write_text("door\tTür\nit\tes\nlid\tDeckel\n", "utf-8")
    terms = read_glossary(tmp_path / "terms.tsv").terms
    assert [term.source for term in terms] == ["door", "it", "lid"]
