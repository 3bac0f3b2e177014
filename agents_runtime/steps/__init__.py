"""The kinds of step. Each is one module that holds its keys, its static checks and its behaviour.

Importing a module here registers its kind.
"""

from agents_runtime.steps import ask, chat, command, for_each, parallel, question, repeat, sequence, text, value

__all__ = ["ask", "chat", "command", "for_each", "parallel", "question", "repeat", "sequence", "text", "value"]
