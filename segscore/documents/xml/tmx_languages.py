"""Selecting the source and target languages of a translation memory.

The source is the `srclang` of the unit or header, or else a bilingual memory's first language. Of
several variants in the source language, the first is read.
"""

from collections.abc import Callable

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.markup import Element
from segscore.documents.xml.rows import XML_NAMESPACE
from segscore.documents.xml.streaming import iter_units
from segscore.errors import InputError, MissingLanguageError
from segscore.languages import find_closest_codes, get_primary_language, normalize_language_code

# A unit's own source language, and the language of each of its variants.
LanguageLayout = tuple[str, tuple[str, ...]]


def get_language_layout(unit: Element, variants: list[Element]) -> LanguageLayout:
    codes = [tuv.get(f"{XML_NAMESPACE}lang") or tuv.get("lang", "") for tuv in variants]
    return unit.get("srclang", ""), tuple(codes)


def _deduplicate_codes(codes: list[str]) -> list[str]:
    return list({normalize_language_code(code): code for code in codes}.values())


class TmxLanguages:
    """Reads the whole memory once, because a third language may first appear in the last unit."""

    def __init__(
        self, stream: DocumentStream, list_variants: Callable[[Element], list[Element]]
    ) -> None:
        self._stream = stream
        self._declared_source = ""
        layouts: dict[LanguageLayout, None] = {}
        for unit in iter_units(stream, ["header", "tu"]):
            if unit.tag.endswith("header"):
                self._declared_source = unit.get("srclang", "")
            else:
                layouts[get_language_layout(unit, list_variants(unit))] = None
        self._codes = _deduplicate_codes([code for _, codes in layouts for code in codes])
        self._is_multilingual = len({get_primary_language(code) for code in self._codes}) > 2
        self._source = self._select_source_language() if self._codes else ""
        # For each layout, the variant indices of the source and of each of its translations.
        self.side_indices = {layout: self._select_side_indices(*layout) for layout in layouts}
        target_codes = {
            layout[1][index]
            for layout, (_, targets) in self.side_indices.items()
            for index in targets
        }
        if self._is_multilingual and not stream.target_lang:
            raise self._make_selection_error("target")
        self.target = min(target_codes, default=stream.target_lang)

    def _make_selection_error(self, side: str, missing: str = "") -> Exception:
        missing_text = f" but not {missing}" if missing else ""
        available = ", ".join(self._codes)
        return self._stream.make_error(
            f"the memory has {available}{missing_text}; choose one with --{side}-lang",
            error_type=MissingLanguageError if missing else InputError,
        )

    def _select_source_language(self) -> str:
        stream = self._stream
        for side, requested in (("source", stream.source_lang), ("target", stream.target_lang)):
            if requested and not find_closest_codes(requested, self._codes):
                raise self._make_selection_error(side, requested)
        if stream.source_lang:
            return stream.source_lang
        targets = find_closest_codes(stream.target_lang, self._codes) if stream.target_lang else []
        others = [code for code in self._codes if code not in targets] or self._codes
        if find_closest_codes(self._declared_source, others):
            return self._declared_source
        if len({get_primary_language(code) for code in others}) > (1 if targets else 2):
            raise self._make_selection_error("source")
        return others[0]

    def _filter_matching_codes(self, requested: str, codes: list[str]) -> list[str]:
        """Return the `codes` that match `requested`.

        A regional code that the memory has matches exactly. Any other matches by language.
        """
        exact = normalize_language_code(requested)
        if "-" in exact and exact in map(normalize_language_code, self._codes):
            return [code for code in codes if normalize_language_code(code) == exact]
        return find_closest_codes(requested, codes)

    def _select_side_indices(
        self, unit_source_lang: str, codes: tuple[str, ...]
    ) -> tuple[int | None, list[int]]:
        stream = self._stream
        if stream.source_lang:
            sources = self._filter_matching_codes(stream.source_lang, list(codes))
        else:
            unit_sources = (
                unit_source_lang
                and not stream.target_lang
                and find_closest_codes(unit_source_lang, codes)
            )
            sources = unit_sources or find_closest_codes(self._source, codes)
        if not sources:
            return None, []
        others = [
            code
            for code in codes
            if normalize_language_code(code) != normalize_language_code(sources[0])
        ]
        targets = (
            self._filter_matching_codes(stream.target_lang, others)
            if stream.target_lang
            else others
        )
        if len(_deduplicate_codes(targets)) > 1:
            raise self._make_selection_error("target")
        if len(_deduplicate_codes([code for code in sources if code not in targets])) > 1:
            raise self._make_selection_error("source")
        return codes.index(sources[0]), [
            index for index, code in enumerate(codes) if code in targets
        ]
