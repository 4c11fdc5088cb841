"""Subword tokenization and the network's input format, shared by training and scoring."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, PreTokenizedString, Tokenizer, normalizers

from segscore.errors import ModelError
from segscore.scoring.loading.encoder import TOKENIZER_FILE, Encoder, EncoderFamily
from segscore.scoring.tokenization.word_splitting import WordSplitter
from segscore.scoring.tokenization.wordpiece import WordPieceVocabulary

SPECIAL_TOKEN_COUNT = 4


@dataclass(frozen=True, slots=True)
class Tokens:
    """One side of a segment. `starts` and `ends` are code points into its text."""

    ids: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    @classmethod
    def from_encoding(cls, encoding: Encoding) -> Tokens:
        offsets = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2)
        return cls(np.array(encoding.ids, dtype=np.int64), *offsets.T)

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[int, int, int]]) -> Tokens:
        """Each of `rows` is a token's id, start and end."""
        values = np.fromiter(chain.from_iterable(rows), np.int64, 3 * len(rows))
        return cls(values[0::3], values[1::3], values[2::3])

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, part: slice) -> Tokens:
        return Tokens(self.ids[part], self.starts[part], self.ends[part])

    def find_overlapping(self, start: int, end: int) -> slice:
        """Return the slice of the tokens that overlap the characters from `start` to `end`."""
        return slice(
            int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))
        )


@dataclass(frozen=True, slots=True)
class PairInput:
    """`[CLS] target [SEP] [CLS] source [SEP]`, in the encoder family's special tokens.

    `positions` count from each `[CLS]`. A cross-encoder ignores them and counts straight through.
    """

    ids: NDArray[np.int64]
    target_length: int

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def target(self) -> slice:
        return slice(1, self.target_length + 1)

    @property
    def source(self) -> slice:
        return slice(self.target_length + 3, len(self.ids) - 1)

    @property
    def sides(self) -> NDArray[np.int64]:
        """0 on the target, 1 on the source."""
        return (np.arange(len(self)) >= self.target_length + 2).astype(np.int64)

    @property
    def positions(self) -> NDArray[np.int64]:
        positions = np.arange(len(self.ids))
        positions[self.target_length + 2 :] -= self.target_length + 2
        return positions

    @property
    def is_text(self) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), dtype=bool)
        mask[self.target] = mask[self.source] = True
        return mask


@dataclass(frozen=True, slots=True)
class PairOutput:
    segment: NDArray[np.float32]
    token: NDArray[np.float32]
    attention: NDArray[np.float32]
    # For each token, the index of its closest token on the other side, and their cosine.
    links: NDArray[np.int64]
    similarity: NDArray[np.float32]


class SubwordTokenizer(ABC):
    """Special tokens in the text are not parsed: "[SEP]" or "</s>" does not end a side."""

    unknown_id: int
    # The ids of `EncoderFamily.special_tokens`.
    _special_ids: NDArray[np.int64]

    def tokenize_texts(self, texts: Sequence[str]) -> list[Tokens]:
        return [self._tokenize_text(text) for text in texts]

    @abstractmethod
    def _tokenize_text(self, text: str) -> Tokens: ...

    def build_pair(self, source: Tokens, target: Tokens) -> PairInput:
        special = self._special_ids
        parts = (special[:1], target.ids, special[1:3], source.ids, special[3:])
        return PairInput(np.concatenate(parts), len(target))


class WordPieceTokenizer(SubwordTokenizer):
    def __init__(self, path: Path, family: EncoderFamily) -> None:
        vocabulary = self._vocabulary = WordPieceVocabulary(path)
        self._splitter = WordSplitter(vocabulary.config)
        self.unknown_id = vocabulary.unknown_id
        self._special_ids = np.array(
            list(map(vocabulary.get_token_id, family.special_tokens)), np.int64
        )

    def _tokenize_text(self, text: str) -> Tokens:
        if (words := self._splitter.find_words(text)) is not None:
            split_word = self._vocabulary.split_word
            return Tokens.from_rows(
                [row for start, end in words for row in split_word(text[start:end], start)]
            )
        parts = PreTokenizedString(text)
        parts.normalize(self._splitter.normalizer.normalize)
        self._splitter.pre_tokenizer.pre_tokenize(parts)
        parts.tokenize(self._vocabulary.tokenize_word)
        return Tokens.from_encoding(parts.to_encoding())


class SentencePieceTokenizer(SubwordTokenizer):
    def __init__(self, path: Path, family: EncoderFamily) -> None:
        try:
            tokenizer = self._tokenizer = Tokenizer.from_file(str(path))
        # The tokenizers library raises plain Exception.
        except Exception as error:
            raise ModelError(f"{path} is damaged ({error}): run `segscore model build`") from error
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        steps = [normalizers.NFC(), tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence(steps)
        tokens = family.unknown_token, *family.special_tokens
        ids = np.array(list(map(tokenizer.token_to_id, tokens)), np.int64)
        self.unknown_id, self._special_ids = int(ids[0]), ids[1:]
        self._reserved_ids = {*self._special_ids.tolist(), *tokenizer.get_added_tokens_decoder()}

    def _tokenize_text(self, text: str) -> Tokens:
        # Outer whitespace would become a token of its own.
        stripped = text.strip()
        encoding = self._tokenizer.encode(stripped, add_special_tokens=False)
        rows = [
            # The first token of a word includes the space before it.
            (
                self.unknown_id if token_id in self._reserved_ids else token_id,
                start + (end - start > 1 and stripped[start].isspace()),
                end,
            )
            for token_id, (start, end) in zip(encoding.ids, encoding.offsets, strict=True)
        ]
        tokens, indent = Tokens.from_rows(rows), len(text) - len(text.lstrip())
        return Tokens(tokens.ids, tokens.starts + indent, tokens.ends + indent)


def load_tokenizer(encoder: Encoder, bundle: Path | None = None) -> SubwordTokenizer:
    """Load `encoder`'s tokenizer from `bundle`, or else from the encoder's own files."""
    path = bundle / TOKENIZER_FILE if bundle else encoder.fetch_file(TOKENIZER_FILE)
    family_config = encoder.family_config
    tokenizer_class = (
        SentencePieceTokenizer if family_config.is_cross_encoder else WordPieceTokenizer
    )
    return tokenizer_class(path, family_config)
