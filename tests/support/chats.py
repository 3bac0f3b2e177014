"""Team files and helpers for the tests of `chat`."""

import json
import textwrap

ROLES = """\
  planner: {instructions: You plan.}
  coder: {instructions: You code.}
  tester: {instructions: You test., title: Test Lead}
  chair: {instructions: You chair.}
"""


def chats(steps, roles=""):
    roles = textwrap.indent(textwrap.dedent(roles).strip("\n"), "  ")
    return f"format: 1\nname: trial\nroles:\n{ROLES}{roles}\nsteps:\n{textwrap.dedent(steps)}"


def chat(keys, roles=""):
    """One chat, called `talk`, about the goal."""
    keys = textwrap.indent(textwrap.dedent(keys).strip("\n"), "    ")
    return chats(f'- id: talk\n  chat:\n    topic: "{{{{ goal }}}}"\n{keys}\n', roles)


def asked(request):
    """The verb in the instructions of the role that is asked, such as `plan`."""
    return request.body["messages"][0]["content"].split()[1].rstrip(".")


def by_role(**replies):
    """A script that gives each role its replies in order, and the last one from then on."""
    left = {verb: [each] if isinstance(each, str) else list(each) for verb, each in replies.items()}
    return lambda request: left[asked(request)].pop(0) if left[asked(request)][1:] else left[asked(request)][0]


def told(model, verb):
    return [request for request in model.requests if asked(request) == verb]


def speakers(ended):
    return [turn["role"] for turn in ended.outputs["talk"]]


def marks(bench, name):
    return [event.data for event in bench.events("milestone") if event.name == name]


def ending(bench):
    (data,) = marks(bench, "conversation_ended")
    return data["reason"]


def block(code, label="python"):
    return f"```{label}\n{code}\n```\n"


def message(text):
    return json.dumps({"message": text})
