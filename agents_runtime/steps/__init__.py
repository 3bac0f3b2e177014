"""The kinds of step. Each is one module that holds its keys, its static checks and its behaviour.

Importing a module here registers its kind.
"""

from agents_runtime.steps import (  # noqa: F401
    act,
    ask,
    chat,
    command,
    find_skills,
    for_each,
    hire,
    make_skill,
    parallel,
    play,
    question,
    recall,
    remember,
    repeat,
    role_play,
    sequence,
    text,
    use,
    value,
)
