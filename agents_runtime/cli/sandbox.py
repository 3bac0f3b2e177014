"""`sandbox`: runs a command on a copy of a folder, then brings back what it changed."""

import sys
import threading
from argparse import Namespace

from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.sandbox import equipment
from agents_runtime.workspace.files import BadFile
from agents_runtime.workspace.folder import Folder

MAX_TIMEOUT_S = 3600
EXIT_TIMED_OUT = 124  # as timeout(1) has it


def sandbox(arguments: Namespace) -> int:
    if not 0 < arguments.timeout <= MAX_TIMEOUT_S:
        raise BadInput(f"--timeout must be more than 0 and at most {MAX_TIMEOUT_S} seconds.")
    if not arguments.dir.is_dir():
        raise BadInput(f"--dir: {arguments.dir} is not a folder.")
    limits = SandboxLimits(timeout_s=arguments.timeout)
    command = Command(tuple(arguments.command), limits=limits, browser=arguments.browser)
    with Folder.open(arguments.dir) as folder:
        try:
            before = folder.read_all(max_bytes=limits.disk_bytes, max_files=limits.files)
        except BadFile as error:
            raise BadInput(f"--dir: {error} Choose a smaller one.") from error
        with equipment.run(command, before, threading.Event()) as (result, workspace):
            sys.stdout.buffer.write(result.stdout)
            sys.stderr.buffer.write(result.stderr)
            if result.note:
                print(result.note, file=sys.stderr)
            if result.exceeded:
                print(f"\nThe command was ended: it passed the limit on {result.exceeded}.", file=sys.stderr)
            try:
                after = workspace.read_all(max_bytes=limits.disk_bytes, max_files=limits.files)
            except (BadFile, OSError) as error:
                raise Unavailable(f"The command's changes were not kept. {error}") from error
        for path in before.keys() - after.keys():
            folder.remove(path)
        for path, file in after.items():
            if before.get(path) != file:
                folder.write(path, file)
    return EXIT_TIMED_OUT if result.exceeded == "time" else result.exit_status
