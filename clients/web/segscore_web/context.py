"""The memory matches and glossary terms that the page shows beside the active segment."""

from dataclasses import dataclass
from itertools import islice

from segscore.checks.glossary import Glossary
from segscore.checks.segment_text import SegmentText
from segscore.memory import TranslationMemory
from segscore.memory.differences import find_differences
from segscore.results import as_dict
from segscore.segments import Segment
from segscore_web.storage import JsonRecord

MAX_MATCHES = 3
MAX_TERMS = 30


@dataclass(frozen=True)
class References:
    glossary: Glossary | None = None
    memory: TranslationMemory | None = None

    def find_matches(self, segment: Segment, previous_source: str) -> list[JsonRecord]:
        """Return the best matches for `segment`, each with the differences in its source."""
        if not self.memory:
            return []
        records = []
        for match in self.memory.find_matches(
            segment, previous_source=previous_source, limit=MAX_MATCHES
        ):
            differences = find_differences(match.source, segment.source, segment.source_lang)
            records.append(as_dict(match) | {"differences": list(map(as_dict, differences))})
        return records

    def find_terms(self, segment: Segment) -> list[JsonRecord]:
        if not self.glossary:
            return []
        source = SegmentText("source", segment.source, segment.source_lang)
        target = SegmentText("target", segment.target, segment.target_lang)
        terms = dict.fromkeys(
            (term.source, term.target, term.forbidden)
            for match in self.glossary.index.find_matches(source, target.language)
            for term in match.terms
        )
        return [
            {"source": source_term, "target": target_term, "forbidden": is_forbidden}
            for source_term, target_term, is_forbidden in islice(terms, MAX_TERMS)
        ]
