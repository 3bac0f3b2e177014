"""A scripted model on loopback that speaks both wire formats, so tests go through the real SDKs."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

LONGEST_PAUSE_S = 120


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]
    body: dict[str, Any]

    @property
    def text(self) -> str:
        """Everything that the model was told."""
        return "\n".join([self.body.get("system", ""), *(message["content"] for message in self.body["messages"])])

    @property
    def last(self) -> str:
        return str(self.body["messages"][-1]["content"])


@dataclass(frozen=True)
class Answer:
    text: str = ""
    truncated: bool = False
    usage: tuple[int, int] | None = (100, 50)  # tokens in and out
    pause: threading.Event | None = None  # half of the text is sent, and the rest once this is set
    cut: bool = False  # the stream closes cleanly with no finish marker
    events: Sequence[Mapping[str, Any]] | None = None  # sent as they are, instead of all the above
    status: int = 200
    error: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)


Script = Callable[[Request], Answer | str]


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.script: Script
        self.replies()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def replies(self, *answers: Answer | str) -> None:
        """Gives these in order. A call beyond them is refused, so that it cannot pass unnoticed."""
        remaining = iter(answers)
        self.script = lambda _: next(remaining, Answer(status=400, error={"message": "The script has no reply left."}))

    def close(self) -> None:
        self.shutdown()
        self.socket.close()


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        scripted = self.server.script(request)
        with suppress(ConnectionError):  # the client may have been stopped
            self._send(Answer(scripted) if isinstance(scripted, str) else scripted)

    def _send(self, answer: Answer) -> None:
        self.send_response(answer.status)
        kind = "text/event-stream" if answer.status == 200 else "application/json"
        for name, value in {"Content-Type": kind, **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if answer.status != 200:
            self.wfile.write(json.dumps({"error": answer.error}).encode())
            return
        wire = _anthropic if self.path.endswith("/messages") else _openai
        for event in wire(answer) if answer.events is None else answer.events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *arguments: Any) -> None:
        return


def _halves(answer: Answer) -> Iterator[str]:
    middle = len(answer.text) // 2
    yield answer.text[:middle]
    if answer.pause:
        answer.pause.wait(LONGEST_PAUSE_S)
    yield answer.text[middle:]


def _openai(answer: Answer) -> Iterator[dict[str, Any]]:
    for half in _halves(answer):
        yield {"choices": [{"index": 0, "delta": {"content": half}}]}
    if not answer.cut:
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "length" if answer.truncated else "stop"}]}
        if answer.usage:
            yield {"choices": [], "usage": {"prompt_tokens": answer.usage[0], "completion_tokens": answer.usage[1]}}


def _anthropic(answer: Answer) -> Iterator[dict[str, Any]]:
    tokens_in, tokens_out = answer.usage or (0, 0)
    yield {"type": "message_start", "message": {"usage": {"input_tokens": tokens_in, "output_tokens": 1}}}
    for half in _halves(answer):
        yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": half}}
    if not answer.cut:
        reason = "max_tokens" if answer.truncated else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": tokens_out}}
        yield {"type": "message_stop"}
