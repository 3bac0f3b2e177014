"""The tools that work in the sandbox or on the run's files."""

from agents_runtime.core.tools import Toolbox
from agents_runtime.tools import list_files, read_file, read_pdf, scripts, write_file

_ALWAYS = (read_file.TOOL, write_file.TOOL, list_files.TOOL, read_pdf.TOOL, scripts.PYTHON, scripts.SHELL)


def tools() -> Toolbox:
    return Toolbox({tool.name: tool for tool in _ALWAYS})
