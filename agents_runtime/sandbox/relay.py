"""Runs inside a leased sandbox: starts the server, and joins each socket that the host hands in to the server's port.

Arguments: PORT COMMAND... Standard input is the door, a Unix socket that the others arrive through.
"""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import suppress

KNOCK_INTERVAL_S = 0.03
CHUNK_BYTES = 65_536


async def main(port: int, command: list[str]) -> None:
    server = await asyncio.create_subprocess_exec(
        *command, stdin=subprocess.DEVNULL, env={**os.environ, "PORT": str(port)}
    )
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_admit(port, tasks))
        status = await server.wait()
        os._exit(status if status >= 0 else 128 - status)


async def _admit(port: int, tasks: asyncio.TaskGroup) -> None:
    while not _is_listening(port):  # noqa: ASYNC110 (nothing announces a listener)
        await asyncio.sleep(KNOCK_INTERVAL_S)
    door = socket.socket(fileno=0)
    door.send(b"!")
    while descriptors := (await asyncio.to_thread(socket.recv_fds, door, 1, 1))[1]:
        tasks.create_task(_join(socket.socket(fileno=descriptors[0]), port))


def _is_listening(port: int) -> bool:
    with socket.socket() as knock:
        return knock.connect_ex(("127.0.0.1", port)) == 0


async def _join(visitor: socket.socket, port: int) -> None:
    with suppress(OSError), visitor, socket.socket() as server:
        visitor.setblocking(False)
        server.setblocking(False)
        await asyncio.get_running_loop().sock_connect(server, ("127.0.0.1", port))
        copies = [asyncio.create_task(_copy(visitor, server)), asyncio.create_task(_copy(server, visitor))]
        await asyncio.wait(copies, return_when=asyncio.FIRST_COMPLETED)
        for copy in copies:
            copy.cancel()
        await asyncio.wait(copies)


async def _copy(source: socket.socket, target: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    with suppress(OSError):
        while chunk := await loop.sock_recv(source, CHUNK_BYTES):
            with suppress(OSError):  # a server may answer without reading all that it was sent
                await loop.sock_sendall(target, chunk)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), sys.argv[2:]))
