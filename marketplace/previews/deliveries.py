"""What there is to try of a run: its delivery or, while it is live, its latest files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from uuid import UUID

from agents_runtime.core.events import FileRef
from agents_runtime.workspace.shape import Shape, shape_of
from marketplace.runs import files, queries
from marketplace.runs.models import Run


class StoredFiles(Mapping[str, bytes]):
    """Reads a file from storage only when it is asked for, which blocks."""

    def __init__(self, manifest: Mapping[str, FileRef]) -> None:
        self.manifest = manifest

    def __getitem__(self, path: str) -> bytes:
        return files.read(self.manifest[path])

    def __contains__(self, path: object) -> bool:
        return path in self.manifest

    def __iter__(self) -> Iterator[str]:
        return iter(self.manifest)

    def __len__(self) -> int:
        return len(self.manifest)


@dataclass(frozen=True)
class Delivery:
    run_id: UUID
    owner_id: int
    files: StoredFiles
    shape: Shape | None


def of(run: Run) -> Delivery:
    stored = StoredFiles(queries.files(run))
    return Delivery(run.pk, run.owner_id, stored, shape_of(stored))


def find(run_id: UUID) -> Delivery | None:
    run = Run.objects.filter(pk=run_id).first()
    return of(run) if run else None
