"""The tools that work in the sandbox or on the run's files."""

from agents_runtime.core.tools import Toolbox
from agents_runtime.sandbox import chromium
from agents_runtime.tools import browser, list_files, read_file, read_pdf, scripts, sql, write_file

_ALWAYS = (read_file.TOOL, write_file.TOOL, list_files.TOOL, read_pdf.TOOL, scripts.PYTHON, scripts.SHELL, sql.TOOL)
NAMES = frozenset(tool.name for tool in _ALWAYS)  # those that need no grant
RUN_CODE = frozenset(tool.name for tool in (scripts.PYTHON, scripts.SHELL, sql.TOOL, browser.TOOL))


def tools() -> Toolbox:
    ready = {tool.name: tool for tool in _ALWAYS}
    if chromium.program() is None:
        return Toolbox(ready, {browser.TOOL.name: f"This machine has no Chromium. {chromium.REMEDY}"})
    return Toolbox({**ready, browser.TOOL.name: browser.TOOL})
