"""Pairing the entries of a source resource with those of a target resource, by key."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from segscore.documents.flags import split_notes
from segscore.documents.plural_forms import list_plural_sources, list_target_categories
from segscore.errors import InputError
from segscore.results import Range
from segscore.segments import Segment, State, replace_surrogates


@dataclass(frozen=True, slots=True)
class ResourceEntry:
    key: str
    text: str
    line: int = 0
    notes: str = ""
    format_flags: tuple[str, ...] = ()
    is_translatable: bool = True
    protected: tuple[Range, ...] = ()
    # For a plural form: the key that all of its forms share. `key` ends with `plural_category`.
    plural_key: str = ""
    plural_category: str = ""
    # For a variant that the other language may lack: the key of the message that it varies.
    fallback_key: str = ""
    state: State = ""


@dataclass(frozen=True, slots=True)
class Resource:
    datatype: str
    entries: list[ResourceEntry]
    language: str = ""
    # Raised for a source file. In a target file, each invalid entry gets a finding instead.
    syntax_error: InputError | None = None


# The entries of one message by plural category, which is "" if the message has no plural forms.
type _Forms = dict[str, ResourceEntry]


def _group_forms(resource: Resource) -> dict[tuple[str, bool], _Forms]:
    """Key messages by name and plurality. Of duplicate keys the last applies, as at run time."""
    messages: dict[tuple[str, bool], _Forms] = defaultdict(dict)
    for entry in resource.entries:
        key = entry.plural_key or entry.key, bool(entry.plural_key)
        messages[key][entry.plural_category] = entry
    return dict(messages)


def _pair_messages(source: Resource, target: Resource) -> Iterator[tuple[_Forms, _Forms]]:
    sources, targets = _group_forms(source), _group_forms(target)
    variants: dict[str, list[_Forms]] = defaultdict(list)
    for key, forms in targets.items():
        if key not in sources:
            # A language may have plural forms where the other has one text, and the reverse.
            fallback_key = next(iter(forms.values())).fallback_key
            variants[fallback_key or key[0]].append(forms)
    for key, forms in sources.items():
        translations = ([targets[key]] if key in targets else []) + variants.pop(key[0], [])
        fallback = next(iter(forms.values())).fallback_key, False
        if translations:
            yield from ((forms, translation) for translation in translations)
        elif not (fallback[0] and fallback in sources):
            yield forms, targets.get(fallback, {}) if fallback[0] else {}


def _pair_forms(
    sources: _Forms, targets: _Forms, target_lang: str
) -> Iterator[tuple[str, ResourceEntry, ResourceEntry | None]]:
    """Yield the plural category, source and target of each segment of one message."""
    general = sources.get("other") or next(reversed(sources.values()))
    if "" in (targets or sources):
        yield "", general, targets.get("")
        return
    for category in list_target_categories(sources, targets, target_lang):
        yield category, sources.get(category, general), targets.get(category)


def pair_resources(
    source: Resource, target: Resource, file_name: str, id_prefix: str = "", default_line: int = 0
) -> Iterator[Segment]:
    """Yield a segment for each entry of `source`, and for each plural form of its translation.

    An entry that `target` lacks has an empty target, at `default_line`. Other keys of `target` are
    obsolete, and are skipped.
    """
    languages = replace_surrogates(source.language), replace_surrogates(target.language)
    for sources, targets in _pair_messages(source, target):
        texts = {name: replace_surrogates(entry.text) for name, entry in sources.items()}
        sibling = next(iter((targets or sources).values()))
        for category, original, translation in _pair_forms(sources, targets, target.language):
            key = replace_surrogates(sibling.key.removesuffix(sibling.plural_category) + category)
            line = sibling.line if targets else default_line
            translation = translation or ResourceEntry(key, "", line, state="new")
            yield Segment(
                texts[original.plural_category],
                replace_surrogates(translation.text),
                *languages,
                replace_surrogates(id_prefix) + key,
                file_name,
                do_not_translate=not original.is_translatable,
                state=translation.state,
                format_flags=original.format_flags,
                datatype=source.datatype,
                key=key,
                plural_category=category,
                plural_sources=list_plural_sources(texts) if category else (),
                source_protected=original.protected,
                target_protected=translation.protected,
                notes=split_notes(replace_surrogates(original.notes)),
                line=translation.line,
            )
