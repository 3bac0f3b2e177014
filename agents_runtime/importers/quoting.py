"""Keeps a source's text from being read as a template."""

import functools
import json
import re

# A brace at the end would join the braces of a value that follows it.
_SYNTAX = re.compile(r"\{+[%#]|\{\{+|\{\Z")


@functools.lru_cache(maxsize=64)  # an alias or a variable can repeat one text many times
def literal(text: str) -> str:
    """A template that gives this text."""
    return _SYNTAX.sub(lambda found: shown(f'"{found[0]}"'), text)


def quoted(text: str) -> str:
    """An expression that gives this text."""
    return json.dumps(text, ensure_ascii=False)


def shown(expression: str) -> str:
    return f"{{{{ {expression} }}}}"


def shown_if(condition: str, template: str) -> str:
    """A paragraph that is there only when the condition, if there is one, holds."""
    return f"{{% if {condition} %}}\n{template}\n{{% endif %}}" if condition else template


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
