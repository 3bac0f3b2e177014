"""`up`: the whole store, on loopback, until it is told to stop."""

import errno
import http.client
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from typing import NoReturn

from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.local_model import choice, server, status
from agents_runtime.programs.tether import tethered
from agents_runtime.providers import settings as model_settings
from agents_runtime.sandbox.bubblewrap import require_sandbox
from marketplace.config import numbers
from marketplace.gateway import connection
from marketplace.stack import fake_stripe, locks, postgres, valkey
from marketplace.stack.layout import Layout
from marketplace.stack.supervisor import Service, Supervisor

TEND_INTERVAL_S = 0.2
PREPARE_TIMEOUT_S = 1800
DRAIN_S = 3  # whoever presses Ctrl-C is waiting
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PYTHON = (sys.executable, "-P", "-m")


class _Stop(BaseException):
    pass


def up(*, port: int) -> None:
    needs_local_model = model_settings.configured() is None
    if needs_local_model:
        choice.candidates()  # refuses a bad setting now, rather than in the background
    layout = Layout.prepare()
    layout.settings()
    for stop_signal in _STOP_SIGNALS:
        if stop_signal != signal.SIGHUP or signal.getsignal(stop_signal) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop_signal, _stop)
    try:
        with ExitStack() as stack:
            announce = stack.enter_context(locks.as_the_only_store(layout))
            listener = stack.enter_context(claim_port(port))
            fake = stack.enter_context(fake_stripe.claim_port()) if connection.wants_fake() else None
            require_sandbox()
            stack.enter_context(locks.owning_services(layout))
            stack.callback(status.withdraw)
            supervisor = stack.enter_context(Supervisor(layout.home / "logs", _say))
            stack.callback(_ignore_further_signals)
            _start(layout, supervisor, listener, fake, needs_local_model=needs_local_model)
            _serve(layout, supervisor, listener.getsockname()[1], announce)
    except _Stop:
        _say("AgentStore has stopped. Your data is kept.")


def claim_port(port: int) -> socket.socket:
    """The socket is the supervisor's, so the address stays the store's while the web process restarts."""
    if not 0 <= port <= 65535:
        raise BadInput("--port must be between 0 and 65535.")
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(("127.0.0.1", port))
        listener.listen()  # until then another store could bind it too; early visitors wait for the web process
    except OSError as error:
        listener.close()
        why = "is taken by another program" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise Unavailable(f"Port {port} {why}. Choose another with `up --port N`.") from error
    return listener


def _start(
    layout: Layout,
    supervisor: Supervisor,
    listener: socket.socket,
    fake: socket.socket | None,
    *,
    needs_local_model: bool,
) -> None:
    environment = {**os.environ, **layout.settings()}
    drain_s = numbers.whole("AGENTSTORE_DRAIN_S", default=DRAIN_S, least=0)
    environment["AGENTSTORE_DRAIN_S"] = str(drain_s)
    _say("Starting the database and the queue ...")
    if layout.has_own_database:
        postgres.start(layout, supervisor)
    else:
        postgres.require_reachable(layout.database_url)
    if layout.has_own_broker:
        valkey.start(layout, supervisor)
    else:
        valkey.require_reachable(layout.redis_url)
    _prepare_store(environment)

    children, celery = (*_PYTHON, "marketplace.stack.children"), (*_PYTHON, "celery", "-A", "marketplace.config.celery")
    status.withdraw()
    if needs_local_model:
        model_port = server.free_port()
        status.LocalStatus("preparing", "Starting", model_port).publish()
        supervisor.start(Service("model", [*children, "model", str(model_port)], environment))
    if fake:
        address = environment[connection.FAKE_SETTING] = f"http://127.0.0.1:{fake.getsockname()[1]}"
        argv = [*children, "stripe", str(fake.fileno()), str(listener.getsockname()[1])]
        supervisor.start(Service("fake-stripe", argv, environment, pass_fds=[fake.fileno()], is_foundation=True))
        _say(f"Payments are tests, with no real money. The fake Stripe's dashboard is on {address}")
    elif why_off := connection.why_off():
        _say(f"Payments are off. {why_off}")
    environment["CELERY_SKIP_CHECKS"] = "1"  # Django's checks import every page, and `./dev check` has run them
    worker = [*celery, "--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    supervisor.start(Service("worker", [*worker, "--queues=celery"], environment, drain_s=drain_s))
    with_a_clock = ("--beat", "--scheduler=celery.beat:Scheduler")
    supervisor.start(Service("scheduler", [*worker, "--queues=chores", *with_a_clock], environment))
    supervisor.start(
        Service("web", [*children, "web", str(listener.fileno())], environment, pass_fds=[listener.fileno()])
    )


def _prepare_store(environment: Mapping[str, str]) -> None:
    argv = tethered([*_PYTHON, "django", "prepare_store", "--skip-checks"])
    done = subprocess.run(argv, env=environment, capture_output=True, text=True, timeout=PREPARE_TIMEOUT_S, check=False)
    if done.returncode != 0:
        raise Unavailable(f"The database could not be prepared:\n{done.stderr[-1500:]}")


def _serve(layout: Layout, supervisor: Supervisor, port: int, announce: Callable[[str], None]) -> NoReturn:
    supervisor.wait_until(lambda: _is_serving(port), what="The store")
    address = f"http://127.0.0.1:{port}"
    announce(address)
    _say(f"AgentStore is at {address}\nData and logs are in {layout.home}. Press Ctrl-C to stop.")
    told = None
    while True:
        supervisor.tend()
        if (local := status.read()) and local != told:
            told = local
            _say(f"Local model: {f'{local.name} is ready.' if local.state == 'ready' else local.detail}")
        time.sleep(TEND_INTERVAL_S)


def _is_serving(port: int) -> bool:
    """Whether everything but the model is ready. The pages are worth serving without one: they say what is wrong."""
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as web:
            web.request("GET", "/healthz")
            response = web.getresponse()
            return response.status == 200 or (response.status == 503 and b'"down"' not in response.read())
    except (OSError, http.client.HTTPException):
        return False


def _stop(*_: object) -> NoReturn:
    _ignore_further_signals()
    raise _Stop


def _ignore_further_signals() -> None:
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)


def _say(line: str) -> None:
    with suppress(OSError):  # a closed terminal or pipe is no reason to leave children behind
        print(line, flush=True)
