"""`question`: a role asks the buyer something, and the run waits for the answer without holding a worker."""

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import Answered, Asked
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip, printable
from agents_runtime.language.rendering import Template
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.people import answer_key
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import Scope

MAX_QUESTION_CHARS = 2_000


class AskBuyer(Step):
    kind = "question"

    role: str
    question: Template

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("role").role(self.role)
        lint.at("question").uses(self.question)
        return set()

    async def perform(self, scope: Scope) -> str | None:
        text = printable(clip(self.question.render(scope.visible), MAX_QUESTION_CHARS))
        role = display_name(self.role, scope.roles[self.role])
        recorder = scope.world.recorder
        if (recorded := recorder.find(answer_key(scope.key))) and isinstance(recorded.event, Answered):
            return recorded.event.text
        if not scope.attended:
            await scope.notify("unasked", f"{role} would have asked you this, and goes on without an answer: {text}")
            return None
        await recorder.record(f"{scope.key}:asked", Asked(step=scope.key, role=role, text=text))
        raise EndRun(StopReason.AWAITING_ANSWER, f"{role} asks: {text}")
