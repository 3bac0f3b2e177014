"""The graph that is built from a model's weights computes what BERT does."""

import json
import math

import numpy

from agents_runtime.memory.bert import Bert

SIZE, HEADS, LAYERS = 32, 4, 2
DENSE = [*(f"attention.self.{part}" for part in ("query", "key", "value")), "attention.output.dense"]
DENSE += ["intermediate.dense", "output.dense"]


def small_model(folder):
    layers = [f"encoder.layer.{number}" for number in range(LAYERS)]
    shapes = {f"embeddings.{kind}_embeddings.weight": (8, SIZE) for kind in ("word", "position", "token_type")}
    for name in (f"{layer}.{dense}" for layer in layers for dense in DENSE):
        shapes |= {f"{name}.weight": (SIZE, SIZE), f"{name}.bias": (SIZE,)}
    for name in ["embeddings", *(f"{layer}.{part}" for layer in layers for part in ("attention.output", "output"))]:
        shapes |= {f"{name}.LayerNorm.weight": (SIZE,), f"{name}.LayerNorm.bias": (SIZE,)}
    random, weights, header, data = numpy.random.default_rng(0), {}, {}, b""
    for name, shape in shapes.items():
        weights[name] = random.normal(name.endswith("Norm.weight"), 0.2, shape).astype(numpy.float32)
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + weights[name].nbytes]}
        data += weights[name].tobytes()
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    config = {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config))
    vocabulary = [[piece, -1] for piece in ("<s>", "</s>", "<unk>", "▁a", "▁b")]
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"unk_id": 2, "vocab": vocabulary}}))
    return weights


def by_the_book(weights, ids):
    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normal(name, x):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, place, kind = (weights[f"embeddings.{each}_embeddings.weight"] for each in ("word", "position", "token_type"))
    x = normal("embeddings", word[ids] + place[: len(ids)] + kind[0])
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        q, k, v = (dense(f"{layer}.{name}", x).reshape(len(ids), HEADS, -1) for name in DENSE[:3])
        shares = numpy.exp(numpy.einsum("ihd,jhd->hij", q, k) / math.sqrt(SIZE / HEADS))
        heard = numpy.einsum("hij,jhd->ihd", shares / shares.sum(2, keepdims=True), v).reshape(x.shape)
        x = normal(f"{layer}.attention.output", x + dense(f"{layer}.attention.output.dense", heard))
        wide = dense(f"{layer}.intermediate.dense", x)
        wide = wide * (1 + numpy.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = normal(f"{layer}.output", x + dense(f"{layer}.output.dense", wide))
    return x.mean(0) / numpy.linalg.norm(x.mean(0))


def test_eight_bits_give_nearly_the_same_vector(tmp_path):
    weights = small_model(tmp_path)
    vector = Bert(tmp_path).embed("a b b a", max_pieces=3)
    assert vector @ by_the_book(weights, [0, 3, 4, 4, 1]) > 0.999 > vector @ by_the_book(weights, [0, 4, 3, 3, 1])
