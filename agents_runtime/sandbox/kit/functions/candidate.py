"""The process in which the solution lives. It reads requests as lines of JSON, and answers each with one.

{"given", "solution", "name"} -> {"value": whether it is defined}      {"args", "kwargs"} -> {"value"} or {"raised"}
"""

import json
import os
import sys
import types
from collections.abc import Callable
from typing import Any

from . import values


def main() -> None:
    requests, replies = os.fdopen(int(sys.argv[1])), os.fdopen(int(sys.argv[2]), "w")
    module = sys.modules["solution"] = types.ModuleType("solution")
    sys.argv = ["main.py"]
    sys.path.append(os.getcwd())  # noqa: PTH109

    def answer(work: Callable[[Any], Any], request: Any) -> None:
        try:
            reply = {"value": values.encode(work(request))}
        except Exception as error:
            reply = {"raised": [kind.__name__ for kind in type(error).__mro__]}
        print(json.dumps(reply), file=replies, flush=True)

    def load(request: Any) -> bool:
        exec(request["given"], vars(module))
        vars(module).pop(request["name"], None)
        exec(request["solution"], vars(module))
        return callable(vars(module).get(request["name"]))

    def call(request: Any) -> Any:
        return vars(module)[opening["name"]](*values.decode(request["args"]), **values.decode(request["kwargs"]))

    answer(load, opening := json.loads(requests.readline()))
    for line in requests:
        answer(call, json.loads(line))
