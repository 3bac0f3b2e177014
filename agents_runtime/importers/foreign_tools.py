"""The tools of ours that do the job of other frameworks' built-in ones."""

from collections.abc import Iterable

from agents_runtime.importers.blueprint import Notes
from agents_runtime.importers.values import Value

_THEIRS = {
    "web_search": "SerperDevTool BraveSearchTool TavilySearchTool EXASearchTool google_search bing_search "
    "web_search web:All",
    "fetch": "ScrapeWebsiteTool FirecrawlScrapeWebsiteTool fetch_webpage read_webpage_content get_webpage_content "
    "web:All",
    "read_file": "FileReadTool load_file read_file_segment read_text_file_snippet file:All",
    "write_file": "FileWriterTool save_file apply_text_edits file:All",
    "list_files": "DirectoryReadTool describe_available_files list_directory file:All",
    "python": "CodeInterpreterTool PythonCodeExecutionTool calculator execute_code code_executor:All uv_run "
    "uv_related:All",
}


def counterparts(names: Iterable[Value], notes: Notes) -> list[str]:
    ours: list[str] = []
    for name in names:
        label = "" if name.is_mapping else name.label
        found = [tool for tool, theirs in _THEIRS.items() if label in theirs.split()]
        if not found:
            notes.left_out(f"the tool {label or f'at {name.place}'}")
        ours += found
    return list(dict.fromkeys(ours))
