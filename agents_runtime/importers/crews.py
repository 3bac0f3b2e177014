"""What CrewAI's two layouts share: agents become roles, and tasks become steps."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from agents_runtime.importers import placeholders
from agents_runtime.importers.blueprint import Blueprint, Step, present
from agents_runtime.importers.casting import likeliest
from agents_runtime.importers.foreign_tools import counterparts
from agents_runtime.importers.quoting import literal, paragraphs, shown
from agents_runtime.importers.values import Value
from agents_runtime.language.sections import suggest
from agents_runtime.workspace.files import BadFile, clean_path

MAX_TASKS = 50

_MANAGER = (
    "You manage a crew. Give each task to the coworker best suited to it, with all they need, and check the work."
)
_CHECKER = "You check whether work keeps to the rules that you are given."


@dataclass
class Crew:
    agents: dict[str, Value]
    tasks: dict[str, Value]
    is_hierarchical: bool = False
    manager: str = ""  # one of the agents
    defaults: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Agent:
    role: str
    title: str
    about: str
    preamble: str  # the part of its persona that has placeholders, which instructions cannot hold
    tools: list[str]
    max_tokens: int


def build(team: Blueprint, crew: Crew) -> None:
    _Builder(team, crew).build()


class _Builder:
    def __init__(self, team: Blueprint, crew: Crew) -> None:
        self._team, self._crew = team, crew
        personas = {name: _persona(agent) for name, agent in crew.agents.items()}
        texts = [text for task in crew.tasks.values() for text in _brief(task)]
        texts += [text for persona in personas.values() for text in persona]
        self._placeholders = placeholders.Placeholders(team, texts, crew.defaults)
        self._agents = {name: self._agent(name, crew.agents[name], persona) for name, persona in personas.items()}
        self._manager = self._agents.pop(crew.manager, None)
        if crew.is_hierarchical and not self._manager:
            self._manager = _Agent(team.role("manager", _MANAGER), "manager", "", "", [], 0)
        self._checker = ""
        self._done: dict[str, str] = {}  # a task's name, and the id of the step that has its output

    def build(self) -> None:
        team = self._team
        under_way: list[tuple[str, list[Step]]] = []
        for at, (name, task) in enumerate(self._crew.tasks.items()):
            named = self._context(task)
            is_async = task["async_execution"].flag()
            if not is_async or any(other in (named or ()) for other, _ in under_way):
                self._join(under_way)
            under_way.append((name, self._task(at, name, task, list(self._done) if named is None else named)))
            if not is_async:
                self._join(under_way)
        self._join(under_way)
        if not task["output_file"]:
            team.deliver(shown(self._done[name]))

    def _join(self, under_way: list[tuple[str, list[Step]]]) -> None:
        team = self._team
        if len(under_way) > 1:
            branches = [
                steps[0] if len(steps) == 1 else {"id": team.ids.new(name, "branch"), "steps": steps}
                for name, steps in under_way
            ]
            team.steps.append({"id": team.ids.new("at once"), "parallel": branches})
        elif under_way:
            team.steps += under_way[0][1]
        self._done |= {name: steps[-1]["id"] for name, steps in under_way}
        under_way.clear()

    def _agent(self, name: str, agent: Value, persona: list[str]) -> _Agent:
        settings = agent["settings"]
        for each in (agent, settings):
            each.ignore("verbose", "cache", "respect_context_window", "use_system_prompt")
        title = placeholders.without(agent["role"].text) or name
        fixed = [text for text in persona if not placeholders.are_in(text)]
        moved = [self._placeholders.template(text) for text in persona if placeholders.are_in(text)]
        if moved:
            self._team.notes.add("What an agent's description says with placeholders now opens each of its prompts.")
        tools = counterparts(agent["tools"].each(), self._team.notes)
        if agent["allow_code_execution"].flag():
            tools.append("python")
        return _Agent(
            role=self._team.role(name, "\n".join(fixed) or f"You are {title}.", title=title),
            title=title,
            about=" ".join(persona),
            preamble="\n".join(moved),
            tools=tools,
            max_tokens=(settings["max_tokens"] or agent["max_tokens"]).number(default=0, most=1_000_000),
        )

    def _context(self, task: Value) -> list[str] | None:
        """None if the task does not say, and so sees all that came before it."""
        if not task.is_mapping or "context" not in task.raw:
            return None
        names = list(self._crew.tasks)
        earlier = names[: [each.location for each in self._crew.tasks.values()].index(task.location)]
        for each in task["context"].each(most=MAX_TASKS):
            if each.text in names and each.text not in earlier:
                raise each.fault(f"{each.label!r} does not come before this task. Move it up.")
            if each.text not in earlier:
                raise each.fault(f"{each.label!r} is not one of the tasks. {suggest(each.text, earlier)}")
        return [each.text for each in task["context"].each()]

    def _task(self, at: int, name: str, task: Value, context: list[str]) -> list[Step]:
        """The last of the steps has the task's output."""
        team, fill = self._team, self._placeholders.template
        task.ignore("name")
        description, expected, path, *rules = _brief(task)
        named = self._named_agent(task)
        agent = self._manager or named or self._likeliest(at, name, f"{description} {expected}")
        prompt = paragraphs(
            agent.preamble,
            "" if self._placeholders.has_goal else f"The request:\n{shown('goal')}",
            *(f"The result of {literal(other)}:\n{shown(self._done[other])}" for other in context),
            fill(description),
            expected and f"Expected output: {fill(expected)}",
            "Write it in Markdown." if task["markdown"].flag() else "",
        )
        tools = counterparts(task["tools"].each(), team.notes) if task["tools"] else None
        work: dict[str, Any] = {"tools": agent.tools if tools is None else tools, "max_tokens": agent.max_tokens}
        if self._manager:
            work |= {"tools": (), "helpers": self._coworkers([named] if named else [*self._agents.values()], tools)}
        writes = path and fill(self._path(task["output_file"]))
        review = rules and self._review(task, [fill(rule) for rule in rules])
        step = team.reply(team.ids.new(name), agent.role, prompt, writes=writes, review=review, **work)
        return [step, *self._with_feedback(step["id"], agent, writes)] if task["human_input"].flag() else [step]

    def _named_agent(self, task: Value) -> _Agent | None:
        if not (named := task["agent"]) or named.text == self._crew.manager:
            return None
        by_title = (agent for agent in self._agents.values() if agent.title.casefold() == named.label.casefold())
        if agent := self._agents.get(named.text) or next(by_title, None):
            return agent
        raise named.fault(f"{named.label!r} is not one of the agents. {suggest(named.text, self._agents)}")

    def _likeliest(self, at: int, name: str, text: str) -> _Agent:
        candidates = {key: (f"{key} {agent.title}", agent.about) for key, agent in self._agents.items()}
        in_step = list(candidates)[at] if len(candidates) == len(self._crew.tasks) else None
        chosen = likeliest(name, text, candidates, in_step=in_step)
        self._team.notes.add(f"The task {name[:80]} names no agent, so it goes to the likeliest: {chosen[:80]}.")
        return self._agents[chosen]

    def _coworkers(self, agents: list[_Agent], tools: list[str] | None) -> dict[str, Any]:
        team = self._team
        return {
            agent.role: {
                "does": placeholders.without(agent.about)[:500],
                "steps": [
                    team.reply(
                        team.ids.new(f"ask {agent.role}"),
                        agent.role,
                        paragraphs(agent.preamble, shown("task")),
                        tools=agent.tools if tools is None else tools,
                        max_tokens=agent.max_tokens,
                    )
                ],
            }
            for agent in agents
        }

    def _path(self, given: Value) -> str:
        try:
            path = clean_path(given.text)
        except BadFile:
            try:
                path = clean_path(PurePosixPath(given.text.replace("\\", "/")).name)
            except BadFile as error:
                raise given.fault("must name a file, such as report.md.") from error
            self._team.notes.add(f"The output file at {given.place} is not in the project, so it is saved as {path}.")
        return path

    def _review(self, task: Value, rules: list[str]) -> dict[str, Any]:
        self._checker = self._checker or self._team.role("checker", _CHECKER)
        ask = "\n".join(["Does this work keep to these rules?", *(f"- {rule}" for rule in rules)])
        rounds = task["guardrail_max_retries"].number(default=3, least=0, most=20)
        return {"by": self._checker, "ask": ask, "rounds": rounds}

    def _with_feedback(self, draft: str, agent: _Agent, writes: str) -> list[Step]:
        team = self._team
        asked, revised, final = (team.ids.new(draft, part) for part in ("feedback", "revised", "final"))
        question = f"{shown(draft)}\n\nWhat should change? Give no answer to accept it."
        prompt = paragraphs(
            agent.preamble,
            f"Your work:\n{shown(draft)}",
            f"Feedback on it:\n{shown(asked)}",
            "Give all of the work again, changed as the feedback asks.",
        )
        revision = team.reply(revised, agent.role, prompt, max_tokens=agent.max_tokens, writes=writes)
        return [
            {"id": asked, "role": agent.role, "question": question},
            present(id=revised, when=asked) | revision,
            {"id": final, "value": f"{revised} or {draft}"},
        ]


def _persona(agent: Value) -> list[str]:
    role, backstory, goal = agent.required("role").text, agent["backstory"].text, agent["goal"].text
    return list(filter(None, [f"You are {role.removesuffix('.')}.", backstory, goal and f"Your goal: {goal}"]))


def _brief(task: Value) -> list[str]:
    """Its description, expected output and file, and then each guardrail that is in words."""
    texts = [task.required("description").text, task["expected_output"].text, task["output_file"].text]
    return texts + [rule.text for rule in _guardrails(task) if not rule.is_mapping and rule.text]


def _guardrails(task: Value) -> list[Value]:
    rules = [*task["guardrail"].each(most=20), *task["guardrails"].each(most=20)]
    for rule in rules:
        rule.ignore()  # so that one in Python is reported as left out
    return rules
