"""Read pairs of machine translation and post-edit from customers' files."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from segscore.documents import Document
from segscore.documents.columns import MT_HEADINGS
from segscore.documents.mt_drafts import read_mt_drafts
from segscore.errors import InputError
from segscore.languages import get_primary_language
from segscore.segments import Segment

POST_EDIT_NAMES = (
    *("post edit", "post edited", "postedit", "postedited", "post editing", "pe"),
    *("edited", "corrected", "revised", "final"),
)
_UNCONFIRMED_STATES = ("new", "draft")
# Keys that match two versions of a segment, from the most specific to the least.
_MATCH_KEYS: tuple[Callable[[Segment], Hashable], ...] = (
    lambda s: (PurePath(s.file).name, s.id),
    lambda s: s.id,
    lambda s: None,
)

VersionPair = tuple[Segment, Segment]


@dataclass(frozen=True, slots=True)
class PostEdit:
    source: str
    machine: str
    edited: str
    source_lang: str = ""
    target_lang: str = ""


def _extract_post_edits(versions: Sequence[VersionPair]) -> Iterator[PostEdit]:
    """Yield the usable `versions`. Unreviewed ones would be labelled as error-free."""
    files_with_confirmations = {
        after.file for _, after in versions if after.state not in ("", *_UNCONFIRMED_STATES)
    }
    for before, after in versions:
        texts = [" ".join(text.split()) for text in (before.source, before.target, after.target)]
        is_skipped = after.state in _UNCONFIRMED_STATES and after.file in files_with_confirmations
        is_unreviewed = texts[1] == texts[2] and (after.locked or is_skipped)
        if all(texts) and not (is_unreviewed or before.do_not_translate or before.origin == "tm"):
            source, machine, edited = texts
            target_lang = before.target_lang or after.target_lang
            yield PostEdit(source, machine, edited, before.source_lang, target_lang)


def _match_segments(machine: list[Segment], edited: list[Segment]) -> Iterator[VersionPair]:
    for key in _MATCH_KEYS:
        candidates: dict[Hashable, deque[Segment]] = defaultdict(deque)
        for after in edited:
            candidates[key(after), _normalize_source(after)].append(after)
        unmatched = []
        for before in machine:
            if matches := candidates.get((key(before), _normalize_source(before))):
                yield before, matches.popleft()
            else:
                unmatched.append(before)
        machine, edited = unmatched, [after for matches in candidates.values() for after in matches]


def _normalize_source(segment: Segment) -> str:
    return " ".join(segment.source.split())


def _read_segments(documents: Iterable[Document], target_names: tuple[str, ...]) -> list[Segment]:
    return [
        segment
        for d in documents
        for segment in Document(
            d.content, d.name, d.source_lang, d.target_lang, target_names=target_names
        ).segments()
    ]


def _has_same_target_language(before: Segment, after: Segment) -> bool:
    languages = {get_primary_language(s.target_lang) for s in (before, after) if s.target_lang}
    return len(languages) < 2


def from_two_versions(machine: Sequence[Document], edited: Sequence[Document]) -> list[PostEdit]:
    """Pair `machine` and `edited` segments by source. Format and order may differ."""
    before, after = _read_segments(machine, MT_HEADINGS), _read_segments(edited, POST_EDIT_NAMES)
    versions = [pair for pair in _match_segments(before, after) if _has_same_target_language(*pair)]
    if not versions:
        raise InputError(
            f"{machine[0].name} and {edited[0].name} have no source and target language in common"
        )
    return list(_extract_post_edits(versions))


def from_one_file(document: Document) -> list[PostEdit]:
    """Read a table with both columns, or an XLIFF or TMX that keeps the MT version."""
    if (versions := read_mt_drafts(document)) is None:
        columns = (_read_segments([document], names) for names in (MT_HEADINGS, POST_EDIT_NAMES))
        versions = list(_match_segments(*columns))
    if all(before.target == after.target for before, after in versions):
        raise InputError(
            f"{document.name} does not hold both machine output and post-edits: a table needs the "
            'columns "source", "mt" and "post-edit"; for two versions of a file, use --post-edited'
        )
    return list(_extract_post_edits(versions))
