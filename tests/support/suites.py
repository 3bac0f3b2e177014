"""Small suites in each format, and a scripted model that solves some of their cases."""

import json
import re

CANARY = "731947"  # only in hidden tests
TEAM = """
format: 1
name: coder
roles: {coder: {instructions: You write functions.}}
steps:
  - {id: code, role: coder, ask: "{{ goal }}", writes: main.py}
"""


def problem(factor):
    """In HumanEval's format."""
    name = f"times_{factor}"
    return {
        "task_id": f"Own/{factor}",
        "prompt": f'def {name}(n):\n    """Multiplies.\n    >>> {name}(1)\n    {factor}\n    """\n',
        "entry_point": name,
        "canonical_solution": f"    return {factor} * n\n",
        "test": f"def check(candidate):\n    assert candidate({CANARY}) == {factor} * {CANARY}\n",
    }


def as_human_eval(factors=(2, 3, 4)):
    return "".join(json.dumps(problem(factor)) + "\n" for factor in factors).encode()


def solution(factor, *, is_right=True):
    return f"```python\ndef times_{factor}(n):\n    return {factor if is_right else 0} * n\n```"


def solving(*factors):
    """A script that gets these right, and the others wrong."""

    def script(request):
        factor = int(re.search(r"times_(\d+)", request.text)[1])
        return solution(factor, is_right=factor in factors)

    return script
