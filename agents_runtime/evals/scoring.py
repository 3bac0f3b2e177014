"""Marks a delivery by its case's hidden checks. Nothing of this is journalled."""

from collections.abc import Mapping

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.sandbox import Sandbox
from agents_runtime.evals import answers, functions
from agents_runtime.evals.marks import Mark, Unscorable
from agents_runtime.evals.suite import Case
from agents_runtime.verify.acceptance import Acceptance
from agents_runtime.verify.buyers_checks import checks_of
from agents_runtime.verify.checking import NO_BROWSER
from agents_runtime.verify.delivery import Files


async def mark(case: Case, files: Files, outputs: Mapping[str, object], sandbox: Sandbox) -> Mark:
    """`outputs` are those of the run's steps. Not for a case with a rubric. Raises Unscorable."""
    made = made_for(case, files)
    try:
        if case.function:
            return await functions.mark(case.function, files, made, outputs, sandbox)
        if case.answer:
            return await answers.mark(case.answer, files, made, outputs, sandbox)
        assert case.checks
        return await _by_checks(case.checks, files, made, sandbox)
    except Unavailable as error:
        raise Unscorable(str(error)) from error


def made_for(case: Case, files: Files) -> Files:
    """Without the case's own files, unless the team changed them."""
    given = {path: text.encode() for path, text in case.files.items()}
    return {path: content for path, content in files.items() if content != given.get(path)}


async def _by_checks(acceptance: Acceptance, files: Files, made: Files, sandbox: Sandbox) -> Mark:
    if not any(content.strip() for content in made.values()):
        return Mark.NO_SOLUTION
    for check, needs_browser in checks_of(sandbox.offer, files, acceptance):
        if needs_browser and not sandbox.offer.has_browser:
            raise Unscorable(f"A check cannot be run, because {NO_BROWSER}.")
        if not check.read(result := await sandbox.run(check.command, check.files)).passed:
            if result.exceeded == "time":
                return Mark.TIMED_OUT
            return Mark.CRASHED if result.exceeded or b"Traceback (most" in result.stderr else Mark.WRONG_RESULT
    return Mark.PASSED
