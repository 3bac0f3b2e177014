from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from langchain_core.messages import SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from timing import ROLES, TOPIC, measure


def converse(url: str, variant: str, turns: int, folder: Path) -> None:
    model, graph = ChatOpenAI(model="mock", base_url=url, api_key="none"), StateGraph(MessagesState)

    def speaker(instructions: str) -> Callable[[MessagesState], Any]:
        return lambda state: {"messages": [model.invoke([SystemMessage(instructions), *state["messages"]])]}

    def unless_over(other: str) -> Callable[[MessagesState], str]:
        return lambda state: END if len(state["messages"]) > turns else other

    for name, other in zip(ROLES, reversed(ROLES), strict=True):
        graph.add_node(name, speaker(ROLES[name]))
        graph.add_conditional_edges(name, unless_over(other))
    graph.add_edge(START, next(iter(ROLES)))
    with SqliteSaver.from_conn_string(str(folder / "checkpoints.db")) if variant else nullcontext() as saver:
        settings = {"recursion_limit": turns + 10, "configurable": {"thread_id": "1"}}
        graph.compile(checkpointer=saver).invoke({"messages": [("user", TOPIC)]}, settings)


measure(converse, "langgraph")
