import logging
from pathlib import Path

from crewai import LLM, Agent, Crew, Task
from timing import ROLES, TOPIC, measure


def converse(url: str, variant: str, turns: int, folder: Path) -> None:
    """A crew has no chat. A turn is a task, which is given the results of all those before it."""
    model = LLM(model="mock", provider="openai", base_url=url, api_key="none")
    agents = [Agent(role=name, goal=TOPIC, backstory=instructions, llm=model) for name, instructions in ROLES.items()]
    tasks = [Task(description=TOPIC, expected_output="Your view.", agent=agents[turn % 2]) for turn in range(turns)]
    Crew(agents=agents, tasks=tasks).kickoff()


logging.disable(logging.WARNING)  # it would warn at each call that it does not know the mock
measure(converse, "crewai")
