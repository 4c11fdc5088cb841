"""Loading a torch network, and running it behind the interface that scoring uses."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load

from segscore.errors import ModelError
from segscore.scoring.inference.backend import LoadedNetwork
from segscore.scoring.inference.runtime import Device
from segscore.scoring.loading.base_model import list_member_directories
from segscore.scoring.loading.encoder import Encoder
from segscore.scoring.loading.manifest import Manifest, NetworkConfig
from segscore.scoring.loading.pruning import StoredTensors, apply_pruning
from segscore.scoring.loading.small_models import read_small_models
from segscore.scoring.pipeline import Pipeline
from segscore.scoring.tokenization.tokenizer import PairInput, PairOutput, load_tokenizer
from segscore_models.network.quality import BiEncoderNetwork, CrossEncoderNetwork, QualityNetwork
from segscore_models.network.tensors import NetworkOutputs
from segscore_models.training.dataset import build_inputs, split_into_batches
from segscore_models.training.workers import open_batch_pool


def get_inference_batch_tokens(device: torch.device) -> int:
    return 600 if device.type == "cpu" else 32_768


def _move_to_device(network: QualityNetwork, device: Device) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("CUDA is not available to torch on this machine")
    # oneDNN compiles a kernel for each batch shape, and by default keeps too few of them.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "4096")
    if cuda := device != "cpu" and torch.cuda.is_available():
        torch.set_float32_matmul_precision("high")
        # cuDNN would plan its attention anew for each batch shape.
        torch.backends.cuda.enable_cudnn_sdp(False)
    network.to("cuda" if cuda else "cpu")
    # Where the processor only emulates bfloat16, it is slower than float32.
    if torch.cuda.is_bf16_supported() if cuda else torch.cpu._is_avx512_bf16_supported():
        network.use_bfloat16()


def create_network(
    encoder: Encoder, shape: NetworkConfig, device: Device, stored: StoredTensors | None = None
) -> QualityNetwork:
    """`stored` are the tensors of a trained model with this `encoder` and `shape`."""
    weights = encoder.read_weights(shape.layers)
    apply_pruning(weights, stored or {})
    base = {name: torch.from_numpy(w).contiguous() for name, w in weights.items()}
    network_class = (
        CrossEncoderNetwork if encoder.family_config.is_cross_encoder else BiEncoderNetwork
    )
    network = network_class(shape, encoder.family_config, base)
    if stored:
        for name, parameter in network.get_trained_parameters().items():
            # A model of format version 1 lacks the token outputs for kinds.
            parameter.data.zero_()[: len(stored[name])] = torch.from_numpy(stored[name])
    _move_to_device(network, device)
    return network


def load_network(directory: Path, device: Device) -> tuple[Manifest, QualityNetwork]:
    manifest = Manifest.read(directory)
    stored = load(manifest.read_trained_weights(directory))
    return manifest, create_network(manifest.encoder, manifest.shape, device, stored)


def wrap_network(encoder: Encoder, network: QualityNetwork) -> LoadedNetwork:
    return LoadedNetwork(load_tokenizer(encoder), TorchRuntime(network))


def load_wrapped_network(directory: Path, device: Device) -> LoadedNetwork:
    manifest, network = load_network(directory, device)
    return wrap_network(manifest.encoder, network)


def load_torch_scorer(directory: Path, device: Device) -> Pipeline:
    networks = [load_wrapped_network(path, device) for path in list_member_directories(directory)]
    return Pipeline(Manifest.read(directory), networks, read_small_models(directory))


class TorchRuntime:
    device = "torch"

    def __init__(self, network: QualityNetwork) -> None:
        self._network = network

    def embed_tokens(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        return np.asarray(self._network.words.weight[torch.from_numpy(ids)].cpu())

    def submit_pairs(self, pairs: Sequence[PairInput]) -> list[Callable[[], PairOutput]]:
        return self._map_batches(self._predict_outputs, pairs)

    def compute_target_sums(self, pairs: Sequence[PairInput]) -> NDArray[np.float32]:
        return np.stack(self._map_batches(lambda b: list(self._run(b).target_sum.cpu()), pairs))

    def _map_batches[Item](
        self, function: Callable[[list[PairInput]], list[Item]], pairs: Sequence[PairInput]
    ) -> list[Item]:
        """Apply `function` to batches of similar length, and restore the order of `pairs`."""
        lengths, device = np.array(list(map(len, pairs)), np.int64), self._network.device
        order = np.argsort(-lengths, kind="stable")
        parts = split_into_batches(lengths[order], get_inference_batch_tokens(device))
        with open_batch_pool(device) as pool:
            batches = pool.map(function, ([pairs[i] for i in order[part]] for part in parts))
            items = [item for batch in batches for item in batch]
        return [items[index] for index in order.argsort()]

    @torch.no_grad()
    def _run(self, pairs: Sequence[PairInput]) -> NetworkOutputs:
        ids = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(p.ids) for p in pairs], True)
        lengths = torch.tensor([(len(pair), pair.target_length) for pair in pairs])
        device = self._network.device
        outputs: NetworkOutputs = self._network(
            build_inputs(ids.to(device), *lengths.to(device).unbind(1))
        )
        return outputs

    def _predict_outputs(self, pairs: Sequence[PairInput]) -> list[Callable[[], PairOutput]]:
        outputs = self._run(pairs)
        attention = outputs.log_attention.exp().sum(1)
        tensors = outputs.segment, outputs.token, attention, outputs.links, outputs.similarity
        segment, *by_token = (tensor.cpu().numpy() for tensor in tensors)
        return [
            partial(PairOutput, segment[row], *(values[row, : len(pair)] for values in by_token))
            for row, pair in enumerate(pairs)
        ]

    def close(self) -> None:
        """Nothing runs in the background."""
