from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx2
import openai
from timing import ROLES, TOPIC, measure


def asker(url: str, variant: str) -> Callable[[Any], Any]:
    if variant == "openai":
        completions = openai.OpenAI(base_url=url, api_key="none").chat.completions
        return lambda messages: completions.create(model="mock", messages=messages).choices[0].message.content
    http = httpx2.Client(base_url=url)

    def ask(messages: Any) -> Any:
        answer = http.post("chat/completions", json={"model": "mock", "messages": messages})
        return answer.json()["choices"][0]["message"]["content"]

    return ask


def converse(url: str, variant: str, turns: int, folder: Path) -> None:
    ask = asker(url, variant)
    views = [[{"role": "system", "content": each}, {"role": "user", "content": TOPIC}] for each in ROLES.values()]
    for turn in range(turns):
        speaker, listener = views[turn % 2], views[1 - turn % 2]
        speaker.append({"role": "assistant", "content": (text := ask(speaker))})
        listener.append({"role": "user", "content": text})


measure(converse, "")
