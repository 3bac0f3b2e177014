"""Turns a graph with conditions and loops into steps: a branch becomes `when`, and a loop becomes `repeat`."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from agents_runtime.importers.blueprint import Blueprint, Step, present
from agents_runtime.importers.graph_order import in_order
from agents_runtime.importers.quoting import literal, paragraphs, quoted, shown, shown_if

MAX_NODES = 100
MAX_EDGES = 300
MAX_PASSES = 200
DEFAULT_PASSES = 3
MAX_STAND_INS = 8  # a longer expression would be too deep for a template

ALWAYS = ""  # the condition that needs no saying


@dataclass(frozen=True)
class Keywords:
    """A condition on a node's output."""

    any_of: Sequence[str] = ()
    none_of: Sequence[str] = ()
    match_case: bool = True

    def about(self, output: str) -> str:
        text = output if self.match_case else f"{output}|lower"
        any_of, none_of = (
            [quoted(word if self.match_case else word.lower()) for word in words]
            for words in (self.any_of, self.none_of)
        )
        return _all(_any([f"{word} in {text}" for word in any_of]), *(f"{word} not in {text}" for word in none_of))


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    condition: Keywords = Keywords()
    triggers: bool = True
    carries: bool = True


@dataclass(frozen=True)
class Node:
    step: Callable[[str, str], Step]  # from an id, and a template of what the node is given
    is_agent: bool = False  # it is told who said what, and in a loop sees its own last reply
    may_be_silent: bool = False  # its output can be null though it ran
    opens_at_pass: int = 0  # a counter, which lets nothing through until then


@dataclass(frozen=True)
class Graph:
    nodes: dict[str, Node]
    edges: list[Edge]
    starts: list[str]
    ends: list[str]
    all_see_the_request: bool = False


@dataclass(frozen=True)
class _Output:
    expression: str
    is_sure: bool  # it is never null


@dataclass
class _Place:
    """A list of steps under construction: the graph's own, or a loop's."""

    outputs: dict[str, _Output]  # the latest of each node, as it is called here
    triggers: dict[str, list[str]]  # the conditions under which a node is due
    turn: str = ""
    steps: list[Step] = field(default_factory=list)

    def trigger(self, node: str, conditions: Sequence[str]) -> None:
        self.triggers[node] = list(dict.fromkeys([*self.triggers.get(node, ()), *conditions]))


def as_steps(team: Blueprint, graph: Graph, request: str) -> tuple[list[Step], str]:
    """`request` is a template of what the first nodes are given. Returns the steps, and a template of the result."""
    place = _Place({}, {name: [ALWAYS] for name in graph.starts})
    compiler = _Compiler(team, graph, request)
    compiler.add(list(graph.nodes), place)
    result = _result(graph, place.outputs)
    compiler.drop_unused([place.steps, result])
    return place.steps, result or request


def _result(graph: Graph, outputs: dict[str, _Output]) -> str:
    """What the end nodes say. If they may all be silent, the latest that was said stands in for them."""
    sources = {edge.source for edge in graph.edges if edge.triggers or edge.carries}
    ends = {name: output for name, output in outputs.items() if name in (graph.ends or graph.nodes.keys() - sources)}
    said = [shown(output.expression) for output in ends.values()]
    if any(output.is_sure for output in ends.values()):
        return paragraphs(*said)
    others = [name for name in reversed(outputs) if name not in ends]
    latest = []
    for name in ([name for name in others if graph.nodes[name].is_agent] or others)[:MAX_STAND_INS]:
        latest.append(outputs[name].expression)
        if outputs[name].is_sure:
            break
    nothing = _all(*(f"not {output.expression}" for output in list(ends.values())[:MAX_STAND_INS]))
    return paragraphs(*said, shown_if(nothing, shown(_any(latest))) if latest else "")


