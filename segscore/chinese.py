"""Chinese word segmentation by jieba, with a binary search over its dictionary.

The prefix table that jieba would build takes half a second and 70 MB.
"""

import warnings
from bisect import bisect_left

# Its patterns have escapes that Python warns of, wherever it was installed without compiling.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*jieba")
import jieba  # noqa: E402


class _FrequencyTable:
    """Like jieba's table, returns 0 for a string that is only a prefix of a word."""

    def __init__(self, entries: list[bytes]) -> None:
        """Each entry is a word, its frequency and its part of speech."""
        self._entries = sorted(entries)

    def get(self, word: str) -> int | None:
        key = word.encode()
        index = bisect_left(self._entries, key)
        if index == len(self._entries) or not self._entries[index].startswith(key):
            return None
        found, frequency, _ = self._entries[index].split()
        return int(frequency) if found == key else 0

    __getitem__ = get

    def __contains__(self, word: str) -> bool:
        return self.get(word) is not None


def create_jieba_tokenizer() -> jieba.Tokenizer:
    tokenizer = jieba.Tokenizer()
    with tokenizer.get_dict_file() as file:
        entries = file.readlines()
    tokenizer.FREQ = _FrequencyTable(entries)
    tokenizer.total = sum(int(entry.split()[1]) for entry in entries)
    # jieba's initialization would unmarshal a file from the shared temporary directory.
    tokenizer.initialized = True
    return tokenizer
