"""A tiny random encoder and a synthetic language pair, for training models in seconds."""

import hashlib
import io
import json
import random
import tarfile

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from segscore_models.data.mlqe import LANGUAGE_PAIRS

SOURCE_WORDS = ["sun", "moon", "tree", "river", "stone", "bird", "cloud", "fire"]
TARGET_WORDS = ["sol", "luna", "arbor", "rivus", "saxum", "avis", "nubes", "ignis"]
ERROR_WORD = "xyzzy"
WIDTH, LAYERS = 32, 3


def write_encoder(directory, family="bert"):
    """Write an encoder to `directory`. The tokenizer of a cross-encoder splits each word."""
    directory.mkdir()
    words, special_tokens = [ERROR_WORD, *SOURCE_WORDS, *TARGET_WORDS], ["[CLS]", "[SEP]"]
    if family != "bert":
        words = sorted({piece for word in words for piece in (word[:2], f"##{word[2:]}")})
    if family == "xlm-roberta":
        special_tokens = ["<s>", "</s>", "<unk>"]
    words = ["[PAD]", "[UNK]", *special_tokens, ".", *words]
    tokenizer = Tokenizer(models.WordPiece({w: i for i, w in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(str(directory / "tokenizer.json"))

    suffix = "_proj" * (family == "deberta")
    linears = {
        f"attention.self.{name}{suffix}": (WIDTH, WIDTH) for name in ("query", "key", "value")
    }
    linears |= {"attention.output.dense": (WIDTH, WIDTH)}
    linears |= {"intermediate.dense": (2 * WIDTH, WIDTH), "output.dense": (WIDTH, 2 * WIDTH)}
    rng, tensors, norms = np.random.default_rng(0), {}, ["embeddings"]
    for name, rows in (("word", len(words)), ("position", 512), ("token_type", 2)):
        scale = 1 if name == "word" else 0.1
        tensors[f"embeddings.{name}_embeddings.weight"] = rng.normal(0, scale, (rows, WIDTH))
    for layer in (f"encoder.layer.{i}" for i in range(LAYERS)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for name, shape in linears.items():
            tensors[f"{layer}.{name}.weight"] = rng.normal(0, 0.1, shape)
            tensors[f"{layer}.{name}.bias"] = rng.normal(0, 0.02, shape[0])
    if family == "deberta":
        tensors["encoder.rel_embeddings.weight"] = rng.normal(0, 1, (32, WIDTH))
        norms.append("encoder")
    for name in norms:
        tensors[f"{name}.LayerNorm.weight"] = rng.normal(0.5, 0.05, WIDTH)
        tensors[f"{name}.LayerNorm.bias"] = rng.normal(0, 0.02, WIDTH)
    named = {
        f"{family}." * (family != "bert") + k: v.astype(np.float32) for k, v in tensors.items()
    }
    save_file(named, directory / "model.safetensors")


def format_encoder_table(key, encoder, family=None):
    hashes = "\n".join(
        f'"{file.name}" = "{hashlib.sha256(file.read_bytes()).hexdigest()}"'
        for file in encoder.iterdir()
    )
    return f"""
[{key}]
name = {json.dumps(str(encoder))}
revision = ""
languages = "en de"
{f'family = "{family}"' if family else ""}
[{key}.sha256]
{hashes}
"""


def write_recipe(path, encoder, family, extra_tables):
    path.write_text(f"""
name = "tiny"
learning_rate = 3e-3
batch_tokens = 400
[shape]
layers = {LAYERS}
apart_layers = 2
rank = 4
head_width = 16
heads = 2
window_tokens = 48
[rows]
mlqe-pe = 2800
{format_encoder_table("encoder", encoder, family)}
{extra_tables}
""")


def _write_archive(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for name, lines in files.items():
            data = "\n".join([*lines, ""]).encode()
            member = tarfile.TarInfo(f"directory/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))


def write_data(directory):
    """Write data in MLQE-PE's layout. Quality falls with the fraction of ERROR_WORD."""
    rng = random.Random(0)
    for split, count in (("train", 100), ("dev", 30), ("test", 30)):
        for pair in LANGUAGE_PAIRS:
            table = ["original\ttranslation\tmean\tz_mean"]
            edits = {
                name: [] for name in ("src", "mt", "source_tags", "tags", "alignments", "hter")
            }
            for _ in range(count):
                chosen, rate = rng.choices(range(8), k=rng.randint(5, 9)), rng.random() * 0.7
                wrong = [rng.random() < rate for _ in chosen]
                source = " ".join(SOURCE_WORDS[i] for i in chosen)
                target = " ".join(
                    ERROR_WORD if bad else TARGET_WORDS[i]
                    for i, bad in zip(chosen, wrong, strict=True)
                )
                error_fraction, tags = (
                    np.mean(wrong),
                    ["BAD" if bad else "OK" for bad in [*wrong, False]],
                )
                table.append(
                    f"{source}.\t{target}.\t{95 - 90 * error_fraction}\t{1 - 3 * error_fraction}"
                )
                links = " ".join(f"{i}-{i}" for i in range(len(tags)))
                gapped = f"OK {' OK '.join(tags)} OK"
                row = (
                    f"{source} .",
                    f"{target} .",
                    " ".join(tags),
                    gapped,
                    links,
                    str(error_fraction),
                )
                for lines, line in zip(edits.values(), row, strict=True):
                    lines.append(line)
            root, name = directory / "mlqe-pe" / "data", f"{split}/{pair}-{split}.tar.gz"
            _write_archive(root / "direct-assessments" / name, {"a.df.short.tsv": table})
            _write_archive(root / "post-editing" / name, {f"a.{k}": v for k, v in edits.items()})
