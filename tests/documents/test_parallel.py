import pytest
from documents.samples import read_segments

from segscore.documents.parallel import ParallelText
from segscore.errors import InputError


def read_pairs(directory, source, target, encoding="utf-8"):
    paths = directory / "source.txt", directory / "target.txt"
    for path, text in zip(paths, (source, target), strict=True):
        path.write_bytes(text.encode(encoding))
    return [(segment.source, segment.target) for segment in ParallelText(*paths).segments()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r\r\n"])
def test_a_lone_carriage_return_does_not_end_a_line(tmp_path, newline, encoding):
    expected = [("Left\rdoor", "Linke Tür"), ("Roof\u2028\x0c", "Dach"), ("Old key", "Alter\rKey")]
    source, target = (newline.join(side) for side in zip(*expected, strict=True))
    assert read_pairs(tmp_path, source + newline, target, encoding) == expected


def test_carriage_returns_end_the_lines_of_a_file_without_line_feeds(tmp_path):
    assert read_pairs(tmp_path, "Door\rRoof\r", "Tür\nDach\n") == [
        ("Door", "Tür"),
        ("Roof", "Dach"),
    ]


def test_a_lone_carriage_return_does_not_hide_a_missing_line(tmp_path):
    with pytest.raises(InputError, match=r"has 1 lines but .* has 2"):
        read_pairs(tmp_path, "Left\rdoor\n", "Linke Tür\nDach\n")


def test_a_notes_column_is_not_read_as_the_target():
    with pytest.raises(InputError, match="without a header"):
        read_segments("English,Notes\nDoor,on the left\n", "table.csv")
