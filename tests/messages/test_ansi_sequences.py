"""Terminal control sequences are markup, and not parts of words or numbers."""

import pytest

from segscore.checks import run_checks
from segscore.segments import Segment


@pytest.mark.parametrize("escape", ["\x1b", r"\033", r"\e", r"\x1B", r"\u001b"])
@pytest.mark.parametrize("parameters", ["1", "38;5;196", "%d"])
def test_a_sequence_is_markup(escape, parameters):
    start, end = f"{escape}[{parameters}m", f"{escape}[0m"

    def check_target(target):
        highlights = run_checks(Segment(f"{start}Wait 5 seconds{end}", target, "en", "de"), None)
        return [(h.category, target[h.start : h.end], h.suggestion) for h in highlights]

    assert check_target(f"{start}5 Sekunden warten{end}") == []
    assert check_target(f"{start}50 Sekunden warten{end}") == [("number", "50", "5")]
    assert [category for category, *_ in check_target(f"{start}5 Sekunden warten")] == ["tag"]


def test_a_scored_highlight_does_not_extend_into_a_sequence(scorer):
    source, target = "\x1b[1mWait 5 seconds\x1b[0m", "\x1b[1m50 Sekunden warten"
    (result,) = scorer.score([(source, target, "en", "de")])
    findings = {
        h.category: (getattr(result, h.side)[h.start : h.end], h.suggestion)
        for h in result.highlights
        if not h.from_network
    }
    assert findings == {"number": ("50", "5"), "tag": ("\x1b[0m", None)}
