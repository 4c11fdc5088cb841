"""Segments of one language pair, with lazily computed analyses of each side."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, Self, cast

import numpy as np
from numpy.typing import NDArray

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.languages import get_primary_language
from segscore.results import Side as SideName
from segscore.segments import Segment
from segscore.words import find_word_ranges
from segscore_models.features import ibm1, ngrams
from segscore_models.features.parsing import Parse, parse_texts

# An engine, or a factory that is called when a feature first needs the engine.
EngineSource = Engine | Callable[[], Engine] | None


class CorpusTables(Protocol):
    """The interface through which features read a corpus. `Corpus` implements it."""

    languages: tuple[str, str]
    monolingual: Mapping[SideName, Sequence[str]]

    @property
    def human(self) -> Pairs: ...

    @property
    def machine(self) -> Pairs: ...

    def get_table(self, name: str, build: Callable[[], ngrams.Arrays]) -> ngrams.Arrays: ...

    def get_language_model(
        self, name: str, sentences: Callable[[], ngrams.Sentences]
    ) -> ngrams.LanguageModel: ...


class _Memoized:
    @cached_property
    def _cache(self) -> dict[object, Any]:
        return {}

    def get_or_compute[T](self, analysis: Callable[[Self], T]) -> T:
        """`analysis(self)`, computed once."""
        if analysis not in self._cache:
            self._cache[analysis] = analysis(self)
        return cast(T, self._cache[analysis])


def get_language_pair(segments: Sequence[Segment]) -> tuple[str, str]:
    found = {
        (get_primary_language(s.source_lang), get_primary_language(s.target_lang)) for s in segments
    }
    if not found:
        raise InputError("there are no segments")
    if len(found) > 1:
        names = ", ".join(sorted("-".join(code or "?" for code in pair) for pair in found))
        raise InputError(f"features need segments of one language pair, and these have {names}")
    return found.pop()


class TextSide(_Memoized):
    """The source or target texts of `pairs`. Every list has one item for each text."""

    def __init__(self, pairs: Pairs, name: SideName, texts: Sequence[str], language: str) -> None:
        self.pairs, self.name, self.language = pairs, name, language
        self.texts = [" ".join(text.split()) for text in texts]

    def _analyse_distinct[T](self, analyse: Callable[[list[str]], Sequence[T]]) -> list[T]:
        """Call `analyse` on the distinct texts only: a source recurs with each translation."""
        distinct = list(dict.fromkeys(self.texts))
        analysed = dict(zip(distinct, analyse(distinct), strict=True))
        return [analysed[text] for text in self.texts]

    @cached_property
    def ranges(self) -> list[list[tuple[int, int]]]:
        return self._analyse_distinct(
            lambda texts: [find_word_ranges(text, self.language) for text in texts]
        )

    @cached_property
    def words(self) -> list[list[str]]:
        """Words and punctuation marks, as written."""
        return [
            [text[start:end] for start, end in ranges]
            for text, ranges in zip(self.texts, self.ranges, strict=True)
        ]

    @cached_property
    def tokens(self) -> list[list[str]]:
        """The same in lower case, as the corpus's tables hold them."""
        return [[word.lower() for word in words] for words in self.words]

    @cached_property
    def parses(self) -> list[Parse]:
        """spaCy's words, which may differ from ours."""
        return self._analyse_distinct(lambda texts: parse_texts(texts, self.language))

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        return self.pairs.engine.embed(self.texts)

    @property
    def corpus_side(self) -> TextSide:
        """This side of the corpus, for building a table."""
        human = self.pairs.corpus.human
        return human.source if self.name == "source" else human.target

    @property
    def language_model(self) -> ngrams.LanguageModel:
        """The model of this side's tokens in the parallel and the monolingual corpus."""
        corpus = self.pairs.corpus

        def list_sentences() -> ngrams.Sentences:
            texts = corpus.monolingual.get(self.name, ())
            monolingual = TextSide(self.pairs, self.name, texts, self.language)
            return self.corpus_side.tokens + monolingual.tokens

        return corpus.get_language_model(f"{self.name}_words", list_sentences)

    @property
    def lexicon(self) -> ibm1.Lexicon:
        """The probability of a token on the other side, given one on this side."""

        def fit_table() -> ngrams.Arrays:
            human = self.pairs.corpus.human
            other = human.target if self.name == "source" else human.source
            return ibm1.fit_lexicon(self.corpus_side.tokens, other.tokens)

        return ibm1.Lexicon(self.pairs.corpus.get_table(f"{self.name}_lexicon", fit_table))


class Pairs(_Memoized):
    """`references` and `back_translations` hold one list of texts for each MT system."""

    def __init__(
        self,
        segments: Sequence[Segment],
        corpus: CorpusTables | None = None,
        engine: EngineSource = None,
        references: Sequence[Sequence[str]] = (),
        back_translations: Sequence[Sequence[str]] = (),
    ) -> None:
        self.segments, self._corpus, self._engine = segments, corpus, engine
        source, target = self.languages = get_language_pair(segments)
        if corpus and corpus.languages != self.languages:
            corpus_languages, segment_languages = (
                "-".join(c or "?" for c in p) for p in (corpus.languages, self.languages)
            )
            raise InputError(
                f"the corpus is {corpus_languages}, but the segments are {segment_languages}: "
                "see --source-lang"
            )
        self.source = TextSide(self, "source", [s.source for s in segments], source)
        self.target = TextSide(self, "target", [s.target for s in segments], target)
        self.references = [TextSide(self, "target", texts, target) for texts in references]
        self.back_translations = [TextSide(self, "source", t, source) for t in back_translations]

    @property
    def corpus(self) -> CorpusTables:
        if not self._corpus:
            raise InputError("these features need a parallel corpus: name one with --corpus")
        return self._corpus

    @cached_property
    def engine(self) -> Engine:
        if not self._engine:
            raise InputError("these features need a Scorer or a Client")
        return self._engine if isinstance(self._engine, Engine) else self._engine()
