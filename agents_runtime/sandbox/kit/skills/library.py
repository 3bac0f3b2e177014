"""Turns stored skills into functions. Each can use the others, with `from skills import NAME`."""

import functools
import inspect
import sys
import traceback
import types
from collections.abc import Callable, Collection, Mapping
from typing import Any

from . import web

Skill = Mapping[str, Any]
Function = Callable[..., Any]


def spelling_of(name: str, defined: Collection[str]) -> str:
    """The registry has `count_vowels` even where the code says `countVowels`."""
    alike = [each for each in defined if each.replace("_", "").lower() == name.replace("_", "")]
    return name if name in alike or not alike else alike[0]


def load(name: str, skills: Mapping[str, Skill]) -> Function:
    """Afresh each time, so that no test passes on what an earlier one left behind."""
    begun: set[str] = set()

    @functools.cache
    def function(wanted: str) -> Function:
        if wanted not in skills:
            raise AttributeError(f"There is no skill {wanted}.")
        if wanted in begun:
            raise ImportError(f"The skills import each other in a circle, through {wanted}.")
        begun.add(wanted)
        module = sys.modules[f"skill_{wanted}"] = types.ModuleType(f"skill_{wanted}")
        exec(compile(skills[wanted]["code"], f"<{wanted}>", "exec"), vars(module))
        return _by_registered_names(vars(module)[spelling_of(wanted, vars(module))])

    package = types.ModuleType("skills")
    vars(package)["__getattr__"] = function
    sys.modules.update(skills=package, web=web)
    return function(name)


def _by_registered_names(function: Function) -> Function:
    accepted = inspect.signature(function).parameters
    return lambda *given, **named: function(*given, **{spelling_of(key, accepted): named[key] for key in named})


def explain(error: BaseException, skills: Mapping[str, Skill]) -> str:
    """The error, with the last line of a skill that it passed through."""
    said = f"{type(error).__name__}: {str(error)[:300]}".removesuffix(": ")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if (skill := skills.get(frame.filename.strip("<>"))) and frame.lineno:
            line = "".join(skill["code"].split("\n")[frame.lineno - 1 : frame.lineno]).strip()
            return f"{said}, at line {frame.lineno} of {skill['name']}: {line}"
    return said
