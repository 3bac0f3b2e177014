import json
from pathlib import Path

from timing import ROLES, TOPIC, measure

from agents_runtime import api


def converse(url: str, variant: str, turns: int, folder: Path) -> None:
    chat = {"members": list(ROLES), "topic": "{{ goal }}", "speaker": "round_robin", "max_turns": turns}
    team = {
        "format": 1,
        "name": "two-agents",
        "roles": {name: {"instructions": instructions} for name, instructions in ROLES.items()},
        "steps": [{"id": "talk", "chat": chat | ({"history": {"tokens": 100_000}} if variant == "full" else {})}],
    }
    model = api.Model("mock", url, price=(1, 2), context_tokens=128_000)
    result = api.run(api.team_from(json.dumps(team)), TOPIC, cap=1, model=model, out=folder)
    assert result.succeeded, result.detail


measure(converse, "")
