"""A model for benchmarks, in a process of its own, that costs as little as it can. It serves Chat Completions.

python -m benchmarks.mock_model [--seconds S] [--faults SHARE] [--seed N]

It prints its port. `GET /counts` says what it has done.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

REPLY_CHARS = 400
PIECES_A_SECOND = 10
USAGE = {"prompt_tokens": 100, "completion_tokens": 100, "total_tokens": 200}
FAULTS = ("429", "500", "cut", "silence")
LONGEST_SILENCE_S = 120
_HEAD = {"id": "mock", "created": 0, "model": "mock"}
_WORDS = ["plan", "test", "write", "check", "small", "clear", "first", "then", "we", "should", "the", "program"]


class Mock:
    def __init__(self, seconds: float, faults: float, seed: int) -> None:
        self._seconds, self._faults, self._random = seconds, faults, random.Random(seed)
        self._counts = Counter[str]()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError, TimeoutError):
            while not writer.is_closing():
                head = await reader.readuntil(b"\r\n\r\n")
                if length := re.search(rb"content-length: (\d+)", head, re.IGNORECASE):
                    await self._answer(await reader.readexactly(int(length[1])), reader, writer)
                else:
                    writer.write(_whole(200, self._counts))
        writer.close()

    async def _answer(self, body: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        fault = self._random.choice(FAULTS) if self._random.random() < self._faults else ""
        self._counts.update({"requests": 1, "request_bytes": len(body), fault or "sound": 1})
        text = " ".join(self._random.choices(_WORDS, k=REPLY_CHARS // 3))[: REPLY_CHARS - 1] + "."
        if fault.isdigit():
            writer.write(_whole(int(fault), {"error": {"message": "Try again."}}))
        elif fault == "silence":
            await asyncio.wait_for(reader.read(), LONGEST_SILENCE_S)
        elif re.search(rb'"stream": ?true', body):
            self._counts["open"] += 1
            self._counts["most_open"] = max(self._counts["most_open"], self._counts["open"])
            try:
                await self._stream(text, writer, is_cut=fault == "cut")
            finally:
                self._counts["open"] -= 1
        else:
            choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            writer.write(_whole(200, _HEAD | {"object": "chat.completion", "choices": [choice], "usage": USAGE}))

    async def _stream(self, text: str, writer: asyncio.StreamWriter, *, is_cut: bool) -> None:
        out = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
        pieces = max(1, round(self._seconds * PIECES_A_SECOND))
        for number in range(pieces):
            piece = text[len(text) * number // pieces : len(text) * (number + 1) // pieces]
            out += _event({"choices": [{"index": 0, "delta": {"content": piece}}]})
            if self._seconds:
                writer.write(out)
                out = b""
                await asyncio.sleep(self._seconds / pieces)
            if is_cut or writer.is_closing():
                writer.close()
                return
        out += _event({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
        writer.write(out + _event({"choices": [], "usage": USAGE}) + _chunk(b"data: [DONE]\n\n") + _chunk(b""))


def _event(fields: dict[str, object]) -> bytes:
    return _chunk(f"data: {json.dumps(_HEAD | {'object': 'chat.completion.chunk'} | fields)}\n\n".encode())


def _chunk(content: bytes) -> bytes:
    return b"%x\r\n%s\r\n" % (len(content), content)


def _whole(status: int, content: object) -> bytes:
    body = json.dumps(content).encode()
    return b"HTTP/1.1 %d Mock\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (
        status,
        len(body),
        body,
    )


@contextmanager
def running(*, seconds: float = 0, faults: float = 0, seed: int = 0) -> Iterator[str]:
    """Yields its base URL."""
    argv = [sys.executable, Path(__file__), f"--seconds={seconds}", f"--faults={faults}", f"--seed={seed}"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/v1"
        finally:
            process.kill()


def settings(url: str) -> dict[str, str]:
    return {"AGENTSTORE_MODEL": "mock", "AGENTSTORE_MODEL_URL": url, "AGENTSTORE_MODEL_PRICE": "1,2"}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0, help="that a streamed reply takes")
    parser.add_argument("--faults", type=float, default=0, help="the share of requests that go wrong")
    parser.add_argument("--seed", type=int, default=0)
    server = await asyncio.start_server(Mock(**vars(parser.parse_args())).serve, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
