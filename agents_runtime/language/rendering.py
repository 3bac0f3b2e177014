"""Text templates: a small, bounded part of Jinja. Values are inserted once and never read as syntax."""

import functools
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic_core import core_schema

from agents_runtime.core.text import well_formed
from agents_runtime.language import effort
from agents_runtime.language.bounds import RenderError, bounded, metered, require_time, timed
from agents_runtime.language.filters import FILTERS, as_text

MAX_SOURCE_CHARS = 20_000
MAX_DEPTH = 20  # compiling takes time by the cube of it

# No call, arithmetic, concatenation, assignment or include: nothing that could build a large value cheaply.
_ALLOWED = (
    *(nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.Getattr, nodes.Getitem, nodes.Slice),
    *(nodes.If, nodes.For, nodes.Tuple, nodes.List, nodes.CondExpr, nodes.Compare, nodes.Operand),
    *(nodes.And, nodes.Or, nodes.Not, nodes.Neg, nodes.Filter, nodes.Test),
)
_LOOP_FIELDS = {"index", "index0", "first", "last", "length"}
_SYNTAX = re.compile(r"\{[{%#]")
_insert: ContextVar[Callable[[str], str]] = ContextVar("insert", default=str)


def _timed(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        require_time()
        return function(*arguments)

    return call


@jinja2.pass_context  # which also keeps Jinja from applying it to the template's own text
def _finalize(_: object, value: Any) -> str:
    require_time()
    return _insert.get()(str(value) if isinstance(value, jinja2.Undefined) else as_text(value))


class _Environment(ImmutableSandboxedEnvironment):
    """Looks up data only, so `plan.items` is the plan's items and never a method of Python's dict."""

    def getitem(self, obj: Any, argument: Any) -> Any:
        require_time()
        if isinstance(obj, LoopContext) and argument in _LOOP_FIELDS:
            return getattr(obj, argument)
        try:
            return obj[argument]
        except (LookupError, TypeError):
            return self.undefined(f"there is no {str(argument)[:80]!r} in the value before it")

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)


_ENVIRONMENT = _Environment(
    undefined=jinja2.StrictUndefined, finalize=_finalize, trim_blocks=True, lstrip_blocks=True, optimized=False
)
_ENVIRONMENT.globals = {}
_ENVIRONMENT.filters = {name: _timed(function) for name, function in FILTERS.items()} | {"_metered": metered}
_ENVIRONMENT.tests = {name: _ENVIRONMENT.tests[name] for name in ("defined", "undefined", "none", "string")}


