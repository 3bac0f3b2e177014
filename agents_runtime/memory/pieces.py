"""Splits a text as a SentencePiece unigram model does.

The `tokenizers` library keeps 400 MB in each process for a multilingual vocabulary, which fits in a small dictionary.
"""

import json
import math
import unicodedata
from pathlib import Path

MAX_PIECE_CHARS = 16
_WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"
_UNKNOWN_SCORE = -100.0


class Pieces:
    def __init__(self, file: Path) -> None:
        model = json.loads(file.read_bytes())["model"]
        self._ids = {piece: number for number, (piece, _) in enumerate(model["vocab"])}
        self._scores: list[float] = [score for _, score in model["vocab"]]
        self._unknown: int = model["unk_id"]
        self._scores[self._unknown] = _UNKNOWN_SCORE
        self.start, self.end = self._ids.pop("<s>"), self._ids.pop("</s>")

    def of(self, text: str) -> list[int]:
        words = unicodedata.normalize("NFKC", text).split()
        return [piece for word in words for piece in self._likeliest(_WORD_START + word)]

    def _likeliest(self, word: str) -> tuple[int, ...]:
        best: list[tuple[float, tuple[int, ...]]] = [(0, ()), *[(-math.inf, ())] * len(word)]  # for each prefix
        for end in range(1, len(word) + 1):
            for start in range(max(end - MAX_PIECE_CHARS, 0), end):
                piece = self._ids.get(word[start:end], self._unknown if start == end - 1 else None)
                if piece is not None and (score := best[start][0] + self._scores[piece]) > best[end][0]:
                    best[end] = (score, (*best[start][1], piece))
        return best[-1][1]
