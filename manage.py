#!/usr/bin/env python3
"""Django's own commands, against the same database as `agentstore up`."""

import sys

from marketplace.stack.attach import attached

if __name__ == "__main__":
    with attached(prepare=False):
        from django.core.management import execute_from_command_line

        execute_from_command_line(sys.argv)
