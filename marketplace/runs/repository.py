"""A run as a git repository: a commit for each step that changed files, after those of the runs that it builds on."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import datetime

from django.http import HttpResponse
from dulwich.index import IndexEntry, commit_tree, write_index_dict
from dulwich.object_store import MemoryObjectStore
from dulwich.objects import Blob, Commit, ObjectID
from dulwich.pack import SHA1Writer

from agents_runtime.core.events import FileRef
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable
from marketplace.refusals import Conflict
from marketplace.runs import files, orders, queries, versions, withholding
from marketplace.runs.models import Run
from marketplace.runs.versions import FileVersion

MAX_LINKED_RUNS = 50
MAX_COMMITS = 2_000
MAX_HISTORY_BYTES = 64 * MIB
EMAIL = "team@agentstore.invalid"

# Unpacking a zip may lose file modes, and a delivered .gitattributes must not make untouched files look changed.
_FIXED_FILES = {
    "HEAD": b"ref: refs/heads/main\n",
    "config": b"[core]\n\trepositoryformatversion = 0\n\tfilemode = false\n\tbare = false\n",
    "info/attributes": b"* -text -filter -ident -working-tree-encoding\n",
}
# Windows takes each of these for .git, so a file under one could plant a hook.
_GIT_ALIAS = re.compile(r"(^|/)(\.git|git~\d+)[. ]*(/|$)", re.IGNORECASE)


def download(run: Run) -> HttpResponse:
    """A zip of the work tree with its .git folder. Raises Refusal, with the cause, if there can be none."""
    withholding.require_revealed(run)
    if run.ended_at is None:
        raise Conflict("The run is still going. Its repository is made once it has ended.")
    history = _History()
    for each in _lineage(run):
        _record(history, each)
    if history.head is None:
        raise Conflict("This run wrote no files, so it has no repository.")
    return files.zipped(run, history.members(), suffix="-git")


def _lineage(run: Run) -> list[Run]:
    """Oldest first. A fork or a continuation has its own copy of the steps before it, so it replaces that run."""
    lineage = [run]
    while len(lineage) < MAX_LINKED_RUNS and (changed := orders.first_attempt(lineage[0]).parent):
        lineage.insert(0, changed)
    return lineage


def _record(history: "_History", run: Run) -> None:
    team = run.version.team.label
    traced = versions.of(run)
    given = {version.path: version.file for version in traced if version.origin == "given"}
    history.commit(dict.fromkeys(history.tree) | given, "Add the starting files", team, run.created_at)

    steps: dict[tuple[str, str], list[FileVersion]] = {}
    for version in traced:
        if version.origin != "given":
            steps.setdefault((version.origin, version.step), []).append(version)
    for changes in sorted(steps.values(), key=lambda changes: changes[-1].seq):
        last = changes[-1]
        subject = last.title if last.origin == "written" else f"{last.title}: undo work that was not kept"
        message = f"{subject}\n\nStep: {last.step}" if last.step else subject
        history.commit({each.path: each.file for each in changes}, message, last.role or team, last.at)

    delivery = dict.fromkeys(history.tree) | queries.files(run)
    history.commit(delivery, "Keep the delivered files", team, run.ended_at or run.created_at)


class _History:
    def __init__(self) -> None:
        self.tree: dict[str, FileRef] = {}
        self.head: ObjectID | None = None
        self._store = MemoryObjectStore()
        self._blobs: dict[FileRef, Blob] = {}
        self._commits = self._bytes = 0

    def commit(self, changes: Mapping[str, FileRef | None], message: str, author: str, at: datetime) -> None:
        """Does nothing if the files are already so."""
        tree = self._changed(changes)
        if tree == self.tree:
            return
        self._commits += 1
        if self._commits > MAX_COMMITS:
            raise Conflict(f"A repository holds at most {MAX_COMMITS:,} commits. Download the zip instead.")
        blobs = {path.encode(): self._blob(file) for path, file in tree.items()}
        commit = Commit()
        commit.tree = commit_tree(self._store, [(path, blob.id, _mode(blob)) for path, blob in blobs.items()])
        commit.parents = [self.head] if self.head else []
        name = " ".join(re.sub("[<>]", " ", printable(author)).split()) or "The team"
        commit.author = commit.committer = f"{name} <{EMAIL}>".encode()
        commit.author_time = commit.commit_time = int(at.timestamp())
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = f"{printable(message)}\n".encode()
        self._store.add_object(commit)
        self.tree, self.head = tree, commit.id

    def members(self) -> Iterator[tuple[str, bytes]]:
        assert self.head
        for path, file in self.tree.items():
            yield path, self._blobs[file].data
        for path, content in {**_FIXED_FILES, "refs/heads/main": self.head + b"\n", "index": self._index()}.items():
            yield f".git/{path}", content
        for name in self._store:
            yield f".git/objects/{name[:2].decode()}/{name[2:].decode()}", self._store[name].as_legacy_object()

    def _changed(self, changes: Mapping[str, FileRef | None]) -> dict[str, FileRef]:
        tree = {path: file for path, file in self.tree.items() if path not in changes}
        for path, file in changes.items():
            if file is None:
                continue
            if _GIT_ALIAS.search(path):
                raise Conflict(f"Git cannot safely hold a file named {path!r}. Download the zip instead.")
            if path not in self.tree:  # a rejected round may have left a file where this one has a folder
                for other in [other for other in tree if other.startswith(f"{path}/") or path.startswith(f"{other}/")]:
                    del tree[other]
            tree[path] = file
        return tree

    def _blob(self, file: FileRef) -> Blob:
        if file not in self._blobs:
            self._bytes += file.size
            if self._bytes > MAX_HISTORY_BYTES:
                raise Conflict(f"A repository holds at most {MAX_HISTORY_BYTES // MIB} MiB. Download the zip instead.")
            self._blobs[file] = Blob.from_string(files.read(file))
            self._store.add_object(self._blobs[file])
        return self._blobs[file]

    def _index(self) -> bytes:
        """With no times or inodes, so git compares the contents when it first looks."""
        entries = {
            path.encode(): IndexEntry(0, 0, 0, 0, _mode(self._blobs[file]), 0, 0, file.size, self._blobs[file].id)
            for path, file in self.tree.items()
        }
        written = io.BytesIO()
        writer = SHA1Writer(written)
        write_index_dict(writer, entries)
        writer.write_sha()
        return written.getvalue()


def _mode(blob: Blob) -> int:
    return files.mode_of(blob.data)
