"""Reading Qt Linguist .ts files."""

from collections.abc import Iterator

from translate.storage.ts2 import tsunit

from segscore.documents.document_stream import DocumentStream
from segscore.documents.flags import split_notes
from segscore.documents.plural_forms import join_plural_forms, locate_plural_forms
from segscore.documents.xml.markup import Element, get_line
from segscore.documents.xml.streaming import get_entity_lengths, iter_units
from segscore.errors import MissingLanguageError
from segscore.languages import find_closest_codes
from segscore.segments import Segment, replace_surrogates


def _read_text(unit: tsunit, element: Element) -> str:
    """Of a text's length variants, the first is the full one."""
    return replace_surrogates(unit.getNodeText(next(element.iter("lengthvariant"), element)))


def _build_segment(stream: DocumentStream, unit: tsunit, languages: tuple[str, str]) -> Segment:
    if unit.xmlelement.find("source") is None:
        raise stream.make_error("a message has no source", get_line(unit.xmlelement))
    source_element, translation = unit.getlanguageNodes()
    source_text, is_plural = _read_text(unit, source_element), unit.hasplural()
    elements = translation.findall("numerusform") or [translation]
    forms = [_read_text(unit, element) for element in elements]
    source, source_codes = join_plural_forms([source_text] * len(forms))
    target, target_codes = join_plural_forms(forms if any(forms) else [""])
    key = unit.xmlelement.get("id", "")
    return Segment(
        source,
        target,
        *languages,
        key,
        stream.name,
        source_codes,
        target_codes,
        state="new" if not target else "draft" if unit.isreview() else "translated",
        format_flags=("qt-format", "qt-plural-format") if is_plural else ("qt-format",),
        datatype="qt",
        key=key,
        plural_sources=(source_text,) if is_plural else (),
        notes=split_notes(f"{unit.xmlelement.findtext('comment', '')}\n{unit.getnotes()}"),
        line=get_line(translation) or get_line(source_element),
        form_locations=locate_plural_forms(source_codes, target_codes, [*map(get_line, elements)]),
    )


def _read_languages(stream: DocumentStream, root: Element) -> tuple[str, str]:
    # Qt Linguist assumes an English source.
    source_lang = root.get("sourcelanguage") or stream.source_lang or "en"
    target_lang = root.get("language") or stream.target_lang
    for requested, declared in (stream.source_lang, source_lang), (stream.target_lang, target_lang):
        if requested and not find_closest_codes(requested, [declared]):
            pair = f"{source_lang} to {target_lang or 'no language'}"
            cause = f"the file is from {pair}, not in the requested languages"
            raise stream.make_error(cause, error_type=MissingLanguageError)
    return source_lang, target_lang


def read_qt(stream: DocumentStream) -> Iterator[Segment]:
    """Yield a segment for each message that is not obsolete or vanished."""
    for context in iter_units(stream, ["context"]):
        get_entity_lengths(stream, context)
        languages = _read_languages(stream, context.getroottree().getroot())
        for message in context.iterchildren("message"):
            unit = tsunit.createfromxmlElement(message)
            if not unit.isobsolete():
                yield _build_segment(stream, unit, languages)
