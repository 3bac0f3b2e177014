"""The tools that every token is offered. Each is its arguments' model, with a `perform`."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any, ClassVar
from uuid import UUID

from mcp import types
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agents_runtime.core import narration
from agents_runtime.core.text import printable
from marketplace.accounts import tokens
from marketplace.accounts.models import Scope
from marketplace.api.agents import Visit, served
from marketplace.api.mcp import reports
from marketplace.api.requests import valid
from marketplace.api.serializers import ReplySerializer, TeamVersionSerializer
from marketplace.catalog import browsing
from marketplace.catalog.queries import latest_version
from marketplace.installs import queries as installs
from marketplace.pricing.prices import Price
from marketplace.refusals import Refusal
from marketplace.runs import files, inbox, queries, services, waiting, watching

TEAMS_FOUND = 10
RUNS_LISTED = 20
LONGEST_WAIT_S = 50  # most clients give up on a call after a minute
LINES_TOLD = 40
READ_AT_ONCE = 50_000

Result = dict[str, Any]
TOOLS: dict[str, type["Tool"]] = {}


@dataclass(frozen=True)
class Call:
    visit: Visit
    report_progress: Callable[[float, float | None, str | None], Awaitable[None]]


class Tool(BaseModel):
    """Its docstring is what the model reads."""

    model_config = ConfigDict(extra="forbid")
    scope: ClassVar[Scope] = Scope.READ

    def __init_subclass__(cls, *, name: str, **more: Any) -> None:
        super().__init_subclass__(**more)
        TOOLS[name] = cls

    @classmethod
    async def use(cls, call: Call, arguments: dict[str, Any]) -> Result:
        tokens.require_scope(call.visit.token, cls.scope)
        try:
            tool = cls.model_validate(arguments)
        except ValidationError as error:
            first = error.errors()[0]
            field = printable(".".join(map(str, first["loc"]))[:80])
            raise Refusal(f"{field}: {first['msg']}.", field=field) from None
        return await tool.attend(call)

    async def attend(self, call: Call) -> Result:
        return await served(self.perform, call.visit)

    def perform(self, visit: Visit) -> Result:
        raise NotImplementedError


class SearchTeams(Tool, name="search_teams"):
    """Finds teams of agents, best match first."""

    query: str = Field("", max_length=200, description="Words for the job. Empty lists the popular teams.")

    def perform(self, visit: Visit) -> Result:
        user, words = visit.token.user, printable(self.query).strip()
        if words:
            found = browsing.in_brief(browsing.look_up(user=user, words=words)[:TEAMS_FOUND])
        else:
            found = browsing.popular(user=user, most=TEAMS_FOUND)
        return {
            "teams": [
                {"team": each.slug, "title": each.title, "summary": each.summary, "fee": Price.of(each).label}
                for each in found
            ]
        }


class DescribeTeam(Tool, name="describe_team"):
    """A team's inputs, price and the permissions that it asks for. Amounts are in millionths of a dollar."""

    team: str

    def perform(self, visit: Visit) -> Result:
        user, slug = visit.token.user, printable(self.team)
        install = installs.find(user=user, slug=slug, organisation=None)
        version = install.version if install else latest_version(user=user, slug=slug)
        return dict(TeamVersionSerializer(version).data) | {"owed": Price.of(version.listing).owed}


class StartRun(Tool, name="start_run"):
    """Starts a team on a goal, and returns at once. It spends the user's money, but never more than the cap."""

    scope = Scope.RUN
    team: str = Field(description="From search_teams.")
    goal: str = Field(description="What to build. An example of its use helps.")
    cap_usd: float = Field(gt=0, description="The most that it may cost, in US dollars, with any fee.")
    inputs: dict[str, str | float | bool] = Field({}, description="As describe_team lists them.")
    checks: dict[str, Any] | None = Field(
        None, description='Hidden from the team, such as {"rows": [{"run": "python main.py 2", "expect": "4"}]}.'
    )
    grants: dict[str, list[str]] | None = Field(None, description="`tools` and `hosts` that the user has allowed.")
    ask: bool = Field(True, description="Whether the team may stop to ask questions.")
    idempotency_key: str = Field("", description="The same key again gives the same run, so a retry is safe.")

    def perform(self, visit: Visit) -> Result:
        order = self.model_dump(exclude={"idempotency_key"}, exclude_none=True)
        return reports.started(visit, visit.launch(order, key=self.idempotency_key))


