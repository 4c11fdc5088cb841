"""Splits text into the words that WordPiece reads, as the tokenizers library does, but faster.

BERT's normalizer and pre-tokenizer treat each character without regard to its neighbors. So the
library is asked once about each character, and a regular expression finds the words.
"""

import re
import unicodedata

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

# WordPiece maps a whole word to the unknown token if it has an unknown emoji or exceeds
# 100 characters, which in Thai or Khmer is an ordinary sentence.
_MAX_WORD_CHARACTERS = 100
_LETTER, _ISOLATED, _SEPARATOR, _OTHER = "w", "i", " ", "?"
_WORD = re.compile(f"{_LETTER}{{1,{_MAX_WORD_CHARACTERS}}}|{_ISOLATED}")
# Later planes take the library's path, which bounds the table.
_MAX_CODE_POINT = 0xFFFF


class WordSplitter(dict[int, str]):
    """The normalizer and pre-tokenizer of `config`, and as a mapping each code point's class."""

    def __init__(self, config: Tokenizer) -> None:
        self.normalizer = normalizers.Sequence([normalizers.NFC(), config.normalizer])
        pattern = Regex(rf"\p{{So}}|\P{{So}}{{1,{_MAX_WORD_CHARACTERS}}}")
        self.pre_tokenizer = pre_tokenizers.Sequence(
            [config.pre_tokenizer, pre_tokenizers.Split(pattern, "isolated")]
        )
        self._is_bert = isinstance(config.normalizer, normalizers.BertNormalizer) and isinstance(
            config.pre_tokenizer, pre_tokenizers.BertPreTokenizer
        )

    def __missing__(self, code_point: int) -> str:
        if code_point > _MAX_CODE_POINT:
            return _OTHER
        character = chr(code_point)
        # No combining mark composes with a digit.
        probe = f"0{character}0"
        words = self.pre_tokenizer.pre_tokenize_str(self.normalizer.normalize_str(probe))
        classes = {(probe,): _LETTER, ("0", character, "0"): _ISOLATED, ("0", "0"): _SEPARATOR}
        return self.setdefault(code_point, classes.get(tuple(word for word, _ in words), _OTHER))

    def find_words(self, text: str) -> list[tuple[int, int]] | None:
        """Return the start and end of each word, or None if normalization may change one."""
        if not self._is_bert or not unicodedata.is_normalized("NFC", text):
            return None
        classes = text.translate(self)
        return None if _OTHER in classes else [match.span() for match in _WORD.finditer(classes)]
