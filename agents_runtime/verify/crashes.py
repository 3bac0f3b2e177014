"""Tells a program that is broken from one that only wants its arguments or its input."""

import re
from typing import Literal

from agents_runtime.core.sandbox import CommandResult

Start = Literal["started", "crashed", "needs_more"]

_TRACE = re.compile(r'^Traceback \(most recent|^  File "|^Node\.js v\d', re.M)
_ERROR = re.compile(r"^[\w.]*(Error|Exception|error)\b.*", re.M)
_TAKES_INPUT = re.compile(
    rb"argv|argparse|stdin|\binput\(|getpass|readline|readFileSync\(0|environ|getenv|process\.env|click|typer"
)
_WANTS_A_FILE = re.compile(r"EOFError|FileNotFoundError|ENOENT")
_WANTS_A_MACHINE = re.compile(
    r"\$DISPLAY|video (device|system)|curses\.error|termios\.error|Inappropriate ioctl|setRawMode"
    r"|name resolution|Network is unreachable|gaierror|EAI_AGAIN|ENOTFOUND|ENETUNREACH|fetch failed"
    r"|\b(document|window) is not defined|libtk|libX11"
)
# No arguments or input could have prevented these.
_BROKEN = re.compile(
    r"(Name|Import|ModuleNotFound|Indentation|Tab|Recursion|NotImplemented|Reference|argparse\.Argument)Error"
    r"|SyntaxError(?!.*(JSON|BigInt))|Cannot find (module|package)|AttributeError: (?!'NoneType')"
    r"|(positional|keyword) argument|is not (callable|a function|a constructor)"
)


def classify(result: CommandResult, code: bytes) -> Start:
    """`result` is of a start with no arguments and no input, and `code` is all of the program's."""
    if result.passed or result.exceeded in ("time", "output"):  # it waits, or asks again and again
        return "started"
    said = result.stderr.decode(errors="replace")
    if result.exceeded or 128 < result.exit_status < 160:
        return "crashed"
    if not _TRACE.search(said):  # it ended of its own accord, as it would after printing its usage
        return "started" if said.strip() or result.stdout.strip() or _TAKES_INPUT.search(code) else "crashed"
    error = error_in(said)
    if _WANTS_A_MACHINE.search(error):
        return "needs_more"
    wants_input = _WANTS_A_FILE.search(error) or _TAKES_INPUT.search(code)
    return "started" if wants_input and not _BROKEN.search(error) else "crashed"


def error_in(output: str) -> str:
    errors = [each[0] for each in _ERROR.finditer(output)]
    return (errors[0 if "\nNode.js v" in output else -1] if errors else output.strip().rpartition("\n")[2])[:500]
