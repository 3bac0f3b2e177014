"""ChatDev 2 workflows: a graph of agents, people, code runners and other graphs."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from agents_runtime.importers import graphs
from agents_runtime.importers.blueprint import OWN_MODELS, Blueprint, Step
from agents_runtime.importers.foreign_tools import counterparts
from agents_runtime.importers.graphs import Edge, Graph, Keywords, Node
from agents_runtime.importers.quoting import literal, paragraphs, shown, shown_if
from agents_runtime.importers.redaction import names_a_secret
from agents_runtime.importers.sources import Sources
from agents_runtime.importers.values import Value
from agents_runtime.language.rendering import MAX_SOURCE_CHARS
from agents_runtime.language.sections import suggest

FRAMEWORK = "ChatDev"
MAX_DEPTH = 4  # of graphs in graphs
MAX_KEYWORDS = 10

_FAILED = "==CODE EXECUTION FAILED=="  # what ChatDev's prompts and conditions look for
_BUILT_IN_CONDITIONS = {
    "true": Keywords(),
    "code_pass": Keywords(none_of=[_FAILED]),
    "code_fail": Keywords(any_of=[_FAILED]),
    "contains_keyword": Keywords(any_of=["trigger"], match_case=False),
    "not_contains_keyword": Keywords(none_of=["trigger"], match_case=False),
    "should_stop_loop": Keywords(any_of=["verdict: stop", "verdict: done"], match_case=False),
    "need_reflection_loop": Keywords(none_of=["verdict: stop", "verdict: done"], match_case=False),
}
_PATH = re.compile(r"""path["']?: *["']?([^\r\n"',}#]+)""")
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def find(sources: Sources) -> list[str]:
    """A workflow that another one includes is no team of its own."""
    others = sources.with_keys("component_type", "participants")  # AutoGen has graphs too
    found = [path for path in sources.with_keys("graph", "nodes") if path not in others]
    included = {name.strip().rpartition("/")[2] for path in found for name in _PATH.findall(sources.text(path))}
    return [path for path in found if PurePosixPath(path).name not in included] or found


def convert(sources: Sources, path: str) -> Blueprint:
    root = sources.value(path)
    graph = root.required("graph")
    team = Blueprint(graph["id"].label.replace("_", " ") or PurePosixPath(path).stem, graph["description"].text)
    team.steps, result = _Workflow(sources, team).steps_of(root, graph, shown("goal"))
    team.deliver(result)
    if not team.roles:
        team.role("assistant", "You are a helpful assistant.")
        team.notes.add("The workflow has no agent. A team needs a role, so it has one that no step uses.")
    return team


