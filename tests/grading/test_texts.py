import io
import textwrap
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore import InputError
from segscore.documents import Document
from segscore.grading import read_text
from segscore.grading.sentences import join_sentences, split_sentences

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", ""),
        ("en", "Dr. Lee paid 2.50 in the U.S. Embassy.| Why?| “No idea!”| He left..."),
        ("en", "“Is it late?” she asked.| It was."),
        ("en", "A title|\nThe first line.|\n\nThe second"),
        ("de", "Am 3. Mai kam z. B. Post.| „Wer war das?“| Niemand."),
        ("fr", "Il dit : « Bonjour ! »| Puis il part."),
        ("ru", "Это был А. С. Иванов.| Он ушёл."),
        ("zh", "他来了。|她说：“好！”|价格是2.5元.|真的吗?|是的"),
        ("ja", "彼は「行く。」と言った。|雨だった．|本当？"),
        ("hi", "वह आया।| वह गया।"),
        ("ar", "هل جاء؟| نعم جاء."),
    ],
)
def test_sentences(language, marked):
    expected = [sentence.strip() for sentence in marked.split("|") if sentence]
    assert split_sentences(marked.replace("|", ""), language) == expected


def test_wrapped_lines_and_windows_line_ends_change_nothing(students):
    text = students["careful"].text
    wrapped = "\r\n".join("\r\n".join(textwrap.wrap(line, 60)) for line in text.splitlines())
    assert split_sentences(wrapped, "de") == split_sentences(text, "de")


def test_joining_follows_the_script():
    assert join_sentences(["One.", "Two."]) == "One. Two."
    assert join_sentences(["一。", "二。"]) == "一。二。"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.sampled_from("aB3 .!?\n\r“”。雨」とก\t\x00…-"), max_size=60))
def test_no_letter_is_lost(text):
    sentences = split_sentences(text)
    assert [*filter(str.isalnum, "".join(sentences))] == [*filter(str.isalnum, text)]
    assert all(sentence == sentence.strip() != "" for sentence in sentences)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(encoding):
    text = read_text(Document("Größe. Zwei.".encode(encoding))).text
    assert split_sentences(text) == ["Größe.", "Zwei."]


def test_word_file_is_read_as_it_is_shown():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Page header."
    paragraph = document.add_paragraph("It was ")._p
    paragraph.append(parse_xml(f"<w:del {W}><w:r><w:delText>cold</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {W}><w:r><w:t>warm.</w:t></w:r></w:ins>"))
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    document.save(saved := io.BytesIO())
    text = read_text(Document(saved.getvalue())).text
    assert split_sentences(text) == ["It was warm.", "In a table."]


def build_archive(name):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as file:
        file.writestr(name, "<")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7", "a PDF; save it as DOCX"),
        (b"{\\rtf1 Text}", "an RTF file"),
        (b"\xd0\xcf\x11\xe0", "an old or password-protected Word file"),
        (build_archive("content.xml"), "not a Word document"),
        (build_archive("word/document.xml"), "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        ("Größe".encode("cp1252"), "save the file with the encoding UTF-8"),
        (b"word " * 70_000, "over the limit of 300,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_file_and_the_cause(content, cause):
    with pytest.raises(InputError, match=f"^essay.*{cause}"):
        read_text(Document(content, "essay"))
