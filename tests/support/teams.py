"""Team files and scripted replies that several tests use."""

import json
import textwrap


def team(steps, name="trial"):
    head = f"""\
format: 1
name: {name}
roles:
  writer: {{instructions: You write., model: fast}}
  critic: {{instructions: You criticise., title: The critic}}
steps:
"""
    return head + textwrap.indent(textwrap.dedent(steps).strip("\n"), "  ") + "\n"


THREE_FILES = team("""
    - {id: one, role: writer, ask: "first: {{ goal }}", writes: one.txt}
    - {id: two, role: writer, ask: "second: {{ goal }}", writes: two.txt}
    - {id: three, role: writer, ask: "third: {{ goal }}", writes: three.txt}
""")

EIGHT_AT_ONCE = team("- id: all\n  parallel:\n" + "".join(
    f"    - {{id: part{n}, role: writer, ask: part {n}, max_tokens: 1000}}\n" for n in range(8)
))  # fmt: skip

GOAL = "Build me a tip calculator for the command line"
TIP_PROGRAM = """\
import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--bill", type=float, required=True)
print(f"Tip: {parser.parse_args().bill * 0.15:.2f}")
"""


def verdict(word, *reasons):
    return json.dumps({"verdict": word, "reasons": reasons})


def company_reply(request, program=TIP_PROGRAM):
    """A scripted software company, which answers by the shape that each step asks for."""
    schema = request.body.get("response_format", {}).get("json_schema", {}).get("schema")
    if schema is None:
        return f"```python\n{program}```"
    known = {
        "name": "Scripted tip calculator",
        "description": "The user gives a bill, and it prints the tip.",
        "method": "Multiply the bill by fifteen per cent.",
        "lines": 10,
        "tasks": ["Read the bill.", "Print the tip."],
        "files": [{"file": "rates.py", "job": "Holds the rate."}],
        "commands": ["python main.py --bill 100", "python main.py --help"],
        "verdict": "approve",
        "reasons": ["It does what was asked."],
    }
    return json.dumps({field: known[field] for field in schema["required"]})
