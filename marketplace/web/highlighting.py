from django.utils.safestring import SafeString, mark_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from agents_runtime.core.text import clip, printable

MAX_SHOWN_CHARS = 300_000
# Lexers are regular expressions, and some are slow on long or odd input.
MAX_COLOURED_CHARS = 50_000
COLOURED_SUFFIXES = (".py", ".js", ".ts", ".json", ".css", ".html", ".sh", ".toml", ".yaml")


def highlighted(path: str, content: bytes) -> SafeString:
    """The file as HTML. Pygments escapes all of its text."""
    text = clip(printable(content.decode(errors="replace")), MAX_SHOWN_CHARS)
    is_coloured = path.endswith(COLOURED_SUFFIXES) and len(text) <= MAX_COLOURED_CHARS
    lexer = (is_coloured and find_lexer_class_for_filename(path)) or TextLexer
    return mark_safe(highlight(text, lexer(stripnl=False), HtmlFormatter(nowrap=True)))
