"""Fuzz the readers of documents and glossaries, and the writers of those documents.

    PYTHONPATH=tests python -m fuzz.readers DIRECTORY -max_total_time=3600

DIRECTORY keeps the corpus between runs, and in `findings/` the shortest input for each failure.
Other arguments go to libFuzzer. A finding's path, given instead of DIRECTORY, is run once.
"""

import hashlib
import random
import re
import sys
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["segscore", "segscore_exporters"]):
    from fuzz import oracles


MAX_BYTES = 6000
# Tags, attributes and lines: changing bytes alone seldom leaves XML well formed.
_FRAGMENT_PATTERNS = [
    rb"(?s)<([\w:-]+)[^<>]*(?<!/)>.*?</\1>|<[^<>]*/>",
    rb"<([\w:-]+)[^<>]*>[^<>]*</\1>|<[^<>]*/>",
    rb"""\s[\w:-]+="[^"<]*\"""",
    rb"""(?<==")[^"<]*""",
    rb"(?<=>)[^<>]*(?=<)",
    rb".*\n",
]
_EXTRA_FRAGMENTS = [
    b"",
    b"<![CDATA[a<]]>",
    b"<!--c-->",
    b"<?p i?>",
    b"&#13;\r\n",
    b"{1}",
    "é😀".encode(),
]
_SEEDS = list(oracles.iter_seeds())


def mutate_input(data, max_size, seed):
    rng = random.Random(seed)
    pattern = re.compile(rng.choice(_FRAGMENT_PATTERNS))
    matches = list(pattern.finditer(data, rng.randrange(len(data) // 2 + 1) + 1))
    if not matches or rng.random() < 0.3:
        return atheris.Mutate(data, max_size)
    start, end = rng.choice(matches).span()
    splice_source = rng.choice([data, rng.choice(_SEEDS)])
    fragments = [
        match[0] for match in pattern.finditer(splice_source, rng.randrange(len(splice_source)))
    ]
    fragment = rng.choice(fragments if fragments and rng.random() < 0.75 else _EXTRA_FRAGMENTS)
    if rng.random() < 0.2:
        fragment = atheris.Mutate(data[start:end] or b" ", end - start + 20)
    return (data[: rng.choice([start, end])] + fragment + data[end:])[:max_size]


def save_finding(findings, data, error):
    frames = traceback.extract_tb(error.__traceback__)
    project_frames = [f for f in frames if re.search(r"segscore\w*[/\\]|oracles", f.filename)][-2:]
    location = "-".join(f"{frame.name.strip('<>')}{frame.lineno}" for frame in project_frames)
    path = findings / f"{type(error).__name__}-{location}"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)


def main(directory, *arguments):
    if Path(directory).is_file():
        oracles.check_input(Path(directory).read_bytes())
        return
    corpus, findings = Path(directory, "corpus"), Path(directory, "findings")
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    for seed in _SEEDS:
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    def run_input(data):
        try:
            oracles.check_input(data)
        except Exception as error:
            save_finding(findings, data, error)

    limits = [f"-max_len={MAX_BYTES}", "-timeout=60", f"-artifact_prefix={findings}/"]
    options = [sys.argv[0], str(corpus), *limits, "-print_final_stats=1", *arguments]
    atheris.Setup(options, run_input, custom_mutator=mutate_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
