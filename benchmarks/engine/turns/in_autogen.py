import asyncio
from pathlib import Path

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient
from timing import ROLES, TOPIC, measure

_ABILITIES = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), False)


async def talk(url: str, turns: int) -> None:
    about = _ABILITIES | {"family": "unknown"}
    model = OpenAIChatCompletionClient(model="mock", base_url=url, api_key="none", model_info=about)
    agents = [AssistantAgent(name, model, system_message=instructions) for name, instructions in ROLES.items()]
    await RoundRobinGroupChat(agents, max_turns=turns).run(task=TOPIC)
    await model.close()


def converse(url: str, variant: str, turns: int, folder: Path) -> None:
    asyncio.run(talk(url, turns))


measure(converse, "autogen-agentchat")
