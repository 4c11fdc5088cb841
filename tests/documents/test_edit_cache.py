"""`edit` writes the same bytes with an `EditCache` as without one, and skips what is cached."""

import io
import random

import pytest
from documents.samples import SDL, TRADOS, WRITABLE, build_unit, build_xliff1, make_document

from segscore.documents import Change, edit
from segscore.documents.edit_cache import EditCache
from segscore.documents.xml.xliff import Xliff

# A target that gains its source's reference gets a clone of the lock unit, with a new id.
LOCKED_CONTENT = build_xliff1(
    "".join(
        f'<trans-unit id="lockTU_{n}" translate="no"><source>V{n}</source></trans-unit>'
        + build_unit(f'Turn <x id="locked{n}" xid="lockTU_{n}"/>.', "", f'id="{n}"')
        for n in range(1, 4)
    ),
    SDL,
)
SAMPLES = WRITABLE | {"locked content": LOCKED_CONTENT}


def render_document(document, changes, cache=None):
    edit(document, changes, out := io.BytesIO(), cache=cache)
    return out.getvalue()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sequence_of_edits_is_written_as_without_a_cache(name):
    document, rng = make_document(SAMPLES[name]), random.Random(0)
    cache, changes = EditCache(list(document.segments())), {}
    for _ in range(30):
        segment = rng.choice(cache.segments)
        changes[segment.id] = rng.choice(
            [
                Change(segment.source, segment.source_codes),
                Change(segment.target, segment.target_codes, segment.state),
                Change(state="translated"),
            ]
        )
        assert render_document(document, changes, cache) == render_document(document, changes)


def test_an_unchanged_edit_is_not_read_or_rendered_again(monkeypatch):
    document = make_document(TRADOS)
    cache = EditCache(list(document.segments()))
    changes = {cache.segments[0].id: Change("Neu.")}
    expected = render_document(document, changes, cache)
    monkeypatch.delattr(Xliff, "read_rows")
    monkeypatch.delattr(Xliff, "apply_changes")
    assert render_document(document, changes, cache) == expected
