from agents_runtime.core.journal import Entry


class MemoryJournal:
    """A Journal and Blobs that last as long as the object."""

    def __init__(self, entries: list[Entry] | None = None) -> None:
        self.entries = list(entries or [])
        self.blobs: dict[str, bytes] = {}

    async def load(self) -> list[Entry]:
        return list(self.entries)

    async def append(self, entry: Entry) -> None:
        if any(entry.key == earlier.key for earlier in self.entries):
            raise AssertionError(f"{entry.key} was written twice")
        self.entries.append(Entry.model_validate_json(entry.model_dump_json()))

    async def put(self, digest: str, content: bytes) -> None:
        self.blobs[digest] = content

    async def get(self, digest: str) -> bytes:
        return self.blobs[digest]
