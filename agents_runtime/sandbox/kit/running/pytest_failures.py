"""Says in a few lines why a Python test failed, and where."""

import traceback
from pathlib import Path

SKIPPED = "It was skipped by code outside the test's own file. Remove that skip."
MESSAGE_LINES = 6
LINE_CHARS = 200


def describe(error: BaseException, root: Path) -> str:
    if type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__cause__:
        error = error.__cause__
    if type(error).__name__ == "FixtureLookupError":
        return f"There is no fixture '{getattr(error, 'argname', '')}'. Remove that parameter from the test."
    said = f"{type(error).__name__}: {error}".replace(f"{root}/", "").removeprefix("AssertionError: ")
    if "\n" in (own := said.partition("\nassert ")[0]) and not said.startswith("assert "):
        said = own  # the test quotes something, such as a traceback, and pytest's account would push out its end
    lines = [line.strip()[:LINE_CHARS] for line in said.splitlines() if line.strip() and "Use -v" not in line]
    if len(lines) > MESSAGE_LINES:  # the end of a subprocess's traceback says more than its start
        lines[2 : 3 - MESSAGE_LINES] = ["..."]
    if isinstance(error, SystemExit):
        lines.append("The program exited. Keep its start under `if __name__ == '__main__':`, or run it by subprocess.")
    if "reading from stdin" in said:
        lines = ["The program waited for keyboard input, and there is none."]
    frames = [each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).is_relative_to(root)]
    places = [
        f"at {Path(frame.filename).relative_to(root)}:{frame.lineno}: {(frame.line or '')[:LINE_CHARS]}"
        for frame in frames[:1] + frames[1:][-1:]
    ]
    return "\n".join([*lines, *places])
