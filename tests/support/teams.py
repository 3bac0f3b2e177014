"""Team files and scripted replies that several tests use."""

import json
import re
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

ASKS_A_COLOUR = team("""
    - {id: colour, role: writer, question: "Which colour?", kind: choose, options: [red, blue]}
    - {id: note, role: writer, ask: "Write in {{ colour }}: {{ goal }}", writes: note.txt}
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


def schema_of(request):
    return request.body.get("response_format", {}).get("json_schema", {}).get("schema")


COMPANY_FIELDS = {
    "clear": True,
    "kind": "Python command-line tool",
    "name": "Scripted tip calculator",
    "examples": [{"command": "python main.py --bill 100", "prints": "Tip: 15.00"}],
    "commands": ["python main.py --bill 100", "python main.py --help"],
    "goals": ["Scripted: do what was asked."],
    "stories": ["As a user, I get my result."],
    "competitors": [{"name": 'The "old" way', "weakness": "It is slow | dear.", "x": 3, "y": 8}],
    "requirements": [
        {"requirement": "It gives a result.", "priority": "must", "acceptance": "The result is right."},
        {"requirement": "It is pretty.", "priority": "could", "acceptance": "It has colours."},
    ],
    "approach": "Keep the rules apart from what the user sees.",
    "classes": [{"name": "Rules", "fields": ["size: int"], "methods": ["apply(state) -> dict"]}],
    "calls": [{"sender": "User", "receiver": "Rules", "message": "apply; then show"}],
    "functions": [{"name": "main", "job": "Does the work."}],
    "session": [{"command": "python main.py --bill 100", "typed": ""}],
    "actions": [{"do": "press", "target": "", "text": "ArrowLeft"}],
    "summary": "It worked.",
    "problems": [],
    "verdict": "approve",
    "reasons": ["It does what was asked."],
}


def company_reply(request, program=TIP_PROGRAM, **fields):
    """A scripted software company, which answers by the shape that each step asks for."""
    if (schema := schema_of(request)) is None:
        return f"```\n{program}```"
    known = COMPANY_FIELDS | fields
    return json.dumps({field: known[field] for field in schema["properties"] if field in known})


def file_asked_for(request):
    return re.findall(r"(?:Reply with all of|each function of|only what changes in) (\S+?),? ", request.text)[-1]


def company_delivering(files, *, needs=None, **fields):
    """A scripted company that plans and writes these files. The one that holds tests is QA's, under any name."""
    code = [path for path in files if "test" not in path]
    tasks = [{"file": path, "job": f"Be {path}.", "needs": (needs or {}).get(path, [])} for path in code]
    tests = next(text for path, text in files.items() if path not in code)

    def script(request):
        written = None if schema_of(request) else files.get(file_asked_for(request), tests)
        return company_reply(request, written, **{"files": tasks, "tasks": tasks, **fields})

    return script
