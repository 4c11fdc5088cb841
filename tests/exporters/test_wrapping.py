import io

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segments
from rich.text import Text

from segscore_exporters.wrapping import iter_line_ranges, wrap_row


@settings(derandomize=True, database=None)
@given(st.text("ab  \n語\u3000é"), st.integers(2, 12))
def test_lines_fit_and_lose_nothing(text, width):
    lines = [text[start:end] for start, end in iter_line_ranges(text, width)]
    assert max(map(cell_len, lines)) <= width
    assert "".join("".join(lines).split()) == "".join(text.split())


def test_columns_are_aligned_and_keep_their_styles():
    console = Console(file=io.StringIO(), color_system="standard", force_terminal=True)
    marked = Text("one two three")
    marked.stylize("red", 4, 13)
    console.print(Segments(wrap_row(console, [Text("語", "bold"), marked], [4, 8])))
    assert console.file.getvalue().splitlines() == [
        " \x1b[1m語\x1b[0m     one \x1b[31mtwo\x1b[0m",
        "        \x1b[31mthree\x1b[0m",
    ]
