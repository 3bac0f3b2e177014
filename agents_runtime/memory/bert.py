"""A BERT sentence model, run with NumPy from its published safetensors file. Slow to import."""

import hashlib
import json
import math
import os
from pathlib import Path

# Read as NumPy loads. With a thread for each core, products this small spend their time waiting for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy
from numpy.typing import NDArray

from agents_runtime.memory.pieces import Pieces

Floats = NDArray[numpy.float32]


class Bert:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self._weights = _mapped(folder / "model.safetensors")
        self.pieces = Pieces(folder / "tokenizer.json")
        last = self._weights[f"encoder.layer.{self._config['num_hidden_layers'] - 1}.output.dense.weight"]
        self.name = hashlib.sha256(last.tobytes()).hexdigest()[:16]  # differs whenever the vectors would

    def embed(self, text: str, *, max_pieces: int) -> Floats:
        """A unit vector: the mean over the tokens."""
        ids = [self.pieces.start, *self.pieces.of(text)[:max_pieces], self.pieces.end]
        state = self._weights["embeddings.word_embeddings.weight"][ids]
        state += self._weights["embeddings.position_embeddings.weight"][: len(ids)]
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalised("embeddings", state.T)  # from here on, a column for each token
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            state = self._added(f"{layer}.attention.output", self._attended(f"{layer}.attention.self", state), state)
            state = self._added(f"{layer}.output", _gelu(self._dense(f"{layer}.intermediate.dense", state)), state)
        mean = state.mean(axis=1)
        return numpy.asarray(mean / numpy.linalg.norm(mean))

    def _attended(self, name: str, state: Floats) -> Floats:
        by_head = (self._config["num_attention_heads"], -1, state.shape[1])
        query, key, value = (
            self._dense(f"{name}.{part}", state).reshape(by_head) for part in ("query", "key", "value")
        )
        scores = key.transpose(0, 2, 1) @ query / math.sqrt(query.shape[1])
        shares = numpy.exp(scores - scores.max(axis=1, keepdims=True))
        return numpy.asarray(value @ (shares / shares.sum(axis=1, keepdims=True))).reshape(state.shape)

    def _added(self, name: str, change: Floats, state: Floats) -> Floats:
        return self._normalised(name, state + self._dense(f"{name}.dense", change))

    def _dense(self, name: str, state: Floats) -> Floats:
        return self._weights[f"{name}.weight"] @ state + self._weights[f"{name}.bias"][:, None]

    def _normalised(self, name: str, state: Floats) -> Floats:
        centred = state - state.mean(axis=0)
        scaled: Floats = centred / numpy.sqrt((centred * centred).mean(axis=0) + self._config["layer_norm_eps"])
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"][:, None] for part in ("weight", "bias"))
        return scaled * gain + bias


def _gelu(x: Floats) -> Floats:
    """The usual approximation, since NumPy has no error function."""
    return numpy.asarray(0.5 * x * (1 + numpy.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))))


def _mapped(file: Path) -> dict[str, Floats]:
    """Mapped, not read: most of the file is rows for words that never come up, and processes share the rest."""
    data = numpy.asarray(numpy.memmap(file, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*tensor["data_offsets"])].view(numpy.float32).reshape(tensor["shape"])
        for name, tensor in json.loads(data[8:start].tobytes()).items()
        if tensor.get("dtype") == "F32"
    }
