import random
from random import Random

import jieba
import pytest

from segscore.chinese import create_jieba_tokenizer
from segscore.words import _find_token_ranges, find_word_ranges


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("", "en", []),
        (" \n", "", []),
        ("Pay 1,250.50, e.g. now!", "en-GB", ["Pay", "1,250.50", ",", "e.g.", "now", "!"]),
        ("l'eau", "fr", ["l'", "eau"]),
        ("我们喜欢翻译USB。", "zh-CN", ["我们", "喜欢", "翻译", "USB", "。"]),
        ("設定をリセット", "ja", ["設定", "を", "リセット"]),
        ("좋은 번역.", "ko", ["좋은", "번역", "."]),
        ("cafe\u0301s a\x01b", "fr", ["cafe\u0301s", "a\x01b"]),
        ("👩‍🔧 🇫🇮🇸🇪", "en", ["👩‍🔧", "🇫🇮", "🇸🇪"]),
        ("می\u200cروم", "fa", ["می\u200cروم"]),
    ],
)
def test_words(text, language, words):
    assert [text[start:end] for start, end in find_word_ranges(text, language)] == words


def test_chinese_is_cut_as_by_jieba_with_its_whole_table():
    reference, tokenizer, random = jieba.Tokenizer(), create_jieba_tokenizer(), Random(0)
    reference.FREQ, reference.total = reference.gen_pfdict(reference.get_dict_file())
    reference.initialized = True
    prefixes = sorted(reference.FREQ)
    for _ in range(300):
        text = "".join(random.choices(prefixes, k=6)) + "龥"
        assert tokenizer.lcut(text) == reference.lcut(text)


def test_leaving_plain_words_out_does_not_change_what_moses_finds():
    parts = [
        "a",
        "word",
        "Mr.",
        "No.",
        "5",
        ",",
        "'",
        "l'",
        ".",
        "...",
        "-",
        "\u0301",
        "слово",
        "\x01",
    ]
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices([*parts, *" " * 10], k=rng.randrange(14)))
        language = rng.choice(["en", "fr", "de"])
        assert find_word_ranges(text, language) == _find_token_ranges(text, language)


@pytest.mark.parametrize("character", ["\u00ad", "\u2060"])
def test_a_soft_hyphen_or_word_joiner_does_not_split_a_word(character):
    assert find_word_ranges(f"Es ist eis{character}kalt.", "de") == [
        (0, 2),
        (3, 6),
        (7, 15),
        (15, 16),
    ]