class Template:
    """Text with `{{ values }}`, `{% if %}` and `{% for %}`."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_SOURCE_CHARS:
            raise ValueError(f"is longer than {MAX_SOURCE_CHARS:,} characters.")
        self.source = source
        if not effort.is_vetted():
            effort.spend(_symbols(self._jinja_source()), on=source)
            if fault := _inspect(self._jinja_source())[1]:
                raise ValueError(fault)

    @functools.cached_property
    def names(self) -> frozenset[str]:
        return _inspect(self._jinja_source())[0]

    def render(self, values: Mapping[str, Any]) -> str:
        return self._render(values, str)

    @functools.cached_property
    def _compiled(self) -> jinja2.Template:
        """On first use, since compiling takes far longer than checking."""
        with _rendering(str):
            return _compile(self._jinja_source())

    def _jinja_source(self) -> str:
        return self.source

    def _render(self, values: Mapping[str, Any], insert: Callable[[str], str]) -> str:
        names, compiled = self.names, self._compiled
        with _rendering(insert):
            used = {name: values[name] for name in names if name in values}
            return well_formed(bounded(compiled.generate(used))).strip()

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema(min_length=1))


class Expression(Template):
    """One value, written with or without the braces: `plan.files` or `{{ plan.files }}`."""

    def _jinja_source(self) -> str:
        bare = self.source.strip().removeprefix("{{").removesuffix("}}")
        return f"{{{{ ({bare})|tojson }}}}"

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        text = self._render(values, str)
        with _rendering(str):
            return json.loads(text)


@functools.lru_cache(maxsize=1024)  # a YAML alias can repeat one template thousands of times
def _symbols(source: str) -> int:
    count = 0
    with suppress(jinja2.TemplateSyntaxError):
        for _, kind, _ in _ENVIRONMENT.lex(source) if _SYNTAX.search(source) else ():
            count += kind != "whitespace"
    return count


@functools.lru_cache(maxsize=1024)
def _inspect(source: str) -> tuple[frozenset[str], str]:
    """The names that it uses, and its fault if it has one."""
    try:
        return frozenset(_free_names(_tree(source), frozenset()) if _SYNTAX.search(source) else ()), ""
    except jinja2.TemplateSyntaxError as error:
        remedy = "To keep braces as text, wrap them in {% raw %} and {% endraw %}."
        return frozenset(), f"is not a valid template ({error.message}). {remedy}"
    except (RecursionError, SyntaxError):
        return frozenset(), "is nested too deeply. Simplify it."
    except ValueError as error:
        return frozenset(), str(error)


@functools.lru_cache(maxsize=1024)
def _compile(source: str) -> jinja2.Template:
    return _ENVIRONMENT.from_string(_tree(source))


def _tree(source: str) -> nodes.Template:
    tree = _ENVIRONMENT.parse(source)
    if _depth(tree) > MAX_DEPTH:
        raise RecursionError
    _restrict(tree)
    return tree


def _free_names(node: nodes.Node, bound: frozenset[str]) -> set[str]:
    """Only `for` binds a name."""
    if isinstance(node, nodes.Name):
        return {node.name} - bound
    parts = [(child, bound) for child in node.iter_child_nodes()]
    if isinstance(node, nodes.For):
        targets = _free_names(node.target, frozenset())
        if "loop" in targets:
            raise ValueError("calls an item `loop`, which is the name of the loop itself. Choose another.")
        parts = [(child, bound) for child in (node.iter, *node.else_)]
        parts += [(child, bound | targets | {"loop"}) for child in node.body]
        parts += [(node.test, bound | targets)] if node.test else []
    return {name for child, known in parts for name in _free_names(child, known)}


def _depth(node: nodes.Node) -> int:
    return 1 + max(map(_depth, node.iter_child_nodes()), default=0)


def _restrict(tree: nodes.Template) -> None:
    for node in list(tree.find_all(nodes.Node)):
        if not isinstance(node, _ALLOWED):
            what = type(node).__name__.lower()
            raise ValueError(f"uses {what!r}, which templates do not allow. They have values, filters, if and for.")
        if isinstance(node, nodes.Filter) and node.name not in FILTERS:
            raise ValueError(f"uses the unknown filter {node.name!r}. Choose from: {', '.join(FILTERS)}.")
        if isinstance(node, nodes.Test) and node.name not in _ENVIRONMENT.tests:
            raise ValueError(f"uses the unknown test {node.name!r}. Choose from: {', '.join(_ENVIRONMENT.tests)}.")
        if isinstance(node, nodes.Const) and (node.value == math.inf or "\x00" in str(node.value)):
            raise ValueError("has a number that is too large, or a NUL character.")
        is_literal = isinstance(node, nodes.List | nodes.Tuple) and getattr(node, "ctx", "load") == "load"
        if is_literal and not all(isinstance(item, nodes.Const) for item in node.iter_child_nodes()):
            raise ValueError("has a list that holds more than plain text and numbers.")
        if isinstance(node, nodes.For):
            node.iter = nodes.Filter(node.iter, "_metered", [], [], None, None, lineno=node.lineno)
    tree.set_environment(_ENVIRONMENT)


@contextmanager
def _rendering(insert: Callable[[str], str]) -> Iterator[None]:
    inserter = _insert.set(insert)
    try:
        with timed():
            yield
    except (jinja2.TemplateError, TypeError, ValueError, LookupError, AttributeError, SyntaxError) as error:
        raise RenderError(str(error)) from error
    finally:
        _insert.reset(inserter)
