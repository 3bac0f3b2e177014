"""`doctor`: checks the machine and the settings, and gives the remedy for each fault."""

import asyncio
import os
import shutil
import socket
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from agents_runtime import programs
from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.money import format_usd
from agents_runtime.core.sandbox import Command
from agents_runtime.local_model import choice
from agents_runtime.providers import settings as model_settings
from agents_runtime.sandbox import chromium, packages
from agents_runtime.sandbox.bubblewrap import Bubblewrap, require_sandbox
from agents_runtime.sandbox.chromium import find_chromium
from agents_runtime.tools import catalogue, examination, keyring
from marketplace.stack import DEFAULT_PORT, locks, postgres, stripe_account, valkey
from marketplace.stack.findings import Advice, report
from marketplace.stack.layout import Layout
from marketplace.stack.up import claim_port

LOW_DISK_GB = 1
LOCAL_MODEL_DISK_GB = 12


def doctor() -> bool:
    checks: dict[str, Callable[[], str]] = {
        "Data folder": _data_folder,
        "Sandbox": _sandbox,
        "Database": _database,
        "Queue": _queue,
        "Model": _model,
        "Port": _port,
        "Chromium": _chromium,
        "Packages": _packages,
        "Secrets": _secrets,
        "Stripe": stripe_account.summary,
    }
    with suppress(BadInput):  # the next check reports it
        checks |= {f"Tool {name}": check for name, check in examination.checks().items()}
    checks["Tools"] = _tools  # last, since the checks above save the MCP servers' listings
    return report(checks)


def _data_folder() -> str:
    layout = Layout.prepare()
    layout.settings()
    free_gb = shutil.disk_usage(layout.home).free / 10**9
    if free_gb < LOW_DISK_GB:
        raise Unavailable(f"{layout.home} has {free_gb:.1f} GB free. Make room, or move it with AGENTSTORE_HOME.")
    return f"{layout.home}, with {free_gb:.0f} GB free"


def _sandbox() -> str:
    require_sandbox()
    return "bubblewrap runs a command"


def _database() -> str:
    if url := os.environ.get("DATABASE_URL"):
        postgres.require_reachable(url)
        return "DATABASE_URL answers"
    programs.install(postgres.POSTGRESQL)
    return "the embedded PostgreSQL is installed"


def _queue() -> str:
    if url := os.environ.get("REDIS_URL"):
        valkey.require_reachable(url)
        return "REDIS_URL answers"
    programs.find("valkey-server", valkey.VALKEY)
    return "the embedded Valkey is installed"


def _model() -> str:
    endpoints = model_settings.configured()
    if endpoints is None:
        folders.cache().mkdir(parents=True, exist_ok=True)
        plan = f"none is named, so a local one is used: the first to be had of {', '.join(choice.candidates())}"
        if shutil.disk_usage(folders.cache()).free < LOCAL_MODEL_DISK_GB * 10**9:
            raise Advice(f"{plan}. Preparing it takes about {LOCAL_MODEL_DISK_GB} GB, and {folders.cache()} has less.")
        return plan
    for endpoint in set(endpoints.values()):
        _require_listening(endpoint)
    specs = {tier: endpoint.spec for tier, endpoint in endpoints.items()}
    return "; ".join(
        f"{tier} is {spec.name} at {format_usd(spec.price.input)} in, {format_usd(spec.price.output)} out"
        for tier, spec in specs.items()
    )


def _require_listening(endpoint: model_settings.Endpoint) -> None:
    url = urlsplit(endpoint.provider.url)
    try:
        socket.create_connection((url.hostname, url.port or (443 if url.scheme == "https" else 80)), timeout=5).close()
    except OSError as error:
        raise Unavailable(
            f"{url.hostname}, which serves {endpoint.spec.name}, cannot be reached directly ({error}). "
            "Start the server or correct its URL. Behind a proxy, ignore this."
        ) from error


def _port() -> str:
    if address := locks.running_store(Layout.prepare()):
        return f"the store is running at {address}"
    try:
        claim_port(DEFAULT_PORT).close()
    except Unavailable as taken:
        raise Advice(str(taken)) from taken
    return f"{DEFAULT_PORT} is free"


def _chromium() -> str:
    if not chromium.program():
        found = find_chromium()
        lack = f"{found} cannot be mounted in a sandbox (a snap never can)" if found else "none"
        raise Advice(f"{lack}, so web deliveries are not opened or checked. {chromium.REMEDY}")
    result = asyncio.run(Bubblewrap().run(Command(("browse",), browser=True), {"index.html": b"<p>Hello"}))
    if not result.passed:
        raise Unavailable(f"{find_chromium()} cannot open a page in the sandbox: {result.report()} {chromium.REMEDY}")
    return f"{find_chromium()} opens a page in the sandbox"


def _secrets() -> str:
    if not keyring.keys():
        return f"a key will be made in {keyring.path()} when the first is saved"
    return f"encrypted with the first key in {keyring.source()}"


def _tools() -> str:
    toolbox = catalogue.toolbox()
    ready = ", ".join(dict.fromkeys(name.partition(".")[0] for name in toolbox.ready))
    if toolbox.missing:
        raise Advice(f"{ready} are ready. Not set up: {', '.join(toolbox.missing)}; see docs/outside-tools.md.")
    return f"{ready} are ready"


def _packages() -> str:
    """Installs each whole list, since any part of a list that resolves will resolve too."""
    findings = []
    for ecosystem in packages.ECOSYSTEMS:
        if not (specs := list(ecosystem.allowed().values())):
            findings.append(f"none for {ecosystem.name} ({ecosystem.setting})")
            continue
        try:
            packages.installed(ecosystem, specs)
        except packages.InstallFailed as failure:
            raise Unavailable(f"{ecosystem.setting} cannot be installed: {failure.cause}") from failure
        findings.append(f"{', '.join(specs)} installed for {ecosystem.name}")
    return "; ".join(findings)
