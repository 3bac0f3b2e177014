"""AutoGen Studio's JSON: a team component, alone or in a gallery."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from agents_runtime.importers import graphs
from agents_runtime.importers.autogen_endings import endings, opened
from agents_runtime.importers.blueprint import OWN_MODELS, Blueprint, Names, Step, present
from agents_runtime.importers.foreign_tools import counterparts
from agents_runtime.importers.quoting import paragraphs, shown
from agents_runtime.importers.sources import Sources
from agents_runtime.importers.values import Value
from agents_runtime.language.sections import suggest

FRAMEWORK = "AutoGen"
MAX_MEMBERS = 20
MESSAGE_CHARS = 3_000
MESSAGE_TOKENS = 2_000

_TEAMS = ("RoundRobinGroupChat", "SelectorGroupChat", "Swarm", "MagenticOneGroupChat", "GraphFlow")
_ASSISTANT = "You are a helpful assistant."
_CHAIR = "You lead a team's conversation. Choose the member who can best take the task forward."
_SWARM_CHAIR = (
    "You pass the word in a team. Choose the member that the last speaker hands over to, or else that speaker."
)
_SELECTOR_WORDS = {
    "{roles}": "(the members, as listed below)",
    "{participants}": "the members",
    "{history}": "(the conversation, as shown below)",
}
_SPECIALISTS = {
    "MultimodalWebSurfer": (
        "You look things up on the web and report what you found, with its address. If you could not look, say so.",
        ["web_search", "fetch"],
    ),
    "FileSurfer": ("You read the project's files and report what they say.", ["list_files", "read_file"]),
    "MagenticOneCoderAgent": ("You solve tasks by writing whole Python programs, each in one code block.", []),
}
_TRANSCRIPT = "{%% for message in %s %%}\n## {{ message.role }}\n\n{{ message.text }}\n\n{%% endfor %%}"


@dataclass
class _Agent:
    name: str  # AutoGen's
    does: str = ""
    role: str = ""
    tools: list[str] = field(default_factory=list)
    handoffs: list[str] = field(default_factory=list)
    team: Value | None = None  # the one that it stands for

    @property
    def runs_code(self) -> bool:
        return not self.role and self.team is None


def find(sources: Sources) -> list[str]:
    return sources.with_keys("provider", "participants")


def convert(sources: Sources, path: str) -> Blueprint:
    root, others = sources.value(path), 0
    if root["components"]:
        root.ignore(*root.entries())
        root, *rest = root["components"].required("teams").each()
        others = len(rest)
    if root["component"]:
        root.ignore(*root.entries())
        root = root["component"]
    kind, config = opened(root)
    title = next((each for each in (root["label"].label, config["name"].label) if each not in ("", kind)), "")
    title = title or path.rpartition("/")[2].rpartition(".")[0].replace("_", " ")
    team = Blueprint(title, root["description"].text)
    if others:
        team.notes.left_out(f"the gallery's other teams ({others}): only its first, {title}, is imported")
    team.notes.left_out(OWN_MODELS)
    team.steps, result = _steps(team, root, shown("goal"))
    team.deliver(result or _TRANSCRIPT % team.steps[-1]["id"])
    return team


def _steps(team: Blueprint, component: Value, request: str) -> tuple[list[Step], str]:
    """With a template of the result, unless the steps are one chat."""
    kind, config = opened(component)
    if kind not in _TEAMS:
        raise component["provider"].fault(
            f"{kind!r} is not a kind of team that can be imported. {suggest(kind, _TEAMS)}"
        )
    config.ignore("name", "description", "model_client", "emit_team_events", "model_client_streaming")
    agents: dict[str, _Agent] = {}
    for each in config.required("participants").each(most=MAX_MEMBERS):
        agent = _agent(team, each)
        if agents.setdefault(agent.name, agent) is not agent:
            raise each["config"]["name"].fault("is also the name of an earlier agent. Give each its own.")
    if kind == "GraphFlow":
        return graphs.as_steps(team, _graph(team, config.required("graph"), agents), request)
    return [{"id": team.ids.new("talk"), "chat": _chat(team, kind, config, agents, request)}], ""


def _agent(team: Blueprint, component: Value) -> _Agent:
    kind, config = opened(component)
    config.ignore("model_client", "model_client_stream", "reflect_on_tool_use", "tool_call_summary_format", "headless")
    agent = _Agent(config["name"].label or component["label"].label or kind, config["description"].text)
    if kind in _TEAMS or kind == "SocietyOfMindAgent":
        agent.team = component if kind in _TEAMS else config.required("team")
    elif kind == "UserProxyAgent":
        agent.role = _person(team, agent.name)
    elif kind != "CodeExecutorAgent":
        instructions, tools = _SPECIALISTS.get(kind, (_ASSISTANT, []))
        if kind != "AssistantAgent" and kind not in _SPECIALISTS:
            team.notes.left_out(f"the code of {kind}: {agent.name} is a plain role")
        agent.role = team.role(agent.name, config["system_message"].text or instructions)
        agent.tools = list(dict.fromkeys([*tools, *counterparts(_tool_names(team, config), team.notes)]))
        agent.handoffs = [(each["target"] if each.is_mapping else each).label for each in config["handoffs"].each()]
        if config["model_context"] and not (context := opened(config["model_context"])[0]).startswith("Unbounded"):
            team.notes.left_out(f"the {context} of {agent.name}")
    return agent


def _person(team: Blueprint, name: str) -> str:
    team.notes.add(f"A buyer who takes questions plays {name}. Otherwise it tells the others to go on.")
    return team.role(name, "", person=True, replies=[{"say": "I have nothing to add. Go on as you think best."}])


def _tool_names(team: Blueprint, config: Value) -> list[Value]:
    tools = config["tools"].each(most=100)
    for workbench in config["workbench"].each(most=20):
        kind, settings = opened(workbench)
        if kind.startswith("Static"):
            tools += settings["tools"].each(most=100)
        else:
            team.notes.left_out(f"the tools of {kind} ({workbench.place})")
    for tool in tools:
        opened(tool)[1].ignore("description", "global_imports")
    return [tool["config"]["name"] or tool["label"] or tool["provider"] for tool in tools]


def _chat(team: Blueprint, kind: str, config: Value, agents: dict[str, _Agent], request: str) -> dict[str, Any]:
    if kind == "Swarm" and "user" not in agents and any("user" in each.handoffs for each in agents.values()):
        agents["user"] = _Agent("user", "The person who set the task.", _person(team, "user"))
    others = Names(team.roles)
    names = {name: agent.role or others.new(name) for name, agent in agents.items()}
    is_chosen = kind != "RoundRobinGroupChat"
    members = [_member(team, agent, names[name], is_chosen=is_chosen) for name, agent in agents.items()]
    chat: dict[str, Any] = {"topic": request, "members": members}
    if kind == "SelectorGroupChat":
        prompt = config["selector_prompt"].text
        for placeholder, words in _SELECTOR_WORDS.items():
            prompt = prompt.replace(placeholder, words)
        config.ignore("max_selector_attempts")
        chat["speaker"] = {"by": team.role("selector", prompt or _CHAIR)}
        chat["repeats"] = config["allow_repeated_speaker"].flag() or len(agents) == 1
    elif kind == "Swarm":
        team.notes.add("Handoffs are the chat's `transitions`. A dispatcher reads each message and picks among them.")
        chat |= {"speaker": {"by": team.role("dispatcher", _SWARM_CHAIR)}, "first": next(iter(names.values()))}
        chat["transitions"] = _transitions(team, agents, names)
    elif kind == "MagenticOneGroupChat":
        team.notes.left_out("Magentic-One's ledgers: its orchestrator chooses the speakers and gives the final answer")
        chair = team.role("orchestrator", _CHAIR)
        ask = "Give the final answer to the task, from what the team has found."
        chat |= {"speaker": {"by": chair}, "summary": {"by": chair, "ask": ask, "max_chars": MESSAGE_CHARS}}
    chat |= endings(team, config, names, [each.role for each in agents.values() if not each.tools])
    if not any(agent.runs_code for agent in agents.values()):  # code that is cut short is of no use
        chat["max_chars"] = MESSAGE_CHARS
        team.notes.add(f"A message is limited to {MESSAGE_CHARS:,} characters. For longer ones, raise max_chars.")
    return chat | {"max_tokens": MESSAGE_TOKENS}


def _transitions(team: Blueprint, agents: dict[str, _Agent], names: dict[str, str]) -> dict[str, list[str]]:
    """A person may answer anyone, so is not listed."""
    found = {}
    for name, agent in agents.items():
        for target in agent.handoffs:
            if target not in names:
                team.notes.left_out(f"the handoff from {name} to {target}, who is not in the team")
        if not team.roles.get(agent.role, {}).get("person"):
            found[names[name]] = [names[each] for each in dict.fromkeys([*agent.handoffs, name]) if each in names]
    return found


def _member(team: Blueprint, agent: _Agent, name: str, *, is_chosen: bool) -> str | dict[str, Any]:
    does = " ".join(agent.does.split())[:500] if is_chosen else ""
    if agent.runs_code:
        return present(name=name, does=does, executes={"languages": ["python", "bash"]})
    if agent.role and not agent.tools:
        return {"role": name, "does": does} if does else name
    given = paragraphs(f"The task:\n{shown('conversation.topic')}", f"What was said:\n{shown('conversation.text')}")
    return present(name=name, does=does, steps=_turn(team, agent, name, given)["steps"])


def _turn(team: Blueprint, agent: _Agent, step_id: str, given: str) -> Step:
    if agent.role:
        return team.reply(step_id, agent.role, given, tools=agent.tools)
    brief, last = (team.ids.new(step_id, part) for part in ("brief", "answer"))
    if agent.team is None:
        members = [{"name": "sandbox", "executes": {"languages": ["python", "bash"]}}]
        steps = [{"id": team.ids.new("run"), "chat": {"topic": shown(brief), "members": members, "max_turns": 1}}]
        result = ""
    else:
        steps, result = _steps(team, agent.team, shown(brief))
    result = result or shown(f'{steps[-1]["id"]}[-1].text if {steps[-1]["id"]} else ""')
    return {"id": step_id, "steps": [{"id": brief, "text": given}, *steps, {"id": last, "text": result}]}


def _graph(team: Blueprint, graph: Value, agents: dict[str, _Agent]) -> graphs.Graph:
    """Every agent of a flow hears all that is said."""

    def known(name: Value) -> str:
        if name.label not in agents:
            raise name.fault(f"{name.label!r} is not one of the participants. {suggest(name.text, agents)}")
        return name.label

    edges = []
    for node in graph.required("nodes").entries(most=MAX_MEMBERS).values():
        source = known(node.required("name"))
        for edge in node["edges"].each(most=MAX_MEMBERS):
            edge.ignore("activation_group", "activation_condition")
            condition = graphs.Keywords([edge["condition"].text] if edge["condition"] else ())
            edges.append(graphs.Edge(source, known(edge.required("target")), condition, carries=False))
        node.ignore("activation")
    targets = {edge.target for edge in edges}
    first = graph["default_start_node"]
    starts = [name for name in agents if name not in targets] or [known(first) if first else next(iter(agents))]
    ends = [name for name in agents if all(edge.source != name for edge in edges)]
    edges += [graphs.Edge(source, target, triggers=False) for source in agents for target in agents]
    nodes = {name: graphs.Node(partial(_turn, team, agent), is_agent=True) for name, agent in agents.items()}
    return graphs.Graph(nodes, edges, starts, ends, all_see_the_request=True)
