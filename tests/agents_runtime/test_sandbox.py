"""What any Sandbox must do. Every file and listener that a test reaches for is one that it made."""

import asyncio
import socket
import sys
import uuid

import psutil
import pytest

from agents_runtime.core.sandbox import MIB, Command, SandboxLimits
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from tests.support.waiting import eventually


@pytest.fixture(params=[Bubblewrap])
def sandbox(request):
    return request.param()


@pytest.fixture
def python(sandbox):
    async def run(code, **limits):
        return await sandbox.run(Command(("python", "-c", code), limits=SandboxLimits(**limits)), {})

    return run


@pytest.fixture
def shell(sandbox):
    async def run(script, files=None, stdin=b"", **limits):
        return await sandbox.run(Command(("sh", "-c", script), stdin, SandboxLimits(**limits)), files or {})

    return run


def running(marker):
    return [each for each in psutil.process_iter(["cmdline"]) if marker in " ".join(each.info["cmdline"] or ())]


async def test_output_status_input_and_files_pass_through(shell):
    result = await shell(
        "cat - lib/a.txt; echo more >> lib/a.txt && echo oops > /dev/stderr; exit 7", {"lib/a.txt": b"file"}, b"in "
    )
    assert (result.stdout, result.stderr, result.exit_status) == (b"in file", b"oops\n", 7)


async def test_the_toolchain_is_there_and_is_not_the_stores(shell):
    tools = (
        "pytest -q >/dev/null && node -p 6*7 | sed s/4/5/ | awk '{print $1}' | grep 52 && ! python -c 'import django'"
    )
    assert (await shell(tools, {"test_a.py": b"def test_a(tmp_path): assert tmp_path.is_dir()"})).passed


async def test_no_network(python):
    abstract = f"\0agentstore-test-{uuid.uuid4()}"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.create_server(abstract, family=socket.AF_UNIX):
        socket.create_connection(tcp.getsockname()).close()  # it is reachable from outside
        result = await python(
            f"import socket; print(socket.socket().connect_ex({tcp.getsockname()}) != 0,"
            f"socket.socket(socket.AF_UNIX).connect_ex({abstract!r}) != 0, [name for _, name in socket.if_nameindex()])"
        )
    assert result.stdout == b"True True ['lo']\n"


async def test_no_host_files(python, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("x")
    paths = [str(secret), __file__, f"{sys.prefix}/pyvenv.cfg"]
    result = await python(f"import os; print(*map(os.path.exists, {paths}), *sorted(os.listdir('/')))")
    assert result.stdout.replace(b" lib64", b"") == b"False False False bin dev etc lib opt proc tmp usr workspace\n"


@pytest.mark.parametrize("folder", ["/", "/usr", "/usr/bin", "/lib", "/dev", "/etc", "/opt", "/opt/kit"])
async def test_only_scratch_space_is_writable(shell, folder):
    result = await shell(f"touch here /tmp/here && echo fine; touch {folder}/here")
    assert (result.stdout, result.passed) == (b"fine\n", False)


async def test_nothing_is_left_for_the_next_command(shell):
    await shell("touch here /tmp/here /dev/shm/here")
    assert (await shell("find /workspace /tmp /dev/shm -type f")).stdout == b""


async def test_no_inherited_variables_or_descriptors(shell, monkeypatch):
    monkeypatch.setenv("A_SECRET", "hunter2")
    result = await shell("env; cat /proc/[0-9]*/environ; ls /proc/self/fd | xargs")
    assert b"hunter2" not in result.stdout
    assert result.stdout.endswith(b"0 1 2 3\n")  # the fourth is ls's own


async def test_no_privileges_and_no_new_namespaces(python):
    result = await python(
        "import os\nstatus = dict(line.split(':', 1) for line in open('/proc/self/status'))\n"
        "print(os.getuid(), int(status['CapEff'], 16), int(status['NoNewPrivs']), int(status['Seccomp']),"
        "os.getpid() < 9)\n"
        "os.unshare(os.CLONE_NEWUSER)"
    )
    assert result.stdout == b"1000 0 1 2 True\n"
    assert b"PermissionError" in result.stderr


async def test_the_time_limit_ends_every_process_and_keeps_the_output(shell):
    marker = f"600.{uuid.uuid4().int}"
    result = await shell(f"trap '' TERM; echo tick; (nohup sleep {marker} &); sleep {marker}", timeout_s=2)
    assert (result.exceeded, result.stdout, running(marker)) == ("time", b"tick\n", [])


async def test_a_background_process_does_not_outlive_the_command(shell):
    marker = f"600.{uuid.uuid4().int}"
    assert (await shell(f"sleep {marker} &")).passed
    assert running(marker) == []


async def test_cancelling_ends_the_sandbox(shell):
    marker = f"600.{uuid.uuid4().int}"
    task = asyncio.create_task(shell(f"sleep {marker}", timeout_s=600))
    await eventually(lambda: running(marker))
    task.cancel()
    await eventually(lambda: not running(marker))
    assert task.cancelled()


async def test_the_memory_limit_holds_for_one_process(python):
    assert (await python("b'x' * 30 * 2**20", memory_bytes=100 * MIB)).passed
    assert b"MemoryError" in (await python("b'x' * 200 * 2**20", memory_bytes=100 * MIB)).stderr


@pytest.mark.parametrize(
    "code",
    [
        "import os, time; os.fork(); os.fork(); held = b'x' * 50 * 2**20; time.sleep(600)",
        "import mmap, time\nshared = mmap.mmap(-1, 200 * 2**20)\n"
        "for at in range(0, len(shared), 4096): shared[at] = 1\ntime.sleep(600)",
    ],
    ids=["several processes", "shared memory"],
)
async def test_the_memory_limit_holds_for_the_whole_sandbox(python, code):
    assert (await python(code, memory_bytes=100 * MIB)).exceeded == "memory"


async def test_the_process_limit_holds_for_each_sandbox_apart(python):
    code = (
        "import subprocess\nstarted = []\ntry:\n"
        "    for _ in range(200): started.append(subprocess.Popen(['sleep', '600']))\n"
        "except BlockingIOError: print(len(started))"
    )
    for result in await asyncio.gather(python(code, processes=20), python(code, processes=20)):
        assert 17 <= int(result.stdout) < 20


@pytest.mark.parametrize("folder", ["/workspace", "/tmp", "/dev/shm"])
async def test_the_disk_limit_holds_across_files(shell, folder):
    result = await shell(
        f"cd {folder}; for n in 1 2 3 4; do head -c 1M /dev/zero > $n; done; cat * | wc -c", disk_bytes=2 * MIB
    )
    assert int(result.stdout) == 2 * MIB
    assert b"No space left" in result.stderr


async def test_the_limit_on_files_holds(shell):
    assert (await shell("seq 10001 | xargs touch; sleep 600")).exceeded == "files"


async def test_the_output_limit_holds(shell):
    result = await shell("yes | tee /dev/stderr", output_bytes=5000)
    assert (result.exceeded, len(result.stdout + result.stderr)) == ("output", 5000)


async def test_a_server_can_listen_on_localhost(python):
    result = await python("import socket; print(socket.create_server(('localhost', 0)).getsockname()[0])")
    assert result.stdout == b"127.0.0.1\n"
