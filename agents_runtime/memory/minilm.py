"""A sentence model in ONNX form, on the processor. Slow to import."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy
import onnxruntime
import regex
from tokenizers import Tokenizer, Truncation

from agents_runtime.memory.weights import MODEL_FILE, TOKENIZER_FILE

MAX_TOKENS = 256
LATIN_SHARE = 0.8


class MiniLM:
    def __init__(self, folder: Path) -> None:
        model, vocabulary = (folder / MODEL_FILE).read_bytes(), (folder / TOKENIZER_FILE).read_bytes()
        self.name = hashlib.sha256(model + vocabulary).hexdigest()[:16]
        tokenizer = Tokenizer.from_str(vocabulary.decode())
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def embed(self, text: str) -> Sequence[float]:
        letters = len(regex.findall(r"\p{L}", text))
        if not letters or len(regex.findall(r"\p{Latin}", text)) < LATIN_SHARE * letters:
            return []  # it learnt English, and finds any two texts in another script alike
        ids = numpy.array([self._tokenizer.encode(text).ids], dtype=numpy.int64)
        given = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        mean = self._session.run(None, given)[0][0].mean(axis=0)
        return [float(each) for each in mean / numpy.linalg.norm(mean)]
