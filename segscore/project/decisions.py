"""A reviewer's decision, and the content digest that ties it to a segment."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from segscore.errors import InputError
from segscore.results import Highlight
from segscore.segments import Segment

RULE_CATEGORY = "rule"
MAX_EXCERPT_CHARACTERS = 40
MAX_NOTE_CHARACTERS = 1000


@dataclass(frozen=True, slots=True)
class Decision:
    """One line of the decisions file. Of the lines with one `id`, the latest `time` holds."""

    id: str
    action: Literal["accept", "dismiss", "undo"]
    # ISO 8601, in UTC.
    time: str = ""
    # From `compute_content_digest`.
    content: str = ""
    target_lang: str = ""
    # The dismissed highlight. `rule` is its message, if a client's rule produced it.
    side: str = ""
    start: int = 0
    end: int = 0
    category: str = ""
    severity: str = ""
    from_network: bool = False
    rule: str = ""
    # The remaining fields are for reviewers, and do not affect matching.
    excerpt: str = ""
    file: str = ""
    segment_id: str = ""
    note: str = ""

    def matches_language(self, language: str) -> bool:
        """Whether `language` fits `target_lang`: "de" fits "de-AT", but "de-CH" does not."""
        from segscore.language_pairs import are_pairs_compatible

        return are_pairs_compatible(("", language), ("", self.target_lang))

    def covers(self, highlight: Highlight) -> bool:
        """Whether this dismisses `highlight`, of which at least half must lie in its range.

        Models differ in a highlight's range and category, so any network category matches.
        """
        origin = highlight.side, highlight.from_network, _get_rule(highlight)
        if self.action != "dismiss" or origin != (self.side, self.from_network, self.rule):
            return False
        overlap = min(self.end, highlight.end) - max(self.start, highlight.start)
        is_same_kind = self.from_network or self.category == highlight.category
        return is_same_kind and 2 * overlap >= highlight.end - highlight.start


def normalize_language(code: str) -> str:
    # Deferred, so that starting a command does not load babel.
    from segscore.languages import normalize_language_code

    return normalize_language_code(code)


def _get_rule(highlight: Highlight) -> str:
    return highlight.message if highlight.category == RULE_CATEGORY else ""


def _compute_digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def compute_content_digest(segment: Segment) -> str:
    """Hash the texts, inline codes and length limits of `segment`.

    Code ids are renumbered by first use, since the same sentence has other ids in another file.
    """
    numbers: dict[str, int] = {}
    codes = [
        [(code.offset, code.kind, numbers.setdefault(code.id, len(numbers))) for code in side]
        for side in (segment.source_codes, segment.target_codes)
    ]
    limits = segment.max_length, segment.max_bytes
    return _compute_digest(segment.source, segment.target, codes, limits)[:32]


def format_relative_path(file: str, root: Path | None) -> str:
    """Return the path of `file` relative to `root` or, if it is outside `root`, its basename."""
    if root and file:
        for normalize_path in (os.path.abspath, os.path.realpath):
            path, directory = Path(normalize_path(file.replace("\0", ""))), normalize_path(root)
            if path.parent.is_relative_to(directory):
                return path.relative_to(directory).as_posix()
    # PureWindowsPath splits at both separators.
    return PureWindowsPath(file).name


def build_decision(
    segment: Segment, highlight: Highlight | None, note: str, root: Path | None = None
) -> Decision:
    """Return the dismissal of `highlight` or, for None, the acceptance of `segment`."""
    if len(note) > MAX_NOTE_CHARACTERS:
        raise InputError(
            f"the note has {len(note):,} characters; the limit is {MAX_NOTE_CHARACTERS}"
        )
    content, language = (
        compute_content_digest(segment),
        normalize_language(segment.target_lang),
    )
    file = format_relative_path(segment.file, root)
    if highlight is None:
        decision_id = _compute_digest(content, language)[:12]
        return Decision(
            decision_id,
            "accept",
            "",
            content,
            language,
            file=file,
            segment_id=segment.id,
            note=note,
        )
    side, start, end, rule = highlight.side, highlight.start, highlight.end, _get_rule(highlight)
    kind = highlight.category, highlight.from_network, rule
    words: str = getattr(segment, side)[start:end]
    if len(words) > MAX_EXCERPT_CHARACTERS:
        words = f"{words[: MAX_EXCERPT_CHARACTERS - 1]}…"
    return Decision(
        id=_compute_digest(content, language, side, start, end, kind)[:12],
        action="dismiss",
        content=content,
        target_lang=language,
        side=side,
        start=start,
        end=end,
        category=highlight.category,
        severity=highlight.severity,
        from_network=highlight.from_network,
        rule=rule,
        excerpt=words,
        file=file,
        segment_id=segment.id,
        note=note,
    )
