"""The baseline's speed in the int8 runtime, and the processor's peak int8 throughput."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch

from segscore.scoring.inference.runtime import OnnxRuntime, count_usable_cores, onnxruntime
from segscore.scoring.loading import bundles
from segscore.scoring.loading.encoder import LABSE
from segscore.scoring.loading.manifest import NetworkConfig
from segscore.scoring.tokenization.tokenizer import SPECIAL_TOKEN_COUNT, PairInput
from segscore_exporters.onnx.builder import GraphBuilder
from segscore_exporters.onnx.graph import build_graph
from segscore_exporters.onnx.precision import Int8
from segscore_models.network.quality import BiEncoderNetwork

SHAPE = NetworkConfig(layers=24, apart_layers=2, rank=0, heads=16)
WIDTH = 1024
PROJECTION_SHAPES = {"qkv": (3, 1), "out": (1, 1), "expand": (4, 1), "contract": (1, 4)}


def _write_large_bundle(directory: Path) -> None:
    rng = np.random.default_rng(0)

    def sample_weights(*sizes: int) -> np.ndarray:
        return rng.normal(0, 0.02, [size * WIDTH for size in sizes]).astype(np.float32)

    norm = {"weight": np.ones(WIDTH, np.float32), "bias": sample_weights(1)}
    layer = {f"{n}_norm.{kind}": v for n in ("attention", "output") for kind, v in norm.items()}
    for name, (outputs, inputs) in PROJECTION_SHAPES.items():
        layer[f"{name}.weight"], layer[f"{name}.bias"] = (
            sample_weights(outputs, inputs),
            sample_weights(outputs),
        )
        layer[f"{name}.range"] = np.outer([-5, 5], np.ones(inputs * WIDTH)).astype(np.float32)
    weights = {f"layers.{i}.{name}": v for i in range(SHAPE.layers) for name, v in layer.items()}
    weights |= {f"embedding_norm.{kind}": value for kind, value in norm.items()}
    weights |= {"words": sample_weights(1, 1), "positions": sample_weights(1, 1)}
    head = BiEncoderNetwork(
        SHAPE, LABSE.family_config, {name: torch.from_numpy(w) for name, w in weights.items()}
    )
    weights |= {
        name: value.detach().numpy() for name, value in head.get_trained_parameters().items()
    }
    onnx.save(
        build_graph(SHAPE, LABSE.family_config, weights, Int8()),
        directory / bundles.GRAPH_FILES["cpu"],
    )
    np.save(directory / bundles.EMBEDDINGS_FILE, rng.integers(-127, 127, (1, WIDTH), np.int8))
    np.save(directory / bundles.EMBEDDING_SCALES_FILE, np.full(1, 0.01, np.float32))


def measure_large_model(lengths: Sequence[int], singles: Sequence[int]) -> tuple[float, float]:
    """Return the segments per second and one segment's seconds, for XLM-R large's shape."""
    with TemporaryDirectory() as directory:
        _write_large_bundle(Path(directory))
        runtime = OnnxRuntime(Path(directory), ["cpu"], count_usable_cores())

        def time_batch(batch_lengths: Sequence[int]) -> float:
            pairs = [
                PairInput(np.zeros(n, np.int64), (n - SPECIAL_TOKEN_COUNT) // 2)
                for n in batch_lengths
            ]
            start = time.perf_counter()
            for wait in runtime.submit_pairs(pairs):
                wait()
            return time.perf_counter() - start

        # Several segments of each length, as a whole file has.
        sample = sorted(lengths)[len(lengths) // 80 :: len(lengths) // 40] * 5
        measurements = len(sample) / time_batch(sample), median(time_batch([n]) for n in singles)
        runtime.close()
    return measurements


def count_operations_per_token(bundle: Path) -> int:
    constants = onnx.load(bundle / bundles.GRAPH_FILES["cpu"]).graph.initializer
    return sum(2 * int(np.prod(c.dims)) for c in constants if c.data_type == onnx.TensorProto.INT8)


def measure_peak_operations(rows: int = 256, size: int = 768, runs: int = 300) -> float:
    """Return int8 operations per second on all cores: the best of five in-cache matmul runs."""
    op, options = GraphBuilder(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    x = op.add_input("x", onnx.TensorProto.UINT8, [rows, size])
    product = op("MatMulInteger", x, np.ones((size, size), np.int8))
    graph = op.build_model({"y": (product, onnx.TensorProto.INT32)}).SerializeToString()
    session, feed = onnxruntime.InferenceSession(graph, options), np.ones((rows, size), np.uint8)

    def run_matmuls(_: int) -> None:
        for _ in range(runs):
            session.run(None, {"x": feed})

    def measure_once() -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(count_usable_cores()) as pool:
            list(pool.map(run_matmuls, range(count_usable_cores())))
        return count_usable_cores() * runs * 2 * rows * size**2 / (time.perf_counter() - start)

    return max(measure_once() for _ in range(5))
