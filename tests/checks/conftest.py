import pytest

from segscore.checks import run_checks
from segscore.segments import Segment


@pytest.fixture(scope="session")
def list_findings():
    """Return a function that lists highlights as "severity category side: text".

    Its `pair` is like "en>de".
    """

    def list_findings(pair, source, target, glossary=None, **fields):
        segment = Segment(source, target, *pair.split(">"), **fields)
        return [
            f"{h.severity} {h.category} {h.side}: {getattr(segment, h.side)[h.start : h.end]}"
            for h in run_checks(segment, glossary)
        ]

    return list_findings
