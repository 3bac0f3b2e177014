"""`question`: a role asks a person to answer, choose, approve, edit or upload. The run waits without a worker."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from agents_runtime.core.events import WAIT_H, Answered
from agents_runtime.core.money import parse_usd
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import clip, printable
from agents_runtime.language import forms
from agents_runtime.language.bounds import RenderError, timed
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.steps import people
from agents_runtime.steps.amounts import Dollars
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import BUYER, Scope
from agents_runtime.workspace.files import MAX_TOTAL_BYTES, BadFile, clean_path

MAX_OPTIONS = 50
MAX_OPTION_CHARS = 200
MAX_DRAFT_CHARS = 50_000
MAX_UPLOAD_BYTES = 8 * MIB
LONGEST_WAIT_H = 7 * 24

_KEYS = {"options": {"choose"}, "draft": {"edit"}, "saves": {"upload", "edit"}}  # and the kinds that take each
_NEEDED = {"choose": "options", "edit": "draft", "upload": "saves"}


class AskBuyer(Step):
    kind = "question"

    role: str
    question: Template
    wants: Literal["answer", "choose", "approve", "edit", "upload"] = Field("answer", alias="kind")
    options: Annotated[tuple[Template, ...], Field(min_length=1, max_length=MAX_OPTIONS)] | None = None
    options_from: Expression | None = None
    draft: Template | None = None
    saves: Template | None = None
    to: str | None = None
    deadline_hours: float = Field(WAIT_H, gt=0, le=LONGEST_WAIT_H)
    wage: Dollars | None = None

    @property
    def wage_micros(self) -> int:
        return parse_usd(self.wage) if self.wage else 0

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("role").role(self.role)
        lint.at("question").uses(self.question)
        if self.to:
            lint.at("to").role(self.to)
        elif self.wage:
            lint.at("wage").fault("is paid to the person who plays a role. Name that role in `to`.")
        for at, option in enumerate(self.options or ()):
            lint.at("options", at).uses(option)
        lint.at("options_from").uses(self.options_from)
        lint.at("draft").uses(self.draft)
        lint.at("saves").path(self.saves)
        given = {"options": self.options or self.options_from, "draft": self.draft, "saves": self.saves}
        for key, kinds in _KEYS.items():
            if given[key] and self.wants not in kinds:
                lint.at(key).fault(f"goes with `kind: {'` or `kind: '.join(sorted(kinds))}`.")
        if self.wants in _NEEDED and not given[_NEEDED[self.wants]]:
            lint.at("kind").fault(f"`{self.wants}` needs `{_NEEDED[self.wants]}`. Add it.")
        return set()

    async def perform(self, scope: Scope) -> Any:
        path = self._path(scope)
        request = self._request(scope, path)
        if request.seat or scope.attended or self.wants == "approve" or people.was_asked(scope, ""):
            answered = await people.consult(scope, "", request)
        else:
            told = f"{request.asker} would have asked you this, and goes on without an answer: "
            await scope.notify("unasked", told + printable(clip(request.text, people.MAX_REQUEST_CHARS)), is_open=True)
            answered = Answered(step=scope.key, text=None)

        if self.wants == "approve":
            return {"approved": answered.text == people.APPROVE, "comment": answered.comment}
        if self.wants == "upload":
            if answered.file:
                await scope.save("upload", {path: await scope.world.blobs.get(answered.file.digest)})
            return path if answered.file else None
        if self.wants == "edit":
            text = request.draft if answered.text is None else answered.text
            if path:
                await scope.write(path, text)
            return text
        return answered.text

    def _request(self, scope: Scope, path: str) -> people.Request:
        text = self.question.render(scope.visible)
        if scope.revision:
            why = "" if scope.is_closed else f" {scope.revision.feedback}"  # it can quote a check's command
            text += f"\n\nThe last answer was not accepted.{why}"
        asker, seat = display_name(self.role, scope.roles[self.role]), self.to if self.to in scope.people else ""
        request = people.Request(asker, text, self.wants, seat=seat or "", deadline_h=self.deadline_hours)
        agency = scope.world.belongings.hiring
        if seat and scope.people[seat] != BUYER and agency and agency.pays_wages:
            request = replace(request, wage_micros=self.wage_micros)
        if self.wants == "approve":
            return replace(request, options=(people.APPROVE, people.DECLINE))
        if self.wants == "choose":
            return replace(request, options=self._options(scope))
        if self.wants == "upload":
            room = MAX_TOTAL_BYTES - sum(len(content) for name, content in scope.workspace.items() if name != path)
            return replace(request, max_size=min(room, MAX_UPLOAD_BYTES))
        if self.draft:
            if len(draft := self.draft.render(scope.visible)) > MAX_DRAFT_CHARS:
                raise RenderError(f"`draft` is longer than the {MAX_DRAFT_CHARS:,} characters that a person can edit")
            return replace(request, draft=draft, max_size=2 * MAX_DRAFT_CHARS)
        return request

    def _options(self, scope: Scope) -> tuple[str, ...]:
        found = self.options_from.evaluate(scope.visible) if self.options_from else []
        with timed():
            listed = [option.render(scope.visible) for option in self.options or ()]
        if not (isinstance(found, list) and 0 < len(listed) + len(found) <= MAX_OPTIONS):
            raise RenderError(f"`options_from` does not give a list that makes 1 to {MAX_OPTIONS} options")
        return tuple(dict.fromkeys(forms.option(each)[:MAX_OPTION_CHARS].strip() for each in (*listed, *found)))

    def _path(self, scope: Scope) -> str:
        """Checked before anyone is asked, so that nobody's work is lost to a bad name."""
        if not self.saves:
            return ""
        try:
            scope.workspace.require_room_for(path := clean_path(self.saves.render(scope.visible)))
        except BadFile as error:
            raise RenderError(f"`saves`: {str(error).rstrip('.')}") from error
        return path