class FollowRun(Tool, name="follow_run"):
    """Waits until the run ends or asks a question, or the wait is over. Says what has happened, and lists its files."""

    run: str
    after: int = Field(0, ge=0, le=queries.MAX_SEQ, description="From the last answer, to hear only what is new.")
    wait_s: float = Field(30, ge=0, le=LONGEST_WAIT_S)

    async def attend(self, call: Call) -> Result:
        visit, after = call.visit, self.after
        run, deadline = await served(visit.own_run, self.run), asyncio.get_running_loop().time() + self.wait_s
        lines: list[str] = []
        pages = watching.pages(run.pk, after=after, may_watch=visit.may_watch, idle_s=watching.LOOK_ANYWAY_S)
        with suppress(watching.AccessEnded):  # the next call is told why
            async with aclosing(pages):
                async for page in pages:
                    for event in page:
                        after = event["seq"]
                        if line := narration.of_stored(event):
                            lines = [*lines, line.strip()][-LINES_TOLD:]
                            await call.report_progress(after, None, lines[-1])
                    is_over = asyncio.get_running_loop().time() >= deadline
                    if is_over or await served(lambda: visit.questions_in(run).exists()):
                        break
        return await served(reports.whole, visit, self.run) | {"happened": lines, "after": after}


class AnswerQuestion(Tool, name="answer_question"):
    """Answers a question from follow_run. An approval lets the team act, so ask the user first."""

    scope = Scope.RUN
    question: UUID = Field(description="Its `id`.")
    text: str | None = Field(
        None, description="The answer, or one of its options. Leave it out to let the team decide."
    )
    values: dict[str, str] | None = Field(None, description="For a form, by field name, in place of `text`.")
    comment: str = Field("", description="For an approval.")

    def perform(self, visit: Visit) -> Result:
        user = visit.token.user
        given = {"text": self.text} if self.values is None else {"values": self.values}
        reply = valid(ReplySerializer, given | {"comment": self.comment})
        waiting.reply(user=user, question=inbox.asked_of(user).get(pk=self.question), **reply)
        return {"next": "Call follow_run."}


class StopRun(Tool, name="stop_run"):
    """Stops a run. What it has not spent goes back to the wallet."""

    scope = Scope.RUN
    run: str

    def perform(self, visit: Visit) -> Result:
        services.stop(run=visit.own_run(self.run, Scope.RUN))
        return reports.brief(visit, visit.own_run(self.run, Scope.RUN))


class ReadFile(Tool, name="read_file"):
    """One of a run's files, in pieces: text as it is, and anything else in base64."""

    run: str
    path: str
    offset: int = Field(0, ge=0, description="The `next_offset` of the piece before.")

    def perform(self, visit: Visit) -> Result:
        content = files.one(visit.own_run(self.run), self.path)
        try:
            kind, whole = "text", content.decode()
        except UnicodeDecodeError:
            kind, whole = "base64", base64.b64encode(content).decode()
        end = self.offset + READ_AT_ONCE
        piece = {kind: whole[self.offset : end], "next_offset": end if end < len(whole) else None}
        return {"path": self.path, "size": len(content), **piece}


class ListRuns(Tool, name="list_runs"):
    """The user's latest runs."""

    def perform(self, visit: Visit) -> Result:
        latest = queries.launched_by(visit.token.user)[:RUNS_LISTED]
        return {"runs": [reports.brief(visit, run) | {"goal": run.goal[:200]} for run in latest]}


def described() -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=tool.__doc__,
            input_schema={key: value for key, value in tool.model_json_schema().items() if key != "description"},
            annotations=types.ToolAnnotations(read_only_hint=tool.scope is Scope.READ),
        )
        for name, tool in TOOLS.items()
    ]
