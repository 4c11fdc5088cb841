"""Rule-based checks for errors that exact rules detect more reliably than the network.

Each check is a module of this package. `runner.py` calls them in order, the typographic ones
through `typography.py`. A false positive costs the translator's trust, so an uncertain rule reports
nothing or a minor finding. Each `confidence` is an estimate, from the rule's strictness or a
language model's reading of its findings on development text.

translate-toolkit's checks are not used: they return no offsets, which a highlight needs.
"""

from segscore.checks.glossary import Glossary
from segscore.results import Highlight
from segscore.segments import Segment


def run_checks(segment: Segment, glossary: Glossary | None = None) -> list[Highlight]:
    """Return the highlights for `segment`, sorted by position. Pure and thread-safe."""
    # Deferred so that thin clients, which only need `Glossary`, do not load babel and py3langid.
    from segscore.checks.runner import check_segment

    return check_segment(segment, glossary)
