"""Skills as their owner reads them."""

import json
from collections.abc import Mapping
from typing import Any

from agents_runtime.core.skills import Skill
from agents_runtime.core.text import printable


def in_brief(skill: Skill) -> str:
    return f"{skill.signature}  v{skill.version}  {skill.description}"


def in_full(skill: Skill) -> str:
    tests = "\n".join(map(of_test, skill.tests))
    return f"{in_brief(skill)}\nSHA-256: {skill.code_hash}\n{of_reach(skill)}\n\n{skill.code}\nTests:\n{tests}"


def of_reach(skill: Skill) -> str:
    if not skill.hosts:
        return "Reaches no host."
    return f"Approved to {'read from and send to' if skill.sends else 'read from'} {', '.join(skill.hosts)}."


def of_test(test: Mapping[str, Any]) -> str:
    def shown(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    outcome = f"gives {shown(test['expect'])}" if "expect" in test else "raises no error"
    responses = "".join(f"\n  with {each['url']} answering {each['body']}" for each in test.get("responses", ()))
    return printable((test["code"].strip() if "code" in test else f"{shown(test['given'])} {outcome}") + responses)
