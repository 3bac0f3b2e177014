"""What a tab's events say: its errors, its dialogs, and whether it is still loading."""

from urllib.parse import urlsplit

from . import Stuck, shorten
from .devtools import DevTools, Json

MAX_NOTES = 5
MAX_NOTE_CHARS = 300


class Observer:
    def __init__(self, tab: DevTools, origin: str, frame: str) -> None:
        self.errors: list[str] = []
        self.dialogs: list[str] = []
        self.loading = False
        self.requests: set[str] = set()  # under way
        self.paused_at = ""
        self.address = ""
        self.status = 0  # none, while the browser shows an error page of its own
        self._arriving_status = 0
        self._tab = tab
        self._origin = origin
        self._frame = frame
        self._icons: set[str] = set()
        self._scripts: dict[str, str] = {}
        tab.listeners.append(self._on_event)

    def _on_event(self, method: str, event: Json) -> None:
        match method:
            case "Runtime.exceptionThrown":
                details = event["exceptionDetails"]
                thrown = _described(details.get("exception", {})).partition("\n    at ")[0]
                place = self._place(details.get("url") or self._scripts.get(details.get("scriptId"), ""), details)
                self._note(self.errors, f"Uncaught {thrown}" if thrown else details["text"], place)
            case "Runtime.consoleAPICalled" if event["type"] in ("error", "assert"):
                frame: Json = next(iter(event.get("stackTrace", {}).get("callFrames", [])), {})
                said = " ".join(_described(argument).partition("\n    at ")[0] for argument in event["args"])
                self._note(self.errors, f"console.{event['type']}: {said}", self._place(frame.get("url", ""), frame))
            case "Log.entryAdded" if event["entry"]["level"] == "error":
                self._logged(event["entry"])
            case "Page.javascriptDialogOpening":
                self._note(self.dialogs, event["message"])
                self._tab.send("Page.handleJavaScriptDialog", accept=True, promptText=event.get("defaultPrompt", ""))
            case "Page.frameStartedLoading" | "Page.frameStoppedLoading" if event["frameId"] == self._frame:
                self.loading = method == "Page.frameStartedLoading"
            case "Page.frameNavigated" if event["frame"]["id"] == self._frame:
                self.requests.clear()
                self.address = event["frame"].get("unreachableUrl") or event["frame"]["url"]
                self.status = 0 if "unreachableUrl" in event["frame"] else self._arriving_status
            case "Page.navigatedWithinDocument" if event["frameId"] == self._frame:
                self.address = event["url"]
            case "Network.responseReceived" if event["type"] == "Document" and event.get("frameId") == self._frame:
                self._arriving_status = event["response"]["status"]  # it may yet turn out to be a download
            case "Network.requestWillBeSent" if event.get("type") in ("XHR", "Fetch"):
                self.requests.add(event["requestId"])
            case "Network.requestWillBeSent" if event.get("type") == "Other" and event["initiator"]["type"] == "other":
                self._icons.add(event["requestId"])
            case "Network.loadingFinished" | "Network.loadingFailed":
                self.requests.discard(event["requestId"])
            case "Debugger.scriptParsed" if event["url"]:
                self._scripts[event["scriptId"]] = event["url"]
            case "Debugger.paused":
                location: Json = next((frame["location"] for frame in event["callFrames"]), {})
                self.paused_at = self._place(self._scripts.get(location.get("scriptId", ""), ""), location)
                self._tab.send("Debugger.resume")
            case "Inspector.targetCrashed":
                raise Stuck("The page crashed, probably because it used too much memory.")

    def _logged(self, entry: Json) -> None:
        url = entry.get("url", "")
        if entry["source"] != "network":
            self._note(self.errors, entry["text"], self._place(url, entry))
        elif entry.get("networkRequestId") not in self._icons and urlsplit(url).path != "/favicon.ico":
            cause = entry["text"].removeprefix("Failed to load resource: ")
            if not url.startswith(f"{self._origin}/"):
                cause = "there is no network here, so use the project's own files and relative addresses"
            self._note(self.errors, f"Could not load {shorten(url, 150)}: {cause}")

    def _place(self, url: str, position: Json) -> str:
        if not url or "lineNumber" not in position:
            return ""
        return f" ({shorten(urlsplit(url).path.lstrip('/'), 100) or 'index.html'} line {position['lineNumber'] + 1})"

    def _note(self, notes: list[str], text: str, place: str = "") -> None:
        note = shorten(" ".join(text.replace(self._origin, "").split()), MAX_NOTE_CHARS) + place
        if note not in notes and len(notes) < MAX_NOTES:
            notes.append(note)


def _described(value: Json) -> str:
    return str(value.get("description", value.get("value", "")))