class _Compiler:
    def __init__(self, team: Blueprint, graph: Graph, request: str) -> None:
        self._team, self._graph, self._request = team, graph, request
        self._loops: list[list[Step]] = []  # the steps of each, inner ones first

    def drop_unused(self, whole: object) -> None:
        """A loop hands on every output at first, since nobody yet knows which will be read."""
        reads = _fields(whole)
        for steps in reversed(self._loops):
            for value in list(handed_on := steps[-1]["parallel"]):
                if reads[value["id"]] == (own := _fields(value))[value["id"]]:
                    handed_on.remove(value)
                    reads -= own
            if not handed_on:
                steps.pop()

    def add(self, names: list[str], place: _Place, *, head: str | None = None) -> None:
        """`head` opens the loop that these nodes make. The edges back to it are what repeats the loop."""
        edges = [each for each in self._graph.edges if each.source in names and each.target in names]
        flow = [(each.source, each.target) for each in edges if each.triggers and each.target != head]
        data = [(each.source, each.target) for each in edges if each.carries and each.target != head]
        for group in in_order(names, flow, preferably=data):
            if not any(name in place.triggers for name in group):
                self._team.notes.left_out(f"{', '.join(group)[:200]}, which nothing leads to")
            elif len(group) > 1 or (group[0], group[0]) in flow:
                self._loop(group, place)
            else:
                self._node(group[0], place)

    def _node(self, name: str, place: _Place) -> None:
        node, due = self._graph.nodes[name], place.triggers.pop(name)
        when = _any(due)
        if node.opens_at_pass > 1 and place.turn:
            when = _all(when, f"{place.turn}.number >= {min(node.opens_at_pass, MAX_PASSES)}")
        step_id = self._team.ids.new(name)
        place.steps.append(present(id=step_id, when=when) | node.step(step_id, self._given_to(name, place)))
        output = place.outputs[name] = _Output(step_id, is_sure=not when and not node.may_be_silent)
        ran = due if node.may_be_silent else [when and f"{step_id} is not none"]
        for edge in self._graph.edges:
            if edge.source == name and edge.triggers:
                place.trigger(edge.target, ran if edge.condition == Keywords() else [_holds(edge, output)])

    def _given_to(self, name: str, place: _Place) -> str:
        is_agent = self._graph.nodes[name].is_agent
        parts = [self._request] if self._graph.all_see_the_request or name in self._graph.starts else []
        if is_agent and (own := place.outputs.get(name)):
            parts.append(shown_if(own.expression, f"Your last reply:\n{shown(own.expression)}"))
        for edge in self._graph.edges:
            output = place.outputs.get(edge.source)
            if edge.target == name and edge.carries and output and not (is_agent and edge.source == name):
                heading = f"From {literal(edge.source)}:\n" if is_agent else ""
                parts.append(shown_if(_holds(edge, output), heading + shown(output.expression)))
        return paragraphs(*dict.fromkeys(parts)) or self._request

    def _loop(self, members: list[str], place: _Place) -> None:
        """Ids in a loop are visible only there, so each pass ends with a step that hands on what is needed."""
        ids, nodes = self._team.ids, self._graph.nodes
        entries = {name: place.triggers.pop(name) for name in members if name in place.triggers}
        head = next(iter(entries))
        loop, turn, when = ids.new(head, "loop"), ids.new("turn"), _any([_any(due) for due in entries.values()])
        kept = {name: ids.new(f"last {name}") for name in members}
        earlier = {name: _Output(f"({turn}.previous and {turn}.previous.{key})", False) for name, key in kept.items()}
        inside = _Place(place.outputs | earlier, {}, turn)
        for name, due in entries.items():
            inside.trigger(name, [_all(f"{turn}.number == 1", _any(due))] if len(entries) > 1 else [ALWAYS])
        inside.trigger(head, [f"{turn}.number > 1"])
        self.add(members, inside, head=head)

        values, after = {}, f"{loop} and {loop}[-1]" if when else f"{loop}[-1]"
        for name, key in kept.items():
            output = inside.outputs[name]
            values[key] = output.expression if output.is_sure else _any([output.expression, earlier[name].expression])
            expression = f"({after}.{key})" if when else f"{after}.{key}"
            place.outputs[name] = _Output(expression, output.is_sure and not when)
        again = _any(inside.triggers.pop(head, ["false"]))
        exits = {target: _any(due) or "true" for target, due in inside.triggers.items()}
        for target, condition in exits.items():
            if len(exits) == 1:  # so that a loop which runs out of passes still leads somewhere
                place.trigger(target, [when and f"{loop} is not none"])
            else:
                values[key := ids.new(f"to {target}")] = condition
                place.trigger(target, [f"{after}.{key}"])
        handed_on = [{"id": key, "value": value} for key, value in values.items()]
        inside.steps.append({"id": ids.new(head, "state"), "parallel": handed_on})
        self._loops.append(inside.steps)
        # An edge that leaves on every pass is a side branch, unless it is the only way out.
        ways_out = [each for each in exits.values() if each != "true"] or [*exits.values()]
        until = _any([*ways_out, *([f"not ({again})"] if again else [])])
        passes = self._passes(head, [nodes[name] for name in members])
        step = {"id": loop, "when": when, "repeat": passes, "as": turn, "until": until, "steps": inside.steps}
        place.steps.append(present(**step))

    def _passes(self, head: str, members: Collection[Node]) -> int:
        counted = max(node.opens_at_pass for node in members)
        if not 0 < counted <= MAX_PASSES:
            counted = min(counted, MAX_PASSES) or DEFAULT_PASSES
            self._team.notes.add(f"The loop from {head[:80]} ends after {counted} passes at most. See its `repeat`.")
        return counted


def _fields(data: object) -> Counter[str]:
    return Counter(re.findall(r"\.(\w+)", repr(data)))


def _holds(edge: Edge, output: _Output) -> str:
    return _all(ALWAYS if output.is_sure else output.expression, edge.condition.about(output.expression))


def _any(conditions: Sequence[str]) -> str:
    return ALWAYS if ALWAYS in conditions else " or ".join(dict.fromkeys(conditions))


def _all(*conditions: str) -> str:
    needed = list(filter(None, conditions))
    return " and ".join(f"({each})" if " or " in each and len(needed) > 1 else each for each in needed)
