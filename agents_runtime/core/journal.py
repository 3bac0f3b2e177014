"""Where a run is written down. Resume, the live feed and the receipt are all read from it."""

from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict

from agents_runtime.core.events import Event


class Entry(BaseModel):
    """One thing that happened, under a key made from its position in the template.

    `event` is for anyone who may watch the run. `private` is for replay alone: it holds prompts, which a creator
    may keep closed.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    key: str
    event: Event
    private: dict[str, Any] = {}


class JournalLost(Exception):
    """The journal takes no more entries from this process. The run is not ended: whoever holds it next resumes it."""


class Journal(Protocol):
    async def load(self) -> list[Entry]: ...

    async def append(self, entry: Entry) -> None:
        """Returns once the entry would survive the death of this process. Raises JournalLost."""


class Blobs(Protocol):
    """The content of files, by SHA-256."""

    async def put(self, digest: str, content: bytes) -> None: ...

    async def get(self, digest: str) -> bytes: ...
