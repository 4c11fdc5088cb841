"""Rewriting a document in memory."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from typing import IO

from segscore.documents import Change, Document, edit
from segscore.documents.table_editing import is_table, write_table_targets
from segscore.errors import InputError


def rewrite_document(document: Document, write: Callable[[IO[bytes]], None]) -> Document:
    out = io.BytesIO()
    write(out)
    return Document(out.getvalue(), document.name, document.source_lang, document.target_lang)


def _write_changes(document: Document, changes: Mapping[int, Change]) -> Document:
    """Raise InputError unless each new target reads back as it was given."""
    if is_table(document):
        targets = {i: change.target for i, change in changes.items() if change.target is not None}
        changed = rewrite_document(document, partial(write_table_targets, document, targets))
    else:
        by_id = {s.id: changes[i] for i, s in enumerate(document.segments()) if i in changes}
        changed = rewrite_document(document, partial(edit, document, by_id))
    segments = dict(enumerate(changed.segments()))
    for index, change in changes.items():
        segment = segments.get(index)
        if change.target is not None and not (
            segment
            and segment.target == change.target
            and [c.offset for c in segment.target_codes] == [c.offset for c in change.target_codes]
        ):
            raise InputError(f"{document.name}: segment {index + 1} cannot take its edit")
    return changed


def apply_changes(document: Document, changes: Mapping[int, Change]) -> tuple[Document, set[int]]:
    """Apply `changes`, keyed by segment index. Also return the indices of those that failed."""
    try:
        return _write_changes(document, changes) if changes else document, set()
    except InputError:
        if len(changes) == 1:
            return document, set(changes)
    items, middle = list(changes.items()), len(changes) // 2
    document, failed_indices = apply_changes(document, dict(items[:middle]))
    document, other_indices = apply_changes(document, dict(items[middle:]))
    return document, failed_indices | other_indices
