"""The commands that talk to a store over its API. They use no Django, and each imports what it needs when it runs."""

from argparse import ArgumentParser
from pathlib import Path

from agents_runtime.cli import AddCommand, add_order_options

_RUN = "a run's id, the address of its page, or `last`"


def add_commands(add: AddCommand) -> None:
    def remote(name: str, module: str, summary: str) -> ArgumentParser:
        command = add(name, f"{__name__}.{module}:{name}", summary)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        return command

    login = remote("login", "signing_in", "Keep a store's address and a token, which comes from standard input.")
    login.add_argument("url", metavar="URL", help="such as http://127.0.0.1:8000")
    logout = remote("logout", "signing_in", "Forget the token.")
    logout.add_argument("--revoke", action="store_true", help="make it stop working everywhere, too")
    remote("whoami", "signing_in", "Show the account, its balance, and what the token may do.")

    search = remote("search", "buying", "Find teams in the store.")
    search.add_argument("words", metavar="WORD", nargs="*")

    install = remote("install", "buying", "Keep a team, on its present version, with a default cap.")
    install.add_argument("team", metavar="TEAM", help="its slug, from `search`")
    install.add_argument("--cap", metavar="USD", required=True, help="the most that a run may cost, unless it says")
    add_order_options(install)

    launch = remote("launch", "buying", "Run a team in the store, and watch it.")
    launch.add_argument("team", metavar="TEAM", help="its slug, from `search`")
    launch.add_argument("goal", metavar="GOAL", help="what you want built")
    launch.add_argument("--cap", metavar="USD", help="the most the run may cost (default: the install's)")
    launch.add_argument("--checks", metavar="FILE", type=Path, help="hidden rows, commands and tests, as YAML or JSON")
    launch.add_argument("--from", dest="start", metavar="PATH", type=Path, help="start from a folder, a zip or a PDF")
    launch.add_argument("--ask", action="store_true", help="let the team ask you questions")
    launch.add_argument("--key", metavar="KEY", help="the same key again gives the same run")
    add_order_options(launch)
    then = launch.add_mutually_exclusive_group()
    then.add_argument("--out", metavar="DIR", type=Path, help="download its files here when it ends")
    then.add_argument("--detach", action="store_true", help="print the run's id, and do not wait")
    for command in (install, launch):
        command.add_argument("--organisation", metavar="ID", help="the organisation whose wallet pays")

    remote("runs", "following", "List your latest runs in the store.")
    watch = remote("watch", "following", "Follow a run in the store until it ends.")
    watch.add_argument("--events", action="store_true", help="print each event as a line of JSON")
    answer = remote("answer", "following", "Answer the question that a run waits on.")
    stop = remote("stop", "following", "Stop a run in the store.")
    download = remote("download", "following", "Save a run's files.")
    for command in (watch, answer, stop, download):
        command.add_argument("run", metavar="RUN", help=_RUN)
    given = answer.add_mutually_exclusive_group(required=True)
    given.add_argument("text", metavar="TEXT", nargs="?", help="the answer; for a form, a JSON object")
    given.add_argument("--file", metavar="PATH", type=Path, help="for a question that asks for a file")
    given.add_argument("--no-answer", action="store_true", help="let the team decide")
    download.add_argument(
        "--out", metavar="PATH", type=Path, required=True, help="a folder; or NAME.zip, with a receipt"
    )
    download.add_argument("--force", action="store_true", help="replace files that differ")

    init = remote("init", "creating", "Write a small team that works, to start from.")
    init.add_argument("name", metavar="NAME", help="the team's name; the file is NAME.yaml")
    publish = remote("publish", "creating", "Save a team file in the store as its next version.")
    publish.add_argument("file", metavar="FILE", type=Path)
    publish.add_argument("--visibility", choices=("private", "unlisted", "public"), default="private")
    publish.add_argument("--notes", metavar="TEXT", default="", help="what changed")
    publish.add_argument("--creator", metavar=("HANDLE", "NAME"), nargs=2, help="set the profile that buyers see")
    publish.add_argument("--despite-warnings", action="store_true", help="such as of a key in a prompt")
    publish.add_argument("--despite-scores", action="store_true", help="though it scores below an earlier version")
