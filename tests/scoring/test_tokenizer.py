import os
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_model import write_encoder
from tokenizers import Tokenizer

from segscore import ModelError
from segscore.scoring.inference.embedding_table import EmbeddingTable
from segscore.scoring.loading import bundles
from segscore.scoring.loading.encoder import LABSE, TOKENIZER_FILE
from segscore.scoring.loading.registry import resolve_model_directory
from segscore.scoring.tokenization.tokenizer import load_tokenizer
from segscore.scoring.tokenization.wordpiece import compile_vocabulary
from segscore_models.training.recipe import Recipe

PARTS = [
    "Donau",
    "dampf",
    "[SEP]",
    "##",
    "s",
    "e\u0301",
    "👩‍🔧",
    " ",
    "\x01",
    "猫",
    "ა" * 130,
    "한",
]
UNSPACED = [chr(point) for point in (*range(0xE00, 0xF00), *range(0x1780, 0x1800))]
SPACED = st.characters(codec="utf-8", exclude_characters=UNSPACED)
# Mostly characters that normalization leaves alone, so that `WordSplitter` finds the words.
COMMON = st.sampled_from("ab .,猫\xa0©") | st.characters(min_codepoint=32, max_codepoint=0xDFF)


@pytest.fixture(scope="module")
def bundle(scorer):
    return bundles.get_bundle_path(resolve_model_directory())


@pytest.fixture(scope="module")
def tokenizer_pair(bundle):
    actual = load_tokenizer(LABSE, bundle)
    reference = Tokenizer.from_file(str(bundle / TOKENIZER_FILE))
    reference.normalizer = actual._splitter.normalizer
    reference.pre_tokenizer = actual._splitter.pre_tokenizer
    reference.encode_special_tokens = True
    return actual, reference


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(PARTS) | SPACED).map("".join) | st.text(COMMON, max_size=40))
def test_tokens_are_those_of_the_tokenizers_library(tokenizer_pair, text):
    (actual,), reference = (
        tokenizer_pair[0].tokenize_texts([text]),
        tokenizer_pair[1].encode(text, add_special_tokens=False),
    )
    assert actual.ids.tolist() == reference.ids
    assert list(zip(actual.starts, actual.ends, strict=True)) == reference.offsets


@pytest.mark.parametrize("words", [["រដ្ឋាភិបាល", "គម្រោង"], ["ລັດຖະບານ", "ໂຄງການ"]])
def test_words_written_without_a_space_keep_their_own_tokens(tokenizer_pair, words):
    joined, spaced = tokenizer_pair[0].tokenize_texts(["".join(words), " ".join(words)])
    assert joined.ids.tolist() == spaced.ids.tolist()
    assert joined.starts.tolist() == [0, len(words[0])]


def test_a_long_thai_sentence_is_not_one_unknown_word(tokenizer_pair):
    (tokens,) = tokenizer_pair[0].tokenize_texts(["วันนี้อากาศดี" * 20])
    assert tokenizer_pair[0].unknown_id not in tokens.ids


def test_a_stored_vocabulary_gives_the_same_tokens_or_is_reported_as_damaged(tmp_path):
    write_encoder(tmp_path / "encoder")
    path = shutil.copy(tmp_path / "encoder" / TOKENIZER_FILE, tmp_path / TOKENIZER_FILE)
    expected = load_tokenizer(LABSE, tmp_path).tokenize_texts(["sun, luna."])[0].ids
    compile_vocabulary(path)
    path.unlink()
    assert (
        load_tokenizer(LABSE, tmp_path).tokenize_texts(["sun, luna."])[0].ids.tolist()
        == expected.tolist()
    )
    stored = path.with_suffix(".npz")
    stored.write_bytes(stored.read_bytes().replace(b"WordPiece", b"WordPeace"))
    with pytest.raises(ModelError, match="damaged"):
        load_tokenizer(LABSE, tmp_path)


@pytest.mark.parametrize("has_pread", [True, False])
def test_rows_of_the_table_with_and_without_pread(bundle, monkeypatch, has_pread):
    if not has_pread:
        monkeypatch.delattr(os, "pread", raising=False)
    files = bundle / bundles.EMBEDDINGS_FILE, bundle / bundles.EMBEDDING_SCALES_FILE
    rows, scales = (np.load(file, mmap_mode="r") for file in files)
    ids = np.array([[0, len(rows) - 1, 7], [7, 1234, 3]])
    table = EmbeddingTable(*files)
    first, second = table.read_rows(ids)
    assert (table.dequantize_rows(ids, first + second) == rows[ids] * scales[ids][..., None]).all()


@pytest.fixture(scope="module")
def sentencepiece():
    return load_tokenizer(Recipe.read("accurate").encoder)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from([*PARTS, "<s>", "</s>", "<pad>", "<mask>"]) | SPACED).map("".join))
def test_sentencepiece_offsets_ascend_and_no_text_gives_a_special_token(sentencepiece, text):
    (tokens,) = sentencepiece.tokenize_texts([text])
    assert (tokens.ids >= sentencepiece.unknown_id).all()
    assert (np.diff(tokens.starts) >= 0).all() and (np.diff(tokens.ends) >= 0).all()
    assert (
        (tokens.starts >= 0) & (tokens.starts <= tokens.ends) & (tokens.ends <= len(text))
    ).all()


def test_sentencepiece_offsets_leave_out_spaces(sentencepiece):
    text = "  Close the  door. "
    (tokens,) = sentencepiece.tokenize_texts([text])
    words = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert words == ["Close", "the", "door", "."]
