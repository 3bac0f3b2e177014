"""Fails if a model has changed without a migration. It uses a database of its own, never the developer's."""

import os
import subprocess
import sys
import tempfile

with tempfile.TemporaryDirectory() as home:
    environment = {**os.environ, "AGENTSTORE_HOME": home, "DATABASE_URL": ""}
    sys.exit(subprocess.call([sys.executable, "manage.py", "makemigrations", "--check", "--dry-run"], env=environment))
