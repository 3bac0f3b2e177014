import os
import subprocess
import sys

AGENTSTORE = [sys.executable, "-P", "-m", "marketplace.cli"]


def model_settings(server, price="1,2"):
    return {"AGENTSTORE_MODEL": "scripted", "AGENTSTORE_MODEL_URL": f"{server.url}/v1", "AGENTSTORE_MODEL_PRICE": price}


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    return {**inherited, **settings}


def agentstore(*arguments, prefix=(), timeout=240, **settings):
    argv = [*prefix, *AGENTSTORE, *map(str, arguments)]
    return subprocess.run(
        argv, env=environment(**settings), capture_output=True, text=True, timeout=timeout, check=False
    )
