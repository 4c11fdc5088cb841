"""Build the synthetic dataset: align on the device, then inject errors in subprocesses."""

from collections.abc import Sequence
from functools import partial
from itertools import batched, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from segscore.scoring.inference.runtime import Device
from segscore.scoring.loading.encoder import LABSE
from segscore.scoring.loading.manifest import NetworkConfig
from segscore_models.data.example import Example
from segscore_models.data.wordnet import WordRelations
from segscore_models.synthetic.clean_text import get_foreign_language
from segscore_models.synthetic.shards import Shard, inject_errors
from segscore_models.training.dataset import TokenizedDataset
from segscore_models.training.torch_runtime import create_network, get_inference_batch_tokens
from segscore_models.training.workers import map_in_processes

# LaBSE's tokens align best after six layers.
ALIGNER_SHAPE = NetworkConfig(layers=6, apart_layers=6, rank=0)
# A shard's own pairs supply its replacement words and its lexicon.
SHARD_PAIRS = 5000


def synthesize_examples(
    clean: Sequence[Example], relations: WordRelations, seed: int, device: Device
) -> list[Example]:
    """Return each of the `clean` pairs that aligns, beside copies with injected errors."""
    network = create_network(LABSE, ALIGNER_SHAPE, device)
    dataset = TokenizedDataset(clean, LABSE, ALIGNER_SHAPE.window_tokens, network.device)
    links = torch.zeros_like(dataset.tensors["ids"])
    batches = dataset.make_batches(
        np.arange(len(clean)), get_inference_batch_tokens(network.device)
    )
    for batch, outputs in dataset.predict(network, batches):
        links[dataset.index_tokens(batch)] = outputs.links.to(links.dtype)
    row_links = np.split(links.cpu().numpy(), dataset.lengths.cumsum()[:-1])

    def get_language(row: int) -> str:
        return get_foreign_language(clean[row])

    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(dataset.lengths)).tolist()
    shards = [
        Shard(f"{seed}/{rows[0]}", [clean[i] for i in rows], [row_links[i].tolist() for i in rows])
        for _, same_language in groupby(sorted(shuffled, key=get_language), get_language)
        for rows in batched(same_language, SHARD_PAIRS, strict=False)
    ]
    shards.sort(key=lambda shard: -len(shard.pairs))
    with TemporaryDirectory() as directory:
        table_path = Path(directory, "words.npy")
        np.save(table_path, network.words.weight.cpu().numpy())
        results = map_in_processes(partial(inject_errors, table_path, relations), shards)
    return [example for examples in results for example in examples]
