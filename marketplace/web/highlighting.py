from django.utils.safestring import SafeString, mark_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_by_name

# Lexers are regular expressions, and some are slow on long or odd input.
MAX_COLOURED_CHARS = 50_000
_LEXERS = {
    **dict.fromkeys(("py", "python"), "python"),
    **dict.fromkeys(("js", "mjs", "cjs", "javascript"), "javascript"),
    **dict.fromkeys(("ts", "typescript"), "typescript"),
    **dict.fromkeys(("sh", "bash", "shell"), "bash"),
    **dict.fromkeys(("yaml", "yml"), "yaml"),
    **{name: name for name in ("json", "css", "html", "toml", "sql")},
}


def highlighted(text: str, language: str) -> SafeString:
    """The text as HTML, in which no element spans two lines. `language` is a name or a file's suffix."""
    name = _LEXERS.get(language.lower()) if len(text) <= MAX_COLOURED_CHARS else None
    lexer = get_lexer_by_name(name, stripnl=False) if name else TextLexer(stripnl=False)
    return mark_safe(highlight(text, lexer, HtmlFormatter(nowrap=True)))  # Pygments escapes all of it
