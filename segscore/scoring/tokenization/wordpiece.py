"""A WordPiece vocabulary in a trie.

In the tokenizers library, LaBSE's 501,000 entries take 120 MB and most of a second to load. Here
they take 4 MB and a few milliseconds.
"""

import json
import re
from pathlib import Path
from zipfile import BadZipFile

import marisa_trie
import numpy as np
from numpy.typing import NDArray
from tokenizers import Token, Tokenizer

from segscore.errors import ModelError

_COMPILED_SUFFIX = ".npz"
# Thai, Lao and Khmer, in which a new word may start after any letter.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff]")


def _build_arrays(tokenizer_file: Path) -> dict[str, NDArray[np.generic]]:
    settings = json.loads(tokenizer_file.read_bytes())
    if settings["model"].get("type") != "WordPiece":
        raise ModelError(f"{tokenizer_file} is not a WordPiece tokenizer")
    entries, settings["model"]["vocab"] = settings["model"]["vocab"], {}
    trie = marisa_trie.Trie(entries, num_tries=1)
    return {
        "settings": np.frombuffer(json.dumps(settings).encode(), np.uint8),
        "trie": np.frombuffer(trie.tobytes(), np.uint8),
        "ids": np.array([entries[trie.restore_key(i)] for i in range(len(trie))], np.int32),
    }


def compile_vocabulary(tokenizer_file: Path) -> None:
    """Store the trie beside a tokenizer's file, so that it is not built at each start."""
    with tokenizer_file.with_suffix(_COMPILED_SUFFIX).open("wb") as file:
        np.savez(file, allow_pickle=False, **_build_arrays(tokenizer_file))


def _load_arrays(tokenizer_file: Path) -> dict[str, NDArray[np.generic]]:
    stored = tokenizer_file.with_suffix(_COMPILED_SUFFIX)
    try:
        if not stored.exists():
            return _build_arrays(tokenizer_file)
        with np.load(stored) as arrays:
            return dict(arrays)
    except (BadZipFile, ValueError, KeyError, EOFError) as error:
        raise ModelError(
            f"the vocabulary in {stored.parent} is damaged: run `segscore model build`"
        ) from error


class WordPieceVocabulary:
    def __init__(self, tokenizer_file: Path) -> None:
        arrays = _load_arrays(tokenizer_file)
        # The trie points into these bytes.
        self._bytes = arrays["trie"].tobytes()
        self._trie = marisa_trie.Trie().frombytes(self._bytes)
        self._ids = arrays["ids"].data
        # The tokenizer's configuration, with an empty vocabulary.
        self.config = Tokenizer.from_buffer(arrays["settings"].tobytes())
        self._continuation_prefix = self.config.model.continuing_subword_prefix
        self._max_word_characters = self.config.model.max_input_chars_per_word
        self.unknown_id = self.get_token_id(self.config.model.unk_token)

    def get_token_id(self, entry: str) -> int:
        return int(self._ids[self._trie[entry]])

    def _find_longest_prefix(self, text: str) -> str:
        entries: list[str] = self._trie.prefixes(text)
        return entries[-1] if entries else ""

    def tokenize_word(self, word: str) -> list[Token]:
        """Like `split_word`, for the tokenizers library, whose offsets are in bytes."""
        return [
            Token(token_id, "", (len(word[:start].encode()), len(word[:end].encode())))
            for token_id, start, end in self.split_word(word)
        ]

    def split_word(self, word: str, start: int = 0) -> list[tuple[int, int, int]]:
        """Split `word` greedily into the longest entries, or return one unknown token.

        Each token is its id, start and end, in code points of a text that has `word` at `start`.
        """
        extent = start, start + len(word)
        fits = len(word) <= self._max_word_characters
        if fits and (trie_index := self._trie.get(word)) is not None:
            return [(self._ids[trie_index], *extent)]
        tokens, rest, prefix = [], word, ""
        while rest and fits:
            entry = self._find_longest_prefix(prefix + rest)
            subword = entry[len(prefix) :]
            if (
                prefix
                and _UNSPACED.match(rest)
                and len(new := self._find_longest_prefix(rest)) > len(subword)
            ):
                entry = subword = new
            if not subword:
                break
            end = start + len(subword)
            tokens.append((self._ids[self._trie[entry]], start, end))
            start, rest, prefix = end, rest[len(subword) :], self._continuation_prefix
        return [(self.unknown_id, *extent)] if rest else tokens
