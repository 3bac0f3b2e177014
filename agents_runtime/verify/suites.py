"""Runs test files with the kit's `run-tests`, and reads which of them passed."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from agents_runtime.core.sandbox import Command, CommandResult, Offer, SandboxLimits
from agents_runtime.core.text import printable
from agents_runtime.sandbox.kit import project
from agents_runtime.verify.checking import Check, Reading, browses, last_json
from agents_runtime.verify.delivery import Files, text_of

SUITE_TIMEOUT_S = 300
TEST_TIMEOUT_S = 60
OUTPUT_BYTES = 8 * 1024 * 1024


class Tally(BaseModel):
    """What `run-tests --json` prints. A test's name begins with its file's."""

    report: str
    passed: list[str] = []
    asserting: list[str] = []  # those of `passed` that assert something which could be false
    failed: dict[str, str] = {}


@dataclass(frozen=True)
class Suite:
    files: Files
    tests: list[str]

    @classmethod
    def of(cls, files: Files) -> "Suite":
        named = (path for path in sorted(files) if project.is_test(path))
        return cls(files, [path for path in named if project.holds_tests(path, text_of(files[path]))])

    @property
    def browses(self) -> bool:
        return any(browses(text_of(content)) for path, content in self.files.items() if project.serves_tests(path))

    def check(
        self,
        offer: Offer,
        title: str,
        *options: str,
        conclude: Callable[[Tally], Reading] | None = None,
        given: object = None,
        timeout_s: int = TEST_TIMEOUT_S,
    ) -> Check:
        """By default it passes as `run-tests` does, and its facts are the tally's names."""

        def read(result: CommandResult) -> Reading:
            tally = _tally(result)
            names = {"passed": tally.passed, "asserting": tally.asserting, "failed": list(tally.failed)}
            return conclude(tally) if conclude else Reading(result.passed, tally.report, names)

        argv = ("run-tests", "--json", "--timeout", str(timeout_s), *options, "--", *self.tests)
        limits = SandboxLimits(timeout_s=SUITE_TIMEOUT_S, output_bytes=OUTPUT_BYTES)
        command = Command(argv, limits=limits, browser=self.browses and offer.has_browser)
        return Check(title, shlex.join(("run-tests", *options, *self.tests)), command, self.files, read, given=given)


def _tally(result: CommandResult) -> Tally:
    try:
        tally = Tally.model_validate(last_json(result))
    except ValidationError:
        return Tally(report=result.report())
    # The project chose the names, and the journal must be able to hold them.
    return Tally(
        report=tally.report,
        passed=list(map(printable, tally.passed)),
        asserting=list(map(printable, tally.asserting)),
        failed={printable(name): message for name, message in tally.failed.items()},
    )


def file_of(test: str) -> str:
    return test.partition("::")[0]
