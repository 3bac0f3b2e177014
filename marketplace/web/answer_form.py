"""The form for one question, whatever its kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.core.files.uploadedfile import UploadedFile

from agents_runtime.core.events import FormField
from marketplace.accounts.models import User
from marketplace.refusals import Refusal
from marketplace.runs import waiting
from marketplace.runs.models import Question


@dataclass(frozen=True)
class AnswerForm:
    question: Question
    typed: Mapping[str, object] = field(default_factory=dict)
    refusal: Refusal | None = None

    @property
    def text(self) -> str:
        return self._typed("text", self.question.asked.draft)

    @property
    def comment(self) -> str:
        return self._typed("comment")

    @property
    def fields(self) -> list[tuple[str, FormField, str]]:
        """Each with the name of its input, and its value."""
        named = ((f"values.{each.name}", each) for each in self.question.asked.fields)
        return [(name, each, self._typed(name, each.value)) for name, each in named]

    def send(self, user: User, file: "UploadedFile[bytes] | None") -> None:
        """Raises Refusal."""
        question = self.question
        if "decide" in self.typed:
            waiting.reply(user=user, question=question)
        elif question.asked.kind == "form":
            waiting.reply(user=user, question=question, values={each.name: value for _, each, value in self.fields})
        elif question.asked.kind != "upload":
            waiting.reply(user=user, question=question, text=self._typed("text"), comment=self.comment)
        elif file:
            waiting.upload(user=user, question=question, name=file.name or "", content=file.read())
        else:
            raise Refusal("Choose a file, or let the team decide.", field="file")

    def _typed(self, name: str, default: str = "") -> str:
        return str(self.typed.get(name, default))
