"""`ask`: one role gives one reply, as text, as JSON that fits a schema, as a file, or as a change to one."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from agents_runtime.core.model import Message
from agents_runtime.language import edits, replies
from agents_runtime.language.rendering import Template
from agents_runtime.language.schemas import Schema
from agents_runtime.steps.asking import NoUsableReply, Question, Turns, ask
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Draft, Revision, Scope
from agents_runtime.workspace.files import BadFile, clean_path


class Ask(Step):
    kind = "ask"

    role: str
    ask: Template
    returns: Schema | None = None
    writes: Template | None = None
    edits: Template | None = None
    function: Template | None = None
    if_unusable: Literal["fail", "skip"] = "fail"
    retry: Literal["revise", "afresh"] = "revise"
    max_tokens: int | None = Field(None, ge=1, le=1_000_000)

    @property
    def speakers(self) -> Sequence[str]:
        return [self.role]

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("role").role(self.role)
        lint.seeing({"try_number"}).at("ask").uses(self.ask)
        lint.at("writes").path(self.writes)
        lint.at("edits").path(self.edits)
        lint.at("function").uses(self.function)
        if self.edits and (self.writes or self.returns is not None):
            lint.at("edits").fault("cannot go with `writes` or `returns`. Keep one.")
        if self.function and not self.edits:
            lint.at("function").fault("needs `edits`, to name the file that the function is in.")
        return set()

    async def perform(self, scope: Scope) -> Any:
        try:
            return await self._answer(scope)
        except NoUsableReply as ending:
            if self.if_unusable == "fail":
                raise
            await scope.notify("skipped", f"{ending.detail} The team goes on without it.")
            return None

    async def _answer(self, scope: Scope) -> Any:
        target = self.writes or self.edits
        path = await self._path(scope, target.render(scope.visible)) if target else None
        old = _text_of(scope, path) if self.edits and path else ""
        function = self.function.render(scope.visible) if self.function else ""
        position = f"{scope.position}:{path}"  # a loop that is done again may put another file in this place
        draft = scope.drafts.get(position)
        number = draft.number + 1 if draft else 1
        request = self.ask.render({"try_number": number, **scope.visible})
        if path and old:
            request += f"\n\n{edits.instruction(path, old, function or None)}"
        elif path and self.returns is None:
            request += f"\n\nReply with all of {path} in one code block."

        def read(reply: str) -> Any:
            if self.returns is not None:
                return replies.read_json(reply, self.returns)
            if path and old:
                return edits.apply(reply, path, old, function=function or None)
            if path:
                return replies.read_file(
                    reply, path, replacing=scope.visible["files"].get(path, draft and draft.output)
                )
            return replies.read_text(reply)

        revision = scope.revision if self.retry == "revise" else None
        question = Question(self.role, _wordings(request, revision, draft), read, self.returns, self.max_tokens)
        output, reply = await ask(scope, "ask", question)
        scope.drafts[position] = Draft(reply, output, number)
        if revision:
            revision.changed.append(draft is None or draft.output != output)
        if path:
            is_json = self.returns is not None
            await scope.write(path, json.dumps(output, indent=2, ensure_ascii=False) + "\n" if is_json else output)
        return output

    async def _path(self, scope: Scope, name: str) -> str:
        """The name usually comes from an earlier reply. If it cannot be used, the writer is told why and picks one."""

        def usable(name: str) -> str:
            path = clean_path(name)
            scope.workspace.require_room_for(path)
            return path

        def read(reply: str) -> str:
            try:
                path = usable(replies.read_text(reply))
            except BadFile as error:
                raise replies.Unusable(str(error)[:300]) from error
            if not re.fullmatch(r"[\w./-]+", path):
                raise replies.Unusable("That is not a plain file name.")
            return path

        try:
            return usable(name)
        except BadFile as error:
            problem = f"A file cannot be saved under the name it was given. {str(error)[:300]}"
        await scope.notify("misnamed", problem)
        request = Message("user", f"{problem}\nReply with only a relative path to use instead.")
        return (await ask(scope, "name", Question(self.role, [[request]], read, max_output_tokens=256)))[0]


def _text_of(scope: Scope, path: str) -> str:
    try:
        return scope.workspace.get(path, b"").decode()
    except UnicodeDecodeError as error:
        raise NoUsableReply(f"{path} is not UTF-8 text, so no reply could edit it without harm.") from error


def _wordings(request: str, revision: Revision | None, draft: Draft | None) -> list[Turns]:
    if revision is None:
        return [[Message("user", request)]]
    anew = [Message("user", f"{request}\n\nAn earlier attempt was not accepted. {revision.feedback}")]
    if revision.afresh or not draft:
        return [anew]
    correction = f"{revision.feedback}\n\nCorrect this, and give your whole answer again."
    return [[Message("user", request), Message("assistant", draft.reply), Message("user", correction)], anew]
