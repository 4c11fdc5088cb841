import re

import pytest

from segscore.checks import run_checks
from segscore.segments import Code, Segment


def parse_side(text):
    """`text` has standalone tags as <1>."""
    parts = re.split(r"<(\d)>", text)
    codes = [
        Code(len("".join(parts[:index:2])), "empty", parts[index])
        for index in range(1, len(parts), 2)
    ]
    return "".join(parts[::2]), tuple(codes)


@pytest.mark.parametrize(
    ("source", "target", "is_displaced"),
    [
        ("Ask <1> about <2> today.", "Fragen Sie  heute nach .<1><2>", True),
        ("Ask <1> about <2> today.", "<1><2>Fragen Sie heute nach.", True),
        ("Send it to <1>.", "Senden Sie es an.<1>", True),
        ("Ask <1> today", "Heute fragen<1>", True),
        ("Ask <1> today", "<1>Heute fragen", True),
        ("Ask <1> today.", "今日に聞いてください。<1>", True),
        ("Stop.<1>Then rinse.", "Stoppen. Dann spülen.<1>", True),
        ("Ask <1> today", "Fragen Sie heute <1>", False),
        ("Ask <1> today.", "<1> heute fragen.", False),
        ("Ask <1> today.", "<1>に今日聞いてください。", False),
        ("Ask <1> today.", "Fragen Sie heute <1>.", False),
        ("<1>Rinse it.<2>", "<1>Spülen Sie es.<2>", False),
        ("Click <1>Save<2> now.", "Jetzt <1>speichern.<2>", False),
        ("Click <1>Save<2> now.", "<1>Speichern<2> anklicken.", False),
    ],
)
def test_a_standalone_tag_at_an_edge(source, target, is_displaced):
    (source, source_codes), (target, target_codes) = parse_side(source), parse_side(target)
    segment = Segment(source, target, source_codes=source_codes, target_codes=target_codes)
    severities = {h.severity for h in run_checks(segment) if "belongs inside" in h.message}
    assert severities == ({"major"} if is_displaced else set())
