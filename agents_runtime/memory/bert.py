"""A BERT sentence model from its safetensors file, run in eight bits for speed. Slow to import."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
from numpy.typing import NDArray

from agents_runtime.memory.graph import INPUT, MICROSOFT, Graph
from agents_runtime.memory.pieces import Pieces

Floats = NDArray[numpy.float32]


class Bert:
    def __init__(self, folder: Path) -> None:
        self.pieces = Pieces(folder / "tokenizer.json")
        self._weights = _mapped(folder / "model.safetensors")
        model = _encoder(json.loads((folder / "config.json").read_bytes()), self._weights)
        self.name = hashlib.sha256(model).hexdigest()[:16]  # differs whenever the vectors would
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def embed(self, text: str, *, max_pieces: int) -> Floats:
        """A unit vector: the mean over the tokens."""
        ids = [self.pieces.start, *self.pieces.of(text)[:max_pieces], self.pieces.end]
        tokens = self._weights["embeddings.word_embeddings.weight"][ids]
        tokens += self._weights["embeddings.position_embeddings.weight"][: len(ids)]
        tokens += self._weights["embeddings.token_type_embeddings.weight"][0]
        mean = self._session.run(None, {INPUT: tokens[None]})[0][0].mean(axis=0)
        return numpy.asarray(mean / numpy.linalg.norm(mean))


def _encoder(config: dict[str, Any], weights: dict[str, Floats]) -> bytes:
    graph = Graph()

    def dense(name: str, state: str) -> str:
        weight = weights[f"{name}.weight"]
        scale = (numpy.abs(weight).max(axis=1) / 127).clip(min=1e-12)
        levels = (numpy.rint(weight / scale[:, None]) + 128).astype(numpy.uint8).T
        zero = numpy.full(len(scale), 128, dtype=numpy.uint8)
        return graph.node(
            "DynamicQuantizeMatMul", state, levels, scale, zero, weights[f"{name}.bias"], domain=MICROSOFT
        )

    def normalised(name: str, state: str) -> str:
        gain, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return graph.node("LayerNormalization", state, gain, bias, epsilon=float(config["layer_norm_eps"]))

    def added(name: str, change: str, state: str) -> str:
        return normalised(name, graph.node("Add", state, dense(f"{name}.dense", change)))

    state = normalised("embeddings", INPUT)
    for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        parts = [dense(f"{layer}.attention.self.{part}", state) for part in ("query", "key", "value")]
        attended = graph.node("MultiHeadAttention", *parts, domain=MICROSOFT, num_heads=config["num_attention_heads"])
        state = added(f"{layer}.attention.output", attended, state)
        widened = graph.node("Gelu", dense(f"{layer}.intermediate.dense", state), domain=MICROSOFT)
        state = added(f"{layer}.output", widened, state)
    return graph.model(state)


def _mapped(file: Path) -> dict[str, Floats]:
    """Mapped, not read: most of the file is rows for words that never come up, and processes share the rest."""
    data = numpy.asarray(numpy.memmap(file, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*tensor["data_offsets"])].view(numpy.float32).reshape(tensor["shape"])
        for name, tensor in json.loads(data[8:start].tobytes()).items()
        if tensor.get("dtype") == "F32"
    }
