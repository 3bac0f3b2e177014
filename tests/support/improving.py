"""A suite of sums, and a scripted model that gets them right only when it is told the trick."""

import json
import re

TRICK = "Carry the one before you answer."
TEAM = """\
format: 1
name: adder  # of numbers
roles: {adder: {instructions: You add.}}

steps:
  # The only step.
  - id: sum
    role: adder
    ask: |
      {{ goal }}
"""


def hidden(number):
    return f"7319{number:02}"


def suite_text(count=10):
    cases = [{"id": f"s{n}", "goal": f"Do sum #{n}.", "answer": {"expect": hidden(n)}} for n in range(count)]
    return json.dumps({"name": "sums", "case_cap": "0.01", "cases": cases})


def coached(helps=lambda number: True):
    """The coach adds the trick when it can, and otherwise takes the first thing on its menu."""

    def script(request):
        if "Which one change" in request.last:
            menu = re.findall(r"^- (\w+): ", request.last, re.MULTILINE)
            return json.dumps({"change": "add_instruction_to_sum" if "add_instruction_to_sum" in menu else menu[0]})
        if "A team failed" in request.last:
            return json.dumps({"instruction": TRICK})
        if "Approve the work" in request.last:
            return json.dumps({"verdict": "approve", "reasons": []})
        number = int(re.search(r"#(\d+)", request.text)[1])
        return hidden(number) if TRICK in request.last and helps(number) else "0"

    return script
