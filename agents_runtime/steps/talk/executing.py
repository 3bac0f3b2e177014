"""The member that runs the code of the last message in the sandbox. Only code that has worked is delivered."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from agents_runtime.core.events import Checked
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.core.text import clip
from agents_runtime.effects.world import KEPT_OUTPUT_CHARS
from agents_runtime.language import fences, replies, snippets
from agents_runtime.language.snippets import MAX_BLOCKS, SUFFIXES, Language, Snippet
from agents_runtime.steps.scope import Scope
from agents_runtime.steps.talk.members import Execution
from agents_runtime.workspace.files import BadFile, Workspace, clean_path, reference

SHOWN_OUTPUT_CHARS = 2_000

# Unbuffered, so that a program which is ended has shown how far it got.
_INTERPRETERS: dict[Language, tuple[str, ...]] = {
    "python": ("python", "-u"),
    "bash": ("bash", "-e"),
    "javascript": ("node",),
}


@dataclass(frozen=True)
class Outcome:
    text: str
    passed: bool | None = None  # None: there was nothing to run


@dataclass
class _Attempt:
    turn: int
    execution: Execution
    message: str
    files: Workspace
    numbers: Iterator[int] = field(default_factory=lambda: count(1))


class Desk:
    """Holds the files that are not yet known to work. Later code can use them, but the buyer does not get them."""

    def __init__(self, scope: Scope, topic: str) -> None:
        self._scope, self._topic = scope, topic
        self._drafts: dict[str, bytes] = {}
        self._unproven: dict[str, Language] = {}
        self._last_seen = scope.workspace.snapshot()

    async def execute(self, execution: Execution, message: str, turn: int) -> Outcome:
        if len(fences.blocks(message)) > MAX_BLOCKS:
            return Outcome(f"Nothing was run: a message may hold {MAX_BLOCKS} blocks of code at most.", passed=False)
        if not (found := snippets.find(message, execution.languages)):
            return Outcome(f"There is no code to run. Give it in a block marked {' or '.join(execution.languages)}.")
        for path in self._scope.workspace.changes_since(self._last_seen):  # another member's work is newer
            self._discard(path)
        self._last_seen = self._scope.workspace.snapshot()
        attempt = _Attempt(turn, execution, message, self._scope.workspace.snapshot())
        for path, content in self._drafts.copy().items():
            self._put(attempt, path, content)
        programs, refusals = self._lay_out(attempt, found)
        report, passed = [*refusals], not refusals
        for path, language in programs:
            checked = await self._run(attempt, path, language)
            report.append(f"{checked.command} {'ran' if checked.passed else 'failed'}:\n{checked.output}")
            if not checked.passed:
                passed = False
                break
        if passed:
            report += await self._deliver(attempt)
        text = "\n\n".join(clip(part, SHOWN_OUTPUT_CHARS) for part in report) or "There is no code to run."
        return Outcome(text, passed if programs or refusals else None)

    def _lay_out(self, attempt: _Attempt, found: Sequence[Snippet]) -> tuple[list[tuple[str, Language]], list[str]]:
        """Writes every block before any is run. Returns what to run, and why any block was refused."""
        programs, refusals = [], []
        keeps = attempt.execution.keeps.render(self._scope.visible) if attempt.execution.keeps else ""
        for number, snippet in enumerate(found, 1):
            name = snippet.name or (keeps if _is_the_program(snippet, found, keeps) else "")
            try:
                if name:
                    path = self._draft(attempt, clean_path(name), snippet)
                else:
                    path = f"_block{number}{SUFFIXES[snippet.language] if snippet.language else ''}"
                    attempt.files.write(path, snippet.text.encode())
            except (BadFile, replies.Unusable) as error:
                refusals.append(f"A block was neither saved nor run. {error}")
                continue
            if snippet.language:
                programs.append((path, snippet.language))
        return list(dict.fromkeys(programs)), refusals

    def _draft(self, attempt: _Attempt, path: str, snippet: Snippet) -> str:
        if snippet.language and (old := attempt.files.get(path)):  # refuses "the rest is unchanged"
            replies.read_file(snippet.text, path, replacing=old.decode(errors="replace"))
        attempt.files.write(path, snippet.text.encode())
        self._drafts[path] = attempt.files[path]
        if snippet.language:
            self._unproven[path] = snippet.language
        return path

    def _put(self, attempt: _Attempt, path: str, content: bytes) -> None:
        try:
            attempt.files.write(clean_path(path), content)
            self._drafts[path] = content
        except BadFile:  # it cannot be among these files, and the next program to need it will say so
            self._discard(path)

    def _discard(self, path: str) -> None:
        self._drafts.pop(path, None)
        self._unproven.pop(path, None)

    async def _run(self, attempt: _Attempt, path: str, language: Language) -> Checked:
        scope, world = self._scope, self._scope.world
        key = f"{scope.key}:turn{attempt.turn}:run{next(attempt.numbers)}"
        world.count("calls")
        if not world.recorder.find(key):
            await self._record_run(attempt, key, path, language)
        recorded = world.recorder.find(key)
        assert recorded
        assert isinstance(recorded.event, Checked)
        for made, digest in recorded.private["made"].items():
            self._put(attempt, made, await world.blobs.get(digest))
        if recorded.event.passed:
            self._unproven.pop(path, None)
        return recorded.event

    async def _record_run(self, attempt: _Attempt, key: str, path: str, language: Language) -> None:
        scope, interpreter = self._scope, _INTERPRETERS[language]
        argv = (*interpreter, f"./{path}" if path.startswith(("-", "+")) else path)
        command = Command(argv, limits=SandboxLimits(timeout_s=attempt.execution.timeout_s), keeps_files=True)
        result = await scope.world.run(command, attempt.files)
        made = {}
        for name in snippets.mentioned(f"{self._topic}\n{attempt.message}", result.changes if result.passed else ()):
            if (content := result.changes[name]) is not None:
                made[name] = reference(content).digest
                await scope.world.blobs.put(made[name], content)
        checked = Checked(
            step=scope.key,
            title=scope.title,
            round=attempt.turn,
            command=shlex.join([interpreter[0], path]),
            passed=result.passed,
            output=clip(result.report(), KEPT_OUTPUT_CHARS),
        )
        await scope.world.recorder.record(key, checked, made=made)

    async def _deliver(self, attempt: _Attempt) -> list[str]:
        """A file that failed before is tried again, since the fault may have been in another."""
        for path, language in list(self._unproven.items())[-MAX_BLOCKS:]:
            await self._run(attempt, path, language)
        working = {path: self._drafts.pop(path) for path in sorted(self._drafts.keys() - self._unproven.keys())}
        changed = {path: content for path, content in working.items() if self._scope.workspace.get(path) != content}
        await self._scope.save(f"turn{attempt.turn}", changed)
        notes = {"Saved": list(changed), "Not saved, because it still fails": list(self._unproven)}
        return [f"{note}: {', '.join(paths)}" for note, paths in notes.items() if paths]


def _is_the_program(snippet: Snippet, found: Sequence[Snippet], keeps: str) -> bool:
    """Unnamed code is, unless it comes with a named file of its language or only tries out the program."""
    if not snippet.language or not keeps.endswith(SUFFIXES[snippet.language]) or snippets.uses(snippet.text, keeps):
        return False
    peers = [other for other in found if other.language == snippet.language]
    return peers[0] is snippet and not any(other.name for other in peers)
