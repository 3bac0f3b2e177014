"""The two gates that any step can carry."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import Field

from agents_runtime.core.events import Reviewed
from agents_runtime.core.model import Message
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip
from agents_runtime.language import replies
from agents_runtime.language.filters import as_text
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.steps.asking import NoUsableReply, Question, ask
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import Scope
from agents_runtime.steps.shell import Shell
from agents_runtime.workspace.files import Changes

FEEDBACK_CHARS = 1_500


@dataclass
class Work:
    output: Any
    changes: Changes
    check_output: str = ""  # left by the check, for the review that follows it

    @property
    def score(self) -> int:
        """A check can grade the work that it fails, by ending with a line such as `score: 3`."""
        graded = re.fullmatch(r"score: (\d{1,9})", self.check_output.rstrip().rpartition("\n")[2], re.ASCII)
        return int(graded[1]) if graded else 0


class Gate(Section):
    name: ClassVar[str]
    failure: ClassVar[StopReason]

    rounds: int = Field(2, ge=0, le=20)
    otherwise: Literal["fail", "continue"] = "fail"
    keep: Literal["last", "first", "best"] = "last"

    def inspect(self, lint: Lint) -> None:
        raise NotImplementedError

    async def judge(self, scope: Scope, work: Work, round_number: int) -> str | None:
        """Returns the objection, or None if the work passes."""
        raise NotImplementedError


class Check(Gate, Shell):
    """Runs a command in the sandbox, on a copy of the files. Exit status 0 passes."""

    name = "check"
    failure = StopReason.CHECK_FAILED

    def inspect(self, lint: Lint) -> None:
        self.inspect_command(lint)

    async def judge(self, scope: Scope, work: Work, round_number: int) -> str | None:
        checked = await self.execute(scope, f"check{round_number}", round_number)
        work.check_output = checked.output
        return None if checked.passed else f"Running it failed:\n{clip(checked.output, FEEDBACK_CHARS)}"


_VERDICT = {
    "type": "object",
    "required": ["verdict", "reasons"],
    "additionalProperties": False,
    "properties": {
        "verdict": {"type": "string", "enum": ["approve", "return"]},
        "reasons": {"type": "array", "maxItems": 5, "items": {"type": "string", "maxLength": 400}},
    },
}


class Review(Gate):
    """Another role reads the work, and approves it or returns it with reasons."""

    name = "review"
    failure = StopReason.REVIEW_REJECTED

    by: str
    only_if_checked: bool = False  # work that was let past its check is then not worth a review
    shows: Template | None = None  # by default, the files that the step changed, or else its output
    ask: Template = Template("Does this work do its part for the following request?\n{{ goal }}")

    def inspect(self, lint: Lint) -> None:
        lint.at("by").role(self.by)
        lint.seeing({"check_output"}).at("shows").uses(self.shows)
        lint.seeing({"check_output"}).at("ask").uses(self.ask)

    async def judge(self, scope: Scope, work: Work, round_number: int) -> str | None:
        values = {**scope.visible, "check_output": work.check_output}
        files = [
            f"{path}:\n```\n{content.decode(errors='replace')}```"
            for path, content in work.changes.items()
            if content is not None
        ]
        request = "\n\n".join(
            [
                *([self.shows.render(values)] if self.shows else files or [as_text(work.output)]),
                self.ask.render(values),
                "Approve the work above, or return it for changes. Give one or two short reasons.",
            ]
        )
        question = Question(self.by, [[Message("user", request)]], _read_verdict, _VERDICT)
        try:
            answer, _ = await ask(scope, f"review{round_number}", question)
        except NoUsableReply as ending:
            if self.otherwise == "fail":
                raise
            await scope.notify(f"review{round_number}:skipped", f"{ending.detail} The team goes on unreviewed.")
            return None
        approved = answer["verdict"] == "approve"
        reviewed = Reviewed(
            step=scope.key,
            title=scope.title,
            round=round_number,
            reviewer=display_name(self.by, scope.roles[self.by]),
            verdict="approved" if approved else "returned",
            reasons=answer["reasons"],
        )
        by_rule = bool(scope.roles[self.by].replies)
        await scope.world.recorder.record(f"{scope.key}:review{round_number}", reviewed, is_open=not by_rule)
        return None if approved else "The reviewer returned it:\n" + "\n".join(f"- {why}" for why in reviewed.reasons)


def _read_verdict(reply: str) -> Any:
    answer = replies.read_json(reply, _VERDICT)
    if answer["verdict"] == "return" and not any(reason.strip() for reason in answer["reasons"]):
        raise replies.Unusable("Work that is returned needs at least one reason.")
    return answer