class _Workflow:
    def __init__(self, sources: Sources, team: Blueprint) -> None:
        self._sources, self._team = sources, team
        self._variables: dict[str, str] = {}
        self._roles: dict[tuple[str, str], str] = {}
        self._depth = self._nodes = self._edges = 0
        self._kinds: dict[str, Callable[[str, Value], Node]] = {
            "agent": self._agent,
            "human": self._human,
            "literal": self._literal,
            "loop_counter": self._counter,
            "loop_timer": self._timer,
            "passthrough": self._passthrough,
            "python": self._python,
            "subgraph": self._subgraph,
        }

    def steps_of(self, root: Value, graph: Value, request: str) -> tuple[list[Step], str]:
        root.ignore("version")
        graph.ignore("id", "description", "log_level")
        outer = self._variables
        own = {name: each.text for name, each in root["vars"].entries().items() if isinstance(each.raw, str)}
        self._variables = {name: text for name, text in own.items() if not names_a_secret(name)} | outer
        self._depth += 1
        built = graphs.as_steps(self._team, self._graph(graph), request)
        self._variables = outer
        self._depth -= 1
        return built

    def _graph(self, graph: Value) -> Graph:
        listed, links = graph.required("nodes").each(), graph["edges"].each()
        self._nodes += len(listed)
        self._edges += len(links)
        if self._nodes > graphs.MAX_NODES or self._edges > graphs.MAX_EDGES or self._depth > MAX_DEPTH:
            limits = f"{graphs.MAX_NODES} nodes, {graphs.MAX_EDGES} edges or {MAX_DEPTH} levels of graphs"
            raise graph.fault(f"brings the workflow to more than {limits}. Split it up.")
        nodes: dict[str, Node] = {}
        for node in listed:
            node.ignore("description", "log_output", "context_window")
            name, kind = node.required("id").text, node.required("type")
            if name in nodes:
                raise node["id"].fault("is also the id of an earlier node. Give each its own.")
            if kind.text not in self._kinds:
                raise kind.fault(f"{kind.label!r} is not a known type. {suggest(kind.text, self._kinds)}")
            nodes[name] = self._kinds[kind.text](name, node["config"])

        def known(name: Value) -> str:
            if name.text not in nodes:
                raise name.fault(f"{name.label!r} is not one of the nodes. {suggest(name.text, nodes)}")
            return name.text

        edges = [self._edge(each, known(each.required("from")), known(each.required("to"))) for each in links]
        targets = {edge.target for edge in edges}
        starts = [known(each) for each in graph["start"].each()] or [name for name in nodes if name not in targets]
        ends = [known(each) for each in graph["end"].each()]
        if graph["is_majority_voting"].flag():
            self._team.notes.left_out("the majority vote: the result holds every answer")
            return Graph(nodes, [], list(nodes), [])
        return Graph(nodes, edges, starts or list(nodes)[:1], ends)

    def _edge(self, edge: Value, source: str, target: str) -> Edge:
        edge.ignore("description", "keep_message")
        condition = self._condition(edge["condition"])
        triggers, carries = edge["trigger"].flag(default=True), edge["carry_data"].flag(default=True)
        if condition is None:
            return Edge(source, target, triggers=False, carries=False)
        return Edge(source, target, condition, triggers, carries)

    def _condition(self, condition: Value) -> Keywords | None:
        """None for one that never holds."""
        if condition.is_mapping and condition["type"].text == "keyword":
            config = condition["config"]
            any_of, none_of = ([word.text for word in config[key].each(most=MAX_KEYWORDS)] for key in ("any", "none"))
            if not any(any_of) and not any(none_of):
                return Keywords()
            match_case = config["case_sensitive"].flag(default=True)
            return Keywords(list(filter(None, any_of)), list(filter(None, none_of)), match_case)
        name = (condition["config"]["name"] if condition.is_mapping else condition).label.lower() or "true"
        if name in ("false", "always_false"):
            return None
        if name not in _BUILT_IN_CONDITIONS:
            self._team.notes.left_out(f"the condition {name} ({condition.place}), which is code: its edge always holds")
        return _BUILT_IN_CONDITIONS.get(name, Keywords())

    def _text(self, value: Value) -> str:
        """With the workflow's own `vars` filled in. The environment's are never looked at."""
        text = value.text
        names = _VARIABLE.findall(text)
        if sum(len(self._variables.get(name, "")) for name in names) > MAX_SOURCE_CHARS:
            raise value.fault(f"is longer than {MAX_SOURCE_CHARS:,} characters with its variables.")
        for name in names:
            if name not in self._variables:
                self._team.notes.add(f"${{{name[:80]}}} stays as it is, since no secret or outside variable is read.")
        return _VARIABLE.sub(lambda found: self._variables.get(found[1], found[0]), text)

    def _role(self, name: str, instructions: str) -> str:
        """A graph that is included twice has the same roles both times."""
        if (name, instructions) not in self._roles:
            self._roles[name, instructions] = self._team.role(name, instructions)
        return self._roles[name, instructions]

    def _agent(self, name: str, config: Value) -> Node:
        team = self._team
        config.ignore("input_mode", "name", "provider", "base_url", "api_key")
        team.notes.left_out(OWN_MODELS)
        role = self._role(name, self._text(config["role"]) or "You are a helpful assistant.")
        max_tokens = config["params"]["max_tokens"].number(default=0, most=1_000_000)
        names: list[Value] = []
        for tooling in config["tooling"].each(most=20):
            if tooling["type"].text == "function":
                tooling["config"].ignore("auto_load")
                names += [tool["name"] for tool in tooling["config"]["tools"].each(most=100)]
            else:
                tooling.ignore("config", "prefix")
                team.notes.left_out(f"the {tooling['type'].label} tools of {name[:80]}")
        tools = counterparts(names, team.notes)
        return Node(lambda id_, given: team.reply(id_, role, given, tools=tools, max_tokens=max_tokens), is_agent=True)

    def _human(self, name: str, config: Value) -> Node:
        role = self._role(name, "You put the team's questions to the buyer.")
        question = literal(self._text(config["description"])) or "What do you say to this?"
        return Node(lambda _, given: {"role": role, "question": paragraphs(given, question)}, may_be_silent=True)

    def _literal(self, name: str, config: Value) -> Node:
        config.ignore("role")
        text = literal(self._text(config.required("content"))) or shown('""')
        return Node(lambda *_: {"text": text})

    def _counter(self, name: str, config: Value) -> Node:
        config.ignore("reset_on_emit")
        passes = config["max_iterations"].number(default=10, most=1_000_000)
        text = literal(self._text(config["message"])) or f"Loop limit reached ({passes})"
        return Node(lambda *_: {"text": text}, opens_at_pass=passes)

    def _timer(self, name: str, config: Value) -> Node:
        config.ignore("reset_on_emit", "max_duration", "duration_unit")
        self._team.notes.add(f"The timer {name[:80]} counts {graphs.DEFAULT_PASSES} passes instead of time.")
        text = literal(self._text(config["message"])) or "Time limit reached"
        return Node(lambda *_: {"text": text}, opens_at_pass=graphs.DEFAULT_PASSES)

    def _passthrough(self, name: str, config: Value) -> Node:
        return Node(lambda _, given: {"text": given})

    def _python(self, name: str, config: Value) -> Node:
        """It runs the code that an agent has just written, which for us is in the sandbox."""
        config.ignore("encoding")
        executes = {"languages": ["python"], "timeout_s": config["timeout_seconds"].number(default=60, most=600)}

        def step(step_id: str, given: str) -> Step:
            run, report = (self._team.ids.new(step_id, part) for part in ("run", "report"))
            chat = {"topic": given, "members": [{"name": "sandbox", "executes": executes}], "max_turns": 1}
            text = f"{shown_if(f'not {run}[0].passed', _FAILED)}\n{shown(f'{run}[0].text')}"
            return {"steps": [{"id": run, "chat": chat}, {"id": report, "text": text}]}

        return Node(step)

    def _subgraph(self, name: str, config: Value) -> Node:
        root = graph = config.required("config")
        if config["type"].text == "file":
            wanted = graph.required("path")
            if not (path := self._given_file(wanted.text)):
                self._team.notes.left_out(f"the subgraph {wanted.label}, which was not among the files given")
                return self._passthrough(name, config)
            root = self._sources.value(path)
            graph = root.required("graph")

        def step(step_id: str, given: str) -> Step:
            first, last = (self._team.ids.new(step_id, part) for part in ("input", "output"))
            steps, result = self.steps_of(root, graph, shown(first))
            return {"steps": [{"id": first, "text": given}, *steps, {"id": last, "text": result}]}

        return Node(step)

    def _given_file(self, wanted: str) -> str | None:
        """Files that were uploaded one by one have lost their folder."""
        alike = self._sources.named(PurePosixPath(wanted).name.lower())
        return next((path for path in alike if f"/{path}".endswith(f"/{wanted}")), alike[0] if alike else None)
