"""Skills, and scripted replies for the two teams that make tools and teams."""

import json

from agents_runtime.core.skills import Parameter, Skill
from tests.support.teams import team

DOUBLE = "def double(n):\n    return n * 2\n"
DOUBLING = [{"given": n, "expect": 2 * n} for n in (1, 2, 3)]

VOWELS = 'def count_vowels(word):\n    return sum(letter in "aeiou" for letter in word)\n'
FIRST_REQUEST = 'Count the vowels in "encyclopedia".\nbanana -> 3\nsky -> 0\nqueue -> 4'
SECOND_REQUEST = 'Count the vowels in "rhinoceros".'


def skill(name="double", code=DOUBLE, tests=DOUBLING, **more):
    parameters = (Parameter(name="n", type="integer"),)
    return Skill(name=name, description="Doubles a number.", parameters=parameters, code=code, tests=tests, **more)


def with_skills(steps):
    return team(steps) + "tools: [skills]\n"


def maker(then="", **changes):
    """A team that offers one skill. A rule stands in for its model, so that numbers stay numbers."""
    offer = {"name": "double", "parameters": [{"name": "n", "type": "integer"}], "code": DOUBLE, "tests": DOUBLING}
    offer |= {"hosts": [], "sends": False, "asks": False, **changes}
    return f"""
format: 1
name: maker
tools: [skills]
facts: {{offered: {json.dumps(json.dumps(offer))}}}
roles: {{clerk: {{replies: [{{say: "{{{{ offered }}}}"}}]}}}}
steps:
  - {{id: offer, role: clerk, ask: Offer it., returns: {{type: object}}}}
  - id: made
    make_skill:
      name: "{{{{ offer.name }}}}"
      description: Doubles a number.
      parameters: offer.parameters
      code: "{{{{ offer.code }}}}"
      tests: offer.tests
      hosts: offer.hosts
      sends: offer.sends
      needs_approval: offer.asks
  {then}
"""


def factory_script(*codes, value=None, **spec):
    """The programmer gives the codes in turn."""
    remaining = iter(codes)
    spec = {"name": "count_vowels", "description": "Counts the vowels in a word.", **spec}

    def reply(request):
        if "Specify a Python function" in request.last:
            return json.dumps({"parameters": [{"name": "word", "type": "string"}], **spec})
        if "Give the name of the tool" in request.last:
            return json.dumps({"name": spec["name"]})
        if "Copy each example" in request.last:
            return json.dumps({"examples": [{"given": "invented", "expect": str(n)} for n in (71, 72, 73)]})
        if "Copy the value" in request.last:
            return json.dumps({"value": value or request.last.split('"')[1]})
        if "Write 3 to 5 tests" in request.last:
            return json.dumps({"tests": [{"code": f"assert count_vowels('{'a' * n}b') == {n}"} for n in range(3)]})
        return f"Here it is:\n```python\n{next(remaining)}```\nIt counts them."

    return reply


def workshop_script(request, title="Slogan Studio!", **last_member):
    members = [{"title": "Namer", "job": "Name it: {{ not a template }}"}, {"title": "Writer", "job": 'A "slogan"'}]
    members[-1] |= last_member
    for words, reply in {
        "Define it.": {"title": title, "summary": "Names a product.", "request": "A kettle that sings"},
        "in the order that they work": {"members": members},
        "Write instructions for": {"instructions": "You are brief.\nUse {% no %} markup: ever."},
        "It was asked:": {"finding": "It gave a slogan.", "is_good": True},
        "what its owner should put": {"advice": "Describe your product."},
        "Approve the work above": {"verdict": "approve", "reasons": []},
    }.items():
        if words in request.last:
            return json.dumps(reply)
    text = "Kettlewren: boil in tune" if "Work so far" in request.last else "Kettlewren"
    return json.dumps({"text": text}) if "only JSON" in request.last else text
