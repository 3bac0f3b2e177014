"""Counts the turns in a row that added nothing."""

import re
from collections.abc import Mapping

from agents_runtime.language import fences
from agents_runtime.steps.talk.pool import Post


class Progress:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.stale_turns = 0
        self._files = dict(files)
        self._said: set[tuple[str, str]] = set()

    def note(self, post: Post, files: Mapping[str, bytes]) -> None:
        """A turn is stale if its speaker has said as much before, and it changed no file."""
        said, now = (post.speaker, _gist(post)), dict(files)
        self.stale_turns = self.stale_turns + 1 if said in self._said and now == self._files else 0
        self._said.add(said)
        self._files = now


def _gist(post: Post) -> str:
    if post.is_program:
        return re.sub(r"\d+", "", post.text)  # timings and addresses differ between two runs of one program
    # The same code under a new apology is not new, but one changed character of it is.
    return "".join(block.text for block in fences.blocks(post.text)) or " ".join(post.text.casefold().split())
