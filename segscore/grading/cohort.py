"""Align and grade a class's unaligned translations of one source text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from segscore.checks.language_id import identify_language
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.grading.alignment import SentenceAligner, get_link_texts
from segscore.grading.alignment_search import SentenceLink
from segscore.grading.feature_matrix import ProgressCallback
from segscore.grading.records import GradedDocument, GradeOptions
from segscore.grading.rubric_scoring import grade_documents
from segscore.grading.sentences import has_final_punctuation, split_sentences
from segscore.grading.texts import Text
from segscore.languages import get_primary_language
from segscore.segments import Segment
from segscore.word_count import count_words

MAX_SENTENCES = 2000
# A shorter copy of the source may be a name, a date or a title.
_MIN_COPIED_WORDS = 4
# With a larger fraction omitted or added, a file is more likely the wrong one than poor work.
_MAX_UNMATCHED_FRACTION = 0.8
_DEFAULT_OPTIONS = GradeOptions()


def _detect_majority_language(texts: Iterable[Text], excluded: str = "") -> str:
    """Return the most frequent language of `texts` other than `excluded`.

    Some students paste the source beside their translation.
    """
    counts = Counter(identify_language(text.text) for text in texts)
    return next((code for code, _ in counts.most_common() if code not in ("", excluded)), "")


def _split_text(text: Text, language: str) -> list[str]:
    sentences = split_sentences(text.text, language)
    if len(sentences) > MAX_SENTENCES:
        raise InputError(
            f"{text.name}: over the limit of {MAX_SENTENCES:,} sentences: it has {len(sentences):,}"
        )
    return sentences


def _format_segment_id(link: SentenceLink) -> str:
    """Return "3" for source sentence 3, "3-4" for two, and "4+" for an addition."""
    if not link.source:
        return f"{link.source.start}+"
    first, last = link.source.start + 1, link.source.stop
    return str(first) if first == last else f"{first}-{last}"


def align_class(
    engine: Engine,
    source: Text,
    translations: Sequence[Text],
    source_lang: str = "",
    target_lang: str = "",
    report: ProgressCallback | None = None,
) -> list[tuple[list[Segment], int]]:
    """Return each translation's segments and its count of copied source sentences."""
    source_lang = source_lang or _detect_majority_language([source])
    target_lang = target_lang or _detect_majority_language(
        translations, get_primary_language(source_lang)
    )
    if not (sources := _split_text(source, source_lang)):
        raise InputError(f"{source.name}: the source has no text")
    sentence_lists = [_split_text(translation, target_lang) for translation in translations]
    # Beside its translation, a copy would be the better match.
    prose = {
        sentence
        for sentence in (*sources, *_split_text(source, target_lang))
        if count_words(sentence) >= _MIN_COPIED_WORDS and has_final_punctuation(sentence)
    }
    aligner, aligned = SentenceAligner(engine, sources), []
    for completed_count, (translation, sentences) in enumerate(
        zip(translations, sentence_lists, strict=True), 1
    ):
        targets = [sentence for sentence in sentences if sentence not in prose]
        segments, used = [], Counter[str]()
        for link in aligner.align(targets):
            used[name := _format_segment_id(link)] += 1
            name += str(used[name]) if not link.source else ""
            texts = get_link_texts(link, sources, targets)
            segments.append(Segment(*texts, source_lang, target_lang, name, translation.name))
        aligned.append((segments, len(sentences) - len(targets)))
        if report:
            report("Aligning", completed_count, len(translations))
    return aligned


def _iter_alignment_warnings(document: GradedDocument, copied: int) -> Iterator[str]:
    if document.added and document.added + document.omitted > _MAX_UNMATCHED_FRACTION:
        yield "Little of this matches the source: check that it translates the same text."
    if copied:
        yield f"Copies of the source's sentences were passed over: {copied:,}."


def grade_class(
    engine: Engine,
    source: Text,
    translations: Sequence[Text],
    options: GradeOptions = _DEFAULT_OPTIONS,
    report: ProgressCallback | None = None,
    *,
    source_lang: str = "",
    target_lang: str = "",
) -> list[GradedDocument]:
    """Grade each of `translations` of `source`, in order.

    An empty `source_lang` or `target_lang` is detected from the text.
    """
    aligned = align_class(engine, source, translations, source_lang, target_lang, report)
    named = (
        (text.name, segments) for text, (segments, _) in zip(translations, aligned, strict=True)
    )
    documents = grade_documents(engine, named, options, report)
    return [
        replace(
            document, warnings=(*_iter_alignment_warnings(document, copied), *document.warnings)
        )
        for document, (_, copied) in zip(documents, aligned, strict=True)
    ]
