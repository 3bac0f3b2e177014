"""A server in a leased sandbox: how it is reached, and each way that it ends."""

import asyncio
import socket

import pytest

from agents_runtime.sandbox.lease import Busy, Ending, Lease, LeaseLimits
from tests.support.waiting import PATIENCE_S, eventually, until

SHOUTS = """
import os, socket
listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
while True:
    with listener.accept()[0] as visitor:
        visitor.sendall(visitor.recv(100).upper())
"""


@pytest.fixture
def lease_of():
    leases = []

    def start(source, program="python", **limits):
        limits = LeaseLimits(**{"start_s": PATIENCE_S, **limits})
        leases.append(Lease((program, "server"), {"server": source.encode()}, limits))
        return leases[-1]

    yield start
    for lease in leases:
        lease.end(Ending("The test is over."))
    until(lambda: all(lease.is_gone for lease in leases))


def say(lease, words):
    with lease.connect() as connection:
        connection.settimeout(PATIENCE_S)
        connection.sendall(words)
        return connection.makefile("rb").read()


async def ending_of(lease):
    await eventually(lambda: lease.is_gone)
    return lease.ending


async def test_two_servers_share_a_port_number_and_each_gets_its_own_visitors(lease_of):
    node = "require('net').createServer((c) => c.on('data', (d) => c.end(`node: ${d}`))).listen(process.env.PORT)"
    first, second = lease_of(SHOUTS), lease_of(node, "node")
    await asyncio.gather(first.started(), second.started())
    assert [say(first, b"one"), say(second, b"two"), say(first, b"three")] == [b"ONE", b"node: two", b"THREE"]


async def test_it_has_neither_the_hosts_loopback_nor_the_door(lease_of):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        lease = lease_of(
            "import errno, os, socket\n"
            "print([os.readlink(f'/proc/self/fd/{n}').partition(':')[0] for n in range(3)])\n"
            f"print(errno.errorcode[socket.socket().connect_ex({ours.getsockname()})])"
        )
        await ending_of(lease)
    assert lease.output == "['/dev/null', 'pipe', 'pipe']\nECONNREFUSED\n"


async def test_it_ends_when_idle_but_not_while_a_request_is_open(lease_of):
    used = lease_of(SHOUTS, idle_s=0.1)
    with used.in_use():
        await used.started()
        assert await ending_of(lease_of(SHOUTS, idle_s=0.3)) == Ending("It was not being used.")
        assert say(used, b"still here") == b"STILL HERE"
    assert await ending_of(used) == Ending("It was not being used.")
    with pytest.raises(OSError, match="Bad file descriptor"):
        used.connect()


async def test_it_ends_at_its_lifetime_even_in_use(lease_of):
    lease = lease_of(SHOUTS, lifetime_s=0.3)
    with lease.in_use():
        assert await ending_of(lease) == Ending("It reached the longest time that a server may run.")


async def test_a_crash_keeps_its_status_and_its_last_words(lease_of):
    lease = lease_of("import os; os.write(1, b'x' * 5000 + b'\\0\\xff<end>'); os._exit(3)", kept_output_bytes=10)
    await lease.started()
    assert lease.ending == Ending("It exited with status 3.", is_fault=True)
    assert lease.output == "xxx\ufffd\ufffd<end>"


async def test_a_server_that_never_listens_is_ended(lease_of):
    lease = lease_of("import signal; signal.pause()", start_s=0.2)
    await lease.started()
    assert lease.ending == Ending("It did not listen on 127.0.0.1:$PORT within 0.2 s.", is_fault=True)


async def test_a_server_that_prints_without_end_is_ended(lease_of):
    lease = lease_of("while True: print('tick' * 100)", output_bytes=100_000)
    assert await ending_of(lease) == Ending("It passed the limit on output.", is_fault=True)


async def test_one_waiter_giving_up_does_not_fail_the_others(lease_of):
    lease = lease_of(SHOUTS)
    impatient = asyncio.create_task(lease.started())
    await asyncio.sleep(0)
    impatient.cancel()
    await lease.started()
    assert say(lease, b"hello") == b"HELLO"


def test_connections_are_limited(lease_of):
    lease = lease_of(SHOUTS, connections=2)
    with lease.in_use(), lease.in_use(), pytest.raises(Busy, match="2 requests"), lease.in_use():
        pass
