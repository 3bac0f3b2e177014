"""A small team that uses most of the format, and the scripted replies that take it through a run."""

import json

from tests.support.teams import verdict

STUDIO = """
format: 1
name: studio
title: Scripted studio
roles:
  planner: {title: Planner, instructions: You plan.}
  coder: {title: Coder, instructions: You code.}
  critic: {title: Critic, instructions: You criticise.}
steps:
  - id: planning
    title: Plan
    steps:
      - {id: tone, title: Ask, role: planner, question: "<b>Which tone?</b>"}
      - {id: plan, title: Think, role: planner, ask: "plan: {{ goal }}"}
      - {id: names, value: "['a.py', 'lib/b.py', 'lib/c.py']", plans: names}
      - {id: design, title: Write the design, text: "{{ plan }}", writes: docs/design.md}
      - {id: research, title: Research, when: "false", role: planner, ask: never}
    review: {by: critic}
  - id: code
    title: Write the code
    for_each: names
    at_once: 8
    steps:
      - id: module
        title: Write {{ item }}
        role: coder
        ask: "module: {{ item }}"
        writes: "{{ item }}"
        check: {run: "python {{ item }}"}
  - id: extras
    title: Extras
    parallel:
      - {id: readme, title: Explain, role: planner, ask: readme, writes: README.md}
      - {id: script, title: Launcher, text: "#!/bin/sh", writes: run.sh}
  - {id: polish, title: Polish, when: "false", role: coder, ask: never}
"""

DESIGN = """\
# Scripted design

| Part | Job |
|---|---|
| [a.py](../a.py) | Greets |

```mermaid
flowchart LR
  a --> b
```
"""
BROKEN = "def greet():\n    return 'hello'\n\n\nprint(gret())\n"
MENDED = BROKEN.replace("gret", "greet")


def studio_reply(request):
    """The first a.py fails its check."""
    if "Approve the work" in request.last:
        return verdict("approve", "The design is clear.")
    if "plan:" in request.text:
        return DESIGN
    if "module: a.py" in request.text:
        return f"```python\n{MENDED if 'NameError' in request.text else BROKEN}```"
    return f"```python\nprint({json.dumps(request.last[:16])})\n```" if "module:" in request.text else "# Read me"
